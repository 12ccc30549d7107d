"""Finding a data file's separator, header and row names from its first lines."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bayesparity.errors import InputError
from bayesparity.tables.numbers import is_missing, readings, resembles_number
from bayesparity.tables.text import COMMENT, SPACES, UNSEPARATED, Row, split_line, split_rows, tidy

SAMPLE_ROWS = 60
_SEPARATORS = ("\t", ";", ",", "|", SPACES)


@dataclass(frozen=True)
class Layout:
    separator: str
    names: tuple[str, ...]
    """One for each cell of a row, or () where there is no header. Row names come under ""."""
    width: int
    first_line: int
    """Where the rows of data begin."""


def find_layout(lines: Sequence[str]) -> Layout:
    separator, sampled = _split(lines)
    rows = [row for row in sampled if any(row.cells)]
    if not rows:
        raise InputError("the file is empty.")
    width = _usual_width(rows)
    full = [row.cells for row in rows if len(row.cells) == width]
    later = full[len(full) // 2 :]
    numeric = [j for j in range(width) if _mostly_numbers([cells[j] for cells in later])]
    filled = [j for j in range(width) if any(cells[j] for cells in later)]

    def aligned(row: Row) -> list[str]:
        cells = row.cells
        if len(cells) == width - 1 and width - 1 in filled:
            return ["", *cells]
        return cells + [""] * (width - len(cells))

    def gaps(row: Row) -> int:
        cells = aligned(row)
        return sum(not cells[j] for j in filled if j or width == 1)

    def has_words(cells: Sequence[str]) -> bool:
        """Where the rows have numbers. Above plain numbers, 2.5% is a name."""
        return any(_is_word(cells[j]) or (cells[j].endswith("%") and readings(later[-1][j])) for j in numeric)

    def has_numbers(row: Row) -> bool:
        cells = aligned(row)
        return any(readings(cells[j]) for j in numeric)

    def could_be_header(row: Row) -> bool:
        cells = aligned(row)
        if any(cells[width:]) or 2 * gaps(row) >= max(1, len(filled) - 1) + (len(filled) > 2):
            return False
        return has_words(cells) or not numeric

    def holds_data(row: Row) -> bool:
        return len(row.cells) >= width and bool(numeric) and not has_words(row.cells)

    start = next((i for i, row in enumerate(rows) if holds_data(row) and not gaps(row)), len(rows))
    candidates = [i for i, row in enumerate(rows[:start]) if could_be_header(row)]
    if not candidates:
        return _without_words(lines, rows, start, separator, width)
    # Export details such as "seed,1" can stand above the header, with an empty line between.
    apart = [
        i
        for i in candidates
        if not has_numbers(rows[i]) and (i == candidates[0] or rows[i].line > rows[i - 1].line + 1)
    ]
    index = apart[0] if apart and numeric else candidates[0]
    while numeric and index + 1 in candidates and not has_numbers(rows[index + 1]):
        upper, lower = rows[index], rows[index + 1]
        is_title = gaps(upper) > gaps(lower) or len(upper.cells) < len(lower.cells) or upper.cells[0].endswith(":")
        if lower.line == upper.line + 1 and not is_title:
            raise InputError(
                f"lines {upper.line} and {lower.line} both look like column names ({_show(upper)} and {_show(lower)}). "
                "Keep one row of names: delete a row of units, or leave an empty line below a title."
            )
        index += 1
    header, body = rows[index], rows[index + 1 :]
    first_line = header.line + 1 if width == 1 else 0
    if body and set(body[0].cells) <= {"", "-"}:  # A row of units that has none to give.
        first_line = body.pop(0).line + 1
    if not body:
        raise InputError(f"there are no rows of data below the header ({_show(header)}).")
    if len(header.cells) < width and width - 1 in filled:
        _check_row_names(header, body, separator, lines)
    return Layout(separator, tuple(map(tidy, aligned(header)[:width])), width, first_line or body[0].line)


def _split(lines: Sequence[str]) -> tuple[str, list[Row]]:
    """The separator under which most rows are equally long, and the first rows."""

    def sample(separator: str) -> list[Row]:
        return list(itertools.islice(split_rows(lines, separator), SAMPLE_ROWS))

    for line in lines[:1]:
        if (declared := line.rstrip("\n").strip('"')).lower().startswith("sep=") and len(declared) == 5:
            return declared[4], sample(declared[4])[1:]
    texts = [line.strip() for line in lines[: 3 * SAMPLE_ROWS] if line.strip() and not COMMENT.match(line)]
    if _is_one_column(texts):
        return UNSEPARATED, sample(UNSEPARATED)
    best: tuple[tuple[bool, int], str, list[Row]] | None = None
    for separator in _SEPARATORS:
        try:
            rows = sample(separator)
        except InputError:
            continue
        if rows and (width := _usual_width(rows)) > 1:
            regular = [row for row in rows if len(row.cells) == width]
            has_numbers = any(readings(cell) for row in regular[-5:] for cell in row.cells)
            if separator == SPACES and not has_numbers and len(regular) < len(rows):
                continue
            # Spaces also occur inside the cells of other separators, so they must bring numbers to light to win.
            score = (has_numbers or separator != SPACES, len(regular) - len(rows))
            if separator == SPACES and best and any(c.endswith(best[1]) for c in regular[-1].cells):
                continue
            if best is None or score > best[0]:
                best = (score, separator, rows)
    return best[1:] if best else (UNSEPARATED, sample(UNSEPARATED))


def _is_one_column(texts: Sequence[str]) -> bool:
    """Whether one name stands above lines that are each a number, perhaps with a decimal comma."""
    first = next((i for i, text in enumerate(texts) if readings(text)), 0)
    if not first or not _mostly_numbers(texts[first:]):
        return False
    rows_above = [text for text in texts[:first] if any(map(readings, re.split(r"[,;\s]+", text)[1:]))]
    if len(rows_above) >= len(texts) - first:  # A wider table whose last line was cut short.
        return False
    name = next((text for text in reversed(texts[:first]) if not is_missing(text)), "")
    below = texts[first:]
    if all(re.fullmatch(rf"{count} [1-9].*", text) for count, text in enumerate(below, 1)):
        return False  # R's row numbers, not thousands.
    return not any(
        len(split_line(name, separator)) > 1 and any(separator in text for text in below) for separator in (",", SPACES)
    )


def _usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _mostly_numbers(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(resembles_number, present)) > len(present)


def _is_word(cell: str) -> bool:
    return not is_missing(cell) and not resembles_number(cell)


def _show(row: Row) -> str:
    return '"' + ", ".join(row.cells[:4]) + (', ..."' if len(row.cells) > 4 else '"')


def _check_row_names(header: Row, body: Sequence[Row], separator: str, lines: Sequence[str]) -> None:
    """R leaves row names out of the header. A stray separator in every row looks the same."""
    labels = [row.cells[0] for row in body]
    quoted = lines[body[0].line - 1].lstrip().startswith('"')
    if len(set(labels)) < len(labels) or (separator == "," and not quoted):
        raise wrong_width(body[0], len(header.cells), separator)


def _without_words(lines: Sequence[str], rows: Sequence[Row], start: int, separator: str, width: int) -> Layout:
    """No row names the columns in words. NumPy puts the names in a comment, and pandas may only count."""
    start = next(
        (i for i, row in enumerate(rows[:start]) if len(row.cells) == width and readings(row.cells[-1])), start
    )
    first = rows[min(start, len(rows) - 1)]
    if start and len(rows[start - 1].cells) > 1:
        above = rows[start - 1]
        if len(above.cells) != width:
            raise wrong_width(first, len(above.cells), separator)
        raise InputError(f"line {above.line}: too few of the columns have names ({_show(above)}). Name each one.")
    counted = [str(j) for j in range(width - (not first.cells[0]))]
    if first.cells[-len(counted) :] == counted and start + 1 < len(rows):
        following = rows[start + 1]
        if not first.cells[0] or not all(cell.lstrip("-").isdigit() for cell in following.cells):
            return Layout(separator, tuple(first.cells), width, following.line)
    if first.line > 1 and COMMENT.match(comment := lines[first.line - 2]):
        names = split_line(comment.lstrip("# "), separator)
        if len(names) == width and all(map(_is_word, names)):
            return Layout(separator, tuple(names), width, first.line)
    return Layout(separator, (), width, first.line)


def wrong_width(row: Row, expected: int, separator: str) -> InputError:
    count = len(row.cells)
    if count < expected:
        fix = "Complete the row, writing NA for a missing value, or delete it if it is not data."
    elif separator == ",":
        fix = "If numbers or text contain commas, put them in quotes or separate the columns with semicolons."
    else:
        fix = "Name every column, and put text that contains the separator in quotes."
    return InputError(
        f"line {row.line} has {count} {'cell' if count == 1 else 'cells'} ({_show(row)}) "
        f"where the table has {expected} {'column' if expected == 1 else 'columns'}. {fix}"
    )
