"""Bayesian linear regression: Gibbs sampling, and the exact posterior where the prior has one."""

from bayesparity.models.regression.exact import ExactPosterior
from bayesparity.models.regression.fit import RegressionFit
from bayesparity.models.regression.fits import RegressionFits
from bayesparity.models.regression.fitting import exact_posterior, gibbs, gibbs_many, regress
from bayesparity.models.regression.priors import ConjugatePrior, IndependentPrior
from bayesparity.models.regression.reduction import least_squares

__all__ = [
    "ConjugatePrior",
    "ExactPosterior",
    "IndependentPrior",
    "RegressionFit",
    "RegressionFits",
    "exact_posterior",
    "gibbs",
    "gibbs_many",
    "least_squares",
    "regress",
]
