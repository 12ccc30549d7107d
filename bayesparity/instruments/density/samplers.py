"""Short chains for models that bring no sampler of their own. They find where the densities should be compared."""

from collections.abc import Callable

import numpy as np

from bayesparity.instruments.density.model import Floats

_WINDOWS = 6
_LEAPS = 6
_MOST_DENSE = 200


def metropolis(log_density: Callable[[Floats], float], start: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Moves along one axis at a time. The warm-up turns the axes to those of the posterior, and sizes the steps."""
    size, here, height = len(start), start, log_density(start)
    axes, scales = np.eye(size), np.maximum(np.abs(start), 1) / 10

    def sweeps(number: int, adapts: bool) -> Floats:
        nonlocal here, height
        visited = np.empty((number, size))
        for sweep in range(number):
            for axis in range(size):
                proposal = here + scales[axis] * rng.standard_normal() * axes[axis]
                found = log_density(proposal)
                if accepts := bool(np.isfinite(found) and np.log(rng.random()) < found - height):
                    here, height = proposal, found
                scales[axis] *= np.exp((accepts - 0.44) * (1 if sweep < number / 2 else 0.3)) if adapts else 1
            visited[sweep] = here
        return visited

    for _ in range(_WINDOWS):
        visited = sweeps(40, adapts=True)
        if size <= 20 and (sds := visited.std(0)).all():
            variances, directions = np.linalg.eigh(np.atleast_2d(np.corrcoef(visited.T)))
            axes, scales = directions.T * sds, 2 * np.sqrt(np.maximum(variances, 1e-8))
    sweeps(30, adapts=True)
    return sweeps(2 * count, adapts=False)[::2]


def hamiltonian(
    gradient: Callable[[Floats], tuple[float, Floats]], start: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """Hamiltonian Monte Carlo, whose warm-up takes its metric from the curvature where the chain has got to."""
    here, (height, slope), size, stride = start, gradient(start), len(start), 0.5
    root = np.ones(size)

    def transitions(number: int, adapts: bool) -> Floats:
        nonlocal here, height, slope, stride
        visited = np.empty((number, size))
        for transition in range(number):
            momentum, step = rng.standard_normal(size), stride * rng.uniform(0.2, 1)
            position, found, force, energy = here, height, slope, momentum @ momentum / 2 - height
            for _ in range(rng.integers(_LEAPS // 2, _LEAPS + 1)):
                momentum = momentum + step / 2 * times(root.T, force)
                position = position + step * times(root, momentum)
                found, force = gradient(position)
                if not np.isfinite(found):
                    break
                momentum = momentum + step / 2 * times(root.T, force)
            chance = np.nan_to_num(np.exp(np.minimum(energy + found - momentum @ momentum / 2, 0)))
            if rng.random() < chance:
                here, height, slope = position, found, force
            stride *= np.exp(chance - 0.8) if adapts else 1
            visited[transition] = here
        return visited

    for _ in range(_WINDOWS):
        root = _root_of_covariance(gradient, here, slope, rng)
        stride = max(stride, 0.1)
        transitions(20, adapts=True)
        here, height, slope = _climbed(gradient, here, height, slope, root)
    transitions(20, adapts=True)
    return transitions(count, adapts=False)


def times(matrix: Floats, vector: Floats) -> Floats:
    """A diagonal matrix is given as its diagonal."""
    return matrix @ vector if matrix.ndim == 2 else matrix * vector


def _climbed(
    gradient: Callable[[Floats], tuple[float, Floats]],
    here: Floats,
    height: float,
    slope: Floats,
    root: Floats,
) -> tuple[Floats, float, Floats]:
    """Steps uphill, while each gains more than any in the bulk would. A chain is slow to shed that much energy."""
    for _ in range(30):
        step = times(root, times(root.T, slope))
        trials = ((point, *gradient(point)) for point in (here + step * 2.0**-halvings for halvings in range(12)))
        if (found := next((one for one in trials if one[1] > height + 10 + 2 * len(here)), None)) is None:
            break
        here, height, slope = found
    return here, height, slope


def _root_of_covariance(
    gradient: Callable[[Floats], tuple[float, Floats]], here: Floats, slope: Floats, rng: np.random.Generator
) -> Floats:
    """Of the normal with this curvature, or its diagonal in many dimensions. A flat direction gets a finite scale."""
    size = len(here)
    probes = np.eye(size) if size <= _MOST_DENSE else rng.choice([-1.0, 1.0], (40, size))
    changes = np.nan_to_num(np.array([(slope - gradient(here + 1e-6 * probe)[1]) / 1e-6 for probe in probes]))
    floor = 0.25 / np.maximum(np.abs(here), 1) ** 2
    if size > _MOST_DENSE:
        return np.asarray(np.maximum(np.sqrt((changes**2).mean(0)), floor) ** -0.5)
    scales = (np.abs(np.diag(changes)) + floor) ** -0.5
    curvatures, directions = np.linalg.eigh((changes + changes.T) / 2 * np.outer(scales, scales))
    least = (floor * scales**2) @ directions**2
    return np.asarray(scales[:, None] * directions / np.sqrt(np.abs(curvatures) + least))
