"""Conjugate polynomial regressions, compared by evidence and by WAIC."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

PRIOR_SHAPE, PRIOR_SCALE = 2.0, 3.0


@dataclass
class Curve:
    log_evidence: float
    deviance: np.ndarray
    noise_var: float


def update(basis, response):
    size, terms = basis.shape
    prior_prec = np.diag(1 / np.r_[400.0, np.full(terms - 1, 25.0)])
    post_prec = prior_prec + basis.T @ basis
    coef = np.linalg.solve(post_prec, basis.T @ response)
    resid = response - basis @ coef
    shape = PRIOR_SHAPE + size / 2
    scale = PRIOR_SCALE + 0.5 * (resid @ resid + coef @ prior_prec @ coef)

    occam = 0.5 * (np.linalg.slogdet(prior_prec)[1] - np.linalg.slogdet(post_prec)[1])
    before = special.gammaln(PRIOR_SHAPE) - PRIOR_SHAPE * np.log(PRIOR_SCALE)
    after = special.gammaln(shape) - shape * np.log(scale)
    log_evidence = occam + after - before - 0.5 * size * np.log(2 * np.pi)

    noise_var = scale / (shape - 1)
    leverage = np.einsum("ij,ji->i", basis, np.linalg.solve(post_prec, basis.T))
    fit = stats.norm.logpdf(resid, scale=np.sqrt(noise_var * (1 + leverage)))
    complexity = leverage * resid**2 / noise_var + 0.5 * leverage**2
    return Curve(log_evidence, -2 * (fit - complexity), noise_var)


def compare_curves(week, height):
    scaled = 2 * (week - week.mean()) / np.ptp(week)
    curves = []
    for degree in (1, 2, 3):
        basis = np.vander(scaled, degree + 1, increasing=True)
        curves.append(update(basis, height))

    deviances = np.array([curve.deviance for curve in curves])
    totals = deviances.sum(axis=1)
    spread = deviances.var(axis=1, ddof=1)
    return {
        "model_prob": special.softmax([curve.log_evidence for curve in curves]),
        "waic": totals,
        "waic_se": np.sqrt(len(height) * spread),
        "waic_weight": special.softmax(-totals / 2),
        "sigma": np.sqrt(curves[totals.argmin()].noise_var),
    }
