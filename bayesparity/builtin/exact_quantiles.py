"""Quantiles in 50-digit arithmetic, which settle whether Python or R is right.

They share no code with `stats.quantiles`: the CDF is the textbook continued fraction, and its root is bracketed
before it is polished to over 20 digits.
"""

from collections.abc import Callable
from typing import Any

from mpmath import MPContext

mp = MPContext()
mp.dps = 50


def _beta_tail(a: Any, b: Any, logit: Any) -> Any:
    """I_x(a, b) by DLMF 8.17.22, or its complement's where that converges faster."""
    x, y = 1 / (1 + mp.exp(-logit)), 1 / (1 + mp.exp(logit))
    if x * (b + 1) > y * (a + 1) * (1 + mp.mpf(10) ** -40):
        return 1 - _beta_tail(b, a, -logit)
    previous, fraction, c, d, m = mp.zero, mp.one, mp.one, mp.zero, 0
    while abs(previous / fraction - 1) > 1e-28:
        previous, k = fraction, a + 2 * m
        for term in (-(a + m) * (a + b + m) / (k * (k + 1)), (m + 1) * (b - m - 1) / ((k + 1) * (k + 2))):
            c, d = 1 + term * x / c, 1 / (1 + term * x * d)
            fraction *= c * d
        m += 1
    log_beta = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)
    return mp.exp(a * mp.log(x) + b * mp.log(y) - log_beta) / (a * fraction)


def _root(increasing: Callable[[Any], Any], start: Any, width: Any) -> Any:
    low, high = start - width, start + width
    while increasing(low) > 0:
        low, high = start + 2 * (low - start), low
    while increasing(high) < 0:
        low, high = high, start + 2 * (high - start)
    return mp.findroot(increasing, (low, high), solver="anderson", tol=1e-24, maxsteps=200)


def _logit_quantile(p: Any, a: Any, b: Any, upper: bool) -> Any:
    p, a, b = mp.mpf(p), mp.mpf(a), mp.mpf(b)
    if upper:
        return -_logit_quantile(p, b, a, False)
    if p > 0.5:
        return -_logit_quantile(1 - p, b, a, False)
    # The fraction is slowest at the centre, so the search starts in the tail.
    width = min(mp.sqrt(1 / a + 1 / b), 1)
    start = mp.log(a / b) - width * mp.sqrt(-2 * mp.log(2 * p))
    return _root(lambda logit: mp.log(_beta_tail(a, b, logit) / p), start, width)


def beta_quantile(p: float, a: float, b: float, upper: bool = False) -> float:
    return float(1 / (1 + mp.exp(-_logit_quantile(p, a, b, upper))))


def gamma_quantile(p: float, shape: float, upper: bool = False) -> float:
    """As the limit of a Beta law, from which it differs here by shape / 1e30 or so."""
    with mp.workdps(80):
        return float(mp.exp(_logit_quantile(p, shape, 1e30, upper)) * 1e30)


def t_quantile(p: float, df: float) -> float:
    if p == 0.5:
        return 0.0
    logit = _logit_quantile(2 * min(p, 1 - p), df / 2, 0.5, False)
    return float(mp.sign(p - 0.5) * mp.sqrt(df) * mp.exp(-logit / 2))


def beta_binomial_interval(alpha: float, beta: float, successes: int, trials: int) -> dict[str, float]:
    a, b = mp.mpf(alpha) + successes, mp.mpf(beta) + (trials - successes)
    moments = {"mean": float(a / (a + b)), "sd": float(mp.sqrt(a * b / (a + b + 1)) / (a + b))}
    return moments | {"lower": beta_quantile(0.025, a, b), "upper": beta_quantile(0.025, a, b, upper=True)}


def beta_upper_tail(x: float, a: float, b: float) -> float:
    return float(_beta_tail(mp.mpf(b), mp.mpf(a), mp.log((1 - mp.mpf(x)) / x)))
