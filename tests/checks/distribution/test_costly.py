"""Saved fits, chains that count as runs, and the time budget."""

import re
import time

import numpy as np
import pytest
import xarray as xr

import bayesparity as bp
from bayesparity.core.budget import duration, seconds_of
from bayesparity.errors import SuiteError
from bayesparity.stats.few_runs import tally_of_few_runs
from bayesparity.stats.staged import tally_of_one_run
from bayesparity.stats.tally import Grid, thresholds_for
from bayesparity.suite.execute import Settings, run_entry
from bayesparity.suite.file import Entry

CHAINS = "coda::mcmc.list(lapply(1:4, function(chain) coda::mcmc(cbind(mu = rnorm(20000)))))"
STATED = {"chain_axis": 0, "draw_axis": 1, "kind": "distribution"}
GRID = Grid(np.array([thresholds_for(np.random.default_rng(0).normal(size=20000))]), (1,))


def fit(rng, shift=0.0, draws=20000, seconds=0.0):
    time.sleep(seconds)
    return {"mu": rng.normal(shift, size=(4, draws))}


@pytest.fixture
def saved(tmp_path):
    rng = np.random.default_rng(0)

    def save(name, **shapes):
        variables = {
            key: (("chain", "draw", f"{key}_dim")[: 2 + len(shape)], rng.normal(size=(4, 1000, *shape)))
            for key, shape in shapes.items()
        }
        xr.Dataset(variables).to_netcdf(tmp_path / name, group="posterior", engine="h5netcdf")
        return tmp_path / name

    return save


def test_one_fit_of_each_leads_with_its_bound_and_the_resolution_that_passes(saved):
    sides = {"r": saved("r.nc", mu=(), b=(2,)), "python": saved("py.nc", mu=(), b=(2,), z=(3,))}
    result = bp.check(**sides)
    offered = float(re.search(r"resolution = ([\d.]+\d)", result.next_step)[1])
    assert result.verdict == "inconclusive"
    assert result.summary.startswith(f"Python agrees with R to within {offered} in cumulative probability")
    assert "Saved by Python alone, and not compared: z." in result.scope
    assert [bp.check(**sides, resolution=offered - less).verdict for less in (0, 0.001)] == ["pass", "inconclusive"]


@pytest.mark.parametrize("port", ["mu,b[1],b[2],b[3]", "b[1],b[2]"])
def test_a_saved_port_may_neither_lack_a_variable_nor_have_more_elements(saved, tmp_path, port):
    draws = np.random.default_rng(1).normal(size=(4000, port.count(",") + 1))
    np.savetxt(tmp_path / "py.csv", draws, delimiter=",", header=port, comments="")
    result = bp.check(r=saved("r.nc", mu=(), b=(2,)), python=tmp_path / "py.csv", resolution=0.2)
    assert result.verdict == "error"


@pytest.mark.parametrize(("shift", "verdict", "runs"), [(0, "pass", 8), (1, "fail", 8), (0.06, "fail", 24)])
def test_chains_count_as_runs(compare, shift, verdict, runs):
    result = compare(CHAINS, lambda rng: fit(rng, shift), **STATED)
    assert (result.verdict, result.counts["runs"]) == (verdict, runs)


def test_data_that_each_run_simulates_are_not_taken_for_a_difference(compare):
    def simulating():
        rng = np.random.default_rng(1)
        return fit(rng, rng.normal(), 2000)

    assert compare(CHAINS.replace("20000", "2000"), simulating, runs=12, **STATED).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("shared", "units", "most"),
    [
        (lambda rng, chains: chains, 16, 16000),
        (lambda rng, chains: chains + rng.normal(0, 0.3), 4, 1000),
        (lambda rng, chains: chains[[0, 0, 0, 0]], 4, 4000),
        (lambda rng, chains: chains[0] + 0.5 * chains, 4, 4000),
    ],
    ids=["nothing", "data", "a seed", "a seed but not a start"],
)
def test_what_the_chains_of_a_run_share_is_not_counted_twice(shared, units, most):
    rng = np.random.default_rng(0)
    tally = tally_of_few_runs(GRID, [[shared(rng, rng.normal(size=(4, 1000)))[None]] for _ in range(4)])
    assert tally.runs == units
    assert most / 30 < tally.most_effective[0] <= most


def test_copies_of_a_saved_chain_count_once():
    chain = np.random.default_rng(0).normal(size=(1, 1, 1000))
    assert tally_of_one_run(GRID, [chain.repeat(4, axis=1)]).most_effective[0] <= 1000


@pytest.mark.parametrize(
    ("shift", "keys", "verdict", "words"),
    [
        (0, STATED, "inconclusive", "Python agrees with R to within"),
        (0, STATED | {"resolution": 0.2}, "pass", "2 runs of R and 2 runs of Python"),
        (2, STATED, "inconclusive", "seem to differ"),
        (8, STATED, "fail", "differs"),
        (0, {"resolution": 0.2}, "inconclusive", "The time budget allowed 2 runs of R and 2 runs of Python."),
    ],
)
def test_a_spent_budget_gives_the_verdict_of_two_runs(shift, keys, verdict, words):
    sides = {"reference": lambda rng: fit(rng, 0, 2000), "python": lambda rng: fit(rng, shift, 2000)}
    result = bp.check(**sides, labels=["R", "Python"], budget=0.001, **keys)
    assert result.verdict == verdict
    assert words in result.summary


def test_a_budget_stops_the_runs():
    sides = dict.fromkeys(["reference", "python"], lambda rng: time.sleep(0.03) or rng.normal(size=1000))
    result = bp.check(**sides, kind="distribution", resolution=0.002, budget="2s")
    assert (result.verdict, result.next_step[:16]) == ("inconclusive", "Allow more time.")
    assert result.counts.get("runs", 0) <= 2 * 48


def test_the_time_left_is_told(tmp_path):
    sides = dict.fromkeys(["reference", "python"], lambda rng: time.sleep(0.005) or rng.normal(size=500))
    told = []
    keys = sides | {"kind": "distribution", "resolution": 0.2}
    assert run_entry(Entry("slow", keys, tmp_path), Settings(), told.append).verdict == "pass"
    assert re.search(r"Python run 24 of at most 3072; up to \d+[smh].* left", told[-1])


def test_the_command_line_takes_a_budget(cli, write):
    write("a.py", "import time\ndef f(rng): return time.sleep(0.05) or rng.normal(size=100)")
    write("s.toml", '[[check]]\nreference = "a.py:f"\npython = "a.py:f"\nkind = "distribution"')
    done = cli("check", "s.toml", "--budget", "0.1s")
    assert done.returncode == 3
    assert "The time budget allowed" in done.stdout


def test_times():
    assert [seconds_of(text) for text in (90, "1.5m", "1h 30min", "45 s")] == [90, 90, 5400, 45]
    assert [duration(seconds) for seconds in (3.2, 200, 3900)] == ["4s", "4m", "1h 5m"]
    for text in ("soon", "5x", "-1", 0, "1h30", True, ""):
        with pytest.raises(SuiteError, match="must be a time"):
            seconds_of(text)
