"""Making `scipy.stats` draw from the tape, with the parameters that the port wrote."""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from bayesparity.instruments.tape.generators import as_taped
from bayesparity.instruments.tape.multivariate import normal_vectors, wisharts
from bayesparity.instruments.tape.playback import Playback
from bayesparity.instruments.tape.streams import OFF_TAPE, Stream, WorkerState, answer, off_tape
from bayesparity.instruments.tape.univariate import draw, shape_of

# SciPy shifts and scales a standard variate, which would hide a wrong `scale`, and draws invgamma by inversion.
_OWN_WAY: dict[str, Callable[..., Any]] = {
    "norm": lambda playback, name, size, loc, scale: draw(playback, name, "normal", size, (), loc, scale),
    "uniform": lambda playback, name, size, loc, scale: draw(playback, name, "uniform", size, (), loc, scale),
    "gamma": lambda playback, name, size, loc, scale, a: draw(playback, name, "gamma-scale", size, (a,), loc, scale),
    "expon": lambda playback, name, size, loc, scale: draw(playback, name, "exponential-scale", size, (1,), loc, scale),
    "invgamma": lambda playback, name, size, loc, scale, a: draw(
        playback, name, "inverse-gamma", size, (a,), loc, 1 / scale
    ),
}


def _drawn(name: str, stream: Any, real: Callable[[Any], Any], stand_in: Callable[[Playback], Any]) -> Any:
    """`real` is SciPy's own way to draw from a generator."""
    playback = WorkerState.playback
    if playback is None or not isinstance(stream, Stream):
        return real(stream)
    stream.begin(playback)
    served = answer(playback, lambda: real(playback.spares[stream.real]), stand_in, (), {})
    return off_tape(f"{name} of such arguments", real, stream) if served is OFF_TAPE else served


def _stream(random_state: Any, own: Any) -> Any:
    """The generator that SciPy would use, on the tape unless it is a spare."""
    from scipy._lib._util import check_random_state

    if WorkerState.playback is not None and any(random_state is each for each in WorkerState.playback.spares.values()):
        return random_state
    return as_taped(own if random_state is None else check_random_state(random_state))


def patch(stats: ModuleType) -> None:
    _patch_univariate(stats)
    _patch_multivariate(stats)


def _patch_univariate(stats: ModuleType) -> None:
    generic = stats._distn_infrastructure.rv_generic
    original = generic.rvs
    own_way = {type(getattr(stats, name)): serve for name, serve in _OWN_WAY.items()}

    def rvs(self: Any, *args: Any, random_state: Any = None, **kwargs: Any) -> Any:
        name, stream = f"{self.name}.rvs", _stream(random_state, self._random_state)

        def real(source: Any) -> Any:
            return original(self, *args, random_state=source, **kwargs)

        def stand_in(playback: Playback) -> Any:
            shapes, loc, scale, size = self._parse_args_rvs(*args, **kwargs)
            loc, scale, *shapes = (x.astype(float, casting="same_kind")[()] for x in (loc, scale, *shapes))
            return own_way[type(self)](playback, name, size or None, loc, scale, *shapes)

        return _drawn(name, stream, real, stand_in) if type(self) in own_way else real(stream)

    generic.rvs = rvs


def _patch_multivariate(stats: ModuleType) -> None:
    module = stats._multivariate
    module.multi_rv_generic._get_random_state = lambda self, random_state: _stream(random_state, self._random_state)
    normal_rvs = module.multivariate_normal_gen.rvs

    def rvs(self: Any, mean: Any = None, cov: Any = 1, size: Any = 1, random_state: Any = None) -> Any:
        stream = self._get_random_state(random_state)
        name, real = "multivariate_normal.rvs", partial(normal_rvs, self, mean, cov, size)

        def stand_in(playback: Playback) -> Any:
            width, centre, _ = self._process_parameters(mean, cov)
            # What the object does to standard normals need not agree with the `covariance` that it reports.
            root = cov.colorize(np.eye(width))
            return normal_vectors(playback, name, shape_of(size or None), centre, root.T @ root)

        # Given a matrix, SciPy calls the generator's own method.
        factorised = isinstance(cov, stats.Covariance) and not isinstance(cov, stats._covariance.CovViaPSD)
        return _drawn(name, stream, real, stand_in) if factorised else real(stream)

    module.multivariate_normal_gen.rvs = rvs
    _patch_wishart(module.wishart_gen, "wishart.rvs", lambda matrix: matrix)
    _patch_wishart(module.invwishart_gen, "invwishart.rvs", np.linalg.inv)


def _patch_wishart(family: Any, function: str, invert: Callable[[Any], Any]) -> None:
    original = family._rvs

    def _rvs(self: Any, n: int, shape: tuple[int, ...], dim: int, df: float, C: Any, random_state: Any) -> Any:
        def stand_in(playback: Playback) -> Any:
            return invert(wisharts(playback, function, shape, df, invert(np.tril(C) @ np.tril(C).T)))

        real = partial(original, self, n, shape, dim, df, C)
        return _drawn(function, self._get_random_state(random_state), real, stand_in)

    family._rvs = _rvs
