"""Mending a suite's failing checks. A patch is kept only if whole checks then pass, on this seed and on another."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bayesparity.results import CheckResult
from bayesparity.suite.execute import Settings, run_entry
from bayesparity.suite.file import Entry, Suite
from bayesparity.suite.patches import patched
from bayesparity.workers.sharing import sharing

SEARCH_SECONDS = 40.0


@dataclass
class Fixes:
    contents: dict[Path, bytes] = field(default_factory=dict)
    """Of each file that is changed."""
    mended: list[CheckResult] = field(default_factory=list)
    """As they failed."""
    left: list[CheckResult] = field(default_factory=list)
    """The checks that still do not pass."""


def fixes_for(suite: Suite, select: str | None, settings: Settings, progress: Callable[[str], None]) -> Fixes:
    fixes = Fixes()

    def run(entry: Entry, contents: dict[Path, bytes], seconds: float = 0, seed: int = 0) -> CheckResult | None:
        changes = dataclasses.replace(settings, patched=contents, locate=seconds, seed=settings.seed + seed)
        outcome = run_entry(entry, changes, lambda text: progress(f"{entry.name}: {text}"))
        return outcome if isinstance(outcome, CheckResult) else None

    def passes(entry: Entry, contents: dict[Path, bytes], seed: int = 0) -> bool:
        return (result := run(entry, contents, seed=seed)) is not None and not result.exit_code

    def objection(entry: Entry, contents: dict[Path, bytes]) -> str:
        if not (passes(entry, contents) and passes(entry, contents, seed=1)):
            return "the whole check did not then pass on two seeds"
        others = (other for other in suite.entries if other is not entry)
        broken = (other for other in others if not passes(other, contents) and passes(other, fixes.contents))
        return next((f"it breaks the check {other.name}" for other in broken), "")

    left: list[tuple[Entry, CheckResult, dict[Path, bytes]]] = []
    with sharing():
        for entry in suite.select(select):
            if (result := run(entry, fixes.contents, SEARCH_SECONDS)) is None or not result.exit_code:
                continue
            contents = _with_edits(entry, result, fixes.contents)
            if contents and not (why := objection(entry, contents)):
                fixes.contents = contents
                fixes.mended.append(result)
                continue
            if contents:
                result = dataclasses.replace(result, departure=f"An edit made the outputs agree, but {why}.")
            left.append((entry, result, fixes.contents))
        # A later check's patch may have mended it too.
        fixes.left = [
            result for entry, result, then in left if then is fixes.contents or not passes(entry, fixes.contents)
        ]
    return fixes


def _with_edits(entry: Entry, result: CheckResult, contents: dict[Path, bytes]) -> dict[Path, bytes] | None:
    edits = result.location.edits if result.location else ()
    contents = dict(contents)
    for file in {edit.file for edit in edits}:
        if not (path := (entry.folder / file).resolve()).is_file():
            return None
        new = patched(path, contents.get(path) or path.read_bytes(), [edit for edit in edits if edit.file == file])
        if new is None:
            return None
        contents[path] = new
    return contents if edits else None
