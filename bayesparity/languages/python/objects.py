"""What an object holds: a digest that shows a change, and the parts through which one could come."""

import contextlib
import io
import itertools
import pickle
import random
import zlib
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from bayesparity.languages.python.guards import Guard
from bayesparity.languages.python.uses import DISPLAY_PACKAGES

_UNCHANGING = (type, ModuleType, FunctionType, np.dtype, np.ufunc, io.IOBase)
_GENERATORS = (np.random.Generator, np.random.RandomState, np.random.BitGenerator, random.Random)
"""Each run puts them where its seed says, so their state is no variable's."""
_unknown = itertools.count()


class Contents(pickle.Pickler):
    """Pickling visits all that an object holds, and leaves out its caches. The bytes are only summed."""

    def __init__(self, thing: Any, is_users: Callable[[str], bool], namespace: dict[str, Any]) -> None:
        self.digest = 0
        self.parts: dict[int, Any] = {}
        """By identity. An array stands for the one that owns its memory."""
        self.functions: list[FunctionType] = []
        """The user's own."""
        self._is_users, self._namespace = is_users, namespace
        super().__init__(self, pickle.HIGHEST_PROTOCOL)
        try:
            self.dump(thing)
        except Exception:
            self.digest = -next(_unknown) - 1
        self.parts |= {key: part for key, (_, part) in self.memo.copy().items() if type(part) in (list, dict, set)}
        self.memo.clear()

    def write(self, data: Any) -> None:
        self.digest = zlib.crc32(data, self.digest)

    def reducer_override(self, thing: Any) -> Any:
        kind = type(thing)
        if thing is int or issubclass(kind, np.generic):
            return NotImplemented if thing is int else (int, (thing.tobytes(),))
        # The state is pickled after the object is remembered, so one that holds itself comes to an end.
        return int, (), self._state(thing, kind)

    def _state(self, thing: Any, kind: type) -> Any:
        if kind is Guard or issubclass(kind, _GENERATORS) or kind.__module__.partition(".")[0] in DISPLAY_PACKAGES:
            return 0
        if issubclass(kind, np.ndarray):
            owner = thing
            while getattr(owner, "base", None) is not None:
                owner = owner.base
            self.parts[id(owner)] = owner
            values = thing.tolist() if thing.dtype.hasobject else zlib.crc32(np.asarray(thing).tobytes("A"))
            return thing.shape, values, getattr(thing, "__dict__", None)
        if kind.__module__.startswith("numba.") and hasattr(thing, "py_func"):
            return thing.py_func
        if issubclass(kind, _UNCHANGING):
            return self._users_state(thing) or id(thing)
        self.parts |= {id(one): one for one in (thing, getattr(thing, "__dict__", thing))}
        with contextlib.suppress(Exception):
            if not isinstance(reduced := thing.__reduce_ex__(2), str):
                return kind, [list(part) if hasattr(part, "__next__") else part for part in reduced]
        if frame := getattr(thing, "gi_frame", None):
            return frame.f_lasti, list(frame.f_locals.values()), [frame.f_globals.get(n) for n in frame.f_code.co_names]
        wrapped = [getattr(thing, name, None) for name in ("__wrapped__", "__func__", "fget")]
        return wrapped if any(wrapped) else next(_unknown) if hasattr(kind, "__next__") else id(thing)

    def _users_state(self, thing: Any) -> Any:
        if isinstance(thing, FunctionType):
            cells = [cell.cell_contents for cell in thing.__closure__ or () if "empty" not in repr(cell)]
            if not self._is_users(thing.__code__.co_filename):
                return [one for one in cells if type(one) is FunctionType]
            self.functions.append(thing)
            home = None if thing.__globals__ is self._namespace else thing.__globals__
            self.parts |= {id(one): one for one in (*(thing.__closure__ or ()), home) if one is not None}
            cells.append(getattr(thing, "__wrapped__", None))
            return (
                cells,
                thing.__defaults__,
                (*(thing.__kwdefaults__ or {}).values(),),
                _public(vars(thing)),
                home and _public(home),
            )
        if isinstance(thing, ModuleType) and self._is_users(vars(thing).get("__file__") or "<built-in>"):
            self.parts[id(vars(thing))] = vars(thing)
            return vars(thing) is not self._namespace and _public(vars(thing))
        is_here = getattr(thing, "__module__", None) == self._namespace.get("__name__")
        if isinstance(thing, type) and (is_here or is_users_class(thing, self._is_users)):
            if any(name[:2] != "__" and not hasattr(value, "__get__") for name, value in vars(thing).items()):
                self.parts[id(thing)] = thing
            return thing.__bases__, [v for name, v in vars(thing).items() if name[:2] != "__" or hasattr(v, "__get__")]
        return None


def is_users_class(kind: type, is_users: Callable[[str], bool]) -> bool:
    methods = (value for value in vars(kind).values() if type(value) is FunctionType)
    return any(is_users(method.__code__.co_filename) for method in methods)


def _public(namespace: dict[str, Any]) -> list[Any]:
    return [value for name, value in namespace.items() if not name.startswith("__")]
