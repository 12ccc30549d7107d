"""What JAGS, Stan, PyMC, NumPyro and a log-posterior function have in common."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random._generator import Generator
from numpy.random._pcg64 import PCG64
from numpy.typing import NDArray

from bayesparity.core.derived import parsed

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Points = dict[str, Floats]
"""By name, with one point along the first axis."""
Place = tuple[str, int]

ANY = "*"
"""In `Evaluation.outside`, from a model that does not say which variable it is."""
OBSERVED = "_observed"
"""Ends the name of the term of an array's data, where its missing values are a variable with a term of its own."""
WHOLE = ""
"""The name of the only term of a model that has no others."""


@dataclass(frozen=True, eq=False)
class Variable:
    """A parameter, a latent variable or missing data."""

    name: str
    free: Flags
    """In the variable's shape. Its other elements are data or constants."""
    dimension: int
    """Less than the number of free elements for a simplex, a Cholesky factor and the like."""
    is_discrete: bool = False
    is_category: bool = False
    """Whether its values are labels that count from 0."""
    is_predicted: bool = False
    """Whether its term is known to integrate to 1, so that it can be left out if no other term uses it."""

    @property
    def elements(self) -> Indices:
        return np.flatnonzero(self.free)

    @property
    def is_constrained(self) -> bool:
        """Whether some of its elements follow from the others."""
        return self.dimension < len(self.elements)


@dataclass(frozen=True, eq=False)
class Outline:
    engine: str
    variables: tuple[Variable, ...]
    shapes: Mapping[str, tuple[int, ...]]
    """Of the variables, and of the quantities that are computed from them."""
    data: Mapping[str, Floats] = field(default_factory=dict)
    places: Mapping[str, Place] = field(default_factory=dict)
    """Where each name is given its distribution or its value."""
    truncations: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    taken_at: Place | None = None
    """The call that would have fitted the model. The code was not run beyond it."""
    drew: bool = False
    """Whether R code drew random numbers on its way to the model."""

    @property
    def by_name(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.variables}


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model at some points. The density is on the scale of the variables themselves."""

    terms: Points
    """They add up to the log density."""
    values: Points
    outside: NDArray[np.str_]
    """A variable that is outside the support that it was declared to have, or ""."""
    least: Floats | None = None
    """The least log probability of one element, among terms in which a probability can round to 0 or 1."""

    def log_density(self, without: Collection[str] = ()) -> Floats:
        """Not finite where the density is 0 or cannot be computed."""
        return sum((term for name, term in self.terms.items() if name not in without), np.zeros(len(self.outside)))

    def joined(self, other: "Evaluation") -> "Evaluation":
        """Followed by other points."""
        terms, values = joined([self.terms, other.terms]), joined([self.values, other.values])
        least = None if self.least is None or other.least is None else np.concatenate([self.least, other.least])
        return Evaluation(terms, values, np.concatenate([self.outside, other.outside]), least)


class Model(ABC):
    outline: Outline
    _derived: Mapping[str, tuple[str, Mapping[str, str]]] = {}

    @abstractmethod
    def _evaluate(self, points: Points, names: Collection[str]) -> Evaluation:
        """With the values of these computed quantities, which are NaN where they cannot be had."""

    def _quantities(self, points: Points, names: Collection[str]) -> Points:
        """For a model that can compute them for less than the density."""
        return self._evaluate(points, names).values

    def _moved_within(self, variable: Variable, points: Points, steps: Floats) -> Floats:
        """A constrained variable's values after steps in its unconstrained coordinates."""
        raise NotImplementedError

    @abstractmethod
    def draws(self, count: int, rng: np.random.Generator, start: Points | None = None) -> Points:
        """One chain from the posterior, after its warm-up."""

    def guesses(self, count: int, rng: np.random.Generator) -> Points:
        """Points of the model's own that cost no sampling: from the prior where it is proper."""
        return self.draws(count, rng)

    def derive(self, expressions: Mapping[str, str], own_names: Mapping[str, str]) -> None:
        """Adds each quantity that the model lacks and has the inputs for. `own_names` are its names for others'."""
        self._derived, shapes = {}, dict(self.outline.shapes)
        for name, text in expressions.items():
            inputs = {one: one if one in shapes else own_names.get(one, one) for one in parsed(text).names}
            if shapes.keys().isdisjoint({name, own_names.get(name)}) and shapes.keys() >= set(inputs.values()):
                arrays = {one: np.ones((1, *shapes[own])) for one, own in inputs.items()}
                shapes[name] = parsed(text).evaluate(arrays).shape[1:]
                self._derived[name] = text, inputs
        self.outline = dataclasses.replace(self.outline, shapes=shapes)

    def evaluate(self, points: Points, names: Iterable[str] = ()) -> Evaluation:
        """With the values of the variables, and of these quantities."""
        names = list(names)
        found = self._evaluate(points, self._computed(names))
        return dataclasses.replace(found, values=self._with_derived(points | found.values, names))

    def quantities(self, points: Points, names: Iterable[str]) -> Points:
        computed = self._computed(names := list(names))
        return self._with_derived(points | (self._quantities(points, computed) if computed else {}), names)

    def _computed(self, names: Iterable[str]) -> list[str]:
        found = []
        for name in names:
            found += self._computed(self._derived[name][1].values()) if name in self._derived else [name]
        return [name for name in dict.fromkeys(found) if name not in self.outline.by_name]

    def _with_derived(self, values: Points, names: Collection[str]) -> Points:
        for name, (text, inputs) in self._derived.items():
            if values.keys() >= set(inputs.values()):
                values[name] = parsed(text).evaluate({one: values[own] for one, own in inputs.items()})
        return {name: value for name, value in values.items() if name in names or name in self.outline.by_name}

    def moved(self, points: Points, name: str, steps: Floats) -> Points:
        """With one variable changed by a step in each of its `dimension` coordinates, for each point."""
        variable = self.outline.by_name[name]
        if variable.is_constrained:
            return points | {name: self._moved_within(variable, points, steps)}
        values = flat(points[name]).copy()
        values[:, variable.elements] += steps
        return points | {name: values.reshape(points[name].shape)}


def generator(seed: int) -> np.random.Generator:
    """One that the worker does not know. It rewinds those from `default_rng` at each call of the user's code."""
    return Generator(PCG64(seed))


def flat(values: Floats) -> Floats:
    """One row a point."""
    return values.reshape(len(values), int(np.prod(values.shape[1:])))


def count_of(points: Points) -> int:
    return len(next(iter(points.values())))


def taken(points: Points, which: Any) -> Points:
    """Copies of the points at some indices."""
    return {name: values[which] for name, values in points.items()}


def joined(parts: Sequence[Points]) -> Points:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0] if all(name in p for p in parts)}


def first_outside(is_outside: Mapping[str, Flags], count: int) -> NDArray[np.str_]:
    """For `Evaluation.outside`."""
    names = np.full(count, "", object)
    for name, flags in reversed(list(is_outside.items())):
        names[flags] = name
    return names.astype(str)


def numbers(named: Mapping[str, Any]) -> dict[str, Floats]:
    """Those that are arrays of numbers."""
    found = {}
    for name, value in named.items():
        try:
            if (array := np.asarray(value)).dtype.kind in "fiub":
                found[name] = array.astype(float)
        except (TypeError, ValueError):
            continue
    return found
