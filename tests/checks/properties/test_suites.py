"""Both kinds from a suite file: scripts, expressions and recorded R."""

import shutil
import subprocess
import sys

import pytest

import bayesparity as bp

SUITE = """
[[check]]
name = "pieces"
kind = "sequential"
r = "reference.R:update_from_mean"
args = { shape = 2, rate = 1 }
generate.y = { int = [0, 20], length = [0, 12] }
examples = 30

[[check]]
name = "fit in R"
kind = "calibration"
r = "reference.R:fit_line"
simulate = "samplers.py:simulate"
vectorised = ["simulate"]
resolution = 0.2
replicates = 600

[[check]]
name = "simulator in R"
kind = "calibration"
python = "port.py:fit"
simulate = "reference.R:simulate_counts"
args.n = 4
resolution = 0.2
replicates = 600
"""
PORT = "def fit(y, rng):\n    return rng.gamma(3 + y.sum(), 1 / (2 + len(y)), 99)\n"


def verdicts(run):
    return [check.verdict for check in run.checks]


def test_a_recording_is_small_and_gives_the_same_verdicts(tmp_path):
    for name in ("reference.R", "samplers.py"):
        shutil.copy(name, tmp_path)
    suite, port = tmp_path / "suite.toml", tmp_path / "port.py"
    suite.write_text(SUITE)
    port.write_text(PORT)
    before = set(tmp_path.rglob("*"))
    subprocess.run([sys.executable, "-m", "bayesparity", "record", suite], capture_output=True, check=False)
    assert 0 < sum(path.stat().st_size for path in set(tmp_path.rglob("*")) - before if path.is_file()) < 40_000
    replayed = bp.check_suite(suite, r_mode="recorded")
    assert verdicts(replayed) == ["fail", "pass", "pass"]
    assert "numeric(0)" in replayed.checks[0].findings[0].calls[1]
    assert replayed.checks[1].estimates == bp.check_suite(suite, select="fit in R").checks[0].estimates
    port.write_text(PORT.replace("3 +", "5 +"))
    assert verdicts(bp.check_suite(suite, r_mode="recorded", seed=7)) == ["fail", "pass", "fail"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("fit.R", "set.seed(1)\ny <- c(1, 2)\nrate <- rgamma(99, 3 + sum(y), 2 + length(y))\n"),
        ("fit.py", "import numpy as np\nnp.random.seed(1)\ny = [1]\nrate = np.random.gamma(3 + sum(y), 1 / 6, 99)\n"),
    ],
)
def test_a_script_that_seeds_itself_as_the_fit(calibrate, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    side = {"r" if name.endswith("R") else "python": str(tmp_path / name), "outputs": ["rate"]}
    assert calibrate(**side, simulate="reference.R:simulate_counts", args={"n": 4}, resolution=0.2).verdict == "pass"


def test_an_expression_that_assigns_the_parameter_is_not_given_the_truth(calibrate):
    code = "rate <- rgamma(99, 3 + sum(y), 2 + length(y)); list(rate = rate)"
    assert calibrate(r_code=code, simulate="reference.R:simulate_counts", args={"n": 4}, resolution=0.2)


def test_a_script_as_the_update(in_pieces, tmp_path):
    (tmp_path / "update.R").write_text("a <- 1\ny <- c(1, 2)\na_new <- a + sum(y)\nhalf <- a_new / 2\n")
    keys = {"outputs": ["a_new", "half"], "state": {"a": "a_new"}, "examples": 20}
    assert in_pieces(r=str(tmp_path / "update.R"), generate={"y": {"int": [0, 9], "length": [0, 5]}}, **keys)
