"""Where to compare two densities: in the posterior's bulk, in its tails, and out to the edges of its support."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bayesparity.core.names import indexed
from bayesparity.errors import SideError
from bayesparity.instruments.density.model import (
    Evaluation,
    Floats,
    Indices,
    Model,
    Points,
    Variable,
    count_of,
    flat,
    generator,
    joined,
    taken,
)

GROWTH = 8.0
"""From one rung of a ray to the next."""
SHORT_STEPS = 64
"""A discrete variable that has moved no further than this has not been taken to an extreme."""
NEGLIGIBLE = 32.0
"""A density whose log is this far below that of every posterior draw is lost in the rounding of theirs."""
INWARD = 0.012 * np.arange(1, 5)
"""Shares of the way from a point to the base point. They span the widest step of a rounded probability."""
_FURTHEST = 1e7
_APPROACHES = 7
_LARGE = 3000
"""A model with more numbers than this gets fewer points."""


@dataclass(frozen=True, eq=False)
class Ray:
    """Points that leave the base point in one direction, nearest first."""

    variable: str
    element: int
    """The coordinate that moves, or -1 if all do."""
    at: Indices
    steps: Floats
    edge: float | None = None
    """The value at which the density becomes 0."""
    is_stated: bool = False
    """Whether the edge is a round number, which overflow and underflow do not give."""


@dataclass(frozen=True, eq=False)
class Survey:
    evaluation: Evaluation
    bulk: int
    """How many of the first points are a chain of posterior draws."""
    base: int
    rays: tuple[Ray, ...]
    relabelled: Indices
    """Draws in which only the discrete variables were changed."""


def survey(model: Model, seed: int, names: Collection[str]) -> Survey:
    """A model's own points, with the values there of the quantities in `names`."""
    rng, outline = generator(seed), model.outline
    size = sum(one.size for one in outline.data.values()) + sum(one.dimension for one in outline.variables)
    is_large = size > _LARGE
    bulk = model.draws(100 if is_large else 300, rng)
    known = model.evaluate(bulk, names)
    densities = known.log_density()
    if not np.isfinite(densities).all():
        if not np.isfinite(densities).any():
            raise SideError(f"{outline.engine} gives no finite log density at its own draws.")
        bulk, densities = taken(bulk, np.isfinite(densities)), densities[np.isfinite(densities)]
        known = model.evaluate(bulk, names)
    base = int(np.argsort(densities)[len(densities) // 2])
    along, rays = rays_from(model, bulk, base, outline.variables, 16 if is_large else 48, rng)
    rays = tuple(dataclasses.replace(ray, at=ray.at + len(densities)) for ray in rays)
    known = known.joined(model.evaluate(along, names))
    relabelled = _relabelled(model, bulk, taken(known.values, np.isfinite(known.log_density())), rng)
    tails = _spread_out(model, bulk, 20 if is_large else 60, 2.0, rng)
    others = [] if is_large else list(_other_chains(model, bulk, relabelled, rng))
    others.append(_mirrored(model, taken(bulk, [base]), densities.min() - NEGLIGIBLE, 8 if is_large else 48))
    at = len(known.outside) + np.arange(count_of(relabelled))
    return Survey(
        known.joined(model.evaluate(joined([relabelled, tails, *others]), names)), len(densities), base, rays, at
    )


def _spread_out(model: Model, bulk: Points, count: int, sds: float, rng: np.random.Generator) -> Points:
    points = taken(bulk, rng.integers(count_of(bulk), size=count))
    for variable in model.outline.variables:
        noise = sds * rng.standard_normal((count, variable.dimension))
        if variable.is_constrained:
            points = model.moved(points, variable.name, noise / 4)
        elif not variable.is_discrete:
            draws, now = (flat(one[variable.name])[:, variable.elements] for one in (bulk, points))
            # Among many elements that are positive or are proportions, some would leave the support at every point.
            is_positive, is_share = (draws > 0).all(0), ((draws > 0) & (draws < 1)).all(0)
            odds = now / (1 - now) * np.exp(noise * np.log(draws / (1 - draws)).std(0))
            scaled = now * np.exp(noise * np.log(draws).std(0))
            new = np.where(is_share, odds / (1 + odds), np.where(is_positive, scaled, now + noise * draws.std(0)))
            points = model.moved(points, variable.name, np.nan_to_num(new - now, posinf=0, neginf=0))
    return points


def _relabelled(model: Model, bulk: Points, inside: Points, rng: np.random.Generator) -> Points:
    """A chain may never move a discrete variable, though the model's other values of it matter."""
    discrete = [one for one in model.outline.variables if one.is_discrete]
    points = taken(bulk, rng.integers(count_of(bulk), size=60 if discrete else 0))
    for variable in discrete:
        seen = flat(inside[variable.name])[:, variable.elements]
        now = flat(points[variable.name])[:, variable.elements]
        new = rng.integers(seen.min(0), seen.max(0) + 1, now.shape)
        # From a few elements to all, since any one of them may make the density 0.
        changes = rng.random(now.shape) < np.geomspace(1 / variable.dimension, 1, len(now))[:, None]
        points = model.moved(points, variable.name, np.clip(new - now, -SHORT_STEPS, SHORT_STEPS) * changes)
    return points


def _other_chains(model: Model, bulk: Points, relabelled: Points, rng: np.random.Generator) -> Iterator[Points]:
    """From far away, where there may be other modes."""
    starts = _spread_out(model, bulk, 60, 10.0, rng)
    for variable in model.outline.variables:
        if variable.is_discrete:
            starts[variable.name] = relabelled[variable.name][::-1]
    each = (taken(starts, [at]) for at in range(count_of(starts)))
    for start in itertools.islice((one for one in each if np.isfinite(model.evaluate(one).log_density()[0])), 2):
        try:
            yield model.draws(10, rng, start)
        except SideError:
            continue


def _mirrored(model: Model, draw: Points, lowest: float, most: int) -> Points:
    """The draw with some signs changed at once, where the log density is then above `lowest`, as for a product."""
    variables = [one for one in model.outline.variables if not (one.is_discrete or one.is_constrained)]
    parts = [(one.name, one.elements) for one in variables]
    if sum(one.dimension for one in variables) <= 8:
        parts = [(name, elements[[at]]) for name, elements in parts for at in range(len(elements))]

    def flipped(groups: Sequence[tuple[int, ...]]) -> tuple[Points, Floats]:
        points = {name: np.repeat(values, len(groups), axis=0) for name, values in draw.items()}
        for at, group in enumerate(groups):
            for name, elements in (parts[one] for one in group):
                flat(points[name])[at, elements] *= -1
        return points, model.evaluate(points).log_density() if groups else np.zeros(0)

    singles, alone = flipped([(at,) for at in range(len(parts))][:most])
    signed = np.flatnonzero(np.isfinite(alone)).tolist()
    sizes = dict.fromkeys([len(signed), *range(2, len(signed))] if len(signed) > 1 else [])
    groups = (group for size in sizes for group in itertools.combinations(signed, size))
    several, together = flipped(list(itertools.islice(groups, most)))
    return joined([taken(singles, alone > lowest), taken(several, together > lowest)])


def inward(model: Model, values: Points, base: int, at: Indices) -> Evaluation:
    """At the base point, then at the points `at` once for each share in `INWARD`, with the same quantities."""
    points = {}
    for one in model.outline.variables:
        centre, own = values[one.name][[base]], values[one.name][at]
        shares = INWARD * (not one.is_discrete)
        points[one.name] = np.concatenate([centre, *(own + share * (centre - own) for share in shares)])
    return model.evaluate(points, list(values))


def rays_from(
    model: Model, bulk: Points, base: int, variables: Collection[Variable], most: int, rng: np.random.Generator
) -> tuple[Points, tuple[Ray, ...]]:
    """Both ways along each coordinate or, beyond `most` in all, along some of each variable's and all together."""
    start, parts, rays, count = taken(bulk, [base]), [], [], 0
    is_few = sum(one.dimension for one in variables if not one.is_discrete) <= most
    for variable in variables:
        share = 4 * most if variable.is_discrete else most if is_few else max(2, most // len(variables))
        elements = list(range(variable.dimension))
        if variable.dimension > share:
            inner = rng.choice(elements[1:-1], share - 2, replace=False).tolist()
            elements = [0, *sorted(inner), elements[-1], *([] if variable.is_constrained else [-1])]
        for element in elements:
            for sign in (-1, 1):
                line = Line(model, start, variable, element)
                steps, edge, is_stated = line.walk(sign * _scale(variable, bulk, element))
                parts.append(line.at(steps))
                rays.append(Ray(variable.name, element, count + np.arange(len(steps)), steps, edge, is_stated))
                count += len(steps)
    return joined(parts), tuple(rays)


def _scale(variable: Variable, bulk: Points, element: int) -> float:
    if variable.is_discrete or variable.is_constrained:
        return 1.0
    draws = flat(bulk[variable.name])[:, variable.elements[max(element, 0)]]
    return float(np.subtract(*np.quantile(draws, [0.84, 0.16])) or abs(draws[0]) / 10 or 1.0)


class Line:
    """The points that differ from one point in one coordinate."""

    def __init__(self, model: Model, start: Points, variable: Variable, element: int) -> None:
        self._model, self._start, self._variable = model, start, variable
        self._direction = np.ones(variable.dimension) if element < 0 else np.arange(variable.dimension) == element
        is_plain = element >= 0 and not variable.is_constrained
        self._origin = float(start[variable.name].flat[variable.elements[element]]) if is_plain else 0.0

    def at(self, steps: Floats) -> Points:
        points = taken(self._start, np.zeros(len(steps), int))
        return self._model.moved(points, self._variable.name, steps[:, None] * self._direction)

    def _is_inside(self, step: float) -> bool:
        return bool(np.isfinite(self._model.evaluate(self.at(np.array([step]))).log_density()[0]))

    def walk(self, scale: float) -> tuple[Floats, float | None, bool]:
        """The steps to take, and the support's edge as in `Ray`."""
        variable = self._variable
        if variable.is_constrained:
            return scale * np.array([0.5, 2, 6]), None, False
        rungs = scale * GROWTH ** np.arange(13)
        rungs = rungs[np.abs(rungs) <= GROWTH * _FURTHEST * max(1, abs(self._origin), min(abs(scale), 1e3))]
        if variable.is_discrete:
            short = np.arange(1, SHORT_STEPS if variable.dimension <= 2 else 6)
            rungs = np.concatenate([scale * short, rungs[np.abs(rungs) > short[-1]][:3]])
        # A support is seldom broken, and the rungs between are evaluated later in any case.
        if self._is_inside(rungs[-1]) and self._is_inside(rungs[1]):
            return rungs, None, False
        first = next(at for at, step in enumerate(rungs) if not self._is_inside(step))
        edge, is_stated = self.edge(rungs[first - 1] if first else 0.0, rungs[first])
        reach = edge - self._origin
        if variable.is_discrete:
            steps = [*rungs[: first + 2], reach, reach + scale]
        else:
            shrinking = GROWTH ** -np.arange(1.0, _APPROACHES + 1)
            # A scale that is only ever squared has its mirror image at 2.
            steps = [*rungs[: first + 3], *(reach * (1 - shrinking)), *(reach * (1 + shrinking[::3])), 2 * reach]
        lengths = np.unique(np.abs(steps))
        return np.sign(scale) * lengths[lengths > 0], edge, is_stated

    def edge(self, inside: float, outside: float) -> tuple[float, bool]:
        """The value at which the density becomes 0, between two steps, and whether it is a round number."""
        origin = self._origin
        if not self._variable.is_discrete:
            return _edge(lambda value: self._is_inside(value - origin), origin + inside, origin + outside, origin)
        while abs(outside - inside) > 1:
            middle = (inside + outside) // 2
            inside, outside = (middle, outside) if self._is_inside(middle) else (inside, middle)
        return origin + inside, False


def _edge(is_inside: Callable[[float], bool], inside: float, outside: float, origin: float) -> tuple[float, bool]:
    """Bisection that tries the roundest number first."""
    for _ in range(80):
        low, high = sorted((inside, outside))
        if high - low < 1e-9 * abs(inside - origin) or high - low < 1e-14 * abs(inside):
            break
        middle = _roundest(low, high)
        if is_round := float(f"{middle:.4g}") == middle:
            nudge = math.copysign(1e-10 * (abs(middle) or abs(origin)), outside - inside)
            if not is_inside(middle - nudge):
                outside = middle - nudge
            elif is_inside(middle + nudge):
                inside = middle + nudge
            else:
                return middle, is_round
        else:
            middle = (low + high) / 2
            inside, outside = (middle, outside) if is_inside(middle) else (inside, middle)
    return inside, False


def _roundest(low: float, high: float) -> float:
    if low < 0 < high:
        return 0.0
    roundings = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return next((one for one in roundings if low < one < high), (low + high) / 2)


def element_name(variable: Variable, element: int) -> str:
    """Counted from 1."""
    if element < 0 or variable.is_constrained or variable.free.size == 1:
        return variable.name
    index = np.unravel_index(variable.elements[element], variable.free.shape)
    return str(indexed(variable.name, [int(one) + 1 for one in index]))
