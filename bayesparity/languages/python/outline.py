"""A Python file's functions and variables, read without running it."""

import ast
import contextlib
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from bayesparity.languages.outline import Function, Outline, Step
from bayesparity.languages.python import program as programs
from bayesparity.languages.python import scopes
from bayesparity.languages.python.literals import literals, whole_number
from bayesparity.languages.python.uses import DISPLAY_PACKAGES

_NOT_RESULTS = {*DISPLAY_PACKAGES, "time", "datetime"}
_ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Constant)
_SEARCH = re.compile(r"^[\w.]*\b(arg(max|min|sort)|flatnonzero|searchsorted|idxm(ax|in)|index)\(")
_GENERATORS = ("default_rng", "RandomState", "Generator", "Random")


def outline(path: Path) -> Outline:
    statements = programs.as_main(programs.read_program(path, path.name).statements)
    definitions = {s.name: s for s in statements if isinstance(s, ast.FunctionDef | ast.ClassDef)}
    statements = programs.with_main_inlined(statements)
    nodes = list(scopes.walk_scope(statements))
    counters = scopes.bound_names(node.target for node in nodes if isinstance(node, ast.For))
    changes = [name for node in nodes if (name := programs.changed_name(node)) and name not in counters]
    counts = Counter(changes)
    constants = {
        name: value
        for statement in statements
        for name, written in _assignments(statement)
        if counts[name] == 1 and (value := _constant(written, {})) is not None
    }
    variables = [name for name in list(dict.fromkeys(reversed(changes)))[::-1] if name not in constants]
    functions = [s for s in definitions.values() if isinstance(s, ast.FunctionDef)]
    collected = _collected(statements, variables)
    steps = [_step(statement, definitions) for statement in statements]
    whole = {name: int(one) for name, one in constants.items() if type(one) in (int, float) and one % 1 == 0}
    return Outline(
        tuple(_function(node, definitions, _examples(node, nodes, constants)) for node in functions),
        tuple(constants),
        tuple(variables),
        tuple(dict.fromkeys([*collected, *_final(statements, variables)])),
        {name: whole_number(written) or 0 for name, _, written in literals(statements)} | whole,
        tuple(steps),
        tuple(_scratch(steps, collected)),
        tuple(sorted(_indices(statements))),
    )


def _step(statement: ast.stmt, definitions: Collection[str]) -> Step:
    reads, is_loop = frozenset(scopes.read_names([statement])), isinstance(statement, ast.For | ast.While)
    lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
    sets = frozenset(programs.changed_names(statement))
    return Step(lines, sets, reads, is_loop, is_loop or not reads.isdisjoint(definitions))


def _scratch(steps: list[Step], collected: Collection[str]) -> Iterator[str]:
    for at, step in enumerate(steps):
        read_later = {name for later in steps[at + 1 :] for name in later.reads - later.sets}
        yield from sorted(step.sets - read_later - {*collected}) if step.is_loop and collected else ()


def _indices(statements: list[ast.stmt]) -> set[str]:
    found: set[str] = set()
    for node in (inner for statement in statements for inner in ast.walk(statement)):
        match node:
            case ast.Subscript(slice=index):
                found.update(part.id for part in getattr(index, "elts", [index]) if isinstance(part, ast.Name))
            case ast.Assign([ast.Name(name)], value) if _SEARCH.search(ast.unparse(value)):
                found.add(name)
    return found


def _collected(statements: list[ast.stmt], variables: list[str]) -> tuple[str, ...]:
    """What loops fill. A variable that they set only at fixed places, as in `state[0] = ...`, is their workspace."""
    loops = [node for node in scopes.walk_scope(statements) if isinstance(node, ast.For | ast.While)]
    filled = {
        programs.changed_name(node)
        for node in scopes.walk_scope(loops)
        if isinstance(node, ast.Expr) or any(isinstance(part, ast.Name) for part in _index_parts(node))
    }
    return tuple(name for name in variables if name in filled)


def _index_parts(node: ast.AST) -> Iterator[ast.AST]:
    while isinstance(node, ast.Subscript):
        yield from ast.walk(node.slice)
        node = node.value


