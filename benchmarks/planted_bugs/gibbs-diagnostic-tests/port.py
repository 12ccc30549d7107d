"""Prevalence from two imperfect tests, by Gibbs sampling of the latent disease counts."""

import numpy as np
import pandas as pd

PATTERNS = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])
# A row for each test: prior counts of right and of wrong results
SENS_PRIOR = np.array([[16, 4], [6, 4]])
SPEC_PRIOR = np.array([[17, 3], [38, 2]])
ITERATIONS, WARMUP = 160, 20

np.random.seed(12)
results = pd.read_csv("data.csv")[["elisa", "culture"]].dropna().to_numpy()
cell_counts = np.array([(results == row).all(axis=1).sum() for row in PATTERNS])


def pattern_probability(positive_rate):
    return np.where(PATTERNS == 1, positive_rate, 1 - positive_rate).prod(axis=1)


share, sens, spec = 0.3, np.array([0.8, 0.6]), np.array([0.85, 0.95])
share_chain = np.zeros(ITERATIONS)
sens_chain = np.zeros((ITERATIONS, 2))
spec_chain = np.zeros((ITERATIONS, 2))

for it in range(ITERATIONS):
    if_infected = share * pattern_probability(sens)
    if_healthy = (1 - share) * pattern_probability(1 - spec)
    infected = np.random.binomial(cell_counts, if_infected / (if_infected + if_healthy))
    healthy = cell_counts - infected

    share = np.random.beta(1 + infected.sum(), 1 + healthy.sum())
    hits, misses = infected @ PATTERNS, infected @ (1 - PATTERNS)
    sens = np.random.beta(SENS_PRIOR[:, 0] + hits, SENS_PRIOR[:, 1] + misses)
    clears, alarms = healthy @ (1 - PATTERNS), healthy @ PATTERNS
    spec = np.random.beta(SPEC_PRIOR[:, 0] + clears, SPEC_PRIOR[:, 1] + alarms)
    share_chain[it], sens_chain[it], spec_chain[it] = share, sens, spec

prevalence = share_chain[WARMUP:]
sens_mean = sens_chain[WARMUP:].mean(axis=0)
spec_mean = spec_chain[WARMUP:].mean(axis=0)
detected = prevalence * sens_chain[WARMUP:, 0]
false_alarm = (1 - prevalence) * (1 - spec_chain[WARMUP:, 0])
ppv_interval = np.percentile(detected / (detected + false_alarm), [5, 95])
