"""Time and memory of a whole lockstep check as the tape grows to 10 million variates. Memory is read from Linux."""

import re
import tempfile
import time
from pathlib import Path

from bayesparity.checks import lockstep
from bayesparity.core.check import Context, Sides
from bayesparity.core.side import Setup, Target
from bayesparity.report.sentences import worded
from bayesparity.workers.hosts import host_for
from bayesparity.workers.live import LiveSide

PER_STEP = 1000
R = """
f <- function(steps, width) {
  x <- numeric(steps + 1)
  for (i in seq_len(steps)) x[i + 1] <- mean(rnorm(width - 1, x[i] / 2, 1 / sqrt(rgamma(1, 5, 5))))
  x
}
"""
PYTHON = """
def f(steps, width, rng):
    x = [0.0]
    for _ in range(steps):
        x.append(rng.normal(x[-1] / 2, rng.gamma(5, 0.2) ** -0.5, width - 1).mean())
    return x
"""


def largest_peak_mb() -> float:
    """Of this process and the workers that are running."""
    hosts = [host_for(language).process.pid for language in ("r", "python")]
    workers = [pid for host in hosts for pid in Path(f"/proc/{host}/task/{host}/children").read_text().split()]
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in ("self", *workers))
    return max(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) for status in statuses) / 1024


def measure() -> list[dict]:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "f.R").write_text(R)
        (folder / "f.py").write_text(PYTHON)
        for variates in (100_000, 1_000_000, 10_000_000):
            args = {"steps": variates // PER_STEP, "width": PER_STEP}
            with (
                LiveSide(Setup("R", Target("r", folder, folder / "f.R", function="f"), args)) as reference,
                LiveSide(Setup("Python", Target("python", folder, folder / "f.py", function="f"), args)) as port,
            ):
                reference.describe(), port.describe()
                started = time.perf_counter()
                result = worded(lockstep.check(Sides(reference, port), lockstep.Options(), Context()))
                seconds = time.perf_counter() - started
                assert result.verdict == "pass" and result.counts["variates"] == variates, result.summary
                work = f"lockstep check on a tape of {variates:,} variates"
                rows.append(
                    {"work": work, "seconds": seconds, "peak_mb": largest_peak_mb(), "data_mb": 8e-6 * variates}
                )
    return rows


if __name__ == "__main__":
    for row in measure():
        print(f"{row['work']}: {row['seconds']:.1f} s, {row['peak_mb']:.0f} MB")
