"""Empirical-Bayes shrinkage of several estimates that share a standard error."""

import numpy as np


def shrink(y, se):
    tau2 = np.maximum(y.var(ddof=1) - se**2, 0)
    weight = tau2 / (tau2 + se**2)
    return {"tau2": tau2, "theta": weight * y + (1 - weight) * y.mean()}
