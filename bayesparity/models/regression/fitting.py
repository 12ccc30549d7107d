"""The entry points: data in, posterior out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.models.regression.conditionals import from_exact, from_independent
from bayesparity.models.regression.exact import ExactPosterior, closed_form
from bayesparity.models.regression.fit import RegressionFit
from bayesparity.models.regression.limits import generator
from bayesparity.models.regression.priors import IndependentPrior, Prior
from bayesparity.models.regression.reduction import Floats, Reduced
from bayesparity.models.regression.sampler import sample
from bayesparity.models.regression.schedule import Schedule, Update
from bayesparity.stats.law import Seed


def gibbs(
    X: ArrayLike,
    y: ArrayLike,
    *,
    prior: Prior = "jeffreys",
    draws: int = 9000,
    burn_in: int = 1000,
    thin: int = 1,
    chains: int = 1,
    update: Update = "block",
    names: Sequence[str] | None = None,
    rng: Seed = None,
) -> RegressionFit:
    """Gibbs sampling for y = Xβ + ε with ε ~ Normal(0, σ²). X is used as given: an intercept is a column of ones.

    1. Reduce the data to a triangular factor, by one QR decomposition.
    2. In each iteration draw β given σ², all at once ("block") or one coefficient at a time ("single").
    3. Then draw σ² given β.

    `draws` counts the draws kept from each chain, after `burn_in` iterations and thinning.
    """
    schedule, source = Schedule(draws, burn_in, thin, chains, update), generator(rng)
    data = Reduced.of(X, y, names)
    return RegressionFit(_draw(data, prior, schedule, source), data, prior, schedule)


def regress(
    formula: str,
    data: Any,
    *,
    prior: Prior = "jeffreys",
    draws: int = 9000,
    burn_in: int = 1000,
    thin: int = 1,
    chains: int = 1,
    update: Update = "block",
    rng: Seed = None,
) -> RegressionFit:
    """`gibbs` on an R formula and a data frame, or a dict of columns.

    The coefficients have the names and order that R's `lm` gives them. Rows with a missing value in a variable of the
    formula are left out, and counted in the fit's `dropped`.
    """
    from bayesparity.models.regression.formula.design import reduce_frame

    schedule, source = Schedule(draws, burn_in, thin, chains, update), generator(rng)
    design, reduced, dropped = reduce_frame(formula, data)
    return RegressionFit(_draw(reduced, prior, schedule, source), reduced, prior, schedule, design, dropped)


def exact_posterior(
    X: ArrayLike, y: ArrayLike, *, prior: Prior = "jeffreys", names: Sequence[str] | None = None
) -> ExactPosterior:
    """The posterior that `gibbs` samples, in closed form."""
    return closed_form(Reduced.of(X, y, names), prior)


def _draw(data: Reduced, prior: Prior, schedule: Schedule, rng: np.random.Generator) -> Floats:
    if isinstance(prior, IndependentPrior):
        return sample(from_independent(data, prior), schedule, rng)
    return sample(from_exact(closed_form(data, prior)), schedule, rng)
