"""Running uncompiled those numba functions, ufuncs and classes that may draw. The rest stay compiled."""

from collections.abc import Callable, Iterator
from functools import cache, wraps
from importlib import import_module
from types import CodeType, FunctionType, ModuleType
from typing import Any

from bayesparity.core.side import ENGINE
from bayesparity.instruments.tape.streams import Stream

_RANDOM_MODULES = ("random.", "numpy.random.", *ENGINE)


def patch(numba: ModuleType) -> None:
    _patch_functions(numba)
    _patch_ufuncs()
    _patch_classes(numba)


def _patch_functions(numba: ModuleType) -> None:
    dispatcher = numba.core.registry.CPUDispatcher
    call, compile_for, disable = dispatcher.__call__, dispatcher.compile, dispatcher.disable_compile

    def __call__(self: Any, *args: Any, **kwargs: Any) -> Any:
        if _may_draw(self) or _bring_draws(*args, *kwargs.values()):
            return self.py_func(*args, **kwargs)
        return call(self, *args, **kwargs)

    # A decorator that is given a signature compiles at once.
    def compile_unless_drawing(self: Any, sig: Any) -> Any:
        parts = (self, *numba.core.sigutils.normalize_signature(sig)[0])
        return None if any(_draws(part, set()) for part in parts) else compile_for(self, sig)

    dispatcher.__call__, dispatcher.compile = __call__, compile_unless_drawing
    dispatcher.disable_compile = lambda self, val=True: disable(self, val) if self.signatures else None


def _patch_ufuncs() -> None:
    from numba.np.ufunc.decorators import GUVectorize, Vectorize
    from numba.np.ufunc.dufunc import DUFunc
    from numba.np.ufunc.gufunc import GUFunc

    from bayesparity.instruments.tape.numba_ufuncs import elementwise, generalised

    def patch_kind(kind: Any, decorator: Any, loop: Callable[..., Any]) -> None:
        call, add, disable, new = kind.__call__, kind.add, kind.disable_compile, decorator.__new__

        def __call__(self: Any, *args: Any, **kwargs: Any) -> Any:
            return (loop if _may_draw(self.py_func) else call)(self, *args, **kwargs)

        def add_signature(self: Any, sig: Any) -> Any:
            vars(self).setdefault("declared", []).append(sig)
            return None if _draws(self, set()) else add(self, sig)

        # The parallel target would give a bare ufunc, whose calls cannot be intercepted.
        def __new__(cls: Any, function: Any, *args: Any, **options: Any) -> Any:
            return new(cls, function, *args, **options | ({"target": "cpu"} if _draws(function, set()) else {}))

        kind.__call__, kind.add, kind.declared, decorator.__new__ = __call__, add_signature, (), staticmethod(__new__)
        kind.disable_compile = lambda self: None if _draws(self, set()) else disable(self)

    DUFunc.py_func = property(lambda self: self._dispatcher.py_func)
    GUFunc.py_func = property(lambda self: self.gufunc_builder.py_func)
    patch_kind(DUFunc, Vectorize, lambda f, *args, **kwargs: elementwise(f.py_func, f.declared, *args, **kwargs))
    patch_kind(
        GUFunc,
        GUVectorize,
        lambda f, *args, **kwargs: generalised(f.py_func, f.gufunc_builder.signature, f.declared, *args, **kwargs),
    )


class _Uncompiled:
    """An instance of a jitclass that may draw."""


def _patch_classes(numba: ModuleType) -> None:
    jitclass = import_module("numba.experimental.jitclass.base").JitClassType
    boxing: Any = import_module("numba.experimental.jitclass.boxing")
    construct, is_instance, compiled_method = jitclass.__call__, jitclass.__instancecheck__, boxing._generate_method

    @cache
    def uncompiled(cls: Any) -> type:
        fields, scalars = cls.class_type.struct, (numba.types.Number, numba.types.Boolean)

        def __setattr__(self: Any, name: str, value: Any) -> None:
            kind = fields.get(name)
            object.__setattr__(self, name, kind.cast_python_value(value) if isinstance(kind, scalars) else value)

        return type(cls.__name__, (*cls.__bases__, _Uncompiled), {"__setattr__": __setattr__})

    def __call__(cls: Any, *args: Any, **kwargs: Any) -> Any:
        if _may_draw(cls) or _bring_draws(*args, *kwargs.values()):
            return uncompiled(cls)(*args, **kwargs)
        return construct(cls, *args, **kwargs)

    def method(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """Of a compiled instance, which may yet be handed a generator."""
        compiled = compiled_method(name, function)

        @wraps(function)
        def either(*args: Any, **kwargs: Any) -> Any:
            return (function if _bring_draws(*args, *kwargs.values()) else compiled)(*args, **kwargs)

        return either

    jitclass.__call__, boxing._generate_method = __call__, method
    jitclass.__instancecheck__ = lambda cls, thing: type(thing) is uncompiled(cls) or is_instance(cls, thing)


@cache
def _may_draw(thing: Any) -> bool:
    return _draws(thing, set())


def _bring_draws(*arguments: Any) -> bool:
    return any(
        isinstance(x, Stream | _Uncompiled)
        or (type(x) is tuple and _bring_draws(*x))
        or (type(x) is list and _bring_draws(*x[:1]))
        or (callable(x) and type(x).__module__.startswith("numba.") and _may_draw(x))
        for x in arguments
    )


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
    # A jitclass, or the numba type of its instances.
    if type(thing).__module__.startswith("numba.") and (kind := getattr(thing, "class_type", None)):
        accessors = [accessor for pair in kind.jit_props.values() for accessor in pair.values()]
        members = (*kind.jit_methods.values(), *kind.jit_static_methods.values(), *accessors, *kind.struct.values())
        return any(_draws(member, seen) for member in members)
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
