"""What a check with no `kind` records: all that its kinds do, since the port decides which of them are needed."""

import contextlib

from bayesparity.align.survey import Runs
from bayesparity.checks.automatic.settling import ask_for_tapes_to_settle
from bayesparity.checks.lockstep.options import Options
from bayesparity.checks.lockstep.recorded import ask_for_every_tape, ask_for_second_run
from bayesparity.checks.lockstep.taping import TapedSides
from bayesparity.checks.values.matchup import Answers
from bayesparity.core.check import Context, Sides
from bayesparity.errors import BayesParityError
from bayesparity.recording.evidence import is_direct, is_recording


def ask_for_values(reference: Runs) -> None:
    """The port may stop being random, and the check would then be one of values."""
    if is_recording(reference.side) and not reference.survey.is_random:
        Answers(reference.side, [{}])


def ask_for_tapes(sides: Sides, options: Options, context: Context) -> None:
    """Another port may pass by distribution, or fail with no diagnosis, and lockstep is then tried."""
    for ask in (
        (ask_for_every_tape, ask_for_tapes_to_settle, ask_for_second_run) if is_recording(sides.both()[0]) else ()
    ):
        # Where lockstep cannot run, the check goes on without it.
        with contextlib.suppress(BayesParityError):
            ask(TapedSides(sides, options, context))


def may_settle_early(sides: Sides) -> bool:
    return not is_recording(sides.both()[0])


def can_run_on(sides: Sides) -> bool:
    """Whether the reference can be asked for more runs than the budget that a recording holds."""
    return is_direct(sides.both()[0])
