"""What a traced run computed, statement by statement."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
RTOL = 1e-8
PARTS = "(parts)"
"""The name of the series that holds the results of R's arithmetic on the way to its assignments."""


@dataclass(frozen=True, eq=False)
class Series:
    """The values that one place in the code gave, in turn. A list, frame or tuple counts as all its numbers."""

    file: str
    line: int
    name: str
    numbers: Floats
    """Those of each value end to end, matrices by row."""
    ends: NDArray[np.int64]
    times: NDArray[np.int64]
    """When each value was made, counted over the whole run."""

    @classmethod
    def of(cls, file: str, line: int, name: str, numbers: Floats) -> "Series":
        """One value, made after all others."""
        return cls(file, line, name, numbers.ravel().astype(float), np.array([numbers.size]), np.array([2**31]))

    def value(self, execution: int) -> Floats:
        return self.numbers[self.ends[execution - 1] if execution else 0 : self.ends[execution]]

    def values(self, most: int | None = None) -> list[Floats]:
        return [self.value(execution) for execution in range(len(self.ends[:most]))]


@dataclass(frozen=True, eq=False)
class Trace:
    series: tuple[Series, ...]
    sources: dict[str, str]
    """The text of each file, by its path from the suite's folder."""


def is_telling(numbers: Floats) -> NDArray[np.bool_]:
    """Which numbers are unlikely to turn up on both sides by chance, as counts and halves do."""
    with np.errstate(all="ignore"):
        return np.asarray(np.isfinite(numbers) & (numbers * 4 % 1 != 0) & (np.abs(numbers) > 1e-300))


def are_among(numbers: Floats, pool: Floats) -> NDArray[np.bool_]:
    """`pool` is sorted."""
    if not pool.size:
        return np.zeros(numbers.shape, bool)
    with np.errstate(all="ignore"):
        above = np.searchsorted(pool, numbers - RTOL * np.abs(numbers)).clip(max=pool.size - 1)
        return np.asarray(np.abs(pool[above] - numbers) <= RTOL * np.abs(numbers))


def signature(numbers: Floats) -> int:
    """Equal for values that have the same numbers in the same order, to single precision."""
    with np.errstate(all="ignore"):
        return zlib.crc32((np.where(np.isnan(numbers), -7.7, numbers).astype(np.float32) + np.float32(0)).tobytes())
