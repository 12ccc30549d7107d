"""Finding the cells of printed summaries among titles, notes and prose."""

import re
from collections.abc import Iterator, Sequence

from bayesparity.errors import InputError
from bayesparity.tables import headings, intervals
from bayesparity.tables.cells import (
    Entry,
    entries_of,
    is_decimal,
    is_figure,
    is_value,
    split_cells,
    starts_with_number,
    take_cells,
)
from bayesparity.tables.header import SEPARATORS, Header, filled_span
from bayesparity.tables.intervals import Stated
from bayesparity.tables.markup import plain_line
from bayesparity.tables.numbers import readings
from bayesparity.tables.text import SPACES, tidy

_PROSE = re.compile(r"=|:\s|^\s*[#>]")
_R_SUMMARY_CELL = re.compile(r"(Min\.|1st Qu\.|Median|Mean|3rd Qu\.|Max\.)\s*:\s*(\S+)")
_MISFIT_FIX = (
    "Give it a name and one cell under each heading, with NA for an empty one. "
    "Tabs or semicolons between the cells remove any doubt."
)


def find_entries(text: str) -> list[Entry]:
    lines = [plain_line(line) for line in text.splitlines()]
    stated = Stated.read("\n".join(lines))
    if sum(bool(_R_SUMMARY_CELL.match(line.strip())) for line in lines) >= 6:
        return list(_by_columns([_relabel_r_summary(line) for line in lines], stated))
    transposed = list(_by_columns(lines, stated))
    # Parameters can be called mean, sd or p1, but not 2.5%.
    titles = {entry.heading for entry in transposed if entry.statistic}
    if any("%" in title for title in titles) or (len(titles) > 2 and any(map(intervals.parse_heading, titles))):
        return transposed
    upright = list(_by_rows(_rejoin_cells(lines), stated))
    return upright if any(entry.statistic for entry in upright) or not transposed else transposed


def _quoted(line: str) -> str:
    return f'"{" ".join(line.split())[:80]}"'


def _by_rows(lines: Sequence[str], stated: Stated) -> Iterator[Entry]:
    """A row for each parameter. Wide tables and coda's summaries come as several blocks, each with its header."""
    header: Header | None = None
    seen: set[str] = set()
    adjacent = interrupted = False
    for number, line in enumerate(lines, 1):
        if not line.strip(" \t,;|&"):
            adjacent = False
            continue
        if not _PROSE.search(line) and (found := Header.parse(number, line)):
            if header and not seen:
                found = header.above(found)
            elif header and found.is_subheading(header, next(filter(str.strip, lines[number:]), "")):
                continue
            header, seen, adjacent, interrupted = found, set(), True, False
            continue
        if header is None:
            continue
        if not seen:
            header = header.fitted(line)
        cells = [cell for cell in split_cells(line, header.separator) if cell]
        row = header.split(line)
        titles = header.headings[header.first_known :]
        figures = sum(map(is_figure, cells))
        if row and not figures:  # A mistyped cell is refused, not taken for prose.
            figures = sum(map(starts_with_number, row[1][header.first_known :]))
        # "DIC = 12.3" is a note, and "P(z=1) 0.4 0.1" a row.
        is_row = row and (figures > 1 or not (row[0].endswith(("=", ":")) or line.lstrip().startswith(("#", ">"))))
        is_note = bool(_PROSE.search(line)) and 2 * figures < len(cells) + (not adjacent) and not is_row
        if not figures or is_note or (row is None and interrupted and cells[0] in seen):
            interrupted = interrupted or not (cells and cells[0].startswith("<"))
            adjacent = adjacent and not interrupted
        elif row is None:
            matters = any(meaning.statistics or meaning.doubt for meaning in header.meanings)
            ends_like_row = is_decimal(cells[-1]) and not cells[-1].endswith(".") and not _PROSE.search(line)
            if matters and (2 * figures > len(titles) or (adjacent and 2 * figures >= len(cells)) or ends_like_row):
                raise InputError(
                    f"line {number}: {_quoted(line)} does not fit the headings on line {header.line} "
                    f"({', '.join(filter(None, header.headings))}). {_MISFIT_FIX}"
                )
            interrupted, adjacent = True, False
        elif row[0]:
            seen.add(row[0])
            adjacent = True
            cells_by_heading = [(number, title, cell) for title, cell in zip(header.headings, row[1], strict=True)]
            yield from entries_of(tidy(row[0]).strip("*:"), cells_by_heading, stated)
        elif seen:
            raise InputError(f"line {number}: the row has no parameter name. Put one before its numbers.")
        else:
            header = None  # Such as the quartiles of the residuals, above lm's coefficients.


