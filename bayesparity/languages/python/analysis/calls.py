"""Following calls into the file's own functions and classes."""

import ast
from collections.abc import Callable

from bayesparity.languages.python.analysis import libraries as known
from bayesparity.languages.python.analysis import scopes
from bayesparity.languages.python.analysis.heap import ITEMS, Effect, Heap, Kind, Scope, Thing, Things
from bayesparity.languages.python.analysis.outside_calls import Invocation, OutsideCalls

RESULT = "return"
"""The variable of a scope that gathers what its function returns."""
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")


class Calls:
    """The calls of one top-level statement. All its calls to a function share one scope."""

    def __init__(self, heap: Heap, effect: Effect, statement: int, run_body: Callable[[Scope], None]) -> None:
        self.heap = heap
        self.outside = OutsideCalls(heap, effect, statement, self._call_back)
        self.entered: set[Scope] = set()
        """The functions gone over in this pass."""
        self._statement, self._run_body = statement, run_body
        self._scopes: dict[object, Scope] = {}

    def new(self, kind: Kind, node: ast.AST, holding: Things) -> Things:
        made = {Thing(kind, node=node, statement=self._statement)}
        self.heap.store(made, ITEMS, holding)
        return made

    def scope(self, node: ast.AST, parent: Scope | None) -> Scope:
        return self._scopes.setdefault((node, parent), Scope(node, parent))

    def attribute(self, holders: Things, name: str, node: ast.AST) -> Things:
        found = self.heap.attribute(holders, name)
        if name in known.CHANGE_SELF:
            self.outside.change({holder for holder in holders if holder.kind in ("data", "array")})
            found |= self.new("foreign", node, holders)
        if instances := {holder for holder in holders if holder.kind == "instance"}:
            # A method taken as a value stays bound to its object, and a property runs.
            of_class = self.heap.attribute({c for i in instances for c in self.heap.fields[i]["__class__"]}, name)
            found |= self.invoke(functions(self.heap.items(of_class)), Invocation(node, [instances]))
        return found

    def operators(self, instance: Thing) -> None:
        """Any use of an object may run the special methods of its class."""
        operands = self.heap.fields[instance]["operand"]
        for owner in self.heap.reachable({instance}, through="__class__"):
            for name, methods in list(self.heap.fields[owner].items()):
                if name.startswith("__") and name not in (*_CONSTRUCTORS, "__class__", "__call__"):
                    call = Invocation(instance.node or ast.Pass(), [{instance}], anywhere=set(operands))
                    self.heap.store([instance], "result", self.invoke(functions(methods), call))

    def method(self, receivers: Things, name: str, call: Invocation) -> Things:
        result: Things = set()
        for receiver in receivers or {Thing("text")}:
            found = self.heap.attribute({receiver}, name)
            if receiver.kind == "library" or (receiver.kind == "class" and found):
                # A class method gets the class first, and a static one does not.
                loose = Invocation(call.node, anywhere={receiver} | call.everything())
                result |= self.invoke(found, loose if receiver.kind == "class" else call)
            elif receiver.kind == "instance" and found:
                result |= self.invoke(found, call, receiver)
            else:
                result |= self.outside.method(receiver, name, call)
        return result

    def _call_back(self, things: Things, call: Invocation) -> Things:
        instances = {thing for thing in things if thing.kind == "instance"}
        return self.invoke(functions(things | self.heap.attribute(instances, "__call__")), call)

    def invoke(self, callees: Things, call: Invocation, receiver: Thing | None = None) -> Things:
        result: Things = set()
        for callee in callees:
            if callee.kind == "function":
                result |= self._enter(callee, call, receiver)
            elif callee.kind == "class":
                result.add(self._construct(callee, call))
            elif callee.kind == "instance" and (own := functions(self.heap.attribute({callee}, "__call__"))):
                result |= self.invoke(own, call, callee)
            elif callee.kind == "library":
                result |= self.outside.function(callee, call)
            elif callee.kind in ("data", "array") and (wrapped := functions(self.heap.held([callee]))):
                # What a library made of the file's functions: njit, cache, partial, staticmethod.
                bound = self.heap.held([callee]) - wrapped | ({receiver} if receiver else set())
                loose = Invocation(call.node, anywhere=bound | call.everything()) if bound else call
                result |= self.invoke(wrapped, loose)
            elif callee.kind in ("data", "array"):
                result |= self.outside.method(callee, "__call__", call)
            else:
                result |= self.outside.unknown({callee}, call)
        return result

    def _construct(self, kind: Thing, call: Invocation) -> Thing:
        (made,) = self.new("instance", call.node, set())
        self.heap.store([made], "__class__", {kind})
        if not self.heap.attribute({kind}, "__init__"):
            # A dataclass or named tuple.
            assert isinstance(kind.node, ast.ClassDef)
            fields = [ast.unparse(line.target) for line in kind.node.body if isinstance(line, ast.AnnAssign)]
            in_order = [] if self.heap.fields[kind]["__class__"] else fields
            for name, things in (*zip(in_order, call.positional, strict=False), *call.keywords.items()):
                self.heap.store([made], name, things)
            rest = call.anywhere.union(*call.positional[len(in_order) :])
            self.heap.store([made], ITEMS, rest | self.new("data", call.node, set()))
        for name in _CONSTRUCTORS:
            self.invoke(functions(self.heap.attribute({kind}, name)), call, made)
        return made

    def _enter(self, function: Thing, call: Invocation, receiver: Thing | None) -> Things:
        node = function.node
        assert isinstance(node, scopes.FUNCTIONS)
        scope = self.scope(node, function.scope)
        ordered = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
        # A function kept in an attribute takes no `self`.
        is_method = receiver is not None and function not in self.heap.held([receiver])
        positional = [{receiver}, *call.positional] if receiver and is_method else call.positional
        given = dict(zip(ordered, positional, strict=False)) | call.keywords
        rest = call.anywhere.union(*positional[len(ordered) :], *call.keywords.values())
        for name in scopes.parameters(node.args):
            things = given[name] if name in given else self.heap.fields[function][f"={name}"] | call.anywhere
            self.heap.add(scope.variables[name], things)
        for collector in filter(None, (node.args.vararg, node.args.kwarg)):
            self.heap.add(scope.variables[collector.arg], self.new("data", collector, rest))
        if scope not in self.entered:
            self.entered.add(scope)
            self._run_body(scope)
        return set(scope.variables[RESULT])


def functions(things: Things) -> Things:
    return {thing for thing in things if thing.kind == "function"}
