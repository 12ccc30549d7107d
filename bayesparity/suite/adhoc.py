"""A suite of one check, from the command line's words."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bayesparity.errors import SuiteError
from bayesparity.suite.file import Entry, Suite
from bayesparity.suite.targets import default_name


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
    offered = {name: source for name, source in _columns(data).items() if name not in keys["args"]}
    keys["args"] |= offered
    name = str(keys.pop("name", default_name(r, python)))
    return Suite(name, (Entry(name, keys, Path.cwd(), tuple(offered)),))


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


def _columns(data: Path | None) -> dict[str, Any]:
    if data is None:
        return {}
    from bayesparity.tables import read_data

    columns = [str(column) for column in read_data(data).columns]
    names = {column.lower(): column for column in columns} | {column: column for column in columns}
    return {"data": {"file": str(data)}} | {
        name: {"file": str(data), "column": column} for name, column in names.items()
    }
