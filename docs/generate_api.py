"""Writes docs/api.md from the docstrings. `make docs` runs it, and a test holds the page to it."""

import importlib
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bayesparity

PAGE = Path(__file__).with_name("api.md")
MODULES = {
    "bayesparity": [name for name in dir(bayesparity) if not name.startswith("_")],
    "bayesparity.report": ["read_results", "write_reports"],
    "bayesparity.tables": ["read_data"],
    "bayesparity.stats.summary": None,
    "bayesparity.stats.diagnostics": None,
}


def public_objects() -> Iterator[tuple[str, Any]]:
    for path, names in MODULES.items():
        module = importlib.import_module(path)
        own = [name for name, item in vars(module).items() if inspect.isfunction(item) and item.__module__ == path]
        for name in sorted(names or (name for name in own if name[0] != "_"), key=str.casefold):
            yield f"{path}.{name}", (item := getattr(module, name))
            for member, function in vars(item).items() if inspect.isclass(item) else ():
                if member[0] != "_" and (inspect.isroutine(function) or isinstance(function, property)):
                    yield f"{path}.{name}.{member}", getattr(item, member)


def parameters(item: Any) -> list[inspect.Parameter]:
    if not callable(item) or item is bayesparity.Result or BaseException in getattr(item, "__mro__", ()):
        return []
    return [one for one in inspect.signature(item).parameters.values() if one.name not in ("self", "cls")]


def entry(name: str, item: Any) -> str:
    plain = inspect.Signature([one.replace(annotation=one.empty) for one in parameters(item)])
    heading = name.removeprefix("bayesparity.") + (str(plain) if plain.parameters or inspect.isfunction(item) else "")
    text, _, listed = re.sub(r"\n(Args|Attributes):\n", "\0", inspect.getdoc(item) or "").partition("\0")
    listed = re.sub(r"(?m)^    ([*\w, ]+): ", r"- `\1`: ", listed).replace("\n        ", "\n  ")
    is_member = name.split(".")[-2][0].isupper()
    return "\n\n".join(filter(None, (f"{'###' if is_member else '##'} `{heading}`", text.strip(), listed)))


def page() -> str:
    head = "# API reference\n\nGenerated from the docstrings by `make docs`. Every name is under `bayesparity`."
    return "\n\n".join([head, *(entry(name, item) for name, item in public_objects())]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
