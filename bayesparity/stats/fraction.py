"""The continued fraction for a Beta tail (the even part of DLMF 8.17.22), in NumPy and compiled.

Each version returns x^a y^b / B(a, b) divided by I_x(a, b), for x below the mean, or NaN if it has not settled.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

_MOST_TERMS = 150
_LANES = 32


def _first_term(a: Any, b: Any, x: Any, y: Any) -> Any:
    return a / (a + 1.0) * (a * y - b * x + 1.0)


def _term(m: float, a: Any, b: Any, x: Any, y: Any, scale: Any) -> tuple[Any, Any]:
    """The m-th numerator once all denominators are scaled to 1, and the scale of this denominator."""
    before, after = a + (2 * m - 1), a + (2 * m + 1)
    inverse = 1.0 / (before * after)
    shared = m * (b - m) * x * (after * inverse)
    numerator = (a + (m - 1)) * (after * inverse) * (a + b + (m - 1)) * x * shared * scale
    scale = 1.0 / (m + shared + (a + m) * (before * inverse) * (a * y - b * x + 1.0 + m * (1.0 + y)))
    return numerator * scale, scale


def _settled(change: Any, top: Any, old_bottom: Any) -> Any:
    return np.abs(change) < 1e-15 * np.abs(top * old_bottom)


def kernel_over_tail(a: Any, b: Any, x: Any, y: Any) -> Any:
    first = _first_term(a, b, x, y)
    scale = 1 / first
    top, old_top, bottom, old_bottom, change = 1.0, 1.0, 1.0, 0.0, 1.0
    for m in range(1, _MOST_TERMS):
        term, scale = _term(m, a, b, x, y, scale)
        top, old_top = top + term * old_top, top
        bottom, old_bottom = bottom + term * old_bottom, bottom
        change = change * term
        settled = _settled(change, top, old_bottom)
        if settled.all():
            break
    return np.where(settled, first * top / bottom, np.nan)


def _in_lanes(a: Any, b: Any, x: Any, y: Any) -> Any:
    """Advances several fractions in step, so that the compiler can use vector instructions."""
    ratio = np.empty(a.size)
    for start in range(0, a.size, _LANES):
        lanes = slice(start, start + _LANES)
        la, lb, lx, ly = a[lanes], b[lanes], x[lanes], y[lanes]
        first = _first_term(la, lb, lx, ly)
        count, scale = first.size, 1 / first
        top, old_top, bottom, change = np.ones(count), np.ones(count), np.ones(count), np.ones(count)
        old_bottom, terms = np.zeros(count), np.empty(count)
        for m in range(1, _MOST_TERMS):
            for i in range(count):
                terms[i], scale[i] = _term(float(m), la[i], lb[i], lx[i], ly[i], scale[i])
            unsettled = 0
            for i in range(count):
                top[i], old_top[i] = top[i] + terms[i] * old_top[i], top[i]
                bottom[i], old_bottom[i] = bottom[i] + terms[i] * old_bottom[i], bottom[i]
                change[i] *= terms[i]
                unsettled += not _settled(change[i], top[i], old_bottom[i])
            if not unsettled:
                break
        for i in range(count):
            settled = _settled(change[i], top[i], old_bottom[i])
            ratio[start + i] = first[i] * top[i] / bottom[i] if settled else np.nan
    return ratio


@cache
def compiled_kernel_over_tail() -> Callable[..., Any]:
    import numba
    from numba.extending import register_jitable

    for helper in (_first_term, _term, _settled):
        register_jitable(error_model="numpy")(helper)
    compiled: Callable[..., Any] = numba.njit(cache=True, error_model="numpy")(_in_lanes)
    return compiled
