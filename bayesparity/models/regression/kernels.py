"""The compiled loops of the Gibbs samplers.

They draw nothing: row i of `normals` and `gammas[i]` are iteration i's standard variates, and are overwritten with its
state. All is in the units of `Conditionals`, where `variance` is σ² and `floor` the sum of squares that no β removes.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@njit(cache=True, error_model="numpy")  # type: ignore[untyped-decorator]
def block_sweeps(
    normals: Floats, gammas: Floats, variance: Floats, floor: Floats, weight: Floats, prior: Floats, gap: Floats
) -> None:
    """Draw all coefficients at once, along axes on which they are independent given σ².

    1. θⱼ | σ² ~ Normal, with precision weightⱼ² / σ² + priorⱼ.
    2. σ² | θ ~ Inv-Gamma, with scale (floor + Σ (weightⱼ θⱼ − gapⱼ)²) / 2.

    Every array has a first axis of data sets. Their chains take turns, so the processor can overlap their divisions.
    """
    sets, iterations, count = normals.shape
    for i in range(iterations):
        for s in range(sets):
            tau = 1 / variance[s]
            squares = floor[s]
            for j in range(count):
                spread = 1 / (weight[s, j] * weight[s, j] * tau + prior[s, j])
                theta = weight[s, j] * gap[s, j] * (tau - 1) * spread + math.sqrt(spread) * normals[s, i, j]
                residual = weight[s, j] * theta - gap[s, j]
                squares += residual * residual
                normals[s, i, j] = theta
            variance[s] = gammas[s, i] = squares * (0.5 / gammas[s, i])


@njit(cache=True, error_model="numpy")  # type: ignore[untyped-decorator]
def single_sweeps(
    normals: Floats, gammas: Floats, variance: float, floor: float, position: Floats, columns: Floats, targets: Floats
) -> None:
    """Draw one coefficient at a time. `columns[j]` and `targets` hold k rows for the data, then k for the prior.

    1. For each j in turn, βⱼ | the rest ~ Normal, as in a weighted regression of the residuals on column j.
    2. σ² | β ~ Inv-Gamma, with scale (floor + the data's squared residuals) / 2.
    """
    count = len(position)
    residuals = targets.copy()
    lengths = np.zeros((count, 2))
    for j in range(count):
        for row in range(2 * count):
            residuals[row] -= columns[j, row] * position[j]
            lengths[j, row // count] += columns[j, row] * columns[j, row]
    for i in range(len(gammas)):
        tau = 1 / variance
        for j in range(count):
            from_data = from_prior = 0.0
            for row in range(count):
                from_data += columns[j, row] * residuals[row]
                from_prior += columns[j, count + row] * residuals[count + row]
            spread = 1 / (tau * lengths[j, 0] + lengths[j, 1])
            step = (tau * from_data + from_prior) * spread + math.sqrt(spread) * normals[i, j]
            for row in range(2 * count):
                residuals[row] -= columns[j, row] * step
            position[j] += step
            normals[i, j] = position[j]
        squares = floor
        for row in range(count):
            squares += residuals[row] * residuals[row]
        variance = squares * (0.5 / gammas[i])
        gammas[i] = variance


@njit(cache=True, error_model="numpy")  # type: ignore[untyped-decorator]
def likeliest_variances(shape: float, floor: Floats, weight: Floats, prior: Floats, gap: Floats) -> Floats:
    """For each data set, where log σ² has the highest marginal density, on a grid upwards from σ² = 1.

    A prior in conflict with the data gives two modes, and a chain can stay in the lesser one for ever. The deviance is
    a part that rises with σ² and a misfit that falls to a known limit, which shows when no later point can be better.
    """
    best = np.ones(len(floor))
    for s in range(len(floor)):
        lowest = math.inf
        for point in range(400):
            log_variance = point / 8
            tau = math.exp(-log_variance)
            rising, misfit, least_misfit = 2 * shape * log_variance, floor[s] * tau, 0.0
            for j in range(weight.shape[1]):
                precision = weight[s, j] * weight[s, j] * tau + prior[s, j]
                pull = weight[s, j] * gap[s, j]
                rising += math.log(precision)
                misfit += gap[s, j] * gap[s, j] * tau - (pull * (tau - 1)) ** 2 / precision
                least_misfit -= pull * pull / prior[s, j] if pull else 0.0
            if rising + misfit < lowest:
                best[s], lowest = math.exp(log_variance), rising + misfit
            if rising + least_misfit > lowest:
                break
    return best
