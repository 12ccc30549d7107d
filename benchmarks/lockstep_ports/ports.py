"""A direct port of each sampler in samplers.R. The mutation benchmark mutates these."""

import numpy as np
from scipy.special import ndtr, ndtri


def hierarchical(y, group, n_iter, rng):
    index = group.astype(int) - 1
    J = index.max() + 1
    sizes, sums = np.bincount(index), np.bincount(index, y)
    mu = np.mean(sums / sizes)
    sigma2, tau2 = 1.5, 1.5
    out = {"theta": [], "mu": [], "sigma2": [], "tau2": []}
    for _ in range(n_iter):
        v = 1 / (sizes / sigma2 + 1 / tau2)
        theta = rng.normal(v * (sums / sigma2 + mu / tau2), np.sqrt(v))
        v = 1 / (J / tau2 + 1 / 25)
        mu = rng.normal(v * (theta.sum() / tau2 + 3 / 25), np.sqrt(v))
        sigma2 = 1 / rng.gamma(2 + len(y) / 2, 1 / (3 + np.sum((y - theta[index]) ** 2) / 2))
        tau2 = 1 / rng.gamma(1.5 + J / 2, 1 / (4 + np.sum((theta - mu) ** 2) / 2))
        for name, value in zip(out, (theta, mu, sigma2, tau2), strict=True):
            out[name].append(value)
    return out


def probit(x, success, n_iter, rng):
    X = np.column_stack([np.ones(len(x)), x])
    V = np.linalg.inv(X.T @ X + np.eye(2) / 10)
    beta, draws = np.array([0.1, -0.2]), []
    for _ in range(n_iter):
        eta = X @ beta
        cut = ndtr(-eta)
        z = eta + ndtri(rng.uniform(np.where(success == 1, cut, 0), np.where(success == 1, 1, cut)))
        beta = rng.multivariate_normal(V @ X.T @ z, V)
        draws.append(beta)
    return draws


def mixture(y, n_iter, rng):
    mu, weights, sigma2 = np.array([-1.0, 2.0, 5.0]), np.array([0.2, 0.5, 0.3]), 2.0
    out = {"mu": [], "weights": [], "sigma2": []}
    for _ in range(n_iter):
        chances = weights * np.exp(-((y[:, None] - mu) ** 2) / (2 * sigma2))
        label = np.array([rng.choice(3, p=row / row.sum()) for row in chances])
        counts, sums = np.bincount(label, minlength=3), np.bincount(label, y, minlength=3)
        weights = rng.dirichlet(2 + counts)
        v = 1 / (counts / sigma2 + 1 / 9)
        mu = rng.normal(v * (sums / sigma2 + 2 / 9), np.sqrt(v))
        sigma2 = 1 / rng.gamma(3 + len(y) / 2, 1 / (2 + np.sum((y - mu[label]) ** 2) / 2))
        for name, value in zip(out, (mu, weights, sigma2), strict=True):
            out[name].append(value)
    return out


def metropolis(x, success, n_iter, rng):
    def log_posterior(a, b):
        eta = a + b * x
        return np.sum(success * eta - np.log(1 + np.exp(eta))) - 0.5 * ((a - 0.5) / 2) ** 2 - 0.5 * ((b - 1) / 3) ** 2

    current, draws = np.array([0.2, 0.4]), []
    for _ in range(n_iter):
        proposal = rng.normal(current, [0.6, 0.8])
        ratio = log_posterior(proposal[0], proposal[1]) - log_posterior(current[0], current[1])
        if np.log(rng.uniform(0, 1)) < ratio:
            current = proposal
        draws.append(current)
    return draws
