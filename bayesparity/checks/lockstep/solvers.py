"""A gap that a solver's tolerance could account for, as when the draws are centred on a mode from `optim`."""

from bayesparity.align.precision import Probe
from bayesparity.checks.lockstep import recorded
from bayesparity.checks.lockstep.facts import Cause, Obstacle
from bayesparity.checks.lockstep.taping import TapedSides
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.instruments.probes import DISTRIBUTIONS

_MOST = 1e-2


def solver_obstacle(trial: Trial, taped: TapedSides) -> Obstacle | None:
    """Where the outputs begin to differ only slightly, and either side calls a solver."""
    if not trial.differing or not all(output.aligned for output in trial.differing):
        return None
    gap = float(trial.differing[0].along[trial.differing[0].wrong_rows[0]])
    if gap > _MOST:
        return None
    names = tuple(
        name for name in (*recorded.solvers(taped), *Probe(taped.player).solvers({})) if name != DISTRIBUTIONS
    )
    return Obstacle(Cause.SOLVER, taped.labels, names=names, numbers=(gap,)) if names else None
