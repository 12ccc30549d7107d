"""Frozen results that keep their evidence. Every report is written from these alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["pass", "known", "fail", "error", "inconclusive"]
Role = Literal["r", "python", "exact", "table", "neutral"]
Cell = str | int | float | None

EXIT_CODES: Mapping[Verdict, int] = {"pass": 0, "known": 0, "fail": 1, "error": 2, "inconclusive": 3}


@dataclass(frozen=True)
class Finding:
    """An established difference in one quantity."""

    quantity: str
    message: str
    calls: tuple[str, ...] = ()
    """Calls that reproduce it, ready to paste: the reference's, then the port's."""


@dataclass(frozen=True)
class Diagnosis:
    """A change that removes the difference in a quantity."""

    code: str
    quantity: str
    message: str


@dataclass(frozen=True)
class Note:
    """Something that was done to a side's code, inferred about it or said by it."""

    kind: Literal["skipped", "replaced", "seed", "effect", "warning", "layout", "info"]
    text: str
    side: str = ""
    file: str = ""
    line: int | None = None


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: str = ""
    flagged: tuple[tuple[int, int], ...] = ()
    """The (row, column) of each cell that shows a difference."""
    headline: bool = False
    """Whether it belongs on the report's first screen, with the verdict."""


@dataclass(frozen=True)
class Series:
    """One layer of a plot. A band spans y to y2 at each x; a level is a horizontal line at each y."""

    label: str
    role: Role
    style: Literal["line", "step", "points", "band", "level"]
    x: tuple[float, ...]
    y: tuple[float, ...]
    y2: tuple[float, ...] = ()


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    log_y: bool = False
    x_ticks: tuple[str, ...] = ()
    """Labels for x = 0, 1, 2, ... where the axis is categorical."""


@dataclass(frozen=True)
class Figure:
    """Plots that are shown in a row and share a caption."""

    title: str
    plots: tuple[Plot, ...]
    caption: str = ""


@dataclass(frozen=True)
class Excerpt:
    """Source lines around the line that a finding points at."""

    side: str
    file: str
    first_line: int
    lines: tuple[str, ...]
    marked_line: int


@dataclass(frozen=True)
class Estimate:
    """A number that `diff` follows between runs. Its Monte Carlo error is 0 where it is deterministic."""

    side: str
    quantity: str
    statistic: str
    value: float
    error: float = 0.0


@dataclass(frozen=True)
class Source:
    """What one side of a check ran."""

    side: str
    target: str
    mode: Literal["live", "recorded", "saved"] = "live"
    hashes: Mapping[str, str] = field(default_factory=dict)
    """SHA-256 of each file that it read, by its path from the suite's folder."""
    versions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class CheckResult:
    """A verdict and its evidence. A check fills in the first group of fields and the suite the second."""

    kind: str
    verdict: Verdict
    summary: str
    """What was found, in a sentence or two."""
    resolution: str = ""
    """How small a difference the check could see."""
    next_step: str = ""
    """What would settle an inconclusive check."""
    findings: tuple[Finding, ...] = ()
    diagnoses: tuple[Diagnosis, ...] = ()
    notes: tuple[Note, ...] = ()
    tables: tuple[Table, ...] = ()
    figures: tuple[Figure, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    estimates: tuple[Estimate, ...] = ()
    counts: Mapping[str, int] = field(default_factory=dict)
    """How much was compared, by plural noun: examples, runs, draws, cells."""

    name: str = ""
    description: str = ""
    section: str = ""
    model: str = ""
    evidence: str = ""
    """With `model`, the check's place in the matrix of models against evidence."""
    origin: str = ""
    """Where the reference comes from."""
    known_reason: str = ""
    sources: tuple[Source, ...] = ()
    seed: int = 0
    replay: str = ""
    seconds: float = 0.0
    side_seconds: float = 0.0
    """The part of `seconds` spent inside the sides' own code, summed over both."""
    scope: tuple[str, ...] = ()
    """What bounds a pass: its inputs, what was left out, excused or never run, and what any other method saw."""

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]


@dataclass(frozen=True)
class NotRun:
    """A check that was left out because something that it `requires` is not installed."""

    name: str
    reason: str
    model: str = ""
    evidence: str = ""
    origin: str = ""


@dataclass(frozen=True)
class Section:
    """A heading that checks name in their `section`. Sections are shown in the order given."""

    title: str
    text: str = ""
    compact: bool = False
    """Whether its checks are listed one to a line, with their evidence folded away."""


@dataclass(frozen=True)
class RunResult:
    title: str
    checks: tuple[CheckResult, ...]
    description: str = ""
    sections: tuple[Section, ...] = ()
    not_run: tuple[NotRun, ...] = ()
    seed: int = 0
    command: str = ""
    versions: Mapping[str, str] = field(default_factory=dict)
    started: str = ""
    seconds: float = 0.0

    @property
    def exit_code(self) -> int:
        """The lowest non-zero code among the checks. A run with no check is an error."""
        if not self.checks:
            return EXIT_CODES["error"]
        return min((check.exit_code for check in self.checks if check.exit_code), default=0)
