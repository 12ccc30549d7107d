"""Numbers that a script printed, as outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesparity.align.trees import is_text, map_leaves
from bayesparity.core.names import from_one, listing, loose, split_index
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SuiteError

STDOUT = "stdout"
_INSIDE = 0.999
"""No one value prints as both 0.35 and 0.36, though the ranges that they stand for touch."""


class _Key(str):
    """The name `stdout`, with the digits and flags that were read as labels, which so reach any pairing."""

    in_prose: Sequence[str] = ()
    in_headings: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Digits:
    """How far printing may have moved each element of an output."""

    seven: Any
    """R prints 7 digits and drops trailing zeros, so its number is this exact unless its code rounded it."""
    reference: Any
    """The most, if its code did."""
    port: Any
    """The most."""
    shown: Any
    """The same, or 0 where nothing shows that the port rounded: 0.5 or 12 may well be all there is of its number."""

    @classmethod
    def of(cls, reference: Any, port: Any, halves: tuple[Any, Any]) -> "Digits":
        """From the numbers, and half of the last digit printed of each."""
        with np.errstate(all="ignore"):
            seven = np.fmin(halves[0], 4.995e-7 * 10 ** np.floor(np.log10(np.abs(reference))))
            is_short = (halves[1] > np.abs(port) / 20) | ((port % 1 == 0) & (halves[1] > 0.01))
            shown = halves[1] * ~((halves[1] > halves[0]) & is_short)
            return cls(seven, _widest(reference, port, halves[0]), _widest(port, reference, halves[1]), shown)

    @property
    def certain(self) -> Any:
        """A gap that printing alone accounts for."""
        return self.seven + self.shown


def _widest(number: Any, other: Any, half: Any) -> Any:
    """Beside a fraction, a printed whole number may have been rounded, at its last digit that is not 0."""
    zeros = sum(number % 10.0**power == 0 for power in range(1, 16))
    return np.where((half > 0) & (number % 1 == 0) & (number != 0) & (other % 1 > 0), 10.0**zeros / 2, half)


def require_same_labels(reference: Value, port: Value, labels: tuple[str, str]) -> None:
    """Refuses printed texts whose labels hold other digits or flags, since those may be results."""
    keys = [k for one in (reference, port) if isinstance(one, Record) for k in one.names if isinstance(k, _Key)]
    if len(keys) < 2:
        return
    prose = [_spelled(key.in_prose) for key in keys]
    headings = [_spelled(key.in_headings) for key in keys]
    everything = [{plain for plain, _ in prose[side] + headings[side]} for side in (0, 1)]
    # Headings may be left off, or written out as prose. They only must not contradict the other side's.
    odd = [[text for plain, text in headings[side] if plain not in everything[1 - side]] for side in (0, 1)]
    if not all(odd):
        if [plain for plain, _ in prose[0]] == [plain for plain, _ in prose[1]]:
            return
        above = [{plain for plain, _ in one} for one in headings]
        own = [[one for one in prose[side] if one[0] not in above[1 - side]] for side in (0, 1)]
        alike = next((i for i, (a, b) in enumerate(zip(*own, strict=False)) if a[0] != b[0]), min(map(len, own)))
        odd = [[text for _, text in one[alike:]] for one in own]
    if any(odd):
        first, second = (listing(one, 3) or "nothing" for one in odd)
        raise SuiteError(
            f"In the words around the printed numbers, {labels[0]} has {first} where {labels[1]} has {second}. "
            "That may be a result. Print the same labels on both sides, or name the variables in `outputs`."
        )


def _spelled(texts: Sequence[str]) -> list[tuple[str, str]]:
    """Each text after a spelling that both languages share."""
    plain = [str(split_index(one)[1] or loose(one.replace(" ", "").replace("−", "-"))) for one in from_one(texts)]
    return list(zip(plain, texts, strict=True))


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
    from bayesparity.tables.stdout import read_printed

    assert isinstance(value, Record) and isinstance(into, Record)
    text = value.items[position]
    assert isinstance(text, Array)
    printed, key = read_printed(str(text.data)), _Key(STDOUT)
    numbers, key.in_prose, key.in_headings = printed.numbers, printed.in_prose, printed.in_headings
    items = list(into.items)
    items[position] = Record(
        _rows_from_one([number.name for number in numbers]),
        tuple(Array(np.array(number.value if field == "value" else _INSIDE * number.half_unit)) for number in numbers),
    )
    return Record(tuple(key if name == STDOUT else name for name in value.names), tuple(items))
