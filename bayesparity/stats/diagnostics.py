"""Convergence diagnostics and Monte Carlo standard errors, with the names and values of R's `posterior`.

Each function takes draws shaped (..., chains, draws) and returns one number for each leading index. The answer is NaN
where the draws are constant, too few or not numbers.

The methods are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), "Rank-normalization, folding, and
localization: an improved R-hat for assessing convergence of MCMC", Bayesian Analysis 16(2), and of Geyer (1992),
"Practical Markov chain Monte Carlo", Statistical Science 7(4).
"""

import functools
from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from bayesparity.errors import InputError

Floats = NDArray[np.float64]

# Quantities are taken a few at a time, so that the work arrays stay in the processor's cache.
_VALUES_PER_BLOCK = 2**15
# The normal probabilities at -1 and +1 sd, to the digits that `posterior` uses: they choose order statistics.
_ONE_SD_BELOW, _ONE_SD_ABOVE = 0.1586553, 0.8413447


def ess_mean(draws: ArrayLike) -> Floats:
    """Effective sample size for the mean.

    Args:
        draws: Shaped (..., chains, draws).
    """
    return _for_each_quantity(lambda x: _ess(_split(x)), draws)


def ess_bulk(draws: ArrayLike) -> Floats:
    """Effective sample size of the normal scores, which exists even where the variance does not.

    Args:
        draws: Shaped (..., chains, draws).
    """
    return _for_each_quantity(lambda x: _ess(_normal_scores(_split(x))), draws)


def ess_quantile(draws: ArrayLike, prob: float) -> Floats:
    """Effective sample size for one quantile.

    Args:
        draws: Shaped (..., chains, draws).
        prob: The probability below the quantile, between 0 and 1.
    """
    return _for_each_quantity(lambda x: _ess_quantile(x, prob), draws)


def ess_tail(draws: ArrayLike) -> Floats:
    """The smaller of the effective sample sizes for the 5% and 95% quantiles.

    Args:
        draws: Shaped (..., chains, draws).
    """
    return np.minimum(ess_quantile(draws, 0.05), ess_quantile(draws, 0.95))


def rhat(draws: ArrayLike) -> Floats:
    """Rank-normalised split R-hat: the larger of those for location and for scale. One chain is enough.

    Args:
        draws: Shaped (..., chains, draws).
    """

    def larger(x: Floats) -> Floats:
        folded = np.abs(x - np.median(x, axis=(1, 2), keepdims=True))
        return np.maximum(_rhat(_normal_scores(_split(x))), _rhat(_normal_scores(_split(folded))))

    return _for_each_quantity(larger, draws)


def sd(draws: ArrayLike) -> Floats:
    """The sample standard deviation of the pooled chains.

    Args:
        draws: Shaped (..., chains, draws).
    """
    return _for_each_quantity(_sd, draws)


def mcse_mean(draws: ArrayLike) -> Floats:
    """Monte Carlo standard error of the mean.

    Args:
        draws: Shaped (..., chains, draws).
    """
    return _for_each_quantity(lambda x: _sd(x) / np.sqrt(_ess(_split(x))), draws)


def mcse_sd(draws: ArrayLike) -> Floats:
    """Monte Carlo standard error of the sd: that of the mean squared deviation, through the delta method.

    Args:
        draws: Shaped (..., chains, draws).
    """

    def error(x: Floats) -> Floats:
        unit, squares = _squared_deviations(x)
        variance = squares.var(axis=(1, 2)) / squares.mean(axis=(1, 2)) / _ess(_split(squares))
        return np.asarray(unit * np.sqrt(variance) / 2)

    return _for_each_quantity(error, draws)


def mcse_quantile(draws: ArrayLike, prob: float) -> Floats:
    """Monte Carlo standard error of a quantile: half the span of the order statistics one sd either side of it.

    Args:
        draws: Shaped (..., chains, draws).
        prob: The probability below the quantile, between 0 and 1.
    """

    def error(x: Floats) -> Floats:
        ess = _ess_quantile(x, prob)
        ordered = np.sort(x.reshape(len(x), -1))
        rows, size = np.arange(len(x)), ordered.shape[1]
        below, above = (
            np.nan_to_num(scipy.special.betaincinv(ess * prob + 1, ess * (1 - prob) + 1, level)) * size
            for level in (_ONE_SD_BELOW, _ONE_SD_ABOVE)
        )
        low, high = (np.clip(rank, 1, size).astype(np.intp) - 1 for rank in (np.floor(below), np.ceil(above)))
        return np.where(np.isnan(ess), np.nan, (ordered[rows, high] - ordered[rows, low]) / 2)

    return _for_each_quantity(error, draws)


