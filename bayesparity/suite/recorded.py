"""What a recording is told of its check's options, and what its age does to the check's verdict."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bayesparity.core.hashing import hash_file
from bayesparity.core.side import Side
from bayesparity.recording import Player, how_to_record
from bayesparity.recording.codec import fingerprint
from bayesparity.recording.track import Signature, shown
from bayesparity.results import CheckResult
from bayesparity.suite.file import Entry
from bayesparity.suite.known import apply_known
from bayesparity.suite.spec import Known

# These are in the sides' own signatures, or never change what R is asked.
_LEFT_OUT = (
    *("name", "description", "section", "model", "evidence", "origin", "timeout", "locate", "budget", "requires"),
    *("coverage", "unchecked", "guess", "incomplete", "shown_as"),
    *("r", "r_code", "args", "r_args", "python", "python_code", "python_args", "python_call", "python_fields"),
)


def options_of(entry: Entry, statistical_checks: int) -> Signature:
    parts: dict[str, Any] = {}
    for key, value in entry.keys.items():
        if key not in _LEFT_OUT:
            parts |= _spelled_out(key, value)
        if key in ("table", "simulate") and (path := entry.folder / (name := str(value).partition(":")[0])).is_file():
            parts[name] = hash_file(path)
    if entry.keys.get("kind") == "published":
        parts["the number of statistical checks in the suite"] = statistical_checks
    return {name: [fingerprint(json.dumps(part, default=str)), shown(part)] for name, part in sorted(parts.items())}


def _spelled_out(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {f"`{key}`": value}
    return {name: part for inner, item in value.items() for name, part in _spelled_out(f"{key}.{inner}", item).items()}


def unsettled_by_age(
    result: CheckResult, known: Known | None, sides: Iterable[Side], folder: Path | None
) -> CheckResult | None:
    """An inconclusive result in place of one that needs evidence which the recording is too old to hold.

    Args:
        result: As the check gave it.
        known: The failure that the suite declares. `known` says that all else agrees, so it needs what a pass needs.
        sides: All that the check was given.
        folder: The suite's recordings.
    """
    gaps = [gap for side in sides if isinstance(side, Player) for gap in side.gaps.items()]
    if not gaps or folder is None or result.verdict == "error":
        return None
    fails = result.verdict == "fail" and apply_known(result, known, passes_repaired=True).verdict == "fail"
    if fails and not any(bears_on_a_fail for _, bears_on_a_fail in gaps):
        return None
    summary = f"The recording was made by an earlier bayesparity, and cannot settle this check: {min(gaps)[0]}."
    return CheckResult(result.kind, "inconclusive", summary, next_step=how_to_record(folder))
