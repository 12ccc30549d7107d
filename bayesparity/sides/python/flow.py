"""The effect of each top-level statement, found by following objects through the code without running it.

Statements are taken in order. Each is gone over, with the functions that it calls, until nothing more is learnt.
The answer errs towards "may": a statement wrongly run costs time, and one wrongly skipped costs a verdict.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from bayesparity.sides.python import libraries as known
from bayesparity.sides.python import scopes
from bayesparity.sides.python.calls import Invocation, OutsideCalls
from bayesparity.sides.python.heap import ITEMS, Effect, Heap, Kind, Scope, Thing, Things

_RESULT = "return"
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")


class Flow:
    def __init__(self, is_neighbour: Callable[[str], bool]) -> None:
        self.heap = Heap()
        self.globals: defaultdict[str, Things] = defaultdict(set)
        self._is_neighbour = is_neighbour
        self._star_imports: Things = set()
        self._statement = -1
        self._effects: list[Effect] = []

    def effect_of(self, statements: Sequence[ast.stmt]) -> Effect:
        """Take the next step of the file."""
        self._statement += 1
        self._effect = effect = Effect()
        self._effects.append(effect)
        self._outside = OutsideCalls(self.heap, effect, self._statement, self._call_back)
        self._assigned: defaultdict[str, Things] = defaultdict(set)
        self._scopes: dict[object, Scope] = {}
        growth = -1
        while growth != self.heap.growth:
            growth = self.heap.growth
            self._entered: set[Scope] = set()
            effect.rebinds = set()
            self._block(statements, None)
        effect.reads, seen = self.closure(effect.reads)
        effect.sees |= seen
        for name, things in self._assigned.items():
            self.globals[name] = things if name in effect.rebinds else things | self.globals[name]
        return effect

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

    def _new(self, kind: Kind, node: ast.AST, holding: Things) -> Things:
        made = {Thing(kind, node=node, statement=self._statement)}
        self.heap.store(made, ITEMS, holding)
        return made

    def _scope(self, node: ast.AST, parent: Scope | None) -> Scope:
        return self._scopes.setdefault((node, parent), Scope(node, parent))

    def _read(self, name: str, scope: Scope | None) -> Things:
        if owner := _owner(name, scope):
            shadowed = self._read(name, owner.parent) if isinstance(owner.node, ast.ClassDef) else set()
            things = owner.variables[name] | shadowed
        elif name in self._effect.rebinds and (scope is None or isinstance(scope.node, scopes.COMPREHENSIONS)):
            things = set(self._assigned[name])
        else:
            self._effect.reads.add(name)
            things = self._global(name)
            self._effect.dynamic |= scope is None and name in known.DYNAMIC_AT_TOP_LEVEL
        for thing in things:
            if thing.kind == "foreign":
                self._outside.change({thing}, shown=False)
                # An iterator or an open file may do now what the statement that made it seemed to do.
                maker = self._effects[thing.statement]
                self._effect.changes |= maker.changes
                self._effect.reads |= maker.reads
            elif thing.kind == "instance":
                self._operators(thing)
        return things

    def _bind(self, name: str, things: Things, scope: Scope | None) -> None:
        if owner := _owner(name, scope):
            self.heap.add(owner.variables[name], things)
            if scope is not owner and not isinstance(scope and scope.node, scopes.COMPREHENSIONS):
                self._outside.change({Thing("data", scope=owner)})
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
                    self._assign(part, self.heap.items(things), scope)
            case ast.Starred(part):
                self._assign(part, self._new("data", target, things), scope)
            case ast.Attribute(holder) | ast.Subscript(holder):
                holders = self._value(holder, scope)
                if isinstance(target, ast.Subscript):
                    self._value(target.slice, scope)
                    holders = {thing for thing in holders if not _is_numerical(thing)}
                self._outside.change(holders)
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
                self._outside.change({thing for thing in things if thing.kind != "library"})
                self.heap.store(things, ITEMS, self.heap.held(self._value(value, scope)))
                self._assign(target, things, scope)
            case ast.Delete(targets):
                for target in targets:
                    self._value(target, scope)
                    self._assign(target, set(), scope)
            case ast.Return(optional) if optional and scope:
                self.heap.add(scope.variables[_RESULT], self._value(optional, scope))
            case ast.If(test, body, otherwise):
                self._value(test, scope)
                self._effect.rebinds = self._maybe(body, scope) & self._maybe(otherwise, scope)
            case ast.For(target, iterated, body, otherwise):
                before = set(self._effect.rebinds)
                self._assign(target, self.heap.items(self._value(iterated, scope)), scope)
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
                    decorated = self._invoke(self._value(decorator, scope), Invocation(decorator, [things]))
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
            own = not package or self._is_neighbour(package)
            things = {Thing("neighbour") if own else Thing("library", name)}
            self._effect.prints |= own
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
        made, inside = Thing("class", node=node, statement=self._statement), self._scope(node, scope)
        self._block(node.body, inside)
        for name, things in list(inside.variables.items()):
            self.heap.store([made], name, things)
        bases = {base for part in node.bases for base in header[part]}
        self.heap.store([made], "__class__", bases)
        self._invoke(_functions(self.heap.attribute(bases, "__init_subclass__")), Invocation(node, [{made}]))
        return {made}

    def _value(self, node: ast.AST, scope: Scope | None) -> Things:
        match node:
            case ast.Constant(constant):
                is_file = isinstance(constant, str) and known.FILE_NAME.fullmatch(constant)
                return {Thing("text", str(constant))} if is_file else set()
            case ast.Name(name):
                return self._read(name, scope)
            case ast.Attribute(holder, name):
                return self._attribute(self._value(holder, scope), name, node)
            case ast.Subscript(holder, index):
                self._value(index, scope)
                things = self._value(holder, scope)
                self._effect.dynamic |= Thing("library", "sys.modules") in things
                # np.r_[...] makes an array.
                return self.heap.items(things) | (
                    self._new("array", node, set()) if any(map(_is_numerical, things)) else set()
                )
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
                inside = self._scope(node, scope)
                for position, loop in enumerate(node.generators):
                    iterated = self._value(loop.iter, inside if position else scope)
                    self._assign(loop.target, self.heap.items(iterated), inside)
                    self._block(loop.ifs, inside)
                kind: Kind = "foreign" if isinstance(node, ast.GeneratorExp) else "data"
                return self._new(kind, node, self._parts(node, inside))
        parts = self._parts(node, scope)
        if isinstance(node, ast.BinOp | ast.Compare):
            self.heap.store([part for part in parts if part.kind == "instance"], "operand", parts)
        match node:
            case ast.IfExp() | ast.BoolOp() | ast.Await():
                return parts
            case ast.Starred():
                return self.heap.items(parts)
            case ast.Yield() | ast.YieldFrom() if scope:
                self.heap.add(scope.variables[_RESULT], self._new("foreign", node, self.heap.items(parts)))
                return set()
            case ast.Tuple() | ast.List() | ast.Set() | ast.Dict():
                return self._new("data", node, parts)
            case ast.JoinedStr() | ast.FormattedValue():
                return set()
        texts = {thing for thing in parts if thing.kind == "text" and isinstance(getattr(node, "op", 0), ast.Div)}
        kind = "array" if any(thing.kind == "array" for thing in parts) and len(parts) == 1 else "data"
        return texts | self._new(kind, node, self.heap.held(parts)) if parts or isinstance(node, ast.BinOp) else set()

    def _parts(self, node: ast.AST, scope: Scope | None) -> Things:
        return {
            t for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr) for t in self._value(part, scope)
        }

    def _attribute(self, holders: Things, name: str, node: ast.AST) -> Things:
        found = self.heap.attribute(holders, name)
        if name in known.CHANGE_SELF:
            self._outside.change({holder for holder in holders if holder.kind in ("data", "array")})
            found |= self._new("foreign", node, holders)
        if instances := {holder for holder in holders if holder.kind == "instance"}:
            # A method taken as a value stays bound to its object, and a property runs.
            methods = _functions(self.heap.items(found))
            found |= self._invoke(methods, Invocation(node, [instances]))
        return found

    def _operators(self, instance: Thing) -> None:
        """Any use of an object may run the special methods of its class."""
        for owner in self.heap.reachable({instance}, through="__class__"):
            for name, methods in list(self.heap.fields[owner].items()):
                if name.startswith("__") and name not in (*_CONSTRUCTORS, "__class__", "__call__"):
                    call = Invocation(instance.node or ast.Pass(), [{instance}], anywhere=self.heap.held([instance]))
                    self.heap.store([instance], ITEMS, self._invoke(_functions(methods), call))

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
            return self._invoke(self._value(node.func, scope), call)
        name, result = node.func.attr, set()
        receivers = self._receivers(node.func.value, scope)
        for receiver in receivers or {Thing("text")}:
            found = self.heap.attribute({receiver}, name)
            if receiver.kind == "library" or (receiver.kind == "class" and found):
                call.anywhere |= {receiver} | call.everything() if receiver.kind == "class" else set()
                result |= self._invoke(found, call)
            elif receiver.kind == "instance" and found:
                result |= self._invoke(found, call, receiver)
            else:
                result |= self._outside.method(receiver, name, call)
        return result

    def _receivers(self, node: ast.expr, scope: Scope | None) -> Things:
        match node:
            case ast.Call(ast.Name("super")) if scope and isinstance(scope.node, scopes.FUNCTIONS):
                return self._read(next(iter(scopes.parameters(scope.node.args)), ""), scope)
        return self._value(node, scope)

    def _call_back(self, things: Things, call: Invocation) -> Things:
        instances = {thing for thing in things if thing.kind == "instance"}
        return self._invoke(_functions(things | self.heap.attribute(instances, "__call__")), call)

    def _invoke(self, callees: Things, call: Invocation, receiver: Thing | None = None) -> Things:
        result: Things = set()
        for callee in callees:
            if callee.kind == "function":
                result |= self._enter(callee, call, receiver)
            elif callee.kind == "class":
                result.add(self._construct(callee, call))
            elif callee.kind == "instance" and (own := _functions(self.heap.attribute({callee}, "__call__"))):
                result |= self._invoke(own, call, callee)
            elif callee.kind == "library":
                result |= self._outside.function(callee, call)
            elif callee.kind in ("data", "array") and (wrapped := _functions(self.heap.held([callee]))):
                # What a library made of the file's functions: njit, cache, partial, staticmethod.
                bound = self.heap.held([callee]) - wrapped | ({receiver} if receiver else set())
                loose = Invocation(call.node, anywhere=bound | call.everything()) if bound else call
                result |= self._invoke(wrapped, loose)
            elif callee.kind in ("data", "array"):
                result |= self._outside.method(callee, "__call__", call)
            else:
                result |= self._outside.unknown({callee}, call)
        return result

    def _construct(self, kind: Thing, call: Invocation) -> Thing:
        (made,) = self._new("instance", call.node, set())
        self.heap.store([made], "__class__", {kind})
        if not self.heap.attribute({kind}, "__init__"):
            # A dataclass or named tuple.
            assert isinstance(kind.node, ast.ClassDef)
            fields = [ast.unparse(line.target) for line in kind.node.body if isinstance(line, ast.AnnAssign)]
            in_order = [] if self.heap.fields[kind]["__class__"] else fields
            for name, things in (*zip(in_order, call.positional, strict=False), *call.keywords.items()):
                self.heap.store([made], name, things)
            rest = call.anywhere.union(*call.positional[len(in_order) :])
            self.heap.store([made], ITEMS, rest | self._new("data", call.node, set()))
        for name in _CONSTRUCTORS:
            self._invoke(_functions(self.heap.attribute({kind}, name)), call, made)
        return made

    def _enter(self, function: Thing, call: Invocation, receiver: Thing | None) -> Things:
        node = function.node
        assert isinstance(node, scopes.FUNCTIONS)
        scope = self._scope(node, function.scope)
        ordered = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
        # A function kept in an attribute takes no `self`.
        is_method = receiver is not None and function not in self.heap.held([receiver])
        positional = [{receiver}, *call.positional] if receiver and is_method else call.positional
        given = dict(zip(ordered, positional, strict=False)) | call.keywords
        rest = call.anywhere.union(*positional[len(ordered) :], *call.keywords.values())
        for name in scopes.parameters(node.args):
            things = given.get(name, self.heap.fields[function][f"={name}"]) | call.anywhere
            self.heap.add(scope.variables[name], things)
        for collector in filter(None, (node.args.vararg, node.args.kwarg)):
            self.heap.add(scope.variables[collector.arg], self._new("data", collector, rest))
        if scope not in self._entered:
            self._entered.add(scope)
            if isinstance(node, ast.Lambda):
                self.heap.add(scope.variables[_RESULT], self._value(node.body, scope))
            else:
                self._maybe(node.body, scope)
        return set(scope.variables[_RESULT])


def _functions(things: Things) -> Things:
    return {thing for thing in things if thing.kind == "function"}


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
