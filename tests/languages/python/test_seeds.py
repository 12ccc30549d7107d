import subprocess
import sys

import numpy as np
import pytest
from numpy.random import normal

from bayesparity.core.side import Call
from bayesparity.languages.python import seeds
from bayesparity.workers.hosts import close_hosts, host_for

HEAD = "from numpy.random import *\nimport copy, random\nimport numpy as np\nfrom scipy import stats\n"
OWN_SEEDS = [
    "np.random.seed(1) or np.random.normal()",
    "seed(1) or stats.norm.rvs()",
    "random.seed('text') or random.gauss()",
    "random.Random(1).gauss()",
    "default_rng(1).normal()",
    "default_rng(seed=[1, 2]).normal()",
    "default_rng(SeedSequence(1).spawn(2)[1]).normal()",
    "default_rng(1).spawn(1)[0].normal()",
    "RandomState(1).randn()",
    "RandomState(MT19937(1)).randn()",
    "Generator(PCG64(1)).normal()",
    "Generator(Philox(1)).normal()",
    "Generator(SFC64(np.int64(1))).normal()",
    "stats.norm.rvs(random_state=1)",
]
UNSEEDED = [
    "np.random.normal()",
    "random.gauss()",
    "np.random.seed() or np.random.normal()",
    "default_rng().normal()",
    "default_rng(SeedSequence()).normal()",
    "RandomState().randn()",
    "random.Random().random()",
    "stats.norm.rvs()",
]


def port_of(side, body, top=""):
    return side(f"{HEAD}{top}\ndef f(): return {body}")


def assert_follows_the_run(port):
    first, second, again = port.answers(0, 1, 0)
    assert (first.error, first.drew, second.drew) == (None, True, True)
    assert np.all(first.value.data == again.value.data)
    assert np.all(first.value.data != second.value.data)
    port.describe()
    with port.variant() as other_worker:
        assert np.all(next(other_worker.values([Call(1)])).data == second.value.data)
    return first.value.data


@pytest.mark.parametrize("draw", OWN_SEEDS)
def test_an_own_seed_is_mixed_with_the_runs(side, draw):
    port = port_of(side, f"[{draw}, {draw}]")
    first, second = assert_follows_the_run(port)
    assert first == second
    assert [line for line, _ in port.notes("seed")] == [6]


def test_different_seeds_give_different_streams(side):
    draws = port_of(side, "[default_rng(k).normal() for k in (1, 2)] + [seed(k) or normal() for k in (1, 2)]").result()
    assert len(set(draws)) == 4


@pytest.mark.parametrize("draw", UNSEEDED)
def test_unseeded_draws_are_reproducible(side, draw):
    port = port_of(side, f"[{draw}, {draw}]")
    first, second = assert_follows_the_run(port)
    assert first != second
    assert port.notes("seed") == []


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("g = default_rng(1)", "g.normal()"),
        ("g = default_rng()", "g.spawn(1)[0].normal() + g.normal()"),
        ("g = RandomState(1)", "g.randn()"),
        ("g = random.Random(1)", "g.gauss()"),
        ("gs = default_rng(1).spawn(2)", "gs[1].normal()"),
        ("g = copy.deepcopy(RandomState(1))", "g.randn()"),
        ("g = Generator(PCG64(1).jumped())", "g.normal()"),
        ("np.random.seed(1)", "np.random.normal()"),
        ("import functools\nget = functools.cache(lambda: default_rng(1))", "get().normal()"),
    ],
)
def test_a_module_level_generator_starts_afresh_for_each_run(side, top, draw):
    assert_follows_the_run(port_of(side, draw, top))


def test_generators_that_a_callable_brings_along_follow_the_run(side):
    generator = np.random.default_rng(1)
    assert_follows_the_run(side(callable=lambda: [generator.normal(), normal()]))


def test_rng_and_seed_are_supplied_unless_given(side):
    source = "import numpy as np\ndef f(rng, seed=7):\n    return [rng.normal(), np.random.default_rng(seed).normal()]"
    supplied, given = side(source), side(source, args={"seed": 1})
    assert_follows_the_run(supplied)
    assert_follows_the_run(given)
    assert (len(supplied.notes("seed")), len(given.notes("seed"))) == (0, 1)


def test_making_a_generator_is_not_drawing(side):
    source = "import numpy as np\ndef f(rng):\n    np.random.seed(1)\n    np.random.default_rng(2)\n    return 1"
    assert not side(source).answers()[0].drew
    assert port_of(side, "[normal(), seed(1)][0]").answers()[0].drew
    assert port_of(side, "[default_rng(1).normal()] + [default_rng(1) and 0 for _ in range(2500)]").answers()[0].drew


def test_stand_ins_behave_as_the_real_classes(side):
    top = "import pickle\nclass Mine(Generator): pass"
    body = """[isinstance(default_rng(1), Generator), isinstance(Mine(PCG64(1)), Generator),
        not isinstance(default_rng(1), Mine), isinstance(RandomState(1), np.random.RandomState),
        isinstance(pickle.loads(pickle.dumps(default_rng(1))).bit_generator, PCG64)]"""
    assert port_of(side, body, top).result() == [1] * 5
    assert "TypeError" in port_of(side, "default_rng(1.5)").answers()[0].error


