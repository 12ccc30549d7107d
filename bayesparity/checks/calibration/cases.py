"""Simulated cases, and calling users' code on them: a replicate at a time, or all at once where it is vectorised."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.core.names import indexed
from bayesparity.core.side import Call, Side
from bayesparity.core.values import Array, Value
from bayesparity.errors import SideError, SuiteError
from bayesparity.inputs.feedback import as_argument, by_name, by_position, listed, offered, whole_as_integers
from bayesparity.stats.ranks import Floats

Column = NDArray[Any] | list[Any]
"""One variable over replicates: an array with a first axis of them, or a list where they differ in form."""
Shapes = Mapping[str, tuple[int, ...]]

MOST_ELEMENTS = 1000
PILOT_START = 2_000_000
"""Pilot replicates are numbered past any budget, so that they share no seed with those that are counted."""


@dataclass(frozen=True)
class Cases:
    """Consecutive replicates."""

    start: int
    count: int
    columns: Mapping[str, Column]

    def with_columns(self, columns: Mapping[str, Column]) -> "Cases":
        return Cases(self.start, self.count, {**self.columns, **columns})

    def part(self, offset: int, most: int) -> "Cases":
        columns = {name: column[offset : offset + most] for name, column in self.columns.items()}
        return Cases(self.start + offset, min(most, self.count - offset), columns)

    def shapes(self, parameters: Collection[str]) -> dict[str, tuple[int, ...]]:
        shapes = {name: self._numbers(name).shape[1:] for name in parameters}
        if (size := sum(int(np.prod(shape)) for shape in shapes.values())) > MOST_ELEMENTS:
            raise SuiteError(
                f"The parameters hold {size:,} numbers, and calibration takes {MOST_ELEMENTS:,}. "
                "Simulate a smaller model, or name fewer in `parameters`."
            )
        return shapes

    def matrix(self, shapes: Shapes) -> Floats:
        """The parameters' elements side by side, shaped (replicates, elements)."""
        if changed := [name for name, shape in shapes.items() if self._numbers(name)[0].size != np.prod(shape)]:
            raise SuiteError(f"The size of {listed(changed)} changes between calls. A parameter must keep its size.")
        return np.hstack([self._numbers(name).reshape(self.count, -1) for name in shapes], dtype=np.float64)

    def digest(self) -> str:
        """Of the numbers in single precision, which hides a machine's rounding."""
        digest = hashlib.sha256()
        for name in sorted(self.columns):
            for part in numeric_parts(name, self.columns[name]).values():
                with np.errstate(over="ignore"):
                    digest.update(part.astype(np.float32).tobytes())
            if isinstance(column := self.columns[name], np.ndarray) and column.dtype.kind == "U":
                digest.update(repr(column.tolist()).encode())
        return digest.hexdigest()[:12]

    def _numbers(self, name: str) -> NDArray[Any]:
        column = self.columns[name]
        if isinstance(column, list) or column.dtype.kind not in "fi" or not column.size:
            raise SuiteError(f"The parameter `{name}` must be numbers, of the same shape in every replicate.")
        if not np.isfinite(column).all():
            raise SuiteError(f"The parameter `{name}` is NA, NaN or infinite in some replicates.")
        return column


def numeric_parts(name: str, item: Any) -> dict[str, NDArray[Any]]:
    """Every array of numbers inside a list, dict or data frame."""
    if isinstance(item, list) or hasattr(item, "items"):
        children = enumerate(item) if isinstance(item, list) else item.items()
        return {path: part for key, child in children for path, part in numeric_parts(f"{name}${key}", child).items()}
    array = np.asarray(item)
    return {name: array} if array.dtype.kind in "fiub" else {}


def element_names(shapes: Shapes) -> list[str]:
    """Counted from 1, as R prints them."""
    return [
        indexed(name, [place + 1 for place in index]) if np.prod(shape) > 1 else name
        for name, shape in shapes.items()
        for index in np.ndindex(shape)
    ]


def split_elements(matrix: Floats, shapes: Shapes) -> dict[str, Column]:
    """The inverse of `Cases.matrix`."""
    ends = np.cumsum([int(np.prod(shape)) for shape in shapes.values()])
    parts = zip(shapes.items(), np.split(matrix, ends[:-1], axis=1), strict=True)
    return {name: whole_as_integers(part.reshape(len(matrix), *shape)) for (name, shape), part in parts}


