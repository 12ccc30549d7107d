"""A censored Weibull model of wind speeds, by random-walk Metropolis."""

import numpy as np
import pandas as pd
from scipy import special

GAUGE_LIMIT, GALE = 14.0, 17.0
PRIOR_MEAN, PRIOR_SD = np.array([0.5, 2.0]), np.array([0.4, 1.0])

rng = np.random.default_rng(5)
speeds = pd.read_csv("data.csv")["knots"].to_numpy() * 0.5144
speeds = speeds[speeds > 0]
exact = speeds[speeds < GAUGE_LIMIT]
n_censored = len(speeds) - len(exact)


def target(point):
    shape, scale = np.exp(point)
    z = exact / scale
    density = np.sum(np.log(shape / scale) + (shape - 1) * np.log(z) - z**shape)
    tail = -n_censored * (GAUGE_LIMIT / scale) ** shape
    prior = -0.5 * np.sum(((point - PRIOR_MEAN) / PRIOR_SD) ** 2)
    return density + tail + prior


def metropolis(state, jumps, length):
    height = target(state)
    path, moves = np.empty((length, 2)), 0
    for i in range(length):
        candidate = rng.normal(state, jumps)
        new_height = target(candidate)
        if np.log(rng.random()) < new_height - height:
            state, height = candidate, new_height
            moves += 1
        path[i] = state
    return path, moves / length


start = np.log([2.0, np.median(speeds)])
samples, accept_rate = metropolis(start, np.array([0.18, 0.1]), 200)
shape_draws, scale_draws = np.exp(samples[41::2]).T

mean_speed = np.mean(scale_draws * special.gamma(1 + 1 / shape_draws))
p_gale = np.exp(-((GALE / scale_draws) ** shape_draws)).mean()
