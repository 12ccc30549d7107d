"""Posterior summaries as programs print them and papers publish them, keeping each cell's printed precision."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from bayesparity.errors import InputError
from bayesparity.tables import numbers
from bayesparity.tables.cells import Entry
from bayesparity.tables.entries import find_entries
from bayesparity.tables.text import naming, not_text, open_text

_BUGS_DIGITS = 4
_WRAPPED_CELL = re.compile(r'(?<![^\n,;\t])"[^"\n,;\t]{1,80}(?:\n[^"\n,;\t]{1,80}){1,3}"(?![^\n,;\t])')


@dataclass(frozen=True)
class PrintedCell:
    parameter: str
    """As printed. `plain_name` spells it as code would."""
    statistic: str
    """"mean", "sd" or a percentage such as "2.5%"."""
    probability: float | None
    value: float
    text: str
    half_unit: float
    """Half of the last printed digit's unit."""


@dataclass(frozen=True)
class PrintedTable:
    cells: tuple[PrintedCell, ...]
    """Parameter by parameter, in the order printed. Empty and NA cells are left out."""
    unused_columns: tuple[str, ...] = ()
    """Headings of what is known to be no mean, sd or quantile, such as n_eff, MC error and HDI limits."""


def read_printed(path: Path | str) -> PrintedTable:
    path = Path(path)
    with naming(path), open_text(path) as file:
        if "\0" in (text := file.read()):
            raise not_text(path)
        return parse_printed(text)


def _unwrapped(text: str) -> str:
    """A spreadsheet quotes a cell that has a line break. Blank lines keep the later lines' numbers."""
    rows = _WRAPPED_CELL.sub(lambda cell: cell[0].replace("\n", "\0"), text).split("\n")
    return "\n".join("\n" * row.count("\0") + row.replace("\0", " ") for row in rows)


def parse_printed(text: str) -> PrintedTable:
    entries = find_entries(_unwrapped(text))
    for entry in entries:
        if entry.doubt:
            raise InputError(f"line {entry.line}{entry.doubt}")
    used = [entry for entry in entries if entry.statistic and not numbers.is_missing(entry.text)]
    if not used:
        raise InputError(
            "no posterior summary was found. It needs a line of headings such as mean, sd, median or 2.5%, "
            "and below it a row for each parameter that starts with the parameter's name."
        )
    rows: dict[str, dict[str, PrintedCell]] = {}
    spellings = _spellings(used)
    digits = _BUGS_DIGITS if _is_from_bugs(entries, spellings) else None
    for entry, spelling in zip(used, spellings, strict=True):
        statistic = entry.statistic or ""
        probability = float(Decimal(statistic[:-1]) / 100) if statistic.endswith("%") else None
        half_unit = numbers.half_unit(spelling, digits)
        cell = PrintedCell(entry.parameter, statistic, probability, float(spelling), entry.text, half_unit)
        earlier = rows.setdefault(entry.parameter, {}).setdefault(statistic, cell)
        if earlier.value != cell.value:
            raise InputError(
                f'line {entry.line}: the {statistic} of "{entry.parameter}" is given twice, as {earlier.text} and as '
                f"{cell.text}. Keep one table, with a different name for each parameter."
            )
    unused = [entry.heading for entry in entries if not entry.statistic]
    return PrintedTable(tuple(cell for row in rows.values() for cell in row.values()), tuple(dict.fromkeys(unused)))


def _is_from_bugs(entries: Sequence[Entry], spellings: Sequence[str]) -> bool:
    """BUGS rounds to four significant digits and then pads: 12344.9 is printed as 12340.0."""
    return any(re.fullmatch(r"MC[ _]error", entry.heading) for entry in entries) and all(
        len(Decimal(spelling).normalize().as_tuple().digits) <= _BUGS_DIGITS for spelling in spellings
    )


def _spellings(entries: Sequence[Entry]) -> list[str]:
    """Each cell in Python's spelling, under the decimal mark that the table as a whole shows."""
    read = [numbers.readings(entry.text) for entry in entries]
    marks = numbers.marks_shown(read)
    if not marks:
        marks = {match[1] for entry in entries if (match := re.search(r"\d([.,])\d", entry.heading))}
    mark = next(iter(marks)) if len(marks) == 1 else None
    groups_thousands = any("." in entry.text and "," in entry.text for entry in entries)
    spellings = []
    for entry, number in zip(entries, read, strict=True):
        place = f'line {entry.line}, {entry.heading} of "{entry.parameter}"'
        if not number:
            raise InputError(f'{place}: "{entry.text[:60]}" is not a plain number. Correct it, or write NA to skip it.')
        # Papers mix their decimal marks more often than they group thousands, so grouping needs proof.
        trusted = mark if mark and ("." in number.get(mark, "") or groups_thousands) else None
        if not marks and "." in number.get(".", ""):
            trusted = "."
        if (spelling := numbers.resolve(number, trusted)) is None:
            raise InputError(f"{place}: {numbers.ambiguity(entry.text, number)}")
        spellings.append(spelling)
    return spellings
