"""A JAGS or BUGS model, evaluated by JAGS."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.core.values import Array, Record
from bayesparity.errors import SideError
from bayesparity.instruments.density.model import (
    OBSERVED,
    Evaluation,
    Flags,
    Floats,
    Indices,
    Model,
    Outline,
    Place,
    Points,
    Variable,
    count_of,
    first_outside,
    flat,
    taken,
)
from bayesparity.instruments.density.sources import ModelText, blanked

_DATA_BLOCK = re.compile(r"(?<![\w.])data\s*\{.*\}(?=\s*model\s*\{)", re.DOTALL)
_SIMPLEX, _SYMMETRIC = {"ddirch", "ddirich"}, {"dwish", "dscaled.wishart"}
_THIN = 4


class Jags(Model):
    def __init__(self, runtime: Any, source: ModelText, data: Any, inits: Any, taken_at: Place | None) -> None:
        """`data` and `inits` are as rjags takes them."""
        self._runtime, self._inits = runtime, inits
        self._helpers = runtime.evaluate(Path(__file__).with_name("jags.R").read_text(encoding="utf-8"))
        found = self._call("outline", text=source.text, data=data, inits=inits)
        state, self._data, traces = (_arrays(found[part]) for part in ("state", "data", "traces"))
        if not state:
            raise SideError("The JAGS model has no unknowns: every stochastic node is given in the data.")
        # What a data block makes is now data, and must not be made again.
        self._text = _DATA_BLOCK.sub(blanked, source.code)
        self._shapes = {name: trace.shape[:-1] for name, trace in traces.items()}
        shapes = {name: () if shape == (1,) else shape for name, shape in self._shapes.items()}
        self._free = {name: np.isfinite(values).reshape(shapes[name]) for name, values in state.items()}
        self._draws = {name: np.moveaxis(traces[name], -1, 0).reshape(-1, *shapes[name]) for name in state}
        nodes = self._nodes(taken(self._draws, [-1]))
        sampled = {node.partition("[")[0] for node in found["sampled"].data.tolist()}
        self._blocks = {
            name: (
                bool(kinds & _SIMPLEX),
                [_positions(node, self._free[name]) for node in nodes if self._terms[node] == name],
            )
            for name in state
            if (kinds := source.distributions(name)) & (_SIMPLEX | _SYMMETRIC)
        }
        variables = tuple(self._variable(name, name not in sampled) for name in state)
        shapes = {name: shape for name, shape in shapes.items() if name in state or name not in self._data}
        known = {name: values.squeeze() for name, values in self._data.items()}
        places = source.places([*shapes, *known])
        self.outline = Outline("JAGS", variables, shapes, known, places, source.truncations(known), taken_at)

    def _call(self, function: str, **arguments: Any) -> dict[str, Any]:
        code = f"helpers${function}({', '.join(arguments)})"
        found = self._runtime.from_r(self._runtime.evaluate(code, helpers=self._helpers, **arguments))
        if not isinstance(found, Record):
            problem = found.data.item().strip()
            advice = ". If it needs initial values, check a script that gives `jags.model` them, with kind density."
            raise SideError(f"JAGS cannot run the model: {problem}{advice * ('parent' in problem)}")
        return dict(zip(found.names, found.items, strict=True))

    def _variable(self, name: str, is_predicted: bool) -> Variable:
        free = self._free[name]
        if name in self._blocks:
            is_simplex, blocks = self._blocks[name]
            return Variable(name, free, sum(_dimension(one, is_simplex) for one in blocks), is_predicted=is_predicted)
        is_discrete = not (flat(self._draws[name])[:, free.ravel()] % 1).any()
        return Variable(name, free, int(free.sum()), is_discrete, is_predicted=is_predicted)

    def _run(self, points: Points, names: Collection[str]) -> dict[str, Any]:
        columns = {}
        for name, values in points.items():
            given = self._data[name].reshape(values.shape[1:]) if name in self._data else np.nan
            values = np.moveaxis(np.where(self._free[name], values, given), 0, -1)
            columns[name] = np.ma.masked_invalid(values.reshape(-1, count_of(points), order="F"))
        sizes = {name: int(np.prod(self._shapes[name])) for name in names}
        shapes = {name: self._shapes[name] for name in points}
        data, wanted = _for_r(self._data), list(names) or None
        return self._call(
            "evaluated", text=self._text, data=data, points=columns, shapes=shapes, names=wanted, sizes=sizes
        )

    def _nodes(self, point: Points) -> tuple[str, ...]:
        deviances = self._run(point, ())["deviances"]
        if deviances.data.dtype.kind != "f":
            raise SideError(f"JAGS cannot take the model's unknowns as data: {deviances.data.item().strip()}")
        self._terms = {node: self._term_of(node) for node in deviances.labels[0]}
        return tuple(deviances.labels[0])

    def _term_of(self, node: str) -> str:
        name = node.partition("[")[0]
        is_data = name in self._free and not self._free[name].flat[_positions(node, self._free[name]).flat[0]]
        return name + OBSERVED * is_data

    def _evaluate(self, points: Points, names: Collection[str]) -> Evaluation:
        count = count_of(points)
        found = self._run(points, names)
        terms = {name: np.full(count, np.nan) for name in self._terms.values()}
        if (deviances := found["deviances"]).data.dtype.kind == "f":
            owners = np.array([self._terms[node] for node in deviances.labels[0]])
            terms = {name: deviances.data[owners == name].sum(0) / -2 for name in terms}
        values = {
            name: np.moveaxis(columns.reshape((*self.outline.shapes[name], count), order="F"), -1, 0)
            for name, columns in _arrays(found["values"]).items()
        }
        return Evaluation(terms, values, first_outside({name: terms[name] == -np.inf for name in points}, count))

    def _moved_within(self, variable: Variable, points: Points, steps: Floats) -> Floats:
        is_simplex, blocks = self._blocks[variable.name]
        values, start = flat(points[variable.name]).copy(), 0
        for block in blocks:
            own = steps[:, start : (start := start + _dimension(block, is_simplex))]
            values[:, block] = (_moved_simplex if is_simplex else _moved_matrix)(values[:, block], own)
        return values.reshape(points[variable.name].shape)

    def draws(self, count: int, rng: np.random.Generator, start: Points | None = None) -> Points:
        inits = self._inits
        if start:
            inits = _for_r({name: np.where(self._free[name], start[name][0], np.nan) for name in start})
        arguments = {"seed": int(rng.integers(1, 2**31 - 1)), "names": list(self._free), "count": count, "thin": _THIN}
        found = self._call("chain", text=self._text, data=_for_r(self._data), inits=inits, **arguments)
        return {
            name: np.moveaxis(found[name].data, -1, 0).reshape(count, *self._free[name].shape) for name in self._free
        }


def _arrays(record: Record) -> dict[str, Floats]:
    return {name: item.data for name, item in zip(record.names, record.items, strict=True) if isinstance(item, Array)}


def _for_r(arrays: Mapping[str, Floats]) -> dict[str, Any]:
    """JAGS takes NA for what is not given, and not NaN."""
    return {name: np.ma.masked_where(np.isnan(values), values) for name, values in arrays.items()}


def _positions(node: str, array: Flags) -> Indices:
    """Of a node such as `p[2,1:3]` in its array."""
    ranges = [[int(end) for end in part.split(":")] for part in node.rstrip("]").partition("[")[2].split(",") if part]
    positions = np.atleast_1d(np.arange(array.size).reshape(array.shape))
    return positions[tuple(slice(ends[0] - 1, ends[-1]) for ends in ranges)].squeeze()


def _dimension(block: Indices, is_simplex: bool) -> int:
    return block.size - 1 if is_simplex else len(block) * (len(block) + 1) // 2


def _moved_simplex(values: Floats, steps: Floats) -> Floats:
    weights = values * np.exp(np.pad(steps, ((0, 0), (0, 1))))
    return np.asarray(weights / weights.sum(1, keepdims=True))


def _moved_matrix(values: Floats, steps: Floats) -> Floats:
    """A A' becomes A B B' A', where A is the Cholesky factor and B is triangular with a positive diagonal."""
    size = values.shape[-1]
    moved = np.full(values.shape, np.nan)
    for at, (matrix, step) in enumerate(zip(values, steps, strict=True)):
        factor = np.zeros((size, size))
        factor[np.tril_indices(size)] = step
        np.fill_diagonal(factor, np.exp(factor.diagonal()))
        try:
            root = np.linalg.cholesky(matrix) @ factor
        except np.linalg.LinAlgError:
            continue
        moved[at] = (root @ root.T + (root @ root.T).T) / 2
    return moved
