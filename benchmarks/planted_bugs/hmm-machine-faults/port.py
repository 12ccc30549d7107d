"""Forward-backward for a three-state Poisson HMM of machine faults."""

import numpy as np
from scipy.stats import poisson

RATES = np.array([0.1, 0.35, 0.9])
INITIAL = np.array([0.7, 0.2, 0.1])
TRANSITION = np.array([[0.90, 0.08, 0.02], [0.05, 0.80, 0.15], [0.25, 0.05, 0.70]])
SHIFT_HOURS = 8


def forward(emission):
    alpha = np.empty_like(emission)
    scales = np.empty(len(emission))
    for day, likelihood in enumerate(emission):
        prior = INITIAL if day == 0 else alpha[day - 1] @ TRANSITION
        scales[day] = prior @ likelihood
        alpha[day] = prior * likelihood / scales[day]
    return alpha, scales


def backward(emission, scales):
    beta = np.ones_like(emission)
    for day in range(len(emission) - 2, -1, -1):
        message = emission[day + 1] * beta[day + 1]
        beta[day] = TRANSITION @ message / scales[day + 1]
    return beta


def decode(log_book):
    days = log_book.sort_values("day")
    faults = days["faults"].to_numpy()[:, None]
    means = np.outer(days["hours"], RATES)
    emission = np.where(np.isnan(faults), 1.0, poisson.pmf(faults, means))

    alpha, scales = forward(emission)
    beta = backward(emission, scales)
    posterior = alpha * beta
    arrivals = (emission * beta / scales[:, None])[1:]
    flows = TRANSITION * (alpha[:-1].T @ arrivals)
    tomorrow = alpha[-1] @ TRANSITION

    return {
        "loglik": np.log(scales).sum(),
        "p_worn": posterior[:, 2],
        "new_transition": flows / flows.sum(axis=1, keepdims=True),
        "next_faults": SHIFT_HOURS * tomorrow @ RATES,
    }
