"""Whether an estimate moved between two runs by more than Monte Carlo error explains."""

import math
from dataclasses import dataclass

from bayesparity.results import CheckResult, Estimate

FALSE_ALARM_RATE = 1e-3
"""For a whole diff, shared equally among its random estimates."""
RELATIVE_TOLERANCE = 1e-9
LEAST_DEGREES = 10
"""What an error is taken to be worth where it was not measured between runs."""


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


def by_key(check: CheckResult) -> dict[tuple[str, str, str], Estimate]:
    return {(estimate.side, estimate.quantity, estimate.statistic): estimate for estimate in check.estimates}


def movements(name: str, old: CheckResult, new: CheckResult) -> list[Movement]:
    before = by_key(old)
    runs = _degrees(old), _degrees(new)
    return [
        Movement(name, before[key], estimate, _combined_degrees((before[key].error, estimate.error), runs))
        for key, estimate in by_key(new).items()
        if key in before
    ]


def _degrees(check: CheckResult) -> int:
    runs = check.counts.get("runs", 0)
    return runs - 1 if runs > 1 else LEAST_DEGREES


def _combined_degrees(errors: tuple[float, float], degrees: tuple[int, int]) -> int:
    """The smaller of the two keeps the false alarm rate whatever the errors are. An exact value costs none."""
    return min([count for error, count in zip(errors, degrees, strict=True) if error] or degrees)
