"""Whose term or support it is that differs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bayesparity.checks.density import facts
from bayesparity.checks.density.comparison import Comparison
from bayesparity.checks.density.meeting import Meeting
from bayesparity.checks.density.pairing import paired_names
from bayesparity.core.judgement import Difference
from bayesparity.instruments.density.model import ANY, WHOLE, Flags, Floats
from bayesparity.instruments.density.points import element_name


def reference_name(meeting: Meeting, term: str) -> str:
    """The reference's variable or observation that one of the port's stands for, or ""."""
    pairing = meeting.pairing
    observed = paired_names(list(pairing.outlines[1].data), list(pairing.outlines[0].data), meeting.matching)
    names = observed | {link.port: link.reference for link in pairing.shared}
    own = [[one for one in pairing.own(side) if side == 0 or one.name == term] for side in (0, 1)]
    twins = [one.name for one in own[0] if own[1] and one.dimension == own[1][0].dimension]
    stem = [name for name in pairing.outlines[0].data if term.startswith(f"{name}_")]
    return names.get(term) or (twins[0] if len(twins) == 1 else max(stem, key=len, default=""))


def port_name(meeting: Meeting, variable: str) -> str:
    return next(
        (one.name for one in meeting.pairing.outlines[1].variables if reference_name(meeting, one.name) == variable), ""
    )


def places(meeting: Meeting, mine: str, theirs: str) -> facts.Places:
    return meeting.pairing.outlines[0].places.get(mine), meeting.pairing.outlines[1].places.get(theirs)


def depends_on(comparison: Comparison) -> list[str]:
    """The reference's variables with which the gap changes, by more than a speck of its whole spread."""
    noise = comparison.rounding + np.minimum(comparison.saturation, 1e-3)
    is_clear = np.abs(comparison.gaps) > noise + 1e-9 + 1e-4 * _spread(comparison)
    rays = comparison.meeting.survey.rays
    moving = [ray for ray in rays if is_clear[ray.at[:1]].any() or (is_clear & comparison.differs)[ray.at].any()]
    # A gap in another mode shows along a ray only where the density is negligible.
    for flags in (comparison.is_apart, comparison.is_excused) if comparison.differs.any() else ():
        moving = moving or [ray for ray in rays if flags[ray.at].any()]
    return list(dict.fromkeys(ray.variable for ray in moving))


def _spread(comparison: Comparison) -> float:
    gaps, rounding = comparison.gaps[comparison.is_bulk], comparison.rounding[comparison.is_bulk]
    return float(np.ptp(gaps)) if (np.abs(gaps) > rounding).any() else 0.0


def _changes(comparison: Comparison, term: Floats) -> set[str]:
    survey = comparison.meeting.survey
    has_changed = comparison.is_compared & (np.abs(term - term[survey.base]) > 1e-9 * (1 + abs(term[survey.base])))
    return {ray.variable for ray in survey.rays if has_changed[ray.at[:2]].any()}


@dataclass(frozen=True)
class Suspects:
    terms: tuple[str, ...] = ()
    """Those of the port that account for the gap."""
    is_certain: bool = False
    """Whether they were seen to differ, as against having just the variables that the gap changes with."""
    rivals: tuple[str, ...] = ()
    """Others that would account for it as well."""


def suspects(comparison: Comparison) -> Suspects:
    meeting, at = comparison.meeting, comparison.differs
    rounding = comparison.rounding[at]
    gaps = {name: gap[at] for name, gap in comparison.term_gaps.items() if (np.abs(gap[at]) > rounding).any()}
    for names in (*([name] for name in gaps), list(gaps)):
        unexplained = comparison.gaps[at] - np.sum([gaps[name] for name in names], axis=0)
        if names and (np.abs(unexplained) <= rounding + 1e-6 * np.abs(comparison.gaps[at])).all():
            return Suspects(tuple(names), is_certain=True)
    agreeing = {*comparison.term_gaps.keys() - gaps.keys(), *meeting.pairing.left_out[1], WHOLE}
    variables = meeting.pairing.outlines[0].by_name.keys()
    uses = {
        name: _changes(comparison, term) | ({reference_name(meeting, name)} & variables)
        for name, term in comparison.followed.evaluation.terms.items()
        if name not in agreeing
    }
    wanted, found = set(depends_on(comparison)), []
    left = set(wanted)
    for name in sorted(uses, key=lambda name: -len(uses[name])):
        if uses[name] <= wanted and uses[name] & left:
            found.append(name)
            left -= uses[name]
    if left:
        found = sorted((name for name in uses if uses[name] >= wanted), key=lambda name: len(uses[name]))[:1]
    rivals = (name for name in uses if name not in found and any(uses[name] == uses[one] for one in found))
    return Suspects(tuple(found), rivals=tuple(rivals))


