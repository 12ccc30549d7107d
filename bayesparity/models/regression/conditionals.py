"""The full conditional distributions, in one form for every prior."""

import math
from dataclasses import dataclass

import numpy as np

from bayesparity.models.regression.exact import ExactPosterior
from bayesparity.models.regression.kernels import likeliest_variance
from bayesparity.models.regression.priors import IndependentPrior, PriorRows, prior_rows
from bayesparity.models.regression.reduction import Floats, Reduced, solve
from bayesparity.stats.triangular import factor_of_rows


@dataclass(frozen=True, eq=False)
class Conditionals:
    """The posterior, measured from a central point: β = centre + δ and σ² = unit × v.

    With k coefficients, the first k of `rows` and `targets` stand for the data and the last k for the prior:

        p(δ, v) ∝ v^−(shape + 1) exp(−(floor + |data residuals|²) / 2v − |prior residuals|² / 2),

    where the residuals are targets − rows δ. With δ = axes θ both sums of squares separate, into (weightⱼ θⱼ − gapⱼ)²
    and a quadratic in θⱼ with curvature priorⱼ. An iteration then needs no matrix algebra.
    """

    centre: Floats
    unit: float
    shape: float
    floor: float
    rows: Floats
    targets: Floats
    axes: Floats
    weight: Floats
    prior: Floats
    gap: Floats


def from_exact(posterior: ExactPosterior) -> Conditionals:
    """For priors under which β | σ² has covariance σ² (R'R)⁻¹: a conjugate prior's rows count as data."""
    count = len(posterior.location)
    unit = posterior.scale / posterior.shape
    sigma = math.sqrt(unit)
    rows = np.zeros((2 * count, count))
    rows[:count] = posterior.root / sigma
    return Conditionals(
        centre=posterior.location,
        unit=unit,
        shape=posterior.shape + count / 2,
        floor=2 * posterior.shape,
        rows=rows,
        targets=np.zeros(2 * count),
        axes=sigma * posterior.root_inverse,
        weight=np.ones(count),
        prior=np.zeros(count),
        gap=np.zeros(count),
    )


def from_independent(data: Reduced, prior: IndependentPrior) -> Conditionals:
    """Centred, to a factor of 2 in σ², on the posterior's highest mode."""
    normal = prior_rows(prior, data.names)
    shape = prior.sigma2_shape + data.rows / 2
    factor = data.about(normal.mean)
    squares = 2 * prior.sigma2_scale + float(factor[-1, -1]) ** 2
    lowest = _centred_at(squares / (2 * shape), factor, data.names, normal, shape, squares)
    mode = likeliest_variance(shape, lowest.floor, lowest.weight, lowest.prior, lowest.gap)
    return lowest if mode <= 2 else _centred_at(mode * lowest.unit, factor, data.names, normal, shape, squares)


def _centred_at(
    unit: float, factor: Floats, names: tuple[str, ...], normal: PriorRows, shape: float, squares: float
) -> Conditionals:
    """Diagonalise the data's and the prior's precisions together, without forming either.

    1. Stack their rows at σ² = unit. Least squares gives the centre, and T⁻¹ that makes the stack orthonormal.
    2. The right singular vectors of the data's half of that stack are orthogonal for the prior's half too.
    """
    count = len(names)
    stack = np.zeros((2 * count, count + 1))
    stack[:count] = factor[:-1] / math.sqrt(unit)
    stack[count:, :-1] = normal.root
    rows = stack[:, :-1]
    shift, whitening = solve(factor_of_rows(stack), names)
    targets = stack[:, -1] - rows @ shift
    left, weight, right = np.linalg.svd(rows[:count] @ whitening)
    axes = whitening @ right.T
    curvature = np.square(normal.root @ axes).sum(axis=0)
    gap = targets[:count] @ left
    return Conditionals(normal.mean + shift, unit, shape, squares / unit, rows, targets, axes, weight, curvature, gap)
