"""`published`: the same as a printed table, cell by cell."""

import dataclasses
import functools
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from bayesparity.checks.published import display, recorded
from bayesparity.checks.published.cells import Standard
from bayesparity.checks.published.exact import exact_standing
from bayesparity.checks.published.side import stand
from bayesparity.checks.published.standing import Rows, Standing
from bayesparity.core.check import Context, KindOptions, Sides, together
from bayesparity.core.names import listing, plural
from bayesparity.core.side import Side
from bayesparity.diagnose import simulated
from bayesparity.diagnose.marginals import exact_laws
from bayesparity.errors import SuiteError
from bayesparity.results import CheckResult, Diagnosis, Finding, Note, Role, Verdict
from bayesparity.stats.staged import FIRST_RUNS, MOST_RUNS
from bayesparity.tables import PrintedCell, read_printed


class Options(KindOptions):
    helper_keys: ClassVar[tuple[str, ...]] = ("truth",)

    table: Path
    table_draws: Annotated[float, Field(ge=10, allow_inf_nan=False)] | Literal["exact"]
    runs: int | None = Field(None, ge=FIRST_RUNS, le=MOST_RUNS)


def check(sides: Sides, options: Options, context: Context) -> CheckResult:
    given = sides.given()
    if not given:
        raise SuiteError("A published check needs `python`, `r` or both.")
    table = read_printed(given[0].setup.target.folder / options.table)
    rows: dict[str, list[PrintedCell]] = {}
    for cell in table.cells:
        rows.setdefault(cell.parameter, []).append(cell)
    draws = math.inf if options.table_draws == "exact" else options.table_draws
    standard = Standard(draws, context.false_fail_rate / max(len(table.cells), 1) / len(given))

    def standing_of(side: Side) -> Standing:
        compute = functools.partial(stand, side, rows, standard, options.runs, context)
        return recorded.standing(side, table.cells, draws, options.runs, context, compute)

    first = functools.partial(standing_of, given[0])
    standings = list(together(first, lambda: standing_of(given[1]))) if len(given) > 1 else [first()]
    cells = sum(map(len, standings[0].cells.values()))
    if not cells:
        raise SuiteError("Nothing was compared: every row of the table is ignored.")
    roles: list[Role] = ["python" if side is sides.port else "r" for side in given]
    shown = list(standings)
    if exact := exact_laws(sides.helpers.get("truth")):
        shown.append(exact_standing("Exact", exact, rows, standard, context.matching))
        roles.append("exact")
    findings, diagnoses = tuple(_findings(rows, standings)), tuple(_shared_diagnoses(standings))
    verdict, summary, next_step = _verdict(standings, findings, cells, context)
    for side, one in zip(given, standings, strict=True):
        if verdict != "pass" and one.disagreeing and simulated.seeds_itself(side):
            verdict, findings, diagnoses = "inconclusive", (), ()
            summary, next_step = simulated.explanation(one.label, one.disagreeing[0]), simulated.NEXT_STEP
    if spare := list(dict.fromkeys(name for one in standings for name in one.spare)):
        summary += f" The table has no row for {listing(spare)}."
    unused = [Note("info", f"Not compared: the table's {listing(table.unused_columns)}.")] * bool(table.unused_columns)
    if limits := [
        column for column in table.unused_columns if re.search(r"hpd|hdi|std\.? ?error", column, re.IGNORECASE)
    ]:
        summary += f" Its {listing(limits)} cannot be compared with draws."
    return CheckResult(
        "published",
        verdict,
        summary,
        resolution=_resolution(rows, standings[0], draws),
        next_step=next_step,
        findings=findings,
        diagnoses=diagnoses,
        notes=(*(note for one in standings for note in one.notes), *unused, *_heavy_notes(rows, standings[0])),
        tables=(*display.corrected_rows(rows, shown, diagnoses), display.cells_table(rows, shown)),
        figures=tuple(display.quantile_figure(rows, shown, roles, diagnoses)),
        estimates=tuple(display.estimates(rows, standings)),
        counts={
            "cells": cells,
            **({"uncompared columns": len(limits)} if limits else {}),
            "runs": sum(one.runs for one in standings),
            "draws": sum(one.draws for one in standings),
        },
    )


