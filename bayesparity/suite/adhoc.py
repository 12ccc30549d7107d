"""A suite of one check, from the command line's words."""

import dataclasses
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bayesparity.errors import SuiteError
from bayesparity.suite.arguments import offered_by
from bayesparity.suite.file import Entry, Suite, read_suite
from bayesparity.suite.targets import default_name, is_script, parse_target

_NAMING_RESULTS = ("outputs", "r_outputs", "python_outputs", "r_code", "python_code", "kind")


def suite_of_one(r: str, python: str, data: Path | None, args: Sequence[str], settings: Sequence[str]) -> Suite:
    keys: dict[str, Any] = {"r": r, "python": python, "args": {}}
    for setting in settings:
        path, value = _assignment("--set", setting)
        table, _, inner = path.partition(".")
        if inner and not isinstance(keys.setdefault(table, {}), dict):
            raise SuiteError(f"--set {setting}: `{table}` is not a table.")
        keys[table] = keys[table] | {inner: value} if inner else value
    if not isinstance(keys["args"], dict):
        raise SuiteError("Give each argument as --arg NAME=VALUE.")
    keys["args"] |= dict(_assignment("--arg", arg) for arg in args)
    parts = offered_by(data, Path()) if data else {}
    offered = {name: source for name, source in parts.items() if name not in keys["args"]}
    keys["args"] |= offered
    if keys.keys().isdisjoint(_NAMING_RESULTS) and _are_scripts(r, python):
        return _suite_of_two_files(keys, tuple(offered))
    name = str(keys.pop("name", default_name(r, python)))
    return Suite(name, (Entry(name, keys, Path.cwd(), tuple(offered)),))


def _are_scripts(r: str, python: str) -> bool:
    sides = parse_target("r", r, Path.cwd(), "r"), parse_target("python", python, Path.cwd(), "python")
    return all(one.path and is_script(one) for one in sides) and sides[1].language == "python"


def _suite_of_two_files(keys: dict[str, Any], offered: tuple[str, ...]) -> Suite:
    """What `init` would write, with the other keys added to each check."""
    from bayesparity.suite.starter import starter_for

    starter = starter_for((Path(keys.pop("r")), Path(keys.pop("python"))), Path.cwd(), keys.pop("args"), offered)
    suite = read_suite(Path("the suite that `init` writes"), starter.text)
    entries = [
        Entry(one.name, {**one.keys, **keys}, one.folder, offered if {*offered} <= {*one.keys.get("args", ())} else ())
        for one in suite.entries
    ]
    lines = [line for draft in starter.drafts for _, lines in draft.gaps for line in lines]
    return dataclasses.replace(suite, entries=tuple(entries), path=None, to_fill_in=tuple(lines))


def _assignment(option: str, text: str) -> tuple[str, Any]:
    """The value is read as in a suite file, or else is plain text."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise SuiteError(f"{option} takes NAME=VALUE, not {text!r}.")
    try:
        return name, tomllib.loads(f"value = {_R_SPELLINGS.get(value, value)}")["value"]
    except tomllib.TOMLDecodeError as error:
        if value.startswith(("[", "{", "c(")) or re.fullmatch(r"[-+\d.]+([,;:] ?[-+\d.]+)+", value):
            advice = 'write a number as 2.5, a list as [1, 2.5], text as "1,2" and a table as { key = 1 }'
            raise SuiteError(f"{option} {name}={value}: {advice}.") from error
    try:
        return name, float(value)
    except ValueError:
        return name, value


_R_SPELLINGS = {"TRUE": "true", "FALSE": "false", "True": "true", "False": "false"}
