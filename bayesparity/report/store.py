"""results.json: strict JSON with a schema number, which reads back to the same results."""

import dataclasses
import json
import math
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from bayesparity.errors import InputError
from bayesparity.results import CheckResult, RunResult

SCHEMA = 1
GENERATOR = "bayesparity"
# A table cell may hold the text "NaN" as well as the number, so the number needs a form of its own.
NON_FINITE_KEY = "$float"
NON_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}

Result = TypeVar("Result", RunResult, CheckResult)


def run_to_json(run: RunResult) -> str:
    """One line a key and one a check, so that line-based tools can follow it."""
    fields = {"schema": SCHEMA, "generator": GENERATOR, "exit_code": run.exit_code, **_plain(run)}
    checks = ",\n".join(map(_dumps, fields.pop("checks")))
    head = "".join(f'"{key}": {_dumps(value)},\n' for key, value in fields.items())
    return f'{{{head}"checks": [\n{checks}\n]}}\n'


def check_to_json(result: CheckResult) -> str:
    return _dumps({"schema": SCHEMA, **_plain(result)})


def check_from_json(text: str | bytes) -> CheckResult:
    return _load(text, CheckResult, "The stored check", required="verdict")


def read_results(path: str | Path) -> RunResult:
    """Read the results of an earlier run.

    Args:
        path: A results.json, or the report's folder that holds one.
    """
    path = Path(path)
    try:
        if path.is_dir():
            path /= "results.json"
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return _load(content, RunResult, str(path), required="checks")


def _dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else {NON_FINITE_KEY: json.dumps(value)}
    if value is None or isinstance(value, str | int):
        return value
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [item if type(item) is float and math.isfinite(item) else _plain(item) for item in value]
    return str(value)


def _restore(fields: dict[str, Any]) -> Any:
    name = fields.get(NON_FINITE_KEY)
    return NON_FINITE.get(name, fields) if isinstance(name, str) and len(fields) == 1 else fields


def _load(content: str | bytes, shape: type[Result], what: str, required: str) -> Result:
    from pydantic import ValidationError

    try:
        fields = json.loads(content, object_hook=_restore)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{what} is not JSON, or is damaged or cut short ({error}). Give the results.json of a finished run."
        ) from error
    schema = fields.get("schema") if isinstance(fields, dict) else None
    if isinstance(schema, int) and schema > SCHEMA:
        raise InputError(f"{what} has schema {schema}, and this release reads up to {SCHEMA}. Upgrade bayesparity.")
    if schema != SCHEMA or required not in fields:
        raise InputError(f'{what} is not a results file of bayesparity, which has "schema" and "{required}".')
    try:
        result: Result = _adapters()[shape].validate_python(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        raise InputError(f"{what} is damaged at {place.lstrip('.')}: {first['msg']}.") from error
    return result


@cache
def _adapters() -> dict[type, Any]:
    from pydantic import TypeAdapter

    return {RunResult: TypeAdapter(RunResult), CheckResult: TypeAdapter(CheckResult)}
