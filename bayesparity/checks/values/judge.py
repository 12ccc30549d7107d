"""Judging two answers to the same inputs."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.align.compare import ToleranceOptions, describe_gap, differs, nudged, rounding_noise, same_shape
from bayesparity.align.outputs import Pair, pair_outputs
from bayesparity.align.printed import has_printed, printing_error, with_printed_numbers
from bayesparity.align.trees import Path, is_text, leaf_at, map_leaves
from bayesparity.core.check import Matching
from bayesparity.core.side import Answer, Arguments, Call, Side
from bayesparity.core.values import Array, Value

RAISED = "raised"
"""Stands for the quantity in a finding that one side raised."""


@dataclass(frozen=True)
class Outcome:
    pairs: list[Pair] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    """What differs, by output."""
    noisy: tuple[str, ...] = ()
    """Outputs whose gap is rounding noise."""
    allowances: dict[str, NDArray[Any]] = field(default_factory=dict)
    """By output, the gap that noise and printing explain, where it was needed."""


def noise_of(side: Side, args: Arguments, centre: Value) -> Value:
    """Shaped like the side's answer: how far each element moves when its inputs move by a few ulps."""
    inputs = {name: value for name, value in {**side.setup.args, **args}.items() if name in side.describe().used}
    moved = [answer.value for answer in side.run([Call(args=probe) for probe in nudged(inputs)])] if inputs else []
    return map_leaves(
        centre, lambda path, leaf: Array(rounding_noise(leaf, [leaf_at(one, path) for one in moved]), None, leaf.labels)
    )


def _plus(value: Value, noise: Value) -> Value:
    def add(path: Path, leaf: Array) -> Array:
        extra = leaf_at(noise, path)
        if extra is None or is_text(leaf):
            return leaf
        with np.errstate(invalid="ignore"):
            is_key = (leaf.data % 1 == 0) & (extra.data < 1e-13 * np.abs(leaf.data))
        return dataclasses.replace(leaf, data=np.asarray(leaf.data + np.where(is_key, 0.0, extra.data)))

    return map_leaves(value, add)


@dataclass(frozen=True)
class Judge:
    labels: tuple[str, str]
    options: ToleranceOptions
    matching: Matching

    def __call__(self, reference: Answer, port: Answer, noise: Callable[[], Value]) -> Outcome:
        """`noise` gives the reference's, and is asked only when there is a gap."""
        if reference.value is None and port.value is None:
            return Outcome()
        if reference.value is None or port.value is None:
            raiser, other = self.labels if reference.value is None else self.labels[::-1]
            return Outcome(problems={RAISED: f"{raiser} raised where {other} answers: {reference.error or port.error}"})
        mine, theirs = with_printed_numbers(reference.value), with_printed_numbers(port.value)
        pairs = self._pairs(mine, theirs)
        gaps = [i for i, pair in enumerate(pairs) if (wrong := self._wrong(pair)) is None or wrong.any()]
        if not gaps:
            return Outcome(pairs)
        if has_printed(reference.value) or has_printed(port.value):
            rounding = self._pairs(printing_error(reference.value), printing_error(port.value))
            slack = {i: rounding[i].reference.data + rounding[i].port.data for i in gaps if same_shape(pairs[i])}
        else:
            # Pairing may go by the values in a column, so the noise travels on top of the values.
            moved = self._pairs(_plus(mine, noise()), theirs)
            with np.errstate(invalid="ignore"):
                slack = {
                    i: np.nan_to_num(moved[i].reference.data - pairs[i].reference.data)
                    for i in gaps
                    if not is_text(pairs[i].reference)
                }
        problems, noisy = {}, []
        for i in gaps:
            wrong = self._wrong(pairs[i], slack.get(i, 0.0))
            if wrong is None or wrong.any():
                problems[pairs[i].name] = describe_gap(pairs[i], wrong, self.labels)
            else:
                noisy.append(pairs[i].name)
        return Outcome(pairs, problems, tuple(noisy), {pairs[i].name: np.asarray(slack[i]) for i in slack})

    def _pairs(self, reference: Value, port: Value) -> list[Pair]:
        return pair_outputs(reference, port, self.matching, self.labels)

    def _wrong(self, pair: Pair, noise: NDArray[Any] | float = 0.0) -> NDArray[Any] | None:
        return (
            differs(pair.reference, pair.port, self.options.tolerance(pair.name), noise) if same_shape(pair) else None
        )
