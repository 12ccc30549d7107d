"""The instrument that traces a Python port, and runs it with edits or with R's values put in."""

import ast
import builtins
import contextlib
import copy
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from bayesparity.instruments.trace.sites import Site, Span, is_compiled, sites_in, span
from bayesparity.instruments.trace.trace import Floats, Series, Trace, are_among, is_telling, signature
from bayesparity.languages.python.guards import Guard
from bayesparity.languages.python.replacing import like

_MOST_VALUES_A_SITE, _MOST_NUMBERS_A_SITE = 2000, 30_000
_VALUE, _FORM = "__traced_value__", "__traced_form__"
_PLAIN = (ast.Constant, ast.Starred, ast.Slice, ast.Lambda, ast.Yield, ast.YieldFrom, ast.Await, ast.GeneratorExp)


class Rewrite(NamedTuple):
    """New text for the expression, or the simple statement, at a span."""

    file: str
    span: Span
    text: str
    is_statement: bool = False


class Form(NamedTuple):
    """What sort of value an expression had."""

    kind: str
    """NumPy's letter for the type of its elements, "g" for a random generator, or "" for anything else."""
    shape: tuple[int, ...] = ()
    holder: str = ""
    """The name of its type."""


@dataclass(frozen=True, eq=False)
class Screening:
    """Other expressions to evaluate at a site, in search of one that gives a value that only R has."""

    site: int
    execution: int
    expressions: Sequence[str]
    pool: Floats
    only_in_r: Floats
    signatures: frozenset[int]
    """Of the values that only R has."""


@dataclass(frozen=True, eq=False)
class Experiment:
    """The payload of a call."""

    rewrites: tuple[Rewrite, ...] = ()
    seconds: float = 0
    """The port is stopped after this long, unless it is 0."""
    traces: bool = False
    substitutes: Mapping[int, Sequence[Floats]] = field(default_factory=dict)
    """By site, what to give in place of each of its values."""
    screening: Screening | None = None


@dataclass(frozen=True, eq=False)
class Observation:
    """The evidence of a call. Sites are numbered alike under any edit that keeps the statements."""

    sites: tuple[Site, ...] = ()
    trace: Trace = Trace((), {})  # noqa: RUF009
    """With a series for each site."""
    executions: Mapping[int, int] = field(default_factory=dict)
    began: Mapping[int, int] = field(default_factory=dict)
    forms: Mapping[tuple[str, Span], Form] = field(default_factory=dict)
    scopes: Mapping[int, Mapping[str, Form]] = field(default_factory=dict)
    """The variables that each site could see."""
    promising: tuple[int, ...] = ()
    """Positions among a screening's expressions."""


class _Stopped(BaseException):
    pass


