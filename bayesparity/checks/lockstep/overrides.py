"""Lockstep beside `distribution`, for a check that names no kind.

Another sampler, start, matrix square root, burn-in or length also breaks lockstep and is no fault. So the only
failures are those in which the port follows R, and then returns something that cannot have R's distribution.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bayesparity.checks.lockstep import evidence, facts, obstacles, recorded, rounding
from bayesparity.checks.lockstep.explain import differing_links, only_at_first, output_diagnoses, request_differs
from bayesparity.checks.lockstep.facts import Cause, Obstacle
from bayesparity.checks.lockstep.gaps import CHAIN, Output
from bayesparity.checks.lockstep.options import Options
from bayesparity.checks.lockstep.search import search
from bayesparity.checks.lockstep.solvers import solver_obstacle
from bayesparity.checks.lockstep.taping import TapedSides
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.checks.lockstep.verdict import KIND, inconclusive, passed
from bayesparity.core.check import Context, Sides, together
from bayesparity.core.judgement import Difference, Fact, Judgement
from bayesparity.core.values import UNFILLED_MARKS
from bayesparity.errors import BayesParityError

_ORDERS = 4
_BEYOND_ROUNDING = 1e-4
_FEW = 0.2


@dataclass(frozen=True)
class Replay:
    """What one tape showed. A difference that a right port could also have is inconclusive."""

    judgement: Judgement
    parts: bool = False
    """Whether the port was seen to do something other than R does, as against drawing out of sight."""
    other_request: bool = False
    """Whether it asked for another distribution than R, and not only while a starting value lasted."""
    variates: int = 0
    agreed: Trial | None = None


def head_start(sides: Sides, options: Options, context: Context) -> TapedSides | None:
    """Record R's first tape while the port runs, unless two processes could share a folder."""
    reference, port = sides.both()
    if (reference.setup.target.language, port.setup.target.language) != ("r", "python"):
        return None
    if reference.setup.writable:
        return None
    taped = TapedSides(sides, options, context)
    taped.record_ahead()
    return taped


def departures(sides: Sides, options: Options, context: Context, taped: TapedSides | None = None) -> Replay:
    """A fail where the port follows R draw for draw except in some outputs, a pass where it does so in all."""
    try:
        taped = taped or TapedSides(sides, options, context)
        together(functools.partial(taped.record, 0), taped.player.describe)
        recorded.ask_for_second_run(taped)
        first = taped.first_trial(0)
        if isinstance(first, Obstacle):
            return Replay(inconclusive(first), other_request=first.cause is Cause.OTHER_FAMILIES)
        if first.log.restart_count != first.tape.restart_count:
            return Replay(_unsettled(_reseeding(first)), True, variates=len(first.tape))
        trial = search(first, _orders(options)).best
        trial = rounding.with_zeros_excused(trial)
        if rounding.agrees(trial):
            return Replay(passed([trial]), agreed=trial)
        if faults := _faults(first, trial, taped):
            solving = solver_obstacle(trial, taped)
            return Replay(inconclusive(solving) if solving else faults)
        return _parting(trial)
    except BayesParityError as error:
        return Replay(not_run(sides, error))


def not_run(sides: Sides, error: BayesParityError) -> Judgement:
    reference, port = sides.both()
    return inconclusive(Obstacle(Cause.CANNOT_RUN, (reference.label, port.label), names=(str(error),)))


def _unsettled(fact: Fact) -> Judgement:
    return Judgement(KIND, "inconclusive", (fact,))


def _reseeding(trial: Trial) -> Fact:
    labels, tape, log = trial.source.labels, trial.tape, trial.log
    if log.restart_count > tape.restart_count:
        return facts.ReusesSeed(labels, log.restarts, (tape.restart_count, log.restart_count))
    return Obstacle(Cause.REFERENCE_RESEEDS, labels, tape.restarts)


def _parting(trial: Trial) -> Replay:
    """The first thing that the port does otherwise."""
    labels, inspected = trial.source.labels, trial.again(detailed=True, forced=True)
    links = sorted(differing_links(inspected), key=only_at_first)
    seen: Fact
    if links:
        seen = request_differs(inspected, links[0])
    elif obstacle := obstacles.before_judging(trial):
        seen = obstacle
    elif trial.differing:
        seen = facts.OutputDiffers(trial.differing[0], labels)
    elif trial.log.mismatches:
        seen = facts.OtherDistributions(labels)
    else:
        seen = obstacles.beyond_the_tape(trial, Cause.NEEDS_MORE_VARIATES)
    other_request = not only_at_first(links[0]) if links else bool(trial.log.mismatches)
    other_request |= isinstance(seen, Obstacle) and seen.cause is Cause.OTHER_FAMILIES
    return Replay(_unsettled(seen), True, other_request, len(trial.tape))


