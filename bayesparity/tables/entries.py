"""Finding the cells of printed summaries among titles, notes and prose."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bayesparity.errors import InputError
from bayesparity.tables import headings
from bayesparity.tables.numbers import is_missing, readings, resembles_number
from bayesparity.tables.text import COLOUR, RULE, SPACES, split_line, tidy

_SEPARATORS = ("\t", ";", "|", "&", ",", SPACES)
_WORD = re.compile(r"[\[(]\s*[-−–+.\d][^\s()\[\]]*(?:[,;]| [-–]| to)\s+[^\s()\[\]]+\s*[\])]|[<>] \S+|\"[^\"]*\"|\S+")
_INTERVAL = re.compile(r"[\[(]\s*[-−–+.\d].*[,;–].*[\])]")
_STARS = re.compile(r"\s+(\*{1,3}|\.)\s*$")
_LATEX = re.compile(r"\\\\\s*(\[\w+\])?|\\(hline|toprule|midrule|bottomrule)\b|\\(?=[%_])|\$")
_CONSOLE_PREFIX = re.compile(r"^(##|#>) ?")
_PROSE = re.compile(r"=|:\s|^\s*[#>]")
_R_SUMMARY_CELL = re.compile(r"(Min\.|1st Qu\.|Median|Mean|3rd Qu\.|Max\.)\s*:\s*(\S+)")


class Entry(NamedTuple):
    line: int
    parameter: str
    heading: str
    statistic: str | None
    text: str


def find_entries(text: str) -> list[Entry]:
    lines = [_clean(line) for line in text.splitlines()]
    if sum(bool(_R_SUMMARY_CELL.match(line.strip())) for line in lines) >= 6:
        return list(_by_columns([_relabel_r_summary(line) for line in lines]))
    transposed = list(_by_columns(lines))
    # Parameters can be called mean, sd or p1, but not 2.5%.
    if any(entry.statistic and entry.heading.endswith("%") for entry in transposed):
        return transposed
    upright = list(_by_rows(_rejoin_cells(lines)))
    return upright if any(entry.statistic for entry in upright) else transposed


def _clean(line: str) -> str:
    line = _CONSOLE_PREFIX.sub("", COLOUR.sub("", line).replace("\ufeff", "").replace("│", "|").replace("┃", "|"))
    if "&" in line or line.lstrip().startswith("\\"):
        line = _LATEX.sub("", line)
    return "" if RULE.match(line) else line


def _is_value(word: str) -> bool:
    return resembles_number(word) or is_missing(word) or word in ("TRUE", "FALSE") or bool(_INTERVAL.fullmatch(word))


def _cells(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return [word.strip('"') for word in _WORD.findall(line)]
    return split_line(line, separator)


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    headings: list[str]
    indented: bool

    @classmethod
    def parse(cls, number: int, line: str) -> "_Header | None":
        best, most = None, 0
        for separator in _SEPARATORS:
            if separator != SPACES and separator not in line:
                continue
            cells = _cells(line, separator)
            if separator == SPACES:
                cells = headings.join_phrases(cells)
            known = [cell for cell in cells if headings.is_known(cell) and not readings(cell)]
            figures = [cell for cell in cells if readings(cell)]
            if figures and (len(known) < 2 or not all(map(headings.is_known, figures))):
                continue
            unknown = sum(not headings.is_known(cell) and not headings.names_parameters(cell) for cell in cells)
            wordy = unknown > len(known) + 1 if separator == SPACES else any(len(c.split()) > 6 for c in cells)
            if len(known) > most and not wordy:
                best, most = cls(number, separator, cells, line[:1].isspace()), len(known)
        return best

    @property
    def first_known(self) -> int:
        return next(j for j, heading in enumerate(self.headings) if headings.is_known(heading))

    def split(self, line: str) -> tuple[str, list[str]] | None:
        """A row's parameter and its cells from the first known heading on, or None where they do not fit."""
        if self.separator == SPACES:
            return self._split_words(_cells(_STARS.sub("", line), SPACES))
        cells, first = _cells(line, self.separator), self.first_known
        titles = self.headings
        label = next((j for j, title in enumerate(titles) if title and headings.names_parameters(title)), 0)
        if len(cells) == len(titles) and label > first:
            return cells[label], cells[first:]
        if len(cells) != len(titles) or not first:
            start, end = _filled_span(titles)
            titles, first = titles[start:end], first - start
            cells = cells[_filled_span(cells)[0] :]
            if not headings.names_parameters(titles[0]) and (start or not first):
                titles, first = ["", *titles], first + 1
            if len(cells) < len(titles) or any(cells[len(titles) :]):
                return None
        lead = list(zip(titles[:first], cells, strict=False))
        named = [cell for title, cell in lead if title and headings.names_parameters(title)]
        words = [cell for _, cell in lead if cell and not readings(cell)]
        return " ".join(named or words) or cells[0], cells[first : len(titles)]

    def _split_words(self, words: list[str]) -> tuple[str, list[str]] | None:
        first = self.first_known
        count = len(self.headings) - first
        label, cells = words[:-count], words[-count:]
        if len(cells) < count or not all(map(_is_value, cells)):
            return None
        has_corner = first > 0 and (not self.indented or headings.names_parameters(self.headings[0]))
        for _ in range(first - has_corner):
            if len(label) > 1 and _is_value(label[-1]):
                label.pop()
        if len(label) > 1 and label[0].isdigit() and not _is_value(label[1]):
            label = label[1:]  # A tibble or a data frame counts its rows.
        # "group 2" is a name, but any other number there is a cell for which no heading was found.
        indexed = len(label) > 1 and label[-1].isdigit() and len(label[-1]) < 3 and not cells[0].isdigit()
        if label and readings(label[-1]) and not indexed and not (len(label) == 1 and label[0].isdigit()):
            return None
        return " ".join(label), cells


