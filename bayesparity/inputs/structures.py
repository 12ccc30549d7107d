"""Strategies for the inputs that have a structure: covariances, simplexes, chains, factors and data frames."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Floats = NDArray[np.float64]


def _seeded(make: Callable[..., Any], *strategies: "SearchStrategy[Any]") -> "SearchStrategy[Any]":
    """Hypothesis draws a seed, and NumPy the many numbers."""
    from hypothesis import strategies as st

    return st.builds(lambda seed, *drawn: make(np.random.default_rng(seed), *drawn), st.integers(0, 999), *strategies)


def covariances(sizes: "SearchStrategy[int]") -> "SearchStrategy[Floats]":
    from hypothesis import strategies as st

    def make(rng: np.random.Generator, size: int, dependence: float, spread: float) -> Floats:
        root = rng.normal(size=(size, size))
        scales = 10 ** rng.uniform(-spread, spread, size)
        matrix = ((1 - dependence) * np.eye(size) + dependence * root @ root.T) * np.outer(scales, scales)
        return np.asarray((matrix + matrix.T) / 2)

    return _seeded(make, sizes, st.sampled_from([0.0, 0.5, 0.95]), st.sampled_from([0.0, 1.0]))


def simplexes(sizes: "SearchStrategy[int]") -> "SearchStrategy[Floats]":
    from hypothesis import strategies as st

    def make(rng: np.random.Generator, size: int, unevenness: float) -> Floats:
        weights = np.exp(unevenness * rng.normal(size=size))
        return np.asarray(weights / weights.sum())

    return _seeded(make, sizes, st.sampled_from([0.0, 1.0, 3.0]))


def chains(lengths: "SearchStrategy[int]", correlations: "SearchStrategy[float]", columns: int | None) -> Any:
    """Stationary Gaussian autoregressions: one vector, or a matrix with a chain in each column."""

    def make(rng: np.random.Generator, length: int, correlation: float) -> Floats:
        draws = rng.normal(size=(length, columns or 1))
        for row in range(1, length):
            draws[row] = correlation * draws[row - 1] + np.sqrt(1 - correlation**2) * draws[row]
        return draws if columns else draws[:, 0]

    return _seeded(make, lengths, correlations)


def as_factor(labels: NDArray[Any], levels: Any) -> Any:
    import pandas as pd

    return pd.Categorical(labels, levels)


def as_frame(columns: dict[str, Any]) -> Any:
    import pandas as pd

    return pd.DataFrame(columns)


def with_missing(values: "SearchStrategy[Any]", share: float) -> "SearchStrategy[Any]":
    """Half of the examples lose about that share of their elements, and at least one."""
    from hypothesis import strategies as st

    def make(rng: np.random.Generator, value: Any, loses: bool) -> Any:
        if not (loses and value.size):
            return value
        gone = rng.random(value.shape) < share
        gone.flat[rng.integers(gone.size)] = True
        value = value.astype(float) if value.dtype.kind in "biuf" else value.copy()
        value[gone] = np.nan
        return value

    return _seeded(make, values, st.booleans())
