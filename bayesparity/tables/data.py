"""Data files as people save them.

The first block of a file is read cell by cell, which settles its layout, the kind of each column and the decimal
mark. Each later block goes through pandas' C parser, and cell by cell only where that meets anything unusual.
"""

import difflib
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesparity.errors import InputError
from bayesparity.tables.columns import Column
from bayesparity.tables.layout import SAMPLE_ROWS, Layout, find_layout, wrong_width
from bayesparity.tables.numbers import MISSING_TEXT
from bayesparity.tables.text import SPACES, Row, naming, not_text, open_text, split_rows, tidy

_FIRST_BLOCK_CHARACTERS = 1 << 17
_BLOCK_CHARACTERS = 1 << 22
_COMMENT_LINE = re.compile(r"^#+([^\S\n].*)?\n", re.MULTILINE)
_QUOTED = re.compile(r'"(?<![^\s,;|]")[^"]*"')
_PARSER_OPTIONS: dict[str, Any] = {
    "header": None,
    "keep_default_na": False,
    "skipinitialspace": True,
    "low_memory": False,
}
# Before 3.1 pandas' default parser can be off in the last bits. From then on it is exact, and the option deprecated.
if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
    _PARSER_OPTIONS["float_precision"] = "round_trip"
_TOTALS = frozenset({"total", "totals", "grand total", "sum"})


def read_data(
    path: Path | str, *, wanted: Callable[[str], bool] | None = None, header_required: bool = True
) -> pd.DataFrame:
    """The table in a text file, with R's row names or an unnamed first column as its index.

    Args:
        path: A delimited text file.
        wanted: Says, given its name, whether a column is read. What the others hold is no error. By default, all.
        header_required: If false, a file without a header is allowed, and its columns are numbered from 0.
    """
    return _read(Path(path), lambda names: [name for name in names if not wanted or wanted(name)], header_required)


def read_column(path: Path | str, name: str) -> NDArray[Any]:
    """One column. Numbers and logicals with gaps hold NaN there, and text holds None."""
    return read_columns(path, [name])[0]


def read_columns(path: Path | str, names: Sequence[str]) -> list[NDArray[Any]]:
    """`read_column` for each name, in one pass over the file."""
    frame = _read(Path(path), lambda found: [find_column(name, found) for name in names], header_required=True)
    return [_as_array(frame[find_column(name, list(frame.columns))]) for name in names]


def _as_array(column: "pd.Series[Any]") -> NDArray[Any]:
    if isinstance(column.dtype, pd.BooleanDtype):
        return column.to_numpy(float, na_value=np.nan)
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(copy=True)
    return np.array([cell if isinstance(cell, str) else None for cell in column.tolist()])


def find_column(name: str, names: Sequence[str]) -> str:
    """The one of `names` that is meant, whatever its letter case and spacing, or as R's `read.csv` would rename it."""
    if name in names:
        return name
    for pattern, stand_in in ((r"\s", ""), (r"\W", ".")):
        wanted, *spelled = (re.sub(pattern, stand_in, tidy(text)).casefold() for text in (name, *names))
        matches = [other for other, spelling in zip(names, spelled, strict=True) if spelling == wanted]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(f'the column "{name}" could be {_listed(matches, " or ")}. Spell it exactly.')
    folded = {other.casefold(): other for other in names}
    near = [folded[match] for match in difflib.get_close_matches(name.casefold(), folded, 2)]
    hint = f"Did you mean {_listed(near, ' or ')}?" if near else f"The columns are {_listed(names, ', ')}."
    raise InputError(f'there is no column "{name}". {hint}')


def _listed(names: Sequence[str], joint: str) -> str:
    return joint.join(f'"{name}"' for name in names[:20]) + (", ..." if len(names) > 20 else "")


