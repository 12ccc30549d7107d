"""Lockstep beside `distribution`, for a check that names no kind.

Another sampler, start, matrix square root, burn-in or length also breaks lockstep and is no fault. So the only
failures are those in which the port follows R, and then returns something that cannot have R's distribution.
"""

import numpy as np

from bayesparity.checks.context import Context, Sides
from bayesparity.checks.lockstep import evidence, wording
from bayesparity.checks.lockstep.explain import output_diagnoses
from bayesparity.checks.lockstep.gaps import CHAIN, Output
from bayesparity.checks.lockstep.options import Options
from bayesparity.checks.lockstep.search import search
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.checks.lockstep.verdict import KIND, Studio, passed
from bayesparity.errors import BayesParityError, RecordingError
from bayesparity.results import CheckResult, Finding
from bayesparity.sides.base import Call
from bayesparity.sides.values import Value

_ORDERS = 4
_BEYOND_ROUNDING = 1e-4
_FEW = 0.2


def departures(sides: Sides, options: Options, context: Context) -> CheckResult | None:
    """A fail where the port follows R draw for draw except in some outputs, a pass where it does so in all."""
    try:
        studio = Studio(sides, options, context)
        if studio.exhaustive and studio.record(0).evidence.queues:
            _second_run(studio)
        first = studio.first_trial(0)
        if not isinstance(first, Trial) or first.log.restart_count != first.tape.restart_count:
            return None
        trial = search(first, _ORDERS if options.orders is None else options.orders).best
        if trial.proven:
            return passed([trial])
        if trial.log.mismatches or trial.log.fillers or not all(output.aligned for output in trial.outputs):
            return None
        faulty = [output for output in trial.differing if _is_fault(output, trial, studio)]
        return _failed(trial, faulty) if faulty else None
    except RecordingError:
        raise
    except BayesParityError:
        return None


def _second_run(studio: Studio) -> Value | None:
    (answer,) = studio.recorder.run([Call(1)])
    return answer.value


def _is_fault(output: Output, trial: Trial, studio: Studio) -> bool:
    if not output.numeric or len(output.along) < CHAIN:
        return False
    reference, port, wrong = (output.rows(x) for x in (output.pair.reference.data, output.pair.port.data, output.wrong))
    decides = any(site.form in ("uniform", "exponential-rate") for site in trial.tape.sites)
    for column in np.flatnonzero(wrong.any(axis=0)):
        theirs, mine, rows = reference[:, column], port[:, column], np.flatnonzero(wrong[:, column])
        if len(np.unique(theirs)) < CHAIN:
            continue
        if rows.tolist() == [0]:
            found = _first_row_unset(output, int(column), trial, studio)
        else:
            found = _overwritten(theirs, mine, rows, decides) or _distorted(theirs, mine, rows, decides)
        if found:
            return True
    return False


def _unset(values: np.ndarray) -> bool:
    """Zero, NaN, or the specks that np.empty leaves."""
    return bool((np.isnan(values) | (np.abs(values) < 1e-300)).all())


def _first_row_unset(output: Output, column: int, trial: Trial, studio: Studio) -> bool:
    """It is no starting value if R has a draw there, or if the whole row is empty and yet leads to R's next."""
    if not _unset(output.rows(output.pair.port.data)[0, column]):
        return False
    alike = [other for other in trial.outputs if other.numeric and len(other.along) == len(output.along)]
    if any(len(other.wrong_rows) > 1 for other in alike):
        return False
    if all(_unset(other.rows(other.pair.port.data)[0]) for other in alike):
        return True
    second = _second_run(studio)
    if second is None or trial.value is None or int(trial.log.request_sizes.sum()) != len(trial.tape):
        return False
    again = next(other for other in trial.bench.compare(second, trial.value) if other.name == output.name)
    firsts = [each.rows(each.pair.reference.data)[0, column] for each in (output, again) if each.aligned]
    return len(set(firsts)) == 2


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
    return bool((np.diff(mine[np.lexsort((mine, theirs))]) >= -1e-12 * size).all())


def _failed(trial: Trial, faulty: list[Output]) -> CheckResult:
    reference, port = trial.bench.labels
    findings = tuple(Finding(output.name, wording.difference(output, trial.bench.labels)) for output in faulty)
    names = {output.name for output in faulty}
    return CheckResult(
        KIND,
        "fail",
        f"{port} follows {reference} draw for draw, except that {findings[0].message}",
        findings=findings,
        diagnoses=tuple(diagnosis for diagnosis in output_diagnoses(trial) if diagnosis.quantity in names),
        notes=evidence.notes(trial),
        tables=(evidence.output_table(trial),),
        figures=evidence.figures(trial),
    )