def _final(statements: list[ast.stmt], variables: list[str]) -> tuple[str, ...]:
    """The variables from which no other is computed."""
    aside: set[str] = set()
    left_out: set[str] = set()
    for statement in statements:
        bound, read = scopes.bound_names([statement]), scopes.read_names([statement])
        if scopes.imported_packages([statement]) & _NOT_RESULTS or read & aside:
            aside |= bound
        elif bound & set(variables):
            made_by = getattr(getattr(statement, "value", None), "func", None)
            left_out |= bound if made_by and ast.unparse(made_by).endswith(_GENERATORS) else read - bound
    return tuple(name for name in variables if name not in aside | left_out)


def _assignments(statement: ast.stmt) -> list[tuple[str, ast.expr]]:
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            return [(ast.unparse(target), value) for target, value in zip(targets, values, strict=False)]
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
            return [(name, value)]
    return []


def _constant(written: ast.expr, constants: dict[str, Any]) -> Any:
    """A value that a suite file can hold, or None."""
    match written:
        case ast.Name(name):
            return constants.get(name)
        case ast.Call(ast.Attribute(attr="array" | "asarray") | ast.Name("array"), [inner]):
            return _constant(inner, constants)
        case ast.Call(ast.Name("int"), [inner]):
            return int(value) if isinstance(value := _constant(inner, constants), float) else value
        case ast.List(parts) | ast.Tuple(parts):
            values = [_constant(part, constants) for part in parts]
            return values if values and None not in values else None
        case ast.Constant(bool() | int() | float() | str() as value):
            return value
        case ast.BinOp() | ast.UnaryOp() if all(isinstance(part, _ARITHMETIC) for part in ast.walk(written)):
            with contextlib.suppress(ArithmeticError, TypeError):
                value = eval(compile(ast.Expression(written), "", "eval"), {})
                return value if isinstance(value, int | float) else None
    return None


def _examples(function: ast.FunctionDef, top_level: list[ast.AST], constants: dict[str, Any]) -> dict[str, Any]:
    written = scopes.defaults(function.args)
    for call in top_level:
        if isinstance(call, ast.Call) and ast.unparse(call.func) == function.name:
            written |= dict(zip(scopes.parameters(function.args), call.args, strict=False))
            written |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
            break
    named_alike = {name: constants[name] for name in scopes.parameters(function.args) if name in constants}
    values = {name: _constant(part, constants) for name, part in written.items()}
    return {name: value for name, value in (named_alike | values).items() if value is not None}


def _function(
    node: ast.FunctionDef, definitions: dict[str, ast.FunctionDef | ast.ClassDef], examples: dict[str, Any]
) -> Function:
    named = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
    required = tuple(name for name in named if name not in scopes.defaults(node.args))
    nodes = list(scopes.walk_scope(node.body))
    result = next((inner.value for inner in reversed(nodes) if isinstance(inner, ast.Return) and inner.value), None)
    if isinstance(result, ast.Name):
        assignments = (inner for inner in reversed(nodes) if isinstance(inner, ast.Assign))
        result = next((a.value for a in assignments if ast.unparse(a.targets[0]) == ast.unparse(result)), None)
    return Function(node.name, tuple(named), required, _output_names(result, definitions), node.lineno, examples)


def _output_names(result: ast.expr | None, definitions: dict[str, ast.FunctionDef | ast.ClassDef]) -> tuple[str, ...]:
    match result:
        case ast.Dict(keys) if all(isinstance(key, ast.Constant) for key in keys):
            return tuple(str(key.value) for key in keys if isinstance(key, ast.Constant))
        case ast.Call(ast.Name(name)) if isinstance(kind := definitions.get(name), ast.ClassDef):
            return tuple(ast.unparse(line.target) for line in kind.body if isinstance(line, ast.AnnAssign))
        case ast.Call(ast.Name("dict" | "SimpleNamespace") | ast.Attribute(attr="SimpleNamespace"), [], keywords):
            return tuple(keyword.arg for keyword in keywords if keyword.arg)
        case ast.Call(ast.Name("DataFrame" | "Series") | ast.Attribute(attr="DataFrame" | "Series"), [first, *_]):
            return _output_names(first, definitions)
    return ()
