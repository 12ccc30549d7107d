"""What a recording is told of its check's options, so that it can name the one that made it stale."""

import json
from typing import Any

from bayesparity.core.hashing import hash_file
from bayesparity.recording.codec import fingerprint
from bayesparity.recording.track import Signature, shown
from bayesparity.suite.file import Entry

# These are in the sides' own signatures, or never change what R is asked.
_LEFT_OUT = (
    *("name", "description", "section", "model", "evidence", "origin", "timeout", "requires"),
    *("r", "r_code", "args", "r_args", "python", "python_code", "python_args"),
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
