"""Serving normal vectors and Wishart matrices by their parameters, since libraries factorise differently."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bayesparity.instruments.tape.parameters import at, gap, note_mismatches, observe, with_repairs
from bayesparity.instruments.tape.plan import Departure
from bayesparity.instruments.tape.playback import Playback, Reader
from bayesparity.instruments.tape.requests import OffTapeError
from bayesparity.instruments.tape.tape import Floats, Ints

_ROUNDING = 4 * np.finfo(float).eps
_LOPSIDED = 1e-8
"""The asymmetry, or negative eigenvalue, that rounding may leave in a correlation matrix. It is NumPy's own `tol`."""
_SAME_MATRIX = 1e-13
"""Nearer than this, R's variate needs no change."""


def normal_vectors(
    playback: Playback, function: str, shape: tuple[int, ...], mean: Floats, covariance: Floats
) -> Floats:
    _require_covariance(covariance)
    reader = playback.reader(function, "multivariate-normal")
    mean, covariance = with_repairs(reader, [mean, covariance])
    width, pool = len(mean), reader.queue.pool

    def from_tape(positions: Ints, start: int, drawn: Floats) -> Floats:
        their_mean, theirs = pool[start : start + width], pool[start + width :][: width**2].reshape(width, width)
        gaps, centre, forced = _matrix_gaps(theirs, covariance), mean, False
        if playback.settings.detailed:
            both_shift = bool(mean.any() and their_mean.any())
            mean_gaps = gap(their_mean, mean, np.sqrt(np.abs(theirs.diagonal()))) * both_shift
            # A centred vector with a multiple of R's covariance is one that the port will scale itself.
            multiple = covariance * theirs.trace() / (covariance.trace() or 1)
            rescaled = not both_shift and _matrix_gaps(theirs, multiple).max() <= playback.settings.rtol
            means = "mean", their_mean, mean, mean_gaps
            _observe(playback, reader, positions, means, ("covariance", theirs, covariance, gaps * (not rescaled)))
            centre = their_mean if playback.settings.forced and both_shift else mean
            forced = playback.settings.forced and not rescaled
        deviations = drawn - their_mean
        if not (forced or gaps.max() <= _SAME_MATRIX):
            deviations = deviations @ _change(theirs, covariance).T
        return np.asarray(centre + deviations)

    def filler(count: int) -> Floats:
        return np.asarray(mean + playback.filler.standard_normal((count, width)) @ _root(covariance).T)

    return _served(playback, reader, shape, (width,), from_tape, filler)


def wisharts(playback: Playback, function: str, shape: tuple[int, ...], df: float, scale: Floats) -> Floats:
    reader = playback.reader(function, "wishart")
    df, scale = with_repairs(reader, [np.float64(df), scale])
    width, pool = len(scale), reader.queue.pool

    def from_tape(positions: Ints, start: int, drawn: Floats) -> Floats:
        their_df, theirs = (
            at(reader.queue.shapes[0], positions[0]),
            pool[start : start + width**2].reshape(width, width),
        )
        df_gap, gaps = gap(their_df, df), _matrix_gaps(theirs, scale)
        note_mismatches(playback, np.full(len(positions), df_gap), positions)
        if playback.settings.detailed:
            _observe(
                playback,
                reader,
                positions,
                ("degrees of freedom", their_df, df, df_gap),
                ("scale", theirs, scale, gaps),
            )
        if playback.settings.forced or gaps.max() <= _SAME_MATRIX:
            return drawn
        change = _change(theirs, scale)
        return np.asarray(change @ drawn @ change.T)

    def filler(count: int) -> Floats:
        # Bartlett's decomposition.
        factors = np.tril(playback.filler.standard_normal((count, width, width)), -1)
        factors += np.sqrt(playback.filler.chisquare(df - np.arange(width), (count, width)))[:, None] * np.eye(width)
        factors = _root(scale) @ factors
        return np.asarray(factors @ factors.swapaxes(1, 2))

    return _served(playback, reader, shape, (width, width), from_tape, filler)


