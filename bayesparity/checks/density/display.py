"""The evidence of a density check, as a table and a figure."""

import numpy as np

from bayesparity.checks.density.comparison import Comparison
from bayesparity.instruments.density.model import flat
from bayesparity.instruments.density.points import element_name
from bayesparity.results import Cell, Figure, Plot, Series, Table

_MOST_PLOTS = 3


def table(comparison: Comparison) -> Table:
    survey, labels = comparison.meeting.survey, comparison.meeting.labels
    moved = np.array(comparison.meeting.moved)
    groups = {"Posterior draws": comparison.is_bulk, "Tails and other starts": (moved == "") & ~comparison.is_bulk}
    groups |= {f"Along {ray.variable}": moved == ray.variable for ray in survey.rays}
    mine, theirs = (np.isfinite(one) for one in comparison.densities)
    rows, flagged = list[tuple[Cell, ...]](), list[tuple[int, int]]()
    for title, at in ((title, at) for title, at in groups.items() if at.any()):
        largest = np.abs(comparison.gaps[at & ~comparison.is_remote]).max(initial=0)
        flagged += [(len(rows), 2)] * bool(comparison.differs[at].any())
        flagged += [(len(rows), 4)] * bool(comparison.support_differs[at].any())
        counts = (int(flags[at].sum()) for flags in (~mine & ~theirs, comparison.support_differs))
        rows.append((title, int(at.sum()), float(largest), *counts))
    caption = (
        f"The gap is {labels[1]}'s log density less {labels[0]}'s, less its value at a central draw. "
        "The largest is taken where the density is not negligible."
    )
    columns = ("Points", "Number", "Largest gap", "Both 0", "Only one 0")
    return Table("Log densities", columns, tuple(rows), caption, tuple(flagged))


def figures(comparison: Comparison, names: list[str]) -> tuple[Figure, ...]:
    """The gap against each of the reference's variables in `names`."""
    meeting, at = comparison.meeting, comparison.is_bulk & comparison.is_compared
    plots = []
    for variable in (meeting.pairing.outlines[0].by_name[name] for name in names[:_MOST_PLOTS] if at.any()):
        values, name = (
            flat(meeting.survey.evaluation.values[variable.name])[at, variable.elements[0]],
            element_name(variable, 0),
        )
        points = Series(
            "Posterior draws", "python", "points", tuple(values.tolist()), tuple(comparison.gaps[at].tolist())
        )
        plots.append(Plot(name, name, "Gap in log density", (points,)))
    caption = f"At {meeting.labels[0]}'s draws. For the same model, the points lie on a level line."
    return (Figure("Where the densities part", tuple(plots), caption),) if plots else ()
