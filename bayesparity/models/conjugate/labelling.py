"""Putting labelled parameters and data in the order of a prior's labels, which the first labelled input sets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesparity.stats.labels import Labels, are_positions, as_pandas, is_labelled, places_of, plain_labels


@dataclass
class Labelling:
    """Each public method takes an input's name and value, for one way that an input can be laid out."""

    width: int
    """The length of the parameters' last axis, or 0 where they are single numbers."""
    labels: Labels | None = None
    row_labels: Labels | None = None

    def elements(self, name: str, value: Any) -> Any:
        """An entry for each posterior or component."""
        if not is_labelled(value := as_pandas(name, value)):
            return value
        value = self._along(name, value, value.ndim - 1)
        return self._along(name, value, 0, "row_labels") if value.ndim == 2 else value

    def columns(self, name: str, value: Any) -> Any:
        """A row for each observation. A vector is one row, or the only column."""
        value = as_pandas(name, value)
        if not is_labelled(value) or (value.ndim == 1 and self.width == 1 and not self._names(value.index)):
            return value
        value = self._along(name, value, value.ndim - 1)
        return value if value.ndim == 2 else value.to_numpy()

    def tallies(self, name: str, value: Any) -> Any:
        """`columns` of counts. A single tally, such as `value_counts` makes, leaves out what it never saw."""
        value = as_pandas(name, value)
        if is_labelled(value) and value.ndim == 1:
            return self._along(name, value, 0, may_lack=True)
        return self.columns(name, value)

    def square(self, name: str, value: Any) -> Any:
        """A matrix with a row and a column for each component, or its diagonal."""
        value = as_pandas(name, value)
        for axis in reversed(range(value.ndim if is_labelled(value) else 0)):
            value = self._along(name, value, axis)
        return value

    def samples(self, name: str, value: Any) -> Any:
        """A row of observations for each posterior. A vector is one sample, unless its labels are the posteriors'."""
        is_dict, value = not hasattr(value, "iloc"), as_pandas(name, value)
        if not is_labelled(value) or not self.width:
            return value
        if value.ndim == 1:
            return np.asarray(self._along(name, value, 0))[:, None] if self._names(value.index) else value
        by_column = is_dict or (self._names(value.columns) and not self._names(value.index))
        return self._along(name, value.T if by_column else value, 0)

    def _names(self, index: Any) -> bool:
        """Whether an axis has any of the labels. Whole numbers, which rows have too, count only if all are there."""
        if not self.labels or are_positions(self.labels):
            return False
        if index.inferred_type == "integer":
            return len(index) == len(self.labels) and set(index) == set(self.labels)
        return not set(self.labels).isdisjoint(plain_labels(index))

    def _along(self, name: str, value: Any, axis: int, kept: str = "labels", may_lack: bool = False) -> Any:
        given, own = plain_labels(value.axes[axis]), getattr(self, kept)
        if own is None or (are_positions(own) and len(own) == len(given) and set(own).isdisjoint(given)):
            setattr(self, kept, given)
            return value
        places = places_of(own, given, name, may_lack)
        if -1 in places:
            return np.append(value.to_numpy(), 0)[places]
        return value.take(places, axis=axis)


Layout = Callable[[Labelling, str, Any], Any]
