"""Pairing the outputs of two sides: by name, and by position only where a side has no names."""

import itertools
import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bayesparity.align.frames import keyed_like
from bayesparity.align.printed import STDOUT, require_same_labels
from bayesparity.align.trees import (
    as_text,
    child_name,
    is_list,
    is_text,
    labels_of,
    only_count,
    squeeze,
    stack,
    take,
    with_row_labels,
    without_row_numbers,
)
from bayesparity.core.check import Matching
from bayesparity.core.names import (
    OutputName,
    also_called,
    indexed,
    listing,
    loose,
    match_names,
    meanings,
    names_for,
    part_of,
    require_one_meaning,
    split_index,
)
from bayesparity.core.values import Array, Law, Opaque, Record, Value
from bayesparity.errors import SuiteError

RESULT = "result"
_MOST_KEYS = 4
_EMPTY = Array(np.empty(0))
_NONE = Array(np.array(np.nan), np.array(True))
"""Python's None, where it stands for a single NA."""


@dataclass(frozen=True, eq=False)
class Pair:
    """One output on both sides, without axes of length 1. The shapes can differ, which is for the check to judge."""

    name: str
    reference: Array
    port: Array


@dataclass(frozen=True, eq=False)
class _Item:
    key: str
    name: str
    value: Value


class Unmatched(SuiteError):
    """Outputs that only one side has."""

    mine: Sequence[_Item] = ()
    theirs: Sequence[_Item] = ()


def pair_outputs(
    reference: Value,
    port: Value,
    matching: Matching,
    labels: tuple[str, str] = ("R", "Python"),
    spare: list[str] | None = None,
    named: Sequence[str] = (),
) -> list[Pair]:
    """Raises SuiteError for an output that is on one side only and that `ignore` does not name.

    With `spare`, outputs that only the port has are listed there instead. An array is paired element by element
    if one of its elements is `named`.
    """
    root = OutputName.of_result([*_outermost(reference), *_outermost(port)])
    if STDOUT not in matching.ignore:
        require_same_labels(reference, port, labels)
    pairer = _Pairer(matching, labels, spare, named)
    pairs = list(pairer.pair(root, reference, port))
    for key in matching.ignore:
        # What only one side has could not have been compared anyway.
        if meanings(key, pairer.left_out):
            require_one_meaning("ignore", key, [*pairer.left_out, *pairer.one_sided])
    return pairs


def _outermost(value: Value) -> Sequence[str]:
    if isinstance(value, Array):
        return (value.labels and value.labels[-1]) or ()
    return value.names if isinstance(value, Record) else ()


def is_ignored(name: str, ignore: tuple[str, ...]) -> bool:
    return any(one in ignore for one in names_for(name))


def _has_row_labels(value: Array | Record) -> bool:
    return (
        bool(value.rows or (value.rows is None and all(value.names)))
        if isinstance(value, Record)
        else any(value.labels)
    )


def _in_order(name: str, mine: Sequence[str], theirs: Sequence[str], labels: tuple[str, str]) -> list[int]:
    """The port's place for each of the reference's items, where some names are blank or repeat.

    A name that both sides have equally often pairs in order. The rest pair by position, unless their names clash.
    """
    left, right = ([loose(key) for key in keys] for keys in (mine, theirs))
    counts = Counter(left), Counter(right)
    left, right = ([key if counts[0][key] == counts[1][key] else "" for key in keys] for keys in (left, right))
    places: dict[str, deque[int]] = defaultdict(deque)
    for place, key in enumerate(right):
        places[key].append(place)
    order = [places[key].popleft() for key in left]
    # The words around a printed number are prose, which two right scripts need not share.
    for key, own, place in zip(left, mine, order, strict=True) if name != STDOUT else ():
        if not key and own and theirs[place]:
            raise SuiteError(
                f"{name or 'The result'} has {_quoted(own)} in {labels[0]} where it has {_quoted(theirs[place])} in "
                f"{labels[1]}. Give both sides the same labels, or take them off one side."
            )
    return order


