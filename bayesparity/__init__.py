"""Is a Python port of a Bayesian analysis the same as its R original?"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayesparity.api import Result as Result
    from bayesparity.api import assert_parity as assert_parity
    from bayesparity.api import check as check
    from bayesparity.api import check_suite as check_suite
    from bayesparity.errors import *  # noqa: F403
    from bayesparity.models.conjugate import *  # noqa: F403
    from bayesparity.models.regression import *  # noqa: F403
    from bayesparity.results import *  # noqa: F403

__version__ = "0.1.0"

_EXPORTS = {
    "api": "Result assert_parity check check_suite",
    "errors": "BayesParityError InputError ParityError SuiteError",
    "results": """CheckResult Diagnosis Edit Estimate Excerpt Figure Finding Listing Location Mark NotRun Note Plot
        RunResult Section Series Source Table""",
    "models.conjugate": """BetaBinomial BetaNegativeBinomial Conjugate DirichletMultinomial GammaExponential
        GammaPoisson LinearRegression NormalInverseGamma NormalInverseWishart NormalKnownMean NormalKnownVariance
        NormalSample load_posterior posterior_from_json prob_greater""",
    "models.regression": """ConjugatePrior ExactPosterior IndependentPrior RegressionFit RegressionFits
        exact_posterior gibbs gibbs_many least_squares regress""",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, so that importing the package costs nothing."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
