"""Finding the line behind a lockstep fail, on the tape where it showed."""

from collections.abc import Iterator

from bayesparity.checks.lockstep import recorded
from bayesparity.checks.lockstep.search import Search
from bayesparity.checks.lockstep.taping import TapedSides
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.core.judgement import Judgement
from bayesparity.core.side import Answer, Call
from bayesparity.diagnose.locating.locate import located
from bayesparity.diagnose.locating.runs import Case, Failure
from bayesparity.instruments.tape.player import Player


def with_location(judgement: Judgement, found: Search, taped: TapedSides, run: int) -> Judgement:
    """A fault can make a wrong order of the variates look the likeliest, so R's own order is tried as well."""
    if judgement.verdict != "fail" or not taped.context.locate:
        return judgement
    trace = recorded.trace(taped, run)
    trials = [found.best] if found.best is found.first else [found.best, found.first]
    attempts = []
    for trial in trials:

        def other_tapes(trial: Trial = trial) -> tuple[list[Case], list[Case]]:
            return list(_other_tapes(trial, taped, run)), []

        failure = Failure(taped.player, _case(trial), trial.source.reference, trace, other_tapes)
        attempts.append(located(judgement, failure, taped.context.locate / len(trials)))
        if attempts[-1].location:
            break
    return attempts[-1]


def _case(trial: Trial) -> Case:
    def differing(answer: Answer) -> list[str]:
        replay = Trial(trial.source, trial.playing, trial.order, answer.evidence[Player.name], answer.value, "")
        requests = ["its requests"] * bool(replay.log.mismatches or replay.log.bypasses)
        return [*requests, *(output.name for output in replay.differing)]

    return Case(Call(payloads={Player.name: trial.playing}), differing)


def _other_tapes(trial: Trial, taped: TapedSides, run: int) -> Iterator[Case]:
    """An order other than R's own is worked out for one tape, and only a whole check can find it on another."""
    if not trial.order and recorded.has_more_tapes(taped) and isinstance(other := taped.first_trial(run + 1), Trial):
        yield _case(other)
