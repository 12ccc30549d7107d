"""Choosing which of a file's top-level statements to run."""

import ast
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bayesparity.languages.python.analysis import scopes
from bayesparity.languages.python.analysis.display import displays
from bayesparity.languages.python.analysis.flow import Flow, Neighbours
from bayesparity.languages.python.analysis.heap import ANY_FILE, Effect, Things
from bayesparity.languages.python.analysis.libraries import PLOTTING, QUIET_SETTINGS


@dataclass(frozen=True)
class Selection:
    required: frozenset[ast.stmt]
    optional: frozenset[ast.stmt] = frozenset()
    """Not needed, but quick. They are run, and skipped if they fail."""
    settings: frozenset[ast.stmt] = frozenset()
    """Those of `required` that are there only because they may change a setting."""
    keeps_state: bool = False
    """Whether a call may leave something in the file's variables for the next call to find."""


def select_for_use(statements: Sequence[ast.stmt], use: Sequence[ast.stmt], neighbours: Neighbours) -> Selection:
    """The statements that may change what `use` sees when it runs after them all."""
    flow = Flow(neighbours)
    effects = [flow.effect_of([statement]) for statement in statements]
    final = flow.effect_of(use)
    names, things, everything = set(final.reads), set(final.sees), final.dynamic
    required, settings = set(), set()
    for statement, effect in zip(reversed(statements), reversed(effects), strict=True):
        needed = everything or effect.dynamic or effect.binds & names or _overlap(effect.changes, things)
        if needed or (effect.configures and not _only_imports(statement, PLOTTING)):
            required.add(statement)
            if not needed:
                settings.add(statement)
            names = (names - effect.rebinds) | effect.reads
            things |= effect.sees
            everything |= effect.dynamic
    optional = {statement for statement in statements if statement not in required and _is_quick(statement)}
    lasting = {thing for thing in final.writes & final.sees if thing.statement < len(statements)}
    keeps_state = bool(lasting or (final.binds - scopes.bound_names(use)) & final.reads)
    return Selection(frozenset(required), frozenset(optional), frozenset(settings), keeps_state)


def select_for_outputs(
    statements: Sequence[ast.stmt],
    outputs: Collection[str],
    printing: Collection[ast.stmt] | None,
    neighbours: Neighbours,
) -> Selection:
    """The statements up to the last that may change an output. `printing` is None unless printed text is one."""
    flow = Flow(neighbours)
    effects = [flow.effect_of([statement]) for statement in statements]
    things = flow.heap.reachable({thing for name in outputs for thing in flow.globals[name]})

    def matters(statement: ast.stmt, effect: Effect) -> bool:
        prints = printing is not None and (effect.prints or statement in printing)
        binds = effect.binds & set(outputs) and not isinstance(statement, ast.Delete)
        return bool(prints or binds or effect.changes & things or effect.dynamic)

    count = max((at + 1 for at, pair in enumerate(zip(statements, effects, strict=True)) if matters(*pair)), default=0)
    read = {name for effect in effects[:count] for name in effect.reads}
    dynamic = any(effect.dynamic for effect in effects[:count])
    unused = {
        statement
        for statement, effect in zip(statements[:count], effects, strict=False)
        if _is_import(statement) and not (dynamic or effect.configures or effect.binds & read)
    }
    optional = {statement for statement in unused if not _only_imports(statement, PLOTTING)}
    # A plot that nothing later depends on may fail, as it does for a missing package or an outdated keyword.
    only_shown, names, seen = displays(statements[:count]) - unused, set(outputs), set(things)
    for statement, effect in reversed(list(zip(statements[:count], effects, strict=False))):
        depended_on = dynamic or effect.configures or effect.binds & names or _overlap(effect.changes, seen)
        printed = printing is not None and (effect.prints or statement in printing)
        if statement in only_shown and not (depended_on or printed):
            optional.add(statement)
        elif statement not in unused:
            names |= effect.reads
            seen |= effect.sees
    return Selection(frozenset(statements[:count]) - unused - optional, frozenset(optional))


def _overlap(changed: Things, seen: Things) -> bool:
    changed_files, seen_files = ({thing for thing in things if thing.kind == "file"} for things in (changed, seen))
    return bool(changed & seen or (changed_files and seen_files and ANY_FILE in changed_files | seen_files))


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _only_imports(statement: ast.stmt, packages: Collection[str]) -> bool:
    match statement:
        case ast.Import(aliases):
            return all(alias.name.partition(".")[0] in packages for alias in aliases)
        case ast.ImportFrom(str(module), aliases, 0):
            return module.partition(".")[0] in packages and aliases[0].name != "*"
    return False


def _is_quick(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom():
            return not _only_imports(statement, PLOTTING)
        case ast.Expr(ast.Call(ast.Attribute(attr=name) | ast.Name(name)) as call) if name in QUIET_SETTINGS:
            return sum(isinstance(node, ast.Call) for node in ast.walk(call)) == 1
        case ast.FunctionDef() | ast.ClassDef():
            evaluated = scopes.walk_scope([statement, *(statement.body if isinstance(statement, ast.ClassDef) else ())])
            return not any(isinstance(node, ast.Call) for node in evaluated)
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, ast.expr() as value):
            return is_constant(value)
    return isinstance(statement, ast.Global | ast.Pass)


def is_constant(value: ast.expr) -> bool:
    """A literal, or arithmetic on literal numbers."""
    if isinstance(value, ast.BinOp):
        numbers = [
            node
            for node in ast.walk(value)
            if not isinstance(node, ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop)
        ]
        return all(isinstance(node, ast.Constant) and isinstance(node.value, int | float) for node in numbers)
    try:
        ast.literal_eval(value)
    except (ValueError, TypeError):
        return False
    return True
