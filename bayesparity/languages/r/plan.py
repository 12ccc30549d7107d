"""Which top-level statements must run. In doubt a statement runs: skipping one may never change an answer."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from bayesparity.languages.r.statements import Facts, Statement

_NOTHING = Facts()


class Plan:
    """`fixed` are the statements whose value an argument replaces, so that they need nothing."""

    def __init__(self, statements: Sequence[Statement], fixed: Collection[Statement] = ()) -> None:
        self._statements = statements
        self._givers: dict[str, list[int]] = defaultdict(list)
        """For each name, the statements that may give it a value."""
        self._carried: list[frozenset[int]] = []
        """For each statement, those whose functions may end up in the value that it assigns."""
        self._called: list[frozenset[int]] = []
        self.does: list[Facts] = []
        """For each statement, all that running it may do, through the functions that it may call too."""
        defined = {name for statement in statements if statement.is_definition for name in statement.assigns}
        for index, statement in enumerate(statements):
            now, later = statement.facts
            if statement in fixed:
                now, later = Facts(changes=now.changes), _NOTHING
            elif statement.looks_like_a_setting and statement.calls not in defined:
                now |= Facts(marks=frozenset({"state"}))
            own = {index} if later != _NOTHING else set()
            self._carried.append(frozenset(own | self._held_in(now.reads)))
            self._called.append(frozenset() if statement.is_definition else self._closure(self._carried[index]))
            self.does.append(self._with_functions(now, self._called[index]))
            names = set(self.does[index].changes)
            if statement.is_definition:
                names.update(alias for name in statement.assigns for alias in _ways_to_reach(name))
            elif "state" in now.marks or "defines" in now.marks:
                # setMethod() and the like keep functions where any code may come to call them.
                names.add("")
            for name in names:
                self._givers[name].append(index)

    def _held_in(self, names: Iterable[str]) -> set[int]:
        held: set[int] = set()
        for name in names:
            for giver in reversed(self._givers.get(name, ())):
                held |= self._carried[giver]
                if name in self._statements[giver].assigns:
                    break
        return held

    def _closure(self, functions: Iterable[int]) -> frozenset[int]:
        """With every function that those may call, as the names are bound at this point of the file."""
        found = waiting = set(functions) | self._held_in([""])
        while waiting:
            waiting = self._held_in({name for at in waiting for name in self._statements[at].facts[1].reads}) - found
            found = found | waiting
        return frozenset(found)

    def _with_functions(self, facts: Facts, functions: Iterable[int]) -> Facts:
        for index in functions:
            facts |= self._statements[index].facts[1]
        return facts

    def last_change(self, names: Collection[str], in_place: Collection[str]) -> int | None:
        """The last statement that can change one of `names`. Whatever touches a name in `in_place` may change them."""
        for index in reversed(range(len(self.does))):
            does, removes = self.does[index], self._statements[index].calls in ("rm", "remove")
            touches = not does.reads.isdisjoint(in_place)
            if not removes and ("defines" in does.marks or not does.changes.isdisjoint(names) or touches):
                return index
        return None

    def plots(self, end: int, outputs: Collection[str]) -> set[int]:
        """Of the first `end` statements, those that build or show a plot object which nothing else depends on."""
        made: set[str] = set()
        found = set()
        for index, does in enumerate(self.does[:end]):
            statement = self._statements[index]
            is_plot = statement.builds_a_plot or not made.isdisjoint(does.reads)
            if is_plot and does.changes <= set(statement.assigns) and not (does.marks or statement.is_definition):
                found.add(index)
                made.update(statement.assigns)
            else:
                made.difference_update(statement.assigns)
        live = set(outputs)
        for index in reversed(range(end)):
            if not live.isdisjoint(self.does[index].changes):
                found.discard(index)
            if index not in found:
                live |= self.does[index].reads
        return found

    def with_calls(self, code: Facts) -> Facts:
        """All that code may do after the last statement, through the functions that it may call too."""
        return self._with_functions(code, self._closure(self._held_in(code.reads)))

    def stale(self, chosen: Collection[int]) -> set[str]:
        """The variables whose last change is among the statements not chosen."""
        stale: set[str] = set()
        for index, statement in enumerate(self._statements):
            stale = stale.difference(statement.assigns) if index in chosen else stale | self.does[index].changes
        return stale - {".Random.seed", ".GlobalEnv", ""}

    def needed(self, wanted: Facts, mutable: Collection[str], forced: Collection[int]) -> tuple[list[int], set[int]]:
        """The statements to run before code that does `wanted`, and those of them whose values it can see.

        `mutable` names the variables that code can change without assigning to them, such as environments.
        """
        own_functions = self._closure(self._held_in(wanted.reads))
        wanted = self._with_functions(wanted, own_functions)
        live, everything = set(wanted.reads), False
        # Any of them may be another name for any other, or a connection to a file.
        shared = set(mutable).union(*(does.files for does in self.does if not does.changes.isdisjoint(mutable)))
        kept, seen = set(), set()
        for index in reversed(range(len(self.does))):
            statement, does = self._statements[index], self.does[index]
            changes = does.changes | does.files | (set() if does.reads.isdisjoint(mutable) else shared)
            # A function that attaches a package does so again when the wanted code calls it.
            marks = self._with_functions(statement.facts[0], self._called[index] - own_functions).marks
            setting = "state" in marks or ("state" in does.marks and statement.looks_like_a_setting)
            if everything or "defines" in does.marks or not live.isdisjoint(changes):
                seen.add(index)
            elif not (statement.is_definition or setting or "clears" in does.marks or index in forced):
                continue
            kept.add(index)
            live = live.difference(statement.assigns) | does.reads
            everything = everything or "sees" in does.marks
        if sunk := self._sunk(kept) - kept:
            return self.needed(wanted, mutable, {*forced, *sunk})
        return sorted(kept), seen

    def _sunk(self, kept: Collection[int]) -> set[int]:
        """All from a `sink(file)` that runs to the next `sink()`: that is how scripts write their BUGS models."""
        sinks = [index for index, does in enumerate(self.does) if "sinks" in does.marks]
        return {
            index
            for start, end in pairwise(sinks)
            if start in kept and self._statements[start].calls == "sink" and self.does[start].files
            for index in range(start, end + 1)
        }

    def stream_before(self, index: int) -> range:
        """The statements that decide which random numbers this one gets: all since the file last set its seed."""
        seeding = [at for at in range(index + 1) if "seeds" in self.does[at].marks]
        plain = [at for at in seeding if self._statements[at].calls == "set.seed"]
        return range(plain[-1] if plain else min(seeding, default=index), index)


def _ways_to_reach(function: str) -> list[str]:
    """By a string, as in do.call("f"), and for an S3 method by its generic or the name of its class."""
    dots = [at for at, character in enumerate(function) if character == "." and at]
    return [f'"{function}', *(function[:at] for at in dots), *(f'"{function[at + 1 :]}' for at in dots)]