def _faults(first: Trial, trial: Trial, taped: TapedSides) -> Judgement | None:
    for candidate in (trial, first):
        if padded := _after_an_empty_row(candidate):
            return _failed(candidate, [Difference(one.name, facts.EmptyFirstRow(one.name)) for one in padded])
    if trial.log.mismatches or trial.log.fillers or not all(output.aligned for output in trial.outputs):
        return None
    second = functools.cache(lambda: _on_second_tape(trial, taped))
    faulty = [output for output in trial.differing if _is_fault(output, trial, taped, second)]
    findings = [Difference(output.name, facts.OutputDiffers(output, taped.labels)) for output in faulty]
    return _failed(trial, findings) if faulty else None


def _decides(trial: Trial) -> bool:
    return any(site.form in ("uniform", "exponential-rate") for site in trial.tape.sites)


def _after_an_empty_row(trial: Trial) -> list[Output]:
    """The chains, if they are R's after a row of zeros, as a loop from 1 leaves them.

    Zeros could be a start that only the port stores, but not for a quantity that is always positive.
    """
    chains = [
        output for output in trial.outputs if output.numeric and max(output.pair.port.data.shape, default=0) >= CHAIN
    ]
    positive, columns = False, 0
    for output in chains:
        if output.pair.reference.data.ndim != output.pair.port.data.ndim:
            return []
        reference, port = output.rows(output.pair.reference.data), output.rows(output.pair.port.data)
        count = min(len(reference), len(port) - 1)
        if reference.shape[1] != port.shape[1] or count < CHAIN or not _unset(port[0]):
            return []
        if not np.allclose(port[1 : count + 1], reference[:count], 1e-7, 1e-9 * np.median(np.abs(reference), axis=0)):
            return []
        positive, columns = positive or bool((reference > 0).all(axis=0).any()), columns + port.shape[1]
    return chains if positive and columns > 1 and not (_decides(trial) or trial.log.mismatches) else []


def _on_second_tape(trial: Trial, taped: TapedSides) -> dict[str, Output]:
    """The outputs by name, where the port follows that tape too."""
    if isinstance(first := taped.first_trial(1), Obstacle):
        return {}
    again = search(first, _orders(taped.options), trial.order).best if trial.order else first
    if again.log.mismatches or again.log.fillers:
        return {}
    return {output.name: output for output in again.outputs if output.aligned and output.numeric}


def _orders(options: Options) -> int:
    return _ORDERS if options.orders is None else options.orders


def _is_fault(output: Output, trial: Trial, taped: TapedSides, second: Callable[[], dict[str, Output]]) -> bool:
    if not output.numeric or len(output.along) < CHAIN:
        return False
    reference, port, wrong = (output.rows(x) for x in (output.pair.reference.data, output.pair.port.data, output.wrong))
    decides = _decides(trial)
    for column in np.flatnonzero(wrong.any(axis=0)):
        theirs, mine, rows = reference[:, column], port[:, column], np.flatnonzero(wrong[:, column])
        if len(np.unique(theirs)) < CHAIN:
            continue
        if rows.tolist() == [0]:
            found = _first_row_unset(output, int(column), trial, taped)
        else:
            found = _overwritten(theirs, mine, rows, decides) or (
                _distorted(theirs, mine, rows, decides)
                and _are_draws(theirs, _rerun(output, int(column), trial, taped))
                and _same_map(theirs, mine, second().get(output.name), int(column))
            )
        if found:
            return True
    return False


def _unset(values: np.ndarray) -> bool:
    """Zero, NaN, or what np.empty leaves: our marks, or in compiled code its own specks."""
    return bool((np.isnan(values) | (np.abs(values) < 1e-300) | np.isin(values, UNFILLED_MARKS)).all())


