"""The standard library's random methods, as functions that take the playback and then the library's own arguments."""

import math
from typing import Any

import numpy as np

from bayesparity.instruments.tape import numpy_methods
from bayesparity.instruments.tape.discrete import categories, ordering
from bayesparity.instruments.tape.playback import Playback
from bayesparity.instruments.tape.requests import Items, ListOrVector, Number, OffTapeError, Variates
from bayesparity.instruments.tape.univariate import draw


def random(playback: Playback) -> Variates:
    return draw(playback, "random", "uniform", None)


def uniform(playback: Playback, a: Number, b: Number) -> Variates:
    return draw(playback, "uniform", "uniform", None, (), a, b - a)


def gauss(playback: Playback, mu: Number = 0.0, sigma: Number = 1.0) -> Variates:
    return draw(playback, "gauss", "normal", None, (), mu, sigma)


def normalvariate(playback: Playback, mu: Number = 0.0, sigma: Number = 1.0) -> Variates:
    return draw(playback, "normalvariate", "normal", None, (), mu, sigma)


def lognormvariate(playback: Playback, mu: Number, sigma: Number) -> Variates:
    return math.exp(draw(playback, "lognormvariate", "lognormal", None, (), mu, sigma))


def gammavariate(playback: Playback, alpha: Number, beta: Number) -> Variates:
    return draw(playback, "gammavariate", "gamma-scale", None, (alpha,), 0, beta)


def expovariate(playback: Playback, lambd: Number = 1.0) -> Variates:
    return draw(playback, "expovariate", "exponential-rate", None, (1,), 0, 1 / lambd)


def betavariate(playback: Playback, alpha: Number, beta: Number) -> Variates:
    return draw(playback, "betavariate", "beta", None, (alpha, beta))


def binomialvariate(playback: Playback, n: Number = 1, p: Number = 0.5) -> Variates:
    return int(draw(playback, "binomialvariate", "binomial", None, (n, p)))


def randrange(playback: Playback, start: int, stop: int | None = None, step: int = 1) -> Variates:
    start, stop = (0, start) if stop is None else (start, stop)
    return start + step * int(numpy_methods.integers(playback, -((start - stop) // step)))


def randint(playback: Playback, a: Number, b: Number) -> Variates:
    return randrange(playback, a, b + 1)


def choice(playback: Playback, seq: Any) -> Any:
    return seq[int(categories(playback, "choice", (), len(seq)))]


def choices(
    playback: Playback, population: Any, weights: Items = None, *, cum_weights: Items = None, k: int = 1
) -> list[Any]:
    weights = weights if cum_weights is None else np.diff(list(cum_weights), prepend=0)
    chances = None if weights is None else np.fromiter(weights, float)
    if chances is not None:
        if chances.min() < 0:
            # The library does not refuse a negative weight, and what its search then finds follows no simple law.
            raise OffTapeError
        chances /= chances.sum()
    chosen = categories(playback, "choices", () if k == 1 else (k,), len(population), chances)
    return [population[i] for i in chosen.ravel().tolist()]


def sample(playback: Playback, population: Any, k: int, *, counts: Items = None) -> list[Any]:
    if counts is not None:
        population = [item for item, count in zip(population, counts, strict=True) for _ in range(count)]
    return [population[i] for i in ordering(playback, "sample", len(population), k).tolist()]


def shuffle(playback: Playback, x: ListOrVector) -> None:
    numpy_methods.shuffle(playback, x)
