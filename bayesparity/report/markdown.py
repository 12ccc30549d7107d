"""summary.md: the verdict and what differs, short enough for a CI job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from bayesparity.report import wording
from bayesparity.report.cells import lay_out
from bayesparity.report.text import explain
from bayesparity.results import CheckResult, RunResult, Table

ROWS_SHOWN = 500
HEADLINE_ROWS_SHOWN = 20
MOST_BYTES = 1_000_000
"""GitHub drops a job summary of more than 1 MiB whole."""
PART_BYTES = 300_000
"""For the explanations and for each table, so that none crowds out the others."""

_MARKUP = re.compile(r"[\\`*_\[\]<>|&#~$@!]|^[-+=]|:(?=[^\s\d])|(?<=www)\.")
_SPACES = re.compile(r"^[ \t]+|[ \t]{2,}")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def run_markdown(run: RunResult) -> str:
    blocks = [wording.SIGNATURE, f"# {_escape(run.title)}", _prose(run.conclusion), f"**{wording.headline(run)}**"]
    notices = wording.known_notice(run.checks), wording.recorded_notice(run.checks)
    blocks += [f"> {_escape(notice)}" for notice in notices if notice]
    blocks += [block for table in run.tables for block in _headline_table(table, ROWS_SHOWN)]
    blocks += _within_budget(["\n\n".join(_explanation(group)) for group in wording.needing_attention(run)])
    if run.not_run:
        blocks += ["## Not run", _table(("Check", "Reason"), [(item.name, item.reason) for item in run.not_run])]
    if run.checks:
        rows = [
            (
                check.verdict,
                wording.title_of(check),
                wording.kind_of(check),
                wording.amounts(check),
                wording.bounds(check),
            )
            for check in wording.worst_first(run.checks)
        ]
        listing = _table(("Verdict", "Check", "Kind", "Compared", "Scope of a pass"), rows)
        blocks.append(f"<details><summary>{wording.plural(len(rows), 'check')}</summary>\n\n{listing}\n\n</details>")
    versions = ", ".join(f"{name} {version}" for name, version in wording.all_versions(run).items())
    blocks.append(_escape(f"Seed {run.seed}" + (f"; {versions}" if versions else "")))
    if run.command:
        blocks.append(_fenced(run.command))
    return "\n\n".join(_those_that_fit(filter(None, blocks))) + "\n"


def _those_that_fit(blocks: Iterable[str]) -> Iterator[str]:
    room, left_out = MOST_BYTES, 0
    for block in blocks:
        if (size := len(block.encode()) + 2) <= room:
            room -= size
            yield block
        else:
            left_out += 1
    if left_out:
        yield f"This summary had no room for {wording.plural(left_out, 'part')}. index.html has everything."


def _explanation(group: list[CheckResult]) -> Iterator[str]:
    check = group[0]
    yield f"## {check.verdict.upper()}: {_escape(wording.titles_of(group))}"
    for verbatim, lines in groupby(explain(check), lambda line: line.verbatim):
        if verbatim:
            yield _fenced("\n".join(line.text for line in lines))
        else:
            yield from (_prose(line.text, line.label) for line in lines)
    for table in check.tables:
        if table.headline:
            yield from _headline_table(table)


def _headline_table(table: Table, limit: int = HEADLINE_ROWS_SHOWN) -> Iterator[str]:
    layout = lay_out(table)
    yield f"**{_escape(table.title)}**"
    rows = [[cell.text + " †" * cell.flagged for cell in row] for row in layout.rows]
    yield _table(layout.columns, rows, limit)
    yield _prose((table.caption + " † marks a difference." * bool(table.flagged)).strip())


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]], limit: int = ROWS_SHOWN) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(_escape, cells))} |"

    return "\n".join([line(columns), "|" + "---|" * len(columns), *_within_budget(list(map(line, rows)), limit)])


def _within_budget(blocks: list[str], limit: int = 50) -> list[str]:
    size = 0
    for index, block in enumerate(blocks):
        size += len(block.encode())
        if index == limit or size > PART_BYTES:
            return [*blocks[:index], f"\nindex.html has {len(blocks) - index:,} more."]
    return blocks


def _escape(text: str) -> str:
    return _SPACES.sub(lambda run: "&nbsp;" * len(run[0]), _inert(wording.one_line(text)))


def _inert(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))


def _prose(text: str, label: str = "") -> str:
    """Only a fence keeps lines and indentation. Nothing inside a code span is markup."""
    lead = f"**{label}:** " if label else ""
    if "\n" in text or _SPACES.search(text):
        return f"{lead}\n{_fenced(text)}".lstrip()
    pieces = wording.CODE_SPAN.split(wording.one_line(text))
    return lead + "".join(f"`` `{piece}` ``" if index % 2 else _inert(piece) for index, piece in enumerate(pieces))


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{wording.printable(code)}\n{fence}"
