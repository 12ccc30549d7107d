"""The standard library's random methods, as functions that take the deck and then the library's own arguments."""

import math
from typing import Any

import numpy as np

from bayesparity.instruments.tape.deck import Deck
from bayesparity.instruments.tape.discrete import categories, ordering
from bayesparity.instruments.tape.numpy_methods import integers, shuffle
from bayesparity.instruments.tape.univariate import draw

__all__ = ["shuffle"]


def random(deck: Deck) -> Any:
    return draw(deck, "random", "uniform", None)


def uniform(deck: Deck, a: Any, b: Any) -> Any:
    return draw(deck, "uniform", "uniform", None, (), a, b - a)


def gauss(deck: Deck, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return _shared(deck, "gauss", mu, sigma)


def normalvariate(deck: Deck, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return _shared(deck, "normalvariate", mu, sigma)


def _shared(deck: Deck, function: str, mu: Any, sigma: Any) -> Any:
    """Given arrays, the library spreads one variate over them."""
    if np.ndim(mu) or np.ndim(sigma):
        return mu + sigma * draw(deck, function, "normal", None)
    return draw(deck, function, "normal", None, (), mu, sigma)


def lognormvariate(deck: Deck, mu: Any, sigma: Any) -> float:
    return math.exp(draw(deck, "lognormvariate", "lognormal", None, (), mu, sigma))


def gammavariate(deck: Deck, alpha: Any, beta: Any) -> Any:
    return draw(deck, "gammavariate", "gamma-scale", None, (alpha,), 0, beta)


def expovariate(deck: Deck, lambd: Any = 1.0) -> Any:
    return draw(deck, "expovariate", "exponential-rate", None, (1,), 0, 1 / lambd)


def betavariate(deck: Deck, alpha: Any, beta: Any) -> Any:
    return draw(deck, "betavariate", "beta", None, (alpha, beta))


def binomialvariate(deck: Deck, n: int = 1, p: float = 0.5) -> int:
    return int(draw(deck, "binomialvariate", "binomial", None, (n, p)))


def randrange(deck: Deck, start: int, stop: int | None = None, step: int = 1) -> int:
    start, stop = (0, start) if stop is None else (start, stop)
    return start + step * int(integers(deck, -((start - stop) // step)))


def randint(deck: Deck, a: int, b: int) -> int:
    return randrange(deck, a, b + 1)


def choice(deck: Deck, seq: Any) -> Any:
    return seq[int(categories(deck, "choice", (), len(seq)))]


def choices(deck: Deck, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1) -> list[Any]:
    weights = weights if cum_weights is None else np.diff(list(cum_weights), prepend=0)
    chances = None if weights is None else np.fromiter(weights, float)
    chances = None if chances is None else chances / chances.sum()
    chosen = categories(deck, "choices", () if k == 1 else (k,), len(population), chances)
    return [population[i] for i in chosen.ravel().tolist()]


def sample(deck: Deck, population: Any, k: int, *, counts: Any = None) -> list[Any]:
    if counts is not None:
        population = [item for item, count in zip(population, counts, strict=True) for _ in range(count)]
    return [population[i] for i in ordering(deck, "sample", len(population), k).tolist()]
