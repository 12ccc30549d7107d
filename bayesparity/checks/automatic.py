"""A check with no `kind`: `values` where nothing is random, and otherwise `distribution` with lockstep beside it."""

import dataclasses
from typing import Any

from bayesparity.checks import distribution, lockstep, values
from bayesparity.checks.context import Context, KindOptions, Sides
from bayesparity.results import CheckResult, Note


class Options(distribution.Options, values.Options):
    pass


def check(sides: Sides, options: Options, context: Context) -> CheckResult:
    if sides.reference is None and "truth" in sides.helpers:
        return values.check(sides, options, context)
    runs = distribution.survey_both(sides, context)
    recording = runs[0].side.exhaustive
    if not any(one.survey.is_random for one in runs):
        return values.check(sides, options, context)
    result = distribution.check_runs(runs, sides, options, context)
    if result.verdict == "fail" and not recording:
        return result
    context.progress("lockstep")
    exact = lockstep.departures(sides, lockstep.Options(**_shared(options, lockstep.Options)), context)
    if exact is None or result.verdict == "fail":
        return result
    if exact.verdict == "fail" and not options.tolerate:
        return dataclasses.replace(exact, notes=(*exact.notes, Note("info", f"By distribution: {result.summary}")))
    if exact.verdict == "pass":
        settle = ' The sides are equal draw for draw, so kind = "lockstep" settles it too.' if result.next_step else ""
        notes = (*result.notes, Note("info", f"By lockstep: {exact.summary}"))
        return dataclasses.replace(result, notes=notes, next_step=result.next_step + settle)
    return result


def _shared(options: KindOptions, other: type[KindOptions]) -> dict[str, Any]:
    return {key: getattr(options, key) for key in options.model_fields_set if key in other.model_fields}
