"""Gaussian process regression of soil moisture along a transect."""

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

position, moisture, probes = np.loadtxt("data.csv", delimiter=",", skiprows=1, unpack=True)
signal_var = 4.0**2
nugget = np.diag(1.5**2 / probes)
baseline = moisture.mean()
target = moisture - baseline


def kernel(left, right, length):
    scaled = np.sqrt(3) * np.abs(left[:, None] - right) / length
    return signal_var * (1 + scaled) * np.exp(-scaled)


def factor(length):
    return np.linalg.cholesky(kernel(position, position, length) + nugget)


candidates = np.arange(5, 45, 5)
log_ml = np.zeros(len(candidates))
for i, length in enumerate(candidates):
    L = factor(length)
    quadratic = target @ cho_solve((L, True), target)
    log_det = 2 * np.log(np.diag(L)).sum()
    log_ml[i] = -0.5 * (quadratic + log_det + len(target) * np.log(2 * np.pi))
best_range = candidates[np.argmax(log_ml)]

root = factor(best_range)
dual = cho_solve((root, True), target)
sites = np.linspace(0, 100, 11)
cross = kernel(position, sites, best_range)
pred_mean = cross.T @ dual + baseline
whitened = solve_triangular(root, cross, lower=True)
pred_sd = np.sqrt(signal_var - (whitened**2).sum(axis=0))

inverse = cho_solve((root, True), np.eye(len(target)))
held_out = dual / np.diag(inverse)
loo_rmse = np.sqrt(np.mean(held_out**2))
