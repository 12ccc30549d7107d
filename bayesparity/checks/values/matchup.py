"""Two sides compared on every case."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

from bayesparity.align.trees import same
from bayesparity.checks.values import recorded
from bayesparity.checks.values.judge import Judge, Outcome, noise_of
from bayesparity.core.side import Answer, Arguments, Call, Side
from bayesparity.core.values import Value
from bayesparity.errors import SuiteError


@dataclass
class Answers:
    """One side's answer to each case."""

    side: Side
    cases: Sequence[Arguments]
    answers: list[Answer] = field(init=False)
    _noise: dict[int, Value] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.answers = list(self.side.run([Call(args=case) for case in self.cases]))
        self._refuse_random()
        recorded.ask_for_all_noise(self.side, self.answers, self.noise)

    def noise(self, index: int) -> Value:
        if index not in self._noise:
            centre = self.answers[index].value
            assert centre is not None
            self._noise[index] = recorded.noise(
                self.side, index, lambda: noise_of(self.side, self.cases[index], centre)
            )
        return self._noise[index]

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
        both = zip(self.reference.answers, self.port.answers, strict=True)
        return [self.judge(a, b, functools.partial(self.reference.noise, i)) for i, (a, b) in enumerate(both)]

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

        def noise() -> Value:
            assert mine.value is not None
            return noise_of(self.reference.side, case, mine.value)

        return self.judge(mine, theirs, noise)
