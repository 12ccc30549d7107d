"""Bringing two models to the same points, on the same scale."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesparity.checks.density import recorded
from bayesparity.checks.density.asking import ask
from bayesparity.checks.density.facts import Doubt, Unsettled
from bayesparity.checks.density.pairing import Pairing, paired_names
from bayesparity.core.check import Matching
from bayesparity.core.side import Side
from bayesparity.instruments.density import following
from bayesparity.instruments.density.following import Followed, Link, Route
from bayesparity.instruments.density.jacobians import Determinants, independent_rows
from bayesparity.instruments.density.model import Flags, Floats, Indices, Model, Points, count_of, flat, taken
from bayesparity.instruments.density.points import NEGLIGIBLE, Survey

_RELIABLE = 1e-4
"""A determinant with a larger error says nothing of its sign."""


@dataclass(frozen=True, eq=False)
class Meeting:
    sides: tuple[Side, Side]
    pairing: Pairing
    matching: Matching
    survey: Survey
    route: Route
    determinants: Determinants
    """Of the reference's map to the route's links."""

    @property
    def labels(self) -> tuple[str, str]:
        return self.sides[0].label, self.sides[1].label

    @property
    def typical(self) -> Indices:
        return np.array([self.survey.base, 0])

    def followed(self, values: Points | None = None, typical: Indices | None = None) -> Followed:
        """The port as it now is, at the reference's points or at others, of which those at `typical` are draws."""
        names = [link.port for link in self.pairing.others]
        given = values or self.survey.evaluation.values
        return ask(
            self.sides[1], following.follow, self.route, given, self.typical if typical is None else typical, names
        )

    def port_points(self, followed: Followed) -> Points:
        return {one.name: followed.evaluation.values[one.name] for one in self.pairing.outlines[1].variables}

    def paired_terms(self, followed: Followed) -> dict[str, str]:
        """Those of variables that are the same, and of observations."""
        terms = self.survey.evaluation.terms, followed.evaluation.terms
        observed = [[name for name in terms[s] if name not in self.pairing.outlines[s].by_name] for s in (0, 1)]
        names = paired_names(observed[0], observed[1], self.matching)
        names |= {link.reference: link.port for link in self.pairing.shared}
        return {mine: theirs for mine, theirs in names.items() if mine and mine in terms[0] and theirs in terms[1]}

    @cached_property
    def moved(self) -> list[str]:
        """For each point of a ray, the reference's variable that it moves."""
        names = [""] * len(self.survey.evaluation.outside)
        for ray in self.survey.rays:
            for at in ray.at:
                names[at] = ray.variable
        return names

    @cached_property
    def is_folded_back(self) -> Flags:
        """Whether a point is past a fold of the map, at values that the support gives too, as -s gives s squared."""
        signs = self.determinants.signs
        flags: Flags = np.isin(self.moved, self.pairing.own_names[0]) & (signs != signs[self.survey.base])
        for link in self.route.links if flags.any() else ():
            lowest, highest = _range(self, link)
            values = flat(self.survey.evaluation.values[link.reference])[:, link.reference_elements]
            flags &= ((values >= lowest) & (values <= highest)).all(1)
        return flags


def meet(sides: tuple[Side, Side], pairing: Pairing, matching: Matching, survey: Survey) -> Meeting | None:
    """None where neither side's variables can be had from the other's."""
    pairing = _counted_from_zero(pairing, survey)
    for one in (pairing, *_without_predictions(sides[1], pairing, survey)):
        if (route := _route(sides, one, survey)) is None:
            continue
        survey = _with_the_ports_points(sides, one, survey)
        count = len(survey.evaluation.outside)
        found = Determinants(np.zeros(count), np.ones(count), np.zeros(count))
        if route.links:
            points = _variables(one, survey)
            names = [variable.name for variable in one.own(0) if not variable.is_discrete]
            found = recorded.determinants(sides[0], names, route.in_reference, points, taken(points, [survey.base, 0]))
        return Meeting(sides, one, matching, survey, route, found)
    return None


def _variables(pairing: Pairing, survey: Survey) -> Points:
    return {one.name: survey.evaluation.values[one.name] for one in pairing.outlines[0].variables}