def _findings(rows: Rows, standings: Sequence[Standing]) -> Iterator[Finding]:
    for name in dict.fromkeys(name for one in standings for name in one.failing()):
        failing = [one for one in standings if name in one.failing()]
        if name in failing[0].frozen:
            yield Finding(name, f"{name} stands still in every run of {failing[0].label}, but not in the table.")
            continue
        wrong = [
            (cell, judged) for cell, judged in zip(rows[name], failing[0].cells[name], strict=True) if judged.fails
        ]
        distances = sorted(abs(judged.distance) for _, judged in wrong)
        by = f", by {_span(distances, '.0f')} Monte Carlo errors" if math.isfinite(distances[-1]) else ""
        miss = "misses" if len(wrong) == 1 else "miss"
        (cell, judged), who = wrong[0], listing([one.label for one in failing])
        yield Finding(
            name,
            f"{len(wrong)} of the {plural(len(rows[name]), 'cell')} of {name} {miss} {who}{by}: "
            f"its {cell.statistic} is printed as {cell.text}, and {failing[0].label} gives {judged.value:.5g}.",
        )


def _shared_diagnoses(standings: Sequence[Standing]) -> Iterator[Diagnosis]:
    """Those that hold for every side on which the row fails."""
    for name in dict.fromkeys(name for one in standings for name in one.failing()):
        failing = [one for one in standings if name in one.failing()]
        for diagnosis in failing[0].diagnoses:
            shared = all(any((d.code, d.quantity) == (diagnosis.code, name) for d in one.diagnoses) for one in failing)
            if shared and diagnosis.quantity == name:
                either = diagnosis.message.removesuffix(".") + " to match it, unless the table's row is mislabelled."
                yield dataclasses.replace(diagnosis, message=either) if "use " in diagnosis.message else diagnosis


def _verdict(
    standings: Sequence[Standing], findings: Sequence[Finding], cells: int, context: Context
) -> tuple[Verdict, str, str]:
    who = listing([one.label for one in standings])
    differing = [finding.quantity for finding in findings]
    agreeing = [name for name in standings[0].cells if name not in differing]
    failed = _who_differs(standings, differing)
    if set(differing) - set(context.known):
        return "fail", failed, ""
    for one in standings:
        if drifting := [name for name in agreeing if any(cell.drifting for cell in one.cells[name])]:
            summary = f"{one.label}'s {listing(drifting)} misses the table, but its draws drift enough to explain it."
            return "inconclusive", summary, "Drop the start of each run with `burn_in`, or run the chains for longer."
        if heavy := [name for name in agreeing if all(cell.heavy for cell in one.cells[name])]:
            summary = f"The tails of {listing(heavy)} are too heavy for a printed mean or sd to say anything."
            return "inconclusive", summary, "Compare quantiles, or `ignore` the row."
        if one.shortfall > 1:
            summary = "No other cell fails, but" if differing else "No cell fails, but"
            if math.isinf(one.shortfall):
                return "inconclusive", f"{summary} {one.label}'s error is unknown.", "Return the draws themselves."
            more = f"{one.label} needs about {math.ceil(1.3 * one.shortfall**2):,} times as many draws"
            how = ": raise `runs`, or make each run longer." if one.can_rerun else ": run it for longer."
            return "inconclusive", f"{summary} {one.label}'s Monte Carlo error is above the table's.", more + how
    if findings:
        return "fail", failed + (f" It agrees in {listing(agreeing)}." if agreeing else ""), ""
    return "pass", f"All {plural(cells, 'cell')} of the table agree with {who}.", ""


def _who_differs(standings: Sequence[Standing], differing: Sequence[str]) -> str:
    by_sides: dict[str, list[str]] = {}
    for name in differing:
        by_sides.setdefault(listing([one.label for one in standings if name in one.failing()]), []).append(name)
    clauses = [f"from {who} in {listing(names)}" for who, names in by_sides.items()]
    clear = [one.label for one in standings if not one.failing()]
    return f"The table differs {', and '.join(clauses)}." + f" No cell fails against {listing(clear)}." * bool(clear)


def _resolution(rows: Rows, standing: Standing, draws: float) -> str:
    basis = "its printed digits" + (f" and its {draws:,.0f} effective draws" if math.isfinite(draws) else "")
    reaches = [
        f"{_span([cell.reach for cell in row if not cell.heavy], '.2g')} in {name}"
        for name, row in standing.cells.items()
        if not all(cell.heavy for cell in row)
    ]
    limit = f"a cell fails when off by more than {listing(reaches)}"
    return f"The table's own, from {basis}, with our Monte Carlo error: {limit}."


def _heavy_notes(rows: Rows, standing: Standing) -> Iterator[Note]:
    for name, row in standing.cells.items():
        if heavy := [cell.statistic for cell, judged in zip(rows[name], row, strict=True) if judged.heavy]:
            yield Note(
                "info", f"The tails of {name} are so heavy that one draw could move its {listing(heavy)} a long way."
            )


def _span(numbers: Sequence[float], style: str) -> str:
    return " to ".join(dict.fromkeys(format(number, style) for number in (min(numbers), max(numbers))))
