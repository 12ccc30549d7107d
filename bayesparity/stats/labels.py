"""Pandas labels on inputs that are otherwise paired by position. Pandas is never imported for this."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from bayesparity.errors import InputError


def require_aligned(**inputs: Any) -> None:
    """Refuse two inputs that label the same rows in different orders: by label and by position they would disagree."""
    indexes = [(name, value.index) for name, value in inputs.items() if hasattr(value, "iloc")]
    for (first, own), (second, other) in itertools.pairwise(indexes):
        is_alike = (len(own), own.nlevels) == (len(other), other.nlevels)
        if is_alike and not own.equals(other) and own.isin(other).all() and other.isin(own).all():
            raise InputError(
                f"`{first}` and `{second}` have the same row labels in different orders. "
                "Sort them alike, or pass .to_numpy() to pair them by position."
            )


def require_sets_aligned(X: Any, y: Any) -> None:
    """`require_aligned` for each data set, where y has a row or an item for each and X is shared or has an item too."""
    frames = list(X) if isinstance(X, list | tuple) and any(hasattr(item, "columns") for item in X) else []
    if len({tuple(frame.columns) for frame in frames if hasattr(frame, "columns")}) > 1:
        raise InputError("The data frames in X must have the same columns, in the same order.")
    if hasattr(y, "columns"):
        responses = [y.iloc[0]] * max(1, len(frames))
    else:
        responses = list(y) if isinstance(y, list | tuple) else []
    for index, response in enumerate(responses):
        require_aligned(**{f"X[{index}]" if frames else "X": frames[index] if frames else X, f"y[{index}]": response})
        if not frames:
            require_aligned(**{"y[0]": responses[0], f"y[{index}]": response})


def in_order_of(names: Sequence[str], value: Any, what: str) -> Any:
    """A dict, or a Series or square DataFrame that uses any of the names, in their order. Anything else as it is."""
    is_dict = isinstance(value, Mapping)
    if not (is_dict or hasattr(value, "iloc")):
        return value
    axes = [list(value)] if is_dict else [list(axis) for axis in value.axes]
    if not is_dict and all(set(names).isdisjoint(axis) for axis in axes):
        return value
    for axis in axes:
        if len(axis) != len(names) or set(axis) != set(names):
            raise InputError(f"{what} names {', '.join(map(str, axis))}, but the coefficients are {', '.join(names)}.")
    return [value[name] for name in names] if len(axes) == 1 else value.loc[list(names), list(names)]
