"""Time, and peak memory on top of the data, for regressions at ten times the speed benchmarks' sizes and more."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from regression_peers import SIZES, regression_data

from bayesparity.models.regression import gibbs, regress
from bayesparity.stats.summary import summarise


def cost(work: str, call: Callable[[], object], data_bytes: int) -> dict:
    """Tracing slows the work, so memory has a run of its own. That run also loads the compiled code."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    start = time.perf_counter()
    call()
    return {"work": work, "seconds": time.perf_counter() - start, "peak_mb": peak / 1e6, "data_mb": data_bytes / 1e6}


def measure() -> list[dict]:
    regress("y ~ x", {"x": [1, 2, 3], "y": [1, 3, 2]})
    results = []
    for rows, columns, draws in [*((10 * n, p, 10 * draws) for n, p, draws in SIZES), (10_000_000, 10, 9_000)]:
        X, y = regression_data(rows, columns)
        work = f"Gibbs, n = {rows:,}, p = {columns}, {draws:,} draws"
        results.append(cost(work, partial(gibbs, X, y, draws=draws, rng=1), X.nbytes + y.nbytes))

    y[::1000] = np.nan
    frame = pd.DataFrame({"y": y} | {f"x{column}": X[:, column] for column in range(1, columns)}, copy=False)
    work = f"regress on a data frame of {rows:,} × {columns}, with missing rows"
    results.append(cost(work, partial(regress, "y ~ .", frame, rng=1), int(frame.memory_usage().sum())))

    chains = np.random.default_rng(1).standard_normal((2_000, 4, 2_500))
    work = "summaries with diagnostics, 2,000 quantities of 4 × 2,500 draws"
    results.append(cost(work, partial(summarise, chains, list(map(str, range(len(chains))))), chains.nbytes))
    return results


if __name__ == "__main__":
    for row in measure():
        print(f"{row['work']}: {row['seconds']:.2f} s, {row['peak_mb']:.0f} MB on top of {row['data_mb']:.0f} MB")
