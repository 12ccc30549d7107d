"""Logistic dose-response with a flat prior, drawn from a fine grid over the posterior."""

import numpy as np


def dose_response(dose, exposed, died, rng, n_draws=4000):
    alphas, betas = (axis.ravel() for axis in np.meshgrid(np.linspace(-6, 3, 181), np.linspace(0, 9, 181)))
    eta = alphas[:, None] + np.outer(betas, np.log(dose))
    log_p = eta @ died - np.logaddexp(0, eta) @ exposed
    p = np.exp(log_p - log_p.max())
    cell = rng.choice(len(p), n_draws, p=p / p.sum())
    alpha = alphas[cell] + rng.uniform(-0.025, 0.025, n_draws)
    beta = betas[cell] + rng.uniform(-0.025, 0.025, n_draws)
    return {"alpha": alpha, "beta": beta, "LD50": np.exp(-alpha / beta)}
