"""Independent posterior draws against LearnBayes::blinreg: seconds for 1,000 draws, with set-up counted."""

from functools import partial

import numpy as np
from regression_peers import SIZES, regression_data, show, time_python, time_r_sampler

from bayesparity.models.regression import exact_posterior


def exact_draws(X: np.ndarray, y: np.ndarray, draws: int) -> tuple[np.ndarray, np.ndarray]:
    return exact_posterior(X, y).sample(draws, rng=1)


def measure() -> list[dict]:
    results = []
    for rows, columns, draws in SIZES:
        X, y = regression_data(rows, columns)
        seconds, (_, sigma2) = time_python(partial(exact_draws, X, y, draws))
        call = f"LearnBayes::blinreg(y, X, {draws})"
        peer_seconds, peer_draws = time_r_sampler("LearnBayes", X, y, call, "c(result$beta, result$sigma^2)")
        np.testing.assert_allclose(sigma2.mean(), peer_draws[-1].mean(), rtol=0.01)
        results.append(
            {
                "work": f"exact posterior draws, n = {rows:,}, p = {columns}, {draws:,} draws",
                "peer": "blinreg",
                "ours_seconds": 1000 * seconds / draws,
                "peer_seconds": 1000 * peer_seconds / draws,
                "target": 2,
            }
        )
    return results


if __name__ == "__main__":
    show(measure())
