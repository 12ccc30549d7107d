"""The tables and figures of a published check."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bayesparity.checks.published.standing import CURVE, Rows, Standing
from bayesparity.diagnose.marginals import series
from bayesparity.diagnose.rules import UNDO
from bayesparity.results import Cell, Diagnosis, Estimate, Figure, Plot, Role, Table

_MOST_PLOTS = 9
_REPAIRS = {
    "reciprocal": "1 / {}",
    "square-root": "{} squared",
    "square": "sqrt({})",
    "complement": "1 − {}",
    "logarithm": "exp({})",
    "exponential": "log({})",
}


def _distance(value: float) -> Cell:
    return (
        f"{value:+.1f}".replace("-", "−").replace("+0.0", "0.0").replace("−0.0", "0.0") if math.isfinite(value) else "∞"
    )


def cells_table(rows: Rows, standings: Sequence[Standing]) -> Table:
    lines: list[tuple[Cell, ...]] = []
    flagged = []
    for name in standings[0].cells:
        for place, cell in enumerate(rows[name]):
            line: list[Cell] = [name, cell.statistic, cell.text]
            for standing in standings:
                judged = standing.cells[name][place]
                line += [judged.value, _distance(judged.distance)]
                flagged += [(len(lines), len(line) - 1)] if judged.fails else []
            lines.append(tuple(line))
    columns = [title for standing in standings for title in (standing.label, f"off {standing.label}")]
    caption = (
        "“Off” is the printed value less the computed one, beyond the printed rounding, in Monte Carlo standard "
        "errors of the table and the computed value together."
    )
    return Table(
        "Each printed cell", ("parameter", "statistic", "printed", *columns), tuple(lines), caption, tuple(flagged)
    )


def corrected_rows(rows: Rows, standings: Sequence[Standing], diagnoses: Sequence[Diagnosis]) -> Iterator[Table]:
    """For a row that is another function of its parameter: the row as printed, what it matches, and what it claims."""
    for name, side in {name: one for one in standings[::-1] for name in one.repaired}.items():
        code = next((one.code for one in diagnoses if one.quantity == name and one.code in _REPAIRS), None)
        if code is not None:
            lines: list[tuple[Cell, ...]] = [
                (f"printed as {name}", *(cell.text for cell in rows[name])),
                (f"{_REPAIRS[code].format(name)}, {side.label}", *(cell.value for cell in side.repaired[name])),
            ]
            for one in standings:
                lines.append((f"{name}, {one.label}", *(cell.value for cell in one.cells[name])))
            worst = max(abs(cell.distance) for cell in side.repaired[name])
            yield Table(
                f"The row printed as {name} matches {_REPAIRS[code].format(name)}",
                ("", *(cell.statistic for cell in rows[name])),
                tuple(lines),
                f"The first two rows agree to within {worst:.1f} Monte Carlo errors. "
                f"Below them is the corrected row: {name} itself.",
                headline=True,
            )


def quantile_figure(
    rows: Rows, standings: Sequence[Standing], roles: Sequence[Role], diagnoses: Sequence[Diagnosis]
) -> Iterator[Figure]:
    plots = []
    for name in sorted(
        standings[0].cells, key=lambda name: len(rows) > _MOST_PLOTS and name not in standings[0].failing()
    ):
        printed = np.array([(c.probability, c.value) for c in rows[name] if c.probability is not None]).reshape(-1, 2)
        drawn = [(one, role) for one, role in zip(standings, roles, strict=True) if name in one.curves]
        layers = [series(one.label, role, "line", CURVE, one.curves[name]) for one, role in drawn[::-1]]
        code = next((one.code for one in diagnoses if one.quantity == name and one.code in _REPAIRS), None)
        if code is not None and drawn:
            repaired = np.sort(UNDO[code](drawn[0][0].curves[name]))
            layers.append(series(_REPAIRS[code].format(name), "neutral", "line", CURVE, repaired))
        if layers and len(printed):
            plots.append(Plot(name, "probability", name, (*layers, series("printed", "table", "points", *printed.T))))
    if plots:
        caption = "The printed quantiles against the computed quantile functions."
        yield Figure("Quantile comparison", tuple(plots[:_MOST_PLOTS]), caption)


def estimates(rows: Rows, standings: Sequence[Standing]) -> Iterator[Estimate]:
    for standing in standings:
        for name, row in standing.cells.items():
            for cell, judged in zip(rows[name], row, strict=True):
                if not judged.heavy:
                    yield Estimate(standing.label, name, cell.statistic, judged.value, judged.error)
