"""Running chains: their starts, variates, burn-in and thinning."""

import math

import numpy as np

from bayesparity.errors import InputError
from bayesparity.models.regression.conditionals import Conditionals
from bayesparity.models.regression.kernels import block_sweeps, single_sweeps
from bayesparity.models.regression.limits import VARIATES_PER_BLOCK
from bayesparity.models.regression.reduction import Floats
from bayesparity.models.regression.schedule import Schedule
from bayesparity.models.regression.variates import standard_variates
from bayesparity.stats.triangular import times

# A pass of the compiled loop takes this many blocks of variates: from one chain, or whole chains of several data sets.
_BLOCKS_PER_PASS = 12
_MOST_TOGETHER = 8


def sample(model: Conditionals, schedule: Schedule, rng: np.random.Generator, draws: Floats) -> None:
    """Fill `draws`, shaped (data sets, coefficients + 1, chains, draws) with σ² last.

    The first chain starts at the centre. The others start further out than the posterior reaches, as R-hat assumes.
    Each chain takes its variates after the one before, so a data set's draws do not depend on how sets are grouped.
    """
    sets, count = model.centre.shape
    block = max(64, VARIATES_PER_BLOCK // count)
    fitting = _BLOCKS_PER_PASS * block // schedule.iterations if schedule.chains == 1 else 1
    together = max(1, min(fitting, _MOST_TOGETHER))
    for first in range(0, sets, together):
        some, out = model.part(slice(first, first + together)), draws[first : first + together]
        _run_chains(some, schedule, rng, block, np.zeros_like(some.centre), np.ones(len(out)), out[:, :, 0])
        for chain in range(1, schedule.chains):
            scatter = 2 * rng.standard_normal(count + 1)
            variance = np.array([math.exp(scatter[-1] / math.sqrt(model.shape))])
            _run_chains(some, schedule, rng, block, times(some.axes, scatter[:-1]), variance, out[:, :, chain])


def _run_chains(
    model: Conditionals,
    schedule: Schedule,
    rng: np.random.Generator,
    block: int,
    position: Floats,
    variance: Floats,
    out: Floats,
) -> None:
    """One chain for each data set."""
    sets, count = model.centre.shape
    step = _BLOCKS_PER_PASS * block
    filled = 0
    for first in range(0, schedule.iterations, step):
        size = sets, min(step, schedule.iterations - first), count
        states, variances = standard_variates(rng, model.shape, size, block)
        if schedule.update == "block":
            block_sweeps(states, variances, variance, model.floor, model.weight, model.prior, model.gap)
        else:
            for s, rows in enumerate(model.rows):
                start = variance[s], model.floor[s], position[s]
                single_sweeps(states[s], variances[s], *start, rows.T.copy(), model.targets[s])
            variance = variances[:, -1]
        with np.errstate(over="ignore"):
            if not np.isfinite(variances.max(axis=1) * model.unit).all():
                raise InputError("The draws of σ² overflow: the data and the prior say almost nothing about it.")

        kept = slice(schedule.burn_in + (filled + 1) * schedule.thin - 1 - first, None, schedule.thin)
        offsets = states[:, kept].mT
        part = out[..., filled : filled + offsets.shape[-1]]
        moves = model.axes @ offsets if schedule.update == "block" else offsets
        np.add(moves, model.centre[..., None], out=part[:, :-1])
        np.multiply(variances[:, kept], model.unit[:, None], out=part[:, -1])
        filled += offsets.shape[-1]
