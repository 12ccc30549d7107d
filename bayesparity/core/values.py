"""What a side returns, in a form that belongs to neither language."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Axis = Literal["draw", "chain", "variable"]


@dataclass(frozen=True, eq=False)
class Array:
    """Numbers (float64, logicals as 0 and 1) or text (a NumPy string array; factors by their labels).

    The shape is the one that the user sees: `data[i, j]` is R's `x[i + 1, j + 1]`. An R vector of length 1 has shape
    (1,) and a Python scalar shape ().
    """

    data: NDArray[Any]
    missing: NDArray[np.bool_] | None = None
    """Where R has NA or Python has None or pandas.NA, as distinct from NaN. Missing numbers hold NaN."""
    labels: tuple[tuple[str, ...] | None, ...] = ()
    """Names along each axis (names, dimnames, index, columns), or () where no axis has any."""
    axes: tuple[Axis, ...] = ()
    """What each axis is, where the type says so (mcmc, mcmc.list, posterior, ArviZ, saved draws), or ()."""


@dataclass(frozen=True, eq=False)
class Record:
    """A list, tuple, dict, dataclass or data frame. An unnamed item has the name "", and NULL or None is empty."""

    names: tuple[str, ...]
    items: tuple["Value", ...]
    rows: tuple[str, ...] | None = None
    """For a data frame, whose items are its columns: its row names, or () where they only count. Else None."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """Something that cannot be compared, such as a function or an environment. A check must `ignore` it."""

    description: str


UNFILLED = 1.3e30
UNFILLED_MARKS = (UNFILLED * (1 + np.arange(1024) * 1e-6)).astype(np.float32).astype(np.float64)
"""What `np.empty` is made to hold in a check. Single precision keeps these too."""

LAW_PROBABILITIES = np.arange(1, 2000) / 2000


@dataclass(frozen=True, eq=False)
class Law:
    """An exact distribution, as a frozen SciPy distribution gives it: tabulated at LAW_PROBABILITIES."""

    mean: float
    sd: float
    quantiles: NDArray[np.float64]
    densities: NDArray[np.float64]


Value = Array | Record | Opaque | Law
