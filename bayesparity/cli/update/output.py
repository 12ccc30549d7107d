"""The steps of an update, as tables, plots and JSON."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.cli.update.families import FAMILIES
from bayesparity.cli.update.inputs import Batch
from bayesparity.errors import InputError
from bayesparity.models.conjugate import Conjugate
from bayesparity.models.conjugate.base import labels
from bayesparity.results import Cell, Figure, Plot, Role, Series, Table
from bayesparity.stats.law import Law

_MOST_CURVES = 4


@dataclass(frozen=True)
class Questions:
    level: float
    hdi: bool
    above: tuple[float, ...]
    below: tuple[float, ...]


@dataclass(frozen=True)
class Step:
    label: str
    model: Conjugate
    log_marginal_likelihood: float | None
    """Of this step's data, given all before. None for the first step and after an improper one."""
    quantities: dict[str, dict[str, Any]]
    """Empty while the distribution is improper."""


def run(
    start: Conjugate, label: str, batches: Sequence[Batch], questions: Questions, keep_improper: bool
) -> list[Step]:
    """With `keep_improper`, an improper end is no error: the data so far are worth saving."""
    steps = [Step(label, start, None, _quantities(start, questions))]
    for batch in batches:
        before = steps[-1]
        try:
            after = before.model.update(*batch.arguments)
        except InputError as error:
            raise InputError(f"In {batch.label}: {error}") from None
        evidence = before.model.log_marginal_likelihood(*batch.arguments) if before.quantities else None
        steps.append(Step(batch.label, after, evidence, _quantities(after, questions)))
    if not keep_improper:
        steps[-1].model.marginals()
    return steps


def _quantities(model: Conjugate, questions: Questions) -> dict[str, dict[str, Any]]:
    try:
        laws = model.marginals()
    except InputError:
        return {}
    found = {}
    for name, law in laws.items():
        lower, upper = _interval(law, questions)
        columns = {"mean": law.mean(), "sd": law.sd(), "mode": law.mode(), "median": law.median()}
        columns |= {"lower": lower, "upper": upper}
        tails = {
            "prob_above": {f"{x:.15g}": law.prob_above(x) for x in questions.above},
            "prob_below": {f"{x:.15g}": law.prob_below(x) for x in questions.below},
        }
        for index, label in enumerate(labels(name, law)):
            found[label] = _pick(columns, index) | {key: _pick(tail, index) for key, tail in tails.items()}
    return found


def _pick(columns: dict[str, Any], index: int) -> dict[str, Any]:
    return {key: float(np.ravel(values)[index]) for key, values in columns.items()}


def _interval(law: Law, questions: Questions) -> tuple[Any, Any]:
    equal_tailed = law.interval(questions.level)
    try:
        return law.hdi(questions.level) if questions.hdi else equal_tailed
    except InputError:  # A U-shaped prior has none, which must not cost the user the posterior's.
        return law.mean() * math.nan, law.mean() * math.nan


def _parameters(model: Conjugate) -> dict[str, Any]:
    form = FAMILIES[model.family]
    return {name: value for name, value in model.parameters().items() if name not in ("remainder", form.known)}


def _cell(value: float) -> Cell:
    return value if math.isfinite(value) else "infinite" if math.isinf(value) else "undefined"


def tables(steps: Sequence[Step], questions: Questions, versus: Path | None, greater: float | None) -> list[Table]:
    made = [_parameter_table(steps)]
    tail, level = 50 * (1 - questions.level), 100 * questions.level
    ends = (f"{level:.10g}% HDI from", "to") if questions.hdi else (f"{tail:.10g}%", f"{100 - tail:.10g}%")
    for name, last in steps[-1].quantities.items():
        columns = ["step", "mean", "sd", *ends]
        columns += [f"P({name} > {x})" for x in last["prob_above"]] + [f"P({name} < {x})" for x in last["prob_below"]]
        rows = []
        for step in steps:
            if found := step.quantities.get(name):
                values = [found[key] for key in ("mean", "sd", "lower", "upper")]
                values += [*found["prob_above"].values(), *found["prob_below"].values()]
                rows.append((step.label, *map(_cell, values)))
        made.append(Table(name, tuple(columns), tuple(rows)))
    if greater is not None:
        made.append(Table("Comparison", ("other posterior", "P(this > other)"), ((str(versus), greater),)))
    return made


def _parameter_table(steps: Sequence[Step]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for step in steps:
        shown = (", ".join(f"{x:.10g}" for x in np.ravel(value)) for value in _parameters(step.model).values())
        rows.append((step.label, *shown, step.log_marginal_likelihood))
    caption = "" if steps[-1].quantities else "The posterior is improper until two observations differ."
    columns = ("step", *_parameters(steps[0].model), "log marginal likelihood")
    return Table(steps[0].model.family, columns, tuple(rows), caption)


def to_json(steps: Sequence[Step], questions: Questions, greater: float | None) -> str:
    """Strict JSON: a summary that is infinite or undefined is null."""
    listed = [
        {
            "label": step.label,
            "parameters": _parameters(step.model),
            "log_marginal_likelihood": step.log_marginal_likelihood,
            "quantities": step.quantities,
        }
        for step in steps
    ]
    document = {
        "schema": 1,
        "family": steps[0].model.family,
        "level": questions.level,
        "interval": "highest-density" if questions.hdi else "equal-tailed",
        "posterior": {key: listed[-1][key] for key in ("parameters", "quantities")},
        "prob_greater": greater,
        "steps": listed,
    }
    return json.dumps(json.loads(json.dumps(document), parse_constant=lambda _: None), indent=2)


def figures(steps: Sequence[Step]) -> list[Figure]:
    proper = [step for step in steps if step.quantities]
    made = []
    for parameter, law in proper[-1].model.marginals().items() if proper else ():
        for index, name in enumerate(labels(parameter, law)):
            plots = [_densities(proper, parameter, index, name), *([_history(proper, name)] if len(proper) > 2 else [])]
            caption = f"Densities are drawn for the first step and the last {_MOST_CURVES - 1} of {len(proper):,}."
            made.append(Figure(f"Posterior of {name}", tuple(plots), caption * (len(proper) > _MOST_CURVES)))
    return made


def _densities(steps: Sequence[Step], parameter: str, index: int, name: str) -> Plot:
    """The latest posterior over the first step and those just before it, on the range where the latest has its mass."""
    shown = [steps[0], *steps[1:][1 - _MOST_CURVES :]]
    laws = [step.model.marginal(parameter) for step in shown]
    low, high = (np.ravel(end)[index] for end in laws[-1].interval(0.99))
    edge_low, edge_high = (np.ravel(laws[-1].quantile(p))[index] for p in (0, 1))
    x = np.linspace(max(low - (high - low) / 2, edge_low), min(high + (high - low) / 2, edge_high), 301)
    series = []
    for step, law in zip(shown, laws, strict=True):
        y = law.density(x[:, None])[:, index]
        role: Role = "python" if step is shown[-1] else "neutral"
        finite = np.isfinite(y)
        label = step.label if step is shown[0] else f"after {step.label}"
        series.append(Series(label, role, "line", tuple(x[finite].tolist()), tuple(y[finite].tolist())))
    return Plot("Density", name, "density", tuple(series))


def _history(steps: Sequence[Step], name: str) -> Plot:
    x = tuple(map(float, range(len(steps))))
    lower, median, upper = (tuple(step.quantities[name][key] for step in steps) for key in ("lower", "median", "upper"))
    series = Series("interval", "python", "band", x, lower, upper), Series("median", "python", "line", x, median)
    return Plot("Step by step", "step", name, series)
