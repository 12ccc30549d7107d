"""Running chains: their starts, variates, burn-in and thinning."""

import math

import numpy as np

from bayesparity.errors import InputError
from bayesparity.models.regression.conditionals import Conditionals
from bayesparity.models.regression.kernels import block_sweeps, single_sweeps
from bayesparity.models.regression.limits import VARIATES_PER_BLOCK, check_size
from bayesparity.models.regression.reduction import Floats
from bayesparity.models.regression.schedule import Schedule


def sample(model: Conditionals, schedule: Schedule, rng: np.random.Generator) -> Floats:
    """Draws shaped (coefficients + 1, chains, draws), with σ² last.

    The first chain starts at the centre. The others start further out than the posterior reaches, as R-hat assumes.
    """
    count = len(model.centre)
    check_size(count + 1, kept=schedule.chains * schedule.draws, iterations=schedule.chains * schedule.iterations)
    draws = np.empty((count + 1, schedule.chains, schedule.draws))
    _run_chain(model, schedule, rng, np.zeros(count), 1.0, draws[:, 0])
    for chain in range(1, schedule.chains):
        scatter = 2 * rng.standard_normal(count + 1)
        variance = math.exp(scatter[-1] / math.sqrt(model.shape))
        _run_chain(model, schedule, rng, model.axes @ scatter[:-1], variance, draws[:, chain])
    return draws


def _run_chain(
    model: Conditionals, schedule: Schedule, rng: np.random.Generator, position: Floats, variance: float, out: Floats
) -> None:
    count = len(position)
    step = max(64, VARIATES_PER_BLOCK // count)
    filled = 0
    for first in range(0, schedule.iterations, step):
        size = min(step, schedule.iterations - first)
        states = rng.standard_normal((size, count))
        variances = rng.standard_gamma(model.shape, size)
        if schedule.update == "block":
            block_sweeps(states, variances, variance, model.floor, model.weight, model.prior, model.gap)
        else:
            single_sweeps(states, variances, variance, model.floor, position, model.rows.T.copy(), model.targets)
        variance = float(variances[-1])
        if not math.isfinite(variance * model.unit):
            raise InputError("The draws of σ² overflow: the data and the prior say almost nothing about it.")

        kept = slice(schedule.burn_in + (filled + 1) * schedule.thin - 1 - first, None, schedule.thin)
        offsets = states[kept].T
        block = out[:, filled : filled + offsets.shape[1]]
        np.add(model.axes @ offsets if schedule.update == "block" else offsets, model.centre[:, None], out=block[:-1])
        np.multiply(variances[kept], model.unit, out=block[-1])
        filled += offsets.shape[1]
