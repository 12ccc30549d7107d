"""Running one side until its draws settle each cell of a printed table."""

import dataclasses
import math
from collections.abc import Mapping, Sequence

import numpy as np

from bayesparity.align.frames import FEWEST_DRAWS
from bayesparity.align.layout import Layout, layouts, repeats_itself
from bayesparity.align.outputs import pair_outputs
from bayesparity.align.survey import Runs
from bayesparity.checks.published.cells import Draws, Judged, Standard
from bayesparity.checks.published.exact import exact_standing
from bayesparity.checks.published.standing import CURVE, Rows, Standing
from bayesparity.checks.published.summaries import summary_standing
from bayesparity.core.check import Context, Matching
from bayesparity.core.names import listing
from bayesparity.core.side import Side
from bayesparity.core.values import Array, Record
from bayesparity.diagnose.marginals import laws_in, quantiles_of
from bayesparity.diagnose.rules import UNDO, Case, Repair, diagnose, not_mixing
from bayesparity.diagnose.simulated import runs_disagree
from bayesparity.errors import SuiteError
from bayesparity.results import Note
from bayesparity.stats.staged import as_runs, effective_draws, stages
from bayesparity.stats.tally import Floats
from bayesparity.tables import PrintedCell

ENOUGH_FOR_EXACT = 100_000
"""Effective draws that settle a check against an exact table, whose digits no sampler could match."""


def stand(side: Side, rows: Rows, standard: Standard, budget: int | None, context: Context) -> Standing:
    runs = Runs(side)
    if laws := laws_in(runs.survey.first):
        return exact_standing(side.label, laws, rows, standard, context.matching)
    readings = list(layouts(runs.survey, side.label, context.matching))
    if all(array.draw_axis is None for array in readings[0].arrays):
        return summary_standing(runs, readings[0], rows, standard, context.matching)
    problems = []
    for layout in readings:
        try:
            columns, spare = _columns(layout, rows, context.matching)
        except SuiteError as error:
            problems.append(error)
        else:
            return dataclasses.replace(_from_draws(runs, layout, columns, rows, standard, budget, context), spare=spare)
    raise problems[0]


def _columns(layout: Layout, rows: Rows, matching: Matching) -> tuple[dict[str, int], list[str]]:
    names = list(rows)
    table = Record(tuple(names), tuple(Array(np.array(float(row))) for row in range(len(names))))
    columns: dict[str, int] = {}
    spare: list[str] = []
    for pair in pair_outputs(table, layout.numbered(), matching, ("the table", layout.label), spare):
        if pair.port.data.size != pair.reference.data.size:
            raise SuiteError(
                f"{pair.name} is one row of the table but {pair.port.data.size} quantities in {layout.label}."
            )
        columns |= {
            names[int(a)]: int(b) for a, b in zip(pair.reference.data.ravel(), pair.port.data.ravel(), strict=True)
        }
    return {name: columns[name] for name in names if name in columns}, spare


def _from_draws(
    runs: Runs,
    layout: Layout,
    columns: Mapping[str, int],
    rows: Rows,
    standard: Standard,
    budget: int | None,
    context: Context,
) -> Standing:
    readers = {name: layout.reader(np.array([column])) for name, column in columns.items()}
    arrays = [layout.array_of(column) for column in columns.values()]
    single = runs.survey.repeats or repeats_itself(layout, [np.array([column]) for column in columns.values()])
    looks = [1] if single else stages(min((array.chains * array.draws for array in arrays), default=1), False, budget)
    standard = dataclasses.replace(standard, false_fail=standard.false_fail / len(looks))
    kept: dict[str, list[Floats]] = {name: [] for name in readers}
    for start, stop in zip([0, *looks], looks, strict=False):
        for done, value in enumerate(runs.values(start, stop), start=start + 1):
            context.progress(f"{layout.label} run {done}")
            for name, reader in readers.items():
                kept[name].append(reader(value)[0])
        if single:
            kept = {name: _in_pieces(name, one[0], layout.label) for name, one in kept.items()}
        draws = {name: Draws(one) for name, one in kept.items()}
        cells = {name: [draws[name].judge(cell, standard) for cell in rows[name]] for name in draws}
        frozen = [name for name in kept if _stands_still(kept[name], rows[name])]
        standing = Standing(layout.label, cells, _shortfall(cells, rows, draws, standard), frozen=frozen)
        # Going on to half of the table's error costs little, and leaves the table alone to limit the resolution.
        if standing.shortfall <= 0.5 or set(standing.failing()) - set(context.known):
            break
    diagnoses = diagnose(
        _CellComparison(layout.label, draws, rows, cells, standard), [n for n in standing.failing() if n not in frozen]
    )
    diagnoses += [not_mixing(layout.label, name) for name in frozen]
    repaired = {
        one.quantity: [
            Draws([UNDO[one.code](run) for run in kept[one.quantity]]).judge(c, standard) for c in rows[one.quantity]
        ]
        for one in reversed(diagnoses)
        if one.code in UNDO
    }
    described = dict.fromkeys(array.describe() for array in arrays)
    return dataclasses.replace(
        standing,
        curves={name: quantiles_of(one.ordered, CURVE) for name, one in draws.items()},
        diagnoses=diagnoses,
        repaired=repaired,
        runs=stop,
        draws=max((len(one.ordered) for one in draws.values()), default=0),
        can_rerun=not single,
        disagreeing=[] if single else [name for name, one in kept.items() if runs_disagree(one)],
        notes=[Note("layout", f"{listing(list(columns))}: {'; '.join(described)} a run.", layout.label)],
    )


