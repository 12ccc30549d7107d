"""Examples: arguments, and a way to deal their data into pieces."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesparity.checks.sequential.options import Options
from bayesparity.core.side import Arguments
from bayesparity.errors import SuiteError
from bayesparity.inputs.feedback import listed
from bayesparity.inputs.generate import Range, arguments_strategy

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


@dataclass(frozen=True)
class Split:
    whole: dict[str, Any]
    """The generated arguments, and all the data as one batch."""
    data: dict[str, Any]
    totals: tuple[str, ...]
    cuts: tuple[int, ...]
    """Where the pieces start and end, from 0 to the number of rows."""
    shuffle: int
    """The seed of the rows' order. 0 keeps it."""

    @property
    def sizes(self) -> list[int]:
        return np.diff(self.cuts).tolist()

    @property
    def order(self) -> Any:
        return (
            np.random.default_rng(self.shuffle).permutation(self.cuts[-1]) if self.shuffle else np.arange(self.cuts[-1])
        )

    @property
    def is_reordered(self) -> bool:
        return bool((np.diff(self.order) < 0).any())

    def piece(self, index: int) -> dict[str, Any]:
        rows = self.order[self.cuts[index] : self.cuts[index + 1]]
        parts = {
            name: value.iloc[rows].reset_index(drop=True) if hasattr(value, "iloc") else value[rows]
            for name, value in self.data.items()
        }
        return self.whole | _summed(parts, self.totals)


def _summed(data: Mapping[str, Any], totals: tuple[str, ...]) -> dict[str, Any]:
    sums = {name: np.sum(data[name], axis=0) for name in totals}
    return {**data, **{name: total if np.ndim(total) else total.item() for name, total in sums.items()}}


def unsplit_strategy(options: Options, fixed: Arguments) -> "SearchStrategy[dict[str, Any]]":
    """Each generated argument. A scalar among `totals` is drawn for several rows."""
    from hypothesis import strategies as st

    by_row = {
        name: entry
        for name, entry in options.generate.items()
        if name in options.totals and not (isinstance(entry, Range) and entry.lengths)
    }
    once = arguments_strategy({name: e for name, e in options.generate.items() if name not in by_row}, fixed)

    def with_rows(args: dict[str, Any]) -> "SearchStrategy[dict[str, Any]]":
        rows = st.lists(arguments_strategy(by_row, {**fixed, **args}), min_size=1, max_size=options.max_pieces)
        return rows.map(lambda rows: args | {name: np.array([row[name] for row in rows]) for name in by_row})

    return once.flatmap(with_rows) if by_row else once


def as_one_batch(args: Arguments, options: Options, fixed: Arguments) -> dict[str, Any]:
    return dict(args) | _summed(rows_of({**fixed, **args}, options.totals), options.totals)


def split_strategy(options: Options, fixed: Arguments, names: tuple[str, ...]) -> "SearchStrategy[Split]":
    from hypothesis import assume
    from hypothesis import strategies as st

    unsplit = unsplit_strategy(options, fixed)

    @st.composite
    def splits(draw: st.DrawFn) -> Split:
        args = draw(unsplit)
        data = rows_of({**fixed, **args}, names)
        rows, margin = len(data[names[0]]), int(not options.empty)
        assume(rows >= 2 * margin)
        places = st.integers(margin, rows - margin)
        cuts = draw(st.lists(places, min_size=1, max_size=options.max_pieces - 1, unique=not options.empty))
        shuffle = draw(st.just(0) | st.integers(0, 1000)) if options.reorder else 0
        return Split(as_one_batch(args, options, fixed), data, options.totals, (0, *sorted(cuts), rows), shuffle)

    return splits()


def rows_of(args: Arguments, names: tuple[str, ...]) -> dict[str, Any]:
    if absent := [name for name in names if name not in args]:
        raise SuiteError(f"{listed(absent)} is to be split, but is in neither `args` nor `generate`.")
    if flat := [name for name in names if not getattr(args[name], "ndim", 0)]:
        raise SuiteError(
            f"{listed(flat)} has no rows to split. Give a vector, a matrix or a data frame, "
            "or generate a scalar count and name it in `totals`."
        )
    if len({len(args[name]) for name in names}) > 1:
        raise SuiteError(
            f"{listed(names)} are split together, so they need the same number of rows. "
            f'Name only the data in `data`, and generate each with length = "{names[0]}".'
        )
    return {name: args[name] for name in names}
