"""Two sides compared on every case."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from bayesparity.align.precision import Floats, Precision, Probe, flat
from bayesparity.align.printed import has_printed, with_printed_numbers
from bayesparity.align.trees import same
from bayesparity.checks.values import recorded
from bayesparity.checks.values.judge import Evidence, Judge, Outcome
from bayesparity.core.side import Answer, Arguments, Call, Side
from bayesparity.errors import SideError, SuiteError


def answers_of(side: Side, calls: Sequence[Call]) -> Iterator[Answer]:
    """A crash or a time-out is that call's error. After three, the rest are not tried."""
    done, lives = 0, 3
    while done < len(calls):
        try:
            for answer in side.run(calls[done:]) if lives else [Answer(None, "Not tried.")] * (len(calls) - done):
                done += 1
                yield answer
        except SideError as error:
            done, lives = done + 1, lives - 1
            yield Answer(None, str(error), evidence={"crashed": True})


@dataclass
class Answers:
    """One side's answer to each case."""

    side: Side
    cases: Sequence[Arguments]
    in_domain: Sequence[bool] | None = None
    """For variations. One may then crash the side, and what is warned of outside the domain is not the user's."""
    seen: Answer | None = None
    """The answer to the only case, where it is in hand."""
    answers: list[Answer] = field(init=False)
    _places: Sequence[int] | None = None
    """Where each case stood before `only`."""
    _precision: dict[int, Precision | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        inside = self.in_domain or [True] * len(self.cases)
        calls = [Call(args=case, probe=not counts) for case, counts in zip(self.cases, inside, strict=True)]
        asked = self.side.run if self.in_domain is None else functools.partial(answers_of, self.side)
        self.answers = [self.seen] if self.seen else list(asked(calls))
        self._refuse_random()
        self._probe = Probe(self.side)
        recorded.ask_for_all_precision(self.side, self.answers, self.precision)
        recorded.ask_for_a_trace(self.side, self.cases)

    def only(self, places: Sequence[int]) -> "Answers":
        some = copy.copy(self)
        some.cases, some.answers = [self.cases[i] for i in places], [self.answers[i] for i in places]
        some._places = places
        return some

    def changes_on_a_second_call(self) -> bool:
        """On one input, only a second call shows a default or a prior that the first has changed. It is then kept."""
        first, target = self.answers[0].value, self.side.setup.target
        if len(self.cases) > 1 or first is None or target.outputs or not recorded.can_ask_anything(self.side):
            return False
        (second,) = self.side.run([Call(args=self.cases[0])])
        if is_changed := second.value is None or not same(first, second.value):
            self.cases, self.answers = [*self.cases] * 2, [*self.answers, second]
        return is_changed

    def answer_again(self) -> None:
        if not self.changes_on_a_second_call():
            self.cases, self.answers = [*self.cases] * 2, self.answers * 2

    def precision(self, index: int, needed: bool = True) -> Precision | None:
        index = 0 if self.cases[index] is self.cases[0] else index
        place = self._places[index] if self._places else index
        if self._precision.get(place) is None:
            compute = functools.partial(self.precision_on, self.cases[index], self.answers[index])
            self._precision[place] = recorded.precision(self.side, place, compute, needed)
        return self._precision[place]

    def precision_on(self, case: Arguments, answer: Answer) -> Precision:
        assert answer.value is not None
        return self._probe.precision(case, with_printed_numbers(answer.value), has_printed(answer.value))

    def rounding_on(self, case: Arguments, answer: Answer) -> Floats:
        assert answer.value is not None
        centre = with_printed_numbers(answer.value)
        values = flat(centre, centre)
        return self._probe.rounding(case, centre, values) if recorded.can_ask_anything(self.side) else 0 * values

    def solvers_on(self, case: Arguments) -> tuple[str, ...]:
        return self._probe.solvers(case) if recorded.can_ask_anything(self.side) else ()

    def _refuse_random(self) -> None:
        """A gap that is only chance must not be reported as a difference."""
        drawn = [i for i, answer in enumerate(self.answers) if answer.drew and answer.value is not None][-3:]
        again = list(self.side.run([Call(1, self.cases[i]) for i in drawn])) if drawn else []
        for index, second in zip(drawn, again, strict=True):
            first = self.answers[index].value
            if first is not None and second.value is not None and not same(first, second.value):
                raise SuiteError(
                    f"{self.side.label}'s result changes with the seed, so it cannot be compared as values. "
                    'Use kind = "distribution" or "lockstep", or leave `kind` out.'
                )


@dataclass
class Matchup:
    reference: Answers
    port: Answers
    judge: Judge

    @functools.cached_property
    def outcomes(self) -> list[Outcome]:
        outcomes = self.judged_by(self.judge)
        errors: dict[str, Floats] = {}
        for name, error in (item for outcome in outcomes for item in outcome.solver_errors.items()):
            errors[name] = np.maximum(error, errors.get(name, error))
        self.judge = dataclasses.replace(self.judge, solver_errors=errors)
        return self.judged_by(self.judge) if errors else outcomes

    def judged_by(self, judge: Judge) -> list[Outcome]:
        both = zip(self.reference.answers, self.port.answers, strict=True)
        return [judge(a, b, self.evidence(i, self.port.cases[i], b)) for i, (a, b) in enumerate(both)]

    def evidence(self, index: int, case: Arguments, answer: Answer) -> Evidence:
        """About the reference's answer at `index`, and the port's to `case`."""
        return self._evidence(functools.partial(self.reference.precision, index), case, answer)

    def _evidence(self, precision: Callable[[bool], Precision | None], case: Arguments, answer: Answer) -> Evidence:
        solvers = functools.cache(lambda: self.port.solvers_on(case))
        return Evidence(precision, lambda: self.port.rounding_on(case, answer), solvers)

    @functools.cached_property
    def failing(self) -> dict[str, list[int]]:
        """The cases on which each output differs."""
        found: dict[str, list[int]] = {}
        for index, outcome in enumerate(self.outcomes):
            for name in outcome.problems:
                found.setdefault(name, []).append(index)
        return found

    def on(self, case: Arguments) -> Outcome:
        """The outcome on a new case."""
        mine, theirs = (next(iter(one.side.run([Call(args=case)]))) for one in (self.reference, self.port))
        precision = functools.cache(lambda: self.reference.precision_on(case, mine))
        return self.judge(mine, theirs, self._evidence(lambda _: precision(), case, theirs))
