"""Families for a normal sample, y ~ Normal(mu, sigma2). Each `update` takes one observation or a vector of them."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.errors import InputError
from bayesparity.models.conjugate.base import Conjugate, by_label
from bayesparity.models.conjugate.inputs import finite, non_negative, observations, positive, require, whole
from bayesparity.models.conjugate.labelling import Labelling
from bayesparity.models.conjugate.pooling import Pooled, pool
from bayesparity.models.conjugate.rates import log_gamma_evidence
from bayesparity.stats.law import Law, Numbers, Seed, Size, plain
from bayesparity.stats.laws import InverseGamma, Normal, StudentT
from bayesparity.stats.tails import Floats


def log_normal_evidence(shape: Numbers, scale: Numbers, count: int, sum_squares: Numbers) -> Numbers:
    """The log density of `count` centred normal values whose variance is Inverse-Gamma(shape, scale)."""
    return plain(log_gamma_evidence(shape, scale, count / 2, sum_squares / 2) - count / 2 * np.log(2 * np.pi))


def _sample(y: ArrayLike, parameter: Numbers) -> Floats:
    values = finite("y", y)
    require(np.abs(values) < 1e150, "`y` has {}, whose square is too large to hold; rescale the data", values)
    return observations("y", values, np.shape(parameter))


@dataclass(frozen=True, eq=False)
class NormalKnownVariance(Conjugate):
    """mu ~ Normal(mu_mean, mu_variance), and each observation has the variance `known_variance`.

    Args:
        mu_mean: The mean of mu.
        mu_variance: The variance of mu, above 0.
        known_variance: The variance of each observation, above 0.
        labels: The name of each component, or of each of a vector of posteriors. By default, those of the first
            labelled parameter or data.
        row_labels: For a matrix of posteriors, the names of its rows, where `labels` are those of its columns.
        remainder: What rounding left out of the mean, which `update` carries along. Leave it out.
    """

    family = "normal-known-variance"
    mu_mean: Numbers
    mu_variance: Numbers
    known_variance: Numbers
    remainder: Numbers = field(default=0.0, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        self._check(mu_mean=finite, mu_variance=positive, known_variance=positive, remainder=finite)

    def marginals(self) -> dict[str, Law]:
        return {"mu": Normal(self.mu_mean, np.sqrt(self.mu_variance))}

    @by_label(y=Labelling.samples)
    def update(self, y: ArrayLike) -> Self:
        """The posterior after these data.

        Args:
            y: One observation or a vector of them. For an array of posteriors, a row for each.
        """
        count, pooled = self._pool(y)
        variance = self.mu_variance / (1 + count * self.mu_variance / self.known_variance)
        return type(self)(pooled.mean, variance, self.known_variance, remainder=pooled.remainder)

    @by_label(y=Labelling.samples)
    def log_marginal_likelihood(self, y: ArrayLike) -> Numbers:
        """The log probability or density of the data, with this object as the prior.

        Args:
            y: One observation or a vector of them. For an array of posteriors, a row for each.
        """
        count, pooled = self._pool(y)
        known = self.known_variance
        spread = count * np.log(2 * np.pi * known) + np.log1p(count * self.mu_variance / known)
        return plain(-(spread + pooled.sum_squares() / known) / 2)

    def predictive(self) -> Normal:
        """The next observation."""
        return Normal(self.mu_mean, np.sqrt(self.mu_variance + self.known_variance))

    def _pool(self, y: ArrayLike) -> tuple[int, Pooled]:
        y = _sample(y, self.mu_mean)
        return y.shape[-1], pool(self.mu_mean, self.remainder, self.known_variance / self.mu_variance, y)


@dataclass(frozen=True, eq=False)
class NormalKnownMean(Conjugate):
    """sigma2 ~ Inverse-Gamma(sigma2_shape, sigma2_scale), and each observation has the mean `known_mean`.

    Args:
        sigma2_shape: The shape of the variance's Inverse-Gamma law, above 0.
        sigma2_scale: The scale of the variance's Inverse-Gamma law, above 0.
        known_mean: The mean of each observation.
        labels: The name of each component, or of each of a vector of posteriors. By default, those of the first
            labelled parameter or data.
        row_labels: For a matrix of posteriors, the names of its rows, where `labels` are those of its columns.
    """

    family = "normal-known-mean"
    sigma2_shape: Numbers
    sigma2_scale: Numbers
    known_mean: Numbers

    def __post_init__(self) -> None:
        self._check(sigma2_shape=positive, sigma2_scale=positive, known_mean=finite)

    def marginals(self) -> dict[str, Law]:
        return {"sigma2": InverseGamma(self.sigma2_shape, self.sigma2_scale)}

    @by_label(y=Labelling.samples)
    def update(self, y: ArrayLike) -> Self:
        """The posterior after these data.

        Args:
            y: One observation or a vector of them. For an array of posteriors, a row for each.
        """
        count, sum_squares = self._totals(y)
        return type(self)(self.sigma2_shape + count / 2, self.sigma2_scale + sum_squares / 2, self.known_mean)

    @by_label(y=Labelling.samples)
    def log_marginal_likelihood(self, y: ArrayLike) -> Numbers:
        """The log probability or density of the data, with this object as the prior.

        Args:
            y: One observation or a vector of them. For an array of posteriors, a row for each.
        """
        return log_normal_evidence(self.sigma2_shape, self.sigma2_scale, *self._totals(y))

    def predictive(self) -> StudentT:
        """The next observation."""
        return StudentT(2 * self.sigma2_shape, self.known_mean, np.sqrt(self.sigma2_scale / self.sigma2_shape))

    def _totals(self, y: ArrayLike) -> tuple[int, Numbers]:
        y = _sample(y, self.known_mean)
        return y.shape[-1], np.sum((y - np.expand_dims(self.known_mean, -1)) ** 2, axis=-1)


@dataclass(frozen=True, eq=False)
class NormalInverseGamma(Conjugate):
    """sigma2 ~ Inverse-Gamma(sigma2_shape, sigma2_scale), and mu | sigma2 ~ Normal(mu_mean, sigma2 / mu_count).

    Args:
        mu_mean: The mean of mu.
        mu_count: How many observations `mu_mean` is worth, above 0.
        sigma2_shape: The shape of the variance's Inverse-Gamma law, above 0.
        sigma2_scale: The scale of the variance's Inverse-Gamma law, above 0.
        labels: The name of each component, or of each of a vector of posteriors. By default, those of the first
            labelled parameter or data.
        row_labels: For a matrix of posteriors, the names of its rows, where `labels` are those of its columns.
        remainder: What rounding left out of the mean, which `update` carries along. Leave it out.
    """

    family = "normal-inverse-gamma"
    mu_mean: Numbers
    mu_count: Numbers
    sigma2_shape: Numbers
    sigma2_scale: Numbers
    remainder: Numbers = field(default=0.0, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        self._check(mu_mean=finite, mu_count=positive, sigma2_shape=positive, sigma2_scale=positive, remainder=finite)

    def marginals(self) -> dict[str, Law]:
        return {"mu": self._t(1 / self.mu_count), "sigma2": InverseGamma(self.sigma2_shape, self.sigma2_scale)}

    @by_label(y=Labelling.samples)
    def update(self, y: ArrayLike) -> Self:
        """The posterior after these data.

        Args:
            y: One observation or a vector of them. For an array of posteriors, a row for each.
        """
        count, pooled = self._pool(y)
        shape, scale = self.sigma2_shape + count / 2, self.sigma2_scale + pooled.sum_squares() / 2
        return type(self)(pooled.mean, self.mu_count + count, shape, scale, remainder=pooled.remainder)

    @by_label(y=Labelling.samples)
    def log_marginal_likelihood(self, y: ArrayLike) -> Numbers:
        """The log probability or density of the data, with this object as the prior.

        Args:
            y: One observation or a vector of them. For an array of posteriors, a row for each.
        """
        count, pooled = self._pool(y)
        evidence = log_normal_evidence(self.sigma2_shape, self.sigma2_scale, count, pooled.sum_squares())
        return plain(evidence - np.log1p(count / self.mu_count) / 2)

    def predictive(self) -> StudentT:
        """The next observation."""
        return self._t(1 + 1 / self.mu_count)

    def sample(self, size: Size = None, rng: Seed = None) -> dict[str, Any]:
        """Independent joint draws of the parameters, by name.

        Args:
            size: The number of draws, or their shape. By default one, with no axis for it.
            rng: A seed or a NumPy Generator. By default, fresh entropy.
        """
        rng = np.random.default_rng(rng)
        sigma2 = self.marginal("sigma2").sample(size, rng)
        return {"mu": Normal(self.mu_mean, np.sqrt(sigma2 / self.mu_count)).sample(rng=rng), "sigma2": sigma2}

    def _t(self, multiple: Numbers) -> StudentT:
        return StudentT(2 * self.sigma2_shape, self.mu_mean, np.sqrt(multiple * self.sigma2_scale / self.sigma2_shape))

    def _pool(self, y: ArrayLike) -> tuple[int, Pooled]:
        y = _sample(y, self.mu_mean)
        return y.shape[-1], pool(self.mu_mean, self.remainder, self.mu_count, y)


@dataclass(frozen=True, eq=False)
class NormalSample(Conjugate):
    """The prior p(mu, sigma2) ∝ 1 / sigma2, which `NormalSample()` is, and the posteriors that follow from it.

    After n observations, sigma2 is scaled Inv-χ²(n - 1, s²), and mu is t with n - 1 degrees of freedom around the
    sample mean. That is proper once two observations differ.

    Args:
        count: The number of observations so far.
        sample_mean: Their mean.
        sum_squares: The sum of their squared deviations from that mean.
        labels: The name of each component, or of each of a vector of posteriors. By default, those of the first
            labelled parameter or data.
        row_labels: For a matrix of posteriors, the names of its rows, where `labels` are those of its columns.
        remainder: What rounding left out of the mean, which `update` carries along. Leave it out.
    """

    family = "normal-sample"
    count: Numbers = 0.0
    sample_mean: Numbers = 0.0
    sum_squares: Numbers = 0.0
    remainder: Numbers = field(default=0.0, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        self._check(count=whole, sample_mean=finite, sum_squares=non_negative, remainder=finite)

    @property
    def df(self) -> Numbers:
        return 2 * self._proper().sigma2_shape

    @property
    def s2(self) -> Numbers:
        return self.sum_squares / self.df

    def marginals(self) -> dict[str, Law]:
        return self._proper().marginals()

    @by_label(y=Labelling.samples)
    def update(self, y: ArrayLike) -> Self:
        """The posterior after these data.

        Args:
            y: One observation or a vector of them. For an array of posteriors, a row for each.
        """
        y = _sample(y, self.count)
        pooled = pool(self.sample_mean, self.remainder, self.count, y)
        sum_squares = self.sum_squares + pooled.sum_squares()
        return type(self)(self.count + y.shape[-1], pooled.mean, sum_squares, remainder=pooled.remainder)

    @by_label(y=Labelling.samples)
    def log_marginal_likelihood(self, y: ArrayLike) -> Numbers:
        """The log probability or density of the data, with this object as the prior.

        Args:
            y: One observation or a vector of them. For an array of posteriors, a row for each.
        """
        if not np.all(self.count):
            raise InputError("The prior 1/σ² is improper, so it has no marginal likelihood. Use NormalInverseGamma.")
        return self._proper().log_marginal_likelihood(y)

    def predictive(self) -> StudentT:
        """The next observation."""
        return self._proper().predictive()

    def sample(self, size: Size = None, rng: Seed = None) -> dict[str, Any]:
        """Independent joint draws of the parameters, by name.

        Args:
            size: The number of draws, or their shape. By default one, with no axis for it.
            rng: A seed or a NumPy Generator. By default, fresh entropy.
        """
        return self._proper().sample(size, rng)

    def _proper(self) -> NormalInverseGamma:
        count, squares = self.count, self.sum_squares
        require(count >= 2, "The posterior is improper: the prior 1/σ² needs 2 observations or more, not {}", count)
        require(squares > 0, "The posterior is improper: all {} observations are equal, so s² is 0", count)
        return NormalInverseGamma(self.sample_mean, count, (count - 1) / 2, squares / 2, remainder=self.remainder)
