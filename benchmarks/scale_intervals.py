"""Time and peak memory for ten million verified Beta intervals."""

import time
import tracemalloc

import numpy as np

from bayesparity.models.conjugate import BetaBinomial
from bayesparity.stats.quantiles import COMPILE_FROM

POSTERIORS = 10_000_000


def measure() -> list[dict]:
    rng = np.random.default_rng(1)
    trials = rng.integers(10, 1_000, POSTERIORS)
    successes = rng.binomial(trials, rng.random(POSTERIORS))
    prior = BetaBinomial(1, 1)
    prior.update(successes[:COMPILE_FROM], trials[:COMPILE_FROM]).interval()
    start = time.process_time()
    prior.update(successes, trials).interval()
    seconds = time.process_time() - start
    # Tracing slows the work, so memory has a run of its own.
    tracemalloc.start()
    prior.update(successes, trials).interval()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    work, data = "ten million verified Beta intervals", trials.nbytes + successes.nbytes
    return [{"work": work, "seconds": seconds, "peak_mb": peak / 1e6, "data_mb": data / 1e6}]


if __name__ == "__main__":
    for row in measure():
        print(
            f"{row['work']}: {row['seconds']:.1f} s, {row['peak_mb']:.0f} MB on top of {row['data_mb']:.0f} MB of data"
        )
