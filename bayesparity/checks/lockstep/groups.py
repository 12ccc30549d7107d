"""One side draws for its observations group by group, such as successes then failures, and the other in data order."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bayesparity.core.side import Arguments
from bayesparity.instruments.tape.tape import Ints

_MOST_GROUPS = 200


def labellings(args: Arguments) -> list[Ints]:
    """Each vector or column among the arguments that could be labels, as the rank of each label."""
    columns: list[Any] = []
    for value in args.values():
        columns += [value[name] for name in value.columns] if hasattr(value, "columns") else [value]
    found = []
    for column in columns:
        if getattr(column, "ndim", 0) == 1 and np.asarray(column).dtype.kind in "bifU":
            values, ranks = np.unique(np.asarray(column), return_inverse=True)
            if 1 < len(values) <= min(_MOST_GROUPS, len(ranks) - 1):
                found.append(ranks)
    return found


def group_orders(labels: Ints, sizes: Ints) -> Iterator[Ints]:
    """The observations in the order drawn, if a side's first calls have the sizes of the groups, up or down."""
    counts = np.bincount(labels)
    for way in (1, -1):
        if np.array_equal(sizes[: len(counts)], counts[::way]):
            yield np.argsort(way * labels, kind="stable")
