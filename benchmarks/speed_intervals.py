"""A million verified Beta intervals against R's qbeta on the same posteriors, in CPU time."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from bayesparity.models.conjugate import BetaBinomial

POSTERIORS = 1_000_000
REPEATS = 3
R_CODE = """
arguments <- commandArgs(TRUE)
shapes <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), ncol = 2)
a <- shapes[, 1]
b <- shapes[, 2]
seconds <- system.time(limits <- c(qbeta(0.025, a, b), qbeta(0.975, a, b)))
writeBin(c(sum(seconds[1:2]), limits), arguments[2])
"""


def time_r(posterior: BetaBinomial) -> tuple[float, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        shapes, answer = Path(folder, "shapes"), Path(folder, "answer")
        np.concatenate([posterior.alpha, posterior.beta]).tofile(shapes)
        subprocess.run(["Rscript", "-e", R_CODE.strip().replace("\n", "; "), shapes, answer], check=True)
        numbers = np.fromfile(answer)
    return float(numbers[0]), numbers[1:]


def measure() -> list[dict]:
    rng = np.random.default_rng(1)
    rows = []
    for most_trials in (50, 1_000, 1_000_000):
        trials = rng.integers(10, most_trials, POSTERIORS, endpoint=True)
        successes = rng.binomial(trials, rng.random(POSTERIORS))
        ours, peer = [], []
        for _ in range(REPEATS):  # The best of these leaves out loading the compiled code.
            start = time.process_time()
            posterior = BetaBinomial(1, 1).update(successes, trials)
            limits = posterior.interval(0.95)
            ours.append(time.process_time() - start)
            seconds, r_limits = time_r(posterior)
            peer.append(seconds)
        np.testing.assert_allclose(np.concatenate(limits), r_limits, rtol=1e-11)
        work = f"a million verified Beta intervals, up to {most_trials:,} trials each"
        rows.append({"work": work, "peer": "qbeta", "ours_seconds": min(ours), "peer_seconds": min(peer), "target": 2})
    return rows


if __name__ == "__main__":
    for row in measure():
        ours, peer = row["ours_seconds"], row["peer_seconds"]
        print(f"{row['work']}: {ours:.2f} s against {peer:.2f} s, {peer / ours:.1f}x (target {row['target']}x)")
