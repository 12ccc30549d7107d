"""How far each printed cell is from a side's draws, allowing for its rounding and for Monte Carlo error in both."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bayesparity.diagnose.marginals import quantiles_of
from bayesparity.stats.tally import Floats
from bayesparity.stats.twosample import Estimates, root_deviance, welch_freedom
from bayesparity.tables import PrintedCell

_LATE_EVIDENCE = 3.0
_TAIL_SHARE = 0.02


@dataclass(frozen=True)
class Judged:
    """One cell against one side. Errors are standard errors, in the cell's own units."""

    value: float
    error: float
    table_error: float
    distance: float
    """From the side's value to the printed one, beyond its rounding, in combined Monte Carlo errors."""
    reach: float
    """The largest gap that would not have failed."""
    fails: bool
    drifting: bool = False
    heavy: bool = False
    """Whether tails so heavy that one draw could move the cell are what sets `reach`."""


@dataclass(frozen=True)
class Standard:
    table_draws: float
    """Infinite for an exact table."""
    false_fail: float
    """For one cell."""

    def limit(self, error: float, runs: int, table_error: float) -> float:
        """The critical number of standard errors, which grows where ours is estimated from few runs."""
        freedom = welch_freedom(np.array(error**2), runs, np.array(table_error**2), 10**9) if error > 0 else 1e9
        return float(-special.stdtrit(freedom, self.false_fail / 2))


def beyond_rounding(cell: PrintedCell, value: float) -> float:
    gap = cell.value - value
    return math.copysign(max(abs(gap) - cell.half_unit * (1 + 1e-9), 0.0), gap) if math.isfinite(gap) else math.inf


def judge_value(
    cell: PrintedCell, value: float, error: float, runs: int, table_error: float, standard: Standard
) -> Judged:
    """For an estimate whose error is about normal."""
    gap, combined = beyond_rounding(cell, value), math.hypot(error, table_error)
    reach = standard.limit(error, runs, table_error) * combined
    distance = gap / combined if combined > 0 else math.copysign(math.inf, gap) if gap else 0.0
    return Judged(value, error, table_error, distance, reach + cell.half_unit, not abs(gap) <= reach)


