"""Matching a prior's entries and the columns of new rows with the coefficients, by name where they have names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bayesparity.errors import InputError
from bayesparity.models.regression.reduction import Floats, numbered_names
from bayesparity.stats.labels import are_positions, as_pandas, is_labelled
from bayesparity.stats.triangular import numbers


def in_order_of(names: Sequence[str], value: Any, what: str) -> Any:
    """A dict, a Series or a square DataFrame in the order of the names. Anything else as it is."""
    if not is_labelled(value):
        return value
    is_dict, value = not hasattr(value, "iloc"), as_pandas(what, value)
    for axis, index in enumerate(value.axes):
        given = [str(label) for label in index]
        if sorted(given) == sorted(names):
            value = value.take([given.index(name) for name in names], axis=axis)
        elif is_dict or not _says_nothing(names, index):
            raise InputError(f"{what} names {', '.join(given)}, but the coefficients are {', '.join(names)}.")
    return value


def like_X(new: Any, names: Sequence[str], columns: Sequence[str]) -> Floats:
    """New rows as a matrix. `columns` are X's own labels, if it had any. A vector is one row, or the only column."""
    count, new = len(names), as_pandas("X", new)
    if is_labelled(new):
        index = new.axes[-1]
        given = [str(label) for label in index]
        # X's own labels come first, since a coefficient can have been given another column's name.
        wanted = next((each for each in (columns, names) if each and all(given.count(one) == 1 for one in each)), None)
        if wanted:
            new = new.take([given.index(name) for name in wanted], axis=new.ndim - 1)
        elif not (_says_nothing(columns or names, index) or (new.ndim == count == 1) or given == list(columns)):
            raise InputError(
                f"The new rows must have each of the columns {', '.join(columns or names)} once, but they have "
                f"{', '.join(given)}. To pair by position, give a NumPy array."
            )
    matrix = numbers(new, "X")
    if matrix.ndim < 2:
        matrix = matrix.reshape((-1, 1) if count == 1 else (1, -1))
    if matrix.shape[1:] != (count,):
        raise InputError(f"The new rows must have {count} columns, like X, not the shape {matrix.shape}.")
    return matrix.astype(np.float64)


def _says_nothing(names: Sequence[str], index: Any) -> bool:
    """Whether one side has only numbered its columns, so that position is all that there is to go by."""
    unnamed = list(names) in (numbered_names(len(names)), [str(place) for place in range(len(names))])
    return set(names).isdisjoint(map(str, index)) and (unnamed or are_positions(index))
