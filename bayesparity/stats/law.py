"""The interface of every distribution. Parameters may be arrays, which broadcast.

Scalar parameters give plain floats. A moment that diverges is inf, and one that is undefined is NaN.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesparity.errors import InputError
from bayesparity.stats.quantiles import probabilities
from bayesparity.stats.tails import Floats

Numbers = Any
"""A float where every input was a scalar, and otherwise an array."""
Size = int | tuple[int, ...] | None
Seed = np.random.Generator | int | None


def plain(values: ArrayLike) -> Numbers:
    array = np.asarray(values, dtype=float)
    return array if array.ndim else float(array)


def outside_mass(levels: Floats) -> Numbers:
    wrong = ~((levels > 0) & (levels < 1))
    if wrong.any():
        raise InputError(f"An interval's level must be between 0 and 1, such as 0.95, not {levels[wrong][0]:g}.")
    return 1 - levels


def draw_shape(size: Size) -> tuple[int, ...]:
    shape = () if size is None else tuple(np.atleast_1d(size).tolist())
    if not all(isinstance(length, int) and length >= 0 for length in shape):
        raise InputError(f"The number of draws must be a whole number, 0 or more, not {size!r}.")
    return shape


@dataclass(frozen=True, eq=False)
class Law(ABC):
    """A univariate distribution, or an array of them."""

    def mean(self) -> Numbers:
        with np.errstate(all="ignore"):
            return self._spread(self._mean())

    def sd(self) -> Numbers:
        with np.errstate(all="ignore"):
            return self._spread(self._sd())

    def variance(self) -> Numbers:
        return plain(np.square(self.sd()))

    def mode(self) -> Numbers:
        """NaN where no single point is highest."""
        with np.errstate(all="ignore"):
            return self._spread(self._mode())

    def median(self) -> Numbers:
        return self.quantile(0.5)

    @np.errstate(all="ignore")
    def quantile(self, p: ArrayLike, upper: bool = False) -> Numbers:
        """The value with probability p below it, or above it if `upper`.

        Args:
            p: A probability, or an array of them.
            upper: Whether `p` is the probability above the value.
        """
        return plain(self._quantile(probabilities(self._points(p)), upper))

    def interval(self, level: ArrayLike = 0.95) -> tuple[Numbers, Numbers]:
        """The equal-tailed interval.

        Args:
            level: The interval's probability, between 0 and 1.
        """
        tail = outside_mass(self._points(level)) / 2
        return self.quantile(tail), self.quantile(tail, upper=True)

    def hdi(self, level: ArrayLike = 0.95) -> tuple[Numbers, Numbers]:
        """The highest-density interval: its ends have equal density, unless one is the edge of the support.

        Args:
            level: The interval's probability, between 0 and 1.
        """
        outside = outside_mass(self._points(level))
        # Bisect on the logit of the share of the outside mass that lies to the left.
        share, width = np.zeros(np.broadcast_shapes(self.batch_shape, outside.shape)), 350.0
        for _ in range(60):
            low, high = self._ends(outside, share)
            share = share + np.where(self.log_density(low) > self.log_density(high), -width, width)
            width /= 2
        mode = self.mode()
        share = np.where(mode == self.quantile(0), -np.inf, np.where(mode == self.quantile(1), np.inf, share))
        return self._ends(outside, np.where(np.isnan(mode), 0, share))

    def _ends(self, outside: Floats, share: Floats) -> tuple[Numbers, Numbers]:
        left, right = outside * special.expit(share), outside * special.expit(-share)
        return self.quantile(left), self.quantile(right, upper=True)

    @np.errstate(all="ignore")
    def prob_above(self, x: ArrayLike) -> Numbers:
        """P(X > x).

        Args:
            x: A value, or an array of them.
        """
        return plain(self._tail(self._points(x), True))

    @np.errstate(all="ignore")
    def prob_below(self, x: ArrayLike) -> Numbers:
        """P(X <= x).

        Args:
            x: A value, or an array of them.
        """
        return plain(self._tail(self._points(x), False))

    @np.errstate(all="ignore")
    def log_density(self, x: ArrayLike) -> Numbers:
        """The log of the density at x.

        Args:
            x: A value, or an array of them.
        """
        return plain(self._log_density(self._points(x)))

    def density(self, x: ArrayLike) -> Numbers:
        """The density at x.

        Args:
            x: A value, or an array of them.
        """
        return plain(np.exp(self.log_density(x)))

    @np.errstate(divide="ignore", over="ignore")
    def sample(self, size: Size = None, rng: Seed = None) -> Numbers:
        """Independent draws, of shape `size` followed by the shape of the parameters.

        Args:
            size: The number of draws, or their shape. By default one, with no axis for it.
            rng: A seed or a NumPy Generator. By default, fresh entropy.
        """
        return plain(self._draw(np.random.default_rng(rng), draw_shape(size) + self.batch_shape))

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(*(np.shape(getattr(self, field.name)) for field in fields(self)))

    def _points(self, x: ArrayLike) -> Floats:
        try:
            points = np.asarray(x, dtype=float)
            np.broadcast_shapes(points.shape, self.batch_shape)
        except (TypeError, ValueError) as error:
            raise InputError(f"Give a number, or an array that fits the shape {self.batch_shape}: {error}") from None
        if np.isnan(points).any():
            raise InputError("A probability, quantile or density cannot be taken at NaN.")
        return points

    def _spread(self, values: Numbers) -> Numbers:
        return plain(values + np.zeros(self.batch_shape))

    @abstractmethod
    def _mean(self) -> Numbers: ...

    @abstractmethod
    def _sd(self) -> Numbers: ...

    @abstractmethod
    def _mode(self) -> Numbers: ...

    @abstractmethod
    def _quantile(self, p: Floats, upper: bool) -> Numbers: ...

    @abstractmethod
    def _tail(self, x: Floats, upper: bool) -> Numbers: ...

    @abstractmethod
    def _log_density(self, x: Floats) -> Numbers: ...

    @abstractmethod
    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers: ...
