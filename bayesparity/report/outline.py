"""The order and grouping of the HTML report: sections, links to checks, and the matrix of models against evidence."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from bayesparity.report import wording
from bayesparity.results import CheckResult, Figure, NotRun, RunResult, Section, Verdict

OPEN_CHECKS = 12
"""A section shows this many checks in full. A longer one unfolds only its first failures and open questions."""
GALLERY = 4


@dataclass(frozen=True)
class Entry:
    check: CheckResult
    anchor: str


@dataclass(frozen=True)
class Part:
    section: Section
    entries: list[Entry]

    @property
    def is_long(self) -> bool:
        return len(self.entries) > OPEN_CHECKS

    def is_open(self, index: int) -> bool:
        if self.section.compact or self.is_long:
            return index < OPEN_CHECKS and self.entries[index].check.verdict in ("fail", "inconclusive")
        return True

    def gallery(self) -> list[Entry]:
        """The folded checks of a compact section whose first figure is shown under it: all, or one of each kind."""
        if not self.section.compact:
            return []
        folded = [entry for index, entry in enumerate(self.entries) if entry.check.figures and not self.is_open(index)]
        firsts: dict[str, Entry] = {}
        for entry in folded:
            firsts.setdefault(entry.check.kind, entry)
        return folded if len(folded) <= GALLERY else list(firsts.values())


@dataclass
class Group:
    """The checks of one model against one reference."""

    entries: list[Entry] = field(default_factory=list)
    not_run: list[NotRun] = field(default_factory=list)

    def by_verdict(self) -> dict[Verdict, list[Entry]]:
        grouped = groupby(worst_first(self.entries), lambda entry: entry.check.verdict)
        return {verdict: list(entries) for verdict, entries in grouped}


@dataclass(frozen=True)
class Matrix:
    evidence: list[str]
    models: dict[str, dict[str, dict[str, Group]]]
    """By model, then evidence, then origin."""

    @cached_property
    def footnotes(self) -> dict[str, int]:
        """Each origin's number, in reading order."""
        cells = (row.get(evidence, {}) for row in self.models.values() for evidence in self.evidence)
        origins = dict.fromkeys(origin for cell in cells for origin in cell if origin)
        return {origin: number for number, origin in enumerate(origins, 1)}


def entries_of(run: RunResult) -> list[Entry]:
    """A check's link depends on its name alone, so that it still leads there in the next run's report."""
    seen: Counter[str] = Counter()
    entries = []
    for check in run.checks:
        slug = re.sub(r"[^A-Za-z0-9_-]+", "-", check.name).strip("-")
        if slug != check.name:
            slug = f"{slug[:60]}-{hashlib.sha256(check.name.encode(errors='replace')).hexdigest()[:6]}"
        seen[slug] += 1
        entries.append(Entry(check, f"check-{slug}" + (f".{seen[slug]}" if seen[slug] > 1 else "")))
    return entries


def leading_figure(check: CheckResult) -> Figure | None:
    """The one that shows why the check does not pass."""
    return next((figure for figure in check.figures if figure.headline and check.verdict != "pass"), None)


def worst_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: wording.WORST_FIRST.index(entry.check.verdict))


def attention_of(run: RunResult, entries: list[Entry]) -> list[list[Entry]]:
    entry_of = {id(entry.check): entry for entry in entries}
    return [[entry_of[id(check)] for check in group] for group in wording.needing_attention(run)]


def parts_of(run: RunResult, entries: list[Entry]) -> list[Part]:
    """The declared sections in order, then any that a check names. Empty ones are left out."""
    parts = {section.title: Part(section, []) for section in run.sections}
    for entry in entries:
        title = entry.check.section or ("Other checks" if run.sections else "Checks")
        parts.setdefault(title, Part(Section(title), [])).entries.append(entry)
    return [Part(part.section, worst_first(part.entries)) for part in parts.values() if part.entries]


def matrix_of(run: RunResult, entries: list[Entry]) -> Matrix:
    matrix = Matrix([], {})

    def group(item: CheckResult | NotRun, evidence: str) -> Group:
        if evidence not in matrix.evidence:
            matrix.evidence.append(evidence)
        return matrix.models.setdefault(item.model, {}).setdefault(evidence, {}).setdefault(item.origin, Group())

    for entry in entries:
        if entry.check.model:
            group(entry.check, entry.check.evidence or wording.kind_of(entry.check) or "other").entries.append(entry)
    for item in run.not_run:
        if item.model:
            group(item, item.evidence or "other").not_run.append(item)
    return matrix
