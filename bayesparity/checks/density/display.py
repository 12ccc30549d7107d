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
        f"The gap is {labels[1]}'s log density minus {labels[0]}'s, shifted to be 0 at a central draw. "
        "The largest is taken where the density is not negligible."
    )
    columns = ("Points", "Number", "Largest gap", "Both densities 0", "Only one density 0")
    return Table("Log densities", columns, tuple(rows), caption, tuple(flagged))


def figures(comparison: Comparison, names: list[str]) -> tuple[Figure, ...]:
    """The gap against each of the reference's variables in `names`, or against the element that it follows most."""
    meeting, at = comparison.meeting, comparison.is_bulk & comparison.is_compared
    gaps, plots = comparison.gaps[at], []
    for variable in (meeting.pairing.outlines[0].by_name[name] for name in names[:_MOST_PLOTS] if at.any()):
        values = flat(meeting.survey.evaluation.values[variable.name])[at][:, variable.elements]
        # Sorted by the element that they depend on, the gaps make the smoothest curve.
        element = int(np.abs(np.diff(gaps[values.argsort(axis=0)], axis=0)).sum(axis=0).argmin())
        points = Series("Posterior draws", "python", "points", tuple(values[:, element].tolist()), tuple(gaps.tolist()))
        name, y_label = element_name(variable, element), "log density, {1} − {0}".format(*meeting.labels)
        plots.append(Plot(name, name, y_label, (points,)))
    caption = f"At {meeting.labels[0]}'s posterior draws. For the same model, the points lie on a horizontal line."
    caption += f" Shown for {len(plots)} of the {len(names):,} variables involved." * (len(plots) < len(names))
    return (Figure("Where the log densities differ", tuple(plots), caption, headline=True),) if plots else ()
