"""Faithful ports of samplers.R in other styles. Each is named after its sampler, and none may fail."""

import random

import numpy as np
from scipy import stats
from scipy.special import ndtr, ndtri


def _hierarchical(y, group, n_iter, thetas, mean, variance, between=None):
    """Each of the last four draws for one step: (t, mean, variance) or (t, shape, rate)."""
    index = group.astype(int) - 1
    sizes, sums = np.bincount(index), np.bincount(index, y)
    J, mu, sigma2, tau2, rows = len(sizes), np.mean(sums / sizes), 1.5, 1.5, []
    for t in range(n_iter):
        precision = sizes / sigma2 + 1 / tau2
        theta = np.asarray(thetas(t, (sums / sigma2 + mu / tau2) / precision, 1 / precision))
        precision = J / tau2 + 0.04
        mu = mean(t, (theta.sum() / tau2 + 0.12) / precision, 1 / precision)
        sigma2 = variance(t, 2 + len(y) / 2, 3 + np.sum((y - theta[index]) ** 2) / 2)
        tau2 = (between or variance)(t, 1.5 + J / 2, 4 + np.sum((theta - mu) ** 2) / 2)
        rows.append((theta, mu, sigma2, tau2))
    return dict(zip(("theta", "mu", "sigma2", "tau2"), map(np.array, zip(*rows, strict=True)), strict=True))


def hierarchical_standard_forms(y, group, n_iter, rng):
    def normal(t, mean, variance):
        return mean + np.sqrt(variance) * rng.standard_normal(np.shape(mean))

    return _hierarchical(y, group, n_iter, normal, normal, lambda t, a, b: 2 * b / rng.chisquare(2 * a))


def hierarchical_scipy(y, group, n_iter):
    def normal(t, mean, variance):
        return stats.norm.rvs(mean, np.sqrt(variance))

    return _hierarchical(y, group, n_iter, normal, normal, lambda t, a, b: stats.invgamma.rvs(a, scale=b))


def hierarchical_standard_library(y, group, n_iter):
    def normal(t, mean, variance):
        return random.gauss(mean, variance**0.5)

    def normals(t, means, variances):
        return [normal(t, *each) for each in zip(means, variances, strict=True)]

    return _hierarchical(y, group, n_iter, normals, normal, lambda t, a, b: 1 / random.gammavariate(a, 1 / b))


def _from_arrays(y, group, n_iter, z, w, g, h):
    return _hierarchical(
        y,
        group,
        n_iter,
        lambda t, mean, variance: mean + np.sqrt(variance) * z[t],
        lambda t, mean, variance: mean + np.sqrt(variance) * w[t],
        lambda t, a, b: b / g[t],
        lambda t, a, b: b / h[t],
    )


def hierarchical_in_advance(y, group, n_iter, rng):
    J = int(group.max())
    h = rng.gamma(1.5 + J / 2, size=n_iter)
    g = rng.gamma(2 + len(y) / 2, size=n_iter)
    w = rng.normal(size=n_iter)
    z = rng.normal(size=(n_iter, J))
    return _from_arrays(y, group, n_iter, z, w, g, h)


def hierarchical_draws_on_last_axis(y, group, n_iter, rng):
    J = int(group.max())
    z = rng.normal(size=(J + 1, n_iter))
    g, h = rng.gamma([[2 + len(y) / 2], [1.5 + J / 2]], size=(2, n_iter))
    return _from_arrays(y, group, n_iter, z[:J].T, z[J], g, h)


def hierarchical_spare_first_row(y, group, n_iter, rng):
    J = int(group.max())
    z = rng.normal(size=(n_iter + 1, J))
    w = rng.normal(size=n_iter + 1)
    g = rng.gamma(2 + len(y) / 2, size=n_iter + 1)
    h = rng.gamma(1.5 + J / 2, size=n_iter + 1)
    return _from_arrays(y, group, n_iter, z[1:], w[1:], g[1:], h[1:])


def hierarchical_unused_draws(y, group, n_iter, seed):
    rng = np.random.default_rng(np.random.default_rng(seed).integers(2**32))
    rng.normal(size=int(group.max()))

    def normal(t, mean, variance):
        return rng.normal(mean, np.sqrt(variance))

    return _hierarchical(y, group, n_iter, normal, normal, lambda t, a, b: b / rng.gamma(a))


def _probit(x, n_iter, latent, coefficients):
    X = np.column_stack([np.ones(len(x)), x])
    V = np.linalg.inv(X.T @ X + 0.1 * np.eye(2))
    draws = [np.array([0.1, -0.2])]
    for t in range(n_iter):
        draws.append(coefficients(V @ (X.T @ latent(t, X @ draws[-1])), V))
    return np.array(draws[1:])


def probit_truncnorm(x, success, n_iter, rng):
    def latent(t, eta):
        low, high = np.where(success, -eta, -np.inf), np.where(success, np.inf, -eta)
        return stats.truncnorm.rvs(low, high, loc=eta, random_state=rng)

    return _probit(x, n_iter, latent, lambda mean, V: stats.multivariate_normal(mean, V).rvs(random_state=rng))


