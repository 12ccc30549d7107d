"""Quantiles of the Beta, Gamma and t laws, each verified against the CDF.

Library inverses fail silently in places: SciPy 1.17's 2.5% point of Beta(1000, 2e8) lies above its 97.5% point.
So none is used. All three laws are functions of a Beta variable's odds, and one solver finds those:

1. Take the tail of at most one half, as a lower tail, by exchanging the shapes if need be.
2. Start from a normal approximation to the logit (Abramowitz and Stegun 26.5.22), within bounds on the root.
3. Evaluate the CDF. Far from the root, take a Newton step on its logarithm, which is concave in the logit, so the
   steps converge from anywhere. Near it, invert the CDF's Taylor series to fifth order.
4. Accept only when the measured gap in probability is so small that the series' remainder is below rounding.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesparity.errors import InputError
from bayesparity.stats.tails import (
    GAMMA_LIMIT,
    POWER_LAW_BEYOND,
    Floats,
    flattened,
    log_beta,
    log_kernel,
    log_lower_tail,
    log_peak,
)

LARGEST_SHAPE = 1e17
COMPILE_FROM = 100_000
_BLOCK = 8192
_VERIFIED_WITHIN = 4e-3
"""The size of a step whose series remainder, the sixth power of that over 6, is below rounding."""


def beta_quantile(p: ArrayLike, a: ArrayLike, b: ArrayLike, upper: bool = False) -> Floats:
    """The x with P(X <= x) = p, or with P(X > x) = p if `upper`, for X ~ Beta(a, b)."""
    root = _root_odds(p, _shape(a), _shape(b), upper)
    odds: Floats = np.minimum(root, 1e100) ** 2
    return odds / (1 + odds)


def gamma_quantile(p: ArrayLike, shape: ArrayLike, upper: bool = False) -> Floats:
    """The quantile of Gamma(shape) with rate 1."""
    root = _root_odds(p, _shape(shape), GAMMA_LIMIT, upper)
    return root * GAMMA_LIMIT * root


def t_quantile(p: ArrayLike, df: ArrayLike, upper: bool = False) -> Floats:
    """The quantile of Student's t, for which df / t² is the odds of Beta(df / 2, 1 / 2)."""
    p, df = probabilities(p), np.asarray(df, dtype=float)
    root = _root_odds(2 * np.minimum(p, 1 - p), _shape(df / 2), 0.5, False)
    with np.errstate(divide="ignore", over="ignore"):
        quantile: Floats = np.sign(0.5 - p if upper else p - 0.5) * np.sqrt(df) / root
    return quantile


def probabilities(p: ArrayLike) -> Floats:
    values = np.asarray(p, dtype=float)
    outside = ~((values >= 0) & (values <= 1))
    if outside.any():
        raise InputError(f"A probability must be between 0 and 1, not {values[outside].flat[0]:g}.")
    return values


def _shape(shape: ArrayLike) -> Floats:
    values = np.asarray(shape, dtype=float)
    outside = ~((values > 0) & (values <= LARGEST_SHAPE))
    if outside.any():
        raise InputError(f"Quantiles need a shape above 0 and at most {LARGEST_SHAPE:g}, not {values[outside][0]:g}.")
    return values


@np.errstate(all="ignore")
def _root_odds(p: ArrayLike, a: ArrayLike, b: ArrayLike, upper: bool) -> Floats:
    """The square root of the odds at the quantile. The odds themselves can leave the range of a double."""
    p = probabilities(p)
    tail = np.minimum(p, 1 - p)
    shape, (tail, z, mirrored, a, b) = flattened(tail, -special.ndtri(tail), (p > 0.5) != upper, a, b)
    root = np.empty(tail.size)
    for start in range(0, tail.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        flip = mirrored[block] > 0
        first, second = np.where(flip, b[block], a[block]), np.where(flip, a[block], b[block])
        logit, correction = _solve(tail[block], z[block], first, second, tail.size >= COMPILE_FROM)
        half = np.where(flip, -0.5, 0.5)
        root[block] = np.exp(half * logit) * np.exp(half * correction)
    return root.reshape(shape)


def _solve(p: Floats, z: Floats, a: Floats, b: Floats, compiled: bool) -> tuple[Floats, Floats]:
    """The logit with lower tail p, as the last point evaluated and a correction that adding would round away."""
    log_p, peak = np.log(p), log_peak(a, b)
    log_b = log_beta(a, b, peak)
    # Each tail lies below its power law, and equals it far out.
    lowest = (log_p + np.log(a) + log_b) / a
    highest = -(np.log1p(-p) + np.log(b) + log_b) / b
    answer, correction = np.where(lowest < -POWER_LAW_BEYOND, lowest, highest), np.zeros_like(p)
    answer[p == 0] = -np.inf
    excess = -log_p / b
    excess += np.sqrt(excess * (excess + 2))
    chernoff = np.log((a / b - excess) / (1 + excess))
    todo = np.flatnonzero((lowest >= -POWER_LAW_BEYOND) & (highest <= POWER_LAW_BEYOND))
    floor = np.fmax(lowest, chernoff) - 1e-9
    logit = np.clip(_start(z, a, b), floor, POWER_LAW_BEYOND)
    state = [value[todo] for value in (logit, floor, log_p, peak, a, b)]
    for _ in range(200):
        if not todo.size:
            return answer, correction
        logit, floor, log_p, peak, a, b = state
        step, size = _step(logit, log_p, peak, a, b, compiled)
        answer[todo], correction[todo] = logit, step
        state[0] = np.clip(logit + step, floor, POWER_LAW_BEYOND + 50)
        unsettled = np.flatnonzero(~(size < _VERIFIED_WITHIN))
        todo, state = todo[unsettled], [value[unsettled] for value in state]
    raise InputError(f"The quantile at {np.exp(log_p[0]):g} for shapes {a[0]:g} and {b[0]:g} could not be verified.")


def _start(z: Floats, a: Floats, b: Floats) -> Floats:
    a, b = np.maximum(a, 1), np.maximum(b, 1)
    s, t, spread = 1 / (2 * a - 1), 1 / (2 * b - 1), (z * z - 3) / 6
    h = 2 / (s + t)
    start: Floats = np.log(a / b) - 2 * (z * np.sqrt(h + spread) / h - (t - s) * (spread + 5 / 6 - 2 / (3 * h)))
    return start


def _step(logit: Floats, log_p: Floats, peak: Floats, a: Floats, b: Floats, compiled: bool) -> tuple[Floats, Floats]:
    """The step to the root, and its size on the scale over which the density changes."""
    odds = np.exp(logit)
    y = 1 / (1 + odds)
    x = odds * y
    kernel = log_kernel(a, b, x, y, peak)
    tail = log_lower_tail(a, b, x, y, kernel, compiled)
    mills = np.exp(tail - kernel)
    t = np.expm1(log_p - tail) * mills
    # The first four derivatives of minus the log density, each times that power of t.
    s = (b * x - a * y) * t
    v = (a + b) * x * y * t * t
    w = v * (y - x) * t
    u = v * (1 - 6 * x * y) * t * t
    ss = s * s
    series = 1 + s / 2 + (2 * ss + v) / 6 + (s * (6 * ss + 7 * v) + w) / 24
    series += (ss * (24 * ss + 46 * v) + 11 * s * w + 7 * v * v + u) / 120
    size = np.abs(s) + np.sqrt(v) + np.abs(t)
    return np.where(size < 0.5, t * series, (log_p - tail) * mills), size
