"""The objects that a file's statements may make, and what may hold what, as seen without running them."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["data", "array", "foreign", "function", "class", "instance", "library", "neighbour", "text", "file"]
ITEMS = "[]"
"""The field for a container's items, and for whatever an object holds under no known name."""


@dataclass(eq=False)
class Scope:
    """The variables of a function, class or comprehension, over all the times that one statement runs it."""

    node: ast.AST
    parent: "Scope | None"
    variables: defaultdict[str, set["Thing"]] = field(default_factory=lambda: defaultdict(set))


class Thing(NamedTuple):
    """All the objects that one expression makes while one top-level statement runs.

    An array keeps no reference to what is stored in it. A foreign object may change whenever it is used. A library
    or a neighbour is a module or something in one, by its dotted name. Text is a constant that looks like a file name.
    """

    kind: Kind
    name: str = ""
    node: ast.AST | None = None
    statement: int = -1
    scope: Scope | None = None


Things = set[Thing]
ANY_FILE = Thing("file")
FOLDERS = Thing("data", "folders")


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
        self.growth = 0
        """Rises whenever anything is learnt, so that a statement can be gone over until it stops."""

    def add(self, holder: Things, things: Things) -> None:
        if not things <= holder:
            holder |= things
            self.growth += 1

    def store(self, holders: Iterable[Thing], name: str, things: Things) -> None:
        for holder in holders:
            if holder.kind != "text":
                copied = holder.kind == "array" and name == ITEMS
                self.add(self.fields[holder][name], {t for t in things if t.kind == "function"} if copied else things)

    def held(self, holders: Iterable[Thing]) -> Things:
        return {thing for holder in holders for things in self.fields[holder].values() for thing in things}

    def items(self, holders: Things) -> Things:
        """What indexing or iterating may give: an item, or a view of the same memory."""
        return holders | self.held(holders)

    def attribute(self, holders: Things, name: str) -> Things:
        found: Things = set()
        for holder in holders:
            if holder.kind in ("instance", "class"):
                owners = self.reachable({holder}, through="__class__")
                found |= {thing for owner in owners for key in (name, ITEMS) for thing in self.fields[owner][key]}
                found |= {holder} if name in ("__dict__", "__class__") else set()
            elif holder.kind == "library":
                # The length is capped, or `node = node.next` would never settle.
                found.add(Thing("library", f"{holder.name}.{name}") if holder.name.count(".") < 6 else holder)
            else:
                found |= self.items({holder})
        return found

    def reachable(self, things: Iterable[Thing], through: str | None = None) -> Things:
        seen, waiting = set(things), list(things)
        while waiting:
            thing = waiting.pop()
            near = set(self.fields[thing][through]) if through else self.held([thing])
            scope = None if through else thing.scope
            while scope is not None:
                near.update(*scope.variables.values())
                scope = scope.parent
            waiting += near - seen
            seen |= near
        return seen
