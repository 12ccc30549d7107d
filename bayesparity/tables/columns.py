"""Turning the cells of a column into numbers, logicals or text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesparity.errors import InputError
from bayesparity.tables import numbers
from bayesparity.tables.text import tidy

_LOGICALS = {"true": True, "false": False}
_MOST_CODES = 10
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?", re.ASCII)
_WHOLE = re.compile(r"[-+]?\d{1,18}")


class Column:
    """Filled block by block. The first block that holds any value settles its kind."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.kind: Literal["number", "text"] | None = None
        self.kept = True
        self.lenient = False
        """Whether a cell that is no number turns it into text instead of being an error."""
        self.marks: set[str] = set()
        """The decimal marks that its own numbers have shown."""
        self.parts: list[NDArray[Any]] = []

    def inspect(self, cells: Sequence[str]) -> None:
        if self.kind is None:
            counts = Counter(cell for cell in cells if not numbers.is_missing(cell))
            if counts:
                self.kind = "number" if _is_numeric(counts) else "text"
        if self.kind == "number":
            unusual = [cell for cell in cells if not _PLAIN.fullmatch(cell)]
            self.marks |= numbers.marks_shown(map(numbers.readings, unusual))
            if "." not in self.marks and any("." in cell and list(numbers.readings(cell)) == ["."] for cell in cells):
                self.marks.add(".")

    def mark(self, file_mark: str | None) -> str | None:
        if not self.marks:
            return file_mark
        return next(iter(self.marks)) if len(self.marks) == 1 else None

    def add(self, cells: Sequence[str], lines: Sequence[int], file_mark: str | None, point_is_usual: bool) -> None:
        if not self.kept:
            return
        if self.kind == "number":
            try:
                self.add_parsed(self._numbers(cells, lines, self.mark(file_mark), point_is_usual))
                return
            except InputError:
                if not self.lenient:
                    raise
                self.kind = "text"
                self.parts = [part.astype(str).astype(object) for part in self.parts]
        self.add_parsed(np.array(cells, dtype=object))

    def add_parsed(self, part: NDArray[Any]) -> None:
        if not self.kept:
            return
        if part.dtype == object:  # Equal texts share one object.
            codes, distinct = pd.factorize(part, use_na_sentinel=False)
            part = np.array([tidy(cell) if isinstance(cell, str) else "" for cell in distinct], dtype=object)[codes]
        elif self.parts and (last := self.parts[-1]).dtype == part.dtype:
            # Growing in place keeps the peak memory near the size of the data.
            last.resize(len(last) + len(part), refcheck=False)
            last[-len(part) :] = part
            return
        self.parts.append(part.copy())

    def count(self, text: str) -> int:
        return sum(int((part == text).sum()) for part in self.parts if part.dtype == object)

    def labels(self) -> "pd.Index[Any] | None":
        """As row names, or None where they only count the rows."""
        if self.kind is None:
            return None
        values = np.concatenate(self.parts) if self.kind == "text" else self.finish()
        if values.dtype.kind == "i" and values[0] in (0, 1) and (np.diff(values) == 1).all():
            return None
        index: pd.Index[Any] = pd.Index(values)
        return index

    def finish(self) -> Any:
        values = np.concatenate(self.parts) if len(self.parts) > 1 else self.parts[0]
        if self.kind != "text":
            if values.dtype == object:  # Blocks of nothing but missing values came before the kind was known.
                values = np.concatenate([np.full(len(p), np.nan) if p.dtype == object else p for p in self.parts])
            self.parts = []
            return values
        codes, distinct = pd.factorize(values)
        present = [cell for cell in distinct if cell not in numbers.MISSING_TEXT]
        meanings = _LOGICALS | ({"t": True, "f": False} if {*present} <= {"T", "F"} else {})
        if all(cell.lower() in meanings for cell in present):
            logicals = pd.array([meanings.get(cell.lower()) for cell in distinct], dtype="boolean")[codes]
            return logicals.to_numpy(bool) if len(present) == len(distinct) else logicals
        return np.array([None if cell in numbers.MISSING_TEXT else cell for cell in distinct], dtype=object)[codes]

    def _numbers(self, cells: Sequence[str], lines: Sequence[int], mark: str | None, point_is_usual: bool) -> Any:
        trust_point = mark == "." or (mark is None and point_is_usual)
        spellings = [
            cell if trust_point and _PLAIN.fullmatch(cell) else self._spell(cell, line, mark)
            for cell, line in zip(cells, lines, strict=True)
        ]
        whole = all(map(_WHOLE.fullmatch, spellings))
        return np.array(list(map(int if whole else float, spellings)))

    def _spell(self, cell: str, line: int, mark: str | None) -> str:
        if numbers.is_missing(cell):
            return "nan"
        place = f'line {line}, column "{self.name}"' if self.name else f"line {line}"
        if not (number := numbers.readings(cell)):
            raise InputError(
                f'{place}: "{cell[:60]}" stands among numbers but is not a plain number. '
                "Write it like -12.5, without units or symbols, or as NA if it is missing."
            )
        if (spelling := numbers.resolve(number, mark)) is None:
            raise InputError(f"{place}: {numbers.ambiguity(cell, number)}")
        return spelling


def _is_numeric(counts: Counter[str]) -> bool:
    """A few words among numbers are mistakes, unless all are repeated codes such as 1, 2 and "3 or more"."""
    words = {cell for cell in counts if not _PLAIN.fullmatch(cell) and not numbers.resembles_number(cell)}
    if not words:
        return True
    if not any(map(numbers.readings, counts)):  # Ranges, such as <10, 10-20 and >20.
        return False
    if len(counts) <= _MOST_CODES and min(counts.values()) > 1 and not any(word.startswith("#") for word in words):
        return False
    return 2 * sum(counts[word] for word in words) <= counts.total()
