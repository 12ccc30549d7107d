"""Gibbs sampling against the fastest R sampler: seconds for 1,000 effective draws, with set-up counted.

The R samplers have no improper prior, so beside the Jeffreys prior they run with a very wide one.
"""

import subprocess
from contextlib import suppress
from functools import partial

import numpy as np
from regression_peers import SIZES, per_thousand_effective, regression_data, show, time_python, time_r_sampler

from bayesparity.models.regression import IndependentPrior, gibbs

TARGETS = [10, 15, 40]
# The coefficients' prior precision, and both parameters of the Inverse-Gamma.
PRIORS = {"Jeffreys": (1e-8, 1e-3), "independent": (0.01, 2.0)}
STARTUP_SECONDS = 5

JAGS_MODEL = (
    "model {{ mu <- X %*% b; for (i in 1:length(y)) {{ y[i] ~ dnorm(mu[i], tau) }} "
    "for (j in 1:k) {{ b[j] ~ dnorm(0, {precision}) }} tau ~ dgamma({shape}, {shape}) }}"
)
PEERS = {
    "runiregGibbs": (
        "bayesm",
        "bayesm::runiregGibbs(list(y = y, X = X), "
        "list(betabar = numeric(k), A = diag({precision}, k), nu = 2 * {shape}, ssq = 1), "
        "list(R = {draws}, nprint = 0))",
        "c(result$betadraw, result$sigmasqdraw)",
    ),
    "MCMCregress": (
        "MCMCpack",
        "MCMCpack::MCMCregress(y ~ X - 1, burnin = 0, mcmc = {draws}, B0 = {precision}, "
        "c0 = 2 * {shape}, d0 = 2 * {shape})",
        "result",
    ),
    "JAGS": (
        "rjags",
        '{{ rjags::load.module("glm", quiet = TRUE); rjags::jags.samples(rjags::jags.model('
        f'textConnection("{JAGS_MODEL}"), list(X = X, y = y, k = k), n.adapt = 0, quiet = TRUE), '
        'c("b", "tau"), {draws}, progress.bar = "none") }}',
        "c(t(result$b[, , 1]), 1 / result$tau[, , 1])",
    ),
}


def time_peers(names: list[str], X: np.ndarray, y: np.ndarray, draws: int, prior: str) -> dict[str, float]:
    """The first peer's draws are nearly independent, so a later one is stopped once it has taken longer."""
    precision, shape = PRIORS[prior]
    costs, limit = {}, None
    for name in names:
        package, call, extract = PEERS[name]
        code = call.format(draws=draws, precision=precision, shape=shape)
        with suppress(subprocess.TimeoutExpired):
            seconds, chain = time_r_sampler(package, X, y, code, extract, limit)
            costs[name] = per_thousand_effective(seconds, chain)
            limit = limit or seconds + STARTUP_SECONDS
    return costs


def measure() -> list[dict]:
    results = []
    for (rows, columns, draws), target in zip(SIZES, TARGETS, strict=True):
        X, y = regression_data(rows, columns)
        contenders = list(PEERS)
        for name, (precision, shape) in PRIORS.items():
            prior = "jeffreys" if name == "Jeffreys" else IndependentPrior(0, precision, shape, shape)
            seconds, fit = time_python(partial(gibbs, X, y, prior=prior, draws=draws, burn_in=0, rng=1))
            costs = time_peers(contenders, X, y, draws, name)
            # A peer runs the same code for both priors, so one that was stopped is not tried again.
            contenders, peer = list(costs), min(costs, key=costs.get)
            results.append(
                {
                    "work": f"Gibbs, {name} prior, n = {rows:,}, p = {columns}, {draws:,} draws",
                    "peer": peer,
                    "ours_seconds": per_thousand_effective(seconds, fit.values[:, 0]),
                    "peer_seconds": costs[peer],
                    "target": target,
                }
            )
    return results


if __name__ == "__main__":
    show(measure())
