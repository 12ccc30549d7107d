"""A side that returns or prints summaries, held against a printed table."""

import dataclasses
import itertools
import math
import re
from collections.abc import Callable, Sequence

import numpy as np
from scipy import special

from bayesparity.align.layout import Layout
from bayesparity.align.outputs import is_ignored
from bayesparity.align.plan import element_names
from bayesparity.align.survey import Runs
from bayesparity.align.trees import leaves, with_row_labels
from bayesparity.checks.published.cells import Judged, Standard, judge_value
from bayesparity.checks.published.standing import Rows, Standing
from bayesparity.core.check import Matching
from bayesparity.core.names import listing, loose
from bayesparity.core.values import Record
from bayesparity.errors import SuiteError
from bayesparity.results import Note
from bayesparity.tables import PrintedCell

_UNKNOWN_SHAPE = 1.5
"""Allows for skew and heavy tails where the table's error must be worked out from the table itself."""


def summary_standing(runs: Runs, layout: Layout, rows: Rows, standard: Standard, matching: Matching) -> Standing:
    """For a side that returns or prints a table of its own."""
    find = _summary_finder(layout, matching, all(len(row) == 1 for row in rows.values()))
    wanted = {name: [find(cell) for cell in row] for name, row in rows.items() if not is_ignored(name, matching.ignore)}
    reader = layout.reader(np.array([column for row in wanted.values() for column in row], np.intp))
    values = np.array([reader(value).ravel() for value in runs.values(0, 1 if runs.survey.repeats else 24)])
    errors = values.std(axis=0, ddof=1) / math.sqrt(len(values)) if len(values) > 1 else np.zeros(values.shape[1])
    rounding = reader(runs.survey.printing).ravel() if runs.survey.printing else np.zeros(values.shape[1])
    found = iter(zip(values.mean(axis=0).tolist(), errors.tolist(), rounding.tolist(), strict=True))
    cells: dict[str, list[Judged]] = {name: [] for name in wanted}
    shortfall = math.inf if runs.survey.repeats and runs.survey.drew else 0.0
    for name in wanted:
        for cell in rows[name]:
            value, error, half_unit = next(found)
            table_error = _table_error(cell, rows[name], standard)
            widened = dataclasses.replace(cell, half_unit=cell.half_unit + half_unit)
            judged = judge_value(widened, value, error, len(values), table_error, standard)
            # An estimate from a seed that cannot be changed has an error that nothing shows.
            cells[name].append(dataclasses.replace(judged, fails=judged.fails and shortfall < math.inf))
            shortfall = max(shortfall, error / math.hypot(table_error, cell.half_unit / math.sqrt(3)))
    note = Note("layout", "It returns summaries rather than draws.", layout.label)
    return Standing(layout.label, cells, shortfall, runs=len(values), can_rerun=False, notes=[note])


def _summary_finder(layout: Layout, matching: Matching, lone_statistic: bool) -> Callable[[PrintedCell], int]:
    numbered = leaves(with_row_labels(tree) if isinstance(tree := layout.numbered(), Record) else tree)
    names = {
        element: int(column)
        for _, name, array in numbered
        for element, column in zip(element_names(name, array), array.data.ravel(), strict=True)
    }
    other_name = {**{new: old for old, new in matching.rename.items()}, **matching.rename}

    def find(cell: PrintedCell) -> int:
        parameters = {loose(cell.parameter), loose(other_name.get(cell.parameter, cell.parameter))}
        spellings = {
            loose(cell.statistic),
            f"q{loose(cell.statistic.rstrip('%') + '_')}",
        }
        for name, column in names.items():
            name = name.removeprefix("stdout.")
            if lone_statistic and loose(name) in parameters:
                return column
            for cut in re.finditer(r"[\[,/.]", name):
                parts = [
                    {loose(p), loose(p.removesuffix("]"))} for p in (name[: cut.start()].lstrip("["), name[cut.end() :])
                ]
                if any(a & parameters and b & spellings for a, b in (parts, parts[::-1])):
                    return column
        raise SuiteError(
            f"{layout.label} returns neither draws nor a {cell.statistic} of {cell.parameter}: its outputs are "
            f"{listing(list(names))}. If they are draws, set `draw_axis` or `roles`."
        )

    return find


def _table_error(cell: PrintedCell, row: Sequence[PrintedCell], standard: Standard) -> float:
    if math.isinf(standard.table_draws):
        return 0.0
    quantiles = sorted(
        (float(special.ndtri(c.probability)), c.value) for c in row if c.probability and c.probability < 1
    )
    slopes = [(b - a) / (z_b - z_a) for (z_a, a), (z_b, b) in itertools.pairwise(quantiles)]
    scale = max([c.value for c in row if c.statistic == "sd"] + slopes, default=None)
    if scale is None:
        raise SuiteError(
            f"The table gives no spread for {cell.parameter}, so its error is unknown. Return draws instead."
        )
    factor = 1.0
    if cell.probability:
        height = math.exp(-(special.ndtri(cell.probability) ** 2) / 2) / math.sqrt(2 * math.pi)
        factor = _UNKNOWN_SHAPE * math.sqrt(cell.probability * (1 - cell.probability)) / height
    return factor * scale / math.sqrt(standard.table_draws)
