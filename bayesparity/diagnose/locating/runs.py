"""Running the port under experiments, within an allowance of processor time."""

import dataclasses
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesparity.align.trees import leaves
from bayesparity.core.check import together
from bayesparity.core.side import Answer, Call, Side
from bayesparity.core.values import Value
from bayesparity.diagnose.locating.pairing import Pairing, Reference
from bayesparity.errors import BayesParityError
from bayesparity.instruments.trace.experiments import Experiment, Experimenter, Observation, Rewrite
from bayesparity.instruments.trace.trace import RTOL, Floats, Trace, signature

_SECONDS_A_CRASH = 0.3
_MOST_WAITING = 15
"""A port that waits, on a disk or another program, uses no processor. The search ends at this multiple of its time."""


@dataclass(frozen=True, eq=False)
class Case:
    """A call of the port, and R's verdict on any answer to it."""

    call: Call
    differing: Callable[[Answer], Collection[str]]
    """The outputs of an answer that are not R's."""


@dataclass(frozen=True, eq=False)
class Failure:
    port: Side
    case: Case
    reference: Value
    trace: Trace
    """R's answer and trace, on the same input or tape."""
    other_cases: Callable[[], tuple[Sequence[Case], Sequence[Case]]]
    """An edit must hold on these too: those on which the port may be wrong as it is, and those on which it is right."""


@dataclass(frozen=True, eq=False)
class Outcome:
    differing: set[str] | None
    """None where the port gave nothing to compare."""
    observation: Observation


class Runs:
    """Time is counted as it would pass on an idle machine with two cores, so that other work changes no result."""

    def __init__(self, failure: Failure, seconds: float) -> None:
        self._failure, self.seconds = failure, seconds
        self._began, self._in_workers = time.thread_time(), 0.0
        self._give_up_at = time.monotonic() + _MOST_WAITING * seconds
        instruments = (*failure.port.setup.instruments, Experimenter())
        self._lanes = [failure.port.variant(instruments=instruments, writable=()) for _ in range(2)]
        self.reference = Reference(failure.trace, failure.reference)
        # The first call on each lane pays for imports.
        first = self._answers([Experiment()] * 4, failure.case)[-1]
        self.differing, self.seconds_a_run = _differing(first, failure.case), _observation(first).seconds
        wrong = {
            name: numbers for name, numbers in _numbers(failure.reference).items() if name in (self.differing or ())
        }
        self._wrong = list(wrong.values())
        self._gaps = self._gaps_in(first.value) if first and first.value is not None else np.empty(0)
        self.patience = 0.03 + 5 * self.seconds_a_run

    @property
    def spent(self) -> float:
        return (
            self.seconds if time.monotonic() > self._give_up_at else time.thread_time() - self._began + self._in_workers
        )

    def close(self) -> None:
        for lane in self._lanes:
            lane.close()

    def _on_lane(self, lane: Side, experiments: Sequence[Experiment], case: Case) -> list[Answer | None]:
        """None for an experiment that crashed the worker."""
        calls = [
            dataclasses.replace(case.call, probe=True, payloads={**case.call.payloads, Experimenter.name: one})
            for one in experiments
        ]
        answers: list[Answer | None] = []
        while len(answers) < len(calls):
            try:
                answers.extend(lane.run(calls[len(answers) :]))
            except BayesParityError:
                answers.append(None)
        return answers

    def _answers(self, experiments: Sequence[Experiment], case: Case) -> list[Answer | None]:
        both = together(*(lambda at=at: self._on_lane(self._lanes[at], experiments[at::2], case) for at in (0, 1)))
        self._in_workers += max(sum(_observation(one).seconds for one in answers) for answers in both)
        return [both[at % 2][at // 2] for at in range(len(experiments))]

    def _gaps_in(self, value: Value) -> Floats:
        """How far each of R's outputs that differed is from the nearest numbers in this value."""
        own = np.unique(np.concatenate([[np.inf], *_numbers(value).values()]))
        gaps = []
        for numbers in self._wrong:
            above = np.searchsorted(own, numbers)
            gaps.append(np.minimum(np.abs(own[above] - numbers), np.abs(own[above - 1] - numbers)).max(initial=0))
        return np.array(gaps)

    def _is_no_closer(self, answer: Answer | None) -> bool:
        """Most edits are seen to be useless like this, in a fraction of the time that a comparison takes."""
        sizes = np.array([np.abs(numbers).max(initial=0) for numbers in self._wrong])
        if not (answer and answer.value is not None and self._gaps.size and (self._gaps > RTOL * sizes).all()):
            return False
        return bool((self._gaps_in(answer.value) > self._gaps / 2).all())

    def outcomes(self, experiments: Sequence[Experiment]) -> list[Outcome]:
        timed, case = (
            [dataclasses.replace(one, seconds=one.seconds + self.patience) for one in experiments],
            self._failure.case,
        )
        return [
            Outcome(self.differing if self._is_no_closer(one) else _differing(one, case), _observation(one))
            for one in self._answers(timed, case)
        ]

    def traced(self, rewrites: tuple[Rewrite, ...] = ()) -> Pairing:
        (answer,) = self._answers([Experiment(rewrites, 1 + 10 * self.patience, traces=True)], self._failure.case)
        wrong = _signatures(answer.value if answer else None) - _signatures(self._failure.reference)
        return Pairing(self.reference, _observation(answer), wrong)

    @cached_property
    def _other_cases(self) -> tuple[Sequence[Case], Sequence[Case]]:
        return self._failure.other_cases()

    def _holding(self, rewrites: tuple[Rewrite, ...], cases: Sequence[Case]) -> Iterator[bool]:
        experiment = Experiment(rewrites, 1 + 10 * self.patience)
        return (_differing(self._answers([experiment], case)[0], case) == set() for case in cases)

    def holds_elsewhere(self, rewrites: tuple[Rewrite, ...]) -> bool:
        return all(self._holding(rewrites, [case for cases in self._other_cases for case in cases]))

    def helps_elsewhere(self, rewrites: tuple[Rewrite, ...]) -> bool:
        """Another fault may show only on other inputs."""
        wrong, right = self._other_cases
        return all(self._holding(rewrites, right)) and 2 * sum(self._holding(rewrites, wrong)) > max(len(wrong), 2)


def _observation(answer: Answer | None) -> Observation:
    return answer.evidence[Experimenter.name] if answer else Observation(seconds=_SECONDS_A_CRASH)


def _differing(answer: Answer | None, case: Case) -> set[str] | None:
    try:
        return set(case.differing(answer)) if answer and answer.value is not None else None
    except BayesParityError:
        return None


def _numbers(value: Value) -> dict[str, Floats]:
    arrays = {name: leaf.data.astype(float) for _, name, leaf in leaves(value) if leaf.data.dtype.kind in "fib"}
    return {name: array[np.isfinite(array)] for name, array in arrays.items()}


def _signatures(value: Value | None) -> set[int]:
    arrays = [leaf.data for _, _, leaf in leaves(value)] if value else []
    return {signature(array.ravel()) for array in arrays if array.dtype.kind in "fi"}
