"""A port whose own randomness repeats itself, which the tape would hide by supplying fresh variates."""

import numpy as np

from bayesparity.checks.lockstep import evidence
from bayesparity.checks.lockstep.gaps import CHAIN
from bayesparity.checks.lockstep.obstacles import Obstacle
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.core.names import listing, plural
from bayesparity.core.values import Value
from bayesparity.results import CheckResult, Diagnosis, Finding

_SAMPLED = 2000


def not_mixing(trial: Trial, untaped: Value) -> CheckResult | Obstacle | None:
    (reference, port), tape, log = trial.bench.labels, trial.tape, trial.log
    frozen = _frozen(trial, untaped)
    if log.restart_count > tape.restart_count:
        where = listing([site.place for site in log.restarts])
        times = plural(log.restart_count, "time")
        fault = f"{port} reuses a seed {times} within one run, at {where}, and {reference} does not"
        fault += " as often" if tape.restart_count else ""
        message, advice = f"{fault}, so its random numbers repeat.", f"Seed once, before the loop, not at {where}."
    elif frozen:
        message = (
            f"On its own random numbers, {port}'s {frozen} keeps repeating values, and on {reference}'s it does not."
        )
        advice = "Draw from one generator throughout, and do not restore or copy its state."
    elif tape.restart_count > log.restart_count:
        where = listing([site.place for site in tape.restarts])
        reason = f"{reference} reuses a seed within one run, at {where}, and {port} does not: the tape repeats itself."
        return Obstacle(reason, f"Seed {reference} once, or give each `set.seed` its own number.", tape.restarts)
    else:
        return None
    quantity = frozen or (trial.outputs[0].name if trial.outputs else "result")
    return CheckResult(
        "lockstep",
        "fail",
        f"Not the same algorithm: {message}",
        findings=(Finding(quantity, message),),
        diagnoses=(Diagnosis("not-mixing", quantity, advice),),
        tables=(evidence.served_sites(trial),),
        excerpts=evidence.excerpts([*tape.sites[:1], *log.restarts]),
    )


def _frozen(trial: Trial, untaped: Value) -> str:
    """An output that never repeats a value on the tape, and mostly does without it."""
    for taped, own in zip(trial.outputs, trial.bench.compare(trial.bench.reference, untaped), strict=False):
        if (
            taped.agrees
            and own.aligned
            and own.numeric
            and len(taped.along) >= 2 * CHAIN
            and not trial.tape.queues.get("uniform")
        ):
            sampled = [output.rows(output.pair.port.data)[-_SAMPLED:, 0] for output in (taped, own)]
            if len(np.unique(sampled[0])) == len(sampled[0]) > 4 * len(np.unique(sampled[1])):
                return taped.name
    return ""
