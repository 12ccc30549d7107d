"""Matching inputs by the labels that pandas objects and dicts carry. What has none is paired by position."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from bayesparity.errors import InputError

Labels = tuple[Hashable, ...]
_MOST_LISTED = 8


def is_labelled(value: Any) -> bool:
    return isinstance(value, Mapping) or hasattr(value, "iloc")


def as_pandas(name: str, value: Any) -> Any:
    """A dict of numbers as a Series, a dict of columns as a DataFrame, and anything else as it is."""
    if not isinstance(value, Mapping):
        return value
    import pandas as pd

    try:
        return pd.DataFrame(dict(value)) if any(map(np.ndim, value.values())) else pd.Series(dict(value))
    except ValueError as error:
        raise InputError(f"`{name}` must be a dict of numbers, or of columns of one length: {error}") from None


def plain_labels(labels: Iterable[Any]) -> Labels:
    """As JSON can keep them: a label that is no number or tuple, such as a date, is its text."""

    def plain(label: Any) -> Hashable:
        label = label.item() if isinstance(label, np.number | np.bool_) else label
        if isinstance(label, tuple | list):
            return plain_labels(label)
        return label if isinstance(label, int) or (isinstance(label, float) and math.isfinite(label)) else str(label)

    return tuple(map(plain, labels))


def are_positions(labels: Sequence[Hashable]) -> bool:
    """Whether these are 0, 1, 2, ..., which pandas gives to what has no labels."""
    return all(label == place and not isinstance(label, bool) for place, label in enumerate(labels))


def places_of(wanted: Labels, given: Labels, name: str, may_lack: bool = False) -> list[int]:
    """Where each wanted label is among those of the input `name`, or -1 for one that it may lack."""
    unrelated = set(wanted).isdisjoint(given) and (are_positions(wanted) or are_positions(given))
    if wanted == given or (unrelated and len(wanted) == len(given)):
        return list(range(len(given)))
    places = {label: place for place, label in enumerate(given)}
    if len(places) < len(given) or len(set(wanted)) < len(wanted):
        raise InputError(f"`{name}` cannot be matched by label, since a label is repeated. {_by_position(name)}")
    known = set(wanted)
    unknown = [label for label in given if label not in known]
    lacking = [] if may_lack else [label for label in wanted if label not in places]
    if unknown or lacking:
        faults = [f"{verb} {_listed(found)}" for verb, found in (("has", unknown), ("lacks", lacking)) if found]
        raise InputError(f"The labels are {_listed(wanted)}, but `{name}` {' and '.join(faults)}. {_by_position(name)}")
    return [places.get(label, -1) for label in wanted]


def aligned(axis: int = 0, /, **inputs: Any) -> list[Any]:
    """Inputs with an entry for each observation along `axis`, in the order of the first that has labels.

    Row numbers or dates that are not the same set, as those of a series and its lag, say nothing about the pairing.
    """
    values = {name: as_pandas(name, value) for name, value in inputs.items()}
    indexes = [(name, value.axes[axis]) for name, value in values.items() if is_labelled(value)]
    for name, other in indexes[1:]:
        own = indexes[0][1]
        if (len(own), own.nlevels) != (len(other), other.nlevels) or own.equals(other):
            continue
        are_names = all(index.inferred_type in ("string", "categorical") for index in (own, other))
        if are_names or (own.isin(other).all() and other.isin(own).all()):
            places = places_of(plain_labels(own), plain_labels(other), name)
            values[name] = values[name].take(places, axis=axis % values[name].ndim)
    return list(values.values())


def aligned_sets(X: Any, y: Any) -> tuple[Any, Any]:
    """`aligned` for each data set, where y has a row or an item for each and X is shared or has an item too."""
    X = as_pandas("X", X)
    frames = [as_pandas("X", item) for item in X] if isinstance(X, list | tuple) else []
    if columns := next((plain_labels(frame.columns) for frame in frames if hasattr(frame, "columns")), None):
        X = frames = [
            frame.take(places_of(columns, plain_labels(frame.columns), f"X[{index}]"), axis=1)
            if hasattr(frame, "columns")
            else frame
            for index, frame in enumerate(frames)
        ]
    if hasattr(y, "columns") and not columns:
        return X, aligned(X=X, y=y.T)[1].T
    responses = [row for _, row in y.iterrows()] if hasattr(y, "columns") else y
    if not isinstance(responses, list | tuple) or (columns and len(frames) != len(responses)):
        return X, y
    shared = X if is_labelled(X) else next(filter(is_labelled, responses), None)
    return X, [
        aligned(X=frames[index] if columns else shared, **{f"y[{index}]": response})[1]
        for index, response in enumerate(responses)
    ]


def _listed(labels: Sequence[Hashable]) -> str:
    return ", ".join(map(repr, labels[:_MOST_LISTED])) + ", ..." * (len(labels) > _MOST_LISTED)


def _by_position(name: str) -> str:
    return f"To pair by position, give `{name}` as a NumPy array."