class Experimenter:
    name = "experiment"

    def install(self, runtime: Any) -> None:
        vars(builtins).update({_VALUE: self._on_value, _FORM: self._on_form})
        self._sites: list[Site] = []
        self._numbers: dict[tuple[str, Span], int] = {}
        self._sources: dict[str, str] = {}
        self._statements: dict[str, list[ast.stmt]] = {}
        self._instrumented: dict[ast.stmt, ast.stmt] = {}

    def start(self, runtime: Any, payload: Experiment) -> None:
        self._experiment, self._promising = payload, list[int]()
        self._values: dict[int, list[tuple[int, Floats]]] = {}
        self._executions, self._sizes, self._time = Counter[int](), Counter[int](), 0
        self._began: dict[int, int] = {}
        self._forms: dict[tuple[str, Span], Form] = {}
        self._scopes: dict[int, dict[str, Form]] = {}
        runtime.rewrite(self._rewritten, is_changed=bool(payload.rewrites or payload.substitutes or payload.screening))
        self._is_running = True
        signal.signal(signal.SIGALRM, self._on_alarm)
        signal.setitimer(signal.ITIMER_REAL, payload.seconds, 0.05)

    def _on_alarm(self, _: int, frame: Any) -> None:
        while frame and self._is_running:
            if frame.f_code.co_name == "result" and "Loaded" in frame.f_code.co_qualname:
                raise _Stopped
            frame = frame.f_back

    def stop(self, runtime: Any) -> Observation:
        self._is_running = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        if not self._experiment.traces:
            return Observation(promising=tuple(self._promising))
        series = []
        for number, site in enumerate(self._sites):
            times, values = [*zip(*self._values.get(number, []), strict=True)] or ((), ())
            ends = np.cumsum([len(value) for value in values], dtype=int)
            numbers = np.concatenate([np.empty(0), *values])
            series.append(Series(site.file, site.line, site.name, numbers, ends, np.array(times, int)))
        trace = Trace(tuple(series), self._sources)
        return Observation(tuple(self._sites), trace, self._executions, self._began, self._forms, self._scopes)

    def _rewritten(self, file: str, source: str, statements: list[ast.stmt]) -> list[ast.stmt]:
        """The statements of one file as this experiment runs them. Those that it leaves alone are the same objects."""
        if file not in self._sources:
            self._sources[file] = source
            for site in sites_in(file, statements):
                self._numbers[file, span(site.node)] = len(self._sites)
                self._sites.append(site)
        experiment = self._experiment
        rewrites = [one for one in experiment.rewrites if one.file == file]
        watched = {*experiment.substitutes, *([experiment.screening.site] if experiment.screening else ())}
        lines = {one.span[0] for one in rewrites} | {
            self._sites[n].line for n in watched if self._sites[n].file == file
        }

        def numbered(node: ast.AST) -> int | None:
            number = self._numbers.get((file, span(node)))
            return number if experiment.traces or number in watched else None

        rewriter = _Rewriter(file, rewrites, numbered, experiment.traces)
        return [
            ast.fix_missing_locations(rewriter.visit(_copied(one)))
            if experiment.traces or any(one.lineno <= line <= (one.end_lineno or 0) for line in lines)
            else one
            for one in statements
        ]

    def _on_form(self, file: str, place: Span, value: Any) -> Any:
        if (file, place) not in self._forms:
            self._forms[file, place] = form_of(value)
        return value

    def _on_value(self, number: int, value: Any) -> Any:
        experiment, execution = self._experiment, self._executions[number]
        self._executions[number] += 1
        if (screening := experiment.screening) and (screening.site, screening.execution) == (number, execution):
            frame = sys._getframe(1)
            self._promising = list(_screened(screening, frame.f_globals | dict(frame.f_locals), experiment.seconds))
            raise _Stopped
        if execution < len(substitutes := experiment.substitutes.get(number, ())):
            value = _in_place_of(value, substitutes[execution])
        if experiment.traces and execution < _MOST_VALUES_A_SITE and self._sizes[number] < _MOST_NUMBERS_A_SITE:
            self._time += 1
            if not execution:
                self._began[number], self._scopes[number] = self._time, _variables(sys._getframe(1))
            numbers = numbers_of(value) if self._sites[number].is_value else np.empty(0)
            self._sizes[number] += numbers.size
            self._values.setdefault(number, []).append((self._time, numbers))
        return value


def _copied(node: Any) -> Any:
    """Several times as fast as `deepcopy`."""
    if isinstance(node, list):
        return [_copied(item) for item in node]
    if isinstance(node, ast.AST) and node._fields:
        node = copy.copy(node)
        vars(node).update({name: _copied(getattr(node, name, None)) for name in node._fields})
    return node


class _Rewriter(ast.NodeTransformer):
    def __init__(
        self, file: str, rewrites: list[Rewrite], numbered: Callable[[ast.AST], int | None], traces: bool
    ) -> None:
        self._file, self._numbered, self._traces = file, numbered, traces
        self._rewrites = {(one.span, one.is_statement): one.text for one in rewrites}
        self._is_compiled = False

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern | ast.arg):
            return node
        if not isinstance(node, ast.expr | ast.stmt):
            return self.generic_visit(node)
        place, is_statement = span(node), isinstance(node, ast.stmt)
        number = None if is_statement else self._numbered(node)
        if (text := self._rewrites.pop((place, is_statement), None)) is not None:
            new = ast.parse(text).body[0] if is_statement else ast.parse(f"({text}\n)", mode="eval").body
            node = ast.increment_lineno(new, place[0] - 1)
        else:
            was_compiled, self._is_compiled = self._is_compiled, self._is_compiled or is_compiled(node)
            function = node.func if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None
            node = self.generic_visit(node)
            node.__dict__.update({"func": function} if function else {})
            self._is_compiled = was_compiled
            if self._traces and not (is_statement or self._is_compiled or isinstance(node, _PLAIN)) and _is_load(node):
                node = _called(_FORM, node, self._file, place)
        return node if number is None or self._is_compiled else _called(_VALUE, node, number)


