"""What `values` records: the generated inputs, the side's answer to each, and the precision of each answer."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from bayesparity.align.precision import Precision
from bayesparity.core.side import Answer, Arguments, Call, Side
from bayesparity.diagnose.locating.reference import MOST_NUMBERS_RECORDED, trace_of
from bayesparity.inputs.explore import Explored
from bayesparity.inputs.generate import Range
from bayesparity.instruments.trace.trace import Trace
from bayesparity.recording.evidence import Evidence, is_direct, is_recording, is_replayed
from bayesparity.recording.failing_inputs import KeptInputs
from bayesparity.recording.schema import TRACE, Struct

_EXAMPLES = Evidence("values.examples")
_EXPLORED = Evidence(
    "values.explored", (Struct("values.explored", Explored, "cases hows in_domain arguments seconds"),)
)
_TRACE = Evidence("values.trace", TRACE)
_PRECISION = Evidence(
    "values.precision",
    (Struct("values.precision", Precision, "rounding edge sensitivity scale solvers solved unrounded"),),
)


def keeper_of_examples(sides: Sequence[Side]) -> Side:
    """The first side that is recorded, since it can answer no other inputs."""
    return next((side for side in sides if not is_direct(side)), sides[0])


def examples(
    side: Side, generate: Mapping[str, Any], count: int, compute: Callable[[], list[dict[str, Any]]]
) -> list[dict[str, Any]]:
    written = {name: entry for name, entry in generate.items() if isinstance(entry, Range)}
    ranges = {name: entry.model_dump(exclude_defaults=True, by_alias=True) for name, entry in written.items()}
    return _EXAMPLES.of(side, compute, count=count, ranges=ranges)


def kept_inputs(out: Path | None, sides: Sequence[Side], ranges: Mapping[str, str]) -> KeptInputs:
    """A recording could not answer them."""
    return KeptInputs(out if can_ask_anything(*sides) else None, sides, ranges)


def explored(side: Side, count: int, compute: Callable[[], Explored]) -> Explored:
    return _EXPLORED.of(side, compute, count=count)


def precision(side: Side, example: int | str, compute: Callable[[], Precision], needed: bool) -> Precision | None:
    """An older recording lacks it, but can still show a gap so large that it is not `needed`."""
    if not needed and is_replayed(side) and not _PRECISION.is_in(side):
        return None
    return _PRECISION.of(side, compute, example=example)


def ask_for_all_precision(side: Side, answers: Sequence[Answer], precision_of: Callable[[int], object]) -> None:
    """Another port may have a gap on any example."""
    for example, answer in enumerate(answers if is_recording(side) else ()):
        if answer.value is not None:
            precision_of(example)


def can_ask_anything(*sides: Side) -> bool:
    """Whether the sides can be given inputs that depend on the port, as shrinking does."""
    return all(map(is_direct, sides))


def traced_example(side: Side, examples: Sequence[Arguments], wanted: Sequence[int]) -> tuple[int, Trace]:
    """The first of the `wanted` examples that can be traced, with its trace. A recording has only the last's."""
    if is_direct(side):
        return wanted[0], trace_of(side, Call(args=examples[wanted[0]]))
    last = len(examples) - 1
    if last not in wanted or not (is_recording(side) or _TRACE.is_in(side)):
        return wanted[0], Trace((), {})
    return last, _TRACE.of(side, lambda: trace_of(side, Call(args=examples[last]), MOST_NUMBERS_RECORDED))


def ask_for_a_trace(side: Side, examples: Sequence[Arguments]) -> None:
    if is_recording(side):
        traced_example(side, examples, [len(examples) - 1])
