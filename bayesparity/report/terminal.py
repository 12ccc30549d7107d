"""The terminal's view of a run. Text is never read as markup, and lines for pasting are never wrapped."""

import dataclasses
import textwrap
from pathlib import Path

from bayesparity.report import wording
from bayesparity.report.text import Line, explain, table_text
from bayesparity.results import CheckResult, RunResult, Table, Verdict

STYLES: dict[Verdict, str] = {
    "pass": "green",
    "known": "cyan",
    "fail": "bold red",
    "error": "bold magenta",
    "inconclusive": "bold yellow",
}
WIDEST_PROSE = 110
_WIDEST_CELL = 70


def print_check(result: CheckResult, alone: bool = False) -> None:
    """One line as a check ends, and the scope of a pass, unless the check is `alone` and will be explained."""
    recorded = "R recorded" if wording.is_recorded(result) else ""
    parts = (wording.kind_of(result), wording.amounts(result), recorded, wording.duration(result.seconds))
    facts = ", ".join(filter(None, parts))
    write((f"{result.verdict:<13}", STYLES[result.verdict]), (wording.title_of(result), ""), (f"  {facts}", "dim"))
    if gloss := wording.known_notice([result]) or ("" if alone else wording.bounds(result)):
        write((f"{'':<13}{gloss}", "dim"))


def print_summary(run: RunResult, report_path: Path | None = None) -> None:
    """What differs and why, then the verdict. A lone check is explained even when it passes."""
    for group in [list(run.checks)] if len(run.checks) == 1 else wording.needing_attention(run):
        check = group[0]
        write()
        write((f"{check.verdict.upper()} ", STYLES[check.verdict]), (wording.titles_of(group), "bold"))
        for line in explain(check):
            print_line(line)
    write()
    for table in run.tables:
        rows = tuple(
            (*row[:-1], textwrap.shorten(str(row[-1]), _WIDEST_CELL, placeholder=" ...")) for row in table.rows
        )
        print_table(dataclasses.replace(table, rows=rows, flagged=()))
    for reason, names in wording.not_run_by_reason(run).items():
        print_line(Line(f"{', '.join(names)}. {reason}", indent=0, label="Not run"))
    if notice := wording.recorded_notice(run.checks):
        write((notice, "yellow"))
    if run.conclusion:
        print_line(Line(run.conclusion, indent=0))
    write((wording.headline(run), STYLES[wording.run_verdict(run)]), (f"  ({wording.duration(run.seconds)})", "dim"))
    if report_path is not None:
        write((f"Report: {report_path}", ""))


def print_table(table: Table) -> None:
    if table.title:
        write((table.title, "bold"))
    write((table_text(table), ""))
    if table.flagged:
        write(("* differs", ""))
    if table.caption:
        print_line(Line(table.caption, indent=0))


def print_line(line: Line) -> None:
    """Prose is wrapped on a terminal only, so that a log can be searched."""
    from rich.console import Console

    console, text = Console(), str(line)
    if console.is_terminal and not line.verbatim:
        wrapper = textwrap.TextWrapper(
            min(console.width, WIDEST_PROSE),
            subsequent_indent=" " * (line.indent + 2 * bool(line.label)),
            break_long_words=False,
            break_on_hyphens=False,
        )
        text = "\n".join(map(wrapper.fill, text.split("\n")))
    start = line.indent + len(line.label) if line.label else 0
    write((text[:start], "bold"), (text[start:], ""))


def write(*parts: tuple[str, str]) -> None:
    """Print pairs of text and style as one line."""
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    console = Console()
    segments = []
    for text, style in parts:
        # A console that lacks σ must still get its verdict.
        shown = wording.printable(text).encode(console.encoding, "backslashreplace").decode(console.encoding)
        segments.append(Segment(shown, Style.parse(style)))
    console.print(Segments([*segments, Segment.line()]), soft_wrap=True)