class Code:
    """A side that is given those of the cases' variables that it takes."""

    def __init__(self, side: Side, names: Collection[str], vectorised: bool) -> None:
        self.side = offered(side, [*names, *(["replicates"] if vectorised else [])])
        self.label = side.label
        self.vectorised = vectorised
        used = self.side.describe().used
        self.takes = [name for name in names if name in used]
        self._takes_count = vectorised and "replicates" in used

    def values(self, cases: Cases, turn: int = 0) -> Iterator[Value]:
        """A value for each replicate, or one for all. Each `turn` at the same cases has seeds of its own."""
        return self.each([cases], turn)

    def each(self, rounds: Sequence[Cases], turn: int = 0) -> Iterator[Value]:
        """Like `values`, for several sets of cases in one batch."""
        calls = [call for offset, cases in enumerate(rounds) for call in self._calls(cases, turn + offset)]
        for call, answer in zip(calls, self.side.run(calls), strict=True):
            if answer.value is None:
                with np.printoptions(threshold=12, precision=6, legacy="1.25"):
                    given = ", ".join(f"{name} = {' '.join(str(item).split())}" for name, item in call.args.items())
                raise SideError(f"{self.label} raised: {answer.error}" + (f" It was given {given}." if given else ""))
            yield answer.value

    def variables(self, cases: Cases, turn: int = 0, unnamed: Collection[str] = ()) -> dict[str, Column]:
        """What the code returns by name. An unnamed result takes the names in `unnamed`."""
        rows = [self._named(value, unnamed) for value in self.values(cases, turn)]
        if any(row.keys() != rows[0].keys() for row in rows):
            raise SuiteError(f"{self.label} must return the same names in every replicate.")
        if self.vectorised:
            return {name: self._vectorised(name, value, cases.count) for name, value in rows[0].items()}
        return {name: _stack([as_argument(row[name], name, self.side) for row in rows]) for name in rows[0]}

    def _calls(self, cases: Cases, turn: int) -> list[Call]:
        first = cases.start + turn * (PILOT_START + 1000)
        given = {name: cases.columns[name] for name in self.takes}
        if self.vectorised:
            return [Call(first, given | ({"replicates": cases.count} if self._takes_count else {}))]
        rows = {name: c.tolist() if isinstance(c, np.ndarray) and c.ndim == 1 else c for name, c in given.items()}
        return [Call(first + index, {name: row[index] for name, row in rows.items()}) for index in range(cases.count)]

    def _named(self, value: Value, unnamed: Collection[str]) -> dict[str, Value]:
        if named := by_name(value) or by_position(value, unnamed):
            return named
        raise SuiteError(
            f"{self.label} must return its results by name, in a named list or a dict"
            + (f", or else {listed(unnamed)} in that order." if unnamed else ".")
        )

    def _vectorised(self, name: str, value: Value, count: int) -> Column:
        if not isinstance(value, Array) or (value.data.size > 1 and len(value.data) != count):
            raise SuiteError(
                f"With `vectorised`, `{name}` from {self.label} must be an array with a first axis of replicates "
                f"({count} here). The argument `replicates` gives their number."
            )
        return whole_as_integers(value.data if value.data.size > 1 else np.repeat(value.data, count))


def _stack(items: list[Any]) -> Column:
    if all(isinstance(item, float | str | np.ndarray) for item in items) and len(set(map(np.shape, items))) == 1:
        return whole_as_integers(np.array(items))
    if any(isinstance(item, np.ndarray) for item in items):
        # An R vector that happens to have length 1 is still a vector.
        return [whole_as_integers(np.atleast_1d(item)) if np.size(item) else item for item in items]
    return items


def require_known(helper: Code, key: str, known: Collection[str], label: str) -> None:
    """A helper that saw more than the code under test would hold it to a posterior that it cannot know."""
    if hidden := [name for name in helper.takes if name not in known]:
        raise SuiteError(
            f"`{key}` takes {listed(hidden)}, which {label} neither takes nor draws. "
            f"It may use only the parameters and the data that {label} takes."
        )


def log_likelihoods(code: Code, rounds: Sequence[Cases]) -> Floats:
    """Shaped (replicates, rounds). Terms for single observations are summed."""
    totals = []
    for value in code.each(rounds):
        rows = rounds[0].count if code.vectorised else 1
        if not isinstance(value, Array) or value.data.dtype.kind != "f" or not value.data.size:
            raise SuiteError("`log_likelihood` must return a number, or one for each observation.")
        if code.vectorised and value.data.shape[:1] != (rows,):
            raise SuiteError(
                "With `vectorised`, `log_likelihood` must return an array with a first axis of replicates."
            )
        totals.append(value.data.reshape(rows, -1).sum(axis=1))
    return np.concatenate(totals).reshape(len(rounds), -1).T
