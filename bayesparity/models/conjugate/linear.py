"""Conjugate linear regression as a family that can be updated as rows arrive."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.errors import InputError
from bayesparity.models.conjugate.base import Conjugate, by_label
from bayesparity.models.conjugate.inputs import finite, matrix_and_root, positive, rows, single, vector
from bayesparity.models.conjugate.labelling import Labelling
from bayesparity.models.conjugate.multivariate import log_determinant_ratio
from bayesparity.models.conjugate.normal import log_normal_evidence
from bayesparity.stats.joint_laws import MultivariateT
from bayesparity.stats.labels import aligned
from bayesparity.stats.law import Law, Numbers, Seed, Size
from bayesparity.stats.laws import InverseGamma
from bayesparity.stats.tails import Floats
from bayesparity.stats.triangular import triangular_factor


@dataclass(frozen=True, eq=False)
class LinearRegression(Conjugate):
    """y ~ Normal(X coefficients, sigma2), with sigma2 ~ Inverse-Gamma(sigma2_shape, sigma2_scale).

    Given sigma2, the coefficients are normal around `coefficient_mean` with precision relative_precision / sigma2.
    X is used as given: include a column of ones for an intercept.

    Args:
        coefficient_mean: The mean of each coefficient.
        relative_precision: A positive definite matrix, its diagonal, or one number for all of the diagonal.
        sigma2_shape: The shape of the variance's Inverse-Gamma law, above 0.
        sigma2_scale: The scale of the variance's Inverse-Gamma law, above 0.
        labels: The name of each coefficient. By default, those of the first labelled parameter or X.
        row_labels: Only for the families that can hold a matrix of posteriors.
        root: The matrix's upper triangular factor, which `update` carries along. Leave it out.
    """

    family = "linear-regression"
    coefficient_mean: Numbers
    relative_precision: Numbers
    sigma2_shape: Numbers
    sigma2_scale: Numbers
    root: Numbers = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        self._settle(self._check_all, coefficient_mean=Labelling.elements, relative_precision=Labelling.square)

    def _check_all(self) -> None:
        mean = vector("coefficient_mean", finite("coefficient_mean", self.coefficient_mean))
        precision, root = matrix_and_root("relative_precision", self.relative_precision, self.root, mean.size)
        self._keep(coefficient_mean=mean, relative_precision=precision, root=root)
        for name in ("sigma2_shape", "sigma2_scale"):
            self._keep(**{name: single(name, positive(name, getattr(self, name)))})

    def marginals(self) -> dict[str, Law]:
        coefficients = self._t(np.eye(self.coefficient_mean.size), noise=0.0)
        return {"coefficients": coefficients, "sigma2": InverseGamma(self.sigma2_shape, self.sigma2_scale)}

    @by_label(X=Labelling.columns)
    def update(self, X: ArrayLike, y: ArrayLike) -> Self:
        """The posterior after these data.

        Args:
            X: The predictors, shaped (rows, coefficients). Labelled columns are matched by label.
            y: The response for each row. Labelled rows are matched with those of X.
        """
        count, root, rotated, sum_squares = self._reduce(X, y)
        mean = self.coefficient_mean + np.linalg.solve(root, rotated)
        shape, scale = self.sigma2_shape + count / 2, self.sigma2_scale + sum_squares / 2
        return type(self)(mean, root.T @ root, shape, scale, root=root)

    @by_label(X=Labelling.columns)
    def log_marginal_likelihood(self, X: ArrayLike, y: ArrayLike) -> float:
        """The log probability or density of the data, with this object as the prior.

        Args:
            X: The predictors, shaped (rows, coefficients). Labelled columns are matched by label.
            y: The response for each row. Labelled rows are matched with those of X.
        """
        count, root, _, sum_squares = self._reduce(X, y)
        evidence = log_normal_evidence(self.sigma2_shape, self.sigma2_scale, count, sum_squares)
        return float(evidence - log_determinant_ratio(root, self.root) / 2)

    @by_label(X=Labelling.columns)
    def predictive(self, X: ArrayLike) -> MultivariateT:
        """A new response at each row of X.

        Args:
            X: The predictors, shaped (rows, coefficients). Labelled columns are matched by label.
        """
        return self._t(self._design(X), noise=1.0)

    def sample(self, size: Size = None, rng: Seed = None) -> dict[str, Any]:
        """Independent joint draws of the parameters, by name.

        Args:
            size: The number of draws, or their shape. By default one, with no axis for it.
            rng: A seed or a NumPy Generator. By default, fresh entropy.
        """
        rng = np.random.default_rng(rng)
        sigma2 = InverseGamma(self.sigma2_shape, self.sigma2_scale).sample(size, rng)
        spread = rng.standard_normal((*np.shape(sigma2), self.coefficient_mean.size)) @ np.linalg.inv(self.root).T
        return {"coefficients": self.coefficient_mean + np.expand_dims(np.sqrt(sigma2), -1) * spread, "sigma2": sigma2}

    def _t(self, design: Floats, noise: float) -> MultivariateT:
        sigma = np.sqrt(self.sigma2_scale / self.sigma2_shape)
        factor = sigma * (design @ np.linalg.inv(self.root))
        return MultivariateT.of(2 * self.sigma2_shape, design @ self.coefficient_mean, factor, sigma * noise)

    def _design(self, X: ArrayLike) -> Floats:
        return rows("X", finite("X", X), self.coefficient_mean.size)

    def _reduce(self, X: ArrayLike, y: ArrayLike) -> tuple[int, Floats, Floats, float]:
        """Least squares on the prior's residuals, with the prior's root as extra rows whose residuals are 0."""
        X, y = aligned(X=X, y=y)
        design, response = self._design(X), np.atleast_1d(finite("y", y))
        if response.shape != (len(design),):
            raise InputError(f"`y` must have a value for each of X's {len(design)} rows, not shape {response.shape}.")
        factor = np.pad(self.root, (0, 1))
        if len(design):
            factor = triangular_factor(design, response - design @ self.coefficient_mean, start=factor)
        return len(design), factor[:-1, :-1], factor[:-1, -1], factor[-1, -1] ** 2
