"""`distribution`: the same posterior, judged from independent runs of both sides with stated error rates."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from bayesparity.align.compare import ToleranceOptions, for_output
from bayesparity.align.plan import MOST_QUANTITIES, Plan, TooManyQuantities, make_plan
from bayesparity.align.survey import Runs
from bayesparity.align.trees import leaves
from bayesparity.checks.distribution import display, explain, recorded, wording
from bayesparity.checks.distribution.fixed import compare_fixed
from bayesparity.checks.distribution.sampling import Sampler, shared_grid
from bayesparity.core.check import Context, Sides, together
from bayesparity.core.names import listing
from bayesparity.core.values import Law
from bayesparity.diagnose import simulated
from bayesparity.diagnose.marginals import exact_laws
from bayesparity.errors import SuiteError
from bayesparity.results import CheckResult
from bayesparity.stats.staged import FIRST_RUNS, MOST_RUNS, Decision, Rules, Stage, decide
from bayesparity.stats.tally import Tally

Resolution = Annotated[float, Field(gt=0, le=0.5)]
Tolerated = Annotated[float, Field(ge=0, le=0.5)]


class Options(ToleranceOptions):
    """`rtol` and `atol` apply to the outputs that are fixed."""

    helper_keys: ClassVar[tuple[str, ...]] = ("truth",)

    resolution: Resolution = 0.02
    statistic_resolution: Resolution | None = None
    tolerate: Tolerated | dict[str, Tolerated] = 0.0
    runs: int | None = Field(None, ge=FIRST_RUNS, le=MOST_RUNS)
    figure_titles: dict[str, str] = Field(default_factory=dict)


def check(sides: Sides, options: Options, context: Context) -> CheckResult:
    return check_runs(surveyed(first_runs(sides, context)), sides, options, context)


def first_runs(sides: Sides, context: Context) -> tuple[Runs, Runs]:
    """Where the reference can be glimpsed, both sides have then run twice, so `drew` is known."""
    reference, port = sides.both()
    context.progress("first runs")
    mine, theirs = recorded.SurveyedRuns(reference), recorded.SurveyedRuns(port)
    if recorded.can_glimpse(reference):
        together(mine.glimpse, theirs.glimpse)
        _refuse_too_many_early((mine, theirs), context)
    return mine, theirs


def surveyed(runs: tuple[Runs, Runs]) -> tuple[Runs, Runs]:
    together(lambda: runs[0].survey, lambda: runs[1].survey)
    return runs


def _refuse_too_many_early(runs: tuple[Runs, Runs], context: Context) -> None:
    """Two runs can show that the limit is passed, though any other doubt about the layout needs more."""
    pick = max if context.matching.draw_axis is None else min
    for one in runs:
        shapes = [leaf.data.shape for _, _, leaf in leaves(one.glimpse()[0]) if leaf.data.size]
        if sum(math.prod(shape) // pick(shape or (1,)) for shape in shapes) <= MOST_QUANTITIES:
            return
    surveys = runs[0].survey_so_far(), runs[1].survey_so_far()
    try:
        if not all(survey.repeats for survey in surveys):
            make_plan(surveys, (runs[0].side.label, runs[1].side.label), context.matching)
    except SuiteError as error:
        if isinstance(error, TooManyQuantities):
            raise


def check_runs(runs: tuple[Runs, Runs], sides: Sides, options: Options, context: Context) -> CheckResult:
    labels = runs[0].side.label, runs[1].side.label
    plan = make_plan((runs[0].survey, runs[1].survey), labels, context.matching)
    fixed = compare_fixed(plan, runs[0], options)
    notes = (*plan.notes(), *fixed.notes)
    if not plan.blocks or (fixed.findings and not context.known and not recorded.needs_draws_anyway(runs[0].side)):
        if not (plan.fixed or fixed.findings):
            raise SuiteError("Nothing was compared: the sides returned no values in common.")
        return dataclasses.replace(fixed, notes=notes)
    drawn = _compare_draws(plan, runs, exact_laws(sides.helpers.get("truth")), options, context)
    findings = (*fixed.findings, *drawn.findings)
    return dataclasses.replace(
        drawn,
        verdict="fail" if fixed.findings and drawn.verdict == "pass" else drawn.verdict,
        summary=f"{fixed.summary} {drawn.summary}" if fixed.findings else drawn.summary,
        findings=findings,
        diagnoses=(*fixed.diagnoses, *drawn.diagnoses),
        notes=(*notes, *drawn.notes),
    )


def _compare_draws(
    plan: Plan, runs: tuple[Runs, Runs], exact: Mapping[str, Law], options: Options, context: Context
) -> CheckResult:
    done = [0, 0]

    def sampler(side: int) -> Sampler:
        def progress(count: int) -> None:
            done[side] = count
            both = zip((reference, port), done, strict=True)
            context.progress(", ".join(f"{one.label} run {n} of at most {one.looks[-1]}" for one, n in both))

        return Sampler(runs[side], plan, side, options.runs, progress)

    reference, port = sampler(0), sampler(1)
    grid = shared_grid(reference, port)
    recorded.ask_for_every_stage(runs[0].side, reference.looks, lambda stage: reference.tally(grid, stage))

    def tallies(stage: Stage) -> tuple[Tally, Tally]:
        return together(lambda: reference.tally(grid, stage.at[0]), lambda: port.tally(grid, stage.at[1]))

    rules = _rules(plan, options, context)
    decision: Decision | Stage = Stage()
    while isinstance(decision, Stage):
        decision = decide(grid, (reference.looks, port.looks), decision, tallies(decision), rules)
    portraits = together(reference.portraits, port.portraits)
    if not any(np.isfinite(portrait.quantiles).any() for side in portraits for portrait in side):
        raise SuiteError("Nothing was compared: neither side's draws are finite.")
    evidence = explain.Evidence(plan.names, grid, decision, (reference, port), portraits)
    findings = tuple(explain.findings(evidence, exact))
    next_step = ""
    verdict = decision.verdict
    if verdict != "pass" and (simulating := explain.simulating(evidence, (runs[0].side, runs[1].side))):
        verdict, findings, summary, next_step = "inconclusive", (), simulating, simulated.NEXT_STEP
    elif verdict == "inconclusive":
        summary, next_step = wording.undecided(evidence, rules)
    elif findings:
        differing = [one.quantity if one.quantity in plan.names else f"the pair ({one.quantity})" for one in findings]
        summary = f"{port.label} differs from {reference.label} in the distribution of {listing(differing)}."
        summary += f" It agrees in {listing(agreeing)}." if (agreeing := evidence.agreeing()) else ""
    else:
        relation = "is within the tolerated difference of" if rules.tolerate.any() else "has the same distribution as"
        summary = f"{port.label} {relation} {reference.label} for {listing(plan.names)}"
        summary += f", over {wording.effort(evidence)}."
    return CheckResult(
        "distribution",
        verdict,
        summary,
        resolution=wording.resolution(evidence, rules),
        next_step=next_step,
        findings=findings,
        diagnoses=tuple(explain.diagnoses(evidence)) if findings else (),
        notes=tuple(wording.notes(evidence)),
        tables=tuple(display.tables(evidence, exact)),
        figures=tuple(display.figures(evidence, exact, options.figure_titles)),
        estimates=tuple(display.estimates(evidence)),
        counts={
            "quantities": len(plan.names),
            "runs": sum(1 if s.single else t.runs for s, t in zip((reference, port), decision.tallies, strict=True)),
            "draws": int(sum(tally.draws.max() for tally in decision.tallies)),
        },
    )


def _rules(plan: Plan, options: Options, context: Context) -> Rules:
    statistic = np.array([block.statistic for block in plan.blocks for _ in block.names])
    # Beside draws a statistic is a by-product, such as an acceptance rate, and should not cost four times the runs.
    coarse = 0.25 if statistic.all() else 0.5
    for key in options.tolerate if isinstance(options.tolerate, dict) else ():
        if not any(for_output({key: True}, name, False) for name in plan.names):
            raise SuiteError(f"`tolerate` names {key!r}, but the random quantities are {listing(plan.names)}.")
    return Rules(
        context.false_fail_rate,
        np.where(statistic, options.statistic_resolution or coarse, options.resolution),
        np.array([for_output(options.tolerate, name, 0.0) for name in plan.names]),
        statistic,
        np.array([for_output(dict.fromkeys(context.known, True), name, False) for name in plan.names]),
    )
