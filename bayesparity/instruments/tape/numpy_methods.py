"""NumPy's random methods, as functions that take the deck and then NumPy's own arguments."""

import math
from typing import Any

import numpy as np

from bayesparity.instruments.tape.deck import Deck
from bayesparity.instruments.tape.discrete import categories, counts, ordering
from bayesparity.instruments.tape.multivariate import normal_vectors
from bayesparity.instruments.tape.univariate import draw, shape_of

_WIDEST = 2.0**62


def _delivered(values: Any, dtype: Any, out: Any) -> Any:
    if out is not None:
        out[...] = values
        return out
    return values if dtype is None or isinstance(values, float) else values.astype(dtype, copy=False)


def _whole(values: Any, size: Any) -> Any:
    return int(values) if size is None and not np.ndim(values) else np.asarray(values).astype(np.int64)


def _difference(high: Any, low: Any) -> Any:
    return high - low if isinstance(high, float | int) and isinstance(low, float | int) else np.subtract(high, low)


def normal(deck: Deck, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return draw(deck, "normal", "normal", size, (), loc, scale)


def standard_normal(deck: Deck, size: Any = None, dtype: Any = None, out: Any = None) -> Any:
    return _delivered(draw(deck, "standard_normal", "normal", size if out is None else out.shape), dtype, out)


def randn(deck: Deck, *shape: int) -> Any:
    return draw(deck, "randn", "normal", shape or None)


def lognormal(deck: Deck, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
    return np.exp(draw(deck, "lognormal", "lognormal", size, (), mean, sigma))


def uniform(deck: Deck, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    return draw(deck, "uniform", "uniform", size, (), low, _difference(high, low))


def random(deck: Deck, size: Any = None, dtype: Any = None, out: Any = None) -> Any:
    return _delivered(draw(deck, "random", "uniform", size if out is None else out.shape), dtype, out)


def random_sample(deck: Deck, size: Any = None) -> Any:
    return draw(deck, "random_sample", "uniform", size)


def rand(deck: Deck, *shape: int) -> Any:
    return draw(deck, "rand", "uniform", shape or None)


def gamma(deck: Deck, shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
    return draw(deck, "gamma", "gamma-scale", size, (shape,), 0, scale)


def standard_gamma(deck: Deck, shape: Any, size: Any = None, dtype: Any = None, out: Any = None) -> Any:
    values = draw(deck, "standard_gamma", "gamma-scale", size if out is None else out.shape, (shape,))
    return _delivered(values, dtype, out)


def chisquare(deck: Deck, df: Any, size: Any = None) -> Any:
    return draw(
        deck, "chisquare", "chi-square", size, (df / 2 if isinstance(df, float | int) else np.divide(df, 2),), 0, 2
    )


def exponential(deck: Deck, scale: Any = 1.0, size: Any = None) -> Any:
    return draw(deck, "exponential", "exponential-scale", size, (1,), 0, scale)


def standard_exponential(deck: Deck, size: Any = None, dtype: Any = None, method: Any = None, out: Any = None) -> Any:
    values = draw(deck, "standard_exponential", "exponential-scale", size if out is None else out.shape, (1,))
    return _delivered(values, dtype, out)


def dirichlet(deck: Deck, alpha: Any, size: Any = None) -> Any:
    gammas = draw(deck, "dirichlet", "gamma-scale", (*shape_of(size), len(alpha)), (alpha,))
    return gammas / gammas.sum(axis=-1, keepdims=True)


def beta(deck: Deck, a: Any, b: Any, size: Any = None) -> Any:
    return draw(deck, "beta", "beta", size, (a, b))


def standard_t(deck: Deck, df: Any, size: Any = None) -> Any:
    return draw(deck, "standard_t", "t", size, (df,))


def poisson(deck: Deck, lam: Any = 1.0, size: Any = None) -> Any:
    return _whole(draw(deck, "poisson", "poisson", size, (lam,)), size)


def negative_binomial(deck: Deck, n: Any, p: Any, size: Any = None) -> Any:
    return _whole(draw(deck, "negative_binomial", "negative-binomial", size, (n, p)), size)


def binomial(deck: Deck, n: Any, p: Any, size: Any = None) -> Any:
    # NumPy drops the fraction of a number of trials.
    return _whole(draw(deck, "binomial", "binomial", size, (n if type(n) is int else np.floor(n), p)), size)


def multinomial(deck: Deck, n: Any, pvals: Any, size: Any = None) -> Any:
    chances, trials = np.array(pvals, float), np.floor(n)
    # NumPy gives the last category whatever the others leave.
    chances[..., -1] = np.maximum(1 - chances[..., :-1].sum(axis=-1), 0)
    return counts(deck, "multinomial", shape_of(size, [np.asarray(trials), chances[..., 0]]), trials, chances)


def multivariate_normal(deck: Deck, mean: Any, cov: Any, size: Any = None, *_: Any, **__: Any) -> Any:
    return normal_vectors(deck, "multivariate_normal", shape_of(size), np.asarray(mean, float), np.asarray(cov, float))


def integers(
    deck: Deck, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
) -> Any:
    low, high = (0, low) if high is None else (low, high)
    width = np.minimum(np.asarray(high, float) - np.asarray(low, float) + endpoint, _WIDEST).astype(np.int64)
    return np.asarray(low + categories(deck, "integers", shape_of(size, [width]), width), dtype)[()]


def randint(deck: Deck, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
    values = integers(deck, low, high, size, dtype)
    return values if values.ndim or dtype is not int else int(values)


def choice(
    deck: Deck, a: Any, size: Any = None, replace: bool = True, p: Any = None, axis: int = 0, shuffle: bool = True
) -> Any:
    things, shape = np.asarray(a), shape_of(size)
    width, chances = things.shape[axis] if things.ndim else int(things), None if p is None else np.asarray(p, float)
    if replace:
        chosen = categories(deck, "choice", shape, width, chances)
    else:
        chosen = ordering(deck, "choice", width, math.prod(shape), chances).reshape(shape)
    return things.take(chosen, axis=axis) if things.ndim else _whole(chosen, size)


def permutation(deck: Deck, x: Any, axis: int = 0) -> Any:
    things = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
    return things.take(ordering(deck, "permutation", things.shape[axis], things.shape[axis]), axis=axis)


def shuffle(deck: Deck, x: Any, axis: int = 0) -> None:
    if isinstance(x, np.ndarray):
        x[...] = x.take(ordering(deck, "shuffle", x.shape[axis], x.shape[axis]), axis=axis)
    else:
        for place, item in enumerate([x[i] for i in ordering(deck, "shuffle", len(x), len(x)).tolist()]):
            x[place] = item
