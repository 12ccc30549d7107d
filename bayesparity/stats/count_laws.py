"""The distributions of future counts. `density` is the probability of exactly that count.

No tail is summed term by term, so a count of a billion costs no more than a count of ten.
"""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.errors import InputError
from bayesparity.stats.beta_difference import beta_exceeds
from bayesparity.stats.law import Law, Numbers
from bayesparity.stats.tails import Floats, beta_log_kernel, beta_lower_tail


class CountLaw(Law):
    def pmf(self, count: ArrayLike) -> Numbers:
        return self.density(count)

    def hdi(self, level: ArrayLike = 0.95) -> tuple[Numbers, Numbers]:
        raise InputError("No set of counts has exactly a given probability. Use the equal-tailed interval.")

    def _largest(self) -> Numbers:
        return np.inf

    def _quantile(self, p: Floats, upper: bool) -> Numbers:
        """The smallest count at which P(X <= count) reaches p, or P(X > count) falls to p; inf past 1e100."""
        low = np.full(np.broadcast_shapes(p.shape, self.batch_shape), -1.0)
        unbounded = p == (0 if upper else 1)
        low, high = np.where(unbounded, np.inf, low), self._largest() + np.zeros_like(low)
        while True:
            wide = high > 4 * (low + 2)
            middle = np.floor(np.where(wide, np.minimum(np.sqrt((low + 2) * high), (low + 3) ** 2), (low + high) / 2))
            undecided = (middle > low) & (middle < np.minimum(high, 1e200))
            if not undecided.any():
                return high
            tail = self._tail(np.where(undecided, middle, 0), upper)
            # The margin keeps an exact tie from being lost to rounding.
            reached = tail <= p * (1 + 1e-12) if upper else tail >= p * (1 - 1e-12)
            low, high = np.where(undecided & ~reached, middle, low), np.where(undecided & reached, middle, high)

    def _tail(self, x: Floats, upper: bool) -> Numbers:
        inside = (x >= 0) & (x < self._largest())
        return np.where(inside, self._inner_tail(np.where(inside, np.floor(x), 0), upper), (x < 0) == upper)

    def _log_density(self, x: Floats) -> Numbers:
        possible = (x >= 0) & (x <= self._largest()) & (x % 1 == 0)
        return np.where(possible, np.minimum(self._log_mass(np.where(possible, x, 0)), 0), -np.inf)

    @abstractmethod
    def _inner_tail(self, count: Floats, upper: bool) -> Numbers: ...

    @abstractmethod
    def _log_mass(self, count: Floats) -> Numbers: ...


def beta_binomial_log_mass(successes: Numbers, failures: Numbers, alpha: Numbers, beta: Numbers) -> Numbers:
    """Likelihood times prior over posterior, at the posterior mean: no large log-gammas have to cancel."""
    a, b = alpha + successes, beta + failures
    x, y = a / (a + b), b / (a + b)
    likelihood = beta_log_kernel(successes + 1, failures + 1, x, y) - np.log(x * y * (successes + failures + 1))
    mass = likelihood + beta_log_kernel(alpha, beta, x, y) - beta_log_kernel(a, b, x, y)
    return np.where(successes + failures == 0, 0.0, mass)


