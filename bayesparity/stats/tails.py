"""Tail probabilities of the Beta and Gamma laws that keep their relative precision however far out they are.

SciPy's functions serve the centre. A continued fraction serves the tails, in logarithms: there SciPy's Beta CDF
underflows, and its Gamma CDF is wrong for large shapes (a third too low, 5 sd below the mean of Gamma(1e8)).
Quadrature serves the centre for huge shapes, where SciPy's Beta CDF loses digits or is NaN.
Functions take x and y = 1 - x separately, because whichever is near 1 has lost the other's digits.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from bayesparity.stats.fraction import compiled_kernel_over_tail, kernel_over_tail

Floats = NDArray[np.float64]

GAMMA_LIMIT = 2.0**133
"""Gamma(a) is GAMMA_LIMIT times Beta(a, GAMMA_LIMIT) to double precision, so one method serves both laws."""
POWER_LAW_BEYOND = 600.0
"""Past this logit a Beta tail is a pure power of x or y."""


def flattened(*values: ArrayLike) -> tuple[tuple[int, ...], list[Floats]]:
    """The shape that the values broadcast to, and each as a vector of that size."""
    arrays = np.broadcast_arrays(*(np.asarray(value, dtype=float) for value in values))
    return arrays[0].shape, [array.ravel() for array in arrays]


def _stirling_remainder(a: Floats) -> Floats:
    r = 1 / (a * a)
    remainder = (1 / 12 - r * (1 / 360 - r * (1 / 1260 - r * (1 / 1680 - r / 1188)))) / a
    small = np.flatnonzero(a < 16)
    s = a[small]
    remainder[small] = special.gammaln(s) - (s - 0.5) * np.log(s) + s - 0.5 * np.log(2 * np.pi)
    return remainder


@np.errstate(all="ignore")
def log_gamma_ratio(a: ArrayLike, step: ArrayLike) -> Floats:
    """log Γ(a + step) - log Γ(a), which for a large `a` is far smaller than either term."""
    shape, (a, step) = flattened(a, step)
    stirling = _stirling_remainder(a + step) - _stirling_remainder(a)
    ratio: Floats = (a - 0.5) * np.log1p(step / a) + step * (np.log(a + step) - 1) + stirling
    return ratio.reshape(shape)


def log_peak(a: Floats, b: Floats) -> Floats:
    """The largest value of log(x^a y^b / B(a, b)), without the cancellation of large log-gammas."""
    stirling = _stirling_remainder(a + b) - _stirling_remainder(a) - _stirling_remainder(b)
    return 0.5 * np.log(a / (a + b) * b / (2 * np.pi)) + stirling


def log_beta(a: Floats, b: Floats, peak: Floats) -> Floats:
    return -a * np.log1p(b / a) - b * np.log1p(a / b) - peak


def log_kernel(a: Floats, b: Floats, x: Floats, y: Floats, peak: Floats) -> Floats:
    """log(x^a y^b / B(a, b)), which is the log density of the logit."""
    slope = a * y - b * x
    in_x = np.where(slope < a / 2, np.log1p(-slope / a), np.log(x * (1 + b / a)))
    in_y = np.where(-slope < b / 2, np.log1p(slope / b), np.log(y * (1 + a / b)))
    return peak + a * in_x + b * in_y


def _scipy_lower_tail(a: Floats, b: Floats, x: Floats, y: Floats) -> Floats:
    tail = np.empty_like(x)
    below, above = b == GAMMA_LIMIT, a == GAMMA_LIMIT
    left = ~below & ~above & (x <= 0.5)
    right = ~(below | above | left)
    tail[below] = special.gammainc(a[below], x[below] * GAMMA_LIMIT)
    tail[above] = special.gammaincc(b[above], y[above] * GAMMA_LIMIT)
    tail[left] = special.betainc(a[left], b[left], x[left])
    tail[right] = special.betaincc(b[right], a[right], y[right])
    return tail


def _integrated_lower_tail(a: Floats, b: Floats, x: Floats, y: Floats) -> Floats:
    """For a law so nearly normal that the 13 sd below a central x hold all of the tail."""
    half, peak, tail = 6.5 * np.sqrt(1 / a + 1 / b), log_peak(a, b), np.zeros_like(x)
    for node, weight in zip(*_gauss_rule(), strict=True):
        lower = x * np.exp(half * (node - 1))
        tail += weight * half * np.exp(log_kernel(a, b, lower / (lower + y), y / (lower + y), peak))
    return tail


@cache
def _gauss_rule() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(40)


def log_lower_tail(a: Floats, b: Floats, x: Floats, y: Floats, kernel: Floats, compiled: bool = False) -> Floats:
    """log I_x(a, b), given `log_kernel` at x. Compiling repays its start-up from some 100,000 values on."""
    slope = a * y - b * x
    variance = a / (a + b) * b
    tail = np.full_like(x, np.nan)
    if compiled:
        near = np.flatnonzero((slope > 0) & (slope * slope > 1.5 * variance))
        tail[near] = kernel[near] - np.log(compiled_kernel_over_tail()(a[near], b[near], x[near], y[near]))
    rest = np.flatnonzero(np.isnan(tail))
    a, b, x, y, kernel, slope, variance = (value[rest] for value in (a, b, x, y, kernel, slope, variance))
    distance = np.abs(slope)
    far = ((distance > 10) & (distance * distance > 12 * variance)) | ((slope > 0) & (x < 1e-3 * a / (a + b)))
    low, high = far & (slope > 0), far & (slope < 0)
    if low.any():
        tail[rest[low]] = kernel[low] - np.log(kernel_over_tail(a[low], b[low], x[low], y[low]))
    if high.any():
        tail[rest[high]] = np.log1p(-np.exp(kernel[high]) / kernel_over_tail(b[high], a[high], y[high], x[high]))
    huge, usual = ~far & (variance > 1e8), ~far & (variance <= 1e8)
    if huge.any():
        tail[rest[huge]] = np.log(_integrated_lower_tail(a[huge], b[huge], x[huge], y[huge]))
    tail[rest[usual]] = np.log(_scipy_lower_tail(a[usual], b[usual], x[usual], y[usual]))
    return tail


@np.errstate(all="ignore")
def beta_log_kernel(a: ArrayLike, b: ArrayLike, x: ArrayLike, y: ArrayLike) -> Floats:
    """`log_kernel` for values of any shape."""
    shape, (a, b, x, y) = flattened(a, b, x, y)
    return log_kernel(a, b, x, y, log_peak(a, b)).reshape(shape)


@np.errstate(all="ignore")
def gamma_log_kernel(shape: ArrayLike, x: ArrayLike) -> Floats:
    """log(x^shape e^-x / Γ(shape)), which is the log density of log x."""
    size, (a, x) = flattened(shape, x)
    log_ratio = np.where(x > a / 2, np.log1p((x - a) / a), np.log(x) - np.log(a))
    kernel = a * log_ratio - (x - a) + 0.5 * np.log(a / (2 * np.pi)) - _stirling_remainder(a)
    return np.where(np.isposinf(x), -np.inf, kernel).reshape(size)


@np.errstate(all="ignore")
def beta_lower_tail(a: ArrayLike, b: ArrayLike, x: ArrayLike, y: ArrayLike) -> Floats:
    """P(X <= x) for X ~ Beta(a, b). The upper tail is `beta_lower_tail(b, a, y, x)`."""
    shape, (a, b, x, y) = flattened(a, b, x, y)
    tail: Floats = np.exp(log_lower_tail(a, b, x, y, log_kernel(a, b, x, y, log_peak(a, b))))
    return tail.reshape(shape)


def gamma_tail(x: ArrayLike, shape: ArrayLike, upper: bool = False) -> Floats:
    """P(X <= x), or P(X > x), for X ~ Gamma(shape) with rate 1."""
    x = np.clip(np.asarray(x, dtype=float), 0, GAMMA_LIMIT / 1e10)
    if upper:
        tail = beta_lower_tail(GAMMA_LIMIT, shape, 1.0, x / GAMMA_LIMIT)
    else:
        tail = beta_lower_tail(shape, GAMMA_LIMIT, x / GAMMA_LIMIT, 1.0)
    return np.where(x < 1e-250, (special.gammaincc if upper else special.gammainc)(shape, x), tail)


@np.errstate(all="ignore")
def logit_logs(a: float, b: float, logit: Floats) -> tuple[Floats, Floats]:
    """The log density and log CDF of the logit of a Beta(a, b) variable, on the whole real line."""
    _, (first, second, inside) = flattened(a, b, np.clip(logit, -POWER_LAW_BEYOND, POWER_LAW_BEYOND))
    x, y = special.expit(inside), special.expit(-inside)
    kernel = log_kernel(first, second, x, y, log_peak(first[:1], second[:1]))
    tail = log_lower_tail(first, second, x, y, kernel)
    left, right = a * np.minimum(logit - inside, 0), -b * np.maximum(logit - inside, 0)
    return kernel + left + right, np.logaddexp(tail + left, kernel + np.log(-np.expm1(right) / b))
