"""Mechanical mutants of a function: one operator, constant or argument changed in each."""

import ast
import copy
import functools
import importlib
import inspect
import itertools
from collections.abc import Iterator

OPERATORS = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult,),
    ast.Pow: (ast.Mult,),
    ast.Lt: (ast.Gt,),
    ast.Eq: (ast.NotEq,),
}


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    def changed(**fields: object) -> ast.AST:
        other = copy.copy(node)
        vars(other).update(fields)
        return other

    if isinstance(node, ast.BinOp | ast.AugAssign):
        yield from (changed(op=operator()) for operator in OPERATORS.get(type(node.op), ()))
    if isinstance(node, ast.BinOp):
        yield node.left
        if isinstance(node.op, ast.Sub | ast.Div):
            yield changed(left=node.right, right=node.left)
    elif isinstance(node, ast.Compare):
        yield from (changed(ops=[operator()]) for operator in OPERATORS.get(type(node.ops[0]), ()))
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from (
            changed(value=value) for value in dict.fromkeys((node.value + 1, node.value - 1, node.value * 1.01))
        )
    elif isinstance(node, ast.Call) and len(node.args) == 1 and not node.keywords:
        yield node.args[0]
    elif isinstance(node, ast.Call) and len(node.args) > 1:
        yield changed(args=node.args[:-1])
        for i in range(len(node.args) - 1):
            yield changed(args=[*node.args[:i], node.args[i + 1], node.args[i], *node.args[i + 2 :]])


def _find(name: str):
    module, _, function = name.partition(":")
    return getattr(importlib.import_module(module), function)


@functools.cache
def _definition(name: str) -> ast.FunctionDef:
    function = _find(name)
    tree = ast.parse(inspect.getsource(inspect.getmodule(function)))
    definition = next(node for node in tree.body if getattr(node, "name", "") == function.__name__)
    definition.decorator_list = []
    return definition


@functools.cache
def mutations(name: str) -> list[tuple[ast.AST, ast.AST]]:
    """For "module:function", each node with what replaces it."""
    nodes = itertools.chain.from_iterable(map(ast.walk, _definition(name).body))
    return [(node, other) for node in nodes for other in _replacements(node) if ast.dump(node) != ast.dump(other)]


@functools.cache
def _code(name: str, number: int):
    old, new = mutations(name)[number]
    # deepcopy takes what it finds in its memo for the copy.
    module = ast.Module([copy.deepcopy(_definition(name), {id(old): new})], [])
    function = _find(name)
    scope = dict(function.__globals__)
    exec(compile(ast.fix_missing_locations(module), function.__code__.co_filename, "exec"), scope)
    return scope[function.__name__].__code__


def run(port: str, mutated: str, number: int, arguments: dict, rng):
    """Call `port` while the function `mutated` has its mutation of this number, or none for -1."""
    function = _find(mutated)
    original = function.__code__
    function.__code__ = original if number < 0 else _code(mutated, number)
    try:
        return _find(port)(**arguments, rng=rng)
    finally:
        function.__code__ = original
