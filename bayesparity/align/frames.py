"""Data frames whose columns say which row is which, where the other language would use an index."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayesparity.align.trees import Path, as_text, is_text, labels_of, leaf_at, only_count, same_array, take
from bayesparity.core.names import indexed
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SideError

_CHAIN = re.compile(r"\.?chain(__)?", re.IGNORECASE)
_ITERATION = re.compile(r"\.?(draw|iter|iteration)(__)?", re.IGNORECASE)
_CHAIN_AND_DRAW = re.compile(r"(\d+)\.\d+")
_NUMBERED_ROW = re.compile(r"^\d+/")
FEWEST_DRAWS = 20
"""A shorter axis is taken for draws only on the user's word or the type's."""
_FEWEST_INDEXED = 200
"""Fewer rows named like 0.25 may be a table of quantiles, not an index by chain and draw."""


def _columns(frame: Array | Record) -> dict[str, Array]:
    if isinstance(frame, Array) or frame.rows is None:
        return {}
    pairs = zip(frame.names, frame.items, strict=True)
    columns = {name: item for name, item in pairs if isinstance(item, Array) and item.data.ndim == 1}
    return columns if len(columns) == len(frame.items) else {}


def keyed_like(frame: Array | Record, other: Array | Record) -> Array | Record:
    """A frame with a column that holds just the other side's row names, as a grouped summary has, in their order."""
    keys = other.rows if isinstance(other, Record) else labels_of(other)[0] if other.data.ndim == 1 else None
    columns = _columns(frame)
    if not keys or len(columns) < 2:
        return frame
    for name, column in columns.items():
        places = {text: place for place, text in enumerate(as_text(column).tolist())}
        if name not in getattr(other, "names", ()) and len(column.data) == len(places) and set(keys) == set(places):
            rest = {key: take(item, 0, [places[row] for row in keys]) for key, item in columns.items() if key != name}
            if isinstance(other, Array) and len(rest) == 1:
                return next(iter(rest.values()))
            return Record(tuple(rest), tuple(rest.values()), keys)
    return frame


def by_chain(frame: Record) -> Record:
    """A frame of draws without the columns that only number them, and with its chains on an axis of their own."""
    columns = _columns(frame)
    whole = {name: one.data for name, one in columns.items() if not is_text(one) and not (one.data % 1).any()}
    chain = next((name for name in whole if _CHAIN.fullmatch(name)), None)
    matches = [_CHAIN_AND_DRAW.fullmatch(row) for row in frame.rows or ()]
    has_index = len(matches) > _FEWEST_INDEXED and all(matches)
    if chain is not None:
        chains = whole[chain]
    elif has_index:
        chains = np.array([float(match[1]) for match in matches if match])
    else:
        chains = np.zeros(len(next(iter(columns.values())).data) if columns else 0)
    _, lengths = np.unique(chains, return_counts=True)
    if len(set(lengths.tolist())) != 1:
        return frame
    rows = np.argsort(chains, kind="stable").reshape(len(lengths), -1)
    counters = [name for name in whole if _ITERATION.fullmatch(name) and (np.diff(whole[name][rows]) > 0).all()]
    kept = {name: one for name, one in columns.items() if name not in (chain, *counters)}
    if not kept or (len(kept) == len(columns) and not has_index):
        return frame
    return Record(tuple(kept), tuple(Array(one.data[rows], axes=("chain", "draw")) for one in kept.values()))


def printed_columns(numbers: Record) -> Record:
    """Printed numbers, with those that come again and again under one heading or label as one vector."""
    keys = [_NUMBERED_ROW.sub("", name) for name in numbers.names]
    groups: dict[str, list[NDArray[np.float64]]] = {}
    for key, item in zip(keys, numbers.items, strict=True):
        if not isinstance(item, Array) or item.data.ndim:
            return numbers
        groups.setdefault(key, []).append(item.data)
    long = {key: Array(np.array(group)) for key, group in groups.items() if len(group) >= FEWEST_DRAWS}
    rest = [(name, item) for key, name, item in zip(keys, numbers.names, numbers.items, strict=True) if key not in long]
    return Record((*long, *(name for name, _ in rest)), (*long.values(), *(item for _, item in rest)))


@dataclass(frozen=True, eq=False)
class Groups:
    """The rows of a long data frame, by the labels in its key columns."""

    keys: Mapping[str, Array]
    rows: Mapping[tuple[str, ...], NDArray[np.intp]]

    def widened(self, frame: Record, is_result: bool) -> Record:
        """A column for each group, as p[A]. A key column becomes each group's share of the rows, or 0 in an error."""
        columns = dict(zip(frame.names, frame.items, strict=True))
        for name, key in self.keys.items() if is_result else ():
            if not (isinstance(found := columns.get(name), Array) and same_array(found, key)):
                raise SideError(f"The column {name} labels the same rows in the first runs, but not in a later one.")
        wide: dict[str, Value] = {}
        for label, rows in self.rows.items():
            rest = {
                name: Array(column.data[rows])
                for name, column in columns.items()
                if name not in self.keys and isinstance(column, Array)
            }
            part = by_chain(Record(tuple(rest), tuple(rest.values()), ()))
            wide |= {indexed(name, label): item for name, item in zip(part.names, part.items, strict=True)}
            for name, key in self.keys.items():
                wide[indexed(name, label)] = Array(np.array(is_result * len(rows) / len(key.data)))
        return Record(tuple(wide), tuple(wide.values()))


