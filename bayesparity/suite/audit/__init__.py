"""An ordinary suite that holds a Python package against an R package, export by export."""

import fnmatch
import io
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.core.check import together
from bayesparity.core.files import write_atomically
from bayesparity.core.hashing import relative_name
from bayesparity.core.names import did_you_mean
from bayesparity.errors import InputError, SuiteError
from bayesparity.recording.codec import fingerprint
from bayesparity.suite.audit.packages import python_exports, r_exports, real_calls
from bayesparity.suite.audit.trying import Port, Trials, ports_of
from bayesparity.suite.file import FORMAT
from bayesparity.suite.starter.draft import Draft, toml, toml_key

_MOST_CHECKS = 2
"""Of one export."""
_EXAMPLES = 60
_MOST_INLINE = 200
Hints = dict[str, dict[str, Any]]


def write_audit(
    packages: tuple[str, str], out: Path, hints: Path | None, tests: Sequence[Path], progress: Callable[[str], None]
) -> None:
    """Writes the suite, and its larger arguments in a folder beside it.

    Args:
        packages: R's, and Python's.
        out: The suite file, which must not exist.
        hints: A TOML file with keys for some exports' checks, by name or pattern.
        tests: Folders that hold the R package's tests.
        progress: Is told each step.
    """
    if out.exists() or out.is_symlink():
        raise InputError(f"{out} exists, and is left as it is. Run it with `check`, or name another file with --suite.")
    if missing := [one for one in tests if not one.is_dir()]:
        raise InputError(f"There is no folder {missing[0]}.")
    folder = out.absolute().parent
    folder.mkdir(parents=True, exist_ok=True)
    r, python = together(lambda: r_exports(packages[0], folder), lambda: python_exports(packages[1], folder))
    keys = _by_export(_read_hints(hints), list(r))
    ports = {name: _ports(name, keys[name], python) for name in r}
    progress(f"running the examples and tests of {packages[0]}")
    calls = real_calls(packages[0], [name for name in r if ports[name]], tests, folder)
    exports, drafts = dict[str, str](), list[Draft]()
    for name in r:
        trials, own = Trials(folder), {**keys[name], "r": f"{packages[0]}::{name}"}
        if ports[name]:
            progress(f"pairing {name}")
        found = list(_checks(name, own, calls.get(name, []), ports[name], packages[1], trials))
        drafts += found
        why = trials.problem or "No example or test calls it with plain data."
        exports[name] = "checked" if found else why if ports[name] else "not ported"
    if not drafts:
        reasons = [f" {name}: {why}" for name, why in exports.items() if why != "not ported"]
        raise SuiteError(f"No export of {packages[0]} could be compared with {packages[1]}.{''.join(reasons[:5])}")
    for draft in drafts:
        draft.keys["args"] = {name: _stored(value, out) for name, value in draft.keys["args"].items()}
    head = f"format = {FORMAT}\ntitle = {toml(f'{packages[1]} against {packages[0]}')}"
    table = "\n".join(["[exports]", *(f"{toml_key(name)} = {toml(why)}" for name, why in exports.items())])
    write_atomically(out, "\n\n".join([head, *("\n".join(draft.lines()) for draft in drafts), table]) + "\n")


def _read_hints(path: Path | None) -> Hints:
    try:
        hints = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if odd := [name for name, keys in hints.items() if not isinstance(keys, dict)]:
        raise InputError(f'In {path}, `{odd[0]}` must be a table of keys, as in {odd[0]} = {{ python = "name" }}.')
    return hints


def _by_export(hints: Hints, exports: Sequence[str]) -> Hints:
    found: Hints = {name: {} for name in exports}
    for pattern, keys in hints.items():
        if not (names := [name for name in exports if fnmatch.fnmatchcase(name, pattern)]):
            raise SuiteError(f"The hints name `{pattern}`, which is no export.{did_you_mean(pattern, exports)}")
        for name in names:
            found[name] |= keys
    return found


def _ports(name: str, keys: Mapping[str, Any], python: Mapping[str, Mapping[str, bool]]) -> list[Port]:
    if "python_code" in keys:
        return [Port("", {})]
    if "python" not in keys:
        return ports_of(name, python)
    if keys["python"] not in python and "python_call" not in keys:
        raise SuiteError(f"The Python package has no `{keys['python']}`.{did_you_mean(keys['python'], python)}")
    return [Port(keys["python"], python.get(keys["python"], {}))]


def _checks(
    name: str,
    keys: Mapping[str, Any],
    calls: Sequence[Mapping[str, Any]],
    ports: list[Port],
    package: str,
    trials: Trials,
) -> Iterator[Draft]:
    """One for each of the first calls that the port can answer. Given `args` alone will do for a call."""
    found: list[tuple[Draft, bool]] = []
    seen = set()
    for call in calls or [{}] * bool(keys.get("args")):
        args = {key: one for key, one in call.items() if key not in keys.get("r_args", ())} | keys.get("args", {})
        form = tuple(
            (key, np.ndim(value), value if isinstance(value, bool | str) else None) for key, value in args.items()
        )
        if len(found) < _MOST_CHECKS and form not in seen:
            seen.add(form)
            found += filter(None, [trials.best({**keys, "args": args}, ports, package)])
    for number, (draft, is_sure) in enumerate(found, 1):
        draft.keys = {"name": name if number == 1 else f"{name} #{number}", **draft.keys}
        draft.keys |= {"explore": keys.get("explore", True), "examples": keys.get("examples", _EXAMPLES)}
        draft.keys |= {"coverage": True}
        if not is_sure:
            draft.keys["guess"] = "No way of calling the port gave R's answer, and this one only came nearest."
        yield draft


def _stored(value: Any, out: Path) -> Any:
    """Named by its content, so that it replaces no other file."""
    if not isinstance(value, np.ndarray) or value.size <= _MOST_INLINE or value.dtype.kind not in "biuf":
        return value
    path = out.with_name(re.sub(r"(\.toml)?$", ".data", out.name, count=1)) / f"{fingerprint(value)}.npy"
    np.save(content := io.BytesIO(), value)
    write_atomically(path, content.getvalue())
    return {"file": relative_name(path, out.parent)}
