"""Labelled values are matched by label, so their order is a result that no pairing sees."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from bayesparity.align.trees import as_text, child_name, is_text, labels_of, only_count
from bayesparity.core.names import listing, loose, match_names, split_index
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SideError, SuiteError

_FEWEST_RANKED = 3
"""Any two values are in order, one way or the other."""
_Rows = tuple[list[str], list[NDArray[np.float64]]]


def _rows(value: Value, like: Sequence[str] = ()) -> _Rows | None:
    """The labels of a vector or of a table's rows, and its columns of numbers. A column may hold the labels `like`."""
    if isinstance(value, Array):
        keys = labels_of(value)[0] if value.data.ndim in (1, 2) and not is_text(value) else None
        return (list(keys), list(value.data.reshape(len(keys), -1).T)) if keys else None
    if not isinstance(value, Record):
        return None
    if value.rows is None:
        numbers = [
            one.data.item() for one in value.items if isinstance(one, Array) and one.data.size == 1 and not is_text(one)
        ]
        return (
            (list(value.names), [np.array(numbers)])
            if all(value.names) and len(numbers) == len(value.items) > 1
            else None
        )
    columns = [one for one in value.items if isinstance(one, Array) and one.data.ndim == 1]
    holding = (one for one in columns if like and len(one.data) == len(like) and {*as_text(one).tolist()} == {*like})
    key = next(holding, None) or next(filter(is_text, columns), None)
    has_rows = value.rows and (key is None or not only_count(value.rows))
    names = value.rows if has_rows else as_text(key).tolist() if key else ()
    return (list(names), [one.data for one in columns if not is_text(one) and one is not key]) if names else None


def _ranking(rows: _Rows) -> set[bool]:
    """Whether it rises, for each column by which the rows are sorted."""
    steps = [np.diff(column) for column in rows[1]]
    return {bool(one.sum() > 0) for one in steps if one.any() and ((one >= 0).all() or (one <= 0).all())}


def reordered(
    reference: Value, port: Value, rename: Mapping[str, str], labels: tuple[str, str], name: str = ""
) -> Iterator[tuple[str, SuiteError | None]]:
    """The outputs that have the same labels in another order, each with an error if that order is a ranking."""
    mine, theirs = _rows(reference), _rows(port)
    mine, theirs = _rows(reference, theirs[0] if theirs else ()), _rows(port, mine[0] if mine else ())
    if mine and theirs:
        keys, others = ([loose(key) for key in rows[0]] for rows in (mine, theirs))
        if keys != others and sorted(keys) == sorted(others):
            by_label = keys == sorted(keys, key=lambda key: key.zfill(20) if key.isdigit() else key)
            # `value_counts` ranks what `table` lists by label. Other numbers are seldom in the opposite order by habit.
            by_label &= keys != others[::-1] or not any(np.any(column % 1) for column in mine[1])
            may_rank = len(set(keys)) == len(keys) >= _FEWEST_RANKED and not by_label
            # The fields of a list may be in order of size by chance, but hardly so on both sides, in opposite ways.
            may_rank &= keys == others[::-1] or all(getattr(one, "rows", ()) is not None for one in (reference, port))
            in_doubt = may_rank and _ranking(mine) and _ranking(mine) != _ranking(theirs)
            error = SuiteError(
                f"{name or 'The result'} is ranked by value in {labels[0]}, as {listing(mine[0], 4)}, but runs "
                f"{listing(theirs[0], 4)} in {labels[1]}. If the order is no result, give both sides one order."
            )
            yield name, error if in_doubt else None
    elif isinstance(reference, Record) and isinstance(port, Record):
        places = match_names(reference.names, port.names, rename)
        for i, j in (places or dict(enumerate(range(min(len(reference.items), len(port.items)))))).items():
            part = child_name(name, reference.names[i], i)
            yield from reordered(reference.items[i], port.items[j], rename, labels, part)


def relabelled(reference: Value, port: Value, rename: Mapping[str, str], name: str = "") -> Iterator[tuple[str, str]]:
    """For each output whose labels were paired though they differ in their numbers, one such label from each side."""
    mine, theirs = (one.names if isinstance(one, Record) else _last_labels(one) for one in (reference, port))
    places = match_names(mine, theirs, rename)
    numbers = ((mine[i], theirs[j]) for i, j in places.items() if split_index(mine[i])[1] != split_index(theirs[j])[1])
    yield from itertools.islice((pair for pair in numbers if pair[0] not in rename), 1)
    if isinstance(reference, Record) and isinstance(port, Record):
        for i, j in places.items():
            yield from relabelled(reference.items[i], port.items[j], rename, child_name(name, mine[i], i))
    rows = _row_labels(reference), _row_labels(port)
    if bool(rows[0]) != bool(rows[1]) and only_count(keys := rows[0] or rows[1]):
        first = f"{name}[{keys[0]}]"
        yield (first, "the first place") if rows[0] else ("the first place", first)


def _row_labels(value: Value) -> Sequence[str]:
    return (value.rows if isinstance(value, Record) else next(iter(getattr(value, "labels", ())), None)) or ()


def _last_labels(value: Value) -> Sequence[str]:
    return (isinstance(value, Array) and value.labels and value.labels[-1]) or ()


def in_order_of(value: Value, first: Value, side: str, counts_are_labels: bool, name: str = "") -> Value:
    """A later run's result with its fields in the first run's order.

    Raises SideError where an array's labels change, since its places could then be compared either way.

    Args:
        value: The later run's result.
        first: The first run's.
        side: Its label.
        counts_are_labels: Whether a vector's whole-number labels are real. In pandas, filtering leaves such.
        name: The output's, in a message.
    """
    if isinstance(value, Record) and isinstance(first, Record):
        if value.names != first.names and sorted(value.names) == sorted(set(first.names)):
            value = Record(first.names, tuple(value.items[value.names.index(key)] for key in first.names), value.rows)
        is_same = value.names == first.names or len(value.names) != len(first.names)
        if is_same and (value.rows == first.rows or only_count(first.rows or ())):
            parts = zip(value.names, value.items, first.items, strict=False)
            items = [
                in_order_of(item, own, side, counts_are_labels, child_name(name, key, place))
                for place, (key, item, own) in enumerate(parts)
            ]
            return Record(value.names, (*items, *value.items[len(items) :]), value.rows)
    elif not (isinstance(value, Array) and isinstance(first, Array)) or not _relabelled(
        value, first, counts_are_labels
    ):
        return value
    raise SideError(
        f"{side}'s {name or 'result'} has other labels, or another order of them, from run to run. Give it every "
        "label in one order, as `factor(x, levels)` and `reindex` do, or take its labels off."
    )


def _relabelled(value: Array, first: Array, counts_are_labels: bool) -> bool:
    data = first.data
    is_table = data.ndim == 1 and (counts_are_labels or not (is_text(first) or (data % 1).any()))
    return any(
        keys and other and keys != other and len(set(keys)) == len(keys) > 1 and (is_table or not only_count(keys))
        for keys, other in zip(labels_of(first), labels_of(value), strict=False)
    )
