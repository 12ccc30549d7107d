"""Running uncompiled those numba functions that may draw. The rest stay compiled, as they are in real use."""

from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from bayesparity.core.side import ENGINE
from bayesparity.instruments.tape.streams import Stream

_RANDOM_MODULES = ("random.", "numpy.random.", *ENGINE)


def patch(numba: ModuleType) -> None:
    dispatcher = numba.core.registry.CPUDispatcher
    call, compile_for, disable = dispatcher.__call__, dispatcher.compile, dispatcher.disable_compile
    remembered = cache(lambda function: _draws(function, set()))

    def __call__(self: Any, *args: Any, **kwargs: Any) -> Any:
        given = (*args, *kwargs.values())
        if remembered(self) or any(isinstance(x, Stream) or (type(x) is dispatcher and remembered(x)) for x in given):
            return self.py_func(*args, **kwargs)
        return call(self, *args, **kwargs)

    dispatcher.__call__ = __call__
    # A decorator that is given a signature compiles at once.
    dispatcher.compile = lambda self, sig: None if _draws(self, set()) else compile_for(self, sig)
    dispatcher.disable_compile = lambda self, val=True: disable(self, val) if self.signatures else None


def _is_random(module: str) -> bool:
    return f"{module}.".startswith(_RANDOM_MODULES)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _draws(thing: Any, seen: set[int], names: frozenset[str] = frozenset()) -> bool:
    """Whether a function can reach a generator by name. `names` are the attributes that its caller uses."""
    if isinstance(getattr(thing, "__self__", thing), Stream):
        return True
    if isinstance(thing, ModuleType):
        parts = ((name, part) for name, part in vars(thing).items() if name in names)
        return _is_random(thing.__name__) or any(_draws(part, seen, names - {name}) for name, part in parts)
    function = getattr(thing, "py_func", thing)
    if not isinstance(function, FunctionType) or id(function) in seen:
        return False
    seen.add(id(function))
    module = function.__module__ or ""
    if _is_random(module) or module.partition(".")[0] in ("numpy", "numba", "scipy"):
        return _is_random(module)
    own = frozenset(_names(function.__code__))
    reached = [function.__globals__[name] for name in own if name in function.__globals__]
    reached += [cell.cell_contents for cell in function.__closure__ or ()]
    return any(_draws(part, seen, own) for part in reached)
