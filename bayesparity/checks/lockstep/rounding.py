"""Telling rounding, which a chain may amplify, from a jump."""

import numpy as np

from bayesparity.checks.compare import nudged
from bayesparity.checks.lockstep.trials import Trial

HARMLESS = 1e-6
"""Rounding up to this relative size still leaves the two chains close enough to compare."""
_SLACK = 100
_LARGEST_FROM_INPUTS = 1e-3


def explains(trial: Trial) -> bool:
    """Whether moving the variates, or the inputs, by a few ulps moves the port's own outputs as far, and as soon."""
    if trial.value is None or not trial.differing or not all(output.aligned for output in trial.differing):
        return False
    if trial.log.worst_mismatch > 10 * _SLACK * trial.largest_gap:
        return False
    if _moves_as_far(trial, trial.again(nudged=True)):
        return True
    # An input can also be a label, and moving that would change everything.
    if trial.largest_gap > _LARGEST_FROM_INPUTS:
        return False
    return any(
        _moves_as_far(trial, trial.again(args=args), _LARGEST_FROM_INPUTS)
        for args in nudged(trial.bench.player.setup.args, 2)
    )


def _moves_as_far(trial: Trial, other: Trial, limit: float = 1.0) -> bool:
    if trial.value is None or other.value is None:
        return False
    moves = trial.bench.compare(trial.value, other.value)
    by_name = {move.name: move for move in moves}
    for output in trial.differing:
        # Outputs of one length belong to one chain, and rounding in any of them spreads to the rest.
        alike = [move.along for move in moves if move.aligned and len(move.along) == len(output.along)]
        own = [by_name[output.name].along] if output.name in by_name and len(output.along) == 1 else alike
        if not own:
            return False
        reach = np.maximum.accumulate(np.max(own, axis=0))
        if reach[-1] > limit or (output.along[output.wrong_rows] > _SLACK * reach[output.wrong_rows]).any():
            return False
    return True
