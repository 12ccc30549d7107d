"""Taking a side's value apart and putting it together."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.core.names import OutputName, part_of, plain_label
from bayesparity.core.values import Array, Record, Value

Path = tuple[int, ...]


def labels_of(array: Array) -> tuple[tuple[str, ...] | None, ...]:
    return array.labels or (None,) * array.data.ndim


def is_text(array: Array) -> bool:
    return array.data.dtype.kind in "UTSO"


def as_text(array: Array) -> NDArray[Any]:
    """Numbers as a factor would label them, so that factor(c(1, 2)) equals [1, 2]. Dates and bins in one spelling."""
    if not is_text(array):
        return np.char.mod("%.15g", array.data.real)
    return np.array([plain_label(str(text)) for text in array.data.flat], str).reshape(array.data.shape)


def take(array: Array, axis: int, which: int | Sequence[int]) -> Array:
    """One slice along an axis, which then goes, or several, in the order given."""
    labels = list(labels_of(array))
    if isinstance(which, int):
        del labels[axis]
    elif along := labels[axis]:
        labels[axis] = tuple(along[i] for i in which)
    key = (*[slice(None)] * axis, which if isinstance(which, int) else list(which), ...)
    missing = None if array.missing is None else array.missing[key]
    return Array(array.data[key], missing, tuple(labels))


def squeeze(array: Array) -> Array:
    """Without axes of length 1, which R and NumPy keep and drop by different habits."""
    for axis in reversed(range(array.data.ndim)):
        if array.data.shape[axis] == 1:
            array = take(array, axis, 0)
    return array


def stack(record: Record) -> Value | None:
    """A list of like things as one thing with a new first axis: rows as a matrix, dicts as a dict of vectors."""
    items = [(stack(item) or item) if is_list(item) and isinstance(item, Record) else item for item in record.items]
    arrays = [item for item in items if isinstance(item, Array)]
    records = [item for item in items if isinstance(item, Record)]
    if items and len(arrays) == len(items):
        arrays = [squeeze(array) if array.data.size == 1 else array for array in arrays]
        if len({(array.data.shape, labels_of(array), is_text(array)) for array in arrays}) > 1:
            return None
        masks = [np.zeros(a.data.shape, bool) if a.missing is None else a.missing for a in arrays]
        missing = np.stack(masks) if any(array.missing is not None for array in arrays) else None
        return Array(np.stack([array.data for array in arrays]), missing, (None, *labels_of(arrays[0])))
    if items and len(records) == len(items) and len({item.names for item in records}) == 1 and records[0].names:
        columns = [stack(Record(record.names, column)) for column in zip(*(r.items for r in records), strict=True)]
        if all(columns):
            return Record(records[0].names, tuple(column for column in columns if column))
    return None


def is_list(value: Value) -> bool:
    """Whether it is a record whose items have only their positions."""
    return isinstance(value, Record) and not any(value.names)


def with_row_labels(record: Record) -> Record:
    """A data frame whose columns carry its row names, so that rows are matched by name too."""
    if not record.rows:
        return record
    items = tuple(
        dataclasses.replace(item, labels=(record.rows,)) if isinstance(item, Array) and item.data.ndim == 1 else item
        for item in record.items
    )
    return Record(record.names, items, ())


def only_count(labels: Sequence[str]) -> bool:
    """Whether labels are mere row numbers, such as are left after dropping rows."""
    return all(label.isdigit() for label in labels)


def map_leaves(value: Value, change: Callable[[Path, Array], Value], path: Path = ()) -> Value:
    if isinstance(value, Record):
        items = tuple(map_leaves(item, change, (*path, position)) for position, item in enumerate(value.items))
        return Record(value.names, items, value.rows)
    return change(path, value) if isinstance(value, Array) else value


def leaf_at(value: Value | None, path: Path) -> Array | None:
    for position in path:
        value = value.items[position] if isinstance(value, Record) and position < len(value.items) else None
    return value if isinstance(value, Array) else None


def leaves(value: Value, name: str = "", path: Path = ()) -> Iterator[tuple[Path, str, Array]]:
    """Every array in a value, with its position and its dotted name."""
    if isinstance(value, Array):
        yield path, name, value
    elif isinstance(value, Record):
        name = name or OutputName.of_result(value.names)
        for position, (key, item) in enumerate(zip(value.names, value.items, strict=True)):
            yield from leaves(item, child_name(name, key, position), (*path, position))


def child_name(parent: str, key: str, position: int) -> str:
    if not key:
        return part_of(parent, f"{parent}[{position + 1}]")
    return part_of(parent, f"{parent}.{key}" if parent else key, key)


def without_row_numbers(value: Array | Record) -> Array | Record:
    if isinstance(value, Record):
        return Record(value.names, value.items, ()) if value.rows and only_count(value.rows) else value
    if not value.labels:
        return value
    return dataclasses.replace(value, labels=tuple(None if k and only_count(k) else k for k in labels_of(value)))


def same(first: Value, second: Value) -> bool:
    """Whether two values hold exactly the same arrays."""
    mine, theirs = ([leaf for _, _, leaf in leaves(value)] for value in (first, second))
    return len(mine) == len(theirs) and all(map(same_array, mine, theirs))


def same_array(first: Array, second: Array) -> bool:
    return np.array_equal(first.data, second.data, equal_nan=not (is_text(first) or is_text(second)))
