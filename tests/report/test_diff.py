import math
from dataclasses import replace

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from bayesparity.cli.diff import diff
from bayesparity.report import write_reports
from bayesparity.report.diff import diff_runs
from bayesparity.results import CheckResult, Estimate, Finding, NotRun, RunResult, Source


def one(verdict="pass", **fields):
    return RunResult("", (CheckResult("distribution", verdict, "Summary.", name="gibbs", **fields),))


def with_value(value, error=0.0, verdict="pass"):
    return one(verdict, estimates=(Estimate("python", "mu", "mean", value, error),))


def simulated(rng, shift=0.0, quantities=200, runs=12):
    """Estimates whose errors are themselves estimated, from the spread between runs."""
    means = rng.normal(0, math.sqrt(runs), (quantities, runs))
    means[0] += shift
    pairs = zip(means.mean(axis=1), means.std(axis=1, ddof=1) / math.sqrt(runs), strict=True)
    estimates = tuple(Estimate("r", f"q{index}", "mean", *pair) for index, pair in enumerate(pairs))
    return one(estimates=estimates, counts={"runs": runs})


def command(tmp_path, old, new, *options):
    app = typer.Typer()
    app.command()(diff)
    paths = [write_reports(run, tmp_path / name).with_name("results.json") for name, run in (("a", old), ("b", new))]
    return CliRunner().invoke(app, [*map(str, paths), *options])


@pytest.mark.parametrize(
    ("old", "worse"),
    [
        ("pass", {"known", "inconclusive", "fail", "error"}),
        ("known", {"inconclusive", "fail", "error"}),
        ("inconclusive", {"fail", "error"}),
        ("fail", {"error"}),
        ("error", set()),
    ],
)
def test_which_changes_of_verdict_are_regressions(old, worse):
    verdicts = ("pass", "known", "inconclusive", "fail", "error")
    assert {new for new in verdicts if diff_runs(one(old), one(new)).exit_code} == worse


def test_a_run_does_not_differ_from_itself(run, tmp_path):
    result = command(tmp_path, run, run)
    assert (result.exit_code, result.output) == (0, "Numbers: 3 unchanged.\nNo regression.\n")


def test_a_check_cannot_vanish_unnoticed(run, tmp_path):
    fewer = replace(run, checks=run.checks[1:2], not_run=(NotRun("gibbs", "coda is not installed."),))
    result = command(tmp_path, run, fewer)
    assert result.exit_code == 1
    assert "interval: was pass, and now is missing." in result.output
    assert "gibbs: was fail, and now was not run. coda is not installed." in result.output
    assert command(tmp_path, run, fewer, "--allow-missing").exit_code == 0
    assert diff_runs(run, RunResult("", ()), allow_missing=True).exit_code == 1


def test_a_new_check_is_a_regression_unless_it_is_accepted(run):
    assert diff_runs(RunResult("", ()), run).regressed == ["gibbs", "saved", "broken"]


def test_a_failure_that_spreads_is_a_regression():
    narrow, wide = (one("fail", findings=tuple(Finding(name, "") for name in names)) for names in ("a", "ab"))
    assert (diff_runs(narrow, wide).exit_code, diff_runs(wide, narrow).exit_code) == (1, 0)


def test_checks_of_one_name_are_all_compared():
    old, new = (RunResult("", one(first).checks + one().checks) for first in ("pass", "fail"))
    assert diff_runs(old, new).regressed == ["gibbs"]


@pytest.mark.parametrize(
    ("old", "new", "drifts"),
    [
        ((0.3,), (0.1 + 0.2,), False),
        ((0.3,), (0.3000001,), True),
        ((1e-19,), (0.0,), True),
        ((math.nan,), (math.nan,), False),
        ((math.inf,), (-math.inf,), True),
        ((1.0, 0.1), (math.nan, math.nan), True),
        ((1.0, math.nan), (2.0, math.nan), False),
        ((1.0, 0.1), (1.3, 0.1), False),
        ((1.0, 0.1), (2.0, 0.1), True),
    ],
)
def test_drift(old, new, drifts):
    assert diff_runs(with_value(*old), with_value(*new)).exit_code == drifts


def test_mending_a_port_may_move_its_numbers():
    for verdict in ("fail", "known"):
        changes = diff_runs(with_value(1.0, verdict=verdict), with_value(2.0))
        assert (len(changes.drifted), changes.exit_code) == (1, 0)


def test_noise_among_many_numbers_is_not_drift_but_a_planted_shift_is():
    rng = np.random.default_rng(1)
    assert sum(diff_runs(simulated(rng), simulated(rng)).exit_code for _ in range(100)) == 0
    for _ in range(10):
        drifted = diff_runs(simulated(rng), simulated(rng, shift=20)).drifted
        assert [movement.new.quantity for movement in drifted] == ["q0"]


def test_versions_files_and_numbers_are_shown(run, tmp_path):
    check = run.checks[2]
    source = replace(check.sources[0], mode="live", hashes={"reference.R": "ef" * 32})
    moved = replace(check, sources=(source, check.sources[1]), estimates=(Estimate("r", "mu", "mean", 0.5, 0.01),))
    new = replace(run, seed=8, versions={"numpy": "2.5.0"}, checks=(*run.checks[:2], moved, *run.checks[3:]))
    result = command(tmp_path, run, new)
    assert result.exit_code == 0
    for line in (
        "seed: 7 -> 8",
        "numpy: 2.4.6 -> 2.5.0",
        "R mode: recorded -> live",
        "-> SHA-256 efefefefefef",
        "35.4",
    ):
        assert line in result.output


def test_a_recording_of_the_same_r_is_no_change_of_version():
    def by(mode, version):
        return one(sources=(Source("R", "ref.R:f", mode, {}, {"R": version}),))

    def changes(new):
        return [(change.subject, change.text) for change in diff_runs(by("live", "4.2.2"), new).environment]

    assert [subject for subject, _ in changes(by("recorded", "4.2.2"))] == ["R mode"]
    assert ("R", "4.2.2 -> 4.5.3") in changes(by("recorded", "4.5.3"))


def test_checks_are_matched_with_and_without_the_file_that_pytest_puts_before_them():
    def named(*names, verdict="pass"):
        return RunResult("", tuple(CheckResult("values", verdict, "", name=name) for name in names))

    several = named("a.parity.toml::one", "a.parity.toml::two", "b.parity.toml::two")
    assert diff_runs(named("one"), several).regressed == []
    assert (
        diff_runs(several, named("one", verdict="fail"), allow_missing=True).checks[0].text.startswith("pass -> fail")
    )
    # Either suite's "two" could be meant, and a diff that compared nothing is no success.
    assert diff_runs(several, named("two"), allow_missing=True).regressed == ["The new run"]
