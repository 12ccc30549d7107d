"""A check with no `kind`: `values` where nothing is random, and otherwise `distribution` with lockstep beside it."""

import dataclasses

from bayesparity.checks import distribution, lockstep, values
from bayesparity.checks.automatic import recorded
from bayesparity.core.check import Context, Sides
from bayesparity.core.side import runs_code
from bayesparity.diagnose import simulated
from bayesparity.diagnose.rules import FITTED
from bayesparity.errors import BayesParityError
from bayesparity.results import CheckResult, Note


class Options(distribution.Options, values.Options):
    pass


def check(sides: Sides, options: Options, context: Context) -> CheckResult:
    if sides.reference is None and "truth" in sides.helpers:
        return values.check(sides, options, context)
    shared = {key: getattr(options, key) for key in options.model_fields_set & lockstep.Options.model_fields.keys()}
    uses_lockstep = not options.tolerate and all(runs_code(side.setup.target) for side in sides.given())
    runs = distribution.first_runs(sides, context)
    studio = lockstep.head_start(sides, lockstep.Options(**shared), context) if uses_lockstep and runs[0].drew else None
    distribution.surveyed(runs)
    if not any(one.survey.is_random for one in runs):
        return values.check(sides, options, context)
    recorded.ask_for_values(runs[0])
    result = distribution.check_runs(runs, sides, options, context)
    if not uses_lockstep:
        return result
    context.progress("lockstep")
    if studio:
        studio.wait()
    exact_options = lockstep.Options(**shared)
    recorded.ask_for_tapes(sides, exact_options, context)
    if result.verdict == "fail":
        is_unexplained = all(one.code in FITTED for one in result.diagnoses)
        return _located(result, sides, exact_options, context) if is_unexplained else result
    return _with_departures(result, lockstep.departures(sides, exact_options, context, studio))


def _located(result: CheckResult, sides: Sides, options: lockstep.Options, context: Context) -> CheckResult:
    """A failure with the line that causes it, where mending that line makes the sides equal draw for draw."""
    try:
        exact = lockstep.check(sides, options, context)
    except BayesParityError:
        return result
    causes = tuple(one for one in exact.diagnoses if one.code not in FITTED)
    if exact.verdict != "fail" or not causes:
        return result
    notes = (Note("info", f"By lockstep: {exact.findings[0].message}"), *result.notes)
    return dataclasses.replace(result, diagnoses=causes, excerpts=exact.excerpts, notes=notes)


def _with_departures(result: CheckResult, exact: CheckResult | None) -> CheckResult:
    if exact is None or result.next_step == simulated.NEXT_STEP:
        return result
    if exact.verdict == "fail":
        return dataclasses.replace(exact, notes=(*exact.notes, Note("info", f"By distribution: {result.summary}")))
    settle = ' The sides are equal draw for draw, so kind = "lockstep" settles it too.' if result.next_step else ""
    notes = (*result.notes, Note("info", f"By lockstep: {exact.summary}"))
    return dataclasses.replace(result, notes=notes, next_step=result.next_step + settle)
