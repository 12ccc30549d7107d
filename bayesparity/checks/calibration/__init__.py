"""Do the intervals cover? Simulation from the prior, coverage at fixed parameters, and Geweke's joint test."""

import dataclasses

from bayesparity.checks.calibration import geweke, pilot, recorded
from bayesparity.checks.calibration.batches import Batches, simulate
from bayesparity.checks.calibration.binomial import binomial_trials
from bayesparity.checks.calibration.cases import PILOT_START, Cases, Code, numeric_parts
from bayesparity.checks.calibration.intervals import IntervalTrial
from bayesparity.checks.calibration.options import Options
from bayesparity.checks.calibration.ranks import RankTrial
from bayesparity.checks.calibration.trial import BATCH, Trial, stages
from bayesparity.core.check import Context, Sides
from bayesparity.core.judgement import Judgement, merged
from bayesparity.core.side import Side
from bayesparity.errors import SuiteError

__all__ = ["Options", "check"]

# Past this many simulated numbers in a replicate, a full batch of draws would take too much memory.
_LARGE, _SMALL_BATCH = 200, 25


def check(sides: Sides, options: Options, context: Context) -> Judgement:
    """Hold each side to the same simulated replicates, adding them in stages until it has a verdict."""
    if "simulate" not in sides.helpers or not sides.given():
        raise SuiteError(
            "A calibration needs `simulate`, which returns parameters and data by name, "
            "and a fit function as `python`, `r` or both."
        )
    if "simulate_data" in sides.helpers and options.method != "geweke":
        raise SuiteError('`simulate_data` has no use without method = "geweke".')
    sides = recorded.with_same_replicates(sides)
    simulator = Code(sides.helpers["simulate"], (), options.is_vectorised("simulate"))
    first = simulate(simulator, PILOT_START, geweke.PILOT if options.method == "geweke" else pilot.PILOT)
    trials = [_trial(side, sides, options, context, first) for side in sides.given()]
    results = {
        trial: Judgement("calibration", "inconclusive", trial.obstacle[:1], next_step=trial.obstacle[1:])
        for trial in trials
        if trial.obstacle
    }
    counts = dict.fromkeys(trials, 0)
    size = sum(part.size for part in numeric_parts("", first.columns).values()) / first.count
    totals = stages(options.budget)
    to_the_end = [trial for trial in trials if not trial.obstacle and recorded.needs_every_fit(trial.code, sides)]
    batch = _SMALL_BATCH if size > _LARGE else BATCH
    with Batches(simulator, batch, totals, ahead=recorded.can_fit_ahead(sides)) as batches:
        for total in totals:
            running = [trial for trial in trials if trial not in results or trial in to_the_end]
            if not running and not recorded.needs_every_replicate(simulator):
                break
            while batches.done < total:
                batches.feed(running)
                context.progress(f"{batches.done:,} replicates")
            for trial in running:
                if trial not in results and (result := trial.judge()):
                    results[trial], counts[trial] = result, total
    whole = merged([_completed(results[trial], trial, counts[trial]) for trial in trials])
    return dataclasses.replace(whole, notes=(*batches.notes(), *whole.notes))


def _trial(side: Side, sides: Sides, options: Options, context: Context, first: Cases) -> Trial:
    if options.method == "geweke":
        return geweke.GewekeTrial(side, sides, options, context, first)
    trial = (IntervalTrial if options.interval_level else RankTrial)(side, sides, options, context, first)
    binomial_trials(trial)
    return trial


def _completed(result: Judgement, trial: Trial, replicates: int) -> Judgement:
    counts = {"replicates": replicates, "quantities": len(trial.quantities), **result.counts}
    return dataclasses.replace(result, scope=(*result.scope, *trial.scope), notes=tuple(trial.notes), counts=counts)