def _counted_from_zero(pairing: Pairing, survey: Survey) -> Pairing:
    """Categories are 1 to K in JAGS, and 0 to K - 1 in Python."""
    is_inside = np.isfinite(survey.evaluation.log_density())

    def counted(link: Link) -> Link:
        lowest = flat(survey.evaluation.values[link.reference])[is_inside][:, link.reference_elements].min()
        first, second = pairing.outlines[0].by_name[link.reference], pairing.outlines[1].by_name[link.port]
        return dataclasses.replace(link, offset=int(second.is_category and not first.is_category and lowest >= 1))

    return dataclasses.replace(pairing, shared=tuple(map(counted, pairing.shared)))


def _without_predictions(port: Side, pairing: Pairing, survey: Survey) -> Iterator[Pairing]:
    reduced = pairing.without_predictions()
    if not any(reduced.left_out):
        return
    terms, users = survey.evaluation.terms, dict[str, set[str]]()
    for ray in survey.rays:
        changed = {name for name, term in terms.items() if (np.abs(term[ray.at] - term[survey.base]) > 0).any()}
        users[ray.variable] = users.get(ray.variable, set()) | changed
    in_port = ask(port, _users, reduced.left_out[1]) if reduced.left_out[1] else {}
    yield dataclasses.replace(
        pairing, left_out=(_unused(reduced.left_out[0], users), _unused(reduced.left_out[1], in_port))
    )


def _users(model: Model, names: tuple[str, ...]) -> dict[str, set[str]]:
    """The terms that are seen to change with each of these variables."""
    points = following.guesses(model)
    before, users = model.evaluate(points).terms, {}
    for name in names:
        after = model.evaluate(
            model.moved(points, name, np.ones((count_of(points), model.outline.by_name[name].dimension)))
        ).terms
        users[name] = {term for term in before if not np.array_equal(before[term], after[term], equal_nan=True)}
    return users


def _unused(names: tuple[str, ...], users: dict[str, set[str]]) -> tuple[str, ...]:
    kept = tuple(name for name in names if users[name] <= set(names))
    return names if kept == names else _unused(kept, users)


def _route(sides: tuple[Side, Side], pairing: Pairing, survey: Survey) -> Route | None:
    if any(len(set(pairing.dimensions(is_discrete))) > 1 for is_discrete in (False, True)):
        return None
    own = {one.name: one for one in pairing.own(1)}
    named = [
        link for link in pairing.others if link.port in own and len(link.port_elements) == len(own[link.port].elements)
    ]
    route = Route((*pairing.shared, *named), tuple(n for n in own if not own[n].is_discrete), (), pairing.left_out[1])
    if any(one.is_discrete and name not in [link.port for link in named] for name, one in own.items()):
        return None
    if not _labels_correspond(pairing, survey, [link for link in named if own[link.port].is_discrete]):
        return None
    if not route.own:
        return route
    if not pairing.others:
        return None
    every = dataclasses.replace(route, links=pairing.others)
    names = [one.name for one in pairing.own(0) if not one.is_discrete]
    mine = recorded.slopes(sides[0], names, every.in_reference, taken(_variables(pairing, survey), [survey.base]))
    theirs = ask(sides[1], following.slopes, every, taken(survey.evaluation.values, [survey.base]))
    rows = np.array(independent_rows(mine, theirs))
    if len(rows) < mine.shape[1]:
        return None
    ends = np.cumsum([0, *(len(link.port_elements) for link in every.links)])
    links = [
        link.part(rows[(rows >= a) & (rows < b)] - a) for link, a, b in zip(every.links, ends, ends[1:], strict=False)
    ]
    return dataclasses.replace(route, links=tuple(link for link in links if len(link.port_elements)))


def _labels_correspond(pairing: Pairing, survey: Survey, links: list[Link]) -> bool:
    """Whether the port's discrete variables are whole numbers that tell the reference's apart, and nothing more."""
    if not links:
        return True
    values, is_inside = survey.evaluation.values, np.isfinite(survey.evaluation.log_density())
    mine = np.hstack([flat(values[one.name])[:, one.elements] for one in pairing.own(0) if one.is_discrete])[is_inside]
    theirs = np.hstack([flat(values[link.reference])[:, link.reference_elements] for link in links])[is_inside]
    kinds = {len(np.unique(one, axis=0)) for one in (mine, theirs, np.hstack([mine, theirs]))}
    return len(kinds) == 1 and not (theirs % 1).any()


