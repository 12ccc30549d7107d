"""The instrument that harvests a Python script."""

import ast
import contextlib
import copy
import dataclasses
import inspect
import linecache
import numbers
import re
import sys
import time
from collections.abc import Callable, Mapping
from types import FrameType, FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from bayesparity.core.values import Value
from bayesparity.instruments.harvest.seen import NAME, WRITTEN, Code, Harvest, SeenCall
from bayesparity.languages.python.convert import to_value
from bayesparity.languages.python.guards import Guard

_SAMPLED = 5
_TABLES = (".csv", ".tsv", ".txt", ".json", ".dat")
_FRACTION = re.compile(r"-?\d+\.\d+(?:e[-+]?\d+)?")


class HarvestPython:
    """Each answer's evidence is a Harvest."""

    name = NAME

    def install(self, runtime: Any) -> None:
        self._script = runtime.setup.target.path.name

    def start(self, runtime: Any, payload: Any) -> None:
        self._calls: dict[str, SeenCall] = {}
        self._seconds: dict[int, float] = {}
        self._namespace: dict[str, Any] = {}
        sys.settrace(self._entered)

    def stop(self, runtime: Any) -> Harvest:
        sys.settrace(None)
        values = {name: _value(thing) for name, thing in self._namespace.items() if not name.startswith("_")}
        for path in runtime.scratch.written():
            with contextlib.suppress(OSError, UnicodeError):
                text = path.read_text(encoding="utf-8") if path.suffix.lower() in _TABLES else ""
                found = [float(one) for one in _FRACTION.findall(text)]
                values |= {f"{WRITTEN}{path.name}": to_value(found)} if found else {}
        return Harvest({name: value for name, value in values.items() if value}, self._calls, self._seconds)

    def _entered(self, frame: FrameType, *_: Any) -> Callable[..., Any] | None:
        code, name, started = frame.f_code, frame.f_code.co_qualname, time.perf_counter()
        if name in self._calls or not code.co_filename.endswith(self._script):
            return None
        if name == "<module>":
            self._namespace = frame.f_globals
        elif type(function := frame.f_globals.get(name)) is FunctionType and function.__code__ is code:
            defaults = {one.name: one.default for one in inspect.signature(function).parameters.values()}
            given = {key: one for key, one in frame.f_locals.items() if key in defaults and one is not defaults[key]}
            self._calls[name] = SeenCall({key: _argument(one, frame.f_globals) for key, one in given.items()}, None)
        else:
            return None

        def left(frame: FrameType, event: str, result: Any) -> Callable[..., Any]:
            if event == "return" and name == "<module>":
                self._seconds[frame.f_lineno] = time.perf_counter() - started
            elif event == "return":
                self._calls[name] = SeenCall(self._calls[name].args, _value(result))
            return left

        frame.f_trace_lines = False
        return left


def _is_data(thing: Any) -> bool:
    if type(thing) is Guard or isinstance(thing, type):
        return False
    if isinstance(thing, SimpleNamespace) or dataclasses.is_dataclass(thing):
        return _is_data(getattr(thing, "__dict__", {}))
    if isinstance(thing, Mapping):
        return all(map(_is_data, thing.values()))
    if isinstance(thing, list | tuple):
        return all(map(_is_data, thing[:_SAMPLED]))
    if isinstance(thing, np.ndarray) and thing.dtype.kind == "O":
        return _is_data(list(thing.flat))
    return thing is None or isinstance(thing, numbers.Number | str | range) or hasattr(thing, "__array__")


def _value(thing: Any) -> Value | None:
    with contextlib.suppress(Exception):
        return to_value(copy.deepcopy(thing)) if thing is not None and _is_data(thing) else None
    return None


def _argument(thing: Any, namespace: Mapping[str, Any]) -> Any:
    if type(thing) is FunctionType and thing.__globals__ is namespace and not thing.__closure__:
        return Code(next((name for name, one in namespace.items() if one is thing), "") or _lambda_text(thing))
    return copy.deepcopy(thing) if _is_data(thing) else Code()


def _lambda_text(function: FunctionType) -> str:
    code = function.__code__
    with contextlib.suppress(SyntaxError):
        nodes = ast.walk(ast.parse("".join(linecache.getlines(code.co_filename))))
        found = [node for node in nodes if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno]
        return ast.unparse(found[0]) if len(found) == 1 else ""
    return ""