def term_differences(comparison: Comparison, suspected: Suspects) -> Iterator[Difference]:
    meeting, variables = comparison.meeting, tuple(depends_on(comparison))
    names = [(reference_name(meeting, term), term) for term in suspected.terms]
    agreeing = {name for name, gap in comparison.term_gaps.items() if not gap[comparison.differs].any()}
    every = [(name, port_name(meeting, name)) for name in variables or meeting.pairing.outlines[0].by_name]
    names = names or [(mine, theirs) for mine, theirs in every if theirs not in agreeing] or every
    for mine, theirs in names:
        # A variable of the port's that the reference computes is known to both by that name.
        is_common = theirs in meeting.pairing.own_names[1] and theirs in _linked(meeting)
        name = theirs if is_common or not mine else mine
        where, other = places(meeting, mine, theirs), mine * (mine != name)
        spread, is_certain = _spread(comparison), suspected.is_certain
        yield Difference(name, facts.TermDiffers(name, other, where, variables, spread, is_certain, suspected.rivals))


def latent_data(comparison: Comparison) -> Iterator[Difference]:
    """Observations of one side's that the other samples, as when `obs=` is forgotten."""
    meeting = comparison.meeting
    outlines, terms = meeting.pairing.outlines, (meeting.survey.evaluation.terms, comparison.followed.evaluation.terms)
    for side, other in ((0, 1), (1, 0)):
        observed = [name for name in terms[side] if name in outlines[side].data and name not in outlines[side].by_name]
        for pair in paired_names(observed, list(outlines[other].by_name), meeting.matching).items():
            mine, theirs = pair[side], pair[other]
            fact = facts.DataIsLatent(mine, meeting.labels[side], meeting.labels[other], places(meeting, mine, theirs))
            yield Difference(mine, fact)


def _linked(meeting: Meeting) -> set[str]:
    return {link.port for link in meeting.pairing.others}


def support_differences(comparison: Comparison) -> list[Difference]:
    """For each variable, the nearest point that only one side allows."""
    meeting, flags = comparison.meeting, comparison.support_differs
    survey, variables, found = meeting.survey, meeting.pairing.outlines[0].by_name, dict[str, Difference]()
    is_inside = np.isfinite(comparison.densities[0])
    for ray in survey.rays if not flags[survey.base] else ():
        if len(at := ray.at[flags[ray.at]]) and ray.variable not in found:
            variable = variables[ray.variable]
            value = survey.evaluation.values[ray.variable][at[0]].flat[variable.elements[max(ray.element, 0)]]
            zero, positive = meeting.labels[:: -1 if is_inside[at[0]] else 1]
            where = places(meeting, ray.variable, port_name(meeting, ray.variable))
            fact = facts.SupportDiffers(element_name(variable, ray.element), float(value), zero, positive, where)
            found[ray.variable] = Difference(ray.variable, fact)
    return list(found.values()) or [_elsewhere(comparison, flags)]


def _elsewhere(comparison: Comparison, flags: Flags) -> Difference:
    meeting, at = comparison.meeting, int(flags.argmax())
    in_port = bool(np.isfinite(comparison.densities[0][at]))
    terms = (comparison.followed.evaluation if in_port else meeting.survey.evaluation).terms
    name = next((name for name, term in terms.items() if name not in (WHOLE, ANY) and not np.isfinite(term[at])), "")
    mine, theirs = (reference_name(meeting, name), name) if in_port else (name, port_name(meeting, name))
    name = mine or theirs or meeting.pairing.outlines[0].variables[0].name
    zero, positive = meeting.labels[:: -1 if in_port else 1]
    return Difference(name, facts.SupportDiffers(mine or theirs, None, zero, positive, places(meeting, mine, theirs)))
