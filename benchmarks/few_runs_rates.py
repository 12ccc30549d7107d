"""Error rates of a look at a few runs of four chains, which may share something. Takes the number of comparisons."""

import sys

import numpy as np
from scipy import signal, special

from bayesparity.stats.few_runs import tally_of_few_runs
from bayesparity.stats.staged import Rules, Stage, decide
from bayesparity.stats.tally import Grid, thresholds_for

CHAINS, DRAWS, RHO = 4, 1000, 0.5


def chains(rng, count=CHAINS):
    steps = rng.normal(size=(count, DRAWS)) * np.sqrt(1 - RHO**2)
    steps[:, 0] = rng.normal(size=count)
    return signal.lfilter([1], [1, -RHO], steps)


def with_offset(size):
    """Pooled over runs, the draws are still standard normal."""
    return lambda rng: np.sqrt(1 - size**2) * chains(rng) + size * rng.normal()


SHARED = {
    "nothing": chains,
    "a seed": lambda rng: chains(rng, 1).repeat(CHAINS, axis=0),
    "an offset of 0.03 sd": with_offset(0.03),
    "an offset of 0.06 sd": with_offset(0.06),
    "simulated data": with_offset(0.7),
}
LOOKS = {"early": (4, 0.1, 0.07), "stopped": (2, 0.1 / 3 / 4, 0.11)}
"""Runs, the share of the error rates, and a resolution that those runs can just reach."""


def verdict(rng, port, look, off):
    runs, share, resolution = look
    shift = off * 2 * special.ndtri(0.5 + resolution / 2)
    sides = [[[make(rng)[None] + by] for _ in range(runs)] for make, by in ((chains, 0), (port, shift))]
    grid = Grid(np.array([thresholds_for(np.ravel(sides[0]))]), (1,))
    none = np.zeros(1, bool)
    rules = Rules(1e-3, np.array([resolution]), np.zeros(1), none, none, share=share)
    tallies = tuple(tally_of_few_runs(grid, side) for side in sides)
    return decide(grid, ([runs], [runs]), Stage(is_final=True), tallies, rules).verdict


if __name__ == "__main__":
    comparisons, rng = int(sys.argv[1]) if sys.argv[1:] else 300, np.random.default_rng(0)
    print("| look | the port's chains share | right ports pass | right ports fail | wrong ports pass |")
    print("|---" * 5 + "|")
    for name, look in LOOKS.items():
        for shared, port in SHARED.items():
            right, wrong = ([verdict(rng, port, look, off) for _ in range(comparisons)] for off in (False, True))
            print(
                f"| {name} | {shared} | {right.count('pass')} | {right.count('fail')} | {wrong.count('pass')} |",
                flush=True,
            )