def _rows_alike(name: str, reference: Record, port: Record, rename: Mapping[str, str]) -> Record:
    """The port's frame in the reference's order of rows, where both are sorted by the same keys."""
    matched = match_names(reference.names, port.names, rename)
    columns = [
        [one for one in frame.items if isinstance(one, Array) and one.data.ndim == 1] for frame in (reference, port)
    ]
    if not matched or [len(one) for one in columns] != [len(reference.items), len(port.items)]:
        return port
    # Runs of consecutive numbers are how a frame of draws is numbered for pairing.
    if all(not is_text(one) and (np.diff(one.data.real) == 1).all() for one in columns[0]):
        return port
    both = {reference.names[i]: (columns[0][i], columns[1][j]) for i, j in matched.items()}
    if all(a.data.shape != b.data.shape or _is_close(a, b) for a, b in both.values()):
        return port
    texts = {key: [_as_keys(one) for one in pair] for key, pair in both.items()}
    shared = [key for key, (mine, theirs) in texts.items() if Counter(mine) == Counter(theirs)]
    if all(texts[key][0] == texts[key][1] for key in shared):
        return port

    def rows(keys: Sequence[str], side: int) -> list[tuple[str, ...]]:
        return list(zip(*(texts[key][side] for key in keys), strict=True))

    labels = [key for key in shared if _may_label(both[key][0])][:_MOST_KEYS]
    for keys in (one for count in range(1, len(labels) + 1) for one in itertools.combinations(labels, count)):
        places = {row: place for place, row in enumerate(rows(keys, 1))}
        if len(places) == len(texts[keys[0]][1]) and places.keys() == set(rows(keys, 0)):
            order = [places[row] for row in rows(keys, 0)]
            # R sorts text by its locale or by a factor's levels, so an order of names is no result unless it ranks.
            steps = [np.diff(mine.data.real) for mine, _ in both.values() if not is_text(mine)]
            is_ranked = any((one >= 0).all() or (one <= 0).all() for one in steps if one.any())
            by_name = not is_ranked and all(is_text(both[key][0]) for key in keys)
            if by_name or all(_is_sorted([both[key][side] for key in keys]) for side in (0, 1)):
                return Record(port.names, tuple(take(column, 0, order) for column in columns[1]), ())
    if len(shared) == len(both) > 1 and Counter(rows(shared, 0)) == Counter(rows(shared, 1)):
        raise SuiteError(
            f"{name or 'The result'} has the same rows on both sides in another order, which may be a result. "
            "If it is not, give both sides one order."
        )
    return port


def _is_close(first: Array, second: Array) -> bool:
    if is_text(first) or is_text(second):
        return bool(np.array_equal(first.data, second.data))
    return bool(np.allclose(first.data.real, second.data.real, 1e-7, 0, equal_nan=True))


def _as_keys(column: Array) -> list[str]:
    return list((as_text(column) if is_text(column) else np.char.mod("%.7g", column.data.real + 0.0)).tolist())


def _may_label(column: Array) -> bool:
    """Text, whole numbers, or numbers that repeat, as doses and the points of a grid do."""
    return is_text(column) or not (column.data.real % 1).any() or len(np.unique(column.data.real)) < len(column.data)


