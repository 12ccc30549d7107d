"""The posterior of a logistic dose-response curve on a grid."""

import numpy as np
import pandas as pd
from scipy import special, stats

treated = pd.read_csv("data.csv").query("dose > 0")
dead, exposed = treated["dead"].to_numpy(), treated["exposed"].to_numpy()
log_dose = np.log(treated["dose"].to_numpy())
centre = np.average(log_dose, weights=exposed)

intercepts = np.linspace(-1.5, 1.5, 25)
slopes = np.linspace(0.2, 2.6, 25)
A, B = np.meshgrid(intercepts, slopes, indexing="ij")

risk = special.expit(A[..., None] + B[..., None] * (log_dose - centre))
log_lik = stats.binom.logpmf(dead, exposed, risk).sum(axis=-1)
log_prior = stats.norm.logpdf(A, 0, 2)
log_prior += stats.gamma.logpdf(B, 3, scale=1 / 2)
mass = special.softmax(log_lik + log_prior)


def expect(values):
    return np.sum(mass * values)


post_mean = np.array([expect(A), expect(B)])
var_a = expect((A - post_mean[0]) ** 2)
var_b = expect((B - post_mean[1]) ** 2)
cross = expect((A - post_mean[0]) * (B - post_mean[1]))
post_cor = cross / np.sqrt(var_a * var_b)

slope_cdf = mass.sum(axis=0).cumsum()
slope_median = slopes[np.searchsorted(slope_cdf, 0.5)]

ld50 = np.exp(centre + expect(-A / B))
p_new = expect(special.expit(A + B * (np.log(12) - centre)))
