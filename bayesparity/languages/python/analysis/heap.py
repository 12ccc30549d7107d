"""The objects that a file's statements may make, and what may hold what, as seen without running them."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal, NamedTuple

Kind = Literal[
    "data", "array", "iterator", "foreign", "function", "class", "instance", "library", "neighbour", "text", "file"
]
_CONTAINERS = (ast.List, ast.Tuple, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_MOST_WORK = 500_000
ITEMS = "[]"
"""The field for a container's items, and for whatever an object holds under no known name."""


@dataclass(eq=False)
class Scope:
    """The variables of a function, class or comprehension, over all the times that one statement runs it."""

    node: ast.AST
    parent: "Scope | None"
    variables: defaultdict[str, set["Thing"]] = field(default_factory=lambda: defaultdict(set))
    versions: dict[str, str] = field(default_factory=dict)
    """After `y = y.copy()`, the variable that stands for the new `y`."""

    def variable(self, name: str) -> set["Thing"]:
        return self.variables[self.versions.get(name, name)]


class Thing(NamedTuple):
    """All the objects that one expression makes while one top-level statement runs.

    An array keeps no reference to what is stored in it. An iterator changes whenever it is used, and a foreign object
    may also change what it is given. A library or a neighbour is a module or something in one. Text is a constant
    that looks like a file name.
    """

    kind: Kind
    name: str = ""
    node: ast.AST | None = None
    statement: int = -1
    scope: Scope | None = None


Things = set[Thing]
ANY_FILE = Thing("file")
FOLDERS = Thing("data", "folders")


def file_named(path: str) -> Thing:
    return Thing("file", PurePath(path).name)


def library(dotted: str) -> Thing:
    """Known by its package and last name alone, or names would have no end: numpy.random.normal is numpy.normal."""
    package, *rest = dotted.split(".")
    return Thing("library", ".".join([package, *rest[-1:]]))


class TooIntricate(Exception):
    """Following the code would take longer than it is worth."""


@dataclass
class Effect:
    """What one top-level statement may do, with all that it calls."""

    reads: set[str] = field(default_factory=set)
    """Globals whose earlier values it may use."""
    binds: set[str] = field(default_factory=set)
    rebinds: set[str] = field(default_factory=set)
    """Those of `binds` whose earlier values are certainly gone afterwards."""
    sees: Things = field(default_factory=set)
    changes: Things = field(default_factory=set)
    writes: Things = field(default_factory=set)
    """Those of `changes` for which the text shows an assignment or a method such as `append`."""
    configures: bool = False
    """It may change a setting of the process or of a library."""
    dynamic: bool = False
    """It may read or bind any name."""
    prints: bool = False


class Heap:
    def __init__(self) -> None:
        self.fields: defaultdict[Thing, defaultdict[str, Things]] = defaultdict(lambda: defaultdict(set))
        self.work = 0
        self.growth = 0
        """Rises whenever anything is learnt, so that a statement can be gone over until it stops."""

    def add(self, holder: Things, things: Things) -> None:
        self.work += 1 + len(things)
        if self.work > _MOST_WORK:
            raise TooIntricate
        if not things <= holder:
            holder |= things
            self.growth += 1

    def store(self, holders: Iterable[Thing], name: str, things: Things) -> None:
        for holder in holders:
            if holder.kind != "text":
                copied = holder.kind == "array" and name == ITEMS
                self.add(self.fields[holder][name], {t for t in things if t.kind == "function"} if copied else things)

    def held(self, holders: Iterable[Thing]) -> Things:
        """What is stored in them. An object's class, and a class's methods, do not count."""
        open_holders = (holder for holder in holders if holder.kind not in ("class", "function"))
        parts = [part for holder in open_holders for name, part in self.fields[holder].items() if name != "__class__"]
        self.work += len(parts) + sum(map(len, parts)) // 8
        return set().union(*parts)

    def items(self, holders: Things) -> Things:
        return holders | self.held(holders)

    def elements(self, holders: Things) -> Things:
        """What indexing or iterating may give: an item or, unless it is plainly a list or dict, a view."""
        return {
            holder for holder in holders if holder.kind != "iterator" and not isinstance(holder.node, _CONTAINERS)
        } | self.held(holders)

    def attribute(self, holders: Things, name: str) -> Things:
        found: Things = set()
        for holder in holders:
            if holder.kind in ("instance", "class"):
                owners = self.reachable({holder}, through="__class__")
                found |= {thing for owner in owners for key in (name, ITEMS) for thing in self.fields[owner][key]}
                found |= {holder} if name in ("__dict__", "__class__") else set()
            elif holder.kind == "library":
                found.add(library(f"{holder.name}.{name}"))
            else:
                found |= self.items({holder})
        return found

    def reachable(self, things: Iterable[Thing], through: str | None = None) -> Things:
        seen, waiting = set(things), list(things)
        while waiting:
            thing = waiting.pop()
            near = set(self.fields[thing][through]) if through else set().union(*self.fields[thing].values())
            scope = None if through else thing.scope
            while scope is not None:
                near.update(*scope.variables.values())
                scope = scope.parent
            waiting += near - seen
            seen |= near
            self.work += 1 + len(near) // 8
        return seen