class Draws:
    """One quantity's draws, in independent runs shaped (chains, draws)."""

    def __init__(self, runs: Sequence[Floats]) -> None:
        self.runs = runs
        self.ordered = np.sort(np.concatenate([run.ravel() for run in runs]))
        self.sizes = np.array([run.size for run in runs])

    def judge(self, cell: PrintedCell, standard: Standard) -> Judged:
        with np.errstate(all="ignore"):
            if np.isnan(self.ordered[-1]):
                return Judged(math.nan, 0.0, 0.0, math.inf, 0.0, True)
            if cell.probability is not None:
                return self._quantile(cell, cell.probability, standard)
            return self._moment(cell, standard)

    def _average(self, features: Sequence[NDArray[Any]]) -> tuple[float, float, float]:
        """A feature's mean over all draws, its standard error, and its mean in late less early halves."""
        means = np.array([feature.mean() for feature in features])
        half = [feature.shape[1] // 2 for feature in features]
        change = np.mean(
            [f[:, -h:].mean() - f[:, :h].mean() if h else 0.0 for f, h in zip(features, half, strict=True)]
        )
        return (
            float(np.average(means, weights=self.sizes)),
            float(means.std(ddof=1) / np.sqrt(len(means))),
            float(change),
        )

    def _moment(self, cell: PrintedCell, standard: Standard) -> Judged:
        mean, error, change = self._average(self.runs)
        squares = (self.ordered - mean) ** 2
        sd, draws = float(np.sqrt(squares.mean())), standard.table_draws
        jump = self._largest_plausible(draws / standard.false_fail) if math.isfinite(draws) and sd > 0 else 0.0
        if cell.statistic == "mean":
            value, table_error, one_draw = mean, sd / math.sqrt(draws), jump / draws
        else:
            _, error, change = self._average([(run - mean) ** 2 for run in self.runs])
            error, change, table_error = (
                one / (2 * sd or 1) for one in (error, change, squares.std() / math.sqrt(draws))
            )
            value, one_draw = sd, math.sqrt(sd**2 + jump * jump / draws) - sd
        plain = judge_value(cell, value, error, len(self.runs), table_error, standard)
        gap = beyond_rounding(cell, value)
        fails = plain.fails and not abs(gap) <= one_draw
        drifting = fails and _drift_explains(gap, change, math.hypot(error, table_error))
        reach = max(plain.reach, one_draw)
        heavy = one_draw > max(plain.reach, (self._at(0.75) - self._at(0.25)) / 2)
        return Judged(value, error, table_error, plain.distance, reach, fails and not drifting, drifting, heavy)

    def _largest_plausible(self, draws: float) -> float:
        """How far from the median the largest of so many draws would lie, by a generalised Pareto fit to the tail.

        A table's mean or sd can be thrown off by that one draw, which no normal error allows for.
        """
        away = np.sort(np.abs(self.ordered - self._at(0.5)))
        count = max(10, int(len(away) * _TAIL_SHARE))
        if len(away) <= count or not np.isfinite(away[-1]) or away[-1] == away[-count - 1]:
            return float(away[-1])
        start = away[-count - 1]
        excess = away[-count:] - start
        # Probability-weighted moments (Hosking and Wallis, 1987).
        first, second = excess.mean(), np.mean(excess * (1 - (np.arange(count) + 0.65) / count))
        shape, scale = 2 - first / (first - 2 * second), 2 * first * second / (first - 2 * second)
        return float(max(away[-1], start + scale * special.boxcox(draws * count / len(away), shape)))

    def _at(self, probability: float) -> float:
        return float(quantiles_of(self.ordered, np.clip(probability, 0, 1)))

    def _quantile(self, cell: PrintedCell, level: float, standard: Standard) -> Judged:
        """Judged by the probability below the printed value, which holds for skewed and discrete draws too."""
        value, draws, runs = self._at(level), standard.table_draws, len(self.runs)
        too_low = cell.value < value
        edge = cell.value + cell.half_unit * (1 + 1e-9) * (1 if too_low else -1)
        # Software interpolates between draws, so a printed quantile of counts can lie between two of them.
        share, share_error, change = self._average([run <= edge if too_low else run < edge for run in self.runs])
        _, own_error, _ = self._average([run <= value for run in self.runs])
        binomial = level * (1 - level)
        own_error = max(own_error, math.sqrt(binomial / len(self.ordered)))
        table_spread = math.sqrt(binomial / draws)
        step = min(max(2 * own_error, 2 * table_spread, 0.003), level, 1 - level)
        slope = (self._at(level + step) - self._at(level - step)) / (2 * step) if step else 0.0
        judged = judge_value(cell, value, own_error * slope, runs, table_spread * slope, standard)
        effective = min(
            binomial / own_error**2, share * (1 - share) / share_error**2 if share_error > 1e-12 else math.inf
        )
        ours, theirs = (
            Estimates(np.array(p), np.array(n), np.array(n), runs)
            for p, n in ((share, effective), (level, min(draws, 1e12)))
        )
        # One draw's worth of slack covers the several definitions of a sample quantile.
        strength = float(root_deviance(ours, theirs, np.array(1 / draws)))
        outside = share < level if too_low else share > level
        fails = outside and strength > standard.limit(own_error, runs, table_spread)
        drifting = fails and _drift_explains(level - share, change, math.hypot(own_error, table_spread))
        distance = judged.distance if slope else math.copysign(strength * outside, cell.value - value)
        return Judged(value, judged.error, judged.table_error, distance, judged.reach, fails and not drifting, drifting)


def _drift_explains(gap: float, change: float, error: float) -> bool:
    """Whether the late draws, carried on the way that they are moving, would come close enough."""
    closing = max(0.0, math.copysign(1, gap) * change)
    return bool(abs(gap) - 3 * closing < _LATE_EVIDENCE * error)
