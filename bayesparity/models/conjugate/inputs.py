"""Checks of parameters and data. Each returns a read-only float array of its own, or says what is wrong and where."""

import reprlib

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.errors import InputError
from bayesparity.stats.tails import Floats


def require(holds: ArrayLike, message: str, *values: ArrayLike) -> None:
    """Raise `message`, with its braces filled by the values at the first place where the condition fails."""
    failed = ~np.asarray(holds)
    if failed.any():
        place = tuple(np.argwhere(failed)[0].tolist())
        shown = (f"{np.broadcast_to(value, failed.shape)[place]:.15g}" for value in values)
        where = f" (at index {', '.join(map(str, place))})" if failed.size > 1 else ""
        raise InputError(f"{message.format(*shown)}{where}.")


def finite(name: str, value: ArrayLike) -> Floats:
    try:
        if value is None or np.iscomplexobj(value) or np.asarray(value).dtype.kind in "mM":
            raise TypeError
        array = np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"`{name}` must be a number or an array of numbers, not {reprlib.repr(value)}.") from None
    if np.ma.is_masked(value):
        raise InputError(f"`{name}` has masked values. Leave them out.")
    require(np.isfinite(array), f"`{name}` must be finite and not missing, but it has {{}}", array)
    array.flags.writeable = False
    return array


def positive(name: str, value: ArrayLike) -> Floats:
    array = finite(name, value)
    require(array > 0, f"`{name}` must be above 0, not {{}}", array)
    return array


def non_negative(name: str, value: ArrayLike) -> Floats:
    array = finite(name, value)
    require(array >= 0, f"`{name}` cannot be negative, but it has {{}}", array)
    return array


def whole(name: str, value: ArrayLike) -> Floats:
    array = non_negative(name, value)
    require(array == np.floor(array), f"`{name}` is a count, so it must be a whole number, not {{}}", array)
    require(array < 2.0**53, f"`{name}` is {{}}, and counts are held exactly only below 2^53", array)
    return array


def matching(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"`{name}` has shape {shape}" for name, shape in shapes.items() if shape)
        raise InputError(f"The sizes do not match: {listed}.") from None


def observations(name: str, values: Floats, batch_shape: tuple[int, ...]) -> Floats:
    """Observations lie along the last axis. Other axes belong to an array of priors."""
    values = np.atleast_1d(values)
    if values.ndim > len(batch_shape) + 1:
        raise InputError(
            f"`{name}` has shape {values.shape}. Give a vector of observations or, for a row of them for each of "
            "several posteriors, a prior whose parameters are arrays."
        )
    shape = matching(prior=batch_shape, **{f"{name}[..., 0]": values.shape[:-1]})
    return np.broadcast_to(values, (*shape, values.shape[-1]))


def single(name: str, value: Floats) -> Floats:
    if value.ndim:
        raise InputError(f"`{name}` must be one number, not an array of shape {value.shape}.")
    return value


def vector(name: str, value: Floats, least: int = 1) -> Floats:
    if value.ndim != 1 or value.size < least:
        raise InputError(f"`{name}` must be a vector of length {least} or more, but it has shape {value.shape}.")
    return value


def rows(name: str, values: Floats, width: int) -> Floats:
    """A matrix of `width` columns. A vector is one row, or a column where the width is 1."""
    if values.ndim < 2 and (width == 1 or values.size in (0, width)):
        return values.reshape(-1, width)
    if values.ndim != 2 or values.shape[1] != width:
        raise InputError(f"`{name}` must have {width} columns, as the prior has, but it has shape {values.shape}.")
    return values


def matrix_and_root(name: str, matrix: ArrayLike, root: ArrayLike | None, size: int) -> tuple[Floats, Floats]:
    """A positive definite matrix, from a number, a diagonal or itself, and its upper Cholesky factor.

    An update passes the factor in, since the matrix holds only half as many digits of its smaller directions.
    """
    square = finite(name, matrix)
    if square.shape in ((), (size,)):
        square = square * np.eye(size)
    if square.shape != (size, size):
        raise InputError(f"`{name}` must be a number, {size} numbers or a {size} × {size} matrix, not {square.shape}.")
    slack = 1e-9 * np.outer(*[np.sqrt(np.abs(np.diag(square)))] * 2)
    require(np.abs(square - square.T) <= slack, f"`{name}` must be symmetric, but {{}} faces {{}}", square, square.T)
    try:
        factor = finite("root", np.linalg.cholesky(square).T if root is None else root)
    except np.linalg.LinAlgError:
        raise InputError(f"`{name}` must be positive definite, or the distribution is improper.") from None
    triangular = factor.shape == square.shape and not np.tril(factor, -1).any() and np.diag(factor).all()
    if not triangular or (np.abs(factor.T @ factor - square) > slack).any():
        raise InputError(f"`root` is not a triangular factor of `{name}`. Leave it out.")
    return finite(name, square), factor
