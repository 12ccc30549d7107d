"""What a call to code outside the file may change and return."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from bayesparity.languages.python.analysis import libraries as known
from bayesparity.languages.python.analysis.heap import (
    ANY_FILE,
    FOLDERS,
    ITEMS,
    Effect,
    Heap,
    Kind,
    Thing,
    Things,
    file_named,
)

_MODEL = "model"


@dataclass
class Invocation:
    node: ast.AST
    positional: list[Things] = field(default_factory=list)
    keywords: dict[str, Things] = field(default_factory=dict)
    anywhere: Things = field(default_factory=set)
    """Arguments that could reach any parameter: from * and **, or passed on by a library."""
    discarded: bool = False
    """Whether the call is a statement of its own, and so is made for its effect."""

    def everything(self) -> Things:
        return self.anywhere.union(*self.positional, *self.keywords.values())


@dataclass
class OutsideCalls:
    heap: Heap
    effect: Effect
    statement: int
    call_back: Callable[[Things, Invocation], Things]
    """Follows a call into those of the things that are the file's own functions."""

    def change(self, things: Things, shown: bool = True) -> None:
        for thing in things:
            if thing.kind == "library":
                self.effect.configures |= thing.name.partition(".")[0] not in known.PLOTTING
            elif thing.kind != "text":
                self.effect.changes.add(thing)
                if shown:
                    self.effect.writes.add(thing)

    def function(self, callee: Thing, call: Invocation) -> Things:
        package, name = callee.name.partition(".")[0], callee.name.rpartition(".")[2]
        handles_files = self._files(name, call, set())
        self.effect.prints |= name in known.PRINTS
        if known.WRITES_ANY_FILE.fullmatch(callee.name):
            self.effect.changes.add(ANY_FILE)
            handles_files = self.effect.prints = True
        if package == "builtins" and name in known.DYNAMIC:
            self.effect.dynamic = True
        quiet = package in known.PLOTTING or known.HARMLESS.fullmatch(callee.name) or handles_files
        quiet = (
            quiet or name in known.QUIET_SETTINGS or (package in known.MODELLING and not known.SETTING.fullmatch(name))
        )
        if call.discarded and not quiet and name not in known.CHANGE_ARGUMENT and "out" not in call.keywords:
            if package in ("os", "sys", "site") or known.SETTING.fullmatch(name) or _is_plain(call):
                self.effect.configures = True
            elif package in known.WELL_BEHAVED:
                # A function that returns a copy is called for nothing, unless it was given where to put the result.
                self.change(call.everything(), shown=False)
            else:
                self.effect.changes.add(Thing("library", package))
        if name in known.CHANGE_SELF and package in ("os", "sys") and not handles_files:
            self.effect.configures = True
        if package in known.MODELLING:
            return self.modelling(set(), call)
        if package not in known.WELL_BEHAVED:
            return self.unknown(set(), call)
        if package == "builtins" and name in known.CHANGE_SELF and call.positional:
            self.change(call.positional[0])
        if package == "numpy" and isinstance(ufunc := vars(np).get(name), np.ufunc):
            self.change(set().union(*call.positional[ufunc.nin :]))
        if callee.name in known.NOTHING_TO_CHANGE:
            return set()
        if name == "getcontext":
            return {callee}
        used_up = known.USED_UP.fullmatch(callee.name.removeprefix("builtins."))
        numerical = package in known.NUMERICAL | known.PLOTTING and not _holds_objects(call)
        return self._result(name, "iterator" if used_up else "array" if numerical else "data", set(), call)

    def method(self, receiver: Thing, name: str, call: Invocation) -> Things:
        self._files(name, call, {receiver})
        self.effect.prints |= name in known.PRINTS
        if receiver.kind not in ("data", "array", "iterator", "text", "function"):
            return self.unknown({receiver}, call)
        # A DataFrame's `add` and `set_index` return a copy, whereas a set's `add` returns nothing.
        for_effect = receiver.kind != "array" or call.discarded or name == "pop"
        if for_effect and (name in known.CHANGE_SELF or known.SETTER.fullmatch(name) or "inplace" in call.keywords):
            self.change({receiver})
            self.heap.store([receiver], ITEMS, self.heap.items(call.everything()))
        kind: Kind = "iterator" if name == "open" else "array" if receiver.kind == "array" else "data"
        return self._result(name, kind, {receiver}, call)

    def modelling(self, receivers: Things, call: Invocation) -> Things:
        """A model changes as it is used, and runs the functions that it is given, but leaves its data alone."""
        result = Thing("foreign", _MODEL, call.node, self.statement)
        given = self.heap.items(receivers | call.everything())
        returned = self.call_back(given, Invocation(call.node, anywhere=given))
        self.heap.store([result, *receivers], ITEMS, {t for t in given if t.kind in ("function", "foreign")} | returned)
        self.effect.prints = True
        return {result}

    def unknown(self, receivers: Things, call: Invocation) -> Things:
        if receivers and all(receiver.name == _MODEL for receiver in receivers):
            return self.modelling(receivers, call)
        given = self.heap.reachable(receivers | call.everything())
        result = Thing("foreign", node=call.node, statement=self.statement)
        self.change({t for t in given if t.kind not in ("library", "function", "class")}, shown=False)
        self.heap.store([result, *receivers], ITEMS, call.everything() | receivers)
        self.effect.prints = True
        files = {file_named(thing.name) for thing in given if thing.kind == "text"}
        self.effect.sees |= files
        self.effect.changes |= files
        near = self.heap.items(receivers | call.everything())
        return {result} | self.call_back(near, Invocation(call.node, anywhere=near))

    def _result(self, name: str, kind: Kind, receivers: Things, call: Invocation) -> Things:
        given = receivers | call.everything()
        first = call.positional[0] if call.positional else call.everything()
        in_place = any(map(known.IN_PLACE_KEYWORD.fullmatch, call.keywords))
        if name in known.CHANGE_ARGUMENT or (in_place and not receivers and not known.VIEWS.fullmatch(name)):
            self.change(given - receivers if in_place else first, shown=not in_place)
            self.heap.store(first, ITEMS, given - first)
        self.change(out := self.heap.items(call.keywords.get("out", set())))

        result = Thing(kind, node=call.node, statement=self.statement)
        contents = self.heap.items(given)
        returned = self.call_back(contents, Invocation(call.node, anywhere=contents))
        self.heap.store([result], ITEMS, contents | returned)
        texts = {thing for thing in given if thing.kind == "text" and not known.READS_FILE.fullmatch(name)}
        if known.PICKS.fullmatch(name) and (kind != "array" or name not in ("max", "min")):
            return {result} | out | texts | contents
        viewed = self.heap.items(receivers or first) if in_place or known.VIEWS.fullmatch(name) else set()
        return {result} | out | texts | viewed

    def _files(self, name: str, call: Invocation, receivers: Things) -> bool:
        if name in known.MAKES_FOLDER:
            self.effect.changes.add(FOLDERS)
            return True
        reads, writes = known.READS_FILE.fullmatch(name), known.WRITES_FILE.fullmatch(name)
        if not (reads or writes):
            return False
        texts = [thing for thing in self.heap.items(receivers | call.everything()) if thing.kind == "text"]
        files = {file_named(text.name) for text in texts} or {ANY_FILE}
        if name == "open" and isinstance(call.node, ast.Call):
            modes = [
                *call.node.args[0 if receivers else 1 :][:1],
                *(k.value for k in call.node.keywords if k.arg == "mode"),
            ]
            if any(not isinstance(mode, ast.Constant) or set(str(mode.value)) & set("wax+") for mode in modes):
                self.effect.changes |= files
        self.effect.sees.add(FOLDERS)
        (self.effect.changes if writes else self.effect.sees).update(files)
        return True


def _is_plain(call: Invocation) -> bool:
    """Whether its arguments are all constants."""
    return all(thing.kind in ("text", "library") for thing in call.everything())


def _holds_objects(call: Invocation) -> bool:
    return Thing("library", "builtins.object") in call.everything()
