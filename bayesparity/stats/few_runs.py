"""The error of a side that has run too seldom for the spread between its runs to show it."""

from collections.abc import Iterable, Sequence

import numpy as np
import scipy

from bayesparity.stats.staged import FIRST_RUNS, coupled_chains, tally_of_one_run
from bayesparity.stats.tally import POINTS, Floats, Grid, Run, Tally

RUNS_TO_SEE_SHARING = 4
"""Fewer than this can agree by chance, however much the chains of each share."""
_FALSE_ALARM = 0.01


def runs_for_chains(chains: int) -> int:
    """How many runs hold enough chains for a first look, and can show what the chains of one run share."""
    return max(RUNS_TO_SEE_SHARING, -(-FIRST_RUNS // chains))


def tally_of_few_runs(grid: Grid, runs: Sequence[Run]) -> Tally:
    """Each chain counts as a run or, where those are too few as well, each piece of a chain does.

    The chains of one run may share a start, a seed or simulated data. So they never count for more draws than the
    spread between whole runs shows, and where that spread is clearly the larger, only whole runs count.
    """
    lengths = [min(run[block].shape[2] for run in runs) for block in range(len(runs[0]))]
    runs = [[block[..., :length] for block, length in zip(run, lengths, strict=True)] for run in runs]
    side_by_side = [np.concatenate(blocks, axis=1) for blocks in zip(*runs, strict=True)]
    count, *others = {block.shape[1] for block in side_by_side}
    if others or count < FIRST_RUNS:
        parts = tally_of_one_run(grid, side_by_side)
    else:
        parts = _tally(grid, ([block[:, [chain]] for block in side_by_side] for chain in range(count)))
    whole = _tally(grid, runs)
    by_part, by_run = _effective(grid, parts), _effective(grid, whole)
    coupled = np.concatenate([coupled_chains(block) for block in side_by_side])
    most = np.minimum(np.where(coupled, by_part / count, by_part), np.minimum(by_run, parts.most_effective))
    # An analysis of variance, from the share of the parts' sum of squares that lies between runs.
    between, within = whole.runs - 1, max(parts.runs - whole.runs, 1)
    explained = by_part / by_run * between / (between + within)
    limit = scipy.special.betaincinv(between / 2, within / 2, 1 - _FALSE_ALARM / len(most))
    chosen = whole if coupled.any() or (explained > limit).any() else parts
    chosen.most_effective = np.maximum(most, 1)
    return chosen


def _tally(grid: Grid, runs: Iterable[Run]) -> Tally:
    tally = Tally.empty(grid)
    for run in runs:
        tally.add(grid, run)
    return tally


def _effective(grid: Grid, tally: Tally) -> Floats:
    """By quantity, the size of an independent sample whose CDF has the same error."""
    share, variance = (one[: grid.thresholds.size].reshape(-1, POINTS) for one in tally.moments(0.5, 0.5))
    binomial = (share * (1 - share)).sum(axis=1)
    effective = tally.runs * binomial / np.maximum(variance.sum(axis=1), 1e-30)
    return np.asarray(np.where(binomial > 1e-12, np.minimum(effective, tally.draws), tally.draws))
