"""One side held against a printed table, whether it returns draws, summaries of them or exact distributions."""

import dataclasses
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from bayesparity.checks.context import Context, Matching
from bayesparity.checks.layout import Layout, layouts, repeats_itself
from bayesparity.checks.names import listing, loose, match_names
from bayesparity.checks.outputs import is_ignored, pair_outputs
from bayesparity.checks.plan import element_names
from bayesparity.checks.portrait import law_statistic, laws_in
from bayesparity.checks.published.cells import Draws, Judged, Standard, judge_value
from bayesparity.checks.survey import Runs
from bayesparity.checks.trees import leaves, with_row_labels
from bayesparity.diagnose.rules import UNDO, Case, Repair, diagnose
from bayesparity.errors import SuiteError
from bayesparity.results import Diagnosis, Note
from bayesparity.sides.base import Side
from bayesparity.sides.values import Array, Law, Record
from bayesparity.stats.staged import as_runs, effective_draws, stages
from bayesparity.stats.tally import Floats
from bayesparity.tables import PrintedCell

Rows = Mapping[str, Sequence[PrintedCell]]
CURVE = np.r_[0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99]
ENOUGH_FOR_EXACT = 100_000
"""Effective draws that settle a check against an exact table, whose digits no sampler could match."""
_UNKNOWN_SHAPE = 1.5
"""Allows for skew and heavy tails where the table's error must be worked out from the table itself."""


@dataclass(frozen=True, eq=False)
class Standing:
    """A side's result, by the table's parameter names."""

    label: str
    cells: Mapping[str, Sequence[Judged]]
    shortfall: float = 0.0
    """Our largest error as a multiple of the table's. A pass needs at most 1."""
    curves: Mapping[str, Floats] = field(default_factory=dict)
    """Quantiles at CURVE."""
    diagnoses: Sequence[Diagnosis] = ()
    repaired: Mapping[str, Sequence[Judged]] = field(default_factory=dict)
    """The cells once the first diagnosis has been applied."""
    runs: int = 1
    draws: int = 0
    can_rerun: bool = True
    notes: Sequence[Note] = ()

    def failing(self) -> list[str]:
        return [name for name, row in self.cells.items() if any(cell.fails for cell in row)]


def stand(side: Side, rows: Rows, standard: Standard, budget: int | None, context: Context) -> Standing:
    runs = Runs(side)
    if laws := laws_in(runs.survey.first):
        return exact_standing(side.label, laws, rows, standard, context.matching)
    readings = list(layouts(runs.survey, side.label, context.matching))
    if all(array.draw_axis is None for array in readings[0].arrays):
        return _from_summaries(runs, readings[0], rows, standard, context.matching)
    problems = []
    for layout in readings:
        try:
            columns = _columns(layout, rows, context.matching)
        except SuiteError as error:
            problems.append(error)
        else:
            return _from_draws(runs, layout, columns, rows, standard, budget, context)
    raise problems[0]


def _columns(layout: Layout, rows: Rows, matching: Matching) -> dict[str, int]:
    names = list(rows)
    table = Record(tuple(names), tuple(Array(np.array(float(row))) for row in range(len(names))))
    columns = {}
    for pair in pair_outputs(table, layout.numbered(), matching, ("the table", layout.label)):
        if pair.port.data.size != pair.reference.data.size:
            raise SuiteError(
                f"{pair.name} is one row of the table but {pair.port.data.size} quantities in {layout.label}."
            )
        columns |= {
            names[int(a)]: int(b) for a, b in zip(pair.reference.data.ravel(), pair.port.data.ravel(), strict=True)
        }
    return {name: columns[name] for name in names if name in columns}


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
        standing = Standing(layout.label, cells, _shortfall(cells, rows, draws, standard))
        # Going on to half of the table's error costs little, and leaves the table alone to limit the resolution.
        if standing.shortfall <= 0.5 or set(standing.failing()) - set(context.known):
            break
    diagnoses = diagnose(_CellComparison(layout.label, draws, rows, cells, standard), standing.failing())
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
        curves={name: one.ordered[np.round(CURVE * (len(one.ordered) - 1)).astype(int)] for name, one in draws.items()},
        diagnoses=diagnoses,
        repaired=repaired,
        runs=stop,
        draws=max((len(one.ordered) for one in draws.values()), default=0),
        can_rerun=not single,
        notes=[Note("layout", f"{listing(list(columns))}: {'; '.join(described)} a run.", layout.label)],
    )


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
        self.labels, self.names = ("the table", label), list(draws)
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
        return not all(one.heavy for one in judged)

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
        height = np.interp(law_statistic(law, cell.statistic), law.quantiles, law.densities)
        spread = math.sqrt(cell.probability * (1 - cell.probability)) / height
    else:
        spread = law.sd if cell.statistic == "mean" else ((law.quantiles - law.mean) ** 2).std() / (2 * law.sd)
    return float(spread / math.sqrt(standard.table_draws))


def _from_summaries(runs: Runs, layout: Layout, rows: Rows, standard: Standard, matching: Matching) -> Standing:
    """For a side that returns or prints a table of its own."""
    find = _summary_finder(layout, matching)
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


def _summary_finder(layout: Layout, matching: Matching) -> Callable[[PrintedCell], int]:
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
            *_SPELLINGS.get(cell.statistic, ()),
            f"q{loose(cell.statistic.rstrip('%') + '_')}",
        }
        for name, column in names.items():
            name = name.removeprefix("stdout.")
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


_SPELLINGS = {"sd": ("std", "stddev", "stdev"), "50%": ("median",)}


def _table_error(cell: PrintedCell, row: Sequence[PrintedCell], standard: Standard) -> float:
    if math.isinf(standard.table_draws):
        return 0.0
    quantiles = sorted(
        (float(special.ndtri(c.probability)), c.value) for c in row if c.probability and c.probability < 1
    )
    slopes = [(b - a) / (z_b - z_a) for (z_a, a), (z_b, b) in zip(quantiles, quantiles[1:], strict=False)]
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