def _require_orientation(name: str, table: Array | Record, other: Array | Record, labels: Sequence[str]) -> None:
    """A list's items could be either the rows or the columns of a table that has the same labels on both."""
    if isinstance(table, Array) and _is_crossed(table, other):
        raise SuiteError(
            f"{name or 'The result'} is square, with names on its rows on one side and on its columns on the other, "
            "so it may be transposed. Name the same axis on both sides."
        )
    if not isinstance(other, Record) or other.rows is not None or not all(other.names):
        return
    if isinstance(table, Array):
        axes, columns = labels_of(table), [table]
    else:
        axes, columns = (table.rows, table.names), [one for one in table.items if isinstance(one, Array)]
    if len(axes) != 2 or not (axes[0] and axes[1]) or not columns or any(map(is_text, columns)):
        return
    order, size = match_names(axes[0], axes[1], {}), len(axes[0])
    if len(order) == size == len(axes[1]) and match_names(axes[0], other.names, {}):
        numbers = np.column_stack([one.data for one in columns])[:, list(order.values())]
        if not np.allclose(numbers, numbers.T, 1e-9, 1e-12 * np.abs(np.nan_to_num(numbers)).max(), equal_nan=True):
            raise SuiteError(
                f"{name or 'The result'} is a table in {labels[0]} with the same labels on its rows and columns, so "
                f"{labels[1]}'s items could be either. Return a matrix or a data frame from both sides."
            )


def _is_crossed(table: Array, other: Array | Record) -> bool:
    """Whether a square matrix has its only names on one axis, and the other side's table has them on the other."""
    theirs = labels_of(other) if isinstance(other, Array) else () if other.rows is None else (other.rows, other.names)
    if table.data.ndim != 2 or len(theirs) != 2 or len(set(table.data.shape)) > 1 or is_text(table):
        return False
    mine = labels_of(table)
    return not np.allclose(table.data, table.data.T, 1e-9, 0, equal_nan=True) and any(
        match_names(mine[axis] or (), theirs[1 - axis] or (), {})
        and not mine[1 - axis]
        and only_count(theirs[axis] or ())
        for axis in (0, 1)
    )


def _is_sorted(keys: Sequence[Array]) -> bool:
    """Rows that are sorted by their keys, whichever comes first, say nothing by their order."""
    columns = [key.data if is_text(key) else key.data.real for key in keys]
    return any((np.diff(np.lexsort(some)) == 1).all() for some in itertools.permutations(columns))


def _element_names(name: str, reference: Array, port: Array) -> Iterator[tuple[tuple[int, ...], str]]:
    """Each element goes by its labels, and by its position unless that is another's label."""
    axes = [own or other for own, other in zip(labels_of(reference), labels_of(port), strict=True)]
    by_label = {
        index: [keys[i] if keys and keys[i] else i + 1 for keys, i in zip(axes, index, strict=True)]
        for index in np.ndindex(reference.data.shape)
    }
    taken = {indexed(name, where) for where in by_label.values()}
    for index, where in by_label.items():
        key = where[0] if len(where) == 1 and isinstance(where[0], str) else ""
        position = indexed(name, [i + 1 for i in index])
        others = [*([] if position in taken else [position]), *([child_name(name, key, 0)] if key else [])]
        others += [] if name else [indexed(RESULT, where)]
        yield index, also_called(part_of(name, indexed(name, where) if name or not key else key, key), others)


