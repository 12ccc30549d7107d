"""Validation errors as sentences that name the key and the fix."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from bayesparity.core.names import did_you_mean
from bayesparity.errors import SuiteError

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], keys: Mapping[str, Any], where: str = "", also_known: Iterable[str] = ()) -> Model:
    try:
        return model.model_validate(keys)
    except ValidationError as error:
        sentences: dict[Any, str] = {}
        for problem in error.errors():
            # A value that fits no member of a union is reported once for each, under the member's type.
            path = [str(part) for part in problem["loc"] if _is_key(part, keys) or problem["type"] == "missing"]
            key = ".".join(path)
            if problem["type"] == "extra_forbidden":
                elsewhere = " A side's own arguments go in `args`." if also_known and len(path) == 1 else ""
                known = [*model.model_fields, *also_known] if len(path) == 1 else _NESTED_KEYS
                sentence = f"`{key}` is not a key here.{_HINTS.get(key) or did_you_mean(path[-1], known) or elsewhere}"
            elif problem["type"] == "missing":
                sentence = f"`{key}` is required.{_HINTS.get(key, '')}"
            else:
                got = "" if problem["type"] == "value_error" else f"; got {problem['input']!r}"
                reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
                sentence = f"{f'`{key}`: ' if key else ''}{reason.rstrip('.')}{got}.{_HINTS.get(key, '')}"
            sentences.setdefault((path[0] if path else "", problem["type"] == "missing"), sentence)
        raise SuiteError(where + " ".join(sentences.values())) from None


_NESTED_KEYS = ("int", "float", "choice", "length", "log", "quantity", "reason", "code", "title", "caption", "plots")
_HINTS = {
    **dict.fromkeys(("tol", "tolerance"), " Use `rtol` or `atol` for values, and `tolerate` for draws."),
    "seed": " Give the seed with --seed, or a side's own in `args`.",
    "table_draws": ' Give the effective number of draws behind the table, or "exact".',
}


def _is_key(part: object, keys: Any) -> bool:
    if isinstance(keys, Mapping):
        return part in keys or any(_is_key(part, value) for value in keys.values())
    return isinstance(keys, list) and any(_is_key(part, item) for item in keys[:20] if isinstance(item, Mapping))
