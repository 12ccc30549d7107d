"""How far each output of the port is from R's, element by element and along the chain."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.align.compare import Tolerance, differs, for_output, same_shape
from bayesparity.align.outputs import Pair, pair_outputs
from bayesparity.align.printed import Digits, has_printed, printing_error, with_printed_numbers
from bayesparity.align.trees import is_text, labels_of, take
from bayesparity.checks.lockstep.options import Options
from bayesparity.core.check import Matching
from bayesparity.core.values import Array, Value
from bayesparity.instruments.tape.parameters import gap
from bayesparity.instruments.tape.tape import Floats

CHAIN = 20
"""The least length at which an output's longest axis is taken to be a chain of draws."""
_SETTLED = 0.2


@dataclass(frozen=True, eq=False)
class Output:
    pair: Pair
    tolerance: Tolerance
    printing: Any = 0.0
    """How far printing may have moved each element."""
    first_row: int = 0
    """How many draws `burn_in` has dropped."""
    rearranged: bool = False
    """Whether the port's axes were put in R's order."""
    unshown: Any = 0.0
    """The part of `printing` that holds only if a side rounded more than its digits show."""

    @property
    def too_few_digits(self) -> bool:
        """Whether it agrees only if a side did."""
        return (
            bool(np.any(self.unshown)) and not dataclasses.replace(self, printing=self.printing - self.unshown).agrees
        )

    @property
    def name(self) -> str:
        return self.pair.name

    @property
    def axis(self) -> int:
        return chain_axis(self.pair.reference)

    @property
    def numeric(self) -> bool:
        return not (is_text(self.pair.reference) or is_text(self.pair.port))

    @property
    def aligned(self) -> bool:
        return same_shape(self.pair)

    def rows(self, elements: NDArray[Any]) -> NDArray[Any]:
        """The elements with a row for each draw."""
        moved = np.moveaxis(np.atleast_1d(elements), self.axis, 0)
        return moved.reshape(len(moved), moved.size // max(len(moved), 1))

    @cached_property
    def floor(self) -> Any:
        """A draw that can take either sign comes near 0 by cancellation, so it is measured against its typical size."""
        data = self.pair.reference.data
        if not self.numeric or max(data.shape, default=0) < CHAIN or not data.size:
            return 0.0
        along: dict[str, Any] = {"axis": self.axis, "keepdims": True}
        either_sign = (data > 0).any(**along) & (data < 0).any(**along)
        return (
            either_sign * np.median(np.abs(np.nan_to_num(data, posinf=0.0, neginf=0.0)), **along)
            if either_sign.any()
            else 0.0
        )

    def differing(self, reference: Array, port: Array) -> NDArray[np.bool_]:
        return differs(reference, port, self.tolerance, self.tolerance.rtol * self.floor + self.printing)

    @cached_property
    def wrong(self) -> NDArray[np.bool_]:
        return self.differing(self.pair.reference, self.pair.port) if self.aligned else np.ones(1, bool)

    @property
    def agrees(self) -> bool:
        return not self.wrong.any()

    @cached_property
    def along(self) -> Floats:
        """The largest relative difference in each draw, at most 1."""
        if not self.aligned:
            return np.ones(1)
        gaps = gap(self.pair.reference.data, self.pair.port.data, self.floor) if self.numeric else 1.0 * self.wrong
        return np.asarray(self.rows(gaps).max(axis=1, initial=0.0))

    @cached_property
    def wrong_rows(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.rows(self.wrong).any(axis=1)) if self.aligned else np.zeros(1, np.intp)

    @property
    def first_wrong(self) -> tuple[int, ...]:
        """The index of the first element that differs, along the chain."""
        if not self.wrong.ndim:
            return ()
        moved = np.moveaxis(self.wrong, self.axis, 0)
        index = [int(i) for i in np.unravel_index(int(np.argmax(moved)), moved.shape)]
        index.insert(self.axis, index.pop(0))
        return tuple(index)

    @property
    def dies_out(self) -> bool:
        """Whether it differs at first and then no more, as a chain does that starts elsewhere."""
        if self.agrees or not self.aligned or len(self.along) < CHAIN:
            return False
        return bool(self.wrong_rows[0] <= 1 and self.wrong_rows[-1] < (1 - _SETTLED) * len(self.along))


def chain_axis(array: Array) -> int:
    if "draw" in array.axes:
        return array.axes.index("draw")
    return int(np.argmax(array.data.shape)) if array.data.ndim else 0


def compare_outputs(
    reference: Value, port: Value, options: Options, matching: Matching, labels: tuple[str, str]
) -> list[Output]:
    pairs = pair_outputs(with_printed_numbers(reference), with_printed_numbers(port), matching, labels)
    printing: list[tuple[Any, Any]] = [(0.0, 0.0)] * len(pairs)
    if has_printed(reference) or has_printed(port):
        errors = pair_outputs(printing_error(reference), printing_error(port), matching, labels)
        printing = list(map(_printing, pairs, errors))
    outputs = []
    for pair, (error, unshown) in zip(pairs, printing, strict=True):
        laid_out = _like(pair.port, pair.reference)
        sides = [pair.reference, laid_out]
        burn_in = for_output(matching.burn_in, pair.name, 0)
        if np.any(error) or any(max(side.data.shape, default=0) <= max(burn_in, CHAIN) for side in sides):
            burn_in = 0
        if burn_in:
            sides = [take(side, chain_axis(side), range(burn_in, side.data.shape[chain_axis(side)])) for side in sides]
        kept = dataclasses.replace(pair, reference=sides[0], port=sides[1])
        outputs.append(Output(kept, options.tolerance(pair.name), error, burn_in, laid_out is not pair.port, unshown))
    return outputs


def _printing(pair: Pair, halves: Pair) -> tuple[Any, Any]:
    if not same_shape(halves) or not (halves.reference.data.any() or halves.port.data.any()):
        return 0.0, 0.0
    if is_text(pair.reference) or is_text(pair.port):
        return 0.0, 0.0
    digits = Digits.of(pair.reference.data, pair.port.data, (halves.reference.data, halves.port.data))
    return digits.reference + digits.port, digits.reference + digits.port - digits.certain


def _like(port: Array, reference: Array) -> Array:
    """The port's draws in R's layout, where only the order of the axes or the stacking of the chains differs."""
    mine, theirs = port.data.shape, reference.data.shape
    if mine == theirs or port.data.size != reference.data.size or max(*mine, *theirs, 0) < CHAIN:
        return port
    if sorted(mine) == sorted(theirs):
        order = np.argsort(mine, kind="stable")[np.argsort(np.argsort(theirs, kind="stable"))].tolist()
        missing = None if port.missing is None else port.missing.transpose(order)
        return Array(port.data.transpose(order), missing, tuple(labels_of(port)[axis] for axis in order))
    if len(mine) == len(theirs):
        return port
    return Array(port.data.reshape(theirs), None if port.missing is None else port.missing.reshape(theirs))
