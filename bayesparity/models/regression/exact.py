"""The posterior in closed form, which every prior has but the independent one."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bayesparity.errors import InputError
from bayesparity.models.regression.columns import like_X
from bayesparity.models.regression.limits import VARIATES_PER_BLOCK, check_size, generator, whole_number
from bayesparity.models.regression.priors import ConjugatePrior, IndependentPrior, Prior, describe, prior_rows
from bayesparity.models.regression.reduction import LARGEST, ROUNDING, SCALES, Floats, Reduced, column_sizes, solve
from bayesparity.stats.law import Seed
from bayesparity.stats.laws import Gamma, InverseGamma, StudentT
from bayesparity.stats.triangular import times, triangular_factors

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class ExactPosterior:
    """σ² ~ Inv-Gamma(shape, scale) and β | σ² ~ Normal(location, σ² (root' root)⁻¹).

    Args:
        names: The coefficients' names.
        location: The coefficients' centre.
        root: The upper triangular factor of their precision times σ².
        root_inverse: Its inverse.
        shape: The shape of σ²'s law.
        scale: The scale of σ²'s law.
        columns: The labels of X's own columns, if it had any.
    """

    names: tuple[str, ...]
    location: Floats
    root: Floats
    root_inverse: Floats
    shape: float
    scale: float
    columns: tuple[str, ...] = ()

    @property
    def coefficients(self) -> StudentT:
        """The marginal posterior of each coefficient."""
        return StudentT(2 * self.shape, self.location, self._spread * column_sizes(self.root_inverse.T))

    @property
    def sigma2(self) -> InverseGamma:
        return InverseGamma(self.shape, self.scale)

    @property
    def tau(self) -> Gamma:
        """The posterior of the precision, 1/σ²."""
        return Gamma(self.shape, self.scale)

    def predictive(self, X: Any, noise: bool = True) -> StudentT:
        """The distribution of a new response at each row of X or, without `noise`, of its mean.

        Args:
            X: New rows, like X. Labelled columns are matched by name.
            noise: Whether to predict a new response, rather than its mean.
        """
        X = like_X(X, self.names, self.columns)
        leverage = np.square(X @ self.root_inverse).sum(axis=1)
        return StudentT(2 * self.shape, X @ self.location, self._spread * np.sqrt(leverage + noise))

    def quantiles(self, probabilities: tuple[float, ...]) -> Floats:
        """A row for each coefficient, then for σ², σ and τ; a column for each probability.

        Args:
            probabilities: Those below the quantiles.
        """
        p = np.array(probabilities)[:, None]
        sigma2 = self.sigma2.quantile(p)
        return np.hstack([self.coefficients.quantile(p), sigma2, np.sqrt(sigma2), self.tau.quantile(p)]).T

    def moments(self) -> Floats:
        """The mean and sd, in the rows of `quantiles`. A moment is inf if it diverges and NaN if it is undefined."""
        beta, sigma2, tau = self.coefficients, self.sigma2, self.tau
        scales = [(sigma2.mean(), sigma2.sd()), sigma_moments(self.shape, self.scale), (tau.mean(), tau.sd())]
        return np.vstack([np.column_stack([beta.mean(), beta.sd()]), scales])

    def summary(self) -> "pd.DataFrame":
        """The mean, sd and quantiles of each coefficient, σ², σ and τ."""
        import pandas as pd

        from bayesparity.stats.summary import ESTIMATES, PROBABILITIES

        values = np.hstack([self.moments(), self.quantiles(PROBABILITIES)])
        return pd.DataFrame(values, index=[*self.names, *SCALES], columns=list(ESTIMATES))

    def sample(self, draws: int, rng: Seed = None) -> tuple[Floats, Floats]:
        """Independent draws of the coefficients, shaped (draws, coefficients), and of σ².

        1. Draw σ² from its marginal posterior.
        2. Draw β given that σ².

        Args:
            draws: The number of draws.
            rng: A seed or a NumPy Generator. By default, fresh entropy.
        """
        draws, count, source = whole_number(draws, "draws", 1), len(self.names), generator(rng)
        check_size(count + 1, kept=draws, iterations=draws)
        sigma2 = source.standard_gamma(self.shape, draws)
        np.divide(self.scale, sigma2, out=sigma2)
        coefficients = np.empty((count, draws))
        step = max(64, VARIATES_PER_BLOCK // count)
        for first in range(0, draws, step):
            sigma = np.sqrt(sigma2[first : first + step])
            offsets = self.root_inverse @ source.standard_normal((len(sigma), count)).T
            offsets *= sigma
            np.add(offsets, self.location[:, None], out=coefficients[:, first : first + step])
        return coefficients.T, sigma2

    @property
    def _spread(self) -> float:
        return math.sqrt(self.scale / self.shape)


class Solution(NamedTuple):
    """The parameters of an `ExactPosterior`, for one data set or a stack of them."""

    location: Floats
    root: Floats
    root_inverse: Floats
    shape: float
    scale: Floats


def closed_form(data: Reduced, prior: Prior) -> ExactPosterior:
    location, root, inverse, shape, scale = solution(data, prior)
    return ExactPosterior(data.names, location, root, inverse, shape, float(scale), data.columns)


def solution(data: Reduced, prior: Prior) -> Solution:
    if isinstance(prior, IndependentPrior):
        raise InputError("Independent priors give no closed form: summarise the Gibbs draws instead.")
    return _conjugate(data, prior) if isinstance(prior, ConjugatePrior) else _flat(data, prior)


def sigma_moments(shape: float, scale: float) -> tuple[float, float]:
    """The mean and sd of the square root of an Inv-Gamma(shape, scale) variable."""
    import mpmath

    if shape <= 0.5:
        return math.inf, math.inf
    # The variance is a small difference of two moments when there are many rows.
    with mpmath.workdps(50):
        a = mpmath.mpf(shape)
        mean = mpmath.gammaprod([a - 0.5], [a])
        sd = mpmath.sqrt(1 / (a - 1) - mean**2) if shape > 1 else mpmath.inf
    return math.sqrt(scale) * float(mean), math.sqrt(scale) * float(sd)


def _flat(data: Reduced, prior: str) -> Solution:
    """With n rows and k coefficients there are n − k degrees of freedom, or n − k − 1 for a prior flat on σ."""
    if prior not in ("jeffreys", "flat-sigma"):
        raise InputError(
            f'The prior must be "jeffreys", "flat-sigma", a ConjugatePrior or an IndependentPrior, not {prior!r}.'
        )
    count = len(data.names)
    spent = count + (prior == "flat-sigma")
    if data.rows <= spent:
        raise InputError(
            f"The posterior is improper: with {describe(prior)}, {count} coefficients need at least {spent + 1} rows, "
            f"and the data have {data.rows}. Add rows, drop terms or use a proper prior."
        )
    location, inverse = solve(data.factor, data.names)
    residual, sizes = data.factor[..., -1, -1], column_sizes(data.factor)
    if (residual <= ROUNDING * (sizes[..., -1] + np.vecdot(sizes[..., :-1], np.abs(location)))).any():
        raise InputError(
            "The posterior is improper: the model fits the data exactly, to rounding, so nothing keeps σ² from 0. "
            "Use a proper prior for σ²."
        )
    if (extreme := residual[(residual <= 1 / LARGEST) | (residual >= LARGEST)]).size:
        raise InputError(f"The residuals are of order {extreme[0]:.0e}, so σ² is beyond floating point: rescale y.")
    return Solution(location, data.factor[..., :-1, :-1], inverse, (data.rows - spent) / 2, residual**2 / 2)


def _conjugate(data: Reduced, prior: ConjugatePrior) -> Solution:
    """The prior acts as k more rows of data."""
    normal = prior_rows(prior, data.names)
    if normal.flat.size:
        raise InputError("A conjugate prior's relative_precision must be positive definite.")
    location = normal.mean + np.zeros((*data.factor.shape[:-2], 1))
    # A coefficient far below its prior mean comes out of the first pass by cancellation; a second mends it.
    for _ in range(2):
        factor = triangular_factors(normal.root, times(normal.root, normal.mean - location), data.about(location))
        shift, inverse = solve(factor, data.names)
        location = location + shift
    shape, scale = prior.sigma2_shape + data.rows / 2, prior.sigma2_scale + factor[..., -1, -1] ** 2 / 2
    return Solution(location, factor[..., :-1, :-1], inverse, float(shape), scale)
