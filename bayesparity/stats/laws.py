"""The continuous distributions that conjugate posteriors and their predictions follow."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bayesparity.errors import InputError
from bayesparity.stats.law import Law, Numbers
from bayesparity.stats.quantiles import beta_quantile, gamma_quantile, t_quantile
from bayesparity.stats.tails import (
    Floats,
    beta_log_kernel,
    beta_lower_tail,
    gamma_log_kernel,
    gamma_tail,
    log_gamma_ratio,
)


def _at_edge(shape: Numbers, value_at_one: Numbers) -> Numbers:
    """The log density at 0 of a law that behaves like x^(shape - 1) there."""
    return np.where(shape == 1, np.log(value_at_one), np.where(shape < 1, np.inf, -np.inf))


@dataclass(frozen=True, eq=False)
class Beta(Law):
    alpha: Numbers
    beta: Numbers

    def hdi(self, level: ArrayLike = 0.95) -> tuple[Numbers, Numbers]:
        if np.any((self.alpha < 1) & (self.beta < 1)):
            raise InputError(
                "With both shapes below 1 a Beta density is U-shaped, so its highest-density region is not an "
                "interval. Use the equal-tailed interval."
            )
        return super().hdi(level)

    def _mean(self) -> Numbers:
        return self.alpha / (self.alpha + self.beta)

    def _sd(self) -> Numbers:
        total = self.alpha + self.beta
        return np.sqrt(self.alpha / total) * np.sqrt(self.beta / total / (total + 1))

    def _mode(self) -> Numbers:
        a, b = np.subtract(self.alpha, 1), np.subtract(self.beta, 1)
        return np.where((a * b < 0) | (a * b == 0) & (a != b), a > b, np.where(a > 0, a / (a + b), np.nan))

    def _quantile(self, p: Floats, upper: bool) -> Numbers:
        return beta_quantile(p, self.alpha, self.beta, upper)

    def _tail(self, x: Floats, upper: bool) -> Numbers:
        x, a, b = np.clip(x, 0, 1), self.alpha, self.beta
        return beta_lower_tail(b, a, 1 - x, x) if upper else beta_lower_tail(a, b, x, 1 - x)

    def _log_density(self, x: Floats) -> Numbers:
        a, b = self.alpha, self.beta
        inside = beta_log_kernel(a, b, x, 1 - x) - np.log(x) - np.log1p(-x)
        return np.select([(x < 0) | (x > 1), x == 0, x == 1], [-np.inf, _at_edge(a, b), _at_edge(b, a)], inside)

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return rng.beta(self.alpha, self.beta, shape)


@dataclass(frozen=True, eq=False)
class Gamma(Law):
    shape: Numbers
    rate: Numbers

    def _mean(self) -> Numbers:
        return self.shape / self.rate

    def _sd(self) -> Numbers:
        return np.sqrt(self.shape) / self.rate

    def _mode(self) -> Numbers:
        return np.maximum(self.shape - 1, 0) / self.rate

    def _quantile(self, p: Floats, upper: bool) -> Numbers:
        return gamma_quantile(p, self.shape, upper) / self.rate

    def _tail(self, x: Floats, upper: bool) -> Numbers:
        return gamma_tail(x * self.rate, self.shape, upper)

    def _log_density(self, x: Floats) -> Numbers:
        inside = gamma_log_kernel(self.shape, x * self.rate) - np.log(x)
        return np.select([x < 0, x == 0], [-np.inf, _at_edge(self.shape, self.rate)], inside)

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return rng.standard_gamma(self.shape, shape) / self.rate


@dataclass(frozen=True, eq=False)
class InverseGamma(Law):
    """Scaled Inv-χ²(df, s²) is InverseGamma(df / 2, df s² / 2)."""

    shape: Numbers
    scale: Numbers

    def _mean(self) -> Numbers:
        return self.scale / np.maximum(self.shape - 1, 0)

    def _sd(self) -> Numbers:
        return self._mean() / np.sqrt(np.maximum(self.shape - 2, 0))

    def _mode(self) -> Numbers:
        return self.scale / (self.shape + 1)

    def _quantile(self, p: Floats, upper: bool) -> Numbers:
        return self.scale / gamma_quantile(p, self.shape, not upper)

    def _tail(self, x: Floats, upper: bool) -> Numbers:
        return gamma_tail(np.where(x > 0, self.scale / x, np.inf), self.shape, not upper)

    def _log_density(self, x: Floats) -> Numbers:
        return np.where((x > 0) & (x < np.inf), gamma_log_kernel(self.shape, self.scale / x) - np.log(x), -np.inf)

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return self.scale / rng.standard_gamma(self.shape, shape)


@dataclass(frozen=True, eq=False)
class Lomax(Law):
    """An exponential waiting time whose rate is Gamma(shape, rate = scale)."""

    shape: Numbers
    scale: Numbers

    def _mean(self) -> Numbers:
        return self.scale / np.maximum(self.shape - 1, 0)

    def _sd(self) -> Numbers:
        return self._mean() * np.sqrt(self.shape / np.maximum(self.shape - 2, 0))

    def _mode(self) -> Numbers:
        return 0.0

    def _quantile(self, p: Floats, upper: bool) -> Numbers:
        return self.scale * np.expm1(np.abs(np.log(p) if upper else np.log1p(-p)) / self.shape)

    def _tail(self, x: Floats, upper: bool) -> Numbers:
        hazard = self.shape * np.log1p(np.maximum(x, 0) / self.scale)
        return np.exp(-hazard) if upper else -np.expm1(-hazard)

    def _log_density(self, x: Floats) -> Numbers:
        return np.where(x < 0, -np.inf, np.log(self.shape / self.scale) - (self.shape + 1) * np.log1p(x / self.scale))

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return self.scale * rng.pareto(self.shape, shape)


class _Symmetric(Law):
    loc: Numbers

    def hdi(self, level: ArrayLike = 0.95) -> tuple[Numbers, Numbers]:
        return self.interval(level)

    def _mode(self) -> Numbers:
        return self.loc


@dataclass(frozen=True, eq=False)
class Normal(_Symmetric):
    loc: Numbers
    scale: Numbers

    def _mean(self) -> Numbers:
        return self.loc

    def _sd(self) -> Numbers:
        return self.scale

    def _quantile(self, p: Floats, upper: bool) -> Numbers:
        return self.loc + (-self.scale if upper else self.scale) * special.ndtri(p)

    def _tail(self, x: Floats, upper: bool) -> Numbers:
        return special.ndtr((self.loc - x if upper else x - self.loc) / self.scale)

    def _log_density(self, x: Floats) -> Numbers:
        return -0.5 * ((x - self.loc) / self.scale) ** 2 - np.log(self.scale * np.sqrt(2 * np.pi))

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return rng.normal(self.loc, self.scale, shape)


@dataclass(frozen=True, eq=False)
class StudentT(_Symmetric):
    df: Numbers
    loc: Numbers
    scale: Numbers

    def _mean(self) -> Numbers:
        return np.where(self.df > 1, self.loc, np.nan)

    def _sd(self) -> Numbers:
        return np.where(self.df > 1, self.scale * np.sqrt(self.df / np.maximum(self.df - 2, 0)), np.nan)

    def _quantile(self, p: Floats, upper: bool) -> Numbers:
        return self.loc + self.scale * t_quantile(p, self.df, upper)

    def _tail(self, x: Floats, upper: bool) -> Numbers:
        t = (self.loc - x if upper else x - self.loc) / self.scale / np.sqrt(self.df)
        # Beyond 1e100, where t² could overflow, the tail is a pure power.
        near = np.minimum(np.abs(t), 1e100)
        tail = beta_lower_tail(self.df / 2, 0.5, 1 / (1 + near**2), near**2 / (1 + near**2)) / 2
        tail = tail * np.maximum(np.abs(t) / 1e100, 1) ** -self.df
        return np.where(t < 0, tail, 1 - tail)

    def _log_density(self, x: Floats) -> Numbers:
        log_t = np.log(np.abs(x - self.loc) / self.scale / np.sqrt(self.df))
        constant = log_gamma_ratio(self.df / 2, 0.5) - np.log(self.scale * np.sqrt(np.pi * self.df))
        return constant - (self.df + 1) / 2 * np.logaddexp(0, 2 * log_t)

    def _draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Numbers:
        return self.loc + self.scale * rng.standard_t(self.df, shape)