def long_frames(runs: Sequence[Value], path: Path = ()) -> Iterator[tuple[Path, Groups]]:
    """The frames, or dicts of columns, in which columns that are the same in every run label groups of draws."""
    frame = runs[0]
    for position in path:
        assert isinstance(frame, Record)
        frame = frame.items[position]
    if not isinstance(frame, Record):
        return
    columns = _columns(Record(frame.names, frame.items, ()))
    if len({column.data.shape for column in columns.values()}) != 1 or not all(columns):
        for position in range(len(frame.items)):
            yield from long_frames(runs, (*path, position))
        return
    fixed = {
        name: column
        for position, (name, column) in enumerate(columns.items())
        if all((again := leaf_at(run, (*path, position))) and same_array(again, column) for run in runs[1:])
    }
    # Where nothing varies, only text that parts the rows equally can be told from draws of a category.
    repeats = len(fixed) == len(columns)
    levels = {name: np.unique(column.data, return_inverse=True)[1] for name, column in fixed.items()}
    keys: dict[str, Array] = {}
    group = np.zeros(len(next(iter(columns.values())).data), np.intp)
    for name in sorted(fixed, key=lambda name: (not is_text(fixed[name]), levels[name].max(initial=0))):
        _, finer, sizes = np.unique(group * len(group) + levels[name], return_inverse=True, return_counts=True)
        is_label = not repeats or (is_text(fixed[name]) and len(set(sizes.tolist())) == 1)
        counts = _CHAIN.fullmatch(name) or _ITERATION.fullmatch(name)
        if is_label and not counts and levels[name].any() and sizes.min() >= FEWEST_DRAWS:
            keys[name], group = fixed[name], finer
    if keys and len(keys) < len(columns):
        # A bare number would be read as a position, and so be matched from 0 with one from 1.
        texts = [np.char.add("" if is_text(keys[name]) else f"{name}=", as_text(keys[name])) for name in sorted(keys)]
        rows = [np.flatnonzero(group == one) for one in range(group.max() + 1)]
        yield path, Groups(keys, {tuple(str(text[some[0]]) for text in texts): some for some in rows})


def joined(numbered: tuple[Value, Value], firsts: tuple[Value, Value], varies: Sequence[NDArray[np.bool_]]) -> Value:
    """The port's numbered result, with each frame's rows in the reference's order where the same keys label both.

    Args:
        numbered: Each side's result as the numbers of its columns.
        firsts: Each side's first run.
        varies: For each side, by number, whether a column changes between runs. Keys are the ones that do not.
    """
    (mine, theirs), (my_first, their_first) = numbered, firsts
    if not (isinstance(mine, Record) and isinstance(theirs, Record)):
        return theirs
    assert isinstance(my_first, Record) and isinstance(their_first, Record)
    places = {name: (mine.names.index(name), at) for at, name in enumerate(theirs.names) if name and name in mine.names}
    items = list(theirs.items)
    if my_first.rows is None and their_first.rows is None:
        for i, j in places.values():
            items[j] = joined((mine.items[i], items[j]), (my_first.items[i], their_first.items[j]), varies)
        return Record(theirs.names, tuple(items), theirs.rows)
    frames = [_columns(Record(first.names, first.items, ())) for first in (my_first, their_first)]
    lengths = {len(column.data) for frame in frames for column in frame.values()}
    if not all(frames) or len(lengths) > 1 or any(one.rows and not only_count(one.rows) for one in (mine, theirs)):
        return theirs

    def is_fixed(item: Value, side: int) -> bool:
        return isinstance(item, Array) and item.data.ndim == 1 and not varies[side][item.data.astype(np.intp)].any()

    fixed = [name for name, (i, j) in places.items() if is_fixed(mine.items[i], 0) and is_fixed(items[j], 1)]
    for keys in (fixed, [name for name in fixed if is_text(frames[0][name])]) if len(fixed) < len(places) else ():
        rows = [list(zip(*(as_text(frame[name]).tolist() for name in keys), strict=True)) for frame in frames]
        if keys and rows[0] != rows[1] and sorted(rows[0]) == sorted(rows[1]):
            order = np.empty(len(rows[0]), np.intp)
            order[sorted(range(len(order)), key=rows[0].__getitem__)] = sorted(
                range(len(order)), key=rows[1].__getitem__
            )
            moved = (Array(one.data[order]) if isinstance(one, Array) and one.data.ndim else one for one in items)
            return Record(theirs.names, tuple(moved), theirs.rows and mine.rows)
    return theirs


def counters(value: Value) -> Iterator[str]:
    """The columns that `by_chain` takes to number the draws."""
    if isinstance(value, Record):
        kept = by_chain(value).names
        yield from (name for name in value.names if name not in kept)
        for item in value.items:
            yield from counters(item)
