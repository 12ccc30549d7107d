"""Age cohorts in a catch of fish, by EM for a normal mixture."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm


def e_step(values, weights, centres, spreads):
    log_joint = np.log(weights) + norm.logpdf(values[:, None], centres, spreads)
    log_marginal = logsumexp(log_joint, axis=1, keepdims=True)
    return np.exp(log_joint - log_marginal), log_marginal.sum()


def m_step(values, resp):
    n_fish, n_groups = resp.shape
    sizes = resp.sum(axis=0)
    weights = (sizes + 1) / (n_fish + n_groups)
    centres = values @ resp / sizes
    squares = (values[:, None] - centres) ** 2
    spreads = np.sqrt((resp * squares).sum(axis=0) / sizes)
    return weights, centres, spreads


def fit_cohorts(catch, K=3, steps=25):
    lengths = np.asarray(catch, dtype=float)
    values = lengths[~np.isnan(lengths)]
    centres = np.quantile(values, np.arange(1, K + 1) / (K + 1))
    spreads = np.full(K, values.std(ddof=1) / K)
    weights = np.ones(K) / K

    for _ in range(steps):
        resp, loglik = e_step(values, weights, centres, spreads)
        weights, centres, spreads = m_step(values, resp)

    free = 3 * K - 1
    bic = free * np.log(values.size) - 2 * loglik
    confidence = resp.max(axis=1)
    return {
        "weights": weights,
        "means": centres,
        "sds": spreads,
        "bic": bic,
        "n_unsure": np.count_nonzero(confidence < 0.9),
    }
