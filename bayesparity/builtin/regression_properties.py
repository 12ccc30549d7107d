"""Equivariance and calibration of the regression. The simulators are written with NumPy alone."""

import copy

import numpy as np

from bayesparity.builtin.regression import Outputs, Rng, with_intercept
from bayesparity.models.regression import ConjugatePrior, IndependentPrior, exact_posterior, gibbs, gibbs_many
from bayesparity.models.regression.priors import Prior
from bayesparity.models.regression.reduction import Floats
from bayesparity.models.regression.schedule import Update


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


def simulate_fixed(x: Floats, replicates: int, rng: Rng) -> Outputs:
    """At the paper's true values."""
    return _with_data(x, np.tile([2.0, 3.0], (replicates, 1)), np.ones(replicates), rng)


def simulate_conjugate(x: Floats, prior: Outputs, replicates: int, rng: Rng) -> Outputs:
    sigma2 = prior["sigma2_scale"] / rng.gamma(prior["sigma2_shape"], size=replicates)
    offsets = np.sqrt(sigma2)[:, None] * _centred_normals(prior["relative_precision"], replicates, rng)
    return _with_data(x, prior["mean"] + offsets, sigma2, rng)


def simulate_independent(x: Floats, prior: Outputs, replicates: int, rng: Rng) -> Outputs:
    sigma2 = prior["sigma2_scale"] / rng.gamma(prior["sigma2_shape"], size=replicates)
    return _with_data(x, prior["mean"] + _centred_normals(prior["precision"], replicates, rng), sigma2, rng)


def log_likelihood(x: Floats, y: Floats, alpha: Floats, beta: Floats, sigma2: Floats) -> Floats:
    """For many parameter values at once, each with its own row of y."""
    squares = np.square(y - alpha[:, None] - beta[:, None] * x).sum(axis=1)
    return np.asarray(-(len(x) * np.log(sigma2) + squares / sigma2) / 2)


def fit_jeffreys(x: Floats, y: Floats, rng: Rng) -> Outputs:
    return _fit_each(x, y, "jeffreys", rng)


def fit_conjugate(x: Floats, y: Floats, prior: Outputs, rng: Rng) -> Outputs:
    return _fit_each(x, y, ConjugatePrior(**prior), rng)


def fit_independent(x: Floats, y: Floats, prior: Outputs, rng: Rng) -> Outputs:
    return _fit_each(x, y, IndependentPrior(**prior), rng)


def _fit_each(x: Floats, y: Floats, prior: Prior, rng: Rng) -> Outputs:
    """A chain for each row of y."""
    fits = gibbs_many(with_intercept(x), y, prior=prior, draws=200, burn_in=50, thin=2, rng=rng)
    alpha, beta = np.moveaxis(fits.coefficients[:, 0], -1, 0)
    return {"alpha": alpha, "beta": beta, "sigma2": fits.sigma2[:, 0]}


def _centred_normals(precision: Floats, count: int, rng: Rng) -> Floats:
    return rng.multivariate_normal(np.zeros(len(precision)), np.linalg.inv(precision), count, method="cholesky")


def _with_data(x: Floats, coefficients: Floats, sigma2: Floats, rng: Rng) -> Outputs:
    y = rng.normal(coefficients @ with_intercept(x).T, np.sqrt(sigma2)[:, None])
    return {"alpha": coefficients[:, 0], "beta": coefficients[:, 1], "sigma2": sigma2, "y": y}
