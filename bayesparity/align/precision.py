"""How precise a side's answer is, found by running it again: rounded otherwise, on moved inputs, or solved tighter."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.align.printed import with_printed_numbers
from bayesparity.align.trees import Path, is_text, leaf_at, leaves, map_leaves
from bayesparity.core.budget import roughly
from bayesparity.core.side import Answer, Arguments, Call, Instrument, Side
from bayesparity.core.values import Array, Value
from bayesparity.errors import BayesParityError
from bayesparity.instruments.probes import DirectedRounding, PythonSolvers, full_digits, tight_solvers

Floats = NDArray[np.float64]
_NEAR, _FAR = 2.0**10, 2.0**20
"""How far inputs move, in ulps: enough to swamp a formula's own error, and yet too little to bend its response."""
_INPUT_ULPS = 4
_DIRECTIONS = 4
_LAST_BITS = 2.0**-48
LARGEST_AROUND = 1e6
"""A larger number nearby may have had no part in the value, so it can raise a doubt but excuses nothing more."""
_SPARE_SECONDS = 20


@dataclass(frozen=True, eq=False)
class Precision:
    """For each element of an answer, in the order of `flat`."""

    rounding: Floats
    """How far it moves when every operation rounds up, or down."""
    edge: NDArray[np.bool_]
    """Whether that is a tie or a threshold being crossed, since it stops on nearby inputs."""
    sensitivity: Floats
    """How far it moves with the last few bits of the inputs."""
    scale: float
    """The largest number among the inputs and outputs, and at least 1."""
    solvers: tuple[str, ...] = ()
    solved: Floats | None = None
    """Its value with those solvers tightened."""
    unrounded: Floats | None = None
    """Its value when printed in full."""


def flat(value: Value | None, like: Value) -> Floats:
    """The elements in one vector, after a place 0 that stands for none. NaN where `like` is text or another shape."""
    parts = [np.full(1, np.nan)]
    for path, _, leaf in leaves(like):
        own = leaf_at(value, path)
        usable = own is not None and own.data.shape == leaf.data.shape and not is_text(own)
        parts.append(own.data.ravel() if own and usable else np.full(leaf.data.size, np.nan))
    return np.concatenate(parts)


def with_places(value: Value) -> Value:
    """With each number's place in `flat` as its imaginary part, which follows it through any pairing."""
    start = 1

    def marked(_: Path, leaf: Array) -> Array:
        nonlocal start
        start += leaf.data.size
        if is_text(leaf):
            return leaf
        data = np.array(leaf.data, complex)
        data.imag = np.arange(start - data.size, start).reshape(data.shape)
        return dataclasses.replace(leaf, data=data)

    return map_leaves(value, marked)