class _Pairer:
    def __init__(
        self, matching: Matching, labels: tuple[str, str], spare: list[str] | None, named: Sequence[str]
    ) -> None:
        self.spare, self.named = spare, (*named, *matching.ignore)
        self.rename, self.ignore, self.labels = matching.rename, matching.ignore, labels
        self.derived_from = set(map(loose, matching.derived_from))
        self.left_out: list[str] = []
        self.one_sided: list[str] = []

    def pair(self, name: str, reference: Value, port: Value) -> Iterator[Pair]:
        if name and is_ignored(name, self.ignore):
            self.left_out.append(name)
        else:
            yield from self._pair(name, reference, port)

    def _pair(self, name: str, reference: Value, port: Value) -> Iterator[Pair]:
        reference, port = self._plain(name, reference, 0), self._plain(name, port, 1)
        _require_orientation(name, reference, port, self.labels)
        _require_orientation(name, port, reference, self.labels[::-1])
        reference, port = keyed_like(reference, port), keyed_like(port, reference)
        # Whole numbers are labels where the other side has labels too. Otherwise they are what filtering leaves.
        if not _has_row_labels(reference):
            port = without_row_numbers(port)
        elif isinstance(reference, Record) and not _has_row_labels(port):
            reference = without_row_numbers(reference)
        if isinstance(reference, Record) and isinstance(port, Record) and reference.rows == port.rows == ():
            port = _rows_alike(name, reference, port, self.rename)
        reference, port = (with_row_labels(one) if isinstance(one, Record) else one for one in (reference, port))
        if port is _EMPTY and isinstance(reference, Array) and reference.data.size == 1:
            port = _NONE
        reference, port = self._by_columns(reference, port), self._by_columns(port, reference)
        if isinstance(reference, Array) and isinstance(port, Array):
            yield from self._arrays(name, reference, port)
            return
        mine, theirs = self._named(name, reference, port), self._named(name, port, reference)
        if mine and theirs:
            yield from self._by_name(name, mine, theirs)
        else:
            yield from self._by_position(name, reference, port)

    def _plain(self, name: str, value: Value, side: int) -> Array | Record:
        if isinstance(value, Opaque | Law):
            what = value.description if isinstance(value, Opaque) else "a distribution object"
            fix = f'Add ignore = ["{name}"].' if name else "Pick out the numbers with `r_code` or `python_code`."
            raise SuiteError(f"{self.labels[side]}'s {name or RESULT} is {what}, which cannot be compared. {fix}")
        if isinstance(value, Record):
            return value if value.items else _EMPTY
        return value

    def _by_columns(self, value: Array | Record, other: Array | Record) -> Array | Record:
        """A list of rows that have names, as the columns that the other side names."""
        if isinstance(value, Record) and is_list(value) and not is_list(other) and isinstance(value.items[0], Record):
            columns = stack(value)
            wanted = [item.key for item in self._named("", other, value.items[0])]
            if isinstance(columns, Record) and match_names(columns.names, wanted, self.rename):
                return columns
        return value

    def _arrays(self, name: str, reference: Array, port: Array) -> Iterator[Pair]:
        mine, theirs = self._named(name, reference, port), self._named(name, port, reference)
        if mine and theirs and self._same_axis(reference, port):
            if reference.data.ndim > 1 or [item.key for item in mine] != [item.key for item in theirs] or not name:
                yield from self._by_name(name, mine, theirs)
                return
        elif not name and (mine or theirs) and squeeze(reference).data.shape == squeeze(port).data.shape:
            # The names of a bare result's columns are the names of its outputs.
            named = reference if mine else port
            axis = self._label_axis(squeeze(named), _EMPTY)
            if axis is not None:
                for i, key in enumerate(labels_of(squeeze(named))[axis] or ()):
                    yield from self.pair(
                        child_name(name, key, i), take(squeeze(reference), axis, i), take(squeeze(port), axis, i)
                    )
                return
            name = (mine or theirs)[0].key
        elif mine or theirs:
            reference, port = self._without_ignored(name, reference, port)
        reference, port = squeeze(reference), squeeze(port)
        for axis in range(port.data.ndim) if reference.data.shape == port.data.shape else ():
            own, other = labels_of(reference)[axis], labels_of(port)[axis]
            if own and other and own != other:
                port = take(port, axis, _in_order(name, own, other, self.labels))
        if (
            reference.data.ndim
            and reference.data.shape == port.data.shape
            and self._may_name_part(name, reference, port)
        ):
            elements = list(_element_names(name, reference, port))
            if any(set(self.named).intersection(names_for(one)) - set(names_for(name)) for _, one in elements):
                for index, element in elements:
                    if is_ignored(element, self.ignore):
                        self.left_out.append(element)
                    else:
                        yield Pair(element, _at(reference, index), _at(port, index))
                return
        yield Pair(name or RESULT, reference, port)

    def _may_name_part(self, name: str, *arrays: Array) -> bool:
        """Spares naming every element of a long array."""
        labels = [label for array in arrays for keys in array.labels for label in keys or ()]
        return any(f"{name}[" in key or any(label in key for label in labels) for key in self.named)

    def _drops(self, name: str, key: str, position: int) -> bool:
        return any(is_ignored(child_name(name, one, position), self.ignore) for one in (key, ""))

    def _without_ignored(self, name: str, reference: Array, port: Array) -> tuple[Array, Array]:
        def trimmed(array: Array) -> Array:
            for key in self.ignore:
                if sum(key in (keys or ()) for keys in labels_of(array)) > 1:
                    raise SuiteError(f"In `ignore`, {key} could mean a row or a column of {name or RESULT}.")
            for axis, keys in enumerate(labels_of(array)):
                if keys and any(self._drops(name, key, i) for i, key in enumerate(keys)):
                    array = take(array, axis, [i for i, key in enumerate(keys) if not self._drops(name, key, i)])
            return array

        alike = squeeze(reference).data.shape == squeeze(port).data.shape
        return (reference, port) if alike else (trimmed(reference), trimmed(port))

    def _same_axis(self, reference: Array, port: Array) -> bool:
        """False where one side names only its rows and the other only its columns, and they share no name."""
        mine, theirs = self._label_axis(reference, port), self._label_axis(port, reference)
        assert mine is not None and theirs is not None
        if match_names(labels_of(reference)[mine] or (), labels_of(port)[theirs] or (), self.rename):
            return True
        return reference.data.ndim != port.data.ndim or mine == theirs

    def _label_axis(self, array: Array, other: Array | Record) -> int | None:
        """The axis whose labels best match the other side's names; between equals, the last."""
        wanted = other.names if isinstance(other, Record) else [k for keys in labels_of(other) for k in keys or ()]
        scores = [
            (len(match_names(keys, list(dict.fromkeys(wanted)), self.rename)) > 0, axis)
            for axis, keys in enumerate(labels_of(array))
            if keys and all(keys) and len(set(keys)) == len(keys)
        ]
        return max(scores)[1] if scores else None

    def _named(self, name: str, value: Value, other: Array | Record) -> list[_Item]:
        """The parts of a value that have names, or nothing where any part lacks one of its own."""
        if isinstance(value, Record):
            value, is_table = with_row_labels(value), value.rows is not None
            if not all(value.names) or len(set(value.names)) < len(value.names):
                return []
            return [
                _Item(k, part_of(name, child_name(name, k, 0), k, is_table), item)
                for k, item in zip(value.names, value.items, strict=True)
            ]
        if not isinstance(value, Array) or (axis := self._label_axis(value, other)) is None:
            return []
        keys = labels_of(value)[axis] or ()
        return [
            _Item(
                key,
                part_of(name, indexed(name, [key]) if name else key, key, value.data.ndim > 1),
                take(value, axis, i),
            )
            for i, key in enumerate(keys)
        ]

    def _by_name(self, name: str, mine: list[_Item], theirs: list[_Item]) -> Iterator[Pair]:
        own: set[str] = set()
        has_pairs = bool(name) and name != STDOUT
        while True:
            own.update(one for item in mine for one in names_for(item.name))
            # `rename` may give an output its full name, as our own messages do.
            keys = {str(item.name): item.key for item in (*mine, *theirs)}
            rename = {**{keys[a]: keys[b] for a, b in self.rename.items() if a in keys and b in keys}, **self.rename}
            matched = match_names([item.key for item in mine], [item.key for item in theirs], rename)
            for i, j in matched.items():
                # The reference's names come first: where the port counts from 0, its beta[2] is another output.
                both = also_called(mine[i].name, (one for one in names_for(theirs[j].name) if one not in own))
                if self.rename.get(mine[i].key) == theirs[j].key and any(it.key == mine[i].key for it in theirs):
                    # Here `ignore` means the port's own output of that name, which `rename` has passed over.
                    yield from self._pair(both, mine[i].value, theirs[j].value)
                else:
                    yield from self.pair(both, mine[i].value, theirs[j].value)
            taken, has_pairs = set(matched.values()), has_pairs or bool(matched)
            # An element stays for now, since its array may yet be opened on the other side.
            mine = [it for i, it in enumerate(mine) if i not in matched and ("[" in it.key or self._keeps(it))]
            theirs = [it for j, it in enumerate(theirs) if j not in taken and ("[" in it.key or self._keeps(it))]
            opened = self._opened(mine, theirs), self._opened(theirs, mine)
            if opened == (mine, theirs):
                break
            mine, theirs = opened
        mine, theirs = ([it for it in its if self._keeps(it) and not self._is_input(it)] for its in (mine, theirs))
        if self.spare is not None and not mine:
            self.spare += [item.name for item in theirs]
        elif mine or theirs:
            error = Unmatched(self._unmatched([item.name for item in mine], [item.name for item in theirs], has_pairs))
            error.mine, error.theirs = mine, theirs
            raise error

    def _is_input(self, unpaired: _Item) -> bool:
        return any(loose(one) in self.derived_from for one in (unpaired.key, unpaired.key.partition("[")[0]))

    def _keeps(self, unpaired: _Item) -> bool:
        if ignored := is_ignored(unpaired.name, self.ignore):
            self.one_sided.append(unpaired.name)
        return not ignored

    def _opened(self, items: list[_Item], others: list[_Item]) -> list[_Item]:
        """The items, with any whose parts the other side holds under their own names replaced by those parts."""
        keys = [other.key for other in others]
        wanted = Record(tuple(keys), ())
        depths = {loose(base): len(index) for base, index in map(split_index, [*keys, *self._renamed()]) if index}
        opened: list[_Item] = []
        for item in items:
            parts = self._named(item.name, item.value, wanted)
            bases = [self.rename.get(item.key, item.key), *(k for k, v in self.rename.items() if v == item.key)]
            base = next((base for base in (item.key, *bases) if loose(base) in depths), None)
            if match_names([part.key for part in parts], keys, self.rename):
                opened += parts
            elif match_names(full := [indexed(item.key, [part.key]) for part in parts], keys, self.rename):
                opened += [_Item(key, part.name, part.value) for key, part in zip(full, parts, strict=True)]
            elif base is not None and isinstance(item.value, Array) and item.value.data.ndim >= depths[loose(base)]:
                opened += _elements(item, base, depths[loose(base)])
            elif base is not None and isinstance(item.value, Array) and item.value.data.ndim == 0:
                opened.append(_Item(indexed(base, [1] * depths[loose(base)]), item.name, item.value))
            else:
                opened.append(item)
        return opened

    def _renamed(self) -> list[str]:
        return [*self.rename, *self.rename.values()]

    def _by_position(self, name: str, reference: Array | Record, port: Array | Record) -> Iterator[Pair]:
        if isinstance(reference, Record) and isinstance(port, Record) and len(reference.items) == len(port.items):
            for i, j in enumerate(_in_order(name, reference.names, port.names, self.labels)):
                if not self._drops(name, port.names[j], j):
                    part = child_name(name, reference.names[i] or port.names[j], i)
                    yield from self.pair(part, reference.items[i], port.items[j])
            return
        sides = [reference, port]
        for side, value in enumerate(sides):
            if (changed := self._towards(name, value, sides[1 - side])) is not None:
                inner, replacement = changed
                yield from self.pair(inner, *((replacement, port) if side == 0 else (reference, replacement)))
                return
        mine_names, their_names = (
            [child_name(name, key, i) for i, key in enumerate(value.names)]
            if isinstance(value, Record)
            else [f"one array of shape {value.data.shape}"]
            for value in sides
        )
        raise SuiteError(
            f"{name or 'The result'} cannot be matched by position: {self.labels[0]} has {listing(mine_names)}, and "
            f"{self.labels[1]} has {listing(their_names)}. Name the outputs on both sides, or `ignore` the extra ones."
        )

    def _towards(self, name: str, value: Array | Record, other: Array | Record) -> tuple[str, Value] | None:
        """The value in a form closer to the other side's, if there is one."""
        if isinstance(value, Array):
            if isinstance(other, Record) and len(other.items) > 1 and not (is_list(other) and stack(other)):
                parts = _cut(name, value, other)
                return None if parts is None else (name, parts)
            return None
        kept = [i for i, key in enumerate(value.names) if not self._drops(name, key, i)]
        if len(kept) < len(value.items):
            names = tuple(value.names[i] for i in kept)
            if all(names) or kept == list(range(len(kept))):
                return name, Record(names, tuple(value.items[i] for i in kept), value.rows)
        if len(kept) == 1:
            key = value.names[kept[0]]
            return child_name(name, key, 0) if key and isinstance(other, Array) else name, value.items[kept[0]]
        stacked = stack(value) if is_list(value) else None
        return None if stacked is None else (name, stacked)

    def _unmatched(self, mine: list[str], theirs: list[str], has_pairs: bool) -> str:
        lists = [
            f"only {label} returns {listing(names)}"
            for label, names in zip(self.labels, (mine, theirs), strict=True)
            if names
        ]
        # Leaving such labels out would pair the rest wrongly.
        if mine and theirs and all(re.fullmatch(r"(.*\[)?\d+\]?", name) for name in (*mine, *theirs)):
            return (
                f"The labels do not match: {', and '.join(lists)}. If they only number the rows, as R does from 1 and "
                "pandas from 0, take them off one side."
            )
        if mine and theirs and not has_pairs:
            return (
                f"The outputs do not match: {', and '.join(lists)}. If they are the same, pair them with rename = "
                '{ r_name = "python_name" }; if one follows from others, compute it with `derive`.'
            )
        ignoring = "ignore = [" + ", ".join(_quoted(name) for name in (mine + theirs)[:6]) + "]"
        advice = "Leave"
        if mine and theirs:
            advice = (
                'If some are the same, pair them with rename = { r_name = "python_name" }; if one follows from others, '
                "compute it with `derive`; or leave"
            )
        return f"The outputs do not match: {', and '.join(lists)}. {advice} them out with {ignoring}."


