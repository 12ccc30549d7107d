"""Making `scipy.stats` draw from the tape, with the parameters that the port wrote."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from bayesparity.instruments.tape.deck import Deck
from bayesparity.instruments.tape.generators import as_taped
from bayesparity.instruments.tape.multivariate import normal_vectors, wisharts
from bayesparity.instruments.tape.streams import Stage, Stream
from bayesparity.instruments.tape.univariate import draw
from bayesparity.languages.python.seeds import Generator, RandomState

# SciPy shifts and scales a standard variate, which would hide a wrong `scale`, and draws invgamma by inversion.
_OWN_WAY: dict[str, Callable[..., Any]] = {
    "norm": lambda deck, name, size, loc, scale: draw(deck, name, "normal", size, (), loc, scale),
    "uniform": lambda deck, name, size, loc, scale: draw(deck, name, "uniform", size, (), loc, scale),
    "gamma": lambda deck, name, size, loc, scale, a: draw(deck, name, "gamma-scale", size, (a,), loc, scale),
    "expon": lambda deck, name, size, loc, scale: draw(deck, name, "exponential-scale", size, (1,), loc, scale),
    "invgamma": lambda deck, name, size, loc, scale, a: draw(deck, name, "inverse-gamma", size, (a,), loc, 1 / scale),
}


def _stream(random_state: Any, own: Any) -> Any:
    """The generator that SciPy would use, on the tape."""
    if random_state is None or random_state is np.random:
        random_state = own
    elif not isinstance(random_state, Generator | RandomState):
        random_state = np.random.RandomState(random_state)
    return as_taped(random_state)


def _deck_of(stream: Any) -> Deck | None:
    if Stage.deck is None or not isinstance(stream, Stream):
        return None
    stream.begin(Stage.deck)
    return Stage.deck


def patch(stats: ModuleType) -> None:
    _patch_univariate(stats)
    _patch_multivariate(stats)


def _patch_univariate(stats: ModuleType) -> None:
    generic = stats._distn_infrastructure.rv_generic
    original = generic.rvs
    own_way = {type(getattr(stats, name)): serve for name, serve in _OWN_WAY.items()}

    def rvs(self: Any, *args: Any, random_state: Any = None, **kwargs: Any) -> Any:
        stream = _stream(random_state, self._random_state)
        if type(self) in own_way and (deck := _deck_of(stream)):
            shapes, loc, scale, size = self._parse_args_rvs(*args, **kwargs)
            loc, scale, *shapes = (x[()] for x in (loc, scale, *shapes))
            return np.asarray(own_way[type(self)](deck, f"{self.name}.rvs", size or None, loc, scale, *shapes))[()]
        return original(self, *args, random_state=stream, **kwargs)

    generic.rvs = rvs


def _patch_multivariate(stats: ModuleType) -> None:
    module = stats._multivariate
    module.multi_rv_generic._get_random_state = lambda self, random_state: _stream(random_state, self._random_state)
    normal_rvs = module.multivariate_normal_gen.rvs

    def rvs(self: Any, mean: Any = None, cov: Any = 1, size: Any = 1, random_state: Any = None) -> Any:
        stream = self._get_random_state(random_state)
        if isinstance(cov, stats.Covariance) and not isinstance(cov, stats._covariance.CovViaPSD):
            _, mean, cov = self._process_parameters(mean, cov)
            if deck := _deck_of(stream):
                shape = tuple(np.ravel(size).tolist()) if size else ()
                return normal_vectors(deck, "multivariate_normal.rvs", shape, mean, cov.covariance)
        return normal_rvs(self, mean, cov, size, stream)

    module.multivariate_normal_gen.rvs = rvs
    _patch_wishart(module.wishart_gen, "wishart.rvs", lambda matrix: matrix)
    _patch_wishart(module.invwishart_gen, "invwishart.rvs", np.linalg.inv)


def _patch_wishart(family: Any, function: str, invert: Callable[[Any], Any]) -> None:
    original = family._rvs

    def _rvs(self: Any, n: int, shape: tuple[int, ...], dim: int, df: float, C: Any, random_state: Any) -> Any:
        stream = self._get_random_state(random_state)
        if deck := _deck_of(stream):
            return invert(wisharts(deck, function, shape, df, invert(np.tril(C) @ np.tril(C).T)))
        return original(self, n, shape, dim, df, C, stream)

    family._rvs = _rvs
