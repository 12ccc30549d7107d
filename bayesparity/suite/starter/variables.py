"""The checks of two scripts as wholes: every variable that they share, and what they print."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bayesparity.align.printed import STDOUT, printing_error, require_same_labels, with_printed_numbers
from bayesparity.core.names import listing, match_names
from bayesparity.core.values import Record, Value
from bayesparity.errors import SuiteError
from bayesparity.instruments.harvest.seen import WRITTEN
from bayesparity.instruments.trace.trace import are_among
from bayesparity.suite.starter.draft import Draft, toml
from bayesparity.suite.starter.lining_up import LinedUp, are_alike, are_close, line_up, numbers_in
from bayesparity.suite.starter.observing import RUN_LENGTH, Observed


class ScriptPairing:
    """The port's results are what it prints, what its loops fill, and the variables from which no other is computed."""

    def __init__(self, r: Observed, python: Observed) -> None:
        self._r, self._python, self._flow = r, python, python.outline
        self.pairs: dict[str, str] = {}
        self.guessed: dict[str, str] = {}
        self.unchecked: list[str] = []
        mine, theirs = (self._names(one) for one in (r, python))
        self._results = [name for name in theirs if self._is_result(name)]
        shared = {mine[i]: theirs[j] for i, j in match_names(mine, theirs, {}).items()}
        self._unsettled = [other for name, other in shared.items() if not self._consider(name, other)]
        self._by_value: list[str] = []
        self._spare = [n for n in mine if n not in shared], [n for n in theirs if n not in shared.values()]
        self._pair_by_value()
        self._pair_by_shape()
        self._set_aside_other_meanings()

    def _names(self, side: Observed) -> list[str]:
        named = (*side.outline.inputs, *side.outline.variables, STDOUT)
        return [name for name in named if name in side.values and (name != STDOUT or self._numbers(side, name).size)]

    def _numbers(self, side: Observed, name: str) -> Any:
        return numbers_in(with_printed_numbers(Record((name,), (side.values[name],))))

    def _is_result(self, name: str) -> bool:
        """As against data, which no step computes from anything else."""
        made = {*self._flow.inputs, *self._flow.variables, *(one.name for one in self._flow.functions)} - {name}
        is_computed = any(name in step.sets and (step.is_work or step.reads & made) for step in self._flow.steps)
        is_final = (
            name in self._flow.results and name not in self._flow.scratch and self._numbers(self._python, name).size
        )
        return name == STDOUT or bool(is_final and (is_computed or self._python.is_random(name)))

    def _lined_up(self, pairs: Mapping[str, str]) -> LinedUp:
        def results(side: Observed, names: Sequence[str]) -> list[Value]:
            return [Record(tuple(pairs), tuple(run.get(n, side.values[n]) for n in names)) for run in side.runs]

        return line_up(results(self._r, list(pairs)), results(self._python, list(pairs.values())))

    def _consider(self, name: str, other: str) -> bool:
        """Whether it is now paired, or is an index and so has nothing to be compared with."""
        if why := self._why_not(name, other):
            self.unchecked.append(f"{'what the scripts print' if name == STDOUT else name} ({why.rstrip('.')})")
        else:
            self.pairs[name] = other
        return not why or self._is_index(name, other)

    def _is_index(self, name: str, other: str) -> bool:
        a, b = self._numbers(self._r, name), self._numbers(self._python, other)
        is_random = self._r.is_random(name) or self._python.is_random(other)
        return other in self._flow.indices and not (a % 1).any() and (is_random or np.array_equal(a, b + 1))

    def _why_not(self, name: str, other: str) -> str:
        is_random = self._r.is_random(name), self._python.is_random(other)
        if other in self._flow.scratch and any(is_random):
            return "it holds only the last step of a loop."
        if self._is_index(name, other):
            return "it is an index, which R counts from 1 and Python from 0."
        if not (
            self._numbers(self._r, name).size or self._numbers(self._python, other).size or other in self._flow.results
        ):
            return "it is text."
        found = self._lined_up({name: other})
        if found.problem or not found.elements + found.is_misshapen:
            return found.problem or "no part of it has the same name on both sides."
        is_unlike = found.is_misshapen or found.by_position
        if name == STDOUT and (is_unlike or found.ignore):
            return "the two are laid out differently."
        # A step on the way may be held in another form. If that is a fault, it shows in the results.
        if other not in self._results and (is_unlike or is_random[0] != is_random[1]):
            return "the two sides hold it in different forms."
        return ""

    def _pair_by_value(self) -> None:
        mine, theirs = self._spare
        for name in [name for name in mine if name in self._r.outline.variables and not self._r.is_random(name)]:
            alike = (one for one in theirs if are_alike(self._r.values[name], self._python.values[one]))
            if (other := next(alike, None)) and not self._why_not(name, other):
                self.pairs[name] = other
                self._by_value.append(f"{name} is Python's {other}")
                mine.remove(name)
                theirs.remove(other)

    def _pair_by_shape(self) -> None:
        """Each result of the port's that is left, with the next of R's variables that could be it, from the last."""
        mine, theirs = self._spare
        for other in [name for name in reversed(self._uncovered()) if name in theirs and name != STDOUT]:
            size = self._numbers(self._python, other).size
            fits = (
                name
                for name in reversed(mine)
                if name in self._r.outline.variables
                and self._r.is_random(name) == self._python.is_random(other)
                and abs(self._numbers(self._r, name).size - size) <= size // 100
                and not self._why_not(name, other)
                and not self._lined_up({name: other}).is_misshapen
            )
            if name := next(fits, None):
                self.guessed = {name: other, **self.guessed}
                mine.remove(name)
                theirs.remove(other)

    def _set_aside_other_meanings(self) -> None:
        """A step on the way may share its name and not its meaning, as a variance and an sd can. The results judge."""
        for name, other in list(self.pairs.items()):
            is_random = self._r.is_random(name) or self._python.is_random(other)
            numbers = self._numbers(self._r, name), self._numbers(self._python, other)
            # One sampler may mark with NA the draws that the other drops.
            if is_random and np.isnan(numbers[0]).any() != np.isnan(numbers[1]).any() and name != STDOUT:
                self.guessed[name] = self.pairs.pop(name)
            elif not (
                is_random or other in self._results or are_close(self._r.values[name], self._python.values[other])
            ):
                del self.pairs[name]
                if self._is_judged(other):
                    self.unchecked.append(f"{name} (it differs, but is only a step on the way)")
                elif len(name) > 1 and name in self._r.outline.settings and RUN_LENGTH.fullmatch(name):
                    self.unchecked.append(f"{name} (it differs, but is the length of a run)")
                else:
                    self.guessed[name] = other

    def _is_judged(self, step: str) -> bool:
        """Whether a result that is computed from it is compared exactly, and has the digits to show a fault in it."""
        fed = {step}
        for one in self._flow.steps:
            fed |= one.sets if one.reads & fed else set()
        judges = [name for name in self.pairs.values() if name in fed and name in self._results]
        is_exact = not any(map(self._python.is_random, self._compared()))
        return is_exact and any(are_alike(self._python.values[one], self._python.values[one]) for one in judges)

    def _compared(self) -> list[str]:
        return [*self.pairs.values(), *self.guessed.values()]

    def _is_covered(self, name: str) -> bool:
        if name == STDOUT and name not in self._compared() and STDOUT in self._r.values and self._may_differ_in_words():
            return False
        return self._is_among(self._python, name, self._compared())

    def _is_among(self, side: Observed, name: str, compared: Sequence[str]) -> bool:
        """Whether it is compared, or holds no numbers but those that are compared under other names."""
        if name in compared:
            return True
        known = np.sort(np.concatenate([[np.nan], *(self._numbers(side, one) for one in compared)]))
        numbers = self._numbers(side, name)
        digits = numbers_in(printing_error(Record((name,), (side.values[name],))))
        digits = 1e-12 * np.abs(numbers) if name.startswith(WRITTEN) else digits
        nearest = known[np.searchsorted(known, numbers - 1.01 * digits).clip(max=len(known) - 1)]
        # One number may be among many draws by chance, to the digits printed.
        is_telling = name != STDOUT or known.size * digits.max(initial=0) < 0.1
        is_missing = np.isnan(numbers) & (np.isnan(known).sum() > 1)
        return is_telling and bool(((np.abs(nearest - numbers) <= 1.01 * digits) | is_missing).all())

    def _lacking(self) -> list[str]:
        """R's fixed results, whose numbers the port was not seen to compute."""
        # A median is among the data, and is a result all the same.
        compared = [name for name in (*self.pairs, *self.guessed) if name not in self._r.outline.inputs]
        computed = [name for name in self._python.values if name not in self._flow.inputs]
        own = np.concatenate([np.empty(0), *(self._numbers(self._python, one) for one in computed)])

        def is_lacking(name: str) -> bool:
            numbers = self._numbers(self._r, name)
            fractions = numbers[np.isfinite(numbers) & (numbers % 1 != 0)]
            is_there = are_among(fractions, np.unique(own)).all()
            return not (self._r.is_random(name) or is_there or self._is_among(self._r, name, compared))

        return [name for name in self._spare[0] if name in self._r.outline.results and is_lacking(name)]

    def _may_differ_in_words(self) -> bool:
        try:
            mine, theirs = (Record((STDOUT,), (one.values[STDOUT],)) for one in (self._r, self._python))
            require_same_labels(with_printed_numbers(mine), with_printed_numbers(theirs), ("R", "Python"))
        except SuiteError:
            return True
        return False

    def _uncovered(self) -> list[str]:
        return [name for name in self._results if not self._is_covered(name)]

    def has_a_result(self) -> bool:
        """Whether the checks reach any of the scripts' results, and not just their data."""
        return len(self._uncovered()) < len(self._results)

    def doubt(self, functions: Sequence[Draft]) -> str:
        """Why agreement in these checks, and in those of the functions, would not be a pass."""
        if problem := self._r.problem or self._python.problem:
            return problem
        checked = {
            one.keys.get("python_code", "").partition("(")[0] or one.keys["python"].rpartition(":")[2]
            for one in functions
        }
        # R may have any of these under another name, unless it has nothing left.
        is_open = any(name not in self._r.outline.inputs for name in self._spare[0]) or not self.has_a_result()
        is_open = is_open or any(name not in self._flow.scratch for name in self._unsettled)
        left = self._uncovered() if is_open else []
        if not self.has_a_result():
            left = [name for name in left if not self._comes_from(name, checked)]
        if left or not (self.has_a_result() or functions):
            names = listing(["what it prints" if name == STDOUT else name for name in left])
            return f"Of the port's results, {names or 'none'} could{' not' * bool(left)} be paired with R's."
        if lacking := self._lacking() if self.has_a_result() else []:
            return f"Of R's results, {listing(lacking)} could not be paired with the port's."
        if written := [name for name in self._python.values if name.startswith(WRITTEN) and not self._is_covered(name)]:
            return f"The numbers in {listing(written)}, which the port writes, could not be paired with R's."
        return ""

    def _comes_from(self, name: str, functions: set[str]) -> bool:
        """Whether it is just what one of those functions gave."""
        calls = [self._python.calls[one] for one in functions if one in self._python.calls]
        return any(are_close(call.result, self._python.values[name]) for call in calls)

    def drafts(self, keys: Mapping[str, Any]) -> Iterator[Draft]:
        if self.pairs:
            yield self._draft(self.pairs, keys)
        if self.guessed:
            draft = self._draft(self.guessed, {**keys, "name": f"{keys['name']}, less surely"})
            pairs = listing([name if name == other else f"{name} and {other}" for name, other in self.guessed.items()])
            draft.keys["guess"] = f"Only a shape or a name says that these are the same on both sides: {pairs}."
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
            *([f"whether R's {listing(self._by_value, 20)}, which only their values say"] if self._by_value else ()),
            *(f"{label}'s unmatched {listing([words.get(n, n) for n in names], 20)}" for label, names in only if names),
        ]

    def lines_to_fill_in(self) -> list[str]:
        mine, theirs = ([name for name in spare if name != STDOUT] for spare in self._spare)
        return [
            f"r_outputs = {toml([name for name in mine if name in self._r.outline.variables])}",
            f"python_outputs = {toml([n for n in theirs if n in self._results or self._python.is_random(n)])}",
            'rename = { "name in R" = "name in Python" }',
        ]


def with_matching(draft: Draft, found: LinedUp, names: Mapping[str, str]) -> Draft:
    """With the keys that line the results up, and those that say what is not sure of that."""
    draft.keys |= {"rename": {**names, **found.rename}, "ignore": found.ignore}
    if found.by_position:
        pairs = listing([f"{name} with {other}" for name, other in found.rename.items()])
        draft.keys["guess"] = f"Only their order pairs {pairs}."
    if found.unpaired:
        draft.keys["incomplete"] = f"The port lacks {listing(found.unpaired)}, or has it under another name."
        draft.gaps.append((f"the port's name for {listing(found.unpaired)}, in `rename` and not in `ignore`", []))
    return draft
