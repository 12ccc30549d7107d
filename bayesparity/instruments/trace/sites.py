"""The places in Python code where a value is made, and which of them can feed which."""

import ast
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bayesparity.languages.python import scopes
from bayesparity.languages.python.uses import last_name

Span = tuple[int, int, int, int]
"""A node's first line and column, and its last."""
Variable = tuple[int, str]
"""The line of the function that it is local to, or 0, and its name. Attributes and results go by name alone."""


def span(node: ast.AST) -> Span:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset  # type: ignore[attr-defined]


@dataclass(frozen=True, eq=False)
class Site:
    file: str
    node: ast.expr
    statement: ast.stmt
    name: str
    reads: frozenset[Variable]
    sets: frozenset[Variable]
    is_value: bool
    """As against a condition, or what a loop runs over."""
    could_follow: tuple[ast.stmt, ...] = ()
    """The statements that it would come after if it were indented more, or less."""

    @property
    def line(self) -> int:
        return self.node.lineno


def is_compiled(node: ast.AST) -> bool:
    return any("jit" in ast.unparse(decorator) for decorator in getattr(node, "decorator_list", ()))


def sites_in(file: str, statements: list[ast.stmt]) -> list[Site]:
    nodes = [node for outer in statements for node in ast.walk(outer)]
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    return list(_Finder(file, functions, classes).within(statements, None, frozenset()))


class _Finder:
    def __init__(self, file: str, functions: list[ast.FunctionDef], classes: list[ast.ClassDef]) -> None:
        self._file = file
        self._locals: dict[ast.FunctionDef | None, dict[str, int]] = {}
        for outer in functions:
            for inner in (one for one in ast.walk(outer) if isinstance(one, ast.FunctionDef)):
                self._locals.setdefault(inner, {}).update(dict.fromkeys(scopes.local_names(outer), outer.lineno))
        self._parents: dict[ast.stmt, ast.stmt] = {}
        self._parameters = {f.name: {(f.lineno, name) for name in scopes.parameters(f.args)} for f in functions}
        for kind in classes:
            # A call of a class gives its arguments to `__init__`, or to a dataclass's fields.
            given = self._parameters.setdefault(kind.name, set())
            for part in kind.body:
                if isinstance(part, ast.FunctionDef) and part.name == "__init__":
                    given |= {(part.lineno, name) for name in scopes.parameters(part.args)}
                elif isinstance(part, ast.AnnAssign):
                    given.add((0, ast.unparse(part.target)))

    def _variables(self, nodes: Iterable[ast.AST], function: ast.FunctionDef | None) -> set[Variable]:
        local = self._locals.get(function, {})
        found: set[Variable] = set()
        for node in (inner for outer in nodes for inner in ast.walk(outer)):
            if isinstance(node, ast.Name) and node.id != "self":
                found.add((local.get(node.id, 0), node.id))
            elif isinstance(node, ast.Attribute):
                found.add((0, node.attr))
        return found

    def within(
        self, statements: Iterable[ast.stmt], function: ast.FunctionDef | None, control: frozenset[Variable]
    ) -> Iterator[Site]:
        for previous, statement in itertools.pairwise([None, *statements]):
            assert statement
            could_follow = () if hasattr(statement, "body") else tuple(_last_statements(previous))
            could_follow += (self._parents[statement],) if statement in self._parents else ()
            if isinstance(statement, ast.For | ast.While | ast.If):
                self._parents |= dict.fromkeys(_last_statements(statement)[:1], statement)
            decides = frozenset({(statement.lineno, "if")} if hasattr(statement, "body") else ())
            for node, targets, is_value in _parts(statement):
                sets = self._variables(map(_holder, targets), function) | decides
                if isinstance(statement, ast.Return) or isinstance(getattr(statement, "value", 0), ast.Yield):
                    sets = {(0, function.name if function else "")}
                elif isinstance(statement, ast.FunctionDef):
                    sets = self._parameters[statement.name]
                called = {last_name(inner.func) for inner in ast.walk(node) if isinstance(inner, ast.Call)}
                sets = sets.union(*(self._parameters.get(name, ()) for name in called))
                indexes = [target.slice for target in targets if isinstance(target, ast.Subscript)]
                reads = self._variables([node, *indexes], function) | control
                name = ast.unparse(targets[0]) if targets else ast.unparse(node)
                yield Site(self._file, node, statement, name, frozenset(reads), frozenset(sets), is_value, could_follow)
            if isinstance(statement, ast.FunctionDef):
                yield from self.within(statement.body, statement, frozenset())
            else:
                blocks = [getattr(statement, field, ()) for field in ("body", "orelse", "finalbody")]
                blocks += [handler.body for handler in getattr(statement, "handlers", ())]
                yield from self.within((one for block in blocks for one in block), function, control | decides)


def _last_statements(block: ast.stmt | None) -> list[ast.stmt]:
    """That of a loop or branch, and of each within it that ends there too."""
    if not isinstance(block, ast.For | ast.While | ast.If):
        return []
    last = (block.orelse or block.body)[-1]
    return [last, *_last_statements(last)]


def _holder(target: ast.expr) -> ast.expr:
    return _holder(target.value) if isinstance(target, ast.Subscript) else target


def _parts(statement: ast.stmt) -> Iterator[tuple[ast.expr, list[ast.expr], bool]]:
    """Each expression of a statement, with what it is assigned to, and whether it is a value."""
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            yield from ((v, [t], True) for t, v in zip(targets, values, strict=True) if not isinstance(v, ast.Starred))
        case ast.Assign(targets, value):
            yield from _items(value, targets)
        case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, ast.expr() as value):
            yield value, [target], True
        case ast.Return(ast.expr() as value) | ast.Expr(ast.Yield(ast.expr() as value)):
            yield from _items(value, [])
        case ast.Expr(ast.Call(ast.Attribute(holder, "append" | "extend"), [value])) if type(value) is not ast.Starred:
            yield value, [holder], True
        case ast.Expr(ast.Call(function, arguments) as value):
            yield value, [getattr(function, "value", function), *arguments[:1]], False
        case ast.Expr(ast.BinOp() | ast.Compare() as value):
            yield value, [getattr(value, "left", value)], False
        case ast.Pass() | ast.Break() | ast.Continue():
            yield ast.copy_location(ast.Constant(None), statement), [], False
        case ast.For(target, value):
            yield value, [target], False
        case ast.If(test) | ast.While(test):
            yield test, [], False
        case ast.FunctionDef(args=arguments):
            for name, default in scopes.defaults(arguments).items():
                yield default, [ast.Name(name)], True


def _items(value: ast.expr, targets: list[ast.expr]) -> Iterator[tuple[ast.expr, list[ast.expr], bool]]:
    """The results in a dict or tuple are values of their own."""
    match value:
        case ast.Dict(keys, values) if keys and all(isinstance(key, ast.Constant) for key in keys):
            named = zip((ast.Name(str(getattr(key, "value", ""))) for key in keys), values, strict=True)
        case ast.Call(ast.Name("dict"), [], keywords) if keywords and all(keyword.arg for keyword in keywords):
            named = zip((ast.Name(str(one.arg)) for one in keywords), (one.value for one in keywords), strict=True)
        case ast.Tuple(items) if not targets and not any(isinstance(item, ast.Starred) for item in items):
            yield from ((item, targets, True) for item in items)
            return
        case _:
            yield value, targets, True
            return
    yield from ((item, [key, *targets], True) for key, item in named)
