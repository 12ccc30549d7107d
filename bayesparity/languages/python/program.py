"""A script or notebook as a list of top-level statements."""

import ast
import linecache
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from bayesparity.errors import SideError
from bayesparity.languages.documents import DOCUMENT_SUFFIXES, Chunk, join_chunks, read_chunks
from bayesparity.languages.python.analysis import scopes

_MAGIC = re.compile(r"(\s*)((?:[\w, ]+=\s*)?[%!].*|pip3? .*|conda .*|\?.*|[\w.]+\?+)")
_MAGIC_THAT_RUNS = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%(time|cd|run)\s+(.+)")
_MEANINGS = {
    "time": "{}",
    "cd": "__import__('os').chdir({!r})",
    "run": "globals().update(__import__('runpy').run_path({!r}, run_name='__main__'))",
}
_CELL_MAGIC = re.compile(r"\s*%%(\w+).*")
_CELL_MAGICS_THAT_RUN = ("time", "capture", "prun", "python", "python3")
_MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")


@dataclass
class Program:
    filename: str
    statements: list[ast.stmt] = field(default_factory=list)
    suppressed: list[int] = field(default_factory=list)
    """The lines of magics and shell commands, which do nothing."""
    displayed: set[ast.stmt] = field(default_factory=set)
    """The expressions whose values a notebook would show."""


def read_program(path: Path, shown: str) -> Program:
    chunks = read_chunks(path, "python")
    program = Program(str(path.parent.resolve() / path.name))
    remember_source(program.filename, join_chunks(chunks))
    for chunk in chunks:
        try:
            statements = _parse_chunk(chunk, program)
        except SyntaxError as error:
            raise SideError(f"{shown}:{error.lineno or 1} is not valid Python: {error.msg.rstrip('?.')}.") from error
        for statement in statements:
            if isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("get_ipython()."):
                program.suppressed.append(statement.lineno)
            elif isinstance(statement, ast.Import):
                # In `import numpy, seaborn`, one may be needed and the other missing.
                program.statements += [ast.copy_location(ast.Import([alias]), statement) for alias in statement.names]
            elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
                program.statements.append(statement)
        if path.suffix.lower() in DOCUMENT_SUFFIXES and not chunk.text.rstrip().endswith(";"):
            program.displayed.update(last for last in statements[-1:] if isinstance(last, ast.Expr))
    return program


def remember_source(filename: str, source: str) -> None:
    linecache.cache[filename] = (len(source), None, [f"{line}\n" for line in source.split("\n")], filename)


def _parse_chunk(chunk: Chunk, program: Program) -> list[ast.stmt]:
    lines = [""] * (chunk.line - 1) + chunk.text.split("\n")
    if (cell := _CELL_MAGIC.match(chunk.text)) and cell[1] not in _CELL_MAGICS_THAT_RUN:
        program.suppressed.append(chunk.line + cell[0].count("\n"))
        return []
    # Only the parser can tell a magic from a line of a string, or from one that continues with `%` or `!=`.
    while True:
        try:
            return ast.parse("\n".join(lines), program.filename).body
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if runs := _MAGIC_THAT_RUNS.fullmatch(lines[at]):
                lines[at] = runs[1] + _MEANINGS[runs[2]].format(runs[3] if runs[2] == "time" else runs[3].strip("'\" "))
            elif magic := _MAGIC.fullmatch(lines[at]):
                program.suppressed.append(at + 1)
                while lines[at].endswith("\\") and at + 1 < len(lines):
                    lines[at], at = "", at + 1
                lines[at] = f"{magic[1]}..."
            else:
                raise


def is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) in _MAIN_GUARDS


def as_main(statements: list[ast.stmt]) -> list[ast.stmt]:
    """With the statements under `if __name__ == "__main__":` brought to the top level."""
    return [inner for outer in statements for inner in (outer.body if is_main_guard(outer) else [outer])]  # type: ignore[attr-defined]


def as_imported(statements: list[ast.stmt]) -> list[ast.stmt]:
    return [inner for outer in statements for inner in (outer.orelse if is_main_guard(outer) else [outer])]  # type: ignore[attr-defined]


def with_main_inlined(statements: list[ast.stmt]) -> list[ast.stmt]:
    """With a lone call such as `main()` replaced by the function's body, where that means the same."""
    functions = {statement.name: statement for statement in statements if isinstance(statement, ast.FunctionDef)}
    uses = Counter(node.id for outer in statements for node in ast.walk(outer) if isinstance(node, ast.Name))
    for at, statement in reversed(list(enumerate(statements))):
        call = re.fullmatch(r"(\w+)\(\)|(?:sys\.exit|exit|raise SystemExit)\((\w+)\(\)\)", ast.unparse(statement))
        if not call or (main := functions.get(call[1] or call[2])) is None or uses[main.name] > 1:
            continue
        body = main.body[:-1] if isinstance(main.body[-1], ast.Return) else main.body
        others = [other for other in statements if other not in (main, statement)]
        if not (
            main.decorator_list
            or scopes.parameters(main.args)
            or any(isinstance(node, ast.Return | ast.Yield) for node in scopes.walk_scope(body))
            or any(isinstance(node, ast.Nonlocal) for node in ast.walk(main))
            or scopes.local_names(main) & scopes.read_names(others)
        ):
            return [*statements[:at], *body, *statements[at + 1 :]]
    return statements


def assigned_names(statement: ast.stmt) -> set[str]:
    is_assignment = isinstance(statement, ast.Assign) or (isinstance(statement, ast.AnnAssign) and statement.value)
    return scopes.bound_names([statement]) if is_assignment else set()


def changed_name(node: ast.AST) -> str | None:
    """The variable that this very node assigns, assigns into or appends to."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(holder, "append" | "extend"))) | ast.Subscript(holder, ctx=ast.Store()):
            while isinstance(holder, ast.Subscript | ast.Attribute):
                holder = holder.value
            return holder.id if isinstance(holder, ast.Name) else None
        case ast.Name(name, ast.Store()):
            return name
    return None


def changed_names(statement: ast.stmt) -> set[str]:
    return {name for node in scopes.walk_scope([statement]) if (name := changed_name(node))}


def replace_assignments(statements: list[ast.stmt], names: set[str]) -> tuple[list[ast.stmt], dict[str, ast.stmt]]:
    """Give each name its argument in place of its first assignment. Also returns, by name, the new statement."""
    rewritten: list[ast.stmt] = []
    replaced: dict[str, ast.stmt] = {}
    for statement in statements:
        assigned = assigned_names(statement)
        first = sorted(assigned & names - set(replaced))
        if not first or assigned - set(first):
            # In `a, b = 1, 2` or `a = b = 0` the other names keep their values.
            rewritten.append(statement)
        for name in first:
            replaced[name] = supplied(name, statement.lineno)
            rewritten.append(replaced[name])
    return rewritten, replaced


def supplied(name: str, line: int) -> ast.stmt:
    return ast.increment_lineno(ast.parse(f"{name} = {scopes.ARGUMENTS}.{name}"), line - 1).body[0]
