"""The replicates a batch at a time, with the next batch fitted while this one is ranked."""

import contextvars
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from bayesparity.checks.calibration import recorded
from bayesparity.checks.calibration.cases import Cases, Code
from bayesparity.checks.calibration.trial import Trial
from bayesparity.errors import BayesParityError
from bayesparity.results import Note


def simulate(simulator: Code, start: int, count: int) -> Cases:
    empty = Cases(start, count, {})
    return empty.with_columns(recorded.simulation(simulator, empty, lambda: simulator.variables(empty)))


class Batches:
    """Whether a batch is made early depends on the check alone, never on timing, so that results repeat."""

    def __init__(self, simulator: Code, size: int, stages: Sequence[int], *, ahead: bool) -> None:
        self._simulator, self._size, self._stages, self._ahead = simulator, size, stages, ahead
        self._fitter = ThreadPoolExecutor(1)
        self._upcoming: Future[Cases] | None = None
        self.done = 0

    def feed(self, trials: Sequence[Trial]) -> None:
        """Add the next batch to each trial."""
        start, self.done = self.done, self._end_from(self.done)
        if self._ahead and all(trial.can_prepare(start) for trial in trials):
            current = self._upcoming or self._started(start, trials)
            self._upcoming = self._started(self.done, trials) if self._is_worth_starting(trials) else None
            cases = current.result()
        else:
            cases = self._simulated(start)
        for trial in trials:
            trial.add(cases)

    def notes(self) -> tuple[Note, ...]:
        """What went wrong in a batch that was made early and not needed."""
        error = self._upcoming.exception() if self._upcoming else None
        text = f"Past the {self.done:,} replicates that the verdict needed: {error}"
        return (Note("warning", text),) if error else ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        # Waiting for a batch that is no longer needed settles what the sides have noted.
        self._fitter.shutdown(wait=error is None, cancel_futures=error is not None)

    def _is_worth_starting(self, trials: Sequence[Trial]) -> bool:
        """Past the end of a stage, the fits are wasted if there is a verdict. Only vectorised ones are cheap enough."""
        is_cheap = self._simulator.vectorised and all(trial.code.vectorised for trial in trials)
        return self.done < self._stages[-1] and (is_cheap or self.done not in self._stages)

    def _started(self, start: int, trials: Sequence[Trial]) -> Future[Cases]:
        try:
            cases = self._simulated(start)
        except BayesParityError as error:
            # It counts only if the batch turns out to be needed.
            failure: Future[Cases] = Future()
            failure.set_exception(error)
            return failure

        def prepared() -> Cases:
            for trial in trials:
                trial.prepare(cases)
            return cases

        return self._fitter.submit(contextvars.copy_context().run, prepared)

    def _simulated(self, start: int) -> Cases:
        return simulate(self._simulator, start, self._end_from(start) - start)

    def _end_from(self, start: int) -> int:
        return min(start + self._size, next(total for total in self._stages if total > start))