def _require_covariance(matrix: Floats) -> None:
    """NumPy draws from other matrices too, with a law that depends on how it factorises them."""
    variances = np.abs(matrix.diagonal())
    spread = np.sqrt(np.maximum(variances, _LOPSIDED * variances.max() or 1.0))
    unit = matrix / spread / spread[:, None]
    if not (np.abs(unit - unit.T).max() <= _LOPSIDED and np.linalg.eigvalsh(unit)[0] >= -_LOPSIDED):
        raise OffTapeError


def _served(
    playback: Playback,
    reader: Reader,
    shape: tuple[int, ...],
    each: tuple[int, ...],
    from_tape: Callable[[Ints, int, Floats], Floats],
    filler: Callable[[int], Floats],
) -> Floats:
    """Splits a request into the variates of each of R's calls, and those that the tape has nothing for."""
    queue, positions = reader.queue, playback.take(reader, shape)
    values = np.empty((len(positions), *each))
    widths = at(queue.width, positions)
    starts = np.where((positions >= 0) & (widths == each[0]), at(queue.start, positions), -1)
    for start in dict.fromkeys(starts.tolist()):
        own = starts == start
        if start >= 0:
            elements = queue.standard[positions[own], None].astype(np.int64) + np.arange(values[0].size)
            values[own] = from_tape(positions[own], start, queue.pool[elements].reshape(-1, *each))
            continue
        values[own] = filler(int(own.sum()))
        if note_mismatches(playback, 1.0 * own, positions).any() and playback.settings.detailed:
            _observe(playback, reader, positions[own], ("dimensions", widths[own][0], each[0], 1.0))
    if playback.settings.nudge:
        values *= 1 + playback.settings.nudge * playback.jitter.random()
    return values.reshape(*shape, *each)


def _observe(playback: Playback, reader: Reader, positions: Ints, *parameters: tuple[str, Any, Any, Any]) -> None:
    """Each parameter is its name, R's value, the port's, and their gaps."""
    wrong = [each for each in parameters if np.max(each[3]) > playback.settings.rtol]

    def departure(i: int) -> Departure:
        name, theirs, mine, gaps = wrong[0]
        worst = np.unravel_index(np.argmax(gaps), np.shape(gaps))
        index = f"[{','.join(str(j + 1) for j in worst)}]" if worst else ""
        reference, port = (float(np.asarray(side)[worst]) for side in (theirs, mine))
        return Departure(int(positions[i]), (reference,), (port,), name + index)

    observe(playback, reader, positions, np.full(len(positions), bool(wrong)), departure, scaled=True)


def _matrix_gaps(theirs: Floats, mine: Floats) -> Floats:
    spread = np.sqrt(np.abs(theirs.diagonal()))
    return gap(theirs, mine, spread[:, None] * spread)


def _root(matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    # Rounding leaves a singular matrix with tiny eigenvalues, whose roots are not so tiny.
    values[values < len(values) * _ROUNDING * values[-1]] = 0
    return np.asarray((vectors * np.sqrt(values)) @ vectors.T)


def _change(theirs: Floats, mine: Floats) -> Floats:
    """A matrix C with C theirs C' = mine, which is a multiple of the identity where they are proportional."""
    units = np.sqrt(np.abs(theirs.diagonal()))
    units[units == 0] = 1
    source, target = (_root(matrix / units / units[:, None]) for matrix in (theirs, mine))
    # Where R's variate cannot vary and the port's can, nothing on the tape will do, and NaN says so in the outputs.
    change = target @ np.linalg.pinv(source, 1e-12, hermitian=True)
    reached = np.allclose(change @ source, target, atol=1e-6 * np.abs(target).max())
    return np.asarray(change * units[:, None] / units * (1.0 if reached else np.nan))
