"""Recording and replay against the two plain runs. The target is a ratio of at least 1/5."""

import runpy
import tempfile
import time
from pathlib import Path

import pandas as pd

from bayesparity.core.side import Call, Setup, Side, Target
from bayesparity.instruments.tape.plan import PlaybackSettings
from bayesparity.instruments.tape.player import Player
from bayesparity.instruments.tape.recorder import Recorder
from bayesparity.workers.live import LiveSide

SAMPLES = Path(__file__).parents[1] / "examples/sample-ports"
PORTS = Path(__file__).parent / "lockstep_ports"
REPEATS = 3
BARE_R = """
walk <- function(n_iter) {
  x <- numeric(n_iter)
  now <- 0
  for (i in seq_len(n_iter)) {
    new <- rnorm(1, now, 2)
    if (log(runif(1)) < (now^2 - new^2) / 2) now <- new
    x[i] <- now
  }
  x
}
"""
BARE_PYTHON = """
import numpy as np

def walk(n_iter, rng):
    x, now = np.empty(n_iter), 0.0
    for i in range(n_iter):
        new = rng.normal(now, 2)
        if np.log(rng.uniform()) < (now**2 - new**2) / 2:
            now = new
        x[i] = now
    return x
"""


def fastest(side: Side, call: Call) -> tuple[float, object]:
    """The best of several calls, with the tape's passage between processes counted."""
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        (answer,) = side.run([call])
        times.append(time.perf_counter() - started)
        assert answer.value is not None, answer.error
    return min(times), next(iter(answer.evidence.values()), None)


def compare(work: str, r: tuple[Path, str], python: tuple[Path, str], args: dict) -> dict:
    with (
        LiveSide(Setup("R", Target("r", r[0].parent, r[0], function=r[1]), args)) as reference,
        LiveSide(Setup("Python", Target("python", python[0].parent, python[0], function=python[1]), args)) as port,
    ):
        plain = fastest(reference, Call())[0] + fastest(port, Call())[0]
        recording, tape = fastest(reference.variant(instruments=(Recorder(),)), Call())
        replay, log = fastest(
            port.variant(instruments=(Player(),)), Call(payloads={Player.name: PlaybackSettings(tape)})
        )
    assert not log.mismatches and not log.fillers
    return {
        "work": f"lockstep recording and replay, {work}",
        "peer": "the two plain runs",
        "ours_seconds": recording + replay,
        "peer_seconds": plain,
        "target": 0.2,
    }


def measure() -> list[dict]:
    data = pd.read_csv(SAMPLES / "data.csv")
    args = {"x": data["x"].to_numpy(float), "y": data["y"].to_numpy(), "n_iter": 10_000}
    rows = [compare("regression", (SAMPLES / "reference.R", "gibbs"), (SAMPLES / "ports.py", "faithful"), args)]
    for name, args in runpy.run_path(str(PORTS / "inputs.py"))["arguments"](2000).items():
        rows.append(compare(name, (PORTS / "samplers.R", name), (PORTS / "ports.py", name), args))
    with tempfile.TemporaryDirectory() as folder:
        r, python = Path(folder, "walk.R"), Path(folder, "walk.py")
        r.write_text(BARE_R)
        python.write_text(BARE_PYTHON)
        rows.append(compare("a loop that does little but draw", (r, "walk"), (python, "walk"), {"n_iter": 50_000}))
    return rows


if __name__ == "__main__":
    for row in measure():
        ratio = row["ours_seconds"] / row["peer_seconds"]
        print(f"{row['work']}: {ratio:.1f}x {row['peer']} ({row['peer_seconds']:.2f} s)")
