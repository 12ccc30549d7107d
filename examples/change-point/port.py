"""Gibbs sampler for a Poisson change point."""

import numpy as np


def change_point(y, rng, n_iter=2000, burn_in=100):
    n = len(y)
    years = np.arange(1, n)
    so_far = np.cumsum(y)[:-1]
    draws = np.empty((n_iter, 3))
    j = n // 2
    for i in range(n_iter):
        before = rng.gamma(1 + so_far[j], 1 / (1 + years[j]))
        after = rng.gamma(1 + y.sum() - so_far[j], 1 / (1 + n - years[j]))
        log_p = (after - before) * years + so_far * np.log(before / after)
        j = np.argmax(log_p + rng.gumbel(size=n - 1))  # picks j with probability proportional to exp(log_p[j])
        draws[i] = before, after, j
    return dict(zip(["before", "after", "k"], draws[burn_in:].T, strict=True))
