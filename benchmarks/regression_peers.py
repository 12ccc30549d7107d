"""What the regression benchmarks share: their data, and timing a call on each side by the clock."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bayesparity.stats.diagnostics import ess_bulk

SIZES = [(30, 2, 200_000), (1_000, 10, 50_000), (100_000, 50, 2_000)]
REPEATS = 5
# A call that takes longer than this is timed once.
REPEAT_UNDER_SECONDS = 1.5

R_TIMER = """
invisible(suppressMessages(loadNamespace("{package}")))
input <- array(readBin("input", "double", {size}), c({shape}))
{prepare}
set.seed(1)
seconds <- NULL
while (length(seconds) < {repeats} && sum(seconds) < {repeat_under}) {{
  capture.output(seconds <- c(seconds, system.time(result <- {call})[["elapsed"]]))
}}
writeBin(c(median(seconds), as.vector({extract})), "output")
"""


def regression_data(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(1)
    X = rng.standard_normal((rows, columns))
    X[:, 0] = 1
    return X, X @ rng.standard_normal(columns) + rng.standard_normal(rows)


def time_python(call: Callable[[], object]) -> tuple[float, object]:
    """The median time, after a first call that loads the compiled code, and a result."""
    result, seconds = call(), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def time_r(
    package: str, data: np.ndarray, prepare: str, call: str, extract: str, limit: float | None = None
) -> tuple[float, np.ndarray]:
    """The median time of `call`, with R started, the package loaded and the data in `input`, and `extract` of it."""
    script = R_TIMER.format(
        package=package,
        size=data.size,
        shape=", ".join(map(str, data.shape)),
        prepare=prepare,
        repeats=REPEATS,
        repeat_under=REPEAT_UNDER_SECONDS,
        call=call,
        extract=extract,
    )
    with tempfile.TemporaryDirectory() as folder:
        data.T.tofile(Path(folder, "input"))
        subprocess.run(["Rscript", "-"], input=script, text=True, cwd=folder, check=True, timeout=limit)
        numbers = np.fromfile(Path(folder, "output"))
    return float(numbers[0]), numbers[1:]


def time_r_sampler(
    package: str, X: np.ndarray, y: np.ndarray, call: str, extract: str, limit: float | None = None
) -> tuple[float, np.ndarray]:
    """`call` sees X, y and k. The draws come back with a row for each coefficient, and then one for σ²."""
    prepare = "y <- input[, 1]; X <- input[, -1]; k <- ncol(X)"
    seconds, draws = time_r(package, np.column_stack([y, X]), prepare, call, extract, limit)
    return seconds, draws.reshape(X.shape[1] + 1, -1)


def per_thousand_effective(seconds: float, draws: np.ndarray) -> float:
    """For the worst mixing of the quantities, which are the rows of `draws`."""
    return 1000 * seconds / float(ess_bulk(draws[:, None, :]).min())


def show(rows: list[dict]) -> None:
    for row in rows:
        print(
            f"{row['work']}: {row['ours_seconds']:.3g} s, {row['peer']} {row['peer_seconds']:.3g} s, "
            f"{row['peer_seconds'] / row['ours_seconds']:.1f}x"
            + (f" (target {row['target']}x)" if row["target"] else "")
        )
