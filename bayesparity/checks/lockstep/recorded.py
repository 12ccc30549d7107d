"""What `lockstep` records: R's answers with their tapes, as many as any port could need."""

from collections.abc import Callable

from bayesparity.align.precision import Probe
from bayesparity.checks.lockstep.bridges import as_uniforms
from bayesparity.checks.lockstep.tapes import tapes_for_seldom_sites, tapes_wanted
from bayesparity.checks.lockstep.taping import TapedSides
from bayesparity.core.side import Call
from bayesparity.diagnose.locating.reference import MOST_NUMBERS_RECORDED, trace_of
from bayesparity.instruments.trace.trace import Trace
from bayesparity.recording.evidence import Evidence, is_direct, is_recording, is_replayed
from bayesparity.recording.schema import TRACE

_TRACE = Evidence("lockstep.trace", TRACE)
_MORE_TAPES = Evidence("lockstep.more-tapes")
_FEW_DRAWS = Evidence("lockstep.few-draw-tapes")
_TO_SETTLE = Evidence("lockstep.tapes-to-settle")
_SOLVERS = Evidence("lockstep.solvers")


def ask_for_every_tape(taped: TapedSides) -> None:
    """How many are wanted depends on whether the port draws R's variates or makes them from uniforms."""
    if is_recording(taped.recorder) and (first := taped.record(0)).value is not None:
        trace(taped, 0)
        solvers(taped)
        tape = first.evidence["tape"]
        tapes_for_few_draws(taped, taped.options.tapes or tapes_for_seldom_sites(tape))
        forms = filter(None, (tape, as_uniforms(tape), as_uniforms(tape, discrete=False)))
        for run in range(1, max((tapes_wanted(form, first.value, taped.options) for form in forms), default=1)):
            taped.record(run)


def more_tapes(taped: TapedSides, count: int) -> int:
    """How many to replay to a port that needs more than most. They are recorded only beside such a port."""

    def record() -> int:
        for run in range(count) if is_recording(taped.recorder) else ():
            taped.record(run)
        return count

    return _MORE_TAPES.for_a_pass(taped.recorder, record) or 1


def ask_for_second_run(taped: TapedSides) -> None:
    """It tells draws from outputs that keep their order, should another port depart from R in some."""
    if is_recording(taped.recorder) and taped.record(0).evidence["tape"].queues:
        taped.second_run()
        solvers(taped)


def trace(taped: TapedSides, run: int) -> Trace:
    """Of R's assignments while it made that tape. A recording has only the beginning of the first."""
    side = taped.recorder
    if is_direct(side):
        return trace_of(side, Call(run))
    if run or not (is_recording(side) or _TRACE.is_in(side)):
        return Trace((), {})
    return _TRACE.of(side, lambda: trace_of(side, Call(), MOST_NUMBERS_RECORDED))


def solvers(taped: TapedSides) -> tuple[str, ...]:
    """Those that R calls. An older recording does not say."""
    side = taped.recorder
    return _SOLVERS.of(side, lambda: Probe(side).solvers({})) if not is_replayed(side) or _SOLVERS.is_in(side) else ()


def tapes_for_few_draws(taped: TapedSides, count: int) -> int:
    """How many to replay where R draws something only a few times a run. An older recording holds no more."""

    def record() -> int:
        for run in range(count) if is_recording(taped.recorder) else ():
            taped.record(run)
        return count

    side = taped.recorder
    return _FEW_DRAWS.of(side, record) if not is_replayed(side) or _FEW_DRAWS.is_in(side) else 1


def ask_for_tapes_to_settle(taped: TapedSides, needed: Callable[[], int]) -> None:
    if is_recording(taped.recorder):
        count = needed()
        for run in range(count):
            taped.record(run)
        _TO_SETTLE.of(taped.recorder, lambda: count)


def holds_tapes(taped: TapedSides, count: int) -> bool:
    """Whether that many can settle a check with no `kind`. While recording none can: another port may need the runs."""
    side = taped.recorder
    return is_direct(side) or (_TO_SETTLE.is_in(side) and count <= _TO_SETTLE.of(side, int))


def has_more_tapes(taped: TapedSides) -> bool:
    return is_direct(taped.recorder)