def _with_the_ports_points(sides: tuple[Side, Side], pairing: Pairing, survey: Survey) -> Survey:
    """The port's prior may reach where the reference's points do not."""
    variables = pairing.outlines[0].by_name
    links = {
        link.reference: link
        for link in (*pairing.shared, *pairing.others)
        if link.reference in variables and len(link.port_elements) == len(variables[link.reference].elements)
    }
    if not recorded.can_try_any_point(sides[0]) or links.keys() != variables.keys() - set(pairing.left_out[0]):
        return survey
    names = [link.port for link in links.values()]
    theirs = ask(sides[1], lambda model: model.quantities(following.guesses(model), names))
    points = taken(_variables(pairing, survey), np.full(count_of(theirs), survey.base))
    is_moderate = np.ones(count_of(theirs), bool)
    for name, link in links.items():
        given = flat(theirs[link.port])[:, link.port_elements] + link.offset
        points[name] = np.ascontiguousarray(points[name])
        flat(points[name])[:, link.reference_elements] = given
        is_moderate &= ((given == 0) | (np.abs(np.log10(np.abs(given))) < 6)).all(1)
    if not is_moderate.any():
        return survey
    more = ask(sides[0], Model.evaluate, taken(points, is_moderate), list(survey.evaluation.values))
    return dataclasses.replace(survey, evaluation=survey.evaluation.joined(more))


def doubts_of_the_map(meeting: Meeting, followed: Followed) -> Iterator[Unsettled]:
    """A Jacobian is right only for a map that is one to one, and onto the other side's support."""
    names, survey, route = meeting.pairing.own_names[1], meeting.survey, meeting.route
    if not names:
        return
    if _changes_sign(meeting.determinants, survey.evaluation.log_density()):
        yield Unsettled(Doubt.FOLDED, meeting.labels, meeting.pairing.own_names[0][0])
    densities = followed.evaluation.log_density(route.left_out)
    if not (followed.is_reached[survey.base] and np.isfinite(densities[survey.base])):
        return
    bulk = taken(meeting.port_points(followed), np.arange(survey.bulk))
    own, _ = ask(meeting.sides[1], following.own_rays, route, names, bulk, survey.base)
    along = own.evaluation.log_density(route.left_out)
    if _changes_sign(own.determinants, along):
        yield Unsettled(Doubt.FOLDED, meeting.labels, names[0])
    variables = meeting.pairing.outlines[1].by_name
    matters = along > np.nanmin(densities[: survey.bulk]) - NEGLIGIBLE
    for link in (*route.links, *(one for one in route.copied if one.port in names and variables[one.port].is_discrete)):
        if any(one.is_constrained for side in (0, 1) for one in meeting.pairing.own(side)):
            break
        lowest, highest = _range(meeting, link)
        values = flat(own.evaluation.values[link.port])[matters][:, link.port_elements]
        margins = 1e-5 * np.abs(flat(survey.evaluation.values[link.reference])[survey.base, link.reference_elements])
        if (is_beyond := (values < lowest - margins) | (values > highest + margins)).any():
            yield Unsettled(Doubt.BEYOND, meeting.labels, link.port, float(values[is_beyond][0]))


def _changes_sign(determinants: Determinants, densities: Floats) -> bool:
    is_known = np.isfinite(densities) & (determinants.errors < _RELIABLE) & np.isfinite(determinants.logs)
    return len(set(determinants.signs[is_known])) > 1


def _range(meeting: Meeting, link: Link) -> tuple[Floats, Floats]:
    """Of each element along the reference's rays, each taken to the limit that its last points tend to."""
    survey, variables = meeting.survey, meeting.pairing.outlines[0].by_name
    values = flat(survey.evaluation.values[link.reference])[:, link.reference_elements]
    is_inside, reached = np.isfinite(survey.evaluation.log_density()), [values[survey.base]]
    for ray in (ray for ray in survey.rays if ray.variable in meeting.pairing.own_names[0]):
        along = values[ray.at[is_inside[ray.at]]]
        reached += list(along)
        ends_at_an_edge = ray.is_stated or (variables[ray.variable].is_discrete and ray.edge is not None)
        if len(along) >= 3 and not (ends_at_an_edge and variables[ray.variable].is_discrete):
            before, last = np.diff(along[-3:], axis=0)
            # Where the reference's arithmetic gave out, or the ray simply ended, its support goes on.
            is_limited = (np.abs(last) <= 0.7 * np.abs(before)) & (
                ends_at_an_edge or ray.edge is None or _is_declared(survey, ray.at)
            )
            reached.append(np.where(is_limited | (last == 0), along[-1] + 3 * last, np.sign(last) * np.inf))
    return np.nanmin(reached, axis=0), np.nanmax(reached, axis=0)


def _is_declared(survey: Survey, at: Indices) -> bool:
    return bool((survey.evaluation.outside[at] != "").any())
