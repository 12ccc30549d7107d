"""Results as plain text, for the terminal, assertion messages and JUnit."""

from collections.abc import Iterator
from dataclasses import dataclass

from bayesparity.report import wording
from bayesparity.report.cells import lay_out
from bayesparity.results import CheckResult, Excerpt, Table

FINDINGS_SHOWN = 5


@dataclass(frozen=True)
class Line:
    text: str
    indent: int = 2
    label: str = ""
    verbatim: bool = False
    """Whether it is for pasting, and so must not be wrapped."""

    def __str__(self) -> str:
        margin = " " * self.indent
        text = wording.printable(self.text)
        # Indenting the later lines of a call would change Python code and any string that spans lines.
        if self.verbatim and "\n" in text:
            return text
        return margin + (f"{self.label}: " if self.label else "") + text.replace("\n", f"\n{margin}")


def check_text(result: CheckResult) -> str:
    """The verdict, what differs and why, and how to see it again."""
    kind = wording.kind_of(result)
    head = f"{result.verdict.upper()} {wording.title_of(result)}" + (f" ({kind})" if result.name and kind else "")
    notice = wording.recorded_notice([result])
    return "\n".join(map(str, [Line(head, indent=0), *([Line(notice)] if notice else []), *explain(result)]))


def explain(result: CheckResult) -> Iterator[Line]:
    yield Line(result.summary)
    findings, more = wording.first_few(wording.further_findings(result), FINDINGS_SHOWN)
    for finding in findings:
        if finding.message:
            yield Line(finding.message, label="Differs")
        yield from (Line(call, indent=6, verbatim=True) for call in finding.calls)
    if more:
        yield Line(f"... and {more:,} more differences.")
    if result.departure:
        yield Line(result.departure, label="Where")
    for excerpt in result.excerpts[:2] or _located(result):
        yield from _marked_line(excerpt)
    diagnoses, more = wording.first_few(wording.distinct_diagnoses(result), FINDINGS_SHOWN)
    for diagnosis in diagnoses:
        yield Line(f"{wording.about(diagnosis)} [{diagnosis.code}]", label="Diagnosis")
    if more:
        yield Line(f"... and {more:,} more diagnoses.")
    for label, text in wording.remarks(result):
        yield Line(text, label=label)
    # A known difference has been looked into already, and is printed on every run.
    notable = [] if result.verdict == "known" else sorted(result.notes, key=lambda note: note.kind != "info")
    # Under a pass, what was skipped bounds the claim. Elsewhere it would bury the cause.
    skipped = [note for note in notable if note.kind == "skipped" and result.verdict != "pass"]
    notes, more = wording.first_few([note for note in notable if not skipped or note.kind != "skipped"], FINDINGS_SHOWN)
    yield from (Line(wording.note_text(note)) for note in notes)
    if more:
        yield Line(f"... and {more:,} more notes.")
    if skipped:
        yield Line(f"Skipped {wording.plural(len(skipped), 'top-level statement')}, which the report lists.")
    if result.replay and result.exit_code:
        yield Line(result.replay, label="Replay", verbatim=True)


def _located(result: CheckResult) -> Iterator[Excerpt]:
    for one in result.listings:
        for mark in (mark for mark in one.marks if mark.standing == "first"):
            yield Excerpt(one.side, one.file, one.first_line, one.lines, mark.line)


def _marked_line(excerpt: Excerpt) -> Iterator[Line]:
    for number, line in enumerate(excerpt.lines, excerpt.first_line):
        if number == excerpt.marked_line:
            yield Line(f"{excerpt.file}:{number}  {line.strip()}", indent=6, verbatim=True)


def table_text(table: Table) -> str:
    """Columns as wide as they need to be: a number is never cut to fit a window."""
    from rich.cells import cell_len

    layout = lay_out(table)
    marked = {column for _, column in table.flagged}
    rows = [
        [
            cell.text + " " * cell.pad + (" *" if cell.flagged else "  " if column in marked else "")
            for column, cell in enumerate(row)
        ]
        for row in layout.rows
    ]
    widths = [max(map(cell_len, column)) for column in zip(layout.columns, *rows, strict=True)]

    def aligned(row: list[str]) -> str:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = zip(row, gaps, layout.numeric, strict=True)
        return "  ".join(gap + text if numeric else text + gap for text, gap, numeric in cells).rstrip()

    return "\n".join(map(aligned, [layout.columns, ["-" * width for width in widths], *rows]))
