"""Orthogonal polynomials, for `poly` and for the contrasts of ordered factors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesparity.models.regression.reduction import Floats

MAX_DEGREE = 25


@dataclass(frozen=True)
class Polynomials:
    """Orthonormal over the points that they were fitted to: bⱼ₊₁ pⱼ₊₁(x) = (x − aⱼ) pⱼ(x) − bⱼ pⱼ₋₁(x)."""

    centres: tuple[float, ...]
    norms: tuple[float, ...]

    @classmethod
    def fitted(cls, x: Floats, degree: int) -> Self:
        centres, norms = [], [float(np.sqrt(len(x)))]
        previous, current = np.zeros_like(x), np.full_like(x, 1 / norms[0])
        for _ in range(degree):
            centres.append(float(np.sum(x * current**2)))
            following = (x - centres[-1]) * current - norms[-1] * previous
            norms.append(float(np.linalg.norm(following)))
            previous, current = current, following / norms[-1]
        return cls(tuple(centres), tuple(norms))

    def at(self, x: Floats) -> Floats:
        """A column for each degree from 1 up."""
        columns = [np.zeros_like(x), np.full_like(x, 1 / self.norms[0])]
        for degree, centre in enumerate(self.centres):
            columns.append(((x - centre) * columns[-1] - self.norms[degree] * columns[-2]) / self.norms[degree + 1])
        return np.column_stack(columns[2:])
