"""Numbers that a script printed, as outputs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesparity.align.trees import is_text, map_leaves
from bayesparity.align.words import require_same_words, unshared_words
from bayesparity.core.names import from_one, listing, loose, split_index
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SuiteError

if TYPE_CHECKING:
    from bayesparity.tables.stdout import Printed, PrintedNumber, RowNumbers

STDOUT = "stdout"
_INSIDE = 0.999
"""No one value prints as both 0.35 and 0.36, though the ranges that they stand for touch."""


class _Key(str):
    """The name `stdout`, with the labels and layout of the text, which so reach any pairing."""

    printed: "Printed"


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
    """Refuses printed texts whose labels or layouts leave in doubt which numbers are results, or which correspond."""
    keys = [k for one in (reference, port) if isinstance(one, Record) for k in one.names if isinstance(k, _Key)]
    if len(keys) < 2:
        return
    texts = [key.printed for key in keys]
    _require_same_row_numbers(texts, labels)
    _require_same_digits(texts, labels)
    _require_same_layout(texts, labels)
    require_same_words(texts, labels)


def leniencies(reference: Value, port: Value) -> tuple[tuple[tuple[str, ...], tuple[str, ...]], bool]:
    """Of two printed texts: the words that only each has, and whether they number their rows differently."""
    keys = [k for one in (reference, port) if isinstance(one, Record) for k in one.names if isinstance(k, _Key)]
    if len(keys) < 2:
        return ((), ()), False
    mine, theirs = (key.printed for key in keys)
    rows = [[one.numbers for one in text.row_numbers] for text in (mine, theirs)]
    return unshared_words(mine, theirs), all(rows) and rows[0] != rows[1]


def _require_same_row_numbers(texts: Sequence["Printed"], labels: tuple[str, str]) -> None:
    """They may be left off one side, and an index may count from 1 in R and from 0 in Python."""
    r = int(labels[1] == "R")
    in_r, in_python = (list(dict.fromkeys(texts[side].row_numbers)) for side in (r, 1 - r))
    odd = {
        r: [one for one in in_r if not any(_same_rows(one, other) for other in in_python)],
        1 - r: [one for one in in_python if not any(_same_rows(other, one) for other in in_r)],
    }
    are_counts = all(
        one.is_index and one.numbers == tuple(range(first, first + len(one.numbers)))
        for side, first in ((r, 1), (1 - r, 0))
        for one in odd[side]
    )
    # Outside an index they are not repeated for each block of columns, so every one counts, in order.
    clash = [[n for one in text.row_numbers if not one.is_index for n in one.numbers] for text in texts]
    if odd[0] and odd[1] and not are_counts:
        clash = [list(odd[side][0].numbers) for side in (0, 1)]
    if all(clash) and clash[0] != clash[1]:
        first, second = (listing([str(number) for number in one], 4) for one in clash)
        raise SuiteError(
            f"The printed rows begin with {first} in {labels[0]} and with {second} in {labels[1]}. That may be a "
            "result. Number the rows alike on both sides, or name the variables in `outputs`."
        )


def _same_rows(in_r: "RowNumbers", in_python: "RowNumbers") -> bool:
    are_indices = in_r.is_index and in_python.is_index
    shifted = tuple(number + 1 for number in in_python.numbers)
    return in_r.numbers == in_python.numbers or (are_indices and 1 in shifted and in_r.numbers == shifted)


def _require_same_layout(texts: Sequence["Printed"], labels: tuple[str, str]) -> None:
    """Numbers that no name pairs are paired in the order printed, which needs them to be laid out alike."""
    names = [[loose(name) for name in _rows_from_one([one.name for one in text.numbers])] for text in texts]
    if all(all(one) and len(set(one)) == len(one) for one in names):
        return
    advice = "Print them in the same layout on both sides, or name the variables in `outputs`."
    for side in (0, 1):
        if 0 < len(names[1 - side]) - len(names[side]) <= sum(len(one.numbers) for one in texts[side].row_numbers):
            raise SuiteError(
                f"{labels[1 - side]} prints {len(names[1 - side])} numbers, and {labels[side]} {len(names[side])} in "
                f"numbered rows, so it is not clear which are labels and which are results. {advice}"
            )
    shapes = [Counter(shape for shape in text.shapes if min(shape) > 1) for text in texts]
    for a in shapes[0] - shapes[1]:
        for b in shapes[1] - shapes[0]:
            if a[0] * a[1] == b[0] * b[1]:
                raise SuiteError(
                    f"{labels[0]} prints {a[0]} rows of {a[1]} numbers where {labels[1]} prints {b[0]} rows of {b[1]}, "
                    f"so it is not clear which correspond. {advice}"
                )
    if shapes[0] == shapes[1] and not any(text.is_split for text in texts):
        return
    counts = [Counter(one) for one in names]
    mine, theirs = (
        [one for name, one in zip(own, text.numbers, strict=True) if not name or counts[0][name] != counts[1][name]]
        for own, text in zip(names, texts, strict=True)
    )
    if len(mine) == len(theirs) and not _agree(mine, theirs) and _agree(_by_size(mine), _by_size(theirs)):
        raise SuiteError(
            f"{labels[0]} and {labels[1]} print the same numbers in another order and layout, so it is not clear "
            f"which correspond. {advice}"
        )


def _by_size(numbers: Sequence["PrintedNumber"]) -> list["PrintedNumber"]:
    return [numbers[i] for i in np.argsort([one.value for one in numbers])]


def _agree(mine: Sequence["PrintedNumber"], theirs: Sequence["PrintedNumber"]) -> bool:
    a, b = (np.array([one.value for one in side]) for side in (mine, theirs))
    halves = np.nan_to_num([one.half_unit + other.half_unit for one, other in zip(mine, theirs, strict=True)])
    return bool(np.isclose(a, b, 1e-9, halves, equal_nan=True).all())


def _require_same_digits(texts: Sequence["Printed"], labels: tuple[str, str]) -> None:
    prose = [_spelled(text.in_prose) for text in texts]
    rows = [{str(number) for one in text.row_numbers for number in one.numbers} for text in texts]
    # Rows that only count themselves contradict nothing, and neither do those that both sides number.
    keys = [
        [str(n) for one in text.row_numbers if not (_is_counter(one) or all(rows)) for n in one.numbers]
        for text in texts
    ]
    headings = [_spelled([*text.in_headings, *own]) for text, own in zip(texts, keys, strict=True)]
    everything = [{plain for plain, _ in prose[side] + headings[side]} | rows[side] for side in (0, 1)]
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


def _is_counter(rows: "RowNumbers") -> bool:
    first, size = rows.numbers[0], len(rows.numbers)
    return first < 2 and (rows.is_index or size > 1) and rows.numbers == tuple(range(first, first + size))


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
    numbers, key.printed = printed.numbers, printed
    items = list(into.items)
    items[position] = Record(
        _rows_from_one([number.name for number in numbers]),
        tuple(Array(np.array(number.value if field == "value" else _INSIDE * number.half_unit)) for number in numbers),
    )
    return Record(tuple(key if name == STDOUT else name for name in value.names), tuple(items))
