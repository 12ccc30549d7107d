"""Conjugate families with one interface. An object is a prior or a posterior, and `update` returns the next one."""

from bayesparity.models.conjugate.base import Conjugate, load_posterior, posterior_from_json, prob_greater
from bayesparity.models.conjugate.linear import LinearRegression
from bayesparity.models.conjugate.multivariate import NormalInverseWishart
from bayesparity.models.conjugate.normal import NormalInverseGamma, NormalKnownMean, NormalKnownVariance, NormalSample
from bayesparity.models.conjugate.proportions import BetaBinomial, BetaNegativeBinomial, DirichletMultinomial
from bayesparity.models.conjugate.rates import GammaExponential, GammaPoisson

__all__ = [
    "BetaBinomial",
    "BetaNegativeBinomial",
    "Conjugate",
    "DirichletMultinomial",
    "GammaExponential",
    "GammaPoisson",
    "LinearRegression",
    "NormalInverseGamma",
    "NormalInverseWishart",
    "NormalKnownMean",
    "NormalKnownVariance",
    "NormalSample",
    "load_posterior",
    "posterior_from_json",
    "prob_greater",
]
