"""The priors for the coefficients β and the error variance σ² of a linear regression."""

import copy
import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.errors import InputError
from bayesparity.models.regression.columns import in_order_of
from bayesparity.models.regression.reduction import ROUNDING, Floats

FlatPrior = Literal["jeffreys", "flat-sigma"]
"""Both are flat on β. "jeffreys" is p(σ²) ∝ 1/σ², which is flat on log σ; "flat-sigma" is flat on σ."""


Values = ArrayLike | Mapping[str, float]
"""In the order of the coefficients, or by their names in a dict, a Series or a square DataFrame."""


@dataclass(frozen=True, eq=False)
class ConjugatePrior:
    """β | σ² ~ Normal(mean, σ² relative_precision⁻¹) and σ² ~ Inv-Gamma(sigma2_shape, sigma2_scale).

    Args:
        mean: The coefficients' mean: a number, a vector in their order, or a dict or Series by name.
        relative_precision: Their precision times σ²: a number, the diagonal or the whole matrix, in order or by name.
        sigma2_shape: The shape of the variance's Inverse-Gamma law, above 0.
        sigma2_scale: The scale of the variance's Inverse-Gamma law, above 0.
    """

    mean: Values
    relative_precision: Values
    sigma2_shape: float
    sigma2_scale: float

    def __post_init__(self) -> None:
        _settle(self)


@dataclass(frozen=True, eq=False)
class IndependentPrior:
    """β ~ Normal(mean, precision⁻¹) and, independently, σ² ~ Inv-Gamma(sigma2_shape, sigma2_scale), as in BUGS.

    Args:
        mean: The coefficients' mean: a number, a vector in their order, or a dict or Series by name.
        precision: Their precision: a number, the diagonal or the whole matrix, in order or by name. 0 is a flat prior.
        sigma2_shape: The shape of the variance's Inverse-Gamma law, above 0.
        sigma2_scale: The scale of the variance's Inverse-Gamma law, above 0.
    """

    mean: Values
    precision: Values
    sigma2_shape: float
    sigma2_scale: float

    def __post_init__(self) -> None:
        _settle(self)


Prior = FlatPrior | ConjugatePrior | IndependentPrior


@dataclass(frozen=True, eq=False)
class PriorRows:
    """A normal prior as imaginary data: its exponent is −|root (β − mean)|² / 2."""

    root: Floats
    mean: Floats
    flat: Floats
    """A column for each direction in which the prior is flat."""


@functools.lru_cache(maxsize=1)
def prior_rows(prior: ConjugatePrior | IndependentPrior, names: tuple[str, ...]) -> PriorRows:
    """Remembered, since a simulation fits thousands of data sets under one prior."""
    count = len(names)
    mean = in_order_of(names, prior.mean, "The prior's mean")
    precision = prior.relative_precision if isinstance(prior, ConjugatePrior) else prior.precision
    precision = in_order_of(names, precision, "The prior's precision")
    centre = _finite(mean, "mean", [(), (1,), (count,)]) + np.zeros(count)
    given = _finite(precision, "precision", [(), (1,), (count,), (count, count)])
    diagonal = given.diagonal() if given.ndim == 2 else given + np.zeros(count)
    if diagonal.min() < 0:
        raise InputError("The prior's precision cannot be negative.")
    scales = np.sqrt(diagonal)
    if given.ndim < 2:
        return PriorRows(np.diag(scales), centre, np.eye(count)[:, scales == 0])

    # On a unit diagonal, whether an eigenvalue counts as 0 does not depend on the predictors' units.
    scales[scales == 0] = 1
    unit = given / np.outer(scales, scales)
    if np.abs(unit - unit.T).max() > 1e-8:
        raise InputError("The prior's precision matrix must be symmetric.")
    values, vectors = np.linalg.eigh(unit)
    flat = np.abs(values) <= ROUNDING * values[-1]
    values[flat] = 0
    if values.min() < 0:
        raise InputError("The prior's precision matrix must be positive semi-definite.")
    root = np.sqrt(values)[:, None] * vectors.T * scales
    return PriorRows(root, centre, vectors[:, flat])


def describe(prior: Prior | str) -> str:
    if isinstance(prior, ConjugatePrior):
        return "the conjugate Normal-Inverse-Gamma prior"
    if isinstance(prior, IndependentPrior):
        return "independent Normal and Inverse-Gamma priors"
    return "the Jeffreys prior" if prior == "jeffreys" else "a prior flat on σ"


def _finite(value: object, name: str, shapes: list[tuple[int, ...]]) -> Floats:
    try:
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The prior's {name} must hold only numbers: {error}") from error
    if array.shape not in shapes:
        raise InputError(f"The prior's {name} has shape {array.shape}, but there are {shapes[-1][0]} coefficients.")
    if not np.isfinite(array).all():
        raise InputError(f"The prior's {name} must be finite.")
    return array


def _settle(prior: ConjugatePrior | IndependentPrior) -> None:
    """Copy the arrays, which a fit reads again whenever it is summarised, and check the prior of σ²."""
    for name, value in list(vars(prior).items()):
        object.__setattr__(prior, name, copy.deepcopy(value))
    for name in ("sigma2_shape", "sigma2_scale"):
        value = getattr(prior, name)
        if not (isinstance(value, Real) and 0 < float(value) < math.inf):
            raise InputError(f"{name} must be a positive number, not {value!r}.")
