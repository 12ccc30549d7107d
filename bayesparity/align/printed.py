"""Numbers that a script printed, as outputs."""

import numpy as np

from bayesparity.align.trees import is_text, map_leaves
from bayesparity.core.values import Array, Record, Value

STDOUT = "stdout"
_INSIDE = 0.999
"""No one value prints as both 0.35 and 0.36, though the ranges that they stand for touch."""


def has_printed(value: Value) -> bool:
    return _position(value) is not None


def with_printed_numbers(value: Value) -> Value:
    """The value with its printed text, if any, replaced by the numbers in it."""
    return _replaced(value, value, "value")


def printing_error(value: Value) -> Value:
    """Shaped like `with_printed_numbers(value)`: half of each printed number's last digit, and 0 elsewhere."""
    zeros = map_leaves(value, lambda _, leaf: Array(np.zeros(leaf.data.shape), labels=leaf.labels))
    return _replaced(value, zeros, "half_unit")


def _position(value: Value) -> int | None:
    if isinstance(value, Record) and STDOUT in value.names:
        item = value.items[value.names.index(STDOUT)]
        if isinstance(item, Array) and is_text(item) and item.data.ndim == 0:
            return value.names.index(STDOUT)
    return None


def _rows_from_one(names: list[str]) -> tuple[str, ...]:
    """pandas numbers the rows that it prints from 0, and R from 1."""
    cells = [name.partition("/") for name in names]
    from_zero = {column for row, _, column in cells if row == "0" and column}
    return tuple(
        f"{int(row) + 1}/{column}" if column in from_zero and row.isdecimal() else name
        for name, (row, _, column) in zip(names, cells, strict=True)
    )


def _replaced(value: Value, into: Value, field: str) -> Value:
    if (position := _position(value)) is None:
        return into
    from bayesparity.tables import parse_printed_numbers

    assert isinstance(value, Record) and isinstance(into, Record)
    text = value.items[position]
    assert isinstance(text, Array)
    numbers = parse_printed_numbers(str(text.data))
    items = list(into.items)
    items[position] = Record(
        _rows_from_one([number.name for number in numbers]),
        tuple(Array(np.array(number.value if field == "value" else _INSIDE * number.half_unit)) for number in numbers),
    )
    return Record(value.names, tuple(items))
