"""Bayesian linear regression: Gibbs sampling, and the exact posterior where the prior has one."""

from bayesparity.models.regression.exact import ExactPosterior
from bayesparity.models.regression.fit import RegressionFit
from bayesparity.models.regression.fitting import exact_posterior, gibbs, regress
from bayesparity.models.regression.priors import ConjugatePrior, IndependentPrior
from bayesparity.models.regression.reduction import least_squares

__all__ = [
    "ConjugatePrior",
    "ExactPosterior",
    "IndependentPrior",
    "RegressionFit",
    "exact_posterior",
    "gibbs",
    "least_squares",
    "regress",
]
