"""Whose term or support it is that differs."""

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
    """The reference's variables with which the gap changes."""
    is_apart = (np.abs(comparison.gaps) > comparison.rounding + 1e-9) & ~comparison.is_remote | comparison.differs
    return list(dict.fromkeys(ray.variable for ray in comparison.meeting.survey.rays if is_apart[ray.at].any()))


def _changes(comparison: Comparison, term: Floats) -> set[str]:
    survey = comparison.meeting.survey
    has_changed = comparison.is_compared & (np.abs(term - term[survey.base]) > 1e-9 * (1 + abs(term[survey.base])))
    return {ray.variable for ray in survey.rays if (has_changed[ray.at] & ~comparison.is_remote[ray.at]).any()}


def suspects(comparison: Comparison) -> tuple[list[str], bool]:
    """The port's terms that account for the gap, and whether they were seen to differ from the reference's own."""
    meeting, at = comparison.meeting, comparison.differs
    gaps = {
        name: gap for name, gap in comparison.term_gaps.items() if (np.abs(gap[at]) > comparison.rounding[at]).any()
    }

    def account_for_it(names: list[str]) -> bool:
        left = comparison.gaps - np.sum([gaps[name] for name in names], axis=0)
        return bool((np.abs(left[at]) <= comparison.rounding[at] + 1e-6 * np.abs(comparison.gaps[at])).all())

    for names in (*([name] for name in gaps), list(gaps)):
        if names and account_for_it(names):
            return names, True
    agreeing = {*comparison.term_gaps.keys() - gaps.keys(), *meeting.pairing.left_out[1], WHOLE}
    uses = {
        name: _changes(comparison, term)
        | ({reference_name(meeting, name)} & meeting.pairing.outlines[0].by_name.keys())
        for name, term in comparison.followed.evaluation.terms.items()
        if name not in agreeing
    }
    wanted, found = set(depends_on(comparison)), []
    left = set(wanted)
    for name in sorted(uses, key=lambda name: -len(uses[name])):
        if uses[name] <= wanted and (uses[name] & left or uses[name] == wanted):
            found.append(name)
            left -= uses[name]
    wider = sorted((name for name in uses if uses[name] >= wanted), key=lambda name: len(uses[name]))
    return (wider[:1] if left else found) if wanted else [], False


def term_differences(comparison: Comparison, terms: list[str], is_certain: bool) -> list[Difference]:
    meeting, variables = comparison.meeting, tuple(depends_on(comparison))
    spread = float(np.ptp(comparison.gaps[comparison.is_bulk]))
    if terms:
        names = [(reference_name(meeting, term), term) for term in terms]
    else:
        names = [(name, port_name(meeting, name)) for name in variables or meeting.pairing.outlines[0].by_name]
    return [
        Difference(
            name := mine
            if mine and (not theirs or theirs not in meeting.pairing.own_names[1] or theirs not in _linked(meeting))
            else theirs,
            facts.TermDiffers(
                name, mine * (mine != name), places(meeting, mine, theirs), variables, spread, is_certain
            ),
        )
        for mine, theirs in names
    ]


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
