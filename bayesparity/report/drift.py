"""Whether an estimate moved between two runs by more than Monte Carlo error explains."""

import math
from dataclasses import dataclass

from bayesparity.results import CheckResult, Estimate

FALSE_ALARM_RATE = 1e-3
"""For a whole diff, shared equally among its random estimates."""
RELATIVE_TOLERANCE = 1e-9
MOST_DEGREES = 10
"""A Monte Carlo error is itself an estimate, often from a first dozen runs however many followed."""


@dataclass(frozen=True)
class Movement:
    """One estimate in both runs."""

    check: str
    old: Estimate
    new: Estimate
    degrees: int

    @property
    def error(self) -> float:
        return math.hypot(self.old.error, self.new.error)

    @property
    def moved(self) -> bool:
        old, new = self.old.value, self.new.value
        return not (math.isclose(old, new, rel_tol=RELATIVE_TOLERANCE) or (math.isnan(old) and math.isnan(new)))

    @property
    def judgeable(self) -> bool:
        """Without an error nothing can be said, unless the value itself stopped being a number."""
        return math.isfinite(self.error) or math.isfinite(self.old.value) != math.isfinite(self.new.value)

    @property
    def distance(self) -> float:
        """In Monte Carlo errors of the difference; infinite where there is none to measure by."""
        ratio = abs(self.new.value - self.old.value) / self.error if self.error else math.inf
        return math.inf if math.isnan(ratio) else ratio

    def is_drift(self, comparisons: int) -> bool:
        if not (self.moved and self.judgeable):
            return False
        if math.isinf(self.distance):
            return True
        from scipy.special import stdtr

        return bool(2 * stdtr(self.degrees, -self.distance) < FALSE_ALARM_RATE / comparisons)


def _by_key(check: CheckResult) -> dict[tuple[str, str, str], Estimate]:
    return {(estimate.side, estimate.quantity, estimate.statistic): estimate for estimate in check.estimates}


def movements(name: str, old: CheckResult, new: CheckResult) -> list[Movement]:
    before = _by_key(old)
    runs = [count for check in (old, new) if (count := check.counts.get("runs", 0)) > 1]
    degrees = min([MOST_DEGREES, *(count - 1 for count in runs)])
    return [Movement(name, before[key], estimate, degrees) for key, estimate in _by_key(new).items() if key in before]