def test_simulated_data_is_simulated_again_for_each_run(side):
    port = port_of(side, "y", "np.random.seed(1)\ny = np.random.normal(size=2)")
    assert_follows_the_run(port)
    assert any(line == 6 and "run again for each call" in text for line, text in port.notes("seed"))


def test_a_neighbours_data_is_simulated_once_from_its_seed_as_written(side, write):
    write("data.py", "import numpy as np\ny = [np.random.RandomState(1).randn(), np.random.default_rng(1).normal()]")
    port = side("from data import y\ndef f(): return y")
    assert port.result(0) == port.result(1) == [np.random.RandomState(1).randn(), np.random.default_rng(1).normal()]
    assert any("every run shares" in text for _, text in port.notes("seed"))


def test_unseeded_chains_in_child_processes_differ(side):
    source = """
    import multiprocessing, numpy as np
    def chain(_): return np.random.default_rng().normal()
    def in_a_child():
        with multiprocessing.get_context("fork").Pool(1) as pool: return pool.map(chain, [0])[0]
    draws = [in_a_child(), in_a_child()]
    """
    assert len(set(side(source, outputs=("draws",)).result()["draws"])) == 2


POOL = """
from concurrent.futures import ProcessPoolExecutor
from numpy.random import *
import multiprocessing, random, numpy as np
def chain(k): return {draw}
def in_a_child(k):
    with {pool}(1) as pool: return list(pool.map(chain, [k]))[0]
"""


@pytest.mark.parametrize("pool", ["ProcessPoolExecutor", "multiprocessing.Pool"])
def test_seeds_in_a_pool_are_mixed_whatever_the_default_start_method(side, pool):
    top = POOL.format(pool=pool, draw="[default_rng(k).normal(), seed(k) or normal(), random.random()]")
    port = side(top + "def f(): return np.array([in_a_child(k) for k in (1, 1, 2)])")
    draws, next_run, again = (answer.value.data for answer in port.answers(0, 1, 0))
    assert np.all(draws == again) and np.all(draws != next_run)
    first, same, other = draws
    assert np.all(first[:2] == same[:2]) and first[2] != same[2] and np.all(first != other)


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("", "normal()"),
        ("seed(1)", "normal()"),
        ("g = default_rng()", "g.normal()"),
        ("g = RandomState(1)", "g.randn()"),
    ],
)
def test_children_repeat_each_other_only_where_they_do_in_plain_python(side, folder, top, draw):
    source = POOL.format(pool="ProcessPoolExecutor", draw=draw)
    port = side(f"{source}{top}\ndef f(): return int(in_a_child(1) == in_a_child(2))")
    plain = subprocess.check_output([sys.executable, "-Bc", "import port; print(port.f())"], cwd=folder, timeout=60)
    assert port.result() == int(plain)


def test_the_code_can_still_choose_its_start_method(side):
    body = "m.set_start_method('spawn') or int(m.get_start_method() == 'spawn')"
    assert port_of(side, body, "import multiprocessing as m").result() == 1


@pytest.mark.parametrize("preloaded", [set(), {"numba"}])
def test_numba(side, folder, preloaded):
    close_hosts()
    host_for("python").preload |= preloaded
    source = """
    import numpy as np
    from numba import njit
    @njit(cache=True)
    def draw(rng):
        first = np.random.random()
        np.random.seed(1)
        second = np.random.random()
        np.random.seed(1)
        return first, second, np.random.random(), rng.random()
    draws = list(draw(np.random.default_rng(1)))
    """
    port = side(source, outputs=("draws",))
    first, second, again = port.answers(0, 1, 0)
    draws = [answer.value.items[0].data for answer in (first, second, again)]
    assert np.all(draws[0] == draws[2]) and np.all(draws[0] != draws[1]) and draws[0][1] == draws[0][2]
    assert [path.name for path in folder.iterdir()] == ["port.py"]


def test_a_seed_set_in_another_thread_reaches_that_thread_s_generator(side):
    source = """
    import numba, numpy as np
    from concurrent.futures import ThreadPoolExecutor
    @numba.njit(nogil=True)
    def draw(seed):
        np.random.seed(seed)
        return np.random.random()
    def f():
        with ThreadPoolExecutor(2) as pool:
            return [draw(1), *pool.map(draw, [1, 1, 2])]
    """
    port = side(source)
    first = port.result()
    assert first[0] == first[1] == first[2] != first[3]
    assert port.result() == first != port.result(1)


def test_an_instrument_replaces_generators_and_sees_seeds(side):
    class Constant(seeds.Generator):
        def normal(self):
            return 7.0

    class Spy:
        name = "spy"

        def install(self, runtime):
            self.seen = []
            runtime.randomness.make_generator = Constant
            runtime.randomness.listeners.append(self.seen.append)

        def start(self, runtime, payload):
            self.seen.clear()

        def stop(self, runtime):
            return [(seeding.stream, seeding.seed, seeding.file, seeding.line) for seeding in self.seen]

    source = """
    import numpy as np
    early = np.random.default_rng(1)
    def f(rng):
        np.random.seed(3)
        return [rng.normal(), early.normal(), np.random.default_rng(4).normal()]
    """
    (answer,) = side(source, instruments=(Spy(),)).answers()
    assert answer.value.data.tolist() == [7, 7, 7]
    assert answer.evidence[Spy.name] == [("numpy", 3, "port.py", 4), ("generator", 4, "port.py", 5)]
    assert not answer.drew
