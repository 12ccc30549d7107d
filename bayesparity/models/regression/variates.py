"""The standard variates that the samplers' loops turn into draws."""

import contextlib

import numpy as np
from numba import njit

from bayesparity.models.regression.reduction import Floats


def standard_variates(
    rng: np.random.Generator, shape: float, size: tuple[int, int, int], block: int
) -> tuple[Floats, Floats]:
    """Normals shaped (data sets, iterations, coefficients), and a gamma of this shape for each iteration.

    Compiled, the loop gives NumPy's own numbers twice as fast. It would bypass the methods of a subclass, such as the
    generator through which lockstep serves R's variates.
    """
    normals, gammas = np.empty(size), np.empty(size[:2])
    is_plain = type(rng).__module__ == "numpy.random._generator"
    with rng.bit_generator.lock if is_plain else contextlib.nullcontext():
        (_compiled_fill if is_plain else _fill)(rng, shape, block, normals, gammas)
    return normals, gammas


def _fill(rng: np.random.Generator, shape: float, block: int, normals: Floats, gammas: Floats) -> None:
    """For each data set in turn, a block of iterations at a time: its normals, then its gammas."""
    sets, iterations, count = normals.shape
    for s in range(sets):
        for first in range(0, iterations, block):
            last = min(first + block, iterations)
            for i in range(first, last):
                for j in range(count):
                    normals[s, i, j] = rng.standard_normal()
            for i in range(first, last):
                gammas[s, i] = rng.standard_gamma(shape)


_compiled_fill = njit(cache=True, error_model="numpy")(_fill)
