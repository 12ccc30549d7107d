"""The checks of two scripts as wholes: every variable that they share, and what they print."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bayesparity.align.printed import STDOUT, with_printed_numbers
from bayesparity.core.names import listing, match_names
from bayesparity.core.values import Record, Value
from bayesparity.languages.outline import Step
from bayesparity.suite.starter.draft import Draft, toml
from bayesparity.suite.starter.lining_up import LinedUp, are_alike, line_up, numbers_in
from bayesparity.suite.starter.observing import Observed

_DRAWS = 20


class ScriptPairing:
    def __init__(self, r: Observed, python: Observed) -> None:
        self._r, self._python, self._flow = r, python, python.outline
        self.pairs: dict[str, str] = {}
        self.guessed: dict[str, str] = {}
        self.unchecked: list[str] = []
        mine, theirs = (self._names(one) for one in (r, python))
        shared = {mine[i]: theirs[j] for i, j in match_names(mine, theirs, {}).items()}
        for name, other in shared.items():
            self._consider(name, other)
        self._spare = [n for n in mine if n not in shared], [n for n in theirs if n not in shared.values()]
        self._pair_by_value()
        self._pair_by_shape()

    def _names(self, side: Observed) -> list[str]:
        named = (*side.outline.inputs, *side.outline.variables, STDOUT)
        return [name for name in named if name in side.values and (name != STDOUT or self._printed(side).size)]

    def _printed(self, side: Observed) -> Any:
        return numbers_in(with_printed_numbers(Record((STDOUT,), (side.values[STDOUT],))))

    def _lined_up(self, pairs: Mapping[str, str]) -> LinedUp:
        def results(side: Observed, names: Sequence[str]) -> list[Value]:
            return [Record(tuple(pairs), tuple(run.get(n, side.values[n]) for n in names)) for run in side.runs]

        return line_up(results(self._r, list(pairs)), results(self._python, list(pairs.values())))

    def _consider(self, name: str, other: str) -> None:
        if why := self._why_not(name, other):
            self.unchecked.append(f"{'what the scripts print' if name == STDOUT else name} ({why.rstrip('.')})")
        else:
            self.pairs[name] = other

    def _why_not(self, name: str, other: str) -> str:
        a, b = numbers_in(self._r.values[name]), numbers_in(self._python.values[other])
        is_random = self._r.is_random(name), self._python.is_random(other)
        is_result = other in self._flow.results or other == STDOUT
        if other in self._flow.scratch and any(is_random):
            return "it holds only the last step of a loop."
        if other in self._flow.indices and not (a % 1).any() and (any(is_random) or np.array_equal(a, b + 1)):
            return "it is an index, which R counts from 1 and Python from 0."
        if not (a.size or b.size or is_result):
            return "it is text."
        found = self._lined_up({name: other})
        if found.problem or not found.elements + found.is_misshapen:
            return found.problem or "no part of it has the same name on both sides."
        if name == STDOUT and (found.is_misshapen or found.by_position or found.unpaired):
            return "the two are laid out differently."
        # A step on the way may be held in another form. If that is a fault, it shows in the results.
        if not is_result and (found.is_misshapen or found.by_position or is_random[0] != is_random[1]):
            return "the two sides hold it in different forms."
        return ""

    def _pair_by_value(self) -> None:
        mine, theirs = self._spare
        for name in [name for name in mine if name in self._r.outline.variables and not self._r.is_random(name)]:
            alike = (
                one for one in theirs if one != STDOUT and are_alike(self._r.values[name], self._python.values[one])
            )
            if (other := next(alike, None)) and not self._why_not(name, other):
                self.pairs[name] = other
                mine.remove(name)
                theirs.remove(other)

    def _pair_by_shape(self) -> None:
        """A result of the port's that is left, with the last of R's variables that could be it."""
        mine, theirs = self._spare
        heart = self._heart()
        needed = [] if self._compares_a_result() else [one for one in theirs if one in (heart or self._flow.results)]
        for other in theirs.copy():
            size = numbers_in(self._python.values[other]).size
            if other in self._flow.scratch or not (other in needed or (other in self._flow.results and size >= _DRAWS)):
                continue
            fits = [
                name
                for name in mine
                if name in self._r.outline.variables
                and self._r.is_random(name) == self._python.is_random(other)
                and abs(numbers_in(self._r.values[name]).size - size) <= size // 100
                and not self._why_not(name, other)
                and not self._lined_up({name: other}).is_misshapen
            ]
            if fits and not self._is_repackaged(other):
                self.guessed[fits[0 if len(needed) > 1 else -1]] = other
                mine.remove(fits[0 if len(needed) > 1 else -1])
                theirs.remove(other)

    def _compared(self) -> list[str]:
        return [*self.pairs.values(), *self.guessed.values()]

    def _is_repackaged(self, name: str) -> bool:
        """Whether it holds no numbers but those that are compared under other names."""
        compared = [numbers_in(self._python.values[one]) for one in self._compared()]
        return bool(np.isin(numbers_in(self._python.values[name]), np.concatenate([[], *compared])).all())

    def _longest_step(self) -> Step | None:
        """Of the port's loops, and calls of its own functions, that set a variable."""
        steps = [step for step in self._flow.steps if step.is_work and step.sets & self._python.values.keys()]
        seconds = self._python.seconds.items()
        return max(steps, key=lambda step: sum(s for line, s in seconds if line in step.lines), default=None)

    def _heart(self) -> set[str]:
        """What that step sets, and all that is computed from it."""
        longest = self._longest_step()
        found = set(longest.sets) if longest else set()
        for step in self._flow.steps[self._flow.steps.index(longest) + 1 :] if longest else ():
            found |= step.sets if step.reads & found else set()
        return found - set(self._flow.scratch)

    def _compares_a_result(self) -> bool:
        compared = {*self._compared()}
        if STDOUT in compared and self._python.is_random(STDOUT) >= any(
            map(self._python.is_random, self._python.values)
        ):
            return True
        if heart := self._heart():
            is_random = any(self._python.is_random(name) for name in heart & self._python.values.keys())
            return any(self._python.is_random(name) >= is_random for name in heart & compared)
        results = [name for name in self._flow.results if name in self._python.values]
        return any(self._is_repackaged(name) and numbers_in(self._python.values[name]).size for name in results)

    def is_enough(self) -> bool:
        """Whether the checks reach the scripts' results, and not just their data."""
        return bool(self._compared()) and self._compares_a_result()

    def needs_more(self, functions: Sequence[Draft]) -> bool:
        """Whether the scripts compute something that these checks of their functions do not reach."""
        checked = {one.keys["python"].rpartition(":")[2] for one in functions}
        checked |= {one.keys.get("python_code", "").partition("(")[0] for one in functions}
        work = self._longest_step()
        if work is None:
            return not functions or bool(self._flow.results and self._r.outline.variables and not self._flow.functions)
        return work.is_loop or checked.isdisjoint(work.reads)

    def drafts(self, keys: Mapping[str, Any]) -> Iterator[Draft]:
        if self.pairs:
            yield self._draft(self.pairs, keys)
        if self.guessed:
            draft = self._draft(self.guessed, {**keys, "name": f"{keys['name']}, by shape"})
            pairs = listing([f"{name} with {other}" for name, other in self.guessed.items()])
            draft.keys["guess"] = f"Only their shapes pair {pairs}."
            yield draft

    def _draft(self, pairs: Mapping[str, str], keys: Mapping[str, Any]) -> Draft:
        found = self._lined_up(pairs)
        names = {name: other for name, other in pairs.items() if not match_names([name], [other], {})}
        same_names = list(pairs) == list(pairs.values())
        outputs = (
            {"outputs": list(pairs)} if same_names else {"r_outputs": [*pairs], "python_outputs": [*pairs.values()]}
        )
        return with_matching(Draft({**keys, **outputs}), found, names)

    def left_out(self) -> list[str]:
        sides = zip(("R", "Python"), (self._r, self._python), self._spare, strict=True)
        only = [(label, [name for name in spare if name not in side.outline.inputs]) for label, side, spare in sides]
        words = {STDOUT: "printed output"}
        return [
            *self.unchecked,
            *(f"{label}'s unmatched {listing([words.get(n, n) for n in names], 20)}" for label, names in only if names),
        ]

    def lines_to_fill_in(self) -> list[str]:
        mine, theirs = ([name for name in spare if name != STDOUT] for spare in self._spare)
        return [
            f"r_outputs = {toml([name for name in mine if name in self._r.outline.variables])}",
            f"python_outputs = {toml([name for name in theirs if name in {*self._heart(), *self._flow.results}])}",
            'rename = { "name in R" = "name in Python" }',
        ]


def with_matching(draft: Draft, found: LinedUp, names: Mapping[str, str]) -> Draft:
    """With the keys that line the results up, and those that say what is not sure of that."""
    draft.keys |= {"rename": {**names, **found.rename}, "ignore": found.ignore}
    if found.by_position:
        pairs = listing([f"{name} with {other}" for name, other in found.rename.items()])
        draft.keys["guess"] = f"Only their order pairs {pairs}."
    if found.unpaired:
        draft.keys["incomplete"] = f"The port may have {listing(found.unpaired)} under another name."
        draft.gaps.append((f"the port's name for {listing(found.unpaired)}, in `rename` and not in `ignore`", []))
    return draft
