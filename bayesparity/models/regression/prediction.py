"""Intervals for new responses, or for their means, from posterior draws."""

import numpy as np
from scipy import optimize, special

from bayesparity.models.regression.reduction import Floats


def predictive_quantiles(
    row: Floats, coefficients: Floats, sigma: Floats | None, probabilities: tuple[float, ...]
) -> list[float]:
    """At one row of X. The noise, where `sigma` is given, is integrated out and so adds no Monte Carlo error."""
    means = coefficients @ row
    if sigma is None:
        return [float(quantile) for quantile in np.quantile(means, probabilities)]
    return [_mixture_quantile(means, sigma, probability) for probability in probabilities]


def _mixture_quantile(means: Floats, sds: Floats, probability: float) -> float:
    """The quantile of an equal mixture of normals lies among those of its components."""
    components = means + sds * special.ndtri(probability)
    margin = sds.min()

    def excess(value: float) -> float:
        return float(special.ndtr((value - means) / sds).mean() - probability)

    return float(optimize.brentq(excess, components.min() - margin, components.max() + margin, xtol=1e-9 * margin))