@dataclass(frozen=True, eq=False)
class BetaBinomialCount(CountLaw):
    """Successes in `trials` trials whose probability is Beta(alpha, beta)."""

    trials: Numbers
    alpha: Numbers
    beta: Numbers

    def _largest(self) -> Numbers:
        return self.trials

    def _mean(self) -> Numbers:
        return self.trials * self.alpha / (self.alpha + self.beta)

    def _sd(self) -> Numbers:
        total = self.alpha + self.beta
        return np.sqrt(self._mean() * self.beta / total * (total + self.trials) / (total + 1))

    def _mode(self) -> Numbers:
        a, b = np.subtract(self.alpha, 1), np.subtract(self.beta, 1)
        inner = np.clip(np.ceil((self.trials + 1) * a / (a + b)) - 1, 0, self.trials)
        return np.where((a > 0) & (b > 0), inner, np.where((a == b) & (self.trials > 0), np.nan, (a > b) * self.trials))

    def _inner_tail(self, count: Floats, upper: bool) -> Numbers:
        # There are more than k successes when the (k + 1)-th smallest of the trials' uniforms is below the probability.
        rate, order = (self.alpha, self.beta), (count + 1, np.maximum(self.trials - count, 1))
        return beta_exceeds(*rate, *order) if upper else beta_exceeds(*order, *rate)

    def _log_mass(self, count: Floats) -> Numbers:
        return beta_binomial_log_mass(count, self.trials - count, self.alpha, self.beta)

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return rng.binomial(np.asarray(self.trials, dtype=np.int64), rng.beta(self.alpha, self.beta, shape))


def _poisson(rng: np.random.Generator, mean: Numbers) -> Numbers:
    """Past the generator's limit, a Poisson count is its mean to nine digits."""
    return np.where(mean < 1e18, rng.poisson(np.fmin(mean, 1e18)), mean)


@dataclass(frozen=True, eq=False)
class BetaNegativeBinomialCount(CountLaw):
    """Failures before `successes` successes, in trials whose probability of success is Beta(alpha, beta)."""

    successes: Numbers
    alpha: Numbers
    beta: Numbers

    def _mean(self) -> Numbers:
        return self.successes * self.beta / np.maximum(self.alpha - 1, 0)

    def _sd(self) -> Numbers:
        r, a, b = self.successes, np.subtract(self.alpha, 1), self.beta
        return np.where(a > 1, np.sqrt(r * b * (r + a) * (b + a) / (a - 1)) / a, np.inf)

    def _mode(self) -> Numbers:
        r, a, b = self.successes, self.alpha, self.beta
        return np.maximum(np.ceil((r * b - a - b - r) / (a + 1)), 0)

    def _inner_tail(self, count: Floats, upper: bool) -> Numbers:
        rate, order = (self.alpha, self.beta), (self.successes, count + 1)
        return beta_exceeds(*order, *rate) if upper else beta_exceeds(*rate, *order)

    def _log_mass(self, count: Floats) -> Numbers:
        return beta_binomial_log_mass(self.successes, count, self.alpha, self.beta) - np.log1p(count / self.successes)

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        p = rng.beta(self.alpha, self.beta, shape)
        return _poisson(rng, rng.standard_gamma(self.successes, shape) * (1 - p) / p)


@dataclass(frozen=True, eq=False)
class NegativeBinomialCount(CountLaw):
    """Events in `exposure`, at a rate per unit of exposure that is Gamma(shape, rate)."""

    shape: Numbers
    rate: Numbers
    exposure: Numbers

    def _shares(self) -> tuple[Numbers, Numbers]:
        return self.rate / (self.rate + self.exposure), self.exposure / (self.rate + self.exposure)

    def _mean(self) -> Numbers:
        return self.shape * self.exposure / self.rate

    def _sd(self) -> Numbers:
        return np.sqrt(self._mean() * (1 + self.exposure / self.rate))

    def _mode(self) -> Numbers:
        return np.maximum(np.ceil((self.shape - 1) * self.exposure / self.rate) - 1, 0)

    def _inner_tail(self, count: Floats, upper: bool) -> Numbers:
        x, y = self._shares()
        return beta_lower_tail(count + 1, self.shape, y, x) if upper else beta_lower_tail(self.shape, count + 1, x, y)

    def _log_mass(self, count: Floats) -> Numbers:
        some = beta_log_kernel(self.shape, np.maximum(count, 1), *self._shares()) - np.log(count)
        return np.where(count > 0, some, -self.shape * np.log1p(self.exposure / self.rate))

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return _poisson(rng, rng.standard_gamma(self.shape, shape) * self.exposure / self.rate)
