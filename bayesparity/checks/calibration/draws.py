"""Reading a fit's result. The simulated truth gives each parameter's shape, so the other axes are chains and draws."""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from bayesparity.align.compare import for_output
from bayesparity.align.outputs import pair_outputs
from bayesparity.align.trees import is_list
from bayesparity.checks.calibration.cases import Shapes
from bayesparity.core.check import Matching
from bayesparity.core.values import Array, Law, Record, Value
from bayesparity.errors import SideError, SuiteError
from bayesparity.inputs.feedback import by_name, by_position, listed
from bayesparity.stats.ranks import Floats


def outputs_of(
    value: Value, shapes: Shapes, matching: Matching, label: str, spare: list[str] | None = None
) -> dict[str, Value]:
    """The parameters among a fit's named outputs. One that comes as columns `beta[1]`, `beta[2]` is a frame of them.

    The names of the other outputs are added to `spare`.
    """
    if spare is None and isinstance(value, Record) and not matching.rename and set(shapes) <= set(value.names):
        return by_name(value)
    owners = [name for name, shape in shapes.items() for _ in range(math.prod(shape))]
    numbers = (np.arange(math.prod(shape)).reshape(shape) + owners.index(name) for name, shape in shapes.items())
    numbered = Record(tuple(shapes), tuple(Array(one.astype(float)) for one in numbers))
    parts: dict[str, dict[int, Value]] = {}
    matching = dataclasses.replace(matching, ignore=())
    for pair in pair_outputs(numbered, value, matching, ("`simulate`", label), [] if spare is None else spare):
        first = int(pair.reference.data.flat[0])
        parts.setdefault(owners[first], {})[first] = pair.port
    ordered = {name: tuple(found[at] for at in sorted(found)) for name, found in parts.items()}
    return {name: Record(("",) * len(one), one, ()) if len(one) > 1 else one[0] for name, one in ordered.items()}


def has_names(value: Value) -> bool:
    first = value.items[0] if isinstance(value, Record) and is_list(value) and value.items else value
    return any(getattr(first, "names", ())) or any(getattr(first, "labels", ()))


def sampled(value: Value, rng: np.random.Generator) -> Value:
    """With draws in place of each exact distribution."""
    if isinstance(value, Law):
        return Array(rng.choice(value.quantiles, len(value.quantiles)), axes=("draw",))
    if not (isinstance(value, Record) and holds_laws(value)):
        return value
    items = tuple(sampled(item, rng) for item in value.items)
    if is_list(value) and all(isinstance(item, Law) for item in value.items):
        return Array(np.array([item.data for item in items if isinstance(item, Array)]), axes=("variable", "draw"))
    return dataclasses.replace(value, items=items)