def _filled_span(cells: Sequence[str]) -> tuple[int, int]:
    filled = [j for j, cell in enumerate(cells) if cell] or [0]
    return filled[0], filled[-1] + 1


def _by_rows(lines: Sequence[str]) -> Iterator[Entry]:
    """A row for each parameter. Wide tables and coda's summaries come as several blocks, each with its header."""
    header: _Header | None = None
    seen: set[str] = set()
    adjacent = interrupted = False
    for number, line in enumerate(lines, 1):
        if not line.strip(" \t,;|"):
            adjacent = False
            continue
        if not _PROSE.search(line) and (found := _Header.parse(number, line)):
            header, seen, adjacent, interrupted = found, set(), True, False
            continue
        if header is None:
            continue
        cells = [cell for cell in _cells(line, header.separator) if cell]
        figures = sum(map(resembles_number, cells))
        row = header.split(line)
        titles = header.headings[header.first_known :]
        # "DIC = 12.3" is a note, and "P(z=1) 0.4 0.1" a row.
        is_note = bool(_PROSE.search(line)) and 2 * figures < len(cells) + (not adjacent) and not (row and figures > 1)
        if not figures or is_note or (row is None and interrupted and cells[0] in seen):
            interrupted = interrupted or not (cells and cells[0].startswith("<"))
            adjacent = adjacent and not interrupted
        elif row is None:
            matters = any(headings.statistics(titles))
            if matters and (2 * figures > len(titles) or (adjacent and 2 * figures >= len(cells))):
                raise InputError(
                    f'line {number}: "{" ".join(line.split())[:80]}" does not fit the headings on line {header.line} '
                    f"({', '.join(filter(None, header.headings))}). Give it a name and one cell under each heading, "
                    "with NA for an empty one. Tabs or semicolons between the cells remove any doubt."
                )
            interrupted, adjacent = True, False
        elif row[0]:
            parameter = tidy(row[0]).strip("*:")
            seen.add(row[0])
            adjacent = True
            yield from (Entry(number, parameter, title, None, "") for title in header.headings[1 : header.first_known])
            for title, statistic, cell in zip(titles, headings.statistics(titles), row[1], strict=False):
                yield Entry(number, parameter, title, statistic, cell)
        elif seen:
            raise InputError(f"line {number}: the row has no parameter name. Put one before its numbers.")
        else:
            header = None  # Such as the quartiles of the residuals, above lm's coefficients.


def _by_columns(lines: Sequence[str]) -> Iterator[Entry]:
    """A column for each parameter, as pandas' describe() and R's apply(draws, 2, quantile) print them."""
    above = ""
    block: list[tuple[int, str, list[tuple[str, str]]]] = []
    for number, line in enumerate([*lines, "end"], 1):
        if not line.strip():
            continue
        if above and (row := _statistic_row(above, line)):
            block.append((number, *row))
            continue
        meanings = headings.statistics([title for _, title, _ in block])
        for (place, title, cells), statistic in zip(block, meanings, strict=True):
            yield from (Entry(place, parameter, title, statistic, cell) for parameter, cell in cells)
        above, block = line, []


def _statistic_row(header: str, line: str) -> tuple[str, list[tuple[str, str]]] | None:
    for separator in _SEPARATORS:
        names = [name for name in _cells(header.removesuffix("\\"), separator) if name]
        cells = _cells(line, separator)
        cells = cells[slice(*_filled_span(cells))]
        if separator == SPACES:
            cells = headings.join_phrases(cells)
        values = cells[1:]
        fits = values and len(names) - len(values) in (0, 1) and all(map(_is_value, values))
        fits = fits and not any(value.endswith("%") for value in values)
        if fits and (separator == SPACES or separator in header or len(names) == 1) and not readings(names[-1]):
            return cells[0], list(zip(names[-len(values) :], values, strict=True))
    return None


def _relabel_r_summary(line: str) -> str:
    """R's summary() of a data frame repeats the statistic's name in every cell."""
    cells = _R_SUMMARY_CELL.findall(line)
    return " ".join([cells[0][0], *(value for _, value in cells)]) if cells else line


def _rejoin_cells(lines: list[str]) -> list[str]:
    """Some PDF viewers copy each cell to a line of its own. Rows are put together on their first lines."""
    filled = [(i, line.strip()) for i, line in enumerate(lines) if line.strip()]
    figures = [k for k, (_, cell) in enumerate(filled) if readings(cell)]
    known = [k for k, (_, cell) in enumerate(filled) if headings.is_known(cell)]
    if not figures or not known or known[0] >= figures[0] - 1:
        return lines
    joined = [""] * len(lines)
    start = filled[known[0]][0]
    for k, (i, cell) in enumerate(filled[known[0] :], known[0]):
        if k >= figures[0] - 1 and not _is_value(cell):
            start = i
            joined[start] = cell
        else:
            joined[start] += f"\t{cell}"
    return joined
