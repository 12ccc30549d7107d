"""Whether the place of a value along an axis matters, judged from independent runs.

Each run is centred on itself. If no place matters, the profiles of two runs are then unrelated, however the values
within a run depend on each other, so the spread between runs is again the only error that is needed.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy

from bayesparity.stats.tally import Floats

_FALSE_ALARM = 1e-6
_FINEST = 256
"""The most stretches that an axis is cut into."""
_LONGEST_PERIOD = 12
RESOLUTION = 0.02
_SCATTERED_TIMES = 24
"""How many times more of the variance all places together must explain to matter than one group of them must."""
_SCATTERED_ERRORS = 7.0
_SERIAL_ERRORS = 5.0
_FAR = 0.4
"""The mean rank, from the middle, of a chain that is still on its way in."""


def scores(runs: Floats) -> Floats:
    """Of values shaped (runs, lanes, places): their mid-ranks in each lane, and as further lanes those squared."""
    ranks = np.empty(runs.shape)
    for lane in range(runs.shape[1]):
        values = runs[:, lane].ravel()
        order, found = values.argsort(), np.empty(values.size)
        ordered = values[order]
        if (ordered[1:] > ordered[:-1]).all():
            found[order] = np.arange(0.5, values.size)
        else:
            counts = np.unique(ordered, return_counts=True)[1]
            found[order] = np.repeat(counts.cumsum() - counts / 2, counts)
        ranks[:, lane] = (found / values.size - 0.5).reshape(len(runs), -1)
    return np.concatenate([ranks, ranks**2], axis=1)


def _least_share(resolution: float) -> float:
    """Two thirds of the variance that each of two halves explains, when they are the resolution apart."""
    return float(scipy.special.ndtri(0.5 + resolution / 2) ** 2 / 3)


def _groups(centred: Floats, singly: bool) -> Iterator[tuple[Floats, Floats]]:
    """The sums and sizes of groups of places: stretches, and every so-manyth place, as a recycled vector gives."""
    length = centred.shape[2]
    cuts = {min(2**power, length) for power in range(1, _FINEST.bit_length())}
    for count in sorted(cuts | {length} if singly else cuts):
        starts = np.arange(count) * length // count
        yield np.add.reduceat(centred, starts, axis=2), np.diff(starts, append=length).astype(float)
    for period in range(2, min(_LONGEST_PERIOD, length // 2) + 1):
        sums = np.stack([centred[..., phase::period].sum(axis=2) for phase in range(period)], axis=2)
        yield sums, np.bincount(np.arange(length) % period).astype(float)


def place_matters(
    scored: Floats, false_alarm: float = _FALSE_ALARM, resolution: float = RESOLUTION, singly: bool = False
) -> bool:
    """Whether some group of the places stands out in run after run, or all of them do a little.

    Args:
        scored: From `scores`.
        false_alarm: The chance of finding a group where there is none.
        resolution: The gap in probability between two halves that must matter.
        singly: Whether one place alone is a group.
    """
    runs, lanes, length = scored.shape
    if runs < 3 or length < 2:
        return False
    centred = scored - scored.mean(axis=2, keepdims=True)
    spread = centred.std(axis=(0, 2), keepdims=True)
    centred = np.divide(centred, spread, out=np.zeros_like(centred), where=spread > 1e-12)
    noise = centred.var(axis=0, ddof=1).mean(axis=1, keepdims=True)
    groupings, floor = list(_groups(centred, singly)), _least_share(resolution)
    for sums, widths in groupings:
        means, count = sums / widths, len(widths)
        # Discrete values can coincide in a few runs, so no stretch is taken to vary less than the average one,
        # or than independent values would.
        variance = means.var(axis=0, ddof=1)
        least = np.maximum(variance.mean(axis=1, keepdims=True), noise * (1 / widths - 1 / length))
        variance = np.maximum(variance, least)
        limit = scipy.special.stdtrit(runs - 1, false_alarm / (2 * len(groupings) * count * lanes))
        squares = means.mean(axis=0) ** 2
        if ((squares * runs > limit**2 * variance) & (squares * widths / length > floor)).any():
            return True
    return _scattered(centred, _SCATTERED_TIMES * floor)


def _scattered(centred: Floats, floor: float) -> bool:
    """The mean product of different runs, against its spread when the runs are turned round against each other."""
    runs, _, length = centred.shape
    spectra = np.fft.rfft(centred)
    power = spectra.real**2 + spectra.imag**2
    # The other half of the frequencies mirrors this one.
    every = np.minimum(np.arange(length), length - np.arange(length))
    products = (np.abs(spectra.sum(axis=0)) ** 2 - power.sum(axis=0))[:, every].sum(axis=1) / 2
    variances = (power.sum(axis=0) ** 2 - (power**2).sum(axis=0))[:, every] / 2
    # A slow chain has few frequencies that count, and the sum then has a chi-square's tail rather than a normal's.
    freedom = np.maximum(variances.sum(axis=1) ** 2 / np.maximum((variances**2).sum(axis=1), 1e-300), 1)
    limit = (scipy.special.chdtri(freedom, scipy.special.ndtr(-_SCATTERED_ERRORS)) - freedom) / np.sqrt(2 * freedom)
    share = products / (runs * (runs - 1) / 2 * length**2)
    return bool(((products > limit * np.sqrt(variances.sum(axis=1))) & (share > floor)).any())


def memory(scored: Floats) -> float:
    """The longest autocorrelation time that neighbours show, once each place's mean is gone, or 0 if they show none."""
    rest = scored - scored.mean(axis=0)
    rest -= rest.mean(axis=2, keepdims=True)
    products = (rest[..., 1:] * rest[..., :-1]).sum(axis=(0, 2))
    correlation = float((products / np.maximum((rest**2).sum(axis=(0, 2)), 1e-12)).max())
    is_clear = correlation * np.sqrt(rest[:, 0].size) > _SERIAL_ERRORS
    return (1 + correlation) / max(1 - correlation, 1e-6) if is_clear else 0.0


def is_exchangeable(
    runs: Floats, partners: Sequence[Floats] = (), resolution: float = RESOLUTION, is_chain: bool = False
) -> bool:
    """Leaving out as much of the start as a chain needs to forget it.

    Args:
        runs: Values shaped (runs, lanes, places).
        partners: Other quantities of that shape. How the values depend on them must not change with place either.
        resolution: As for `place_matters`.
        is_chain: Whether another quantity of the same runs remembers its past, so that this one may have a start too.
    """
    scored, (_, lanes, length) = scores(runs), runs.shape
    ranks = scored[:, :lanes]
    scored = np.concatenate([scored, *(ranks * scores(other)[:, :lanes] for other in partners)], axis=1)
    constant = int((runs == runs[:1]).all(axis=(0, 1))[: length // 2].cumprod().sum())
    start = max(constant, min(5, 1 + length // 500) * is_chain)
    if time := memory(scored):
        arrived = int((np.abs(ranks.mean(axis=0)) < _FAR).all(axis=0).argmax())
        start = min(arrived + int(20 * time), length // 2)
    return not place_matters(scored[..., start:], resolution=resolution, singly=not (time or is_chain))