def _stands_still(runs: Sequence[Floats], row: Sequence[PrintedCell]) -> bool:
    has_spread = len({cell.value for cell in row if cell.statistic != "sd"}) > 1
    has_spread |= any(cell.statistic == "sd" and cell.value > 0 for cell in row)
    return has_spread and all(run.shape[1] >= FEWEST_DRAWS and np.ptp(run[:, run.shape[1] // 2 :]) == 0 for run in runs)


def _in_pieces(name: str, run: Floats, label: str) -> list[Floats]:
    if run.size == 1:
        raise SuiteError(f"{label}'s {name} is one number, but the table summarises draws of it.")
    return [piece[0][0] for piece in as_runs([run[None]], effective_draws(run[None]))]


def _shortfall(
    cells: Mapping[str, Sequence[Judged]], rows: Rows, draws: Mapping[str, Draws], standard: Standard
) -> float:
    ratios = [0.0]
    for name, row in cells.items():
        for judged, cell in zip(row, rows[name], strict=True) if not any(one.fails for one in row) else ():
            table_error = judged.table_error
            if math.isinf(standard.table_draws):
                table_error = draws[name].judge(cell, Standard(ENOUGH_FOR_EXACT, standard.false_fail)).table_error
            if judged.error and not judged.heavy:
                ratios.append(judged.error / math.hypot(table_error, cell.half_unit / math.sqrt(3)))
    return max(ratios)


class _CellComparison:
    exact = False
    sizes: Sequence[str] = ()

    def __init__(
        self,
        label: str,
        draws: Mapping[str, Draws],
        rows: Rows,
        cells: Mapping[str, Sequence[Judged]],
        standard: Standard,
    ) -> None:
        self.labels = ("the table", label)
        self.rows, self.cells, self.standard = rows, cells, standard
        count = min((len(one.runs) for one in draws.values()), default=0)
        self.cases = [Case({name: one.runs[i] for name, one in draws.items()}, {}) for i in range(count)]

    def agrees(self, name: str, repair: Repair) -> bool:
        draws = Draws([repair(case) for case in self.cases])
        judged = []
        for cell in self.rows[name]:
            judged.append(draws.judge(cell, self.standard))
            if judged[-1].fails or judged[-1].drifting:
                return False
        # With an error as wide as the posterior itself, every repair would fit.
        low, high = quantiles_of(draws.ordered, np.array([0.05, 0.95]))
        return any(not one.heavy and one.error <= (high - low) / 50 for one in judged)

    def aligned(self, name: str) -> tuple[Floats, Floats]:
        both = [
            (c.value, j.value) for c, j in zip(self.rows[name], self.cells[name], strict=True) if c.statistic != "sd"
        ]
        printed, ours = np.array(both).reshape(-1, 2).T
        return printed, ours

    def supports_fit(self, name: str) -> bool:
        # A wrong degree of freedom looks like a factor near 1, so the gap must be large beside the spread.
        printed, ours = self.aligned(name)
        return len(printed) >= 3 and bool(np.median(np.abs(printed - ours)) > 0.1 * np.ptp(printed))
