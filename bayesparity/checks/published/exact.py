"""Exact distributions held against a printed table."""

import math
from collections.abc import Mapping

import numpy as np

from bayesparity.align.outputs import is_ignored
from bayesparity.checks.published.cells import Standard, judge_value
from bayesparity.checks.published.standing import CURVE, Rows, Standing
from bayesparity.core.check import Matching
from bayesparity.core.names import listing, match_names
from bayesparity.core.values import Law
from bayesparity.diagnose.marginals import law_statistic
from bayesparity.errors import SuiteError
from bayesparity.tables import PrintedCell


def exact_standing(label: str, laws: Mapping[str, Law], rows: Rows, standard: Standard, matching: Matching) -> Standing:
    names, keys = list(rows), list(laws)
    cells, curves = {}, {}
    for row, key in match_names(names, keys, matching.rename).items():
        law = laws[keys[key]]
        cells[names[row]] = [
            judge_value(cell, law_statistic(law, cell.statistic), 0.0, 1, _law_error(law, cell, standard), standard)
            for cell in rows[names[row]]
        ]
        curves[names[row]] = np.array([law_statistic(law, f"{100 * p}%") for p in CURVE])
    if lacking := [name for name in names if name not in cells and not is_ignored(name, matching.ignore)]:
        raise SuiteError(
            f"{label} gives no distribution for {listing(lacking)}. Pair the names with `rename`, or `ignore` them."
        )
    return Standing(label, cells, curves=curves)


def _law_error(law: Law, cell: PrintedCell, standard: Standard) -> float:
    if cell.probability is not None:
        height = float(np.interp(law_statistic(law, cell.statistic), law.quantiles, law.densities))
        spread = math.sqrt(cell.probability * (1 - cell.probability)) / height
    else:
        spread = law.sd if cell.statistic == "mean" else ((law.quantiles - law.mean) ** 2).std() / (2 * law.sd)
    return float(spread / math.sqrt(standard.table_draws))
