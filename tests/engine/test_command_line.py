import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

MIXED = """
    [defaults]
    r_code = "cbind(a = rnorm(3000), b = rexp(3000))"
    [[check]]
    name = "right"
    python_code = "{'a': rng.normal(size=3000), 'b': rng.exponential(size=3000)}"
    [[check]]
    name = "it's wrong"
    python_code = "{'a': rng.normal(size=3000), 'b': 1 / rng.exponential(size=3000)}"
    [[check]]
    name = "generated"
    r_code = "x / 7"
    python_code = "min(x, 5) / 7"
    generate.x = { int = [0, 20] }
"""


def checks_in(folder):
    """What must not depend on how a run was started."""
    checks = json.loads((Path(folder) / "results.json").read_text())["checks"]
    return {check["name"]: {k: v for k, v in check.items() if "seconds" not in k} for check in checks}


def test_two_files_and_a_data_file_need_no_suite(samples, cli):
    done = cli("check", "reference.R:gibbs", "ports.py:reports_sd", "--data", "data.csv", "--arg", "n_iter=1000")
    assert (done.returncode, done.stderr) == (1, "")
    assert "square-root" in done.stdout
    assert sorted(path.name for path in Path("reports").iterdir()) == [
        "index.html",
        "junit.xml",
        "results.json",
        "summary.md",
    ]


def test_selection_jobs_and_the_replay_line_give_the_same_results(write, cli):
    first = cli("check", write("s.toml", MIXED), "--seed", "7")
    whole = checks_in("reports")
    assert (first.returncode, [check["verdict"] for check in whole.values()]) == (1, ["pass", "fail", "fail"])
    cli("check", "s.toml", "--seed", "7", "--jobs", "2", "--out", "jobs")
    assert checks_in("jobs") == whole
    assert whole["it's wrong"]["replay"] in first.stdout
    cli(*shlex.split(whole["it's wrong"]["replay"])[1:], "--jobs", "3", "--out", "alone")
    assert checks_in("alone") == {"it's wrong": whole["it's wrong"]}


def test_a_dask_cluster_gives_the_same_results(write, cli):
    from distributed import LocalCluster

    cli("check", write("s.toml", MIXED))
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        cli("check", "s.toml", "--dask", cluster.scheduler_address, "--out", "cluster")
    assert checks_in("cluster") == checks_in("reports")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["gone.toml"], "Cannot read gone.toml"),
        (["ref.R:f"], "both sides"),
        (["s.toml", "-k", "nothing"], "No check's name contains"),
        (["s.toml", "--arg", "a=1"], "put it in the file"),
        (["a.R:f", "b.py:f", "--arg", "a"], "NAME=VALUE"),
        (["s.toml", "--out", "."], "summary.md"),
    ],
)
def test_a_wrong_call_exits_2_with_a_message_and_loses_nothing(write, cli, words, message):
    write("s.toml", MIXED)
    write("summary.md", "My own notes")
    done = cli("check", *words)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert message in done.stderr
    assert Path("summary.md").read_text() == "My own notes"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True, check=False).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGINT, "1"), (signal.SIGTERM, "2"), (signal.SIGKILL, "2")])
def test_an_interrupted_run_keeps_its_finished_checks_and_leaves_no_process(write, tmp_path, stop, jobs):
    suite = """
        [[check]]
        name = "quick"
        r_code = "1"
        python_code = "1"
        [[check]]
        name = "endless"
        r_code = "{cat(Sys.getpid(), file = path); Sys.sleep(600)}"
        python_code = "1"
    """
    pid = tmp_path / "pid"
    write("s.toml", f"{suite}r_args.path = {json.dumps(str(pid))}")
    with subprocess.Popen([sys.executable, "-m", "bayesparity", "check", "s.toml", "--jobs", jobs]) as run:
        wait_until(lambda: pid.exists() and pid.read_text() and checks_in("reports")["quick"]["verdict"] == "pass")
        run.send_signal(stop)
    assert run.returncode != 0
    assert [check["verdict"] for check in checks_in("reports").values()] == ["pass", "error"]
    wait_until(lambda: not is_running(pid.read_text()))


def test_a_killed_job_costs_only_its_own_check(write, cli):
    # The port's parent is its host, whose parent is the job that runs the check.
    write(
        "port.py",
        """
        import os, subprocess
        def kill_job():
            os.kill(int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(os.getppid())])), 9)
        """,
    )
    checks = ['python_code = "1"', 'python = "port.py:kill_job"', 'python_code = "1"']
    write("s.toml", "".join(f'[[check]]\nr_code = "1"\n{line}\n' for line in checks))
    assert cli("check", "s.toml", "--jobs", "2").returncode == 2
    assert [check["verdict"] for check in checks_in("reports").values()] == ["pass", "error", "pass"]


@pytest.mark.parametrize("module", ["bayesparity", "bayesparity.cli", "bayesparity.pytest_plugin"])
def test_entry_points_import_nothing_heavy(module):
    code = f"import sys, {module}; print(*{{'numpy', 'pandas', 'pydantic', 'hypothesis'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize("spread", [[], ["-n", "2"]], ids=["plain", "xdist"])
def test_pytest_collects_one_test_a_check_and_writes_the_report(write, spread):
    write("ports.parity.toml", MIXED)
    command = [sys.executable, "-m", "pytest", "-q", "--parity-report", "out", *spread]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "2 failed, 1 passed" in done.stdout
    assert "reciprocal" in done.stdout
    assert [check["verdict"] for check in checks_in("out").values()] == ["pass", "fail", "fail"]
