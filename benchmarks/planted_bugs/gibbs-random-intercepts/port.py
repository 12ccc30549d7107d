"""A one-way random-effects model of crop yields, by Gibbs sampling."""

import numpy as np
import pandas as pd

PRIOR_MEAN, PRIOR_VAR = 6.0, 25.0


def draw_variance(rng, shape, rate, deviations):
    post_shape = shape + deviations.size / 2
    post_rate = rate + np.sum(deviations**2) / 2
    return 1 / rng.gamma(post_shape, 1 / post_rate)


def sample_yields(plots, n_iter=150, burn=30):
    rng = np.random.default_rng(8)
    harvested = plots[plots["yield"].notna()]
    values = harvested["yield"].to_numpy()
    codes, farms = pd.factorize(harvested["farm"], sort=True)
    sizes = np.bincount(codes)
    totals = np.bincount(codes, weights=values)

    effects = totals / sizes
    grand = effects.mean()
    between = effects.var(ddof=1)
    within = values.var(ddof=1)
    grand_draws, icc_draws, effect_draws = [], [], []

    for step in range(n_iter):
        precision = sizes / within + 1 / between
        centre = (totals / within + grand / between) / precision
        effects[:] = rng.normal(centre, precision**-0.5)

        grand_prec = len(farms) / between + 1 / PRIOR_VAR
        grand_centre = (effects.sum() / between + PRIOR_MEAN / PRIOR_VAR) / grand_prec
        grand = rng.normal(grand_centre, 1 / np.sqrt(grand_prec))

        between = draw_variance(rng, 1.0, 0.5, effects - grand)
        within = draw_variance(rng, 2.0, 1.0, values - effects[codes])

        if step >= burn:
            grand_draws.append(grand)
            icc_draws.append(between / (between + within))
            effect_draws.append(effects.copy())

    return {
        "mu": np.array(grand_draws),
        "icc": np.array(icc_draws),
        "farm_means": np.mean(effect_draws, axis=0),
    }
