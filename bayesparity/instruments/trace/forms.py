"""The numbers in a Python value, and what sort of thing it is."""

import contextlib
import dataclasses
import inspect
import re
import sys
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bayesparity.instruments.trace.trace import Floats, signature
from bayesparity.languages.python.guards import Guard

_MOST_ITEMS, _MOST_NUMBERS, _MOST_FIELDS = 30_000, 300_000, 30
_NOT_ABOUT_THE_VALUE = re.compile(r"out|copy|inplace|overwrite.*|check.*|subok|like|engine.*|random_state|verbose|_.*")


class Form(NamedTuple):
    """What sort of value an expression had."""

    kind: str
    """NumPy's letter for the type of its elements, "g" for a random generator, or "" for anything else."""
    shape: tuple[int, ...] = ()
    holder: str = ""
    """The name of its type."""
    fields: tuple[str, ...] = ()
    """Its columns, keys or attributes. For a function, its options: "lower=True", or "weights=" for any value."""
    signature: int = 0
    """Of a variable's numbers."""


def numbers_of(value: Any, depth: int = 0) -> Floats:
    kind = type(value)
    if kind in (float, int, bool) or issubclass(kind, np.number | np.bool_):
        return np.array([value.real], float) if abs(value) < 1e308 or kind is not int else np.empty(0)
    if kind is not Guard:
        with contextlib.suppress(TypeError, ValueError):
            if hasattr(kind, "select_dtypes"):
                columns = [column.to_numpy(float) for _, column in value.items() if column.dtype.kind in "fiub"]
                return np.array(columns, float).T.ravel()[:_MOST_NUMBERS]
            if hasattr(kind, "__array__") and (array := np.asarray(value)).dtype.kind in "fiub":
                return array.ravel()[:_MOST_NUMBERS].astype(float)
        if dataclasses.is_dataclass(kind):
            return numbers_of(getattr(value, "__dict__", None), depth)
        if issubclass(kind, list | tuple | dict | range) and depth < 2 and len(value) <= _MOST_ITEMS:
            items = value.values() if isinstance(value, dict) else value
            return np.concatenate([np.empty(0), *(numbers_of(item, depth + 1) for item in items)])
    return np.empty(0)


def form_of(value: Any) -> Form:
    kind = type(value)
    if kind is Guard:
        return Form("")
    if kind is type(sys):
        return Form("g" if value is np.random else "module", (), value.__name__)
    if callable(value):
        with contextlib.suppress(Exception):
            return Form("", fields=_options(getattr(value, "__func__", value)))
        return Form("")
    if issubclass(kind, np.random.Generator.__bases__ + np.random.RandomState.__bases__):
        return Form("g")
    if hasattr(kind, "select_dtypes"):
        return Form("f", value.shape, kind.__name__, _names(value.columns))
    fields = _names(value if kind is dict else getattr(kind, "_fields", ()))
    if (
        kind in (float, int, bool)
        or hasattr(kind, "dtype")
        or (isinstance(value, list | tuple | range) and len(value) < 1000)
    ):
        with contextlib.suppress(Exception):
            return Form((array := np.asarray(value)).dtype.kind.replace("u", "i"), array.shape, kind.__name__, fields)
    return Form("U" if kind is str else "", (), kind.__name__, fields or _names(getattr(value, "__dict__", ())))


def _names(keys: Any) -> tuple[str, ...]:
    return tuple(key for key in keys if isinstance(key, str) and key[:1] != "_")[:_MOST_FIELDS]


@cache
def _options(function: Any) -> tuple[str, ...]:
    """From its signature, and from the choices that its docstring lists as in `side : {'left', 'right'}`."""
    options = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.default is parameter.empty or _NOT_ABOUT_THE_VALUE.fullmatch(name):
            continue
        if isinstance(parameter.default, bool):
            options.append(f"{name}={not parameter.default}")
        elif listed := re.search(rf"^\s*{name} ?: .*?\{{([^}}]*)\}}", function.__doc__ or "", re.MULTILINE):
            options += [f'{name}="{choice}"' for choice in re.findall(r"""['"](\w+)['"]""", listed[1])]
        else:
            options.append(f"{name}=")
    return tuple(options)


def variables_in(frame: Any) -> dict[str, Form]:
    """With the attributes of `self`, and of the other objects whose class is in the same file."""
    seen = {name: value for name, value in (frame.f_globals | dict(frame.f_locals)).items() if name[0] not in "_."}
    for name, value in list(seen.items()):
        if type(value) is not Guard and (name == "self" or type(value).__module__ == frame.f_globals.get("__name__")):
            fields = getattr(type(value), "_fields", None) or _names(getattr(value, "__dict__", ()))
            seen |= {f"{name}.{field}": getattr(value, field) for field in fields}
    forms = {name: form_of(value) for name, value in seen.items() if not callable(value)}
    return {
        name: form._replace(signature=signature(numbers_of(seen[name]))) if form.kind in ("f", "i", "b") else form
        for name, form in forms.items()
        if form.kind
    }
