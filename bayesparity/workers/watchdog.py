"""Ending a top-level statement that overruns its budget and cannot be interrupted, as in compiled code.

The worker announces each statement that has a budget. If that does not end in time, the owner kills the worker and
starts another, which is told not to run it.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

BUDGET_SECONDS = 1.0
"""What a statement may take while it is not known to be needed."""
_GRACE_SECONDS = 1.5


@dataclass(frozen=True)
class Deadline:
    """With no statement, only the side's time-out holds."""

    statement: str | None = None
    seconds: float = 0.0
    advice: str = ""
    """What to say of a time-out."""


@dataclass(frozen=True)
class Watchdog:
    tell_owner: Callable[[Deadline], None]
    killed: frozenset[str] = frozenset()
    """The statements in which an earlier worker was killed."""

    def timing(self, statement: str, budget: float = BUDGET_SECONDS) -> contextlib.AbstractContextManager[None]:
        """`statement` is any name that is the same in the next worker."""
        return self._under(Deadline(statement, budget + _GRACE_SECONDS))

    def waiting_for(self, place: str, reason: str) -> contextlib.AbstractContextManager[None]:
        """Around a statement that overran and has turned out to be needed."""
        advice = f"{place} has to run in full, because {reason}. Shorten it through `args`, or raise `timeout`."
        return self._under(Deadline(advice=advice))

    @contextlib.contextmanager
    def _under(self, deadline: Deadline) -> Iterator[None]:
        self.tell_owner(deadline)
        try:
            yield
        finally:
            self.tell_owner(Deadline())