def _at(array: Array, index: tuple[int, ...]) -> Array:
    for i in index:
        array = take(array, 0, i)
    return array


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _elements(item: _Item, base: str, depth: int) -> list[_Item]:
    """An array's slices along its last axes, named as BUGS and Stan name them."""
    assert isinstance(item.value, Array)
    first = item.value.data.ndim - depth
    parts = []
    for index in np.ndindex(item.value.data.shape[first:]):
        part = item.value
        for i in index:
            part = take(part, first, i)
        counted = [i + 1 for i in index]
        parts.append(_Item(indexed(base, counted), indexed(item.name, counted), part))
    return parts


def _cut(name: str, array: Array, like: Record) -> Record | None:
    """An array without names, cut into parts shaped like a record's items."""
    array = squeeze(array)
    shapes = [squeeze(item).data.shape for item in like.items if isinstance(item, Array)]
    shape, unnamed = array.data.shape, ("",) * len(shapes)
    if len(shapes) < len(like.items) or not shape:
        return None
    fits = [axis for axis in range(len(shape)) if shape[axis] == len(shapes)]
    exact = [axis for axis in fits if set(shapes) == {shape[:axis] + shape[axis + 1 :]}]
    if len(exact) > 1 and like.rows is None:
        raise SuiteError(
            f"{name or 'The result'} is a square array on one side and a list on the other, so it is not clear whether "
            "its rows or its columns are the outputs. Give it names."
        )
    widths = [item[-1] if len(item) == len(shape) else 1 for item in shapes]
    if not exact and sum(widths) == shape[-1]:
        ends = np.cumsum(widths).tolist()
        spans = [range(end - width, end) for end, width in zip(ends, widths, strict=True)]
        return Record(unnamed, tuple(take(array, len(shape) - 1, span) for span in spans))
    axes = exact or fits
    return Record(unnamed, tuple(take(array, axes[-1], i) for i in range(len(shapes)))) if axes else None
