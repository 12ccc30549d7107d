"""Which names a piece of code binds, and which it takes from outside."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)


def parameters(arguments: ast.arguments) -> list[str]:
    every = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg)
    return [parameter.arg for parameter in every if parameter]


def defaults(arguments: ast.arguments) -> dict[str, ast.expr]:
    positional = reversed([*arguments.posonlyargs, *arguments.args])
    pairs = [
        *zip(positional, reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {parameter.arg: default for parameter, default in pairs if default}


def header(node: ast.AST) -> list[ast.expr]:
    """The parts of a definition that are evaluated where it stands."""
    parts: list[ast.expr | None] = [*getattr(node, "decorator_list", ())]
    if isinstance(node, FUNCTIONS):
        parts += [*defaults(node.args).values(), getattr(node, "returns", None)]
        parts += [part.annotation for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg)]
    elif isinstance(node, ast.ClassDef):
        parts += [*node.bases, *(keyword.value for keyword in node.keywords)]
    elif isinstance(node, COMPREHENSIONS):
        parts.append(node.generators[0].iter)
    return [part for part in parts if part]


def body(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, COMPREHENSIONS):
        return list(ast.iter_child_nodes(node))
    inside = node.body  # type: ignore[attr-defined]
    return inside if isinstance(inside, list) else [inside]


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Like ast.walk, but not into the bodies of functions, classes and comprehensions."""
    waiting = list(nodes)[::-1]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(header(node) if isinstance(node, _SCOPES) else list(ast.iter_child_nodes(node)))


def alias_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def bound_names(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in walk_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(alias_name(node))
        elif isinstance(node, (*DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)) and node.name:
            names.add(node.name)
    return names


@cache
def declared(node: ast.AST, kind: type[ast.Global | ast.Nonlocal]) -> frozenset[str]:
    return frozenset(name for inner in walk_scope(body(node)) if isinstance(inner, kind) for name in inner.names)


@cache
def local_names(node: ast.AST) -> frozenset[str]:
    if isinstance(node, COMPREHENSIONS):
        return frozenset(bound_names(generator.target for generator in node.generators))
    names = bound_names(body(node)) | set(parameters(node.args) if isinstance(node, FUNCTIONS) else ())
    return frozenset(names - declared(node, ast.Global) - declared(node, ast.Nonlocal))


def read_names(nodes: Iterable[ast.AST]) -> set[str]:
    """The names of their own scope, or of one around it, that the nodes or anything defined in them may read."""
    names: set[str] = set()
    for node in walk_scope(nodes):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names.add(node.target.id)
        elif isinstance(node, _SCOPES):
            names |= free_names(node)
    return names


@cache
def free_names(node: ast.AST) -> frozenset[str]:
    names = frozenset(read_names(body(node)))
    return names if isinstance(node, ast.ClassDef) else names - local_names(node)


def imported_packages(nodes: Iterable[ast.AST]) -> set[str]:
    inner = [node for outer in nodes for node in ast.walk(outer)]
    names = [alias.name for node in inner if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in inner if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.partition(".")[0] for name in names}
