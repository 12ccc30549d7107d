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
    return triangular_factors(*regression_arrays(X, y), start)


def triangular_factors(
    predictors: NDArray[Any], response: NDArray[Any], start: NDArray[np.float64] | None = None
) -> NDArray[np.float64]:
    """`triangular_factor` of arrays whose shapes are known to fit. The response may have a first axis of data sets."""
    *sets, rows = response.shape
    size = predictors.shape[-1] + 1
    if start is not None and start.shape[-2:] != (size, size):
        raise InputError(f"X has {size - 1} columns, but {start.shape[-1] - 1} are expected.")
    # LAPACK works in place on matrices that are stored by column.
    factor = np.zeros((*sets, size, size)).mT
    if start is not None:
        factor[...] = start
    panel = min(size, 4 if size < 100 else 16)
    step = max(_MIN_ROWS_PER_BLOCK, _VALUES_PER_BLOCK // size)
    for first in range(0, rows, step):
        block = np.empty((*sets, size, min(step, rows - first))).mT
        block[..., :-1] = predictors[..., first : first + step, :]
        block[..., -1] = response[..., first : first + step]
        if not np.isfinite(block).all():
            *_, row, column = where = np.argwhere(~np.isfinite(block))[0]
            place = f"y[{first + row}]" if column == size - 1 else f"X[{first + row}, {column}]"
            raise InputError(f"The data must be finite, but {place} is {block[tuple(where)]}.")
        for upper, lower in zip(matrices(factor), matrices(block), strict=True):
            lapack.dtpqrt(0, panel, upper, lower, overwrite_a=True, overwrite_b=True)
    if not np.isfinite(factor).all():
        raise InputError("The data are too large for floating point: rescale them.")
    factor *= np.copysign(1.0, factor.diagonal(0, -2, -1))[..., None]
    return factor


def matrices(array: NDArray[np.float64]) -> NDArray[np.float64]:
    """A view of one matrix, or of a stack of them, as a stack."""
    return array if array.ndim == 3 else array[None]


def times(matrix: NDArray[np.float64], vector: NDArray[np.float64]) -> NDArray[np.float64]:
    """The product of a matrix and a vector, either of which may be a stack."""
    return (matrix @ vector[..., None])[..., 0]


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


def stacked_arrays(X: ArrayLike, y: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    """`regression_arrays` with a first axis of data sets. An X that they share is not copied for each."""
    predictors, responses = numbers(X, "X"), numbers(y, "y")
    if responses.ndim != 2 or not len(responses):
        raise InputError(f"y must have a row for each data set, and at least one, not the shape {responses.shape}.")
    is_shared = predictors.ndim < 3
    if not is_shared and len(predictors) != len(responses):
        raise InputError(f"X has {len(predictors):,} data sets but y has {len(responses):,}.")
    first = predictors if is_shared else predictors[0]
    if first.shape[:1] != responses.shape[1:]:
        raise InputError(f"X is shaped {predictors.shape} but y {responses.shape}: y must be (data sets, rows of X).")
    first, _ = regression_arrays(first, responses[0])
    return np.broadcast_to(first if is_shared else predictors, (len(responses), *first.shape)), responses


def numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    parts = values if isinstance(values, list | tuple) and values and not np.isscalar(values[0]) else [values]
    if any(map(np.ma.is_masked, parts)):
        raise InputError(f"{name} has masked values: leave those rows out.")
    try:
        array = np.asarray(values)
        array = array.astype(np.float64) if array.dtype.kind == "O" else array
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers, none of them missing: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype.name}.")
    return array
