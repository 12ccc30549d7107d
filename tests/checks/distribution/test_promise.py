"""The error rates of `distribution`, on a few of the comparisons that the benchmark makes by the thousand."""

import runpy
from pathlib import Path

import numpy as np
import pytest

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