def _first_row_unset(output: Output, column: int, trial: Trial, taped: TapedSides) -> bool:
    """It is no starting value if R has a draw there, or if the whole row is empty and yet leads to R's next."""
    if not _unset(output.rows(output.pair.port.data)[0, column]):
        return False
    alike = [other for other in trial.outputs if other.numeric and len(other.along) == len(output.along)]
    if any(len(other.wrong_rows) > 1 for other in alike):
        return False
    if all(_unset(other.rows(other.pair.port.data)[0]) for other in alike):
        return True
    if int(trial.log.request_sizes.sum()) != len(trial.tape) or (again := _rerun(output, column, trial, taped)) is None:
        return False
    return bool(again[0] != output.rows(output.pair.reference.data)[0, column])


def _rerun(output: Output, column: int, trial: Trial, taped: TapedSides) -> np.ndarray | None:
    """A column of R's output in another run."""
    if (second := taped.second_run()) is None or trial.value is None:
        return None
    again = next((other for other in trial.source.compare(second, trial.value) if other.name == output.name), None)
    return again.rows(again.pair.reference.data)[:, column] if again and again.aligned else None


def _are_draws(theirs: np.ndarray, again: np.ndarray | None) -> bool:
    """Sorted draws, running totals and a vector of estimates keep their order under any sampler."""
    return again is not None and bool(np.corrcoef(theirs.argsort().argsort(), again.argsort().argsort())[0, 1] < 0.5)


def _overwritten(theirs: np.ndarray, mine: np.ndarray, rows: np.ndarray, decides: bool) -> bool:
    """A few draws hold nothing, or one constant such as a bound, in a chain that is otherwise R's."""
    if len(rows) > _FEW * len(theirs):
        return False
    if _unset(mine[rows]):
        # A chain that starts at 0 stays there for as long as it rejects.
        return not (decides and rows[0] == 0) and not _unset(theirs[rows]) and (np.abs(theirs[rows]) > 1e-12).any()
    values, counts = np.unique(mine[rows], return_counts=True)
    far = np.abs(mine[rows] - theirs[rows]) > _BEYOND_ROUNDING * np.abs(theirs[rows])
    return bool(not decides and len(values) <= 2 and counts.max() > 1 and far.any() and rows[0] > 0)


def _distorted(theirs: np.ndarray, mine: np.ndarray, rows: np.ndarray, decides: bool) -> bool:
    """The port's draws are an increasing function of R's, and only the identity would keep their distribution."""
    if not (np.isfinite(theirs).all() and np.isfinite(mine).all()) or (decides and len(np.unique(mine[rows])) < CHAIN):
        return False
    gaps, size = np.abs(mine - theirs), np.median(np.abs(theirs))
    early, late = (part.max() for part in np.array_split(gaps, 2))
    # The trace of a starting value fades, and may by then be too small to disturb the order.
    if late < max(_BEYOND_ROUNDING * size, 0.1 * early):
        return False
    order = np.lexsort((mine, theirs))
    # Differences that are only too small to disturb the order change sign at random.
    signs = np.sign((mine - theirs)[order][np.isin(order, rows)])
    return bool((np.diff(mine[order]) >= -1e-12 * size).all() and np.count_nonzero(np.diff(signs)) <= 2)


def _same_map(theirs: np.ndarray, mine: np.ndarray, again: Output | None, column: int) -> bool:
    """Whether a second tape lies on the first one's curve. A shift or scale drawn once a run gives each its own."""
    if again is None:
        return False
    reference, port = (again.rows(side.data) for side in (again.pair.reference, again.pair.port))
    if column >= reference.shape[1]:
        return False
    x, y = np.r_[theirs, reference[:, column]], np.r_[mine, port[:, column]]
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        return False
    size, order = np.median(np.abs(x)), np.lexsort((y, x))
    if np.count_nonzero(np.diff(order < len(theirs))) >= CHAIN:
        return bool((np.diff(y[order]) >= -1e-12 * size).all())
    # Tapes that hardly overlap are in order under many pairs of maps, so only one straight line shows it.
    return bool(np.abs(np.polynomial.Polynomial.fit(x, y, 1)(x) - y).max() <= 1e-9 * size)


def _failed(trial: Trial, findings: list[Difference]) -> Judgement:
    names = {finding.quantity for finding in findings}
    return Judgement(
        KIND,
        "fail",
        (facts.FollowsExcept(trial.source.labels, findings[0].fact),),
        findings=tuple(findings),
        diagnoses=tuple(diagnosis for diagnosis in output_diagnoses(trial) if diagnosis.quantity in names),
        notes=(*evidence.rearrangements(trial), *evidence.adjustments(trial)),
        tables=(evidence.output_table(trial),),
        figures=evidence.figures(trial),
    )
