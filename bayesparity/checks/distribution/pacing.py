"""Runs that are costly: looking before the usual first stage, keeping to a budget, and telling the time left."""

import time
from collections.abc import Callable, Iterator

from bayesparity.align.layout import LeafLayout, layouts
from bayesparity.align.outputs import is_ignored
from bayesparity.align.survey import SURVEY_RUNS, Survey, Watched
from bayesparity.align.trees import leaves
from bayesparity.checks.distribution import recorded
from bayesparity.core.budget import Deadline, duration
from bayesparity.core.check import Context
from bayesparity.core.side import Side, runs_code
from bayesparity.core.values import Value
from bayesparity.errors import SuiteError
from bayesparity.stats.few_runs import runs_for_chains

_ALWAYS_MADE = 2
_FEWEST_EARLY_DRAWS = 4000


class PacedRuns(recorded.SurveyedRuns):
    """Its `values` end early, and `is_cut` is set, where the next run would end after the deadline."""

    def __init__(self, side: Side, context: Context) -> None:
        super().__init__(side)
        self._matching = context.matching
        self.is_live = recorded.can_glimpse(side) and runs_code(side.setup.target)
        self._deadline = context.deadline if self.is_live else Deadline()
        self.on_run: Callable[[], None] = lambda: None
        self.made, self.most, self.pace = 0, SURVEY_RUNS, 0.0
        self.is_cut = False
        self.early = 0
        """If not 0, the runs at which the survey stops for an early look."""

    @property
    def few(self) -> int:
        """The number of runs in a survey that was not finished, or else 0."""
        is_short = self.is_live and not self._constant and len(self._kept) < SURVEY_RUNS
        return len(self._kept) if is_short and (self.early or self.is_cut) else 0

    def has_time_for(self, runs: int) -> bool:
        return not self._deadline.is_set or runs * self.pace < self._deadline.left()

    def _returned(self, start: int, stop: int) -> Iterator[Value]:
        answers, began, timed = super()._returned(start, stop), time.monotonic(), 0
        for run in range(start, stop):
            is_new = run >= len(self._kept) and not self._constant
            if is_new and run >= _ALWAYS_MADE and not self.has_time_for(1):
                self.is_cut = True
                return
            value = next(answers)
            # The first run also compiles the model.
            if is_new and run:
                timed += 1
                self.pace = (time.monotonic() - began) / timed
            else:
                began = time.monotonic()
            if is_new:
                self.made = run + 1
                self.on_run()
            yield value
        yield from answers

    def runs_for_early_look(self) -> int:
        """0 unless every output is known to be draws, in several chains."""
        is_typed = any("chain" in leaf.axes for _, _, leaf in leaves(self.glimpse()[0]))
        if not (is_typed or self._matching.chain_axis is not None):
            return 0
        survey = self.survey_so_far()
        if survey.repeats or not (arrays := self.declared_draws(survey)):
            return 0
        runs = runs_for_chains(min(array.chains for array in arrays))
        is_enough = runs * min(array.chains * array.draws for array in arrays) >= _FEWEST_EARLY_DRAWS
        return runs if runs < SURVEY_RUNS and is_enough else 0

    def declared_draws(self, survey: Survey) -> list[LeafLayout]:
        """The outputs, if a type or the user says of each that it is draws. To infer that takes a whole survey."""
        try:
            arrays = next(layouts(survey, self.side.label, self._matching)).arrays
        except SuiteError:
            return []
        arrays = [array for array in arrays if not (array.name and is_ignored(array.name, self._matching.ignore))]
        doubtful = (array.draw_axis is None or array.draws_inferred or array.chains_inferred for array in arrays)
        return [] if any(doubtful) else arrays

    def take_survey(self) -> Survey:
        self.most = self.early or SURVEY_RUNS
        if not self.early:
            return super().take_survey()
        self._keep(self.early)
        return self.survey_so_far()

    def finish_survey(self) -> None:
        if self.early:
            self.early, self._surveyed, self._changed = 0, None, {}
            self._surveyed = self.take_survey()

    def watch(self) -> Watched:
        return self.watched() if self.few else super().watch()

    def watched(self) -> Watched:
        count, masks = super().watched()
        return self.few or count, masks


def how_far(runs: tuple[PacedRuns, PacedRuns], deadline: Deadline) -> str:
    """The sides run at the same time, so the slower one sets the time left."""
    live = [one for one in runs if one.made]
    text = ", ".join(f"{one.side.label} run {one.made} of at most {max(one.most, one.made)}" for one in live)
    left = min(max((one.most - one.made) * one.pace for one in live), deadline.left())
    is_surveying = any(one.most <= SURVEY_RUNS for one in live)
    return f"{text}; {'this stage has ' if is_surveying else ''}up to {duration(left)} left" if left >= 1 else text
