"""Frozen results that keep their evidence. Every report is written from these alone."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["pass", "known", "fail", "error", "inconclusive"]
Role = Literal["r", "python", "exact", "table", "neutral"]
Cell = str | int | float | None

EXIT_CODES: Mapping[Verdict, int] = {"pass": 0, "known": 0, "fail": 1, "error": 2, "inconclusive": 3}


@dataclass(frozen=True)
class Finding:
    """An established difference in one quantity.

    Attributes:
        quantity: The output's name.
        message: The difference, in words.
        calls: Calls that reproduce it, ready to paste: the reference's, then the port's.
    """

    quantity: str
    message: str
    calls: tuple[str, ...] = ()


@dataclass(frozen=True)
class Diagnosis:
    """A change that removes the difference in a quantity.

    Attributes:
        code: One of the codes in the manual, such as `reciprocal`.
        quantity: The output's name.
        message: The change, in words.
    """

    code: str
    quantity: str
    message: str


@dataclass(frozen=True)
class Note:
    """Something that was done to a side's code, inferred about it or said by it.

    Attributes:
        kind: What sort of note it is.
        text: Its words.
        side: The side's label, if it is about one.
        file, line: Where in that side's code, if anywhere.
    """

    kind: Literal["skipped", "replaced", "seed", "effect", "warning", "layout", "info"]
    text: str
    side: str = ""
    file: str = ""
    line: int | None = None


@dataclass(frozen=True)
class Table:
    """A table of evidence.

    Attributes:
        title, caption: The text above and below it.
        columns, rows: The headings, and the cells row by row.
        flagged: The (row, column) of each cell that shows a difference.
        headline: Whether it belongs on the report's first screen, with the verdict.
    """

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: str = ""
    flagged: tuple[tuple[int, int], ...] = ()
    headline: bool = False


@dataclass(frozen=True)
class Series:
    """One layer of a plot. A band spans y to y2 at each x; a level is a horizontal line at each y.

    Attributes:
        label: Its name in the legend.
        role: Whose it is, which sets its colour.
        style: How it is drawn.
        x, y, y2: Its points.
    """

    label: str
    role: Role
    style: Literal["line", "step", "points", "band", "level"]
    x: tuple[float, ...]
    y: tuple[float, ...]
    y2: tuple[float, ...] = ()


@dataclass(frozen=True)
class Plot:
    """One panel of a figure.

    Attributes:
        title, x_label, y_label: Its words.
        series: Its layers, from the back.
        log_y: Whether the y axis is logarithmic.
        x_ticks: Labels for x = 0, 1, 2, ... where the axis is categorical.
    """

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    log_y: bool = False
    x_ticks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Figure:
    """Plots that are shown in a row and share a caption.

    Attributes:
        title, caption: The text above and below it.
        plots: From left to right.
        headline: Whether it shows the difference that was found, and so comes before the other evidence.
    """

    title: str
    plots: tuple[Plot, ...]
    caption: str = ""
    headline: bool = False


@dataclass(frozen=True)
class Excerpt:
    """Source lines around the line that a finding points at.

    Attributes:
        side, file: Whose code it is.
        first_line, lines: The first line's number, and the text of each.
        marked_line: The number of the line pointed at.
    """

    side: str
    file: str
    first_line: int
    lines: tuple[str, ...]
    marked_line: int


@dataclass(frozen=True)
class Edit:
    """New text for one expression or statement of the port.

    Attributes:
        file, line, column: Where the old text begins. The column counts UTF-8 bytes from 0.
        old, new: The text as it stands, and what takes its place.
    """

    file: str
    line: int
    column: int
    old: str
    new: str

    @property
    def changed_line(self) -> int:
        """The first line on which the two texts differ."""
        return self.line + os.path.commonprefix([self.old, self.new]).count("\n")  # noqa: RUF071 (these are not paths)


@dataclass(frozen=True)
class Location:
    """Where the port departs from R, confirmed by a change there that removes the difference.

    Attributes:
        file, lines: One to three lines of the port, the likeliest first.
        reference_lines, reference_file: The matching statement in R, where one was found.
        edits: A patch with which every output agrees, where one was found.
    """

    file: str
    lines: tuple[int, ...]
    reference_lines: tuple[int, ...] = ()
    reference_file: str = ""
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Mark:
    """How one statement stands against the other side.

    Attributes:
        line: Its first line.
        standing: Whether the other side has its values too, it is the first to differ, or it follows from that one.
        value: The first few numbers that it gave.
    """

    line: int
    standing: Literal["matched", "first", "downstream", "unmatched"]
    value: tuple[float, ...] = ()


@dataclass(frozen=True)
class Listing:
    """The traced part of a source file.

    Attributes:
        side: "reference" or "port".
        file, first_line, lines: The file, the number of the first line shown, and the text of each.
        marks: For the statements whose values could be compared.
    """

    side: str
    file: str
    first_line: int
    lines: tuple[str, ...]
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class Unreached:
    """A branch of R's, or a line of Python, that no call reached.

    Attributes:
        file, line, function: Where it is. In an R package, `file` is the package and `line` is 0.
        kind: "line", or the branch: "true" or "false" of an `if`, a `switch`'s "case", or a "loop"'s body.
        text: The condition, or the case's label.
    """

    file: str
    line: int
    function: str
    kind: str
    text: str = ""


@dataclass(frozen=True)
class Coverage:
    """Which of one side's code ran.

    Attributes:
        side: The side's label.
        unit: What is counted.
        reached, total: How many ran, and how many there are at top level and in the functions that were called.
        calls, all_calls: How many of the check's calls were watched, and how many it made.
        called, not_called: The functions of the side's files.
        unreached: What did not run.
        sources: The text of the files that hold it.
    """

    side: str
    unit: Literal["branch", "line"]
    reached: int
    total: int
    calls: int
    all_calls: int
    called: tuple[str, ...] = ()
    not_called: tuple[str, ...] = ()
    unreached: tuple[Unreached, ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Estimate:
    """A number that `diff` follows between runs. Its Monte Carlo error is 0 where it is deterministic.

    Attributes:
        side, quantity, statistic: What it is an estimate of.
        value, error: The estimate and its standard error.
    """

    side: str
    quantity: str
    statistic: str
    value: float
    error: float = 0.0


@dataclass(frozen=True)
class Source:
    """What one side of a check ran.

    Attributes:
        side: The side's label.
        target: The code or file, as a suite names it.
        mode: Whether it ran, was replayed, or is a file of draws.
        hashes: SHA-256 of each file that it read, by its path from the suite's folder.
        versions: Of the language and the packages that it used.
    """

    side: str
    target: str
    mode: Literal["live", "recorded", "saved"] = "live"
    hashes: Mapping[str, str] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class CheckResult:
    """A verdict and its evidence. A check fills in the first group of fields and the suite the second.

    Attributes:
        kind, verdict: The kind of check that was made, and its outcome.
        summary: What was found, in a sentence or two.
        resolution: How small a difference the check could see.
        next_step: What would settle an inconclusive check.
        findings, diagnoses: What differs, and the changes that were seen to remove it.
        notes: What was done to each side's code, and what it warned of.
        tables, figures, excerpts: The evidence, as the report shows it.
        estimates: The numbers that `diff` follows.
        counts: How much was compared, by plural noun: examples, runs, draws, cells.
        name, description, section, model: As in the suite file.
        evidence: With `model`, the check's place in the matrix of models against evidence.
        origin: Where the reference comes from.
        known_reason: The suite's account of a declared difference.
        sources: What each side ran.
        seed, replay: The run's seed, and the command that repeats this check.
        seconds: How long it took.
        side_seconds: The part of `seconds` spent inside the sides' own code, summed over both.
        scope: What bounds a pass: its inputs, what was left out, excused or never run, and what any other method saw.
        departure: Where a failing port first differs from R or, failing that, how far the two are known to agree.
        location, listings: That place, if it is confirmed, and the two sources with their statements marked.
        coverage: Which of each side's code ran.
    """

    kind: str
    verdict: Verdict
    summary: str
    resolution: str = ""
    next_step: str = ""
    findings: tuple[Finding, ...] = ()
    diagnoses: tuple[Diagnosis, ...] = ()
    notes: tuple[Note, ...] = ()
    tables: tuple[Table, ...] = ()
    figures: tuple[Figure, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    estimates: tuple[Estimate, ...] = ()
    counts: Mapping[str, int] = field(default_factory=dict)

    name: str = ""
    description: str = ""
    section: str = ""
    model: str = ""
    evidence: str = ""
    origin: str = ""
    known_reason: str = ""
    sources: tuple[Source, ...] = ()
    seed: int = 0
    replay: str = ""
    seconds: float = 0.0
    side_seconds: float = 0.0
    scope: tuple[str, ...] = ()
    departure: str = ""
    location: Location | None = None
    listings: tuple[Listing, ...] = ()
    coverage: tuple[Coverage, ...] = ()

    @property
    def exit_code(self) -> int:
        """0 for pass and known, 1 for fail, 2 for error and 3 for inconclusive."""
        return EXIT_CODES[self.verdict]


@dataclass(frozen=True)
class NotRun:
    """A check that was left out because something that it `requires` is not installed.

    Attributes:
        name, model, evidence, origin: As in the suite file.
        reason: What is missing, and how to install it.
    """

    name: str
    reason: str
    model: str = ""
    evidence: str = ""
    origin: str = ""


@dataclass(frozen=True)
class Section:
    """A heading that checks name in their `section`. Sections are shown in the order given.

    Attributes:
        title, text: The heading, and the paragraphs below it.
        compact: Whether its checks are listed one to a line, with their evidence folded away.
    """

    title: str
    text: str = ""
    compact: bool = False


@dataclass(frozen=True)
class RunResult:
    """A suite's results.

    Attributes:
        title, description, sections: As in the suite file.
        checks, not_run: The results in the suite's order, and the checks that were left out.
        seed, command: What repeats the run.
        versions: Of Python, R and their packages.
        tables: Those about the whole run, such as an audit's exports.
        suite_files: The text of the suite's files, by name.
        conclusion: The suite's own, where every check was selected and none went against it.
        started, seconds: When it began, in ISO 8601, and how long it took.
    """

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
    suite_files: Mapping[str, str] = field(default_factory=dict)
    tables: tuple[Table, ...] = ()
    conclusion: str = ""

    @property
    def exit_code(self) -> int:
        """The lowest non-zero code among the checks. A run with no check is an error."""
        if not self.checks:
            return EXIT_CODES["error"]
        return min((check.exit_code for check in self.checks if check.exit_code), default=0)
