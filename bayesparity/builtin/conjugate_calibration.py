"""For each conjugate family, a simulator written with NumPy alone and a fit that takes all replicates at once."""

from typing import Any

import numpy as np

from bayesparity.builtin.conjugate import Outputs, Rng
from bayesparity.models import conjugate as cj

DRAWS = 200
OBSERVATIONS = 5
EXPOSURE = np.linspace(0.5, 2.5, OBSERVATIONS)
DESIGN = np.column_stack([np.ones(OBSERVATIONS), np.arange(OBSERVATIONS)])


def _draws(posteriors: cj.Conjugate, rng: Rng) -> Outputs:
    drawn = posteriors.sample(DRAWS, rng)
    named = drawn if isinstance(drawn, dict) else dict.fromkeys(posteriors.marginals(), drawn)
    return {name: values.T for name, values in named.items()}


def _stacked(replicates: list[Outputs]) -> Outputs:
    return {name: np.stack([one[name] for one in replicates]) for name in replicates[0]}


def _normal_sample(mu: Any, sigma2: Any, replicates: int, rng: Rng) -> Any:
    return rng.normal(mu, np.sqrt(sigma2), (OBSERVATIONS, replicates)).T


def simulate_beta_binomial(trials: int, replicates: int, rng: Rng) -> Outputs:
    rate = rng.beta(1, 1, replicates)
    return {"rate": rate, "successes": rng.binomial(trials, rate)}


def fit_beta_binomial(successes: Any, trials: int, rng: Rng) -> Outputs:
    return _draws(cj.BetaBinomial(1, 1).update(successes, trials), rng)


def simulate_beta_negative_binomial(replicates: int, rng: Rng) -> Outputs:
    rate = rng.beta(3, 2, replicates)
    return {"rate": rate, "failures": rng.negative_binomial(4, rate)}


def fit_beta_negative_binomial(failures: Any, rng: Rng) -> Outputs:
    return _draws(cj.BetaNegativeBinomial(3, 2).update(4, failures), rng)


def simulate_gamma_poisson(replicates: int, rng: Rng) -> Outputs:
    rate = rng.gamma(3, 1 / 2, replicates)
    return {"rate": rate, "counts": rng.poisson(np.outer(rate, EXPOSURE))}


def fit_gamma_poisson(counts: Any, rng: Rng) -> Outputs:
    return _draws(cj.GammaPoisson(np.full(len(counts), 3), 2).update(counts, EXPOSURE), rng)


def simulate_gamma_exponential(replicates: int, rng: Rng) -> Outputs:
    """Times are censored at 1."""
    rate = rng.gamma(3, 1 / 2, replicates)
    return {"rate": rate, "times": np.minimum(rng.exponential(1 / rate, (OBSERVATIONS, replicates)).T, 1)}


def fit_gamma_exponential(times: Any, rng: Rng) -> Outputs:
    return _draws(cj.GammaExponential(np.full(len(times), 3), 2).update(times, observed=times < 1), rng)


def simulate_normal_known_variance(replicates: int, rng: Rng) -> Outputs:
    mu = rng.normal(1, 2, replicates)
    return {"mu": mu, "y": _normal_sample(mu, 9, replicates, rng)}


def fit_normal_known_variance(y: Any, rng: Rng) -> Outputs:
    return _draws(cj.NormalKnownVariance(np.ones(len(y)), 4, 9).update(y), rng)


def simulate_normal_known_mean(replicates: int, rng: Rng) -> Outputs:
    sigma2 = 2 / rng.gamma(3, size=replicates)
    return {"sigma2": sigma2, "y": _normal_sample(1, sigma2, replicates, rng)}


def fit_normal_known_mean(y: Any, rng: Rng) -> Outputs:
    return _draws(cj.NormalKnownMean(3, 2, np.ones(len(y))).update(y), rng)


def simulate_normal_inverse_gamma(replicates: int, rng: Rng) -> Outputs:
    sigma2 = 2 / rng.gamma(3, size=replicates)
    mu = rng.normal(1, np.sqrt(sigma2 / 0.5))
    return {"mu": mu, "sigma2": sigma2, "y": _normal_sample(mu, sigma2, replicates, rng)}


def fit_normal_inverse_gamma(y: Any, rng: Rng) -> Outputs:
    return _draws(cj.NormalInverseGamma(np.ones(len(y)), 0.5, 3, 2).update(y), rng)


def simulate_normal_sample(replicates: int, rng: Rng) -> Outputs:
    """At fixed parameters, since the prior is improper."""
    return {"mu": np.ones(replicates), "sigma2": np.full(replicates, 4.0), "y": _normal_sample(1, 4, replicates, rng)}


def fit_normal_sample(y: Any, rng: Rng) -> Outputs:
    return _draws(cj.NormalSample(np.zeros(len(y))).update(y), rng)


def simulate_dirichlet_multinomial(replicates: int, rng: Rng) -> Outputs:
    p = rng.dirichlet([1, 2, 3], replicates)
    return {"p": p, "counts": rng.multinomial(10, p)}


def fit_dirichlet_multinomial(counts: Any, rng: Rng) -> Outputs:
    prior = cj.DirichletMultinomial([1, 2, 3])
    return {"p": np.stack([prior.update(row).sample(DRAWS, rng) for row in counts])}


def _distinct(covariance: Any) -> Any:
    return covariance[..., [0, 0, 1], [0, 1, 1]]


def simulate_normal_inverse_wishart(replicates: int, rng: Rng) -> Outputs:
    """With 5 degrees of freedom and the scale matrix 2 I, the precision is the scatter of 5 Normal(0, I / 2) rows."""
    rows = rng.normal(0, np.sqrt(0.5), (replicates, 5, 2))
    covariance = np.linalg.inv(rows.mT @ rows)
    errors = rng.standard_normal((replicates, 1 + OBSERVATIONS, 2)) @ np.linalg.cholesky(covariance).mT
    mu = errors[:, :1] / np.sqrt(0.5)
    return {"mu": mu[:, 0], "covariance": _distinct(covariance), "y": mu + errors[:, 1:]}


def fit_normal_inverse_wishart(y: Any, rng: Rng) -> Outputs:
    prior = cj.NormalInverseWishart([0, 0], 0.5, 5, 2)
    drawn = _stacked([prior.update(rows).sample(DRAWS, rng) for rows in y])
    return {"mu": drawn["mu"], "covariance": _distinct(drawn["covariance"])}


def simulate_conjugate_regression(replicates: int, rng: Rng) -> Outputs:
    sigma2 = 2 / rng.gamma(3, size=replicates)
    coefficients = rng.normal(0, np.sqrt(sigma2 / 0.5), (2, replicates))
    y = _normal_sample(DESIGN @ coefficients, sigma2, replicates, rng)
    return {"coefficients": coefficients.T, "sigma2": sigma2, "y": y}


def fit_conjugate_regression(y: Any, rng: Rng) -> Outputs:
    prior = cj.LinearRegression([0, 0], 0.5, 3, 2)
    return _stacked([prior.update(DESIGN, response).sample(DRAWS, rng) for response in y])
