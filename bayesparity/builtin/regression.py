"""The Python side of the regression checks, with the arguments and outputs of the scripts in r_reference.

`x` is a vector or a matrix of predictors, to which an intercept is added. The intercept is alpha and the slopes beta.
"""

from typing import Any

import numpy as np
import pandas as pd

from bayesparity.models.regression import ConjugatePrior, IndependentPrior, exact_posterior, gibbs, regress
from bayesparity.models.regression.conditionals import from_independent
from bayesparity.models.regression.priors import FlatPrior, Prior
from bayesparity.models.regression.reduction import SCALES, Floats, Reduced
from bayesparity.models.regression.schedule import Update

Outputs = dict[str, Any]
Rng = np.random.Generator


def with_intercept(x: Floats) -> Floats:
    return np.column_stack([np.ones(len(x)), x])


def named(coefficients: Floats, sigma2: Floats) -> Outputs:
    return {"alpha": coefficients[:, 0], "beta": coefficients[:, 1:].squeeze(), "sigma2": sigma2}


def chain(x: Floats, y: Floats, prior: Prior, rng: Rng, **schedule: Any) -> Outputs:
    fit = gibbs(with_intercept(x), y, prior=prior, rng=rng, **schedule)
    return named(fit.coefficients[0], fit.sigma2[0])


def gibbs_flat(
    x: Floats, y: Floats, draws: int, burn_in: int, rng: Rng, prior: FlatPrior = "jeffreys", update: Update = "block"
) -> Outputs:
    return chain(x, y, prior, rng, draws=draws, burn_in=burn_in, update=update)


def gibbs_conjugate(x: Floats, y: Floats, prior: Outputs, draws: int, burn_in: int, rng: Rng) -> Outputs:
    return chain(x, y, ConjugatePrior(**prior), rng, draws=draws, burn_in=burn_in)


def gibbs_independent(
    x: Floats, y: Floats, prior: Outputs, draws: int, burn_in: int, rng: Rng, update: Update = "block"
) -> Outputs:
    return chain(x, y, IndependentPrior(**prior), rng, draws=draws, burn_in=burn_in, update=update)


def log_posterior(x: Floats, y: Floats, prior: Outputs, alpha: float, beta: float, sigma2: float) -> float:
    """Up to a constant, from the very form whose full conditionals the Gibbs sampler draws."""
    reduced = Reduced.of(with_intercept(x), y)
    model = from_independent(Reduced(reduced.factor[None], reduced.rows, reduced.names), IndependentPrior(**prior))
    variance = sigma2 / model.unit[0]
    data, normal = np.split(model.targets[0] - model.rows[0] @ (np.array([alpha, beta]) - model.centre[0]), 2)
    return float(
        -(model.shape + 1) * np.log(variance) - (model.floor[0] + data @ data) / (2 * variance) - normal @ normal / 2
    )


def exact_draws(x: Floats, y: Floats, draws: int, rng: Rng) -> Outputs:
    return named(*exact_posterior(with_intercept(x), y).sample(draws, rng))


def exact_laws(x: Floats, y: Floats) -> Outputs:
    """The Jeffreys posterior of a simple regression, as frozen SciPy distributions."""
    from scipy import stats

    posterior = exact_posterior(with_intercept(x), y)
    t = posterior.coefficients
    alpha, beta = (stats.t(t.df, loc, scale) for loc, scale in zip(t.loc, t.scale, strict=True))
    return {"alpha": alpha, "beta": beta, "sigma2": stats.invgamma(posterior.shape, scale=posterior.scale)}


def exact_table(anchor: Floats, u: Floats, v: Floats, y: Floats, prior: Prior) -> pd.DataFrame:
    """For generated columns u, v and y below the rows of `anchor`, which keep the posterior proper."""
    rows = np.vstack([anchor, np.column_stack([u, v, y])])
    summary = exact_posterior(with_intercept(rows[:, :2]), rows[:, 2], prior=prior).summary()
    return summary.set_axis(["alpha", "beta[1]", "beta[2]", *SCALES])


def exact_conjugate_table(
    anchor: Floats, u: Floats, v: Floats, y: Floats, mean: Floats, precisions: Floats, shape: float, scale: float
) -> pd.DataFrame:
    return exact_table(anchor, u, v, y, ConjugatePrior(mean, precisions, shape, scale))


def paper_lines(x: Floats, y: Floats, error: Floats) -> Outputs:
    X = with_intercept(x)
    return {"fitted": X @ exact_posterior(X, y).location, "true_line": y - error}


def like_lm(formula: str, data: pd.DataFrame) -> Outputs:
    fit = regress(formula, data, draws=1, burn_in=0, rng=0)
    lower, upper = fit.exact_posterior.coefficients.interval(0.95)
    return {
        "names": list(fit.names),
        "estimate": fit.exact_posterior.location,
        "lower": lower,
        "upper": upper,
        "dropped": fit.dropped,
        "mean_response": fit.predict(data.head(6), noise=False).to_numpy(),
        "new_response": fit.predict(data.head(6)).to_numpy(),
    }
