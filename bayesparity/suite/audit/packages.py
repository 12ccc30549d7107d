"""What an R package and a Python package offer, and the calls that the R package's own examples and tests make."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.core.side import Call, Setup, Target
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SuiteError
from bayesparity.instruments.harvest.in_r import as_given
from bayesparity.languages.r.installation import how_to_install, missing_packages, side_for
from bayesparity.workers.live import LiveSide

_SECONDS_A_FILE = 10.0
_R_EXPORTS = """
    is_function <- function(name) is.function(getExportedValue(package, name))
    names <- Filter(is_function, sort(getNamespaceExports(package), method = "radix"))
    sapply(names, function(name) as.character(names(formals(args(getExportedValue(package, name))))), simplify = FALSE)
"""
_PYTHON_EXPORTS = """
import importlib, inspect
module = importlib.import_module(package)
found = {}
for name in getattr(module, "__all__", None) or dir(module):
    thing = None if name.startswith("_") else getattr(module, name, None)
    try:
        parameters = inspect.signature(thing).parameters.values() if callable(thing) else ()
    except (TypeError, ValueError):
        continue
    named = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    if named and not inspect.isclass(thing):
        found[name] = {one.name: "text" if isinstance(one.default, str) else "other" for one in named}
found
"""


def _fields(value: Value) -> dict[str, Any]:
    return dict(zip(value.names, value.items, strict=True)) if isinstance(value, Record) else {}


def r_exports(package: str, folder: Path) -> dict[str, list[str]]:
    """Its functions, with their parameters."""
    if missing_packages([package], folder):
        raise SuiteError(f"The R package {package} is not installed. {how_to_install(package)}")
    with side_for(_R_EXPORTS, {"package": package}, folder=folder) as side:
        (found,) = side.values([Call()])
    return {name: one.data.tolist() for name, one in _fields(found).items()}


def python_exports(package: str, folder: Path) -> dict[str, dict[str, bool]]:
    """Its functions, with their parameters and whether each takes text."""
    target = Target("python", folder, module=package, code=_PYTHON_EXPORTS)
    with LiveSide(Setup("Python", target, {"package": package})) as side:
        (found,) = side.values([Call()])
    return {
        name: {parameter: str(kind.data) == "text" for parameter, kind in _fields(one).items()}
        for name, one in _fields(found).items()
    }


def real_calls(
    package: str, wanted: Sequence[str], tests: Sequence[Path], folder: Path
) -> dict[str, list[dict[str, Any]]]:
    """By export, the arguments of one call of each form, as a suite gives them."""
    code = Path(__file__).with_name("harvest.R").read_text(encoding="utf-8")
    args = {"package": package, "wanted": list(wanted), "tests": [str(one.absolute()) for one in tests]}
    with LiveSide(Setup("R", Target("r", folder, code=code), {**args, "seconds": _SECONDS_A_FILE})) as side:
        (found,) = side.values([Call()])
    return {name: [_arguments(**_fields(call)) for call in calls.items] for name, calls in _fields(found).items()}


def _arguments(args: Value, flags: Array) -> dict[str, Any]:
    def typed(name: str, value: Any) -> Any:
        if isinstance(value, float) and value.is_integer():
            return bool(value) if name in flags.data else int(value)
        return value.astype(bool) if name in flags.data and isinstance(value, np.ndarray) else value

    return {name: typed(name, as_given(value)) for name, value in _fields(args).items()}
