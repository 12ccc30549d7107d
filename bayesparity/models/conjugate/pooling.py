"""Means that are carried as a double and a remainder, so that updating in pieces loses nothing.

One double holds a mean of 1e9 only to 1e-7, and that error would reach the variance at every update.
"""

from typing import NamedTuple

import numpy as np

from bayesparity.stats.law import Numbers
from bayesparity.stats.tails import Floats


class Pooled(NamedTuple):
    mean: Numbers
    remainder: Numbers
    gap: Numbers
    """The distance between the prior's mean and the data's, weighted so that its square adds to the sum of squares."""
    deviations: Floats
    """Of the data from their own mean."""

    def sum_squares(self) -> Numbers:
        return np.sum(self.deviations**2, axis=-1) + self.gap**2


def pool(mean: Numbers, remainder: Numbers, weight: Numbers, values: Floats) -> Pooled:
    """Combine a mean that is worth `weight` observations with those along the last axis of `values`."""
    count = values.shape[-1]
    if not count:
        return Pooled(mean, remainder, np.zeros_like(mean), values)
    anchor = np.median(values, axis=-1)
    shifted = values - anchor[..., None]
    offset = shifted.mean(axis=-1)
    gap = (anchor - mean) + (offset - remainder)
    total = weight + count
    # Move from the heavier side, so that a vague prior far from the data costs no digits.
    start = np.where(weight > count, mean, anchor)
    move = np.where(weight > count, remainder + gap * (count / total), offset - gap * (weight / total))
    pooled = start + move
    moved = pooled - start
    lost = (start - (pooled - moved)) + (move - moved)
    return Pooled(pooled, lost, gap * np.sqrt(weight / total * count), shifted - offset[..., None])