def _is_load(node: ast.AST) -> bool:
    has_slices = isinstance(node, ast.Tuple) and any(isinstance(item, ast.Slice | ast.Starred) for item in node.elts)
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not has_slices


def _called(hook: str, node: ast.expr, *constants: Any) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(hook, ast.Load()), [*map(ast.Constant, constants), node], []), node)


def numbers_of(value: Any, depth: int = 0) -> Floats:
    kind = type(value)
    if kind in (float, int, bool) or issubclass(kind, np.number | np.bool_):
        return np.array([value.real], float) if abs(value) < 1e308 or kind is not int else np.empty(0)
    if kind is not Guard:
        with contextlib.suppress(TypeError, ValueError):
            if hasattr(kind, "select_dtypes"):
                value = value.select_dtypes(["number", "bool"]).astype(float)
            if (
                hasattr(value, "__array__")
                and not callable(value)
                and (array := np.asarray(value)).dtype.kind in "fiub"
            ):
                return array.ravel()[: 10 * _MOST_NUMBERS_A_SITE].astype(float)
        if issubclass(kind, list | tuple | dict | range) and depth < 2 and len(value) <= _MOST_NUMBERS_A_SITE:
            items = value.values() if isinstance(value, dict) else value
            return np.concatenate([np.empty(0), *(numbers_of(item, depth + 1) for item in items)])
    return np.empty(0)


def form_of(value: Any) -> Form:
    kind = type(value)
    if kind is Guard or callable(value):
        return Form("")
    if issubclass(kind, np.random.Generator.__bases__ + np.random.RandomState.__bases__) or value is np.random:
        return Form("g")
    if hasattr(kind, "select_dtypes"):
        return Form("f", value.shape, kind.__name__)
    if kind in (float, int, bool) or hasattr(kind, "dtype") or (kind in (list, tuple, range) and len(value) < 1000):
        with contextlib.suppress(Exception):
            return Form((array := np.asarray(value)).dtype.kind.replace("u", "i"), array.shape, kind.__name__)
    return Form("U" if kind is str else "", (), kind.__name__)


def _variables(frame: Any) -> dict[str, Form]:
    seen = {name: value for name, value in (frame.f_globals | dict(frame.f_locals)).items() if name[0] not in "_."}
    for name in {"self"} & seen.keys():
        seen |= {f"self.{field}": value for field, value in getattr(seen[name], "__dict__", {}).items()}
    forms = {name: form_of(value) for name, value in seen.items()}
    modules = {name: Form("module", (), value.__name__) for name, value in seen.items() if type(value) is type(sys)}
    return {name: form for name, form in forms.items() if form.kind} | modules


def _in_place_of(value: Any, numbers: Floats) -> Any:
    if isinstance(value, int | float | np.number):
        return like(value, float(numbers[0]))
    return like(value, numbers.reshape(np.shape(value)))


def _screened(screening: Screening, variables: dict[str, Any], seconds: float) -> Iterator[int]:
    deadline = time.perf_counter() + seconds / 2
    for position, text in enumerate(screening.expressions):
        if time.perf_counter() > deadline:
            return
        try:
            numbers = numbers_of(eval(f"({text}\n)", variables))
        except Exception:
            continue
        telling = numbers[is_telling(numbers)]
        is_new = (
            telling.size and are_among(telling, screening.pool).all() and are_among(telling, screening.only_in_r).any()
        )
        if is_new or (numbers.size > 2 and signature(numbers) in screening.signatures):
            yield position