def _for_each_quantity(statistic: Callable[[Floats], Floats], draws: ArrayLike) -> Floats:
    """Apply a statistic of arrays shaped (quantities, chains, draws)."""
    values = np.asarray(draws, dtype=np.float64)
    if values.ndim < 2:
        raise InputError(f"Draws must be shaped (..., chains, draws), not {values.shape}.")
    result = np.full(values.shape[:-2], np.nan)
    if values.size:
        stacked, flat = values.reshape(-1, *values.shape[-2:]), result.reshape(-1)
        step = max(1, _VALUES_PER_BLOCK // stacked[0].size)
        with np.errstate(all="ignore"):
            for start in range(0, len(stacked), step):
                flat[start : start + step] = statistic(np.ascontiguousarray(stacked[start : start + step]))
    return result[()]


def _squared_deviations(x: Floats) -> tuple[Floats, Floats]:
    """A power of two near each quantity's range, and the squares in that unit, which cannot overflow."""
    unit = np.ldexp(1.0, np.frexp(np.ptp(x, axis=(1, 2)))[1])
    return unit, np.square((x - x.mean(axis=(1, 2), keepdims=True)) / unit[:, None, None])


def _sd(x: Floats) -> Floats:
    unit, squares = _squared_deviations(x)
    return np.asarray(unit * np.sqrt(squares.sum(axis=(1, 2)) / (x[0].size - 1)))


def _split(x: Floats) -> Floats:
    """Make each half of a chain a chain, so that drift shows as disagreement. An odd middle draw is left out."""
    half = x.shape[2] // 2
    return np.concatenate([x[:, :, :half], x[:, :, -half:]], axis=1) if half else x


def _normal_scores(x: Floats) -> Floats:
    """Replace draws by the normal quantiles of their pooled ranks. Ties share their average rank."""
    pooled = x.reshape(len(x), -1)
    size = pooled.shape[1]
    score_of = _scores_by_half_rank(size)
    scores = np.full_like(pooled, np.nan)
    for values, row in zip(pooled, scores, strict=True):
        order = np.argsort(values)
        ordered = values[order]
        if np.isnan(ordered[-1]):
            continue
        # A run of equal values from place i up to place j has the average place (i + j) / 2.
        starts = np.concatenate([[0], np.flatnonzero(ordered[1:] != ordered[:-1]) + 1, [size]])
        row[order] = np.repeat(score_of[starts[:-1] + starts[1:] - 1], np.diff(starts))
    return scores.reshape(x.shape)


@functools.lru_cache(maxsize=1)
def _scores_by_half_rank(size: int) -> Floats:
    scores: Floats = scipy.special.ndtri((np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4))
    return scores


def _varies(x: Floats) -> NDArray[np.bool_]:
    span = np.ptp(x, axis=(1, 2))
    return np.asarray(np.isfinite(span) & (span > 0))


def _rhat(x: Floats) -> Floats:
    chains, length = x.shape[1:]
    if chains < 2 or length < 2:
        return np.full(len(x), np.nan)
    between = x.mean(axis=2).var(axis=1, ddof=1)
    within = x.var(axis=2, ddof=1).mean(axis=1)
    return np.where(_varies(x), np.sqrt(between / within + (length - 1) / length), np.nan)


def _ess_quantile(x: Floats, prob: float) -> Floats:
    if not 0 < prob < 1:
        raise InputError(f"A quantile's probability must be between 0 and 1, not {prob}.")
    below = x <= np.quantile(x, prob, axis=(1, 2), keepdims=True)
    return np.where(_varies(x), _ess(_split(below.astype(np.float64))), np.nan)


def _autocorrelations(x: Floats) -> Floats:
    """At each lag, pooled over chains. Disagreement between chains raises them all."""
    length = x.shape[2]
    x = x / np.ptp(x, axis=(1, 2), keepdims=True)
    means = x.mean(axis=2)
    padded = scipy.fft.next_fast_len(2 * length, real=True)
    spectrum = scipy.fft.rfft(x - means[:, :, None], padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    covariances = scipy.fft.irfft(power, padded)[:, :length] / length
    within = covariances[:, :1] * length / (length - 1)
    total = covariances[:, :1] + means.var(axis=1, ddof=1, keepdims=True)
    correlations: Floats = 1 - (within - covariances) / total
    correlations[:, 0] = 1
    return correlations


def _ess(x: Floats) -> Floats:
    """Geyer's initial monotone sequence estimator, for two or more chains.

    1. Sum the autocorrelations in pairs of lags (0, 1), (2, 3), ..., which are positive and falling in theory.
    2. Stop at the first pair that is not positive, and force those before it to fall.
    3. Add the even lag of the stopping pair, which lowers the variance for antithetic chains.
    """
    count, chains, length = x.shape
    if length < 3:
        return np.full(count, np.nan)
    correlations = _autocorrelations(x)
    pair_count = max(length - 4, 0) // 2 + 1
    even = correlations[:, 0 : 2 * pair_count : 2]
    pairs = even + correlations[:, 1 : 2 * pair_count : 2]
    stops = ~(pairs > 0)
    stops[:, -1] = True
    rows, stop = np.arange(count), stops.argmax(axis=1)
    before_stop = np.arange(pair_count) < stop[:, None]
    total = np.minimum.accumulate(pairs, axis=1).sum(axis=1, where=before_stop)
    last = np.where((pairs[rows, stop] >= 0) | (even[rows, stop] > 0), even[rows, stop], 0)
    # With no usable pair, `posterior` counts half of the draws.
    time = np.where(stop == 0, 2, 2 * total + last - 1)
    size = chains * length
    return np.where(_varies(x), size / np.maximum(time, 1 / np.log10(size)), np.nan)
