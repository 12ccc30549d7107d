"""Whole suites, recorded with R and replayed by a process that has neither R nor rpy2."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).with_name("project")
CHECKS = ("values", "lockstep", "distribution", "automatic", "published", "sequential", "calibration")


def write_port(folder, *, bug):
    (folder / "port.py").write_text((PROJECT / "port.py").read_text().replace("BUG = 0", f"BUG = {int(bug)}"))


def run(folder, *words, without_r=False):
    environment = dict(os.environ)
    if without_r:
        (folder / "no-r").mkdir(exist_ok=True)
        (folder / "no-r" / "sitecustomize.py").write_text("import sys\nsys.modules['rpy2'] = None\n")
        modules = filter(None, [str(folder / "no-r"), environment.get("PYTHONPATH")])
        environment |= {"PATH": str(folder / "no-r"), "PYTHONPATH": os.pathsep.join(modules)}
        environment.pop("R_HOME", None)
    command = [sys.executable, "-c", "from bayesparity.cli import main; main()", *words]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def check(folder, *words, without_r):
    done = run(folder, "check", "suite.toml", "--out", "out", *words, without_r=without_r)
    results = json.loads((folder / "out" / "results.json").read_text(encoding="utf-8"))
    shutil.rmtree(folder / "out")
    return done, {one["name"]: one for one in results["checks"]}


def outcomes(checks):
    return {name: (one["verdict"], [found["code"] for found in one["diagnoses"]]) for name, one in checks.items()}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Recorded beside a wrong port, which settles each check early."""
    folder = tmp_path_factory.mktemp("recorded")
    shutil.copytree(PROJECT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("suite.recording"))
    write_port(folder, bug=True)
    done = run(folder, "record", "suite.toml")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


@pytest.fixture
def project(recorded, tmp_path):
    return shutil.copytree(recorded, tmp_path / "moved")


@pytest.mark.parametrize(("bug", "verdict"), [(True, "fail"), (False, "pass")])
@pytest.mark.slow
def test_each_kind_gives_the_verdict_of_live_r(project, bug, verdict):
    write_port(project, bug=bug)
    _, live = check(project, "--r-mode", "live", without_r=False)
    _, replayed = check(project, "--r-mode", "recorded", without_r=True)
    assert outcomes(replayed) == outcomes(live), [one["summary"] for one in replayed.values()]
    assert {name: one["verdict"] for name, one in replayed.items()} == dict.fromkeys(CHECKS, verdict)
    for one in replayed.values():
        (source,) = [source for source in one["sources"] if source["mode"] == "recorded"]
        assert "R" in source["versions"]


def test_a_recording_from_the_first_release_serves_without_r_under_any_seed(tmp_path):
    """If this fails, a stored tag, field or key has changed, or a pass needs new evidence and is inconclusive."""
    done, checks = check(shutil.copytree(PROJECT, tmp_path / "project"), "--seed", "2", without_r=True)
    # Format 1 holds no test of R's inferred axis of draws.
    lacking = dict.fromkeys(["distribution", "automatic"], "inconclusive")
    assert {name: one["verdict"] for name, one in checks.items()} == dict.fromkeys(CHECKS, "pass") | lacking, (
        done.stdout
    )
    assert all("lacks `distribution.places`" in checks[name]["summary"] for name in lacking)
    assert "come from a recording" in " ".join(done.stdout.split())


def test_a_changed_script_is_an_error_that_names_it(project):
    (project / "model.R").write_text((PROJECT / "model.R").read_text().replace("sd(x)", "var(x)"))
    done, checks = check(project, without_r=True)
    assert done.returncode == 2
    for one in checks.values():
        assert "model.R changed. Run `bayesparity record suite.toml`" in one["summary"]


def test_live_r_is_never_replaced_by_a_recording(project):
    done, checks = check(project, "--r-mode", "live", "-k", "values", without_r=True)
    assert (done.returncode, checks["values"]["verdict"]) == (2, "error")


def test_recording_again_changes_no_file(project):
    before = {path: path.read_bytes() for path in (project / "suite.recording").iterdir()}
    assert run(project, "record", "suite.toml", "--jobs", "2").returncode == 0
    assert [path.name for path, content in before.items() if path.read_bytes() != content] == []
