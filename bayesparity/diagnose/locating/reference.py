"""Tracing R."""

import dataclasses

from bayesparity.core.side import Call, Side
from bayesparity.errors import SideError
from bayesparity.instruments.trace.assignments import Assignments
from bayesparity.instruments.trace.trace import Trace

MOST_NUMBERS = 500_000
MOST_NUMBERS_RECORDED = 8_000


def can_trace(side: Side) -> bool:
    return side.setup.target.language == "r" and side.setup.target.path is not None


def trace_of(reference: Side, call: Call, most_numbers: int = MOST_NUMBERS) -> Trace:
    """Empty where R cannot be traced. The port's edits can then still be judged by R's outputs."""
    if can_trace(reference):
        assignments = Assignments(most_numbers, with_parts=most_numbers > MOST_NUMBERS_RECORDED)
        with reference.variant(instruments=(*reference.setup.instruments, assignments)) as traced:
            try:
                (answer,) = traced.run([dataclasses.replace(call, probe=True)])
                trace: Trace = answer.evidence[Assignments.name]
            except (SideError, KeyError):
                return Trace((), {})
            return trace
    return Trace((), {})
