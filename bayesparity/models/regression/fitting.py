"""The entry points: data in, posterior out."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.errors import InputError
from bayesparity.models.regression.conditionals import from_exact, from_independent
from bayesparity.models.regression.exact import ExactPosterior, closed_form, solution
from bayesparity.models.regression.fit import RegressionFit
from bayesparity.models.regression.fits import RegressionFits
from bayesparity.models.regression.limits import check_factors, check_size, generator
from bayesparity.models.regression.priors import IndependentPrior, Prior
from bayesparity.models.regression.reduction import Floats, Reduced, column_labels, column_names
from bayesparity.models.regression.sampler import sample
from bayesparity.models.regression.schedule import Schedule, Update
from bayesparity.stats.labels import aligned_sets
from bayesparity.stats.law import Seed
from bayesparity.stats.triangular import stacked_arrays, triangular_factors

# Data sets are set up in groups whose working arrays hold about this many numbers.
_VALUES_PER_GROUP = 2**18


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

    Args:
        X: The predictors, shaped (rows, coefficients). An intercept is a column of ones.
        y: The response for each row. Labelled rows are matched with those of X.
        prior: "jeffreys", "flat-sigma", a `ConjugatePrior` or an `IndependentPrior`.
        draws: The draws kept from each chain.
        burn_in: The iterations dropped from the start of each chain.
        thin: Keep one iteration in this many.
        chains: The number of chains. The first starts at the posterior's centre, and the others scattered beyond it.
        update: "block" draws all coefficients at once, and "single" one at a time.
        names: The coefficients' names. By default X's column labels, or beta[1], beta[2] and so on.
        rng: A seed or a NumPy Generator. By default, fresh entropy.
    """
    schedule, source = Schedule(draws, burn_in, thin, chains, update), generator(rng)
    data = Reduced.of(X, y, names)
    return RegressionFit(_draw(data, prior, schedule, source), data, prior, schedule)


def gibbs_many(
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
) -> RegressionFits:
    """`gibbs` on each row of y, which is shaped (data sets, rows). X is shared, or has a first axis of data sets too.

    The draws are those of calling `gibbs` on each data set in turn with one generator, but the set-up is shared.

    Args:
        X: The predictors, shaped (rows, coefficients) or (data sets, rows, coefficients).
        y: The responses, shaped (data sets, rows).
        prior: "jeffreys", "flat-sigma", a `ConjugatePrior` or an `IndependentPrior`.
        draws: The draws kept from each chain.
        burn_in: The iterations dropped from the start of each chain.
        thin: Keep one iteration in this many.
        chains: The number of chains. The first starts at the posterior's centre, and the others scattered beyond it.
        update: "block" draws all coefficients at once, and "single" one at a time.
        names: The coefficients' names. By default X's column labels, or beta[1], beta[2] and so on.
        rng: A seed or a NumPy Generator. By default, fresh entropy.
    """
    schedule, source = Schedule(draws, burn_in, thin, chains, update), generator(rng)
    X, y = aligned_sets(X, y)
    predictors, responses = stacked_arrays(X, y)
    sets, rows, count = predictors.shape
    first_X = X[0] if isinstance(X, list | tuple) else X
    labels = column_names(first_X, count, names)
    check_factors(sets, count + 1)
    values, factors = _room_for(sets, count, schedule), np.empty((sets, count + 1, count + 1))
    step = max(1, _VALUES_PER_GROUP // ((count + 1) * (count + rows)))

    def fit(some: slice) -> None:
        factors[some] = triangular_factors(predictors[some], responses[some])
        _sample(Reduced(factors[some], rows, labels), prior, schedule, source, values[some])

    for first in range(0, sets, step):
        try:
            fit(slice(first, first + step))
        except InputError:
            _name_the_culprit(fit, range(first, min(first + step, sets)))
            raise
    return RegressionFits(values, Reduced(factors, rows, labels, column_labels(first_X)), prior, schedule)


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

    Args:
        formula: An R formula, such as "y ~ x + factor(g)".
        data: A data frame, or a dict of columns.
        prior: "jeffreys", "flat-sigma", a `ConjugatePrior` or an `IndependentPrior`.
        draws: The draws kept from each chain.
        burn_in: The iterations dropped from the start of each chain.
        thin: Keep one iteration in this many.
        chains: The number of chains. The first starts at the posterior's centre, and the others scattered beyond it.
        update: "block" draws all coefficients at once, and "single" one at a time.
        rng: A seed or a NumPy Generator. By default, fresh entropy.
    """
    from bayesparity.models.regression.formula.design import reduce_frame

    schedule, source = Schedule(draws, burn_in, thin, chains, update), generator(rng)
    design, reduced, dropped = reduce_frame(formula, data)
    return RegressionFit(_draw(reduced, prior, schedule, source), reduced, prior, schedule, design, dropped)


def exact_posterior(
    X: ArrayLike, y: ArrayLike, *, prior: Prior = "jeffreys", names: Sequence[str] | None = None
) -> ExactPosterior:
    """The posterior that `gibbs` samples, in closed form.

    Args:
        X: The predictors, shaped (rows, coefficients). An intercept is a column of ones.
        y: The response for each row. Labelled rows are matched with those of X.
        prior: "jeffreys", "flat-sigma" or a `ConjugatePrior`.
        names: The coefficients' names. By default X's column labels, or beta[1], beta[2] and so on.
    """
    return closed_form(Reduced.of(X, y, names), prior)


def _draw(data: Reduced, prior: Prior, schedule: Schedule, rng: np.random.Generator) -> Floats:
    values = _room_for(1, len(data.names), schedule)
    _sample(Reduced(data.factor[None], data.rows, data.names), prior, schedule, rng, values)
    return values.reshape(values.shape[1:])


def _room_for(sets: int, count: int, schedule: Schedule) -> Floats:
    chains = sets * schedule.chains
    check_size(count + 1, kept=chains * schedule.draws, iterations=chains * schedule.iterations)
    return np.empty((sets, count + 1, schedule.chains, schedule.draws))


def _sample(data: Reduced, prior: Prior, schedule: Schedule, rng: np.random.Generator, values: Floats) -> None:
    model = from_independent(data, prior) if isinstance(prior, IndependentPrior) else from_exact(solution(data, prior))
    sample(model, schedule, rng, values)


def _name_the_culprit(fit: Callable[[slice], None], suspects: range) -> None:
    """Raise the first data set's own error, under its number unless the others have the same."""
    errors = {}
    for index in suspects:
        try:
            fit(slice(index, index + 1))
        except InputError as error:
            errors[index] = str(error)
    is_common = not suspects.start and len(errors) == len(suspects) > 1 and len(set(errors.values())) == 1
    if errors and not is_common:
        raise InputError(f"Data set {min(errors)}: {errors[min(errors)]}") from None
