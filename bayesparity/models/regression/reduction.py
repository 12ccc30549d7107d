"""The data after their one pass, and least squares on them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import lapack

from bayesparity.errors import InputError
from bayesparity.stats.labels import aligned
from bayesparity.stats.triangular import matrices, regression_arrays, times, triangular_factor, triangular_factors

Floats = NDArray[np.float64]

SCALES = ("sigma2", "sigma", "tau")
"""The names of the error variance, its square root and its reciprocal, which follow the coefficients' in tables."""

# What is left of a column after the others explain it is rounding when it is this small beside the terms that
# cancelled. Rounding over 10 million rows stays under 1e-14; NIST's hardest full-rank set, Filip, is at 2.6e-10.
ROUNDING = 2e-13
# Beyond this, or below its reciprocal, squares of residuals leave too little room in floating point.
LARGEST = 1e140


@dataclass(frozen=True, eq=False)
class Reduced:
    """`factor` is [[R, q], [0, r]], so that |y − Xβ|² = |q − Rβ|² + r² for every β.

    For several data sets it has a first axis of them, and so has every array that is derived from it.
    """

    factor: Floats
    rows: int
    names: tuple[str, ...]
    columns: tuple[str, ...] = ()
    """The labels of X's own columns, if it had any."""

    def __post_init__(self) -> None:
        if not self.rows:
            raise InputError("The data have no rows.")

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike, names: Sequence[str] | None = None) -> Self:
        X, y = aligned(X=X, y=y)
        factor = triangular_factor(X, y)
        return cls(factor, np.shape(y)[0], column_names(X, len(factor) - 1, names), column_labels(X))

    def about(self, origin: Floats) -> Floats:
        """The factor for β − origin. About its mean, a prior of any strength adds no rounding to the residuals."""
        factor = self.factor.copy()
        factor[..., :-1, -1] -= times(factor[..., :-1, :-1], origin)
        if not np.abs(factor[..., -1]).max() < LARGEST:
            raise InputError("y is so far from the prior's mean that σ² is beyond floating point: rescale it.")
        return factor


def column_labels(X: ArrayLike) -> tuple[str, ...]:
    return tuple(map(str, getattr(X, "columns", ())))


def numbered_names(count: int) -> list[str]:
    return [f"beta[{column + 1}]" for column in range(count)]


def column_names(X: ArrayLike, count: int, names: Sequence[str] | None) -> tuple[str, ...]:
    given = getattr(X, "columns", None) if names is None else names
    if given is None:
        given = numbered_names(count)
    if len(given) != count:
        raise InputError(f"X has {count} columns but there are {len(given)} names.")
    return distinct_names([str(name) for name in given])


def distinct_names(names: Sequence[str]) -> tuple[str, ...]:
    """Put a name in backticks while a scale parameter or an earlier coefficient has it."""
    taken = dict.fromkeys(SCALES)
    for name in names:
        while name in taken:
            name = f"`{name}`"
        taken[name] = None
    return tuple(taken)[len(SCALES) :]


def least_squares(X: ArrayLike, y: ArrayLike) -> Floats:
    """The coefficients that minimise |y − Xβ|², by QR and one step of iterative refinement.

    Args:
        X: The predictors, shaped (rows, coefficients). An intercept is a column of ones.
        y: The response for each row.
    """
    X, y = aligned(X=X, y=y)
    data = Reduced.of(X, y)
    first = solve(data.factor, data.names)[0]
    predictors, response = regression_arrays(X, y)
    return first + solve(triangular_factors(predictors, _residuals(predictors, response, first)), data.names)[0]


def _residuals(X: Floats, y: Floats, coefficients: Floats) -> Floats:
    """y − Xβ as if in twice the precision: products are exact, and each sum's rounding error is carried along."""
    total, lost = y.astype(np.float64), np.zeros(len(y))
    for column, *factors in zip(X.T, *_halves(-coefficients), strict=True):
        for half, factor in itertools.product(_halves(column), factors):
            term = half * factor
            before, total = total, total + term
            added = total - before
            lost += (before - (total - added)) + (term - added)
    return total + lost


def _halves(values: Floats) -> tuple[Floats, Floats]:
    """The leading 26 bits of each number, and the rest."""
    leading = (values.astype(np.float64).view(np.int64) & -(1 << 27)).view(np.float64)
    return leading, values - leading


def solve(factor: Floats, names: Sequence[str]) -> tuple[Floats, Floats]:
    """The least-squares coefficients R⁻¹q, and R⁻¹. Collinear columns are refused by name."""
    stack = matrices(factor)
    roots = stack[:, :-1, :-1]
    solutions, inverses = np.empty(roots.shape[:2]), np.empty(roots.shape)
    for index, (root, rotated) in enumerate(zip(roots, stack[:, :-1, -1], strict=True)):
        inverses[index], first_zero = lapack.dtrtri(root)
        if first_zero:
            if first_zero > 1:
                solve(stack[index, :first_zero, :first_zero], names)
            raise _collinear(root, first_zero - 1, names)
        solutions[index] = lapack.dtrtrs(root, rotated)[0]
    # Column j of R⁻¹ combines the first j columns of X into a unit vector: large weights mean that they cancel.
    independent = times(np.abs(inverses).mT, column_sizes(roots)) < 1 / ROUNDING
    if not independent.all():
        index, column = np.argwhere(~independent)[0].tolist()
        raise _collinear(roots[index], column, names)
    return (solutions, inverses) if factor.ndim == 3 else (solutions[0], inverses[0])


def column_sizes(factor: Floats) -> Floats:
    """The length of each column of the data, which the factor keeps."""
    sizes: Floats = np.hypot.reduce(factor, axis=-2, initial=0)
    return sizes


def _collinear(root: Floats, column: int, names: Sequence[str]) -> InputError:
    sizes = column_sizes(root)
    if not (sizes[column] and column):
        return InputError(f"The column {names[column]} is 0 in every row, so its coefficient cannot be estimated.")
    shares = np.abs(lapack.dtrtrs(root[:column, :column], root[:column, column])[0]) * sizes[:column]
    others = ", ".join(names[other] for other in np.flatnonzero(shares > 1e-7 * shares.max()).tolist())
    return InputError(
        f"The columns are collinear: {names[column]} is a linear combination of {others}, to rounding. "
        "Drop one of them, or give the coefficients a proper prior."
    )