class Probe:
    """Runs a side again. Nothing is started until it is asked, and what the runs warn of is not kept."""

    def __init__(self, side: Side, view: Callable[[Value], Value] = with_printed_numbers) -> None:
        """`view` puts an answer in the form in which it is compared."""
        self._side, self._view = side, view
        self._variants: dict[str, Side | None] = {}

    @functools.cached_property
    def _used(self) -> frozenset[str]:
        return self._side.describe().used

    def precision(self, args: Arguments, centre: Value, printed: bool = False) -> Precision:
        """Of `centre`, the view of the side's answer to `args`."""
        used, in_r = self._used, self._side.setup.target.language == "r"
        inputs = {name: value for name, value in {**self._side.setup.args, **args}.items() if name in used}
        values = flat(centre, centre)
        sizes = [np.abs(values[np.isfinite(values)]).max(initial=1.0)]
        _mapped(inputs, lambda array: sizes.append(np.abs(array[np.isfinite(array)]).max(initial=0.0)))
        rounding = self.rounding(args, centre, values)
        sensitivity, edge = np.zeros(values.shape), np.zeros(values.shape, bool)
        if _any(inputs, lambda array: bool(np.any(array % 1 > 0))):
            sensitivity = self._sensitivity(inputs, centre, values, apart=False)
            nearby = _moved(inputs, 0, _FAR, apart=False)
            if (rounding > 1e-12 * np.abs(values)).any():
                (there,) = self._values(self._run(None, [nearby]), centre)
                edge = (self.rounding(nearby, centre, there) < rounding / 1e6) & np.isfinite(there)
                # What cancellation leaves of a 0 can be exact there by luck.
                edge &= np.maximum(rounding, np.abs(values)) > _LAST_BITS * min(max(sizes), LARGEST_AROUND)
        # The sd of equal numbers is 0 however they round. Moving them apart can excuse only a speck beside such a 0.
        if (zero := np.abs(values) <= np.maximum(rounding, sensitivity)).any() and _any(inputs, lambda a: a.size > 1):
            sensitivity = np.maximum(sensitivity, zero * self._sensitivity(inputs, centre, values, apart=True))
        tight = self._run(tight_solvers(), [args]) if in_r else []
        solvers = tight[0].evidence["solvers"] if tight else ()
        unrounded = self._values(self._run(full_digits(), [args]), centre) if printed and in_r else []
        solved = self._values(tight, centre)[0] if solvers else None
        return Precision(rounding, edge, sensitivity, float(max(sizes)), solvers, solved, next(iter(unrounded), None))

    def rounding(self, args: Arguments, like: Value, values: Floats) -> Floats:
        answers = [answer for upward in (True, False) for answer in self._run(DirectedRounding(upward), [args])]
        return np.asarray(_finite(np.abs(np.array(self._values(answers, like)) - values)).max(axis=0))

    def solvers(self, args: Arguments) -> tuple[str, ...]:
        instrument = PythonSolvers() if self._side.setup.target.language == "python" else tight_solvers()
        return next((tuple(one.evidence[instrument.name]) for one in self._run(instrument, [args])), ())

    def _sensitivity(self, inputs: Arguments, like: Value, values: Floats, apart: bool) -> Floats:
        cases = [_moved(inputs, way, reach, apart) for way in range(_DIRECTIONS) for reach in (_NEAR, _FAR)]
        changes = np.abs(np.array(self._values(self._run(None, cases), like)) - values)
        if len(changes) < len(cases):
            return np.zeros(values.shape)
        near, far = changes[::2], changes[1::2]
        # A jump, or a formula's own error, does not grow with the move.
        smooth = np.where(far >= 100 * near, np.minimum(near / _NEAR, far / _FAR), 0.0)
        return np.asarray(_INPUT_ULPS * _finite(smooth).max(axis=0))

    def _values(self, answers: Sequence[Answer], like: Value) -> list[Floats]:
        return [flat(one.value and self._view(one.value), like) for one in answers] or [flat(None, like)]

    def _run(self, instrument: Instrument | None, cases: Sequence[Arguments]) -> list[Answer]:
        """Empty where the code cannot stand the probe, which is then not tried again."""
        key, setup = instrument.name if instrument else "", self._side.setup
        if key not in self._variants:
            # Rounding upwards can keep a loop from ever converging.
            calls = max(1, sum(one.number for one in self._side.asked()))
            timeout = min(setup.timeout, roughly(_SPARE_SECONDS + 50 * self._side.seconds / calls))
            changed = instrument and self._side.variant(instruments=(instrument,), timeout=timeout)
            self._variants[key] = changed or self._side
        side = self._variants[key]
        try:
            return list(side.run([Call(args=case, probe=True) for case in cases])) if side else []
        except BayesParityError:
            self._variants[key] = None
            return []


def _finite(numbers: Floats) -> Floats:
    return np.where(np.isfinite(numbers), numbers, 0.0)


def _any(inputs: Arguments, test: Callable[[Floats], bool]) -> bool:
    found: list[bool] = []
    _mapped(inputs, lambda array: found.append(test(array)))
    return any(found)


def _moved(inputs: Arguments, way: int, reach: float, apart: bool) -> Any:
    """Whole numbers stay and equal numbers move together, so codes and ties hold, unless they are moved `apart`."""

    def move(array: Floats) -> Floats | None:
        if apart and array.size > 1:
            steps = np.random.default_rng(way).uniform(-1, 1, array.shape)
            return array + reach * steps * _finite(np.spacing(np.where(array == 0, 1.0, array)))
        if not (fractional := array % 1 > 0).any():
            return None
        distinct, which = np.unique(array, return_inverse=True)
        steps = np.random.default_rng(way).uniform(-1, 1, distinct.size)[which].reshape(array.shape)
        return np.where(fractional, array + reach * steps * np.spacing(array), array)

    return _mapped(inputs, move)


def _mapped(value: Any, change: Callable[[Floats], Floats | None]) -> Any:
    """With each number or array of them changed, unless `change` gives None."""
    if isinstance(value, dict):
        return {key: _mapped(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_mapped(item, change) for item in value]
    if hasattr(value, "columns"):
        frame = value.copy()
        for column in value.select_dtypes("number"):
            frame[column] = _mapped(value[column].to_numpy(), change)
        return frame
    if not isinstance(value, int | float | np.ndarray) or np.asarray(value).dtype.kind not in "iuf":
        return value
    changed = change(np.asarray(value, float))
    return value if changed is None else changed if isinstance(value, np.ndarray) else float(changed)
