import numpy as np


def capped(x, cap):
    if x == 0:
        raise ValueError("zero")
    return min(x / 3, cap)


def draw(rng):
    return {"theta": rng.normal(1.5, 1, 500), "third": 0.3}


def step(mu, y, rng):
    return {"mu": rng.normal(y / 2, np.sqrt(0.5))}
