"""The full conditional distributions, in one form for every prior."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesparity.models.regression.exact import Solution
from bayesparity.models.regression.kernels import likeliest_variances
from bayesparity.models.regression.priors import IndependentPrior, PriorRows, prior_rows
from bayesparity.models.regression.reduction import Floats, Reduced, solve
from bayesparity.stats.triangular import times, triangular_factors


@dataclass(frozen=True, eq=False)
class Conditionals:
    """The posterior, measured from a central point: β = centre + δ and σ² = unit × v.

    With k coefficients, the first k of `rows` and `targets` stand for the data and the last k for the prior:

        p(δ, v) ∝ v^−(shape + 1) exp(−(floor + |data residuals|²) / 2v − |prior residuals|² / 2),

    where the residuals are targets − rows δ. With δ = axes θ both sums of squares separate, into (weightⱼ θⱼ − gapⱼ)²
    and a quadratic in θⱼ with curvature priorⱼ. An iteration then needs no matrix algebra.

    Every array has a first axis of data sets.
    """

    centre: Floats
    unit: Floats
    shape: float
    floor: Floats
    rows: Floats
    targets: Floats
    axes: Floats
    weight: Floats
    prior: Floats
    gap: Floats

    def part(self, sets: slice) -> "Conditionals":
        fields: dict[str, Any] = {name: value[sets] for name, value in vars(self).items() if name != "shape"}
        return Conditionals(shape=self.shape, **fields)


def from_exact(posterior: Solution) -> Conditionals:
    """For priors under which β | σ² has covariance σ² (R'R)⁻¹: a conjugate prior's rows count as data."""
    sets, count = posterior.location.shape
    unit = posterior.scale / posterior.shape
    sigma = np.sqrt(unit)[:, None, None]
    rows = np.zeros((sets, 2 * count, count))
    rows[:, :count] = posterior.root / sigma
    return Conditionals(
        centre=posterior.location,
        unit=unit,
        shape=posterior.shape + count / 2,
        floor=np.full(sets, 2 * posterior.shape),
        rows=rows,
        targets=np.zeros((sets, 2 * count)),
        axes=sigma * posterior.root_inverse,
        weight=np.ones((sets, count)),
        prior=np.zeros((sets, count)),
        gap=np.zeros((sets, count)),
    )


def from_independent(data: Reduced, prior: IndependentPrior) -> Conditionals:
    """Centred, to a factor of 2 in σ², on the posterior's highest mode."""
    normal = prior_rows(prior, data.names)
    shape = float(prior.sigma2_shape + data.rows / 2)
    factor = data.about(normal.mean)
    squares = 2 * float(prior.sigma2_scale) + factor[:, -1, -1] ** 2
    lowest = _centred_at(squares / (2 * shape), factor, data.names, normal, shape, squares)
    mode = likeliest_variances(shape, lowest.floor, lowest.weight, lowest.prior, lowest.gap)
    if mode.max() <= 2:
        return lowest
    return _centred_at(np.where(mode <= 2, 1, mode) * lowest.unit, factor, data.names, normal, shape, squares)


def _centred_at(
    unit: Floats, factor: Floats, names: tuple[str, ...], normal: PriorRows, shape: float, squares: Floats
) -> Conditionals:
    """Diagonalise the data's and the prior's precisions together, without forming either.

    1. Stack their rows at σ² = unit. Least squares gives the centre, and T⁻¹ that makes the stack orthonormal.
    2. The right singular vectors of the data's half of that stack are orthogonal for the prior's half too.
    """
    count = len(names)
    stack = np.zeros((len(unit), 2 * count, count + 1))
    stack[:, :count] = factor[:, :-1] / np.sqrt(unit)[:, None, None]
    stack[:, count:, :-1] = normal.root
    rows, response = stack[..., :-1], stack[..., -1]
    shift, whitening = solve(triangular_factors(rows, response), names)
    targets = response - times(rows, shift)
    left, weight, right = np.linalg.svd(rows[:, :count] @ whitening)
    axes = whitening @ right.mT
    curvature = np.square(normal.root @ axes).sum(axis=1)
    gap = times(left.mT, targets[:, :count])
    return Conditionals(normal.mean + shift, unit, shape, squares / unit, rows, targets, axes, weight, curvature, gap)
