"""The error rates of `distribution`, on a few of the comparisons that the benchmark makes by the thousand."""

import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from bayesparity.stats.staged import Rules, Stage, decide
from bayesparity.stats.tally import Tally

RATES = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "distribution_rates.py"))
CASES = {case.name: case for case in RATES["CASES"]}


@pytest.mark.parametrize("name", ["independent draws", "Cauchy tails", "discrete", "constant", "sticky tails"])
def test_right_ports_pass_and_those_off_by_the_resolution_do_not(name):
    rng = np.random.default_rng(0)
    right, wrong = ({RATES["fresh"](CASES[name], rng, off) for _ in range(20)} for off in (False, True))
    assert right == {"pass"}
    assert "pass" not in wrong


@pytest.mark.parametrize("name", ["independent against 0.99", "start-up bias (3 sd, autocorrelation 0.999)"])
def test_slow_chains_are_never_failed(name):
    rng = np.random.default_rng(0)
    assert "fail" not in {RATES["fresh"](CASES[name], rng, False) for _ in range(8)}


def verdicts(reference, port, shift, runs, resolution, comparisons=250):
    """One look at runs from a pool, at a size where the verdict hangs in the balance and so shows any retuning."""
    rng = np.random.default_rng(1)
    grid = RATES["grid_of"]([[reference(rng)] for _ in range(12)])
    pools = [[grid.features([one(rng) + by]) for _ in range(600)] for one, by in ((reference, 0), (port, shift))]
    none = np.zeros(1, bool)
    rules = Rules(1e-3, np.array([resolution]), np.zeros(1), none, none)
    found = Counter()
    for _ in range(comparisons):
        tallies = Tally.empty(grid), Tally.empty(grid)
        for tally, pool in zip(tallies, pools, strict=True):
            for index in rng.choice(len(pool), runs, replace=False):
                tally.add_features(*pool[index], np.array([1000]))
        found[decide(grid, ([runs], [runs]), Stage(), tallies, rules).verdict] += 1
    return {verdict: count / comparisons for verdict, count in found.items()}


def chain(rho=0.0, start=0.0):
    return RATES["chain"](rho, 1000, start)


def clipped(rng):
    return chain(0.5)(rng).clip(-2.1, 2.1)


BALANCES = {
    "margin of a pass": ((chain(), chain(), 0, 12, 0.03), "pass", 0.12),
    "power": ((chain(), chain(), 0.085, 12, 0.02), "fail", 0.21),
    "effective draws": ((chain(0.9), chain(0.9), 0, 24, 0.065), "pass", 0.26),
    "allowance for drift": ((chain(), chain(0.9, 30), 0.8, 24, 0.02), "fail", 0.58),
    "caution in the tails": ((chain(), clipped, 0, 12, 0.02), "fail", 0.08),
}


@pytest.mark.parametrize(("setting", "verdict", "measured"), BALANCES.values(), ids=BALANCES)
def test_rates_that_hang_in_the_balance_are_as_measured(setting, verdict, measured):
    assert verdicts(*setting).get(verdict, 0) == pytest.approx(measured, abs=0.03)
