"""Coverage of code that returns intervals rather than draws."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from bayesparity.checks.calibration import evidence, facts, recorded
from bayesparity.checks.calibration.binomial import binomial_figure
from bayesparity.checks.calibration.cases import Cases
from bayesparity.checks.calibration.facts import Quantity, Remark
from bayesparity.checks.calibration.fit import FitTrial
from bayesparity.checks.calibration.options import Options
from bayesparity.core.check import Context, Sides
from bayesparity.core.judgement import Difference, Judgement
from bayesparity.core.side import Side
from bayesparity.errors import SuiteError
from bayesparity.stats.ranks import Events, Gaps, uniform_gaps


class IntervalTrial(FitTrial):
    def __init__(self, side: Side, sides: Sides, options: Options, context: Context, pilot: Cases) -> None:
        super().__init__(side, sides, options, context, pilot)
        assert options.interval_level is not None
        if "log_likelihood" in sides.helpers:
            raise SuiteError("`log_likelihood` needs draws, so it has no use with `interval_level`.")
        self.require_variation(pilot, range(len(self.elements)))
        whole = [name for name in self.shapes if np.asarray(pilot.columns[name]).dtype.kind == "i"]
        if whole and options.method == "prior":
            raise SuiteError(f"`{whole[0]}` is discrete, so no interval covers it at an exact level. Return draws.")
        self._level = options.interval_level
        self.events = Events((), (self._level,))
        self.quantities = [Quantity(name, "parameter", name) for name in self.elements]
        self._misses = np.zeros((len(self.elements), 2), np.int64)

    def add(self, cases: Cases) -> None:
        self._misses += recorded.misses(self.code, cases, lambda: self._count_misses(cases))
        self.count += cases.count

    def gaps(self, tail: float) -> Gaps:
        hits = self.count - self._misses.sum(axis=1, keepdims=True)
        return uniform_gaps(hits, np.array(self.count), self.events.probabilities, np.zeros(1), tail)

    def describe(self, result: Judgement, gaps: Gaps, threshold: float, reach: float) -> Judgement:
        hits, failing = self.count - self._misses.sum(axis=1, keepdims=True), gaps.p_value <= threshold
        result = evidence.with_coverage(result, self, hits, failing)
        findings = tuple(self._finding(int(row), gaps.estimate[row, 0]) for row in np.flatnonzero(failing))
        reason = findings[0].fact if findings else facts.IntervalsCover(self.tested, self._level)
        reached = facts.Reached("intervals", float(reach * self.events.scale[0]), self._level)
        return dataclasses.replace(
            result,
            reasons=(reason,) if findings else result.reasons or (reason,),
            findings=findings,
            figures=(evidence.coverage_figure(self, hits, failing), *binomial_figure(self)),
            resolution=evidence.resolution(self, result, reached),
            scope=(Remark.COVERAGE_IGNORES_DATA,),
        )

    def _count_misses(self, cases: Cases) -> NDArray[np.int64]:
        """For each element, how often the truth is below its interval and how often above."""
        truth, limits = cases.matrix(self.shapes), self.limits(cases)
        return np.column_stack([(truth < limits[:, :, 0]).sum(axis=0), (truth > limits[:, :, 1]).sum(axis=0)])

    def _finding(self, row: int, gap: float) -> Difference:
        below, above = self._misses[row] / self.count
        pattern: facts.Pattern = "too wide" if gap > 0 else "too narrow"
        if gap < 0 and min(below, above) < (1 - self._level) / 2:
            pattern = "biased high" if below > above else "biased low"
        name = self.elements[row]
        return Difference(name, facts.IntervalsOff(self.label, name, self._level, pattern, below, above))
