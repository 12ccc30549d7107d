"""A log-posterior function, in either language."""

import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from bayesparity.core.side import Answer
from bayesparity.core.values import Array, Value
from bayesparity.errors import SideError, SuiteError
from bayesparity.instruments.density.model import (
    WHOLE,
    Evaluation,
    Floats,
    Model,
    Outline,
    Points,
    Variable,
    count_of,
    flat,
    joined,
    numbers,
    taken,
)
from bayesparity.instruments.density.samplers import metropolis

_FAR_BELOW = 5000


class LogPosterior(Model):
    """Where the function raises an error or gives NaN, the density is 0, as it is to a sampler that goes on."""

    def __init__(
        self,
        label: str,
        call: Callable[[Mapping[str, Any]], Answer],
        start: Mapping[str, Any],
        discrete: Collection[str],
        arguments: Mapping[str, Any],
    ) -> None:
        self._call, self._discrete = call, discrete
        self._start = {name: np.array([value], float) for name, value in start.items()}
        variables = tuple(
            Variable(name, np.ones(value.shape[1:], bool), value.size, name in discrete)
            for name, value in self._start.items()
        )
        shapes = {one.name: one.free.shape for one in variables}
        self.outline = Outline("a function", variables, shapes, numbers(arguments))
        first = self._answer(self._start, 0)
        if first.value is None:
            raise SideError(f"{label} raised at the point that `at` gives: {first.error}")
        if not (isinstance(first.value, Array) and first.value.data.size == 1 and first.value.data.dtype.kind == "f"):
            raise SuiteError(f"With `at`, {label}'s function must return one number, the log density.")
        self._at_start = _number(first.value)
        if not np.isfinite(self._at_start):
            raise SuiteError(f"{label}'s log density is {self._at_start} at the point that `at` gives.")

    def _arguments(self, points: Points, at: int) -> dict[str, Any]:
        values = {name: points[name][at].astype(int if name in self._discrete else float) for name in self._start}
        return {name: value if value.ndim else value.item() for name, value in values.items()}

    def _answer(self, points: Points, at: int) -> Answer:
        return self._call(self._arguments(points, at))

    def _density(self, points: Points, at: int) -> float:
        """A round number far below the start's, such as -1e10, is how much code says that the density is 0."""
        found = _number(self._answer(points, at).value)
        is_round = found == -sys.float_info.max or float(f"{found:.10g}") == found
        return -np.inf if is_round and found < self._at_start - _FAR_BELOW else found

    def near_start(self) -> dict[str, Any]:
        """Away from 0 and 1, at which a wrong step can change nothing."""
        moved = {
            name: value + (0.0137 - value / 50) * (name not in self._discrete) for name, value in self._start.items()
        }
        return self._arguments(moved, 0)

    def _evaluate(self, points: Points, names: Collection[str]) -> Evaluation:
        densities = np.array([self._density(points, at) for at in range(count_of(points))])
        return Evaluation({WHOLE: densities}, {}, np.full(len(densities), ""))

    def draws(self, count: int, rng: np.random.Generator, start: Points | None = None) -> Points:
        start = start or self._start
        ends = np.cumsum([value.size for value in start.values()])[:-1]

        def as_points(rows: Floats) -> Points:
            parts = dict(zip(start, np.split(rows, ends, axis=1), strict=True))
            parts |= {name: parts[name].round() for name in parts if name in self._discrete}
            return {name: part.reshape(len(rows), *start[name].shape[1:]) for name, part in parts.items()}

        first = np.concatenate([flat(value)[0] for value in start.values()])
        return as_points(metropolis(lambda row: self._density(as_points(row[None]), 0), first, count, rng))

    def guesses(self, count: int, rng: np.random.Generator) -> Points:
        near = taken(self._start, np.zeros(count - 1, int))
        for name in near.keys() - set(self._discrete):
            near[name] = near[name] * np.exp(rng.standard_normal(near[name].shape) / 10)
        return joined([self._start, near])


def _number(value: Value | None) -> float:
    return float(value.data.item()) if isinstance(value, Array) and value.data.size == 1 else np.nan
