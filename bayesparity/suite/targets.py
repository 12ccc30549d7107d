"""What `r`, `python` and keys like them point at."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bayesparity.core.names import did_you_mean
from bayesparity.core.side import MODEL_SUFFIXES, Language, Target, runs_code
from bayesparity.errors import SuiteError
from bayesparity.tables.saved import is_saved_draws

Written = str | Path | Callable[..., Any]

_STORED_BY_R = (".rds", ".rdata", ".rda")
_LANGUAGES: dict[str, Language | None] = {
    **dict.fromkeys((".r", ".rmd", *_STORED_BY_R, *MODEL_SUFFIXES), "r"),
    ".py": "python",
    ".ipynb": None,
    ".qmd": None,
}


def parse_target(key: str, written: Written, folder: Path, language: Language) -> Target:
    """`language` is taken for a notebook, which could hold either."""
    if callable(written):
        return Target("python", folder, callable=written)
    text = str(written).strip()
    if found := re.fullmatch(r"([\w.]+):::?([^:/]+)", text):
        if Path(found[1]).suffix.lower() not in (".r", ".py"):
            return Target("r", folder, module=found[1], function=found[2])
        text = f"{found[1]}:{found[2]}"
    file, colon, function = text.rpartition(":")
    if not colon or (folder / text).exists():
        file, function = text, ""
    path = folder / Path(file).expanduser()
    if (suffix := path.suffix.lower()) in _LANGUAGES:
        if not path.is_file():
            near = did_you_mean(path.name, [one.name for one in path.parent.glob("*")])
            raise SuiteError(f"`{key}`: there is no file {path}.{near}")
        return Target(_LANGUAGES[suffix] or language, folder, path=path, function=function or None)
    if not function and is_saved_draws(path):
        return Target(language, folder, path=path)
    if re.fullmatch(r"\w+(\.\w+)*", file) and (language == "python" or not function):
        return Target(language, folder, module=file, function=function or None)
    forms = "file.R:function, package::function" if language == "r" else "file.py:function, module:function"
    raise SuiteError(f"`{key}` is {text!r}, but must be {forms}, a script, a notebook or a file of saved draws.")


def is_saved(target: Target) -> bool:
    """Whether it is a file of draws that is read without R."""
    return target.path is not None and target.path.suffix.lower() not in _LANGUAGES


def needs_r(target: Target) -> bool:
    return target.language == "r" and not is_saved(target)


def is_script(target: Target) -> bool:
    return runs_code(target) and not (target.function or target.code or target.callable)


def default_name(*sides: Written | None) -> str:
    """For a check without a suite. It leaves out folders, because the name is part of the seed."""
    names = [
        getattr(side, "__name__", type(side).__name__) if callable(side) else Path(side).name for side in sides if side
    ]
    return " against ".join(reversed(names)) or "check"
