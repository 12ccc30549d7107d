"""Coverage of code that returns intervals rather than draws."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from bayesparity.checks.calibration import evidence, recorded
from bayesparity.checks.calibration.binomial import binomial_figure
from bayesparity.checks.calibration.cases import Cases
from bayesparity.checks.calibration.fit import FitTrial
from bayesparity.checks.calibration.options import Options
from bayesparity.checks.calibration.trial import Quantity
from bayesparity.core.check import Context, Sides
from bayesparity.core.side import Side
from bayesparity.errors import SuiteError
from bayesparity.results import CheckResult, Finding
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

    def describe(self, result: CheckResult, gaps: Gaps, threshold: float, reach: float) -> CheckResult:
        hits, failing = self.count - self._misses.sum(axis=1, keepdims=True), gaps.p_value <= threshold
        result = evidence.with_coverage(result, self, hits, failing)
        findings = tuple(self._finding(int(row), gaps.estimate[row, 0]) for row in np.flatnonzero(failing))
        passed = f"{self.label}'s {self._level:.0%} intervals cover as they should in {self.count:,} replicates."
        return dataclasses.replace(
            result,
            summary=findings[0].message if findings else result.summary or passed,
            findings=findings,
            figures=tuple(binomial_figure(self)),
            resolution=evidence.with_rates(
                self,
                result,
                f"Coverage is within {100 * reach * self.events.scale[0]:.1f} points of {self._level:.0%}.",
                "Coverage alone cannot show that the intervals use the data: the prior's own cover too.",
            ),
        )

    def _count_misses(self, cases: Cases) -> NDArray[np.int64]:
        """For each element, how often the truth is below its interval and how often above."""
        truth, limits = cases.matrix(self.shapes), self.limits(cases)
        return np.column_stack([(truth < limits[:, :, 0]).sum(axis=0), (truth > limits[:, :, 1]).sum(axis=0)])

    def _finding(self, row: int, gap: float) -> Finding:
        below, above = self._misses[row] / self.count
        pattern = "too wide" if gap > 0 else "too narrow"
        if gap < 0 and min(below, above) < (1 - self._level) / 2:
            pattern = f"biased {'high' if below > above else 'low'}"
        return Finding(
            self.elements[row],
            f"{self.label}'s {self._level:.0%} intervals for {self.elements[row]} are {pattern}: they cover "
            f"{self._level + gap:.1%} of the time, with the truth below them in {below:.1%} and above in {above:.1%}.",
        )
