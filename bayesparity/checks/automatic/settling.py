"""Equality draw for draw as the whole verdict of a check that names no kind, where that is the cheaper evidence."""

import dataclasses
import math
from collections.abc import Callable

import numpy as np

from bayesparity.align.trees import leaves, same
from bayesparity.checks.automatic.facts import IterationsTaped
from bayesparity.checks.lockstep import obstacles, recorded, rounding
from bayesparity.checks.lockstep.facts import Obstacle
from bayesparity.checks.lockstep.gaps import CHAIN, Output
from bayesparity.checks.lockstep.mixing import not_mixing
from bayesparity.checks.lockstep.search import search
from bayesparity.checks.lockstep.tapes import is_summary
from bayesparity.checks.lockstep.taping import TapedSides
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.checks.lockstep.verdict import passed, tapes_to_replay
from bayesparity.core.check import together
from bayesparity.core.judgement import Judgement
from bayesparity.core.side import Call, Side
from bayesparity.core.values import Value
from bayesparity.errors import SideError, SuiteError
from bayesparity.instruments.tape.tape import Tape
from bayesparity.stats.staged import FIRST_RUNS

_RAREST_BRANCH = 1000
_ITERATIONS_A_BRANCH = 7
"""A branch taken once in n iterations is missed by 7n of them 1 time in 1,000."""
_DRAWS_FOR_A_DISTRIBUTION = 100_000
_RUNS_A_TAPE = 3
"""What a tape costs, in plain runs."""
_MOST_COLUMNS, _BATCHES, _MOST_ERRORS = 50, 10, 6


def settled(agreed: Callable[[], Trial | None], port: Side, untaped: Value, taped: TapedSides) -> Judgement | None:
    """A pass, or None where the distributions are to be compared.

    Args:
        agreed: Replays the first tape, and gives its trial if the sides agree on it.
        port: With its own generator.
        untaped: Its first run.
        taped: For more tapes.
    """

    def repeats() -> bool:
        """A second tape shows whether the port keeps state between calls. Where one may do, a plain run is cheaper."""
        if port.setup.target.outputs or _longest(untaped) < _ITERATIONS_A_BRANCH * _RAREST_BRANCH:
            return bool(port.setup.target.outputs)
        (again,) = port.run([Call(probe=True)])
        return again.value is not None and same(untaped, again.value)

    try:
        first, is_stateless = together(agreed, repeats)
        return _settled(first, untaped, is_stateless, taped) if first else None
    except (SideError, SuiteError):
        return None
    finally:
        taped.wait()


def _settled(first: Trial, untaped: Value, is_stateless: bool, taped: TapedSides) -> Judgement | None:
    source = first.source
    own = source.compare(source.reference, untaped)
    if is_summary(source.reference) or not_mixing(first, untaped) or any(map(_objects, own)):
        return None
    iterations = _iterations(source.tape, max(len(output.along) for output in first.outputs))
    has_statistic = any(len(output.along) < CHAIN and not output.agrees for output in own)
    wanted = _tapes_needed(source.tape, iterations, has_statistic)
    if wanted > _affordable(iterations) or not recorded.holds_tapes(taped, wanted) or first.unused_sites:
        return None
    if (wanted := max(wanted, tapes_to_replay(first, taped, agrees=True))) > _affordable(iterations):
        return None
    if wanted == 1 and not is_stateless and obstacles.unrepeatable(first):
        return None
    trials = [first]
    for run in range(1, wanted):
        taped.context.progress(f"tape {run + 1} of {wanted}")
        taped.record(run)
        if run + 1 < wanted:
            taped.record_ahead(run + 1)
        if not (taped.context.deadline.left() and (trial := _agreeing(taped, run, first.order))):
            return None
        trials.append(trial)
    result = passed(trials)
    reach = IterationsTaped(iterations * wanted, iterations * wanted // _ITERATIONS_A_BRANCH)
    return dataclasses.replace(result, scope=(*result.scope, reach)) if result.verdict == "pass" else None


def ask_for_tapes_to_settle(taped: TapedSides) -> None:
    """Has a recording hold as many as any port could need."""

    def most_needed() -> int:
        first = taped.record(0)
        if first.value is None or is_summary(first.value) or first.evidence["tape"].bypasses:
            return 0
        iterations = _iterations(first.evidence["tape"], _longest(first.value))
        needed = (_tapes_needed(first.evidence["tape"], iterations, statistic) for statistic in (False, True))
        return max((count for count in needed if count <= _affordable(iterations)), default=0)

    recorded.ask_for_tapes_to_settle(taped, most_needed)


def _longest(value: Value) -> int:
    return max((length for _, _, leaf in leaves(value) for length in leaf.data.shape), default=1)


def _agreeing(taped: TapedSides, run: int, order: tuple[str, ...]) -> Trial | None:
    if isinstance(first := taped.first_trial(run), Obstacle):
        return None
    trial = rounding.with_zeros_excused(search(first, None, order).best if order else first)
    return trial if rounding.agrees(trial) and trial.log.restart_count == trial.tape.restart_count else None


def _draws_by_site(tape: Tape) -> tuple[list[int], list[int]]:
    """The calls of each site that drew, and its variates."""
    queues = [tape.queues[site.family] for site in tape.sites]
    sizes = [queue.call_sizes[queue.call_sites == index] for index, queue in enumerate(queues)]
    return [len(one) for one in sizes if len(one)], [int(one.sum()) for one in sizes if len(one)]


def _iterations(tape: Tape, longest_output: int) -> int:
    """A low count: R's least busy call in a loop, or else its shortest vector, but no more than are returned."""
    for counts in _draws_by_site(tape):
        if repeated := [count for count in counts if count >= CHAIN]:
            return min(*repeated, longest_output)
    return 1


def _tapes_needed(tape: Tape, iterations: int, has_statistic: bool) -> int:
    """What happens once a run is seen as often as a comparison of distributions would see it."""
    once_a_run = has_statistic or min(_draws_by_site(tape)[1], default=0) < iterations
    return max(math.ceil(_ITERATIONS_A_BRANCH * _RAREST_BRANCH / iterations), FIRST_RUNS if once_a_run else 1)


def _affordable(iterations: int) -> int:
    return max(FIRST_RUNS, min(_DRAWS_FOR_A_DISTRIBUTION // iterations, 10 * FIRST_RUNS)) // _RUNS_A_TAPE


def _objects(own: Output) -> bool:
    """Whether the port's own run looks unlike R's. A false alarm costs only time."""
    if not own.aligned:
        return True
    if not own.numeric or len(own.along) < CHAIN or own.agrees:
        return False
    sides = [own.rows(side.data) for side in (own.pair.reference, own.pair.port)]
    if np.isfinite(sides[0]).all() != np.isfinite(sides[1]).all():
        return True
    length = len(sides[0]) // _BATCHES * _BATCHES
    sides = [side[-length:, :: math.ceil(side.shape[1] / _MOST_COLUMNS)] for side in sides]
    for threshold in np.quantile(sides[0], [0.1, 0.5, 0.9], axis=0, method="nearest"):
        shares = [(side <= threshold).reshape(_BATCHES, length // _BATCHES, -1).mean(axis=1) for side in sides]
        variance = sum(share.var(axis=0, ddof=1) for share in shares) / _BATCHES + 0.1 / length
        if (np.abs(shares[0].mean(axis=0) - shares[1].mean(axis=0)) > _MOST_ERRORS * np.sqrt(variance)).any():
            return True
    return False
