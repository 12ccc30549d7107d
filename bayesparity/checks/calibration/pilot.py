"""What a few trial fits decide: how many draws to rank the truth among, and which pairs to test."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayesparity.checks.calibration.trial import strongest_pairs
from bayesparity.stats.diagnostics import ess_bulk
from bayesparity.stats.ranks import Floats

PILOT = 50
MOST_DRAWS = 199
FEWEST_DRAWS = 10
# The autocorrelation time that thinning may leave. Estimates for independent draws come close to it.
INDEPENDENT = 1.25


@dataclass(frozen=True)
class Plan:
    returned: int
    """Draws in a fit."""
    effective: float
    kept: int
    autocorrelated: bool
    repeats: bool
    """Whether every fit uses the same random numbers, whose error then never averages out."""
    fixed: NDArray[np.bool_]
    """The elements that are the same constant in the truth and in every draw."""
    pairs: NDArray[np.intp]
    """Counted among the elements that are not fixed."""
    is_sorted: bool = False
    """Whether every fit returns some element's draws in order of size, which hides their autocorrelation."""


def thinned(block: Floats, kept: int, rng: np.random.Generator) -> Floats:
    """Evenly spaced draws from a random start, with the chains end to end: (replicates, elements, kept)."""
    pooled = block.reshape(*block.shape[:2], -1)
    size = pooled.shape[2]
    places = (np.arange(kept) * size + rng.integers(size, size=(len(block), 1))) // kept
    starts = size * np.arange(math.prod(block.shape[:2])).reshape(*block.shape[:2], 1)
    return pooled.take(starts + places[:, None, :]) if kept < size else pooled


def plan_from(blocks: Iterable[Floats], truth: Floats, repeats: bool, rng: np.random.Generator) -> Plan:
    sizes: list[int] = []
    times, exact, monotone, excess = [], [], [], np.zeros((truth.shape[1],) * 2)
    for block in blocks:
        here = truth[len(sizes) : len(sizes) + len(block)]
        size = block[0, 0].size
        sizes += [size] * len(block)
        centre = np.median(block, axis=(2, 3), keepdims=True)
        # A chain can alternate about its centre while its distance from it hardly changes.
        times.append(np.nan_to_num(size / np.stack([ess_bulk(block), ess_bulk(np.abs(block - centre))], 2), nan=1))
        steps = np.diff(block)
        monotone.append((steps > 0).any(axis=(2, 3)) != (steps < 0).any(axis=(2, 3)))
        draws = thinned(block, min(size, MOST_DRAWS), rng)
        exact.append(np.isclose(draws, here[..., None], rtol=1e-12, atol=0).all(axis=2))
        signs, true_signs = np.sign(draws - centre[..., 0]), np.sign(here - centre[..., 0, 0])
        excess += true_signs.T @ true_signs - np.tensordot(signs, signs, ((0, 2), (0, 2))) / draws.shape[2]
    time = np.concatenate(times).reshape(len(sizes), -1)
    worst = float(time.mean(axis=0).max())
    spacing = 1 + max(0, math.ceil(2 * (worst - INDEPENDENT)))
    available = min(sizes) if min(sizes) == max(sizes) else min(sizes) // 2
    kept = min(MOST_DRAWS, available // spacing)
    fixed = np.concatenate(exact).all(axis=0) & is_constant(truth)
    pairs = strongest_pairs(excess[np.ix_(~fixed, ~fixed)])
    is_sorted = bool(np.concatenate(monotone).all(axis=0).any())
    return Plan(min(sizes), min(sizes) / max(worst, 1), kept, spacing > 1, repeats, fixed, pairs, is_sorted)


def disagreement(first: Floats, second: Floats) -> Floats:
    """From the kept draws of two fits to the same data, an estimate of 1 / their effective number.

    It sees the slow wandering that a chain's own autocorrelations miss. Shaped (replicates, elements).
    """
    kept = first.shape[2]
    quartiles = np.sort(np.concatenate([first, second], axis=2))[:, :, np.arange(1, 4) * kept // 2 - 1, None]
    mine, theirs = ((draws[:, :, None] <= quartiles).mean(axis=3) for draws in (first, second))
    share = (mine + theirs) / 2
    ratios = (mine - theirs) ** 2 / np.maximum(2 * share * (1 - share), 1e-9)
    return np.asarray(ratios.mean(axis=2) * (1 - 1 / (2 * kept)))


def is_constant(truth: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.isclose(truth, truth[0], rtol=1e-12, atol=0).all(axis=0))
