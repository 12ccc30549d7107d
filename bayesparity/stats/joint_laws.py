"""Distributions of vectors. Summaries describe each component alone; `sample` draws the components together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesparity.stats.count_laws import BetaBinomialCount
from bayesparity.stats.law import Numbers
from bayesparity.stats.laws import Beta, StudentT
from bayesparity.stats.tails import Floats


def sums_after(values: Floats) -> Floats:
    """The sum of what follows each element in its row. Subtracting from the total would lose a small remainder."""
    sums = np.zeros_like(values)
    sums[..., :-1] = np.cumsum(values[..., :0:-1], axis=-1)[..., ::-1]
    return sums


@dataclass(frozen=True, eq=False)
class Dirichlet(Beta):
    @classmethod
    def of(cls, alpha: Floats) -> Self:
        return cls(alpha, sums_after(alpha) + sums_after(alpha[::-1])[::-1])

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return rng.dirichlet(self.alpha, shape[:-1])


@dataclass(frozen=True, eq=False)
class DirichletMultinomialCount(BetaBinomialCount):
    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return rng.multinomial(int(self.trials), rng.dirichlet(self.alpha, shape[:-1]))


@dataclass(frozen=True, eq=False)
class MultivariateT(StudentT):
    """Its scale matrix is factor factor' + noise² I."""

    factor: Floats
    noise: float

    @classmethod
    def of(cls, df: float, loc: Floats, factor: Floats, noise: float = 0.0) -> Self:
        return cls(df, loc, np.hypot(np.linalg.norm(factor, axis=1), noise), factor, noise)

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return np.shape(self.loc)

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        shared = rng.standard_normal((*shape[:-1], self.factor.shape[1])) @ self.factor.T
        normal = shared + self.noise * rng.standard_normal(shape)
        return self.loc + normal * np.sqrt(self.df / rng.chisquare(self.df, (*shape[:-1], 1)))
