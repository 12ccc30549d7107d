"""The cells of a printed summary, and the numbers in those such as 3.7 (0.6) and [2.6; 5.0]."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bayesparity.tables import headings, intervals
from bayesparity.tables.headings import Meaning
from bayesparity.tables.intervals import Stated, unbracketed
from bayesparity.tables.numbers import is_missing, readings, resembles_number
from bayesparity.tables.text import SPACES, split_line

_GROUP = r"[\[(][^\[\]()]*[\])]"
_WORD = re.compile(
    rf'{_GROUP}(?![^\s\[(,;])|[<>] \S+|"[^"]*"|± ?[^\s\[(]+|[-−–+]?[.\d][\d.,eE+-]*(?=[\[(±])|(?:{_GROUP}|[^\s±])+'
)
_LINKS = ("to", "-", "–", "—", "--")


class Entry(NamedTuple):
    """One number of the table."""

    line: int
    parameter: str
    heading: str
    statistic: str | None
    text: str
    doubt: str = ""
    """Why the table must be refused, worded to follow the line's number."""


def split_cells(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return [word.strip('"') for word in _WORD.findall(line) if word not in (",", ";")]
    cells: list[str] = []
    for cell in split_line(line, separator):
        # A separator between brackets, as in beta[1,2] or (2.6, 5.0), parts no cells.
        if cells and re.search(r"[\[(][^\])]*$", cells[-1]) and re.match(r"[^\[(]*[\])]", cell):
            cells[-1] += separator + cell
        else:
            cells.append(cell)
    return cells


def is_figure(cell: str) -> bool:
    """Whether it is made of numbers alone."""
    return resembles_number(cell) or (
        bool(re.search(r"\d", cell))
        and all(
            resembles_number(inner) or is_missing(inner) or intervals.splits(inner)
            for inner in map(unbracketed, headings.pieces(cell))
        )
    )


def is_decimal(cell: str) -> bool:
    return is_figure(cell) and bool(re.search(r"\d\.\d|^[^\[]*\d,\d", cell))


def starts_with_number(cell: str) -> bool:
    return bool(re.match(r"[\[(<>~≈±\s]*[-−–+]?[.,]?\d", cell))


def is_value(cell: str) -> bool:
    return is_figure(cell) or is_missing(unbracketed(cell)) or cell in ("TRUE", "FALSE")


def take_cells(words: list[str], meanings: Sequence[Meaning]) -> list[str] | None:
    """Remove from the end of `words` a cell for each heading. An interval can be two or three words."""
    cells: list[str] = []
    for meaning in reversed(meanings):
        if not words or not is_value(cell := words.pop()):
            return None
        if meaning.paired and readings(cell):
            if len(words) > 1 and words[-1] in _LINKS:
                words.pop()
            if not words or not readings(low := words.pop().rstrip(",;")):
                return None
            cell = f"({low}; {cell})"
        cells.insert(0, cell)
    return cells


@functools.lru_cache(maxsize=16)
def _columns(titles: tuple[str, ...], stated: Stated) -> list[list[tuple[str, Meaning]]]:
    parts = [headings.parts(title) for title in titles]
    meanings = iter(headings.meanings([part for group in parts for part in group], stated))
    return [[(part, next(meanings)) for part in group] for group in parts]


def entries_of(parameter: str, cells: Sequence[tuple[int, str, str]], stated: Stated) -> Iterator[Entry]:
    """The numbers in one parameter's cells, which are given as line, heading and text."""
    columns = _columns(tuple(title for _, title, _ in cells), stated)
    for (line, title, cell), parts in zip(cells, columns, strict=True):
        if is_missing(cell):
            continue
        texts = headings.pieces(cell) if len(parts) > 1 else [cell]
        if len(texts) != len(parts):
            problem = f'"{cell[:60]}" does not have the {len(parts)} parts of its heading. Write NA for a missing one.'
            yield Entry(line, parameter, title, None, cell, f', {title} of "{parameter}": {problem}')
            continue
        for (part, meaning), text in zip(parts, texts, strict=True):
            if not is_missing(unbracketed(text)):
                yield from _numbers(Entry(line, parameter, unbracketed(part), None, text), part, meaning)


def _numbers(entry: Entry, part: str, meaning: Meaning) -> Iterator[Entry]:
    def refused(problem: str) -> Entry:
        return entry._replace(doubt=f', {entry.heading or "the unnamed column"} of "{entry.parameter}": {problem}')

    inner = unbracketed(entry.text)
    if meaning.doubt:
        if is_figure(entry.text) or starts_with_number(inner) or (headings.is_known(part) and re.search(r"\d", inner)):
            yield refused(meaning.doubt)
        elif entry.heading:
            yield entry
    elif not meaning.statistics:
        yield entry
    elif not meaning.paired:
        # Accountants bracket a negative number, so brackets need a reason.
        [statistic] = meaning.statistics
        is_bare = statistic == "sd" or part != entry.heading
        yield entry._replace(statistic=statistic, text=inner if is_bare else entry.text)
    elif headings.means_quartiles(part) and readings(inner):
        yield refused(f'"{inner}" is not two quartiles. Write them as in (2.6; 5.0), or delete a width.')
    elif limits := intervals.limits(entry.text):
        for statistic, text in zip(meaning.statistics, limits, strict=True):
            yield entry._replace(statistic=statistic, text=text)
    else:
        yield refused(f'"{entry.text[:60]}" is not clearly a lower and an upper limit. Write them as in (2.6; 5.0).')
