import numpy as np

BUG = 0
"""1 plants a bug in every function."""


def update(a, b, y):
    return {"a": a + np.sum(y), "b": b + len(y) - np.sum(y) + BUG}


def spread(x):
    return np.std(x, ddof=1 - BUG)


def draw(shape, rate, draws, rng):
    return {"theta": rng.gamma(shape, rate if BUG else 1 / rate, draws)}


def fit(y, n, rng):
    return {"p": rng.beta(1 + y + 3 * BUG, 1 + n - y, 200)}


def simulate(n, rng):
    p = rng.random()
    return {"p": p, "y": rng.binomial(n, p)}
