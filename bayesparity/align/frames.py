"""Data frames whose columns say which row is which, where the other language would use an index."""

import re

import numpy as np

from bayesparity.align.trees import as_text, is_text, labels_of, take
from bayesparity.core.values import Array, Record

_CHAIN = re.compile(r"\.?chain(__)?", re.IGNORECASE)
_ITERATION = re.compile(r"\.?(draw|iter|iteration)(__)?", re.IGNORECASE)
_CHAIN_AND_DRAW = re.compile(r"(\d+)\.\d+")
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
    indexed = [_CHAIN_AND_DRAW.fullmatch(row) for row in frame.rows or ()]
    has_index = len(indexed) > _FEWEST_INDEXED and all(indexed)
    if chain is not None:
        chains = whole[chain]
    elif has_index:
        chains = np.array([float(match[1]) for match in indexed if match])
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
