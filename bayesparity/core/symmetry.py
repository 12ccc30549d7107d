"""One fixed form for outputs that are defined only up to their columns' signs, or up to the order of their labels.

Each side's result is put in that form by itself, so it serves single values and each of many draws alike.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesparity.core.names import loose, split_index
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SuiteError

UpTo = Mapping[str, str]
"""By output: "sign" or "permutation", and then BY_DRAW once its first axes are known to hold draws."""
BY_DRAW = " in each draw"
_FEWEST_DRAWS = 20
_RESULT = "result"


def canonical(value: Value, up_to: UpTo, label: str) -> Value:
    """All the outputs that are up to "permutation" share one, which sorts the first of them along its last axis."""
    arrays = {name: _read(value, name, label) for name in up_to}
    permuted = [name for name in up_to if up_to[name].startswith("permutation")]
    draws = {name: _draws(array) if up_to[name].endswith(BY_DRAW) else () for name, array in arrays.items()}
    changed = {name: _signed(array, len(draws[name])) for name, array in arrays.items() if name not in permuted}
    if permuted:
        key = arrays[permuted[0]]
        shape = *draws[permuted[0]][: key.ndim - 1], -1, key.shape[-1]
        alike = np.concatenate(
            [arrays[name].reshape(shape) for name in permuted if arrays[name].shape == key.shape], -2
        )
        order = np.lexsort(np.moveaxis(alike, -2, 0)[::-1].astype(np.float32), axis=-1)
        changed |= {name: _in_order(arrays[name], order, name, label) for name in permuted}
    for name, data in changed.items():
        value = _written(value, name, data, is_permuted=name in permuted)
    return value


def _draws(array: Any) -> tuple[int, ...]:
    """The shape of its chains and draws: up to its longest axis."""
    return tuple(array.shape[: 1 + int(np.argmax(array.shape))])


def _signed(array: Any, draw_axes: int) -> Any:
    """With the first of each column's largest elements positive."""
    if draw_axes == array.ndim:
        return np.abs(array)
    axis = max(array.ndim - 2, draw_axes)
    sizes = np.nan_to_num(np.abs(array))
    first = (sizes >= (1 - 1e-6) * sizes.max(axis, keepdims=True, initial=0)).argmax(axis, keepdims=True)
    return array * np.where(np.take_along_axis(array, first, axis) < 0, -1.0, 1.0)


def _in_order(array: Any, order: Any, name: str, label: str) -> Any:
    *leading, count = order.shape
    # An axis before a long one may be the chains.
    first = len(_draws(array)) if not leading and max(array.shape[:-1], default=0) >= _FEWEST_DRAWS else len(leading)
    axes = [axis for axis in range(first, array.ndim) if array.shape[axis] == count]
    axes = axes or [axis for axis in range(len(leading), array.ndim) if array.shape[axis] == count]
    if list(array.shape[: len(leading)]) != leading or len(axes) != 1:
        raise SuiteError(
            f"`up_to` cannot tell which axis of {label}'s {name}, shaped {array.shape}, has {count} labels."
        )
    shape = [*leading, *(count if axis in axes else 1 for axis in range(len(leading), array.ndim))]
    return np.take_along_axis(array, order.reshape(shape), axes[0])


def _places(value: Value, name: str) -> list[int]:
    """Of the item of that name, or of the columns `name[1]`, `name[2]` and so on."""
    names = value.names if isinstance(value, Record) else (getattr(value, "labels", ()) or [None])[-1] or ()
    return [at for at, own in enumerate(names) if loose(split_index(own)[0]) == loose(name)]


def _read(value: Value, name: str, label: str) -> Any:
    places = _places(value, name)
    parts = (
        [value.items[at] for at in places] if isinstance(value, Record) else [value] * (bool(places) or name == _RESULT)
    )
    arrays = [part.data for part in parts if isinstance(part, Array) and part.data.dtype.kind == "f" and part.data.size]
    if not arrays or len(arrays) < len(parts):
        raise SuiteError(f"`up_to` names {name}, which is not an array of numbers among {label}'s outputs.")
    if isinstance(value, Array):
        return value.data[..., places] if places else np.atleast_1d(value.data)
    return np.stack(arrays, axis=-1) if len(arrays) > 1 else np.atleast_1d(arrays[0])


def _written(value: Value, name: str, data: Any, is_permuted: bool) -> Value:
    places = _places(value, name)
    if isinstance(value, Record):
        items = list(value.items)
        for at, part in zip(places, np.moveaxis(data, -1, 0) if len(places) > 1 else [data], strict=True):
            items[at] = _replaced(items[at], part, is_permuted)
        return dataclasses.replace(value, items=tuple(items))
    assert isinstance(value, Array)
    if not places:
        return _replaced(value, data, is_permuted)
    whole = value.data.copy()
    whole[..., places] = data
    return dataclasses.replace(value, data=whole)


def _replaced(array: Any, data: Any, is_permuted: bool) -> Array:
    changes: dict[str, Any] = {"labels": (), "missing": None} if is_permuted else {}
    changed: Array = dataclasses.replace(array, data=data.reshape(array.data.shape), **changes)
    return changed
