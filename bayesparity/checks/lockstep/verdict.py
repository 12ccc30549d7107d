"""The lockstep check: record R, replay the port, and judge."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from bayesparity.checks.lockstep import evidence, obstacles, recorded, rounding
from bayesparity.checks.lockstep.explain import explain
from bayesparity.checks.lockstep.mixing import not_mixing
from bayesparity.checks.lockstep.obstacles import Obstacle
from bayesparity.checks.lockstep.options import Options
from bayesparity.checks.lockstep.search import Search, search
from bayesparity.checks.lockstep.studio import Studio
from bayesparity.checks.lockstep.tapes import count_decisions, is_summary, tapes_wanted
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.core.check import Context, Sides, together
from bayesparity.core.names import plural
from bayesparity.core.side import Call, Side
from bayesparity.core.values import Value
from bayesparity.results import CheckResult

KIND = "lockstep"
_OTHER_SAMPLER = 'A different valid sampler fails here too; kind = "distribution" judges the posterior alone.'


def check(sides: Sides, options: Options, context: Context) -> CheckResult:
    studio = Studio(sides, options, context)
    _, untaped = together(lambda: studio.record(0), lambda: _untaped(sides.both()[1], studio))
    recorded.ask_for_every_tape(studio)
    agreed: list[Trial] = []
    for outcome in _replays(studio, untaped):
        if isinstance(outcome, CheckResult):
            return outcome
        agreed.append(outcome)
    return passed(agreed)


def _untaped(port: Side, studio: Studio) -> Value:
    """The tape can hide a fault, such as a negative scale or a frozen generator."""
    (value,) = port.values([Call()])
    studio.player.describe()
    return value


def _replays(studio: Studio, untaped: Value) -> Iterator[Trial | CheckResult]:
    """A trial for each tape on which the sides agree, or the verdict on the first where they do not."""
    run, wanted = 0, 1
    order: tuple[str, ...] = ()
    while run < wanted:
        studio.context.progress(f"tape {run + 1}")
        first = studio.first_trial(run)
        if isinstance(first, Obstacle):
            yield inconclusive(first)
            return
        found = search(first, studio.options.orders, order)
        result = None if found.best.proven else _judge(found)
        if run == 0 and (frozen := not_mixing(found.best, untaped)):
            result = (
                inconclusive(frozen, found.best) if isinstance(frozen, Obstacle) else _with_faults_of(frozen, result)
            )
        elif run and not result and found.best.order != order and is_summary(first.bench.reference):
            reason = "The outputs agree on one tape in one order and on the next in another, which may be chance."
            result = inconclusive(Obstacle(reason, "Return the draws themselves from both sides."), found.best)
        yield result or found.best
        if run == 0:
            order, wanted = found.best.order, tapes_wanted(found.best.tape, first.bench.reference, studio.options)
        run += 1


def _with_faults_of(result: CheckResult, other: CheckResult | None) -> CheckResult:
    if other is None or other.verdict != "fail":
        return result
    return dataclasses.replace(
        other,
        summary=result.summary,
        findings=result.findings + other.findings,
        diagnoses=result.diagnoses + other.diagnoses,
    )


def _judge(found: Search) -> CheckResult | None:
    """The verdict on a trial that is not proven, or None where only harmless rounding separates the sides."""
    trial = found.best
    if obstacle := obstacles.unrepeatable(trial):
        return inconclusive(obstacle, trial)
    if rounding.explains(trial):
        return None if rounding.is_harmless(trial) else inconclusive(_amplified(trial), trial)
    if trial.value is None and not trial.log.stopped:
        # A wrong parameter can drive the port to an error, which R's own values will not.
        forced = trial.again(detailed=True, forced=True)
        trial = forced if any(link.first for link in forced.log.links) else trial
    if obstacle := obstacles.before_judging(trial):
        return inconclusive(obstacle, trial)
    explanation = explain(trial)
    if not explanation.settled and found.first is not found.best and (plain := explain(found.first)).settled:
        trial, explanation = found.first, plain
    if not explanation.settled and (obstacle := obstacles.without_diagnosis(dataclasses.replace(found, best=trial))):
        return inconclusive(obstacle, trial)
    tried = (
        f" No other order of the variates fits ({found.tried:,} tried)."
        if found.tried and not explanation.diagnoses
        else ""
    )
    return CheckResult(
        KIND,
        "fail",
        f"Not the same algorithm: {explanation.findings[0].message}{tried}",
        resolution=f"Equal draw for draw to {trial.outputs[0].tolerance}. {_OTHER_SAMPLER}"
        if trial.outputs
        else _OTHER_SAMPLER,
        findings=explanation.findings,
        diagnoses=explanation.diagnoses,
        notes=evidence.notes(trial),
        tables=(
            evidence.compared_sites(explanation.inspected),
            *([evidence.output_table(trial)] if trial.outputs else []),
        ),
        figures=evidence.figures(trial),
        excerpts=evidence.excerpts(explanation.sites),
        counts=_counts([trial]),
    )


def _amplified(trial: Trial) -> Obstacle:
    output = trial.differing[0]
    equal = int(output.wrong_rows[0])
    agreement = f"The first {plural(equal, 'draw')} of {output.name} agree. Then the" if equal else "The"
    return Obstacle(
        f"{agreement} difference reaches {trial.largest_gap:.1g}, but it is rounding: "
        f"{trial.bench.labels[1]}'s own rounding error is as large.",
        f"Use double precision, run fewer iterations and keep them all, or raise `rtol`. {obstacles.DISTRIBUTION}",
    )


def _counts(trials: Sequence[Trial]) -> dict[str, int]:
    counts = {
        "tapes": len(trials),
        "variates": sum(int(trial.log.request_sizes.sum()) - trial.log.fillers for trial in trials),
        "values": sum(output.pair.reference.data.size for trial in trials for output in trial.outputs),
        "decisions": sum(count_decisions(trial.tape) for trial in trials),
    }
    return {name: count for name, count in counts.items() if count}


def passed(trials: Sequence[Trial]) -> CheckResult:
    counts, worst = _counts(trials), max(trials, key=lambda trial: trial.largest_gap)
    reference, port = worst.bench.labels
    summary = (
        f"Equal draw for draw: given {reference}'s {plural(counts.get('variates', 0), 'variate')}, {port} returns the "
        f"same {plural(counts['values'], 'value')}, with a largest relative difference of {worst.largest_gap:.1g}."
    )
    resolution = (
        f"Each value to {' or '.join(dict.fromkeys(str(o.tolerance) for o in worst.outputs))}, with no sampling error."
    )
    if any(trial.differing for trial in trials):
        summary += f" That is rounding: {port}'s own rounding error is as large."
        resolution = f"Each value to relative {worst.largest_gap:.1g}, the rounding that this computation amplifies."
    if any(np.any(output.printing) for output in worst.outputs):
        resolution += " Printed numbers are compared to their last digit."
    if decisions := counts.get("decisions"):
        resolution += (
            f" Where a variate accepts or rejects, a wrong density shows only if it flips a decision: "
            f"{plural(decisions, 'decision')} agreed on {plural(len(trials), 'tape')}, so it flips fewer than "
            f"{min(1.0, 3 / decisions):.2g} of them (3/N, at 95% confidence)."
        )
    elif is_summary(worst.bench.reference):
        resolution += " A count or proportion shows a difference only if that changes it."
    return CheckResult(
        KIND,
        "pass",
        summary,
        resolution,
        notes=evidence.notes(worst),
        tables=(evidence.output_table(worst), evidence.served_sites(worst)),
        figures=evidence.figures(worst),
        counts=counts,
    )


def inconclusive(obstacle: Obstacle, trial: Trial | None = None) -> CheckResult:
    return CheckResult(
        KIND,
        "inconclusive",
        obstacle.reason,
        next_step=obstacle.next_step,
        tables=(evidence.served_sites(trial),) if trial else (),
        figures=evidence.figures(trial) if trial else (),
        excerpts=evidence.excerpts(obstacle.sites),
    )
