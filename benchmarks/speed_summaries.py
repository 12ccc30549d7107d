"""Summaries with diagnostics against posterior::summarise_draws.

R computes its default columns, which are fewer than ours: it leaves out the two Monte Carlo errors.
"""

import numpy as np
from regression_peers import show, time_python, time_r
from scipy import signal

from bayesparity.stats.summary import summarise

QUANTITIES, CHAINS, DRAWS = 200, 4, 2_500


def measure() -> list[dict]:
    noise = np.random.default_rng(1).standard_normal((QUANTITIES, CHAINS, DRAWS))
    draws = signal.lfilter([1], [1, -0.5], noise)
    seconds, table = time_python(lambda: summarise(draws, [f"theta[{index}]" for index in range(QUANTITIES)]))
    prepare, call = "draws <- posterior::as_draws_array(input)", "posterior::summarise_draws(draws)"
    peer_seconds, peer_ess = time_r("posterior", draws.T, prepare, call, "as.numeric(result$ess_bulk)")
    np.testing.assert_allclose(table["ess_bulk"], peer_ess, rtol=1e-9)
    work = f"summaries with diagnostics, {QUANTITIES} quantities of {CHAINS} × {DRAWS:,} draws"
    return [
        {"work": work, "peer": "summarise_draws", "ours_seconds": seconds, "peer_seconds": peer_seconds, "target": 3}
    ]


if __name__ == "__main__":
    show(measure())
