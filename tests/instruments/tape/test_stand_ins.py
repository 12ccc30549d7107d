"""Each intercepted method against the real one: the same errors, the same kind of answer and the same law."""

import contextlib
import copy
import inspect
import random
import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from scipy import stats

from bayesparity.instruments.tape import numpy_methods, random_methods, scipy_draws, streams
from bayesparity.instruments.tape.generators import TapedGenerator, TapedLegacy, TapedRandom, drawing_methods
from bayesparity.instruments.tape.plan import PlaybackSettings
from bayesparity.instruments.tape.playback import Playback
from bayesparity.instruments.tape.streams import WorkerState
from bayesparity.instruments.tape.tape import Queue, Site, Tape

EXAMPLES, LAWS, REPEATS = 120, 2, 400
nan, inf = np.nan, np.inf


def among(usual, odd=()):
    """Mostly usual values, so that most requests have at most one thing odd about them. The first is the plainest."""
    return st.sampled_from([*usual] * (1 + 2 * len(odd) // len(usual)) + [*odd])


ARRAYS = [[0.5, 2, 7], np.array([[1.5], [4.0]]), np.array([3, 200, 9], np.uint8), pd.Series([4.0, 0.7, 2], [2, 0, 1])]
ODD = [0, -1.5, nan, inf, True, np.float32(2.5), np.array(2.0), [], [1, -1, 2], None, "2", 1j, Fraction(3, 2)]
NUMBER = among([2.5, 3, np.float64(0.4), np.int64(6)], [*ODD, *ARRAYS[1:3]])
NUMBERS = among([2.5, 3, np.float64(0.4), *ARRAYS], ODD)
CHANCE = among([0.3, [0.1, 0.5, 0.95], np.array([[0.2], [0.6]])], [0, 1, 1.5, -0.1, nan, None])
TRIALS = among([7, 1, [1, 4, 30], np.array([[2], [9]])], [0, -1, 4.7, [2.5, 3.5, 1], True, nan])
SIZE = among([None, 3, (2, 3)], [(), 0, 1, (0, 3), [2, 3], np.int64(3), np.array([2, 3]), -1, 3.0, True, 2])
FLOAT = among([np.float64, np.float32], ["f4", float, int, np.float16, None])
OUT = among(
    [None], [np.zeros(3), np.zeros((2, 3), order="F"), np.zeros(3, "f4"), np.zeros(6)[::2], [0.0], np.zeros(())]
)
LOW = among([5, 2, -3, [1, 2, 4]], [0, 2.5, -0.5, 4.0, 2**62, 2**63, 2**64, True, np.uint8(200), None, []])
HIGH = among([9, 6, np.array([[7], [40]])], [None, 0, 7.5, 256, 2**62 + 3, 2**63, 2**64, [2**63 - 1, 8, 9]])
WHOLE = among([np.int64, int], [np.uint8, np.uint64, "i4", bool, float])
PVALS = [[0.2, 0.3, 0.5], np.array([0.7, 0.0, 0.3]), pd.Series([0.6, 0.1, 0.3], [2, 0, 1])]
ODD_PVALS = [[0.1, 0.1, 0.1], [0.4, 0.6], [1.0], [], [0.9, 0.9, 0.1], [-0.2, 0.7, 0.5], [nan, 0.5, 0.5], [PVALS[0]] * 2]
SQUARE = np.arange(9.0).reshape(3, 3)
SERIES, RECORDS = pd.Series([5, 6, 8], [2, 0, 1]), np.array([(1, 2), (3, 4), (5, 6)], "i8,i8")
THINGS = among(
    [[10, 20, 40], np.array([1.5, 2, 8])],
    [3, 0, 1, [], "abc", SQUARE, SERIES, RECORDS, (1, 2, 4), range(3), {1, 2}, 2.5, ["a", "b", "c"], [1.0, nan, 3.0]],
)
AXIS, FLAG = among([0], [1, -1, 2]), among([True, False])
S = np.array([[2, 0.9], [0.9, 0.5]])
MEAN = among([[1, -2], np.zeros(2)], [[1], [[1, 2]], 0, [nan, 1], None])
COV = among([S, np.ones((2, 2))], [np.tril(S), np.triu(S), [[1, 2], [2, 1]], -S, 0 * S, S * nan, [1, 2], 2, np.eye(3)])
WEIGHTS = among([None, [1, 2, 5]], [[3, -2, 4], [0, 0, 0], [1, 2], np.array([5, 2, 6]), [1, inf, 1], 3, SERIES])
INTEGER = among([3, 10, -4], [0, 1, 2**70, 4.0, 2.5, np.int64(7), None])

NUMPY = {
    "normal": {"loc": NUMBERS, "scale": NUMBERS, "size": SIZE},
    "standard_normal": {"size": SIZE, "dtype": FLOAT, "out": OUT},
    "randn": {"d0": among([2], [0, -1, 2.0, (2, 3)]), "d1": among([3, 1])},
    "lognormal": {"mean": NUMBERS, "sigma": NUMBERS, "size": SIZE},
    "uniform": {"low": among([0.1, -2], [*ODD, *ARRAYS]), "high": NUMBERS, "size": SIZE},
    "random": {"size": SIZE, "dtype": FLOAT, "out": OUT},
    "random_sample": {"size": SIZE},
    "rand": {"d0": among([2], [0, -1, 2.0, (2, 3)]), "d1": among([3, 1])},
    "gamma": {"shape": NUMBERS, "scale": NUMBERS, "size": SIZE},
    "standard_gamma": {"shape": NUMBERS, "size": SIZE, "dtype": FLOAT, "out": OUT},
    "chisquare": {"df": NUMBERS, "size": SIZE},
    "exponential": {"scale": NUMBERS, "size": SIZE},
    "standard_exponential": {"size": SIZE, "dtype": FLOAT, "method": among(["zig", "inv"]), "out": OUT},
    "dirichlet": {"alpha": among([*PVALS, [1, 2, 9]], [*ODD_PVALS, 2]), "size": SIZE},
    "beta": {"a": NUMBERS, "b": NUMBERS, "size": SIZE},
    "standard_t": {"df": NUMBERS, "size": SIZE},
    "poisson": {"lam": NUMBERS, "size": SIZE},
    "negative_binomial": {"n": NUMBERS, "p": CHANCE, "size": SIZE},
    "binomial": {"n": TRIALS, "p": CHANCE, "size": SIZE},
    "multinomial": {"n": TRIALS, "pvals": among(PVALS, ODD_PVALS), "size": SIZE},
    "multivariate_normal": {
        "mean": MEAN,
        "cov": COV,
        "size": SIZE,
        "check_valid": among(["warn"], ["raise", "ignore", "no"]),
        "tol": among([1e-8, 10]),
        "method": among(["svd", "eigh", "cholesky"], ["qr"]),
    },
    "integers": {"low": LOW, "high": HIGH, "size": SIZE, "dtype": WHOLE, "endpoint": FLAG},
    "randint": {"low": LOW, "high": HIGH, "size": SIZE, "dtype": WHOLE},
    "choice": {
        "a": THINGS,
        "size": SIZE,
        "replace": FLAG,
        "p": among([None, *PVALS], ODD_PVALS),
        "axis": AXIS,
        "shuffle": FLAG,
    },
    "permutation": {"x": THINGS, "axis": AXIS},
    "shuffle": {"x": THINGS, "axis": AXIS},
}
STANDARD_LIBRARY = {
    "random": {},
    "uniform": {"a": NUMBER, "b": NUMBER},
    "gauss": {"mu": NUMBER, "sigma": NUMBER},
    "normalvariate": {"mu": NUMBER, "sigma": NUMBER},
    "lognormvariate": {"mu": NUMBER, "sigma": NUMBER},
    # The library never returns from a shape that is NaN or infinite.
    "gammavariate": {"alpha": among([2.5, 1, 0.4], [0, -1, ARRAYS[1], "2"]), "beta": NUMBER},
    "betavariate": {"alpha": among([2.5, 1, 0.4], [0, -1, ARRAYS[1]]), "beta": among([4, 0.7], [0, -1, None])},
    "expovariate": {"lambd": NUMBER},
    "binomialvariate": {"n": among([7, 1], [0, -1]), "p": CHANCE},
    "randrange": {"start": INTEGER, "stop": INTEGER, "step": among([1, 3, -2], [0, 1.5])},
    "randint": {"a": INTEGER, "b": INTEGER},
    "choice": {"seq": THINGS},
    "choices": {"population": THINGS, "weights": WEIGHTS, "cum_weights": WEIGHTS, "k": among([1, 4], [0, -1, 2.0])},
    "sample": {"population": THINGS, "k": among([2, 1, 3], [0, -1, 5, 2.0]), "counts": WEIGHTS},
    "shuffle": {"x": THINGS},
}
PLACED = {"loc": NUMBERS, "scale": NUMBERS, "size": SIZE}
FACTORISED = [
    stats.Covariance.from_precision(S),
    stats.Covariance.from_precision(S, covariance=np.eye(2)),
    stats.Covariance.from_cholesky(S),
    stats.Covariance.from_diagonal([1, 9]),
    stats.Covariance.from_eigendecomposition(np.linalg.eigh(S)),
]
WISHART = {"df": among([5, 2.5], [1.5, 1, None, [3, 4]]), "scale": COV, "size": SIZE}
SCIPY = {
    "norm": PLACED,
    "uniform": PLACED,
    "expon": PLACED,
    "gamma": {"a": NUMBERS, **PLACED},
    "invgamma": {"a": NUMBERS, **PLACED},
    "multivariate_normal": {"mean": MEAN, "cov": st.sampled_from(FACTORISED) | COV, "size": SIZE},
    "wishart": WISHART,
    "invwishart": WISHART,
}
SOURCES = {
    "Generator": (np.random.Generator, TapedGenerator, numpy_methods, NUMPY),
    "RandomState": (np.random.RandomState, TapedLegacy, numpy_methods, NUMPY),
    "random": (random.Random, TapedRandom, random_methods, STANDARD_LIBRARY),
}
METHODS = [
    *((source, name) for source, (real, _, _, table) in SOURCES.items() for name in table if hasattr(real, name)),
    *(("scipy", name) for name in SCIPY),
]
PATCHED_IN_SCIPY = [
    (stats._distn_infrastructure.rv_generic, "rvs"),
    (stats._multivariate.multi_rv_generic, "_get_random_state"),
    (stats._multivariate.multivariate_normal_gen, "rvs"),
    (stats._multivariate.wishart_gen, "_rvs"),
    (stats._multivariate.invwishart_gen, "_rvs"),
]


def scipy_methods():
    modules = stats._distn_infrastructure, stats._multivariate
    classes = [kind for module in modules for kind in vars(module).values() if inspect.isclass(kind)]
    return {(kind, name): part for kind in classes for name, part in vars(kind).items() if inspect.isfunction(part)}


@contextlib.contextmanager
def scipy_patched():
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in PATCHED_IN_SCIPY:
            patch.setattr(owner, name, vars(owner)[name])
        scipy_draws.patch(stats)
        yield


def standard_tape():
    """Normals and uniforms, which take the shortcuts. Other families are served by the filler."""
    rng, count = np.random.default_rng(5), 4000
    drawn = {"normal": rng.standard_normal(count), "uniform": rng.random(count)}
    queues = {name: Queue(np.array([0]), np.array([count]), np.array([1]), values) for name, values in drawn.items()}
    return Tape((Site("rnorm", "normal"),), queues)


TAPE = standard_tape()


@contextlib.contextmanager
def opened(source, name, taped):
    """The method, and the playback that it draws from."""
    real, stand_in = SOURCES.get(source, SOURCES["Generator"])[:2]
    generator = (stand_in if taped else real)(0 if source == "random" else np.random.PCG64(0))
    playback = Playback(PlaybackSettings(TAPE), "Python", str) if taped else None
    with pytest.MonkeyPatch.context() as patch, contextlib.ExitStack() as stack:
        patch.setattr(WorkerState, "playback", playback)
        patch.setattr(WorkerState, "begun", {})
        patch.setattr(streams, "_importing_users_module", lambda: False)
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        if source != "scipy":
            yield getattr(generator, name), playback
            return
        if taped:
            stack.enter_context(scipy_patched())
        yield lambda *args, **kwargs: getattr(stats, name).rvs(*args, **kwargs, random_state=generator), playback


def outcomes(source, name, taped, request, count):
    """What each of some calls returns or leaves in its argument, or the error; and whether they were off the tape."""
    found = []
    with opened(source, name, taped) as (method, playback):
        for _ in range(count):
            args, kwargs = copy.deepcopy(request) if name == "shuffle" or "out" in NUMPY.get(name, ()) else request
            try:
                value = method(*args, **kwargs)
            except Exception as error:
                return error, False
            given = [*args, *kwargs.values()]
            if isinstance(value, np.ndarray) and name != "shuffle":
                found.append((value, any(value is each for each in given)))
            else:
                found.append((given[0] if name == "shuffle" else value, False))
        # Asking the spare generator must take nothing from the tape.
        assert not taped or sum(site.requests for site in playback.log(False, False).sites) <= count
        return found, taped and bool(playback.log(False, False).bypasses)


@st.composite
def requests(draw, parameters):
    """The first few parameters: some by position, then most of the others by keyword."""
    names = list(parameters)[: len(parameters) - draw(st.integers(0, len(parameters)))]
    by_position = draw(st.integers(0, len(names)))
    args = tuple(draw(parameters[name]) for name in names[:by_position])
    return args, {name: draw(parameters[name]) for name in names[by_position:] if draw(st.integers(0, 3)) < 3}


def form(outcome):
    value, is_an_argument = outcome
    array = np.asarray(value)
    return type(value), array.shape, array.dtype if isinstance(value, np.ndarray) else None, is_an_argument


def features(found):
    """A row for each call: the first few numbers, then a sum and a difference, which show dependence."""
    values = np.array([np.ravel(value) for value, _ in found])
    if values.dtype.kind in "UV":
        values = np.frompyfunc(lambda item: sum(str(item).encode()), 1, 1)(values)
    values = np.nan_to_num(values.real.astype(float), nan=-1e99, posinf=1e99, neginf=-1e98)[:, :6]
    mixed = np.column_stack([values, values.sum(axis=1), values[:, :1].sum(axis=1) - values[:, 1:2].sum(axis=1)])
    # A Dirichlet's sum is 1 but for rounding, which has no law worth comparing.
    return mixed.clip(-1e100, 1e100).round(6)


def assert_same_law(source, name, request):
    (real, _), (served, off_tape) = (outcomes(source, name, taped, request, REPEATS) for taped in (False, True))
    distance = stats.ks_2samp(features(real), features(served), method="asymp").statistic.max()
    # The critical value of Kolmogorov and Smirnov's distance at a level of 1e-7.
    assert off_tape or distance < np.sqrt(np.log(2e7) / REPEATS)


def compare(source, name, request):
    """Returns whether the tape served the request."""
    (real, _), (served, off_tape) = (outcomes(source, name, taped, request, 1) for taped in (False, True))
    if isinstance(real, Exception) or isinstance(served, Exception):
        assert (type(served), str(served)) == (type(real), str(real))
        return False
    assert form(served[0]) == form(real[0])
    # Asked for one draw from an empty bound, RandomState reads whatever is in memory.
    if off_tape and not (name == "randint" and any(np.size(one) == 0 for one in [*request[0], *request[1].values()])):
        np.testing.assert_array_equal(features(served), features(real))
    return not off_tape


@pytest.mark.parametrize(("source", "name"), METHODS)
def test_a_stand_in_answers_as_the_real_method_does(source, name):
    served = {}

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    @given(requests((SOURCES[source][3] if source in SOURCES else SCIPY)[name]))
    def agrees(request):
        if compare(source, name, request):
            served[repr(request)] = request

    agrees()
    assert served
    # The longest requests use the most parameters.
    for text in sorted(served, key=len)[-LAWS:]:
        assert_same_law(source, name, served[text])


def test_every_intercepted_method_is_compared():
    for real, _, stand_ins, table in SOURCES.values():
        for name in drawing_methods(real):
            if inspect.isfunction(stand_in := getattr(stand_ins, name, None)):
                parameters = list(inspect.signature(stand_in).parameters)[1:]
                assert parameters == list(table[name]) or name in ("rand", "randn")
    before = scipy_methods()
    with scipy_patched():
        assert {key for key, part in scipy_methods().items() if part is not before[key]} == set(PATCHED_IN_SCIPY)
    assert set(scipy_draws._OWN_WAY) <= set(SCIPY)


@pytest.mark.parametrize(
    ("source", "name", "args", "kwargs"),
    [
        ("Generator", "multivariate_normal", ([0, 0], np.tril(S)), {}),
        ("RandomState", "multivariate_normal", ([0, 0], [[1, 2], [2, 1]]), {}),
        ("Generator", "choice", (3, 3), {"replace": False, "shuffle": False}),
        ("Generator", "dirichlet", ([1e-9, 1e-9],), {}),
        ("Generator", "integers", (-2.5, 2.5), {}),
        ("random", "uniform", (np.zeros(3), np.ones(3)), {}),
        ("random", "shuffle", (SQUARE,), {}),
        ("random", "choices", ([1, 2, 3], [3, -2, 4]), {}),
    ],
)
def test_a_request_that_is_not_understood_goes_to_the_real_generator(source, name, args, kwargs):
    assert not compare(source, name, (args, kwargs))
    assert outcomes(source, name, True, (args, kwargs), 1)[1]


@pytest.mark.parametrize(
    ("source", "name", "args"),
    [
        ("Generator", "integers", (2**62, 2**62 + 3)),
        ("Generator", "integers", (0, 2**64, 2, np.uint64)),
        ("RandomState", "uniform", (np.uint8(9), np.uint8(3))),
        ("random", "randrange", (2**70,)),
        ("scipy", "multivariate_normal", ([0, 0], FACTORISED[1])),
    ],
)
def test_the_law_at_the_edges(source, name, args):
    assert compare(source, name, (args, {}))
    assert_same_law(source, name, (args, {}))


def test_the_comparison_catches_a_stand_in_with_another_law(monkeypatch):
    def gamma(playback, shape, scale) -> numpy_methods.Variates:
        return numpy_methods.gamma(playback, shape, 1 / scale)

    monkeypatch.setattr(TapedGenerator, "gamma", streams.taped(gamma))
    with pytest.raises(AssertionError):
        assert_same_law("Generator", "gamma", ((3, 1.5), {}))
