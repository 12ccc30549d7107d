"""The whole numbers that a script passes in its own calls, which an argument can replace."""

import ast
import contextlib
from collections.abc import Iterator, Mapping

from bayesparity.languages.python import scopes


def whole_number(written: ast.expr) -> int | None:
    """Of a literal such as 50_000, 5e4, int(5e4) or 5 * 10**4."""
    if all(isinstance(one, ast.Constant | ast.BinOp | ast.operator) for one in ast.walk(_without_int(written))):
        with contextlib.suppress(ArithmeticError, TypeError, ValueError):
            value = eval(compile(ast.Expression(_without_int(written)), "", "eval"), {})
            return int(value) if type(value) in (int, float) and value == int(value) else None
    return None


def _without_int(written: ast.expr) -> ast.expr:
    match written:
        case ast.Call(ast.Name("int"), [inner]):
            return inner
    return written


def literals(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.Call, ast.expr]]:
    """Each parameter that a top-level call sets to one or leaves at one, with the call and the literal."""
    own = {one.name: one.args for one in statements if isinstance(one, ast.FunctionDef)}
    for call in (node for node in scopes.walk_scope(statements) if isinstance(node, ast.Call)):
        given: dict[str, ast.expr] = {}
        is_plain = all(one.arg for one in call.keywords) and not any(isinstance(one, ast.Starred) for one in call.args)
        if (parameters := own.get(ast.unparse(call.func))) and is_plain:
            positional = [one.arg for one in (*parameters.posonlyargs, *parameters.args)]
            given = scopes.defaults(parameters) | dict(zip(positional, call.args, strict=False))
        given |= {one.arg: one.value for one in call.keywords if one.arg}
        yield from ((name, call, written) for name, written in given.items() if whole_number(written) is not None)


def replace_literals(statements: list[ast.stmt], variables: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """Changes the statements to read these variables, by parameter. Yields each parameter with its call's line."""
    for name, call, written in list(literals(statements)):
        if name in variables:
            variable = ast.copy_location(ast.Name(variables[name], ast.Load()), call)
            if written in call.args:
                call.args[call.args.index(written)] = variable
            else:
                others = [one for one in call.keywords if one.arg != name]
                call.keywords = [*others, ast.copy_location(ast.keyword(name, variable), call)]
            yield name, call.lineno
