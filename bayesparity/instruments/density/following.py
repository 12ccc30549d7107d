"""Taking a port's model to the reference's points, whatever its own variables are."""

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from bayesparity.instruments.density.jacobians import Determinants, Map, Selection, determinants, selected
from bayesparity.instruments.density.model import (
    Evaluation,
    Flags,
    Floats,
    Indices,
    Model,
    Points,
    count_of,
    flat,
    generator,
    taken,
)
from bayesparity.instruments.density.points import Ray, rays_from

_GUESSES = 40


@dataclass(frozen=True, eq=False)
class Link:
    """Elements that are the same on both sides, by their positions in row-major order."""

    reference: str
    port: str
    reference_elements: Indices
    port_elements: Indices
    offset: int = 0
    """What the reference's value has more than the port's."""

    def part(self, rows: Sequence[int]) -> "Link":
        elements = {name: getattr(self, name)[list(rows)] for name in ("reference_elements", "port_elements")}
        return dataclasses.replace(self, **elements)


@dataclass(frozen=True, eq=False)
class Route:
    copied: tuple[Link, ...]
    """To variables of the port's that the reference has values for."""
    own: tuple[str, ...] = ()
    """The port's continuous variables that are not the reference's."""
    links: tuple[Link, ...] = ()
    """As many elements as those have dimensions, which both sides compute."""
    left_out: tuple[str, ...] = ()

    @property
    def in_reference(self) -> Selection:
        return [(link.reference, link.reference_elements) for link in self.links]

    @property
    def in_port(self) -> Selection:
        return [(link.port, link.port_elements) for link in self.links]


@dataclass(frozen=True, eq=False)
class Followed:
    evaluation: Evaluation
    is_reached: Flags
    """Whether the port's variables could be given values that make the reference's point."""
    determinants: Determinants


def guesses(model: Model) -> Points:
    return model.guesses(_GUESSES, generator(0))


def _copied(points: Points, route: Route, values: Points) -> Points:
    for link in route.copied:
        own, given = flat(points[link.port]).copy(), flat(values[link.reference])[:, link.reference_elements]
        own[:, link.port_elements] = np.where(np.isfinite(given), given - link.offset, own[:, link.port_elements])
        points = points | {link.port: own.reshape(points[link.port].shape)}
    return points


def _starts(model: Model, route: Route, values: Points) -> Points:
    """Off the model's initial point, at which a product of two variables may have no slope."""
    count, rng = count_of(values), generator(0)
    points = taken(model.guesses(1, rng), np.zeros(count, int))
    for variable in (model.outline.by_name[name] for name in route.own):
        steps = rng.uniform(0.05, 0.2, (count, variable.dimension))
        now = 0.0 if variable.is_constrained else flat(points[variable.name])[:, variable.elements]
        points = model.moved(points, variable.name, np.where(now == 0, steps, now * steps))
    return _copied(points, route, values)


def slopes(model: Model, route: Route, values: Points) -> Floats:
    """Of the route's links, near the reference's one point."""
    return Map(model, route.own, route.in_port).slopes_at(_starts(model, route, values))


def follow(model: Model, route: Route, values: Points, typical: Indices, names: Collection[str]) -> Followed:
    """At the points where the reference has these `values`, of which those at `typical` are posterior draws."""
    count = count_of(values)
    first = _starts(model, route, taken(values, typical))
    if route.own:
        inverse = Map(model, route.own, route.in_port).learn_pattern(first)
        first, _ = inverse.inverted(first, selected(taken(values, typical), route.in_reference))
    points = _copied(taken(first, np.zeros(count, int)), route, values)
    if route.left_out:
        # They vary, so that a term which does use them shows as a difference.
        others = taken(guesses(model), np.arange(count) % _GUESSES)
        points |= {name: others[name] for name in route.left_out}
    is_reached = np.ones(count, bool)
    found = Determinants(np.zeros(count), np.ones(count), np.zeros(count))
    if route.own:
        points, is_reached = inverse.inverted(points, selected(values, route.in_reference))
        found = determinants(model, route.own, route.in_port, points, first)
    return Followed(model.evaluate(points, names), is_reached, found)


def own_rays(
    model: Model, route: Route, names: Collection[str], bulk: Points, base: int
) -> tuple[Followed, tuple[Ray, ...]]:
    """Through the port's support, along variables that the reference does not have."""
    variables = [model.outline.by_name[name] for name in names]
    points, rays = rays_from(model, bulk, base, variables, 12, generator(0))
    count = count_of(points)
    found = Determinants(np.zeros(count), np.ones(count), np.zeros(count))
    if route.own:
        found = determinants(model, route.own, route.in_port, points, taken(bulk, [base, 0]))
    evaluation = model.evaluate(points, [link.port for link in route.links])
    return Followed(evaluation, np.ones(count, bool), found), rays
