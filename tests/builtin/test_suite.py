"""The built-in suite against live R, and its shipped recording."""

import pytest

from bayesparity.recording import load_recording, recording_folder
from bayesparity.results import CheckResult
from bayesparity.suite.execute import Settings, run_entry
from bayesparity.suite.file import BUILT_IN, read_suite
from bayesparity.suite.spec import parse_entry
from bayesparity.suite.targets import needs_r

SUITE = read_suite(BUILT_IN)
RECORDINGS = recording_folder(BUILT_IN)
ENTRIES = {entry.name: entry for entry in SUITE.entries}


def run(name, r_mode):
    return run_entry(ENTRIES[name], Settings(1, SUITE.statistical_checks, r_mode, RECORDINGS))


@pytest.mark.slow
@pytest.mark.parametrize("name", ENTRIES)
def test_check_holds_with_live_r_and_its_recording_is_current(name):
    result = run(name, "live")
    assert isinstance(result, CheckResult), result
    assert result.verdict == ("known" if "known" in ENTRIES[name].keys else "pass"), result.summary
    in_r = {key: setup for key, setup in parse_entry(ENTRIES[name], 1).setups.items() if needs_r(setup.target)}
    assert not in_r or load_recording(RECORDINGS, name, in_r).keys() == in_r.keys()


def test_table_2_prints_the_precision_and_the_recording_says_what_live_r_says():
    live, recorded = run("table-2", "live"), run("table-2", "recorded")
    assert [(one.code, one.quantity) for one in live.diagnoses] == [("reciprocal", "sigma2")]
    assert live.counts["cells"] == 21
    assert "use " not in live.diagnoses[0].message
    picture = live.figures[0]
    assert (picture.headline, [plot.title for plot in picture.plots]) == (True, ["α₀", "β", "σ²"])
    assert picture.plots[2].x_ticks == ("Printed", "Python", "R", "Exact", "1 / σ²")
    means = {one.side: one.value for one in live.estimates if (one.quantity, one.statistic) == ("sigma2", "mean")}
    assert means == pytest.approx({"Python": 1.547571, "R": 1.547571}, abs=0.01)
    assert [one.value for one in recorded.estimates] == pytest.approx([one.value for one in live.estimates])


@pytest.mark.parametrize("kind", ["values", "lockstep", "distribution", "sequential"])
def test_the_recording_holds_the_evidence_that_each_kind_needs(kind):
    name = next(name for name, entry in ENTRIES.items() if entry.keys.get("kind") == kind and "r" in entry.keys)
    assert run(name, "recorded").verdict == "pass"


def test_the_recording_is_under_5_mb():
    assert 0 < sum(path.stat().st_size for path in RECORDINGS.iterdir()) < 5_000_000
