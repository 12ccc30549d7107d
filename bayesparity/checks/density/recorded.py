"""What `density` records: the reference's outline, its density at its own points, and the Jacobians of its maps."""

from collections.abc import Sequence

import numpy as np

from bayesparity.checks.density.asking import ask
from bayesparity.core.side import Side
from bayesparity.instruments.density import jacobians, points
from bayesparity.instruments.density.jacobians import Determinants, Map, Selection
from bayesparity.instruments.density.model import Evaluation, Floats, Indices, Outline, Points, Variable, taken
from bayesparity.instruments.density.points import Ray, Survey
from bayesparity.recording.codec import fingerprint
from bayesparity.recording.evidence import Evidence, is_direct, is_recording, is_replayed
from bayesparity.recording.schema import Struct

_ALWAYS_KEPT = 100
"""A quantity of no more elements is recorded whether or not the port has it."""

_OUTLINE = Evidence(
    "density.outline",
    (
        Struct("density.outline", Outline, "engine variables shapes data places truncations taken_at drew"),
        Struct("density.variable", Variable, "name free dimension is_discrete is_category is_predicted"),
    ),
    options=("at", "discrete", "derive"),
)
_SURVEY = Evidence(
    "density.survey",
    (
        Struct("density.survey", Survey, "evaluation bulk base rays relabelled"),
        Struct("density.evaluation", Evaluation, "terms values outside least"),
        Struct("density.ray", Ray, "variable element at steps edge is_stated"),
    ),
)
_INWARD = Evidence("density.inward")
_SLOPES = Evidence("density.slopes")
_DETERMINANTS = Evidence("density.determinants", (Struct("density.determinants", Determinants, "logs signs errors"),))


def outline(side: Side) -> Outline:
    return _OUTLINE.of(side, lambda: ask(side, lambda model: model.outline))


def survey(side: Side, outline: Outline, wanted: Sequence[str]) -> Survey:
    """With the values of at least the `wanted` quantities."""
    small = [name for name, shape in outline.shapes.items() if np.prod(shape) <= _ALWAYS_KEPT]
    large = sorted(set(wanted) - set(small) - outline.by_name.keys())
    names = wanted if is_direct(side) else [*small, *large]
    found = _SURVEY.of(side, lambda: ask(side, points.survey, side.setup.seed_of(0), names), large=large)
    if is_recording(side):
        inward(side, found, np.zeros(0, int))
    return found


def inward(side: Side, survey: Survey, at: Indices) -> tuple[Points, Points] | None:
    """The terms and values that `points.inward` gives. A recording has them for every point but the draws, or none."""
    if is_replayed(side) and not _INWARD.is_in(side):
        return None
    values = survey.evaluation.values
    asked = at if is_direct(side) else np.arange(survey.bulk, len(survey.evaluation.outside))

    def compute() -> tuple[Points, Points]:
        found = ask(side, points.inward, values, survey.base, asked)
        return found.terms, found.values

    terms, near = _INWARD.of(side, compute, names=sorted(values))
    rows = np.append(0, 1 + np.searchsorted(asked, at) + len(asked) * np.arange(len(points.INWARD))[:, None])
    return taken(terms, rows), taken(near, rows)


def slopes(side: Side, names: Sequence[str], selection: Selection, point: Points) -> Floats:
    def compute() -> Floats:
        return ask(side, lambda model: Map(model, names, selection).slopes_at(point))

    return _SLOPES.of(side, compute, names=list(names), selection=fingerprint(list(selection)))


def determinants(side: Side, names: Sequence[str], selection: Selection, at: Points, typical: Points) -> Determinants:
    def compute() -> Determinants:
        return ask(side, jacobians.determinants, names, selection, at, typical)

    return _DETERMINANTS.of(side, compute, names=list(names), selection=fingerprint(list(selection)))


def can_serve(side: Side) -> bool:
    """False for a recording of a check of draws that was made without the densities."""
    return not is_replayed(side) or _OUTLINE.is_in(side)


def can_try_any_point(side: Side) -> bool:
    """Such as the port's own, which change with the port."""
    return is_direct(side)
