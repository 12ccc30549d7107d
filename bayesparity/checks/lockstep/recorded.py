"""What `lockstep` records: R's answers with their tapes, as many as any port could need."""

from bayesparity.checks.lockstep.bridges import as_uniforms
from bayesparity.checks.lockstep.tapes import tapes_wanted
from bayesparity.checks.lockstep.taping import TapedSides
from bayesparity.recording.evidence import is_recording


def ask_for_every_tape(taped: TapedSides) -> None:
    """How many are wanted depends on whether the port draws R's variates or makes them from uniforms."""
    if is_recording(taped.recorder) and (first := taped.record(0)).value is not None:
        tape = first.evidence["tape"]
        forms = filter(None, (tape, as_uniforms(tape), as_uniforms(tape, discrete=False)))
        for run in range(1, max((tapes_wanted(form, first.value, taped.options) for form in forms), default=1)):
            taped.record(run)


def ask_for_second_run(taped: TapedSides) -> None:
    """It tells draws from outputs that keep their order, should another port depart from R in some."""
    if is_recording(taped.recorder) and taped.record(0).evidence["tape"].queues:
        taped.second_run()
