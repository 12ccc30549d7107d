"""Checks on the size and the settings of a run."""

import math
import operator
from numbers import Real

import numpy as np

from bayesparity.errors import InputError
from bayesparity.stats.law import Seed

MAX_KEPT_VALUES = 250_000_000
MAX_VARIATES = 10_000_000_000
# Variates are drawn a block at a time: the block stays in cache, and Ctrl-C is heard between blocks.
VARIATES_PER_BLOCK = 2**13


def check_size(quantities: int, kept: int, iterations: int) -> None:
    if quantities * kept > MAX_KEPT_VALUES:
        raise InputError(
            f"{kept:,} draws of {quantities:,} quantities are more than the limit of {MAX_KEPT_VALUES:,} values: "
            "keep fewer draws."
        )
    if quantities * iterations > MAX_VARIATES:
        raise InputError(
            f"{iterations:,} iterations over {quantities:,} quantities are more than the limit of {MAX_VARIATES:,} "
            "variates: lower the burn-in or the thinning."
        )


def check_factors(sets: int, size: int) -> None:
    if sets * size**2 > MAX_KEPT_VALUES:
        raise InputError(
            f"Each data set keeps a matrix of {size:,} × {size:,}, and {sets:,} of them are more than the limit of "
            f"{MAX_KEPT_VALUES:,} values: fit fewer at a time."
        )


def whole_number(value: object, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | Real) or value < least or value % 1:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return operator.index(math.floor(value))


def generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise InputError(f"The seed must be a whole number, 0 or more, or a NumPy Generator, not {rng!r}.") from error
