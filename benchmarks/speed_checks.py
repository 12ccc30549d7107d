"""What checking costs beyond the user's own code, through the API, the command line and pytest."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bayesparity as bp

SAMPLES = Path(__file__).parents[1] / "examples" / "sample-ports"
COMMAND = str(Path(sys.executable).with_name("bayesparity"))
CASES = 2000
POSTERIOR_MEAN = "(a + k) / (a + b + n)"


def best_of(count, *command, folder=None):
    times = []
    for _ in range(count):
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, capture_output=True, check=False)
        times.append(time.perf_counter() - started)
    return min(times)


def row(work, peer, ours, theirs, target):
    return {"work": work, "peer": peer, "ours_seconds": ours, "peer_seconds": theirs, "target": target}


def generated_case():
    generate = {"n": {"int": [0, 10**6]}, "k": {"int": [0, "n"]}, "a": {"float": [0.1, 50]}, "b": {"float": [0.1, 50]}}
    keys = {"r_code": POSTERIOR_MEAN, "python_code": POSTERIOR_MEAN, "generate": generate}
    bp.assert_parity(**keys, examples=5)
    result = bp.assert_parity(**keys, examples=CASES)
    peer = best_of(10, "Rscript", "-e", f"n <- 20; k <- 5; a <- b <- 1; cat({POSTERIOR_MEAN})")
    return row("one generated values case", "an Rscript call", result.seconds / result.counts["examples"], peer, 100)


def overhead(port, iterations, kind="distribution"):
    args = {name: {"file": str(SAMPLES / "data.csv"), "column": name} for name in "xy"} | {"n_iter": iterations}
    sides = f"{SAMPLES}/reference.R:gibbs", f"{SAMPLES}/ports.py:{port}"
    bp.check(*sides, args=args | {"n_iter": 200}, kind=kind, runs=12)
    results = [bp.assert_parity(*sides, args=args, kind=kind) for _ in range(5 if iterations < 10_000 else 1)]
    result = sorted(results, key=lambda one: one.seconds / one.side_seconds)[len(results) // 2]
    work = f"check of {port}, {iterations:,} iterations a run, {kind or 'no kind given'}"
    return row(work, "time inside the two samplers", result.seconds, result.side_seconds, 1 / 1.25)


def help_text():
    ours, peer = best_of(9, COMMAND, "--help"), best_of(9, sys.executable, "-c", "import scipy.stats")
    return row("bayesparity --help", "import scipy.stats", ours, peer, 2)


def unrelated_pytest():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_other.py").write_text("def test_other():\n    assert True\n")
        pytest = [sys.executable, "-m", "pytest"]
        pairs = [
            [best_of(1, *pytest, *off, folder=folder) for off in ([], ["-p", "no:bayesparity"])] for _ in range(12)
        ]
    ours, peer = map(min, zip(*pairs, strict=True))
    return row("an unrelated pytest run", "the same without the plugin", ours, peer, peer / (peer + 0.02))


def measure():
    samplers = [
        overhead("faithful", 5000),
        overhead("direct", 5000),
        overhead("direct", 5000, None),
        overhead("faithful", 50_000),
    ]
    return [generated_case(), *samplers, help_text(), unrelated_pytest()]


if __name__ == "__main__":
    print(*measure(), sep="\n")