@dataclass(frozen=True)
class Reader:
    label: str
    shapes: Shapes
    matching: Matching
    named: bool
    vectorised: bool

    def read(self, value: Value, rng: np.random.Generator) -> Floats:
        """Shaped (replicates, elements, chains, draws)."""
        outputs = self.outputs(value := sampled(value, rng))
        if outputs is None:
            size = sum(int(np.prod(shape)) for shape in self.shapes.values())
            blocks = {"": self._block(", ".join(self.shapes), value, (size,))}
        else:
            blocks = {name: self._block(name, outputs[name], shape) for name, shape in self.shapes.items()}
        for name, block in blocks.items():
            if not np.isfinite(block).all():
                raise SideError(f"{self.label} returned NA, NaN or infinite draws{f' of `{name}`' if name else ''}.")
        if len({block.shape[2:] for block in blocks.values()}) > 1:
            counts = ", ".join(f"{block[0, 0].size:,} of `{name}`" for name, block in blocks.items())
            raise SuiteError(f"{self.label} must return as many draws of each parameter, but returned {counts}.")
        return np.concatenate(list(blocks.values()), axis=1)

    def outputs(self, value: Value) -> dict[str, Value] | None:
        """By parameter, or None where one unnamed matrix holds them all."""
        if self.named:
            outputs = outputs_of(value, self.shapes, self.matching, self.label)
        elif len(self.shapes) == 1:
            outputs = dict.fromkeys(self.shapes, value)
        elif isinstance(value, Array):
            return None
        else:
            outputs = by_position(value, self.shapes)
        if missing := [name for name in self.shapes if name not in outputs]:
            raise SuiteError(f"{self.label} returned no draws of {listed(missing)}. Return each by its name.")
        return outputs

    def _block(self, name: str, value: Value, shape: tuple[int, ...]) -> Floats:
        size = int(np.prod(shape))
        draw_axis = for_output(self.matching.draw_axis, name, None)
        if isinstance(value, Record) and value.items:
            arrays = [item.data for item in value.items if isinstance(item, Array)]
            is_elements = value.rows is not None or not arrays
            if is_elements and len(value.items) == size:
                return np.concatenate([self._block(name, item, ()) for item in value.items], axis=1)
            if not is_elements and len(arrays) == len(value.items) and len({array.shape for array in arrays}) == 1:
                value = Array(np.stack(arrays, axis=int(self.vectorised)))
        if not isinstance(value, Array) or value.data.dtype.kind != "f":
            raise SuiteError(f"`{name}` from {self.label} cannot be read as draws of {size} number(s).")
        data = value.data if self.vectorised else value.data[None]
        if "draw" in value.axes and not self.vectorised:
            order = sorted(range(len(value.axes)), key=lambda at: ("variable", "chain", "draw").index(value.axes[at]))
            data = value.data.transpose(order)
            chains = data.shape[-2] if "chain" in value.axes else 1
            if data.size != size * chains * data.shape[-1]:
                raise self._misshapen(name, value.data.shape, shape)
            block = data.reshape(1, size, chains, -1)
        else:
            block = self._by_shape(name, data, tuple(length for length in shape if length > 1), draw_axis)
        burn_in = for_output(self.matching.burn_in, name, 0)
        if burn_in >= block.shape[-1]:
            raise SuiteError(f"No draws of `{name}` from {self.label} are left after a `burn_in` of {burn_in:,}.")
        return block[..., burn_in:]

    def _by_shape(self, name: str, data: Floats, shape: tuple[int, ...], draw_axis: int | None) -> Floats:
        """The parameter's axes come last or first. Of two more, the longer holds the draws and the other the chains."""
        lengths = data.shape[1:]
        axes = [axis for axis, length in enumerate(lengths) if length != 1]
        readings = []
        for own in dict.fromkeys((tuple(axes[len(axes) - len(shape) :]), tuple(axes[: len(shape)]))):
            rest = sorted((axis for axis in axes if axis not in own), key=lengths.__getitem__)
            if tuple(lengths[axis] for axis in own) == shape and 1 <= len(rest) <= 2:
                if draw_axis is not None:
                    rest.sort(key=lambda axis: axis == draw_axis % len(lengths))
                if draw_axis is None or rest[-1] == draw_axis % len(lengths):
                    readings.append([*own, *rest])
        if not readings:
            raise self._misshapen(name, lengths, shape)
        if len(readings) > 1 and draw_axis is None:
            raise SuiteError(f"`{name}` from {self.label} has shape {lengths}: say which axis is draws in `draw_axis`.")
        order = [*(axis for axis in range(len(lengths)) if axis not in axes), *readings[0]]
        ordered = data.transpose(0, *(axis + 1 for axis in order))
        return ordered.reshape(len(data), int(np.prod(shape)), -1, ordered.shape[-1])

    def _misshapen(self, name: str, found: tuple[int, ...], shape: tuple[int, ...]) -> SuiteError:
        if math.prod(found) == math.prod(shape):
            return SuiteError(f"{self.label} returns one value of `{name}`. Calibration needs its posterior draws.")
        truth = f"has shape {shape}" if shape else "is one number"
        return SuiteError(f"`{name}` from {self.label} has shape {found} in a replicate, but the parameter {truth}.")


def holds_laws(value: Value) -> bool:
    return isinstance(value, Law) or (isinstance(value, Record) and any(map(holds_laws, value.items)))
