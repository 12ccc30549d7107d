"""`distribution`: the same posterior, judged from independent runs of both sides with stated error rates."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from bayesparity.align.compare import ToleranceOptions, for_output
from bayesparity.align.plan import MOST_QUANTITIES, Plan, TooManyQuantities, make_plan
from bayesparity.align.survey import Runs
from bayesparity.align.trees import leaves
from bayesparity.checks.distribution import display, explain, facts, recorded, undecided
from bayesparity.checks.distribution.fixed import compare_fixed, seldom_changing
from bayesparity.checks.distribution.sampling import Sampler, shared_grid
from bayesparity.checks.values.unseen import unseen
from bayesparity.core.check import Context, Sides, together
from bayesparity.core.judgement import Fact, Judgement
from bayesparity.core.names import listing
from bayesparity.core.values import Law
from bayesparity.diagnose.facts import GiveSameData
from bayesparity.diagnose.marginals import exact_laws
from bayesparity.errors import SuiteError
from bayesparity.stats.staged import FIRST_RUNS, MOST_RUNS, Decision, Rules, Stage, decide
from bayesparity.stats.tally import Grid, Tally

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


class Outcome(NamedTuple):
    judgement: Judgement
    objects: bool
    """Whether the runs showed the sides to differ, even in a way that does not fail them."""


def check(sides: Sides, options: Options, context: Context) -> Judgement:
    runs = surveyed(first_runs(sides, context))
    judgement = check_runs(planned(runs, context), runs, sides, options, context).judgement
    return dataclasses.replace(judgement, scope=(*judgement.scope, facts.LockstepNotTried()))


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


def planned(runs: tuple[Runs, Runs], context: Context) -> Plan:
    def plan() -> Plan:
        return make_plan((runs[0].survey, runs[1].survey), (runs[0].side.label, runs[1].side.label), context.matching)

    first = plan()
    if not (first.fixed or recorded.needs_draws_anyway(runs[0].side)):
        return first
    return plan() if any(together(runs[0].look_for_rare_changes, runs[1].look_for_rare_changes)) else first


def check_runs(plan: Plan, runs: tuple[Runs, Runs], sides: Sides, options: Options, context: Context) -> Outcome:
    judgement, objects = _compare(plan, runs, sides, options, context)
    if judgement.verdict == "pass":
        labels, firsts = (runs[0].side.label, runs[1].side.label), (runs[0].survey.first, runs[1].survey.first)
        passed_over = unseen(*firsts, context.matching, labels, by_chance=True)
        judgement = dataclasses.replace(judgement, scope=(*judgement.scope, *passed_over))
    watched = {side: recorded.watched(one) for side, one in enumerate(runs) if one.survey.drew}
    if not (plan.fixed and watched):
        return Outcome(judgement, objects)
    stands = judgement.verdict != "fail" or bool(context.known)
    if stands and (changed := seldom_changing(plan, watched, context.matching.roles)):
        unsettled = dataclasses.replace(
            judgement, verdict="inconclusive", reasons=(changed,), next_step=(facts.WayRound(changed),)
        )
        return Outcome(unsettled, True)
    bound = facts.SameInEveryRun(min(count for count, _ in watched.values()))
    others = (fact for fact in judgement.resolution if fact != facts.NothingRandom())
    return Outcome(dataclasses.replace(judgement, resolution=(*others, bound)), objects)


def _compare(plan: Plan, runs: tuple[Runs, Runs], sides: Sides, options: Options, context: Context) -> Outcome:
    fixed = compare_fixed(plan, runs[0], options, context.known)
    notes = (*plan.notes(), *fixed.notes)
    if not plan.blocks or (fixed.findings and not context.known and not recorded.needs_draws_anyway(runs[0].side)):
        if not (plan.fixed or fixed.findings):
            raise SuiteError("Nothing was compared: the sides returned no values in common.")
        return Outcome(
            dataclasses.replace(fixed, notes=notes, passes_repaired=not plan.blocks), fixed.verdict != "pass"
        )
    drawn, objects = _compare_draws(plan, runs, exact_laws(sides.helpers.get("truth")), options, context)
    is_declared = all(for_output(dict.fromkeys(context.known, True), one.quantity, False) for one in drawn.findings)
    overrules = fixed.verdict != "pass" and (drawn.verdict == "pass" or (drawn.verdict == "fail" and is_declared))
    judgement = dataclasses.replace(
        drawn,
        verdict=fixed.verdict if overrules else drawn.verdict,
        reasons=drawn.reasons if fixed.verdict == "pass" else (*fixed.reasons, *drawn.reasons),
        scope=(*drawn.scope, *fixed.scope),
        next_step=(*fixed.next_step, *drawn.next_step),
        findings=(*fixed.findings, *drawn.findings),
        diagnoses=(*fixed.diagnoses, *drawn.diagnoses),
        notes=(*notes, *drawn.notes),
    )
    return Outcome(judgement, objects or fixed.verdict != "pass")


def _compare_draws(
    plan: Plan, runs: tuple[Runs, Runs], exact: Mapping[str, Law], options: Options, context: Context
) -> Outcome:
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

    rules = _rules(plan, options, context)
    evidence = _decided(plan, grid, (reference, port), rules)
    decision, marginals = evidence.decision, evidence.marginals
    if not any(np.isfinite(marginal.quantiles).any() for side in marginals for marginal in side):
        raise SuiteError("Nothing was compared: neither side's draws are finite.")
    findings = tuple(explain.findings(evidence, exact))
    made = 1 if reference.single else decision.tallies[0].runs, 1 if port.single else decision.tallies[1].runs
    verdict = decision.verdict
    recorded.ask_for_axes(runs[0].side, lambda: (reference.uneven(options.resolution), reference.serial()))
    objection = None if verdict == "fail" else undecided.objection(evidence)
    objects = bool(findings or objection)
    if verdict == "pass" and (objection := objection or undecided.untested(evidence, plan, options.resolution)):
        verdict = "inconclusive"
    reason: Fact
    next_step: Fact | None = None
    diagnoses = tuple(explain.diagnoses(evidence)) if findings else ()
    passes_repaired = verdict == "pass"
    is_declared = verdict == "fail" and not (decision.failed & ~rules.known).any()
    if is_declared and context.known_code and (repair := explain.repair_for(evidence, context.known_code)):
        repaired = sampler(1)
        repaired.repair = repair
        after = _decided(
            plan, grid, (reference, repaired), dataclasses.replace(rules, known=np.zeros_like(rules.known))
        )
        passes_repaired = after.decision.verdict == "pass" and not (
            undecided.objection(after) or undecided.untested(after, plan, options.resolution)
        )
    if verdict != "pass" and (simulating := explain.simulating(evidence, (runs[0].side, runs[1].side))):
        verdict, findings, reason, next_step = "inconclusive", (), simulating, GiveSameData()
    elif verdict == "fail" and (weighted := undecided.weighted(evidence, plan, context.matching.roles)):
        verdict, findings, reason, next_step = "inconclusive", (), weighted, facts.WayRound(weighted)
    elif verdict == "inconclusive":
        reason, next_step = (
            (objection, facts.WayRound(objection)) if objection else undecided.shortfall(evidence, rules)
        )
    elif findings:
        alone = tuple(one.quantity for one in findings if one.quantity in evidence.names)
        pairs = tuple(one.quantity for one in findings[len(alone) :])
        reason = facts.Differ(evidence.labels, alone, pairs, tuple(evidence.agreeing()))
    else:
        reason = facts.Agree(evidence.labels, tuple(plan.names), made, bool(rules.tolerate.any()))
    sizes = (max(rules.resolution[rules.statistic == kind].tolist(), default=None) for kind in (False, True))
    judgement = Judgement(
        "distribution",
        verdict,
        (reason,),
        resolution=(facts.Resolution(next(sizes), next(sizes), float(rules.tolerate.max())),),
        scope=(*undecided.scope(evidence, plan), *(undecided.read_as_chains(evidence) if verdict == "pass" else ())),
        next_step=(next_step,) if next_step else (),
        findings=findings,
        diagnoses=diagnoses if findings else (),
        notes=tuple(display.notes(evidence)),
        tables=tuple(display.tables(evidence, exact)),
        figures=tuple(display.figures(evidence, exact, options.figure_titles)),
        estimates=tuple(display.estimates(evidence)),
        counts={
            "quantities": len(plan.names),
            "runs": sum(made),
            "draws": int(sum(tally.draws.max() for tally in decision.tallies)),
        },
        passes_repaired=passes_repaired,
    )
    return Outcome(judgement, objects)


def _decided(plan: Plan, grid: Grid, samplers: tuple[Sampler, Sampler], rules: Rules) -> explain.Evidence:
    reference, port = samplers

    def tallies(stage: Stage) -> tuple[Tally, Tally]:
        return together(lambda: reference.tally(grid, stage.at[0]), lambda: port.tally(grid, stage.at[1]))

    marginals = together(reference.marginals, port.marginals)
    # One value a run that seldom changes agrees with any other such until the runs are many.
    rare = any(one.in_runs and one.quantiles[2] == one.quantiles[-3] for side in marginals for one in side)
    rules = dataclasses.replace(rules, spends_budget=rare)
    decision: Decision | Stage = Stage()
    while isinstance(decision, Stage):
        decision = decide(grid, (reference.looks, port.looks), decision, tallies(decision), rules)
    return explain.Evidence(plan.names, grid, decision, samplers, marginals)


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
