"""The line of headings of a printed summary, and the rows that fit it."""

import dataclasses
import re
from collections.abc import Sequence
from functools import cached_property

from bayesparity.tables import headings
from bayesparity.tables.cells import is_decimal, is_figure, is_value, split_cells, take_cells
from bayesparity.tables.headings import Meaning
from bayesparity.tables.numbers import readings
from bayesparity.tables.text import SPACES

SEPARATORS = ("\t", ";", "|", "&", ",", SPACES)
_STARS = re.compile(r"\s+(\*{1,3}|\.)\s*$")


@dataclasses.dataclass(frozen=True)
class Header:
    line: int
    separator: str
    headings: list[str]
    indented: bool

    @classmethod
    def parse(cls, number: int, line: str) -> "Header | None":
        best, most = None, 0
        for separator in SEPARATORS:
            if separator != SPACES and separator not in line:
                continue
            if separator == SPACES and best and sum(map(headings.is_known, best.headings)) > 1:
                continue
            cells = split_cells(line, separator)
            figures = [cell for cell in cells if is_figure(cell) and "%" not in cell]
            if separator == SPACES:
                if any(not headings.is_known(cell) for cell in figures) and not re.search(r"\d %", line):
                    continue
                cells = [part for cell in headings.join_phrases(cells) for part in headings.parts(cell)]
                figures = [cell for cell in figures if cell in cells]
            known = [part for cell in cells if cell not in figures for part in headings.parts(cell)]
            known = list(filter(headings.is_known, known))
            if figures and (len(known) < 2 or not all(map(headings.is_known, figures))):
                continue
            unknown = sum(not headings.is_known(cell) and not headings.names_parameters(cell) for cell in cells)
            wordy = unknown > len(known) + 1 if separator == SPACES else any(len(c.split()) > 8 for c in cells)
            if len(known) > most and not wordy:
                best, most = cls(number, separator, cells, line[:1].isspace()), len(known)
        return best

    @cached_property
    def first_known(self) -> int:
        return next(j for j, heading in enumerate(self.headings) if headings.is_known(heading))

    @cached_property
    def meanings(self) -> list[Meaning]:
        return headings.meanings(self.headings[self.first_known :])

    def above(self, lower: "Header") -> "Header":
        """One header from two lines, as where "95% CI" spans "Lower" and "Upper"."""
        if lower.separator == self.separator != SPACES and len(lower.headings) == len(self.headings):
            merged = [below or title for title, below in zip(self.headings, lower.headings, strict=True)]
            return dataclasses.replace(lower, headings=merged)
        spanning = [j for j, meaning in enumerate(self.meanings, self.first_known) if meaning.paired]
        limits = list(filter(None, lower.headings))
        if len(spanning) == 1 and len(limits) == 2 and all(map(headings.is_limit, limits)):
            before, after = self.headings[: spanning[0]], self.headings[spanning[0] + 1 :]
            return dataclasses.replace(self, headings=[*before, *limits, *after[after[:1] == [""] :]])
        return lower

    def fitted(self, first_row: str) -> "Header":
        """A first heading such as p or n stands over the names where the rows have no other cell for it."""
        if self.first_known or len(self.headings) < 2 or self.meanings[0].statistics or self.split(first_row):
            return self
        named = dataclasses.replace(self, headings=["name", *self.headings[1:]])
        return named if any(map(headings.is_known, named.headings)) and named.split(first_row) else self

    def is_subheading(self, current: "Header", following: str) -> bool:
        """Whether it only names a group of the current header's rows, as "Random effects (SD)" does."""
        known = [sum(map(headings.is_known, header.headings)) for header in (self, current)]
        return known[0] == 1 < known[1] and current.split(following) is not None

    def split(self, line: str) -> tuple[str, list[str]] | None:
        """A row's parameter and its cell under each heading, with its name left empty. None where they do not fit."""
        if self.separator == SPACES:
            return self._split_words(split_cells(_STARS.sub("", line), SPACES))
        if (row := self._split_cells(split_cells(line, self.separator))) is None:
            return None
        name, cells = row
        for j, meaning in enumerate(self.meanings[:-1], self.first_known):
            if meaning.paired and not self.headings[j + 1] and readings(cells[j]) and cells[j + 1]:
                cells[j : j + 2] = f"({cells[j]}; {cells[j + 1]})", ""  # One heading spans both limits.
        return name, cells

    def _split_cells(self, cells: list[str]) -> tuple[str, list[str]] | None:
        titles, first = self.headings, self.first_known
        label = next((j for j, title in enumerate(titles) if title and headings.names_parameters(title)), 0)
        if len(cells) == len(titles) and label > first:
            return cells[label], [*_unnamed(cells[:first], ""), *cells[first:label], "", *cells[label + 1 :]]
        if len(cells) != len(titles) or not first:
            start, end = filled_span(titles)
            titles, first = titles[start:end], first - start
            cells = cells[filled_span(cells)[0] :]
            if not headings.names_parameters(titles[0]) and (start or not first):
                titles, first = ["", *titles], first + 1
            if len(cells) < len(titles) or any(cells[len(titles) :]):
                return None
        lead = list(zip(titles[:first], cells, strict=False))
        named = [cell for title, cell in lead if title and headings.names_parameters(title)]
        words = [cell for _, cell in lead if cell and not is_figure(cell)]
        name = " ".join(named or words) or cells[0]
        return name, self._aligned(_unnamed(cells[:first], name), cells[first : len(titles)])

    def _split_words(self, label: list[str]) -> tuple[str, list[str]] | None:
        first = self.first_known
        if (cells := take_cells(label, self.meanings)) is None:
            return None
        has_corner = first > 0 and (not self.indented or headings.names_parameters(self.headings[0]))
        lead: list[str] = []
        for _ in range(first - has_corner):
            if len(label) > 1 and is_value(label[-1]):
                lead.insert(0, label.pop())
        if len(label) > 1 and label[0].isdigit() and not is_value(label[1]):
            label = label[1:]  # A tibble or a data frame counts its rows.
        # "group 2" is a name, but any other number there is a cell for which no heading was found.
        indexed = len(label) > 1 and label[-1].isdigit() and len(label[-1]) < 3 and not cells[0].isdigit()
        stray = label and (readings(label[-1]) or (len(label) > 1 and any(map(is_decimal, label[1:]))))
        if stray and not indexed and not (len(label) == 1 and label[0].isdigit()):
            return None
        return " ".join(label), self._aligned(lead, cells)

    def _aligned(self, lead: list[str], cells: list[str]) -> list[str]:
        padded = [""] * self.first_known + lead
        row = padded[len(padded) - self.first_known :] + cells
        return row + [""] * (len(self.headings) - len(row))


def _unnamed(lead: Sequence[str], name: str) -> list[str]:
    """The cells before the first statistic, less the row's name, its groups and its number."""
    filled = filled_span(lead)[0]
    counts = [j == filled and cell.rstrip(".").isdigit() for j, cell in enumerate(lead)]
    return [
        cell if is_figure(cell) and cell != name and not count else "" for cell, count in zip(lead, counts, strict=True)
    ]


def filled_span(cells: Sequence[str]) -> tuple[int, int]:
    filled = [j for j, cell in enumerate(cells) if cell] or [0]
    return filled[0], filled[-1] + 1
