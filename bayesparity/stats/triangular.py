"""Reducing regression data to a small triangular matrix that holds all that they say."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import lapack

from bayesparity.errors import InputError

MAX_COLUMNS = 2_000

# A block of rows stays in the processor's cache, and is the only copy that is made of the data.
_VALUES_PER_BLOCK = 2**13
_MIN_ROWS_PER_BLOCK = 128


def triangular_factor(X: ArrayLike, y: ArrayLike, start: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
    """The upper triangle R of the QR decomposition of [X y], with no negative number on its diagonal.

    R'R = [X y]'[X y], but R keeps the digits that forming those products would lose. `start` is the factor of earlier
    rows, or any upper triangular matrix of rows to count with these. A one-dimensional X is one column.
    """
    predictors, response = regression_arrays(X, y)
    size = predictors.shape[1] + 1
    if start is not None and start.shape != (size, size):
        raise InputError(f"X has {size - 1} columns, but {len(start) - 1} are expected.")
    factor = np.zeros((size, size), order="F") if start is None else np.array(start, dtype=np.float64, order="F")
    step = max(_MIN_ROWS_PER_BLOCK, _VALUES_PER_BLOCK // size)
    for first in range(0, len(response), step):
        block = np.empty((min(step, len(response) - first), size), order="F")
        block[:, :-1] = predictors[first : first + step]
        block[:, -1] = response[first : first + step]
        if not np.isfinite(block).all():
            row, column = np.argwhere(~np.isfinite(block))[0]
            place = f"y[{first + row}]" if column == size - 1 else f"X[{first + row}, {column}]"
            raise InputError(f"The data must be finite, but {place} is {block[row, column]}.")
        factor = _stacked(factor, block)
    return _finished(factor)


def factor_of_rows(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """`triangular_factor` of a small matrix [X y] that needs no checking."""
    return _finished(_stacked(np.zeros((rows.shape[1],) * 2, order="F"), np.array(rows, order="F")))


def _stacked(factor: NDArray[np.float64], block: NDArray[np.float64]) -> NDArray[np.float64]:
    """The factor of the block under the factor. Both are overwritten."""
    panel = min(len(factor), 4 if len(factor) < 100 else 16)
    stacked: NDArray[np.float64] = lapack.dtpqrt(0, panel, factor, block, overwrite_a=True, overwrite_b=True)[0]
    return stacked


def _finished(factor: NDArray[np.float64]) -> NDArray[np.float64]:
    if not np.isfinite(factor).all():
        raise InputError("The data are too large for floating point: rescale them.")
    factor *= np.copysign(1.0, factor.diagonal())[:, None]
    return factor


def regression_arrays(X: ArrayLike, y: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    """A matrix and a vector of numbers with as many rows as each other. Arrays of numbers are not copied."""
    predictors, response = numbers(X, "X"), numbers(y, "y")
    if predictors.ndim == 1:
        predictors = predictors[:, None]
    if response.ndim == 2 and response.shape[1] == 1:
        response = response[:, 0]
    if predictors.ndim != 2 or response.ndim != 1:
        raise InputError(f"X must be a matrix and y a vector, not shaped {predictors.shape} and {response.shape}.")
    if len(predictors) != len(response):
        raise InputError(f"X has {len(predictors):,} rows but y has {len(response):,}.")
    if not 1 <= predictors.shape[1] <= MAX_COLUMNS:
        raise InputError(f"X must have between 1 and {MAX_COLUMNS:,} columns, not {predictors.shape[1]:,}.")
    return predictors, response


def numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values: leave those rows out.")
    try:
        array = np.asarray(values)
        array = array.astype(np.float64) if array.dtype.kind == "O" else array
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers, none of them missing: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype.name}.")
    return array
