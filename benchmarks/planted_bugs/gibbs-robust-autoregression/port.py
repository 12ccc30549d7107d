"""An AR(2) model of price changes with Student t errors."""

import numpy as np
from scipy.stats import median_abs_deviation


class Sampler:
    def __init__(self, returns, dof, rng):
        self.response = returns[2:]
        self.lags = np.column_stack([np.ones(len(returns) - 2), returns[1:-1], returns[:-2]])
        self.dof, self.rng = dof, rng
        self.weights = np.ones(len(self.response))
        self.variance = (1.4826 * median_abs_deviation(self.response)) ** 2

    def draw_coefficients(self):
        scaled = self.lags.T * self.weights / self.variance
        precision = scaled @ self.lags + np.diag([0.1, 4.0, 4.0])
        mean = np.linalg.solve(precision, scaled @ self.response)
        upper = np.linalg.cholesky(precision).T
        return mean + np.linalg.solve(upper, self.rng.standard_normal(3))

    def sweep(self):
        coef = self.draw_coefficients()
        squared = (self.response - self.lags @ coef) ** 2
        total = 2 + self.weights @ squared
        self.variance = total / self.rng.chisquare(len(squared) + 3)
        rates = (self.dof + squared / self.variance) / 2
        self.weights = self.rng.gamma((self.dof + 1) / 2, 1 / rates)
        return coef


def robust_ar(price, nu=5, n_iter=120):
    rng = np.random.default_rng(3)
    returns = 100 * np.diff(np.log(price))
    sampler = Sampler(returns, nu, rng)
    latest = np.array([1.0, returns[-1], returns[-2]])

    coefs, scales, ahead, weights = [], [], [], []
    for _ in range(n_iter):
        coef = sampler.sweep()
        scale = np.sqrt(sampler.variance)
        coefs.append(coef)
        scales.append(scale)
        weights.append(sampler.weights)
        ahead.append(latest @ coef + scale * rng.standard_t(nu))

    return {
        "phi": np.array(coefs),
        "sigma": np.array(scales),
        "forecast": np.array(ahead),
        "mean_weight": np.mean(weights, axis=0),
    }
