"""The effect of each top-level statement, found by following objects through the code without running it.

Statements are taken in order. Each is gone over, with the functions that it calls, until nothing more is learnt.
The answer errs towards "may": a statement wrongly run costs time, and one wrongly skipped costs a verdict.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from bayesparity.languages.python.analysis import libraries as known
from bayesparity.languages.python.analysis import scopes
from bayesparity.languages.python.analysis.calls import RESULT, Calls, functions
from bayesparity.languages.python.analysis.heap import (
    ANY_FILE,
    ITEMS,
    Effect,
    Heap,
    Kind,
    Scope,
    Thing,
    Things,
    TooIntricate,
    file_named,
    library,
)
from bayesparity.languages.python.analysis.outside_calls import Invocation

Neighbours = Callable[[str], str | None]
"""The source of the user's own module or package of a name ("" for a relative import), or None for a library."""
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")


class Flow:
    def __init__(self, neighbours: Neighbours) -> None:
        self.heap = Heap()
        self.globals: defaultdict[str, Things] = defaultdict(set)
        self._neighbours = neighbours
        self._star_imports: Things = set()
        self._statement = -1
        self._effects: list[Effect] = []

    def effect_of(self, statements: Sequence[ast.stmt]) -> Effect:
        """Take the next step of the file."""
        self._statement += 1
        self._effect = effect = Effect()
        self._effects.append(effect)
        self._calls = Calls(self.heap, effect, self._statement, self._function_body)
        self._assigned: defaultdict[str, Things] = defaultdict(set)
        self.heap.work, growth = 0, -1
        try:
            while growth != self.heap.growth:
                growth = self.heap.growth
                self._calls.entered.clear()
                effect.rebinds = set()
                self._block(statements, None)
        except (TooIntricate, RecursionError):
            self._assume_the_worst(statements)
        effect.reads, seen = self.closure(effect.reads)
        effect.sees |= seen
        for name, things in self._assigned.items():
            self.globals[name] = things if name in effect.rebinds else things | self.globals[name]
        return effect

    def _assume_the_worst(self, statements: Sequence[ast.stmt]) -> None:
        """They change, and keep hold of, all that they can reach."""
        effect = self._effect
        effect.reads, things = self.closure(scopes.read_names(statements))
        functions_reached = [thing.node for thing in functions(things) if thing.node]
        effect.binds = scopes.bound_names(statements).union(
            *(scopes.declared(f, ast.Global) for f in functions_reached)
        )
        effect.rebinds, effect.prints, effect.configures = set(), True, True
        effect.dynamic |= bool(effect.reads & known.DYNAMIC)
        effect.changes |= {thing for thing in things if thing.kind not in ("library", "function", "class", "text")}
        effect.sees.add(ANY_FILE)
        holder = Thing("foreign", statement=self._statement)
        defined = (node for outer in statements for node in ast.walk(outer) if isinstance(node, scopes.FUNCTIONS))
        self.heap.fields[holder][ITEMS] = things | {Thing("function", node=node) for node in defined}
        for thing in effect.changes:
            self.heap.fields[thing][ITEMS].add(holder)
        for name in effect.binds:
            self._assigned[name] = {holder}

    def closure(self, names: Iterable[str]) -> tuple[set[str], Things]:
        """All the objects that these globals lead to, and the globals that the functions among them mention."""
        names = set(names)
        while True:
            things = self.heap.reachable({thing for name in names for thing in self._global(name)})
            mentioned = {name for t in things if t.kind == "function" for name in _globals_of(t)}
            if mentioned <= names:
                return names, things | {Thing(t.kind, t.name.partition(".")[0]) for t in things if t.kind == "library"}
            names |= mentioned

    def _global(self, name: str) -> Things:
        if name in self.globals or name in self._assigned:
            return self.globals.get(name, set()) | self._assigned.get(name, set())
        if hasattr(builtins, name) or name == "display":
            return {Thing("library", f"builtins.{name}")}
        return self.heap.attribute(self._star_imports, name) or {Thing("data", name)}

    def _read(self, name: str, scope: Scope | None) -> Things:
        if owner := _owner(name, scope):
            shadowed = self._read(name, owner.parent) if isinstance(owner.node, ast.ClassDef) else set()
            things = owner.variable(name) | shadowed
        elif name in self._effect.rebinds and (scope is None or isinstance(scope.node, scopes.COMPREHENSIONS)):
            things = set(self._assigned[name])
        else:
            self._effect.reads.add(name)
            things = self._global(name)
            self._effect.dynamic |= scope is None and name in known.DYNAMIC_AT_TOP_LEVEL
        for thing in things:
            if thing.kind in ("iterator", "foreign"):
                self._calls.outside.change({thing}, shown=False)
                # An iterator or an open file may do now what the statement that made it seemed to do.
                maker = self._effects[thing.statement]
                self._effect.changes |= maker.changes
                self._effect.reads |= maker.reads
            elif thing.kind == "instance":
                self._calls.operators(thing)
        return things

    def _bind(self, name: str, things: Things, scope: Scope | None) -> None:
        if owner := _owner(name, scope):
            self.heap.add(owner.variable(name), things)
            if scope is not owner and not isinstance(scope and scope.node, scopes.COMPREHENSIONS):
                self._calls.outside.change({Thing("data", scope=owner)})
        else:
            self.heap.add(self._assigned[name], things)
            self._effect.binds.add(name)
            if scope is None:
                self._effect.rebinds.add(name)

    def _assign(self, target: ast.AST, things: Things, scope: Scope | None) -> None:
        match target:
            case ast.Name(name):
                self._bind(name, things, scope)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._assign(part, self.heap.elements(things), scope)
            case ast.Starred(part):
                self._assign(part, self._calls.new("data", target, things), scope)
            case ast.Attribute(holder) | ast.Subscript(holder):
                holders = self._value(holder, scope)
                if isinstance(target, ast.Subscript):
                    self._value(target.slice, scope)
                    holders = {thing for thing in holders if not _is_numerical(thing) and thing.kind != "function"}
                self._calls.outside.change(holders)
                self.heap.store(holders, getattr(target, "attr", ITEMS), things)

    def _block(self, statements: Iterable[ast.AST], scope: Scope | None) -> None:
        for statement in statements:
            self._run(statement, scope)

    def _maybe(self, statements: Iterable[ast.AST], scope: Scope | None) -> set[str]:
        """Go over code that may not run, and return the names that it would certainly bind."""
        before = set(self._effect.rebinds)
        self._block(statements, scope)
        after, self._effect.rebinds = self._effect.rebinds, before
        return after

    def _function_body(self, scope: Scope) -> None:
        if isinstance(scope.node, ast.Lambda):
            self.heap.add(scope.variables[RESULT], self._value(scope.node.body, scope))
            return
        for statement in scopes.body(scope.node):
            match statement:
                case ast.Assign([ast.Name(name)], value) if name in scopes.private_names(scope.node):
                    things = self._value(value, scope)
                    scope.versions[name] = f"{name}@{value.lineno}:{value.col_offset}"
                    self._bind(name, things, scope)
                case _:
                    self._run(statement, scope)
        scope.versions.clear()

    def _run(self, node: ast.AST, scope: Scope | None) -> None:
        match node:
            case ast.Expr(ast.Call() as call):
                self._call(call, scope, discarded=True)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                for target, things in zip(targets, [self._value(value, scope) for value in values], strict=True):
                    self._assign(target, things, scope)
            case ast.Assign(targets, value):
                things = self._value(value, scope)
                for target in targets:
                    self._assign(target, things, scope)
            case ast.AnnAssign(target, annotation, optional):
                self._value(annotation, scope)
                if optional:
                    self._assign(target, self._value(optional, scope), scope)
            case ast.AugAssign(target, _, value):
                things = self._value(target, scope)
                self._calls.outside.change({thing for thing in things if thing.kind != "library"})
                self.heap.store(things, ITEMS, self.heap.held(self._value(value, scope)))
                self._assign(target, things, scope)
            case ast.Delete(targets):
                for target in targets:
                    self._value(target, scope)
                    self._assign(target, set(), scope)
            case ast.Return(optional) if optional and scope:
                self.heap.add(scope.variables[RESULT], self._value(optional, scope))
            case ast.If(test, body, otherwise):
                self._value(test, scope)
                self._effect.rebinds = self._maybe(body, scope) & self._maybe(otherwise, scope)
            case ast.For(target, iterated, body, otherwise):
                before = set(self._effect.rebinds)
                self._assign(target, self.heap.elements(self._value(iterated, scope)), scope)
                self._block(body, scope)
                self._effect.rebinds = before
                self._maybe(otherwise, scope)
            case ast.With(items, body):
                for item in items:
                    things = self._value(item.context_expr, scope)
                    if item.optional_vars:
                        self._assign(item.optional_vars, self.heap.items(things), scope)
                self._maybe(body, scope)
            case ast.Import() | ast.ImportFrom():
                self._import(node, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                things = self._define(node, scope)
                for decorator in reversed(node.decorator_list):
                    decorated = self._calls.invoke(self._value(decorator, scope), Invocation(decorator, [things]))
                    things = things if isinstance(node, ast.ClassDef) else decorated
                self._bind(node.name, things, scope)
            case ast.Match(subject, cases):
                things = self.heap.reachable(self._value(subject, scope))
                before = set(self._effect.rebinds)
                for name in scopes.bound_names(case.pattern for case in cases):
                    self._bind(name, things, scope)
                self._effect.rebinds = before
                for case in cases:
                    self._maybe(ast.iter_child_nodes(case), scope)
            case ast.expr():
                self._value(node, scope)
            case _:
                for _, part in ast.iter_fields(node):
                    parts = part if isinstance(part, list) else [part]
                    self._maybe([inner for inner in parts if isinstance(inner, ast.AST)], scope)

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope | None) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                name = alias.name if alias.asname else scopes.alias_name(alias)
            else:
                name = f"{'.' * node.level}{node.module or ''}.{alias.name}".removesuffix(".*")
            package = name.partition(".")[0]
            # Neighbours may import each other, so they count as one object.
            source = self._neighbours(package)
            things = {library(name) if source is None else Thing("neighbour")}
            if source is not None:
                files = {file_named(text) for text in _QUOTED.findall(source) if known.FILE_NAME.fullmatch(text)}
                self.heap.store(things, "files", files)
                self._effect.sees |= files
                self._effect.prints = True
            if alias.name == "*":
                self.heap.add(self._star_imports, things)
                self._effect.configures = True
            else:
                self._bind(scopes.alias_name(alias), things, scope)

    def _define(self, node: ast.AST, scope: Scope | None) -> Things:
        header = {part: self._value(part, scope) for part in scopes.header(node)}
        if isinstance(node, scopes.FUNCTIONS):
            around = scope.parent if scope and isinstance(scope.node, ast.ClassDef) else scope
            made = Thing("function", node=node, statement=self._statement, scope=around)
            for name, default in scopes.defaults(node.args).items():
                self.heap.store([made], f"={name}", header[default])
            self.heap.store([made], "=", {Thing("data", scope=outer) for outer in _chain(around)})
            return {made}
        assert isinstance(node, ast.ClassDef)
        made, inside = Thing("class", node=node, statement=self._statement), self._calls.scope(node, scope)
        self._block(node.body, inside)
        for name, things in list(inside.variables.items()):
            self.heap.store([made], name, things)
        bases = {base for part in node.bases for base in header[part]}
        self.heap.store([made], "__class__", bases)
        self._calls.invoke(functions(self.heap.attribute(bases, "__init_subclass__")), Invocation(node, [{made}]))
        return {made}

    def _value(self, node: ast.AST, scope: Scope | None) -> Things:
        match node:
            case ast.Constant(constant):
                is_file = isinstance(constant, str) and known.FILE_NAME.fullmatch(constant)
                return {Thing("text", str(constant))} if is_file else set()
            case ast.Name(name):
                return self._read(name, scope)
            case ast.Attribute(ast.Name(scopes.ARGUMENTS)):
                return self._calls.new("data", node, set())
            case ast.Attribute(holder, name):
                return self._calls.attribute(self._value(holder, scope), name, node)
            case ast.Subscript(holder, index):
                self._value(index, scope)
                things = self._value(holder, scope)
                self._effect.dynamic |= Thing("library", "sys.modules") in things
                elements = self.heap.elements(things)
                if any(map(_is_numerical, things)):
                    return elements | self._calls.new("array", node, set())  # As np.r_[...] makes.
                return elements | self._calls.new("data", node, elements) if isinstance(index, ast.Slice) else elements
            case ast.Call():
                return self._call(node, scope)
            case ast.Lambda():
                return self._define(node, scope)
            case ast.NamedExpr(target, value):
                before = set(self._effect.rebinds)
                self._assign(target, things := self._value(value, scope), scope)
                self._effect.rebinds = before
                return things
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                inside = self._calls.scope(node, scope)
                for position, loop in enumerate(node.generators):
                    iterated = self._value(loop.iter, inside if position else scope)
                    self._assign(loop.target, self.heap.elements(iterated), inside)
                    self._block(loop.ifs, inside)
                kind: Kind = "iterator" if isinstance(node, ast.GeneratorExp) else "data"
                return self._calls.new(kind, node, self._parts(node, inside))
        parts = self._parts(node, scope)
        if isinstance(node, ast.BinOp | ast.Compare):
            self.heap.store([part for part in parts if part.kind == "instance"], "operand", parts)
        match node:
            case ast.IfExp() | ast.BoolOp() | ast.Await():
                return parts
            case ast.Starred():
                return self.heap.items(parts)
            case ast.Yield() | ast.YieldFrom() if scope:
                self.heap.add(scope.variables[RESULT], self._calls.new("iterator", node, self.heap.items(parts)))
                return set()
            case ast.Tuple() | ast.List() | ast.Set() | ast.Dict():
                return self._calls.new("data", node, parts)
            case ast.JoinedStr() | ast.FormattedValue():
                return set()
        texts = {thing for thing in parts if thing.kind == "text" and isinstance(getattr(node, "op", 0), ast.Div)}
        kind = "array" if parts and all(thing.kind == "array" for thing in parts) else "data"
        return texts | self._calls.new(kind, node, self.heap.held(parts)) if parts else set()

    def _parts(self, node: ast.AST, scope: Scope | None) -> Things:
        return {
            t for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr) for t in self._value(part, scope)
        }

    def _call(self, node: ast.Call, scope: Scope | None, discarded: bool = False) -> Things:
        call = Invocation(node, discarded=discarded)
        for argument in node.args:
            if isinstance(argument, ast.Starred) or call.anywhere:
                call.anywhere |= self._value(argument, scope)
            else:
                call.positional.append(self._value(argument, scope))
        for keyword in node.keywords:
            if keyword.arg:
                call.keywords[keyword.arg] = self._value(keyword.value, scope)
            else:
                call.anywhere |= self.heap.items(self._value(keyword.value, scope))
        if not isinstance(node.func, ast.Attribute):
            return self._calls.invoke(self._value(node.func, scope), call)
        return self._calls.method(self._receivers(node.func.value, scope), node.func.attr, call)

    def _receivers(self, node: ast.expr, scope: Scope | None) -> Things:
        match node:
            case ast.Call(ast.Name("super")) if scope and isinstance(scope.node, scopes.FUNCTIONS):
                return self._read(next(iter(scopes.parameters(scope.node.args)), ""), scope)
        return self._value(node, scope)


def _is_numerical(thing: Thing) -> bool:
    """Such as np.nan, which may sit in a container but takes no assignment by index."""
    return thing.kind == "library" and thing.name.partition(".")[0] in known.NUMERICAL


def _chain(scope: Scope | None) -> Iterable[Scope]:
    while scope is not None:
        yield scope
        scope = scope.parent


def _owner(name: str, scope: Scope | None) -> Scope | None:
    """The scope that a name belongs to, or None for a global."""
    for outer in _chain(scope):
        if name in scopes.declared(outer.node, ast.Global):
            return None
        if name in scopes.local_names(outer.node):
            return outer
    return None


def _globals_of(function: Thing) -> set[str]:
    assert function.node is not None
    return {name for name in scopes.free_names(function.node) if _owner(name, function.scope) is None}