def _read(path: Path, choose: Callable[[Sequence[str]], Iterable[str]], header_required: bool) -> pd.DataFrame:
    with naming(path), open_text(path) as file:
        head = _next_block(file, _FIRST_BLOCK_CHARACTERS, 3 * SAMPLE_ROWS)
        if "\0" in head:
            raise not_text(path)
        lines = list(io.StringIO(head))
        layout = find_layout(lines)
        if header_required and not layout.names:
            raise InputError(f"line {layout.first_line} holds data, but no line above it names the columns in words.")
        table = _Table(layout, set(choose([name for name in layout.names if name])))
        table.add_rows(split_rows(lines[layout.first_line - 1 :], layout.separator, layout.first_line, strict=True))
        line = len(lines) + 1
        while block := _next_block(file, _BLOCK_CHARACTERS * min(8, 1 + layout.width // 100)):
            if not table.add_clean_block(block):
                table.add_rows(split_rows(io.StringIO(block), layout.separator, line, strict=True))
            line += block.count("\n")
        return table.finish()


def _next_block(file: TextIO, characters: int, least_lines: int = 0) -> str:
    """Whole lines, ending outside any quoted cell."""
    parts = [file.read(characters) + file.readline()]
    if least_lines:
        parts += itertools.islice(iter(file.readline, ""), max(0, least_lines - parts[0].count("\n")))
    quotes = sum(part.count('"') for part in parts if '"' in part)
    for _ in range(10_000):  # A lone inch mark opens no cell, and must not draw in the whole file.
        if quotes % 2 == 0 or not (line := file.readline()):
            break
        parts.append(line)
        quotes += line.count('"')
    return "".join(parts)


class _Table:
    def __init__(self, layout: Layout, chosen: set[str]) -> None:
        self._layout = layout
        for name, count in Counter(layout.names).items():
            if count > 1 and name in chosen:
                raise InputError(f'{count} columns are named "{name}". Give each a name of its own.')
        self._columns = [Column(name) for name in layout.names or [""] * layout.width]
        for column in self._columns:
            column.kept = not column.name or column.name in chosen
        self._index = self._columns[0] if layout.names and not layout.names[0] else None
        if self._index:
            self._index.lenient = True
        self._last_label = ""

    def _marks(self) -> set[str]:
        return {mark for column in self._columns for mark in column.marks}

    def add_rows(self, rows: Iterator[Row]) -> None:
        width, separator = self._layout.width, self._layout.separator
        # Empty cells at the end of a row may be left off where the header has no name for them.
        needed = max((j + 1 for j, name in enumerate(self._layout.names) if name), default=width)
        while batch := list(itertools.islice(rows, 200_000)):
            for row in batch:
                if len(row.cells) != width:
                    if len(row.cells) < needed or any(row.cells[width:]):
                        raise wrong_width(row, needed, separator)
                    row.cells[:] = (row.cells + [""] * width)[:width]
            lines = [row.line for row in batch]
            by_column = list(zip(*(row.cells for row in batch), strict=True))
            for column, cells in zip(self._columns, by_column, strict=True):
                column.inspect(cells)
            marks = self._marks()
            file_mark = next(iter(marks)) if len(marks) == 1 else None
            # Semicolons separate columns where the comma is the decimal mark, and there 1.234 may be a whole number.
            point_is_usual = "," not in marks and separator != ";"
            for column, cells in zip(self._columns, by_column, strict=True):
                column.add(cells, lines, file_mark, point_is_usual)
            self._last_label = batch[-1].cells[0]

    def add_clean_block(self, block: str) -> bool:
        """Add the block if pandas reads it just as `add_rows` would, and say whether it did."""
        separator, marks = self._layout.separator, self._marks()
        if len(marks) > 1 or "\0" in block or ("." in block and (marks == {","} or (separator == ";" and not marks))):
            return False
        if "#" in block:
            block = _COMMENT_LINE.sub("", block)
        numeric = [j for j, column in enumerate(self._columns) if column.kind == "number"]
        options: dict[str, Any] = {
            "sep": r"\s+" if separator == SPACES else separator,
            "decimal": "," if marks == {","} else ".",
            "dtype": {j: object for j, column in enumerate(self._columns) if column.kind != "number"},
            "na_values": {j: list(MISSING_TEXT) for j in numeric},
            **_PARSER_OPTIONS,
        }
        try:
            frame: pd.DataFrame = pd.read_csv(io.BytesIO(block.encode()), **options)
        except (ValueError, IndexError, OverflowError):
            return False
        if frame.shape[1] != self._layout.width:
            return False
        parts = [frame[j].to_numpy() for j in frame.columns]
        if any(parts[j].dtype.kind not in "if" for j in numeric):
            return False
        if any(column.kind is None and (parts[j] != "").any() for j, column in enumerate(self._columns)):
            return False
        if _gaps(parts[-1]).any():  # pandas fills short rows, and keeps rows of bare separators.
            bare = _QUOTED.sub("x", block)
            cells = len(bare.split()) if separator == SPACES else bare.count(separator) + len(frame)
            if cells != frame.size or np.logical_and.reduce([_gaps(part) for part in parts]).any():
                return False
        for column, part in zip(self._columns, parts, strict=True):
            column.add_parsed(part)
        self._last_label = str(parts[0][-1]).strip()
        return True

    def finish(self) -> pd.DataFrame:
        if self._last_label.lower().rstrip(":") in _TOTALS and self._columns[0].count(self._last_label) <= 1:
            raise InputError(
                f'the last row, "{self._last_label}", looks like a sum of the others. Delete or rename it.'
            )
        index = self._index.labels() if self._index else None
        columns: dict[str | int, Any] = {}
        for position, column in enumerate(self._columns):
            if column is self._index or not column.kept or (not column.name and column.kind is None):
                continue
            name = (column.name or f"column {position + 1}") if self._layout.names else len(columns)
            columns[name] = column.finish()
        return pd.DataFrame(columns, index=index, copy=False)


def _gaps(part: NDArray[Any]) -> NDArray[np.bool_]:
    gaps: NDArray[np.bool_] = pd.isna(part) | (part == "") if part.dtype == object else np.isnan(part)
    return gaps