def _inverted(success, eta, u):
    cut = ndtr(-eta)
    return eta + ndtri(np.where(success, cut + u * (1 - cut), u * cut))


def probit_uniforms_in_advance(x, success, n_iter, rng):
    u = rng.random((len(x), n_iter))

    def coefficients(mean, V):
        return mean + 2 * rng.multivariate_normal([0, 0], V / 4, method="cholesky")

    return _probit(x, n_iter, lambda t, eta: _inverted(success, eta, u[:, t]), coefficients)


def probit_own_square_root(x, success, n_iter, rng):
    def coefficients(mean, V):
        return mean + np.linalg.cholesky(V) @ rng.normal(size=2)

    return _probit(x, n_iter, lambda t, eta: _inverted(success, eta, rng.random(len(x))), coefficients)


def _mixture(y, n_iter, rng, labels, dirichlet):
    mu, weights, sigma2, rows = np.array([-1.0, 2.0, 5.0]), np.array([0.2, 0.5, 0.3]), 2.0, []
    for _ in range(n_iter):
        logs = np.log(weights) - 0.5 * np.subtract.outer(y, mu) ** 2 / sigma2
        chances = np.exp(logs - logs.max(axis=1, keepdims=True))
        member = np.eye(3)[labels(chances / chances.sum(axis=1, keepdims=True))]
        weights = dirichlet(2 + member.sum(axis=0))
        precision = member.sum(axis=0) / sigma2 + 1 / 9
        mu = (y @ member / sigma2 + 2 / 9) / precision + rng.standard_normal(3) / np.sqrt(precision)
        sigma2 = (2 + np.sum((y - member @ mu) ** 2) / 2) / rng.standard_gamma(3 + len(y) / 2)
        rows.append((mu, weights, sigma2))
    return dict(zip(("mu", "weights", "sigma2"), map(np.array, zip(*rows, strict=True)), strict=True))


def mixture_multinomial(y, n_iter, rng):
    def by_gammas(alpha):
        gammas = np.array([rng.gamma(a) for a in alpha])
        return gammas / gammas.sum()

    return _mixture(y, n_iter, rng, lambda chances: rng.multinomial(1, chances).argmax(axis=1), by_gammas)


def mixture_by_uniforms(y, n_iter, rng):
    def labels(chances):
        return (rng.random((len(y), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)

    return _mixture(y, n_iter, rng, labels, rng.dirichlet)


def mixture_legacy(y, n_iter):
    state = np.random.RandomState(7)

    def labels(chances):
        return [random.choices((2, 1, 0), row[::-1])[0] for row in chances]

    return _mixture(y, n_iter, state, labels, lambda alpha: stats.dirichlet.rvs(alpha, random_state=state)[0])


def _metropolis(x, success, n_iter, step, accepts):
    def log_posterior(a, b):
        eta = a + b * x
        return success @ eta - np.logaddexp(0, eta).sum() - (a - 0.5) ** 2 / 8 - (b - 1) ** 2 / 18

    draws = [np.array([0.2, 0.4])]
    for t in range(n_iter):
        proposal = draws[-1] + np.array([0.6, 0.8]) * step(t)
        draws.append(proposal if accepts(t, log_posterior(*proposal) - log_posterior(*draws[-1])) else draws[-1])
    return np.array(draws[1:])


def metropolis_uniform_when_needed(x, success, n_iter, rng):
    return _metropolis(
        x, success, n_iter, lambda t: rng.normal(size=2), lambda t, r: r >= 0 or rng.random() < np.exp(r)
    )


def metropolis_in_advance(x, success, n_iter, rng):
    logs = np.log(rng.random(n_iter))
    first = rng.normal(size=n_iter)
    second = rng.normal(size=n_iter)
    return _metropolis(x, success, n_iter, lambda t: np.array([first[t], second[t]]), lambda t, r: logs[t] < r)


def metropolis_by_exponential(x, success, n_iter, rng):
    return _metropolis(x, success, n_iter, lambda t: rng.normal(size=2), lambda t, r: -rng.exponential() < r)


def metropolis_by_bernoulli(x, success, n_iter):
    return _metropolis(
        x, success, n_iter, lambda t: np.random.randn(2), lambda t, r: np.random.binomial(1, min(1, np.exp(r)))
    )


def metropolis_tests_rejection(x, success, n_iter, rng):
    return _metropolis(x, success, n_iter, lambda t: rng.normal(size=2), lambda t, r: rng.random() > 1 - np.exp(r))


def metropolis_needed_with_steps_in_advance(x, success, n_iter, rng):
    steps = rng.normal(size=(n_iter, 2))
    return _metropolis(x, success, n_iter, lambda t: steps[t], lambda t, r: r >= 0 or np.log(rng.random()) < r)
