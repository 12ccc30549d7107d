"""The family for a multivariate normal sample."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.models.conjugate.base import Conjugate, by_label
from bayesparity.models.conjugate.inputs import (
    finite,
    matching,
    matrix_and_root,
    positive,
    require,
    rows,
    single,
    vector,
)
from bayesparity.models.conjugate.labelling import Labelling
from bayesparity.models.conjugate.pooling import pool
from bayesparity.stats.joint_laws import MultivariateT
from bayesparity.stats.law import Law, Numbers, Seed, Size, draw_shape
from bayesparity.stats.laws import InverseGamma
from bayesparity.stats.tails import Floats, log_gamma_ratio


def log_determinant_ratio(root: Floats, other_root: Floats) -> float:
    return float(2 * np.log(np.abs(np.diag(root) / np.diag(other_root))).sum())


@dataclass(frozen=True, eq=False)
class NormalInverseWishart(Conjugate):
    """covariance ~ Inverse-Wishart(df, scale_matrix), and mu | covariance ~ Normal(mu_mean, covariance / mu_count).

    The covariance has the mean scale_matrix / (df - d - 1) in d dimensions. `sigma2` is its diagonal.

    Args:
        mu_mean: The mean vector of mu.
        mu_count: How many observations `mu_mean` is worth, above 0.
        df: The degrees of freedom, above d - 1.
        scale_matrix: A positive definite matrix, its diagonal, or one number for all of the diagonal.
        labels: The name of each dimension. By default, those of the first labelled parameter or data.
        row_labels: Only for the families that can hold a matrix of posteriors.
        remainder: What rounding left out of the mean, which `update` carries along. Leave it out.
        root: The matrix's upper triangular factor, which `update` carries along. Leave it out.
    """

    family = "normal-inverse-wishart"
    mu_mean: Numbers
    mu_count: Numbers
    df: Numbers
    scale_matrix: Numbers
    remainder: Numbers = field(default=0.0, kw_only=True, repr=False)
    root: Numbers = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        self._settle(self._check_all, mu_mean=Labelling.elements, scale_matrix=Labelling.square)

    def _check_all(self) -> None:
        mean, df = vector("mu_mean", finite("mu_mean", self.mu_mean)), single("df", finite("df", self.df))
        require(df > mean.size - 1, f"In {mean.size} dimensions `df` must be above {mean.size - 1}, not {{}}", df)
        matrix, root = matrix_and_root("scale_matrix", self.scale_matrix, self.root, mean.size)
        count, remainder = single("mu_count", positive("mu_count", self.mu_count)), finite("remainder", self.remainder)
        matching(mu_mean=mean.shape, remainder=remainder.shape)
        self._keep(mu_mean=mean, mu_count=count, df=df, scale_matrix=matrix, remainder=remainder, root=root)

    @property
    def _t_df(self) -> float:
        return float(self.df - (self.mu_mean.size - 1))

    def marginals(self) -> dict[str, Law]:
        return {
            "mu": self._t(1 / self.mu_count),
            "sigma2": InverseGamma(self._t_df / 2, np.diag(self.scale_matrix) / 2),
        }

    def covariance_mean(self) -> Floats:
        """Where the mean does not exist, inf on the diagonal and NaN off it."""
        if self._t_df > 2:
            return np.asarray(self.scale_matrix / (self._t_df - 2))
        return np.where(np.eye(self.mu_mean.size), np.inf, np.nan)

    @by_label(y=Labelling.columns)
    def update(self, y: ArrayLike) -> Self:
        """The posterior after these data.

        Args:
            y: A row for each observation. Labelled columns are matched by label.
        """
        y = self._rows(y)
        pooled = pool(self.mu_mean, self.remainder, self.mu_count, y.T)
        # Householder reflections lose least when the largest row leads, and the gap can dwarf the others.
        root = np.asarray(np.linalg.qr(np.vstack([pooled.gap, self.root, pooled.deviations.T]), mode="r"))
        count, df = self.mu_count + len(y), self.df + len(y)
        return type(self)(pooled.mean, count, df, root.T @ root, remainder=pooled.remainder, root=root)

    @by_label(y=Labelling.columns)
    def log_marginal_likelihood(self, y: ArrayLike) -> float:
        """The log probability or density of the data, with this object as the prior.

        Args:
            y: A row for each observation. Labelled columns are matched by label.
        """
        (count, size), after = self._rows(y).shape, self.update(y)
        gammas = log_gamma_ratio((self.df - np.arange(size)) / 2, count / 2).sum()
        determinants = self.df * log_determinant_ratio(after.root, self.root)
        determinants += count * log_determinant_ratio(after.root, np.eye(size))
        return float(gammas - (determinants + size * (count * np.log(np.pi) + np.log1p(count / self.mu_count))) / 2)

    def predictive(self) -> MultivariateT:
        """The next row."""
        return self._t(1 + 1 / self.mu_count)

    def sample(self, size: Size = None, rng: Seed = None) -> dict[str, Any]:
        """Draws of `mu` and of the whole `covariance`, by Bartlett's decomposition.

        Args:
            size: The number of draws, or their shape. By default one, with no axis for it.
            rng: A seed or a NumPy Generator. By default, fresh entropy.
        """
        rng, shape, dimension = np.random.default_rng(rng), draw_shape(size), self.mu_mean.size
        diagonal = np.arange(dimension)
        bartlett = np.tril(rng.standard_normal((*shape, dimension, dimension)), -1)
        squares = rng.chisquare(self.df - diagonal, (*shape, dimension))
        bartlett[..., diagonal, diagonal] = np.sqrt(np.maximum(squares, np.finfo(float).tiny))
        factor = np.linalg.solve(bartlett, np.broadcast_to(self.root, bartlett.shape))
        spread = (rng.standard_normal((*shape, 1, dimension)) @ factor)[..., 0, :]
        return {"mu": self.mu_mean + spread / np.sqrt(self.mu_count), "covariance": factor.mT @ factor}

    def _t(self, multiple: float) -> MultivariateT:
        return MultivariateT.of(self._t_df, self.mu_mean, self.root.T * np.sqrt(multiple / self._t_df))

    def _rows(self, y: ArrayLike) -> Floats:
        return rows("y", finite("y", y), self.mu_mean.size)
