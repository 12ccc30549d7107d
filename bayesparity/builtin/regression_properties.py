"""Equivariance and calibration of the regression. The simulators are written with NumPy alone."""

import copy

import numpy as np

from bayesparity.builtin.regression import Outputs, Rng, chain, with_intercept
from bayesparity.models.regression import ConjugatePrior, IndependentPrior, exact_posterior, gibbs
from bayesparity.models.regression.reduction import Floats
from bayesparity.models.regression.schedule import Update

RANKED = {"draws": 200, "burn_in": 50, "thin": 2}


def moved_posterior(
    x: Floats, y: Floats, x_shift: float, x_scale: float, y_shift: float, y_scale: float, update: Update, rng: Rng
) -> Outputs:
    """Fit shifted and scaled data, and express the answers in the original units.

    `draws_that_differ` counts the Gibbs draws that are not, to 1e-9, those that the original data give.
    """
    # A shift of x changes the directions along which one-at-a-time updates move, and so their path.
    moved_x = x_scale * (x + x_shift * (update == "block"))
    X, moved_X, moved_y = with_intercept(x), with_intercept(moved_x), y_scale * (y + y_shift)
    plain = gibbs(X, y, draws=200, burn_in=0, update=update, rng=copy.deepcopy(rng))
    moved = gibbs(moved_X, moved_y, draws=200, burn_in=0, update=update, rng=rng)
    ends = [0, -1]
    lines = (moved.coefficients @ moved_X[ends].T / y_scale - y_shift) / (plain.coefficients @ X[ends].T)
    ratios = np.append(lines, moved.sigma2 / y_scale**2 / plain.sigma2)
    exact = moved.exact().drop(columns="sd")
    return {
        "slope": exact.iloc[1].to_numpy() * x_scale / y_scale,
        "sigma2": exact.loc["sigma2"].to_numpy() / y_scale**2,
        "line_at_ends": moved.predict(moved_X[ends], noise=False).to_numpy() / y_scale - y_shift,
        "draws_that_differ": np.count_nonzero(~(np.abs(ratios - 1) <= 1e-9)),
    }


def original_posterior(x: Floats, y: Floats, **moves: object) -> Outputs:
    """What `moved_posterior` must give, whatever the moves."""
    X = with_intercept(x)
    posterior = exact_posterior(X, y)
    exact, line = posterior.summary().drop(columns="sd"), posterior.predictive(X[[0, -1]], noise=False)
    return {
        "slope": exact.iloc[1].to_numpy(),
        "sigma2": exact.loc["sigma2"].to_numpy(),
        "line_at_ends": np.column_stack([line.loc, *line.interval(0.95)]),
        "draws_that_differ": 0,
    }


def simulate_fixed(x: Floats, rng: Rng) -> Outputs:
    """At the paper's true values."""
    return _with_data(x, np.array([2.0, 3.0]), 1.0, rng)


def simulate_conjugate(x: Floats, prior: Outputs, rng: Rng) -> Outputs:
    sigma2 = prior["sigma2_scale"] / rng.gamma(prior["sigma2_shape"])
    covariance = sigma2 * np.linalg.inv(prior["relative_precision"])
    return _with_data(x, rng.multivariate_normal(prior["mean"], covariance, method="cholesky"), sigma2, rng)


def simulate_independent(x: Floats, prior: Outputs, rng: Rng) -> Outputs:
    sigma2 = prior["sigma2_scale"] / rng.gamma(prior["sigma2_shape"])
    covariance = np.linalg.inv(prior["precision"])
    return _with_data(x, rng.multivariate_normal(prior["mean"], covariance, method="cholesky"), sigma2, rng)


def log_likelihood(x: Floats, y: Floats, alpha: Floats, beta: Floats, sigma2: Floats) -> Floats:
    """For many parameter values at once, each with its own row of y."""
    squares = np.square(y - alpha[:, None] - beta[:, None] * x).sum(axis=1)
    return np.asarray(-(len(x) * np.log(sigma2) + squares / sigma2) / 2)


def fit_jeffreys(x: Floats, y: Floats, rng: Rng) -> Outputs:
    return chain(x, y, "jeffreys", rng, **RANKED)


def fit_conjugate(x: Floats, y: Floats, prior: Outputs, rng: Rng) -> Outputs:
    return chain(x, y, ConjugatePrior(**prior), rng, **RANKED)


def fit_independent(x: Floats, y: Floats, prior: Outputs, rng: Rng) -> Outputs:
    return chain(x, y, IndependentPrior(**prior), rng, **RANKED)


def _with_data(x: Floats, coefficients: Floats, sigma2: float, rng: Rng) -> Outputs:
    alpha, beta = coefficients
    return {"alpha": alpha, "beta": beta, "sigma2": sigma2, "y": rng.normal(alpha + beta * x, np.sqrt(sigma2))}
