"""Turning what one call returned into the arguments of the next."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.align.trees import only_count
from bayesparity.core.names import listing
from bayesparity.core.side import Side
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SuiteError


def listed(names: Collection[str]) -> str:
    return listing([f"`{name}`" for name in names]) or "nothing"


def by_name(value: Value, axis: int = -1) -> dict[str, Value]:
    """The named parts of a list or dict, or of an array with names along `axis`. Empty where there are no names."""
    if isinstance(value, Record):
        return {name: item for name, item in zip(value.names, value.items, strict=True) if name}
    if not isinstance(value, Array) or not value.labels or only_count(value.labels[axis] or ()):
        return {}
    axis %= value.data.ndim
    axes = value.axes[:axis] + value.axes[axis + 1 :]
    parts = np.moveaxis(value.data, axis, 0)
    return {name: Array(parts[index, ...], axes=axes) for index, name in enumerate(value.labels[axis] or ()) if name}


def by_position(value: Value, names: Collection[str]) -> dict[str, Value]:
    """Name an unnamed result: as a whole, or by its items or elements. Empty where the counts differ."""
    items: tuple[Value, ...] = (value,)
    if isinstance(value, Record) and len(value.items) == len(names):
        items = value.items
    elif isinstance(value, Array) and len(names) > 1 and value.data.ndim:
        items = tuple(Array(value.data[index, ...]) for index in range(len(value.data)))
    return dict(zip(names, items, strict=True)) if len(items) == len(names) else {}


def as_argument(value: Value, name: str, source: Side) -> Any:
    """An output in the form that calls take. An R vector of length 1 becomes a scalar."""
    if isinstance(value, Array):
        is_scalar = value.data.shape == ((1,) if source.setup.target.language == "r" else ())
        return value.data.item() if is_scalar or not value.data.ndim else value.data
    if not isinstance(value, Record):
        raise SuiteError(f"`{name}` from {source.label} is neither numbers nor text, so it cannot be an argument.")
    if value.rows is not None:
        import pandas as pd

        return pd.DataFrame({key: item.data for key, item in by_name(value).items() if isinstance(item, Array)})
    items = [as_argument(item, name, source) for item in value.items]
    return dict(zip(value.names, items, strict=True)) if all(value.names) and items else items or None


def whole_as_integers(numbers: NDArray[Any]) -> NDArray[Any]:
    """Results hold every number as a float, but Python code counts and indexes with whole ones."""
    if numbers.dtype.kind == "f" and np.all(np.abs(numbers) < 2**53) and np.all(numbers == np.trunc(numbers)):
        return numbers.astype(np.int64)
    return numbers


def offered(side: Side, names: Collection[str]) -> Side:
    """The side loaded so that calls can give it those of `names` that it takes."""
    new = [name for name in dict.fromkeys(names) if name not in (*side.setup.args, *side.setup.varying)]
    return side.variant(varying=(*side.setup.varying, *new)) if new else side
