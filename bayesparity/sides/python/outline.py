"""A Python file's functions and variables, read without running it."""

import ast
from collections import Counter
from pathlib import Path

from bayesparity.sides.outline import Function, Outline
from bayesparity.sides.python import program as programs
from bayesparity.sides.python.analysis import scopes
from bayesparity.sides.python.analysis.selection import is_constant


def outline(path: Path) -> Outline:
    statements = programs.as_main(programs.read_program(path, path.name).statements)
    definitions = {s.name: s for s in statements if isinstance(s, ast.FunctionDef | ast.ClassDef)}
    functions = tuple(_function(s, definitions) for s in definitions.values() if isinstance(s, ast.FunctionDef))
    nodes = list(scopes.walk_scope(programs.with_main_inlined(statements)))
    counters = scopes.bound_names(node.target for node in nodes if isinstance(node, ast.For))
    changes = [name for node in nodes if (name := _changed_name(node)) and name not in counters]
    once = {name for name, count in Counter(changes).items() if count == 1}
    constants = {name for s in programs.with_main_inlined(statements) for name in _constant_names(s)} & once
    in_order = list(dict.fromkeys(reversed(changes)))[::-1]
    return Outline(
        functions,
        tuple(name for name in in_order if name in constants),
        tuple(name for name in in_order if name not in constants),
    )


def _changed_name(node: ast.AST) -> str | None:
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"))):
            return name
        case ast.Name(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            while isinstance(node, ast.Subscript):
                node = node.value
            return node.id if isinstance(node, ast.Name) else None
    return None


def _constant_names(statement: ast.stmt) -> set[str]:
    value = getattr(statement, "value", None)
    match value:
        case ast.Call(ast.Attribute(attr="array") | ast.Name("int" | "array"), [inner]):
            value = inner
    return programs.assigned_names(statement) if value and is_constant(value) else set()


def _function(node: ast.FunctionDef, definitions: dict[str, ast.FunctionDef | ast.ClassDef]) -> Function:
    named = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
    required = tuple(name for name in named if name not in scopes.defaults(node.args))
    nodes = list(scopes.walk_scope(node.body))
    result = next((inner.value for inner in reversed(nodes) if isinstance(inner, ast.Return) and inner.value), None)
    if isinstance(result, ast.Name):
        assignments = (inner for inner in reversed(nodes) if isinstance(inner, ast.Assign))
        result = next((a.value for a in assignments if ast.unparse(a.targets[0]) == ast.unparse(result)), None)
    return Function(node.name, tuple(named), required, _output_names(result, definitions), node.lineno)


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