def _by_columns(lines: Sequence[str], stated: Stated) -> Iterator[Entry]:
    """A column for each parameter, as pandas' describe() and R's apply(draws, 2, quantile) print them."""
    above = ""
    block: list[tuple[int, str, list[tuple[str, str]]]] = []
    for number, line in enumerate([*lines, "end"], 1):
        if not line.strip(" \t,;|&") or (block and intervals.parse_heading(line) and "%" in line):
            continue
        if above and (row := _statistic_row(above, line)):
            block.append((number, *row))
            continue
        found: list[Entry] = []
        for column in zip(*(cells for _, _, cells in block), strict=False):
            by_heading = [(place, title, cell) for (place, title, _), (_, cell) in zip(block, column, strict=True)]
            found += entries_of(column[0][0], by_heading, stated)
        if any(entry.statistic for entry in found):
            yield from found
            misfits = [place for place, _, cells in block if len(cells) != len(block[0][2])]
            misfits += [number] * _holds_statistics(line) + [block[0][0] - 1] * _holds_statistics(above)
            for place in misfits:
                doubt = f": {_quoted(lines[place - 1])} does not fit the table's parameters. {_MISFIT_FIX}"
                yield Entry(place, "", "", None, "", doubt)
        above, block = line, []


def _holds_statistics(line: str) -> bool:
    words = headings.join_phrases(split_cells(re.sub(r"[|&;\t\"]|,(?!\d)|(?<!\d),", " ", line), SPACES))
    return (
        not _PROSE.search(line)
        and any(meaning.statistics or meaning.paired for meaning in headings.meanings(words[:1]))
        and any(map(is_figure, words[1:]))
    )


def _statistic_row(header: str, line: str) -> tuple[str, list[tuple[str, str]]] | None:
    for separator in SEPARATORS:
        names = [name for name in split_cells(header.removesuffix("\\"), separator) if name]
        if not names or readings(names[-1]) or not (separator == SPACES or separator in header or len(names) == 1):
            continue
        cells = split_cells(line, separator)
        cells = cells[slice(*filled_span(cells))]
        title, values = _spaced_row(cells) if separator == SPACES else ("".join(cells[:1]), cells[1:])
        fits = values and len(names) - len(values) in (0, 1) and all(map(is_value, values))
        if fits and not any(value.endswith("%") for value in values):
            return title, list(zip(names[-len(values) :], values, strict=True))
    return None


def _spaced_row(words: list[str]) -> tuple[str, list[str]]:
    words = headings.join_phrases(words)
    start = next((j for j, word in enumerate(words) if j and is_value(word) and "%" not in word), len(words))
    title, rest = " ".join(words[:start]), words[start:]
    meanings = headings.meanings(headings.parts(title))
    values: list[str] = []
    while rest:
        if (cells := take_cells(rest, meanings)) is None:
            return title, []
        values.insert(0, " ".join(cells))
    return title, values


def _relabel_r_summary(line: str) -> str:
    """R's summary() of a data frame repeats the statistic's name in every cell."""
    cells = _R_SUMMARY_CELL.findall(line)
    return " ".join([cells[0][0], *(value for _, value in cells)]) if cells else line


def _rejoin_cells(lines: list[str]) -> list[str]:
    """Some PDF viewers copy each cell to a line of its own. Rows are put together on their first lines."""
    filled = [(i, line.strip()) for i, line in enumerate(lines) if line.strip()]
    figures = [k for k, (_, cell) in enumerate(filled) if is_figure(cell) and "%" not in cell]
    known = [k for k, (_, cell) in enumerate(filled) if headings.is_known(cell)]
    if not figures or not known or known[0] >= figures[0] - 1:
        return lines
    joined = [""] * len(lines)
    start = filled[known[0]][0]
    for k, (i, cell) in enumerate(filled[known[0] :], known[0]):
        if k >= figures[0] - 1 and not is_value(cell):
            start = i
            joined[start] = cell
        else:
            joined[start] += f"\t{cell}"
    return joined
