"""A conjugate straight-line regression and its samplers, with faults to plant. All are vectorised over replicates.

sigma2 ~ Inv-Gamma(3, 2), beta | sigma2 ~ Normal(0, sigma2 I), and x is not centred, so the coefficients correlate.
"""

import numpy as np

X = np.column_stack([np.ones(8), np.linspace(1, 3, 8)])
SHAPE, SCALE = 3.0, 2.0
COVARIANCE = np.linalg.inv(X.T @ X + np.eye(2))


def simulate(replicates, rng):
    sigma2 = SCALE / rng.gamma(SHAPE, size=replicates)
    beta = np.sqrt(sigma2)[:, None] * rng.normal(size=(replicates, 2))
    return {"beta": beta, "sigma2": sigma2, **simulate_data(beta, sigma2, rng)}


def simulate_data(beta, sigma2, rng):
    return {"y": beta @ X.T + np.sqrt(sigma2)[:, None] * rng.normal(size=(len(beta), len(X)))}


def simulate_fixed(replicates, rng):
    beta, sigma2 = np.tile([20.0, -3.0], (replicates, 1)), np.full(replicates, 0.5)
    return {"beta": beta, "sigma2": sigma2, **simulate_data(beta, sigma2, rng)}


def log_likelihood(beta, sigma2, y):
    return -((y - beta @ X.T) ** 2 / sigma2[:, None] + np.log(sigma2)[:, None]) / 2


def fit(y, rng, fault="", size=0.9, draws=199, autocorrelation=0.0):
    mean, covariance = y @ X @ COVARIANCE, COVARIANCE
    shape, scale = SHAPE + len(X) / 2, SCALE + (y * (y - mean @ X.T)).sum(axis=1) / 2
    if fault == "ignores data":
        mean, covariance, shape, scale = 0 * mean, np.eye(2), SHAPE, np.full(len(y), SCALE)
    if fault == "wrong shape":
        shape += 0.5
    sigma2 = scale[:, None] / rng.gamma(shape, size=(len(y), draws))
    if fault == "loses correlation":
        covariance = np.diag(np.diag(covariance))
    offsets = np.sqrt(sigma2)[..., None] * (rng.normal(size=(len(y), draws, 2)) @ np.linalg.cholesky(covariance).T)
    if fault == "biased":
        mean = mean + size * offsets.std(axis=1)
    beta = mean[:, None] + offsets * (size if fault == "scaled" else 1)
    if fault == "swapped":
        beta = beta[..., ::-1]
    if fault == "sorted":
        beta = np.sort(beta, axis=1)
    if autocorrelation:
        # Keeping the last draw with this chance gives a right chain with this autocorrelation.
        held = np.maximum.accumulate(np.arange(draws) * (rng.random(sigma2.shape) > autocorrelation), axis=1)
        beta, sigma2 = np.take_along_axis(beta, held[..., None], 1), np.take_along_axis(sigma2, held, 1)
    return {"beta": beta, "sigma2": {"precision": 1 / sigma2, "sd": np.sqrt(sigma2)}.get(fault, sigma2)}


def fit_jeffreys(y, rng, freedom=6):
    inverse = np.linalg.inv(X.T @ X)
    mean = y @ X @ inverse
    sigma2 = ((y - mean @ X.T) ** 2).sum(axis=1, keepdims=True) / rng.chisquare(freedom, (len(y), 199))
    offsets = rng.normal(size=(len(y), 199, 2)) @ np.linalg.cholesky(inverse).T
    return {"beta": mean[:, None] + np.sqrt(sigma2)[..., None] * offsets, "sigma2": sigma2}


def step(beta, sigma2, y, rng, fault="", size=0.9):
    if fault == "frozen":
        return {"beta": beta, "sigma2": sigma2}
    if fault == "ignores data":
        drawn = simulate(len(y), rng)
        return {"beta": drawn["beta"], "sigma2": drawn["sigma2"]}
    covariance = np.diag(np.diag(COVARIANCE)) if fault == "loses correlation" else COVARIANCE
    offsets = np.sqrt(sigma2)[:, None] * (rng.normal(size=beta.shape) @ np.linalg.cholesky(covariance).T)
    beta = y @ X @ COVARIANCE + offsets * (size if fault == "scaled" else 1)
    shape = SHAPE + (len(X) + (0 if fault == "wrong shape" else 2)) / 2
    scale = SCALE + (((y - beta @ X.T) ** 2).sum(axis=1) + (beta**2).sum(axis=1)) / 2
    return {"beta": beta, "sigma2": sigma2 if fault == "forgets sigma2" else scale / rng.gamma(shape, size=len(y))}
