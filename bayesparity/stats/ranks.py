"""Exact tests that ranks are uniform, and that paired samples share a distribution.

A rank is a number between 0 and 1: the share of a posterior that lies below the true value. Gaps in probability are
put on one scale by dividing by 2 sqrt(p (1 - p)), so that a gap of 0.05 at the median counts as much as 0.022 at 95%.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]

_BINS = 40


def count_below(truth: Floats, draws: Floats, rng: np.random.Generator) -> Counts:
    """How many draws, along the last axis, lie below the truth. Its place among tied draws is random."""
    below: Counts = np.count_nonzero(draws < truth[..., None], axis=-1)
    tied = np.count_nonzero(draws == truth[..., None], axis=-1)
    return np.asarray(below + rng.integers(tied + 1))


def to_ranks(below: ArrayLike, draws: ArrayLike, rng: np.random.Generator) -> Floats:
    """Spread each count evenly over its cell, which makes a right sampler's ranks uniform for any number of draws."""
    return np.asarray(np.add(below, rng.random(np.shape(below))) / np.add(draws, 1))


@dataclass(frozen=True)
class Events:
    """What is counted: a rank below each point of `grid`, then a rank in the central interval at each level."""

    grid: tuple[float, ...]
    levels: tuple[float, ...]

    @property
    def probabilities(self) -> Floats:
        return np.array([*self.grid, *self.levels])

    @property
    def scale(self) -> Floats:
        return 2 * np.sqrt(self.probabilities * (1 - self.probabilities))

    def occur(self, ranks: Floats) -> NDArray[np.bool_]:
        """Along a new last axis."""
        ranks = ranks[..., None]
        return np.concatenate([ranks < np.array(self.grid), np.abs(2 * ranks - 1) < np.array(self.levels)], axis=-1)


@dataclass(frozen=True)
class Gaps:
    """Observed less expected probability, shaped (quantities, events)."""

    estimate: Floats
    p_value: Floats
    reach: Floats
    """A limit on the size of the true gap, which is exceeded with the chance asked for."""


def binomial_limits(hits: ArrayLike, trials: ArrayLike, tail: float) -> tuple[Floats, Floats]:
    """Clopper and Pearson's limits for a probability, each wrong with a chance of at most `tail`."""
    hits, misses = np.asarray(hits), np.subtract(trials, hits)
    low = np.where(hits > 0, special.betaincinv(hits, misses + 1, tail), 0.0)
    high = np.where(misses > 0, 1 - special.betaincinv(misses, hits + 1, tail), 1.0)
    return low, high


def binomial_p_value(hits: ArrayLike, trials: ArrayLike, low: ArrayLike, high: ArrayLike) -> Floats:
    """Two-sided and exact, for a probability that lies between `low` and `high`."""
    few = special.bdtr(hits, trials, np.clip(low, 0, 1))
    many = special.bdtr(np.subtract(trials, hits), trials, np.clip(np.subtract(1, high), 0, 1))
    return np.asarray(np.minimum(1, 2 * np.minimum(few, many)))


def binomial_band(trials: ArrayLike, low: ArrayLike, high: ArrayLike, rate: float) -> tuple[Floats, Floats]:
    """The least and greatest shares of hits at which `binomial_p_value` is above `rate`."""

    def fewest(probability: Floats) -> Floats:
        hits = special.bdtrik(rate / 2, trials, np.clip(probability, 1e-300, 1))
        none_will_do = special.bdtr(0, trials, np.clip(probability, 0, 1)) > rate / 2
        return np.asarray(np.where(none_will_do, 0, np.floor(hits) + 1) / trials, float)

    return fewest(np.asarray(low)), 1 - fewest(np.subtract(1, high))


def uniform_gaps(hits: Counts, trials: Counts, expected: Floats, slack: Floats, tail: float) -> Gaps:
    """Counts of events against their probabilities, each of which may be off by its `slack` in right code."""
    low, high = binomial_limits(hits, trials, tail)
    p_value = binomial_p_value(hits, trials, expected - slack, expected + slack)
    return Gaps(hits / np.maximum(trials, 1) - expected, p_value, np.maximum(high - expected, expected - low))


def paired_gaps(gained: Counts, lost: Counts, pairs: int, tail: float) -> Gaps:
    """Events that hold only after a move against those that hold only before it.

    The test is McNemar's, exact. The limit is the normal one with half a pair added to each cell (Agresti and Min).
    """
    size = pairs + 2
    gap = (gained - lost) / size
    error = np.sqrt(((gained + lost + 1) / size - gap**2) / size)
    p_value = binomial_p_value(gained, gained + lost, 0.5, 0.5)
    return Gaps((gained - lost) / pairs, p_value, np.abs(gap) - special.ndtri(tail) * error)


@dataclass(frozen=True)
class Misfit:
    """Ranks described as those of a normal truth with mean `shift` and sd `spread`, among standard normal draws."""

    shift: float
    spread: float
    shift_z: float
    """The evidence for a shift given the spread, as the root of a likelihood-ratio statistic."""
    spread_z: float
    fit: float
    """The p-value of this description."""


def describe_misfit(ranks: Floats, draws: int) -> Misfit:
    """By maximum likelihood, which stays right where ranks pile up at the ends or the draws are few."""
    from scipy import optimize

    starts = np.unique(np.arange(_BINS) * (draws + 1) // _BINS)
    counts = np.histogram(ranks * (draws + 1), [*starts, draws + 1])[0]
    # The chance of each bin, were the truth at each point of a fine grid.
    truths = np.linspace(-5, 5, 251)
    at_most = special.bdtr(np.append(starts[1:] - 1, draws), draws, special.ndtr(truths)[:, None])
    chances = np.diff(at_most, prepend=0)
    edges = np.concatenate([[-np.inf], (truths[1:] + truths[:-1]) / 2, [np.inf]])

    def expected(shift: float, log_spread: float) -> Floats:
        shares = np.diff(special.ndtr((edges - shift) / np.exp(log_spread))) @ chances
        return np.asarray(np.maximum(shares, 1e-12) * len(ranks))

    def deviance(shift: float, log_spread: float) -> float:
        return float(2 * special.xlogy(counts, counts / expected(shift, log_spread)).sum())

    shifts, log_spreads = (-6.0, 6.0), (-3.0, 4.0)
    unshifted = optimize.minimize_scalar(lambda value: deviance(0, value), bounds=log_spreads)
    unscaled = optimize.minimize_scalar(lambda value: deviance(value, 0), bounds=shifts)
    start = (0, unshifted.x) if unshifted.fun < unscaled.fun else (unscaled.x, 0)
    best = optimize.minimize(lambda pair: deviance(*pair), start, method="L-BFGS-B", bounds=(shifts, log_spreads))
    shift_z, spread_z = (float(np.sqrt(max(other.fun - best.fun, 0))) for other in (unshifted, unscaled))
    fit = float(special.chdtrc(len(counts) - 3, best.fun))
    return Misfit(float(best.x[0]), float(np.exp(best.x[1])), shift_z, spread_z, fit)
