"""Mending a suite's failing checks. A patch is kept only if whole checks then pass, on this seed and on another."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bayesparity.results import CheckResult
from bayesparity.suite.execute import Settings, run_entry
from bayesparity.suite.file import Entry
from bayesparity.suite.patches import patched

SEARCH_SECONDS = 40.0


@dataclass
class Fixes:
    contents: dict[Path, bytes] = field(default_factory=dict)
    """Of each file that is changed."""
    mended: list[CheckResult] = field(default_factory=list)
    """As they failed."""
    left: list[CheckResult] = field(default_factory=list)
    """The checks that still do not pass."""


def fixes_for(entries: Sequence[Entry], settings: Settings, progress: Callable[[str], None]) -> Fixes:
    fixes = Fixes()
    passing: list[Entry] = []

    def run(entry: Entry, contents: dict[Path, bytes], seconds: float = 0, seed: int = 0) -> CheckResult | None:
        changes = dataclasses.replace(settings, patched=contents, locate=seconds, seed=settings.seed + seed)
        outcome = run_entry(entry, changes, lambda text: progress(f"{entry.name}: {text}"))
        return outcome if isinstance(outcome, CheckResult) else None

    failing: list[Entry] = []
    for entry in entries:
        # Those that pass are found first, since no patch may break one.
        result = run(entry, {}) if len(entries) > 1 else None
        (passing if result and not result.exit_code else failing).append(entry)
    for entry in failing:
        if (result := run(entry, fixes.contents, SEARCH_SECONDS)) is None:
            continue
        if result.exit_code:
            contents = _with_edits(entry, result, fixes.contents)
            trials = [(entry, 0), (entry, 1), *((other, 0) for other in passing)]
            outcomes = (run(other, contents or {}, seed=seed) for other, seed in trials)
            if not (contents and all(outcome and not outcome.exit_code for outcome in outcomes)):
                fixes.left.append(result)
                continue
            fixes.contents = contents
            fixes.mended.append(result)
        passing.append(entry)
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
