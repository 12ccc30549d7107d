"""A Stan program, evaluated by its own compiled code."""

import enum
import json
import re
import struct
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.core.names import listing
from bayesparity.errors import SideError, SuiteError
from bayesparity.instruments.density import cmdstan
from bayesparity.instruments.density.model import (
    ANY,
    WHOLE,
    Evaluation,
    Floats,
    Model,
    Outline,
    Place,
    Points,
    Variable,
    count_of,
    generator,
)
from bayesparity.instruments.density.samplers import hamiltonian
from bayesparity.instruments.density.sources import ModelText

_HEAD = struct.Struct("=ii")
_Request = enum.IntEnum("_Request", "CONSTRUCT COORDINATES COLUMNS UNCONSTRAIN CONSTRAIN LOG_DENSITY GRADIENT", start=0)


class Stan(Model):
    def __init__(self, source: ModelText, data: Mapping[str, Floats], folder: Path, taken_at: Place | None) -> None:
        """`folder` holds the files that the program includes."""
        if (home := cmdstan.find_cmdstan()) is None:
            raise SideError(f"A Stan model's density needs CmdStan. {cmdstan.HOW_TO_INSTALL}")
        generated, about = cmdstan.translated(home, source.text, folder)
        if missing := [name for name in about["inputs"] if name not in data]:
            raise SuiteError(f"The Stan model needs {listing(missing)}. Give it in `args`, `r_args` or `data`.")
        if any(one["type"] != "real" for one in about["parameters"].values()) or not about["parameters"]:
            raise SuiteError("A density check needs a Stan model with parameters, none of them complex or a tuple.")
        self.version, self.included = cmdstan.version_of(home), list(about["included_files"])
        # It ends with the worker's process group.
        self._process = subprocess.Popen(
            [cmdstan.program(home, generated)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        given = {name: _for_json(data[name], one["dimensions"]) for name, one in about["inputs"].items()}
        if problem := self._ask(_Request.CONSTRUCT, json.dumps(given).encode())[1]:
            raise SideError(f"Stan refuses the data: {problem}")

        self._coordinates, self._columns = (
            _spans(self._ask(request)[0].decode()) for request in (_Request.COORDINATES, _Request.COLUMNS)
        )
        self._size, self._width = (sum(len(at) for at, _ in one.values()) for one in (self._coordinates, self._columns))
        shapes = {name: shape for name, (_, shape) in self._columns.items() if shape is not None}
        variables = tuple(
            Variable(name, np.ones(shapes[name], bool), len(at)) for name, (at, _) in self._coordinates.items()
        )
        self._parameters = [name for name in self._columns if name in about["parameters"]]
        known = {name: np.squeeze(data[name]) for name in given}
        places = source.places([*shapes, *known])
        shapes = {
            name: shape for name, shape in shapes.items() if name in self._coordinates or name not in self._parameters
        }
        if "_rng" in source.code:
            drawn = self._drawn(about["generated quantities"])
            shapes = {name: shape for name, shape in shapes.items() if name not in drawn}
        self.outline = Outline("Stan", variables, shapes, known, places, source.truncations(known), taken_at)

    def _drawn(self, names: Collection[str]) -> set[str]:
        """The generated quantities that are random, or that cannot be seen not to be."""
        coordinates = generator(0).uniform(-1, 1, (1, self._size)) * np.linspace(0, 2, 20)[:, None]
        first, *others = (self._constrained(coordinates, names, seed) for seed in range(1, 5))
        return {
            name
            for name, values in first.items()
            if np.isnan(values).all() or any(not np.array_equal(values, one[name], equal_nan=True) for one in others)
        }

    def _ask(self, request: _Request, message: bytes = b"") -> tuple[bytes, str]:
        """The reply, or else the text that Stan threw."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(_HEAD.pack(request, len(message)) + message)
        requests.flush()
        if len(head := replies.read(_HEAD.size)) < _HEAD.size:
            raise SideError(f"The compiled Stan model ended with status {self._process.wait()}.")
        has_thrown, length = _HEAD.unpack(head)
        reply = replies.read(length)
        return (b"", reply.decode(errors="replace")) if has_thrown else (reply, "")

    def _call(self, request: _Request, size: int, given: Floats) -> tuple[Floats, str]:
        """With NaN for the numbers that Stan does not give."""
        reply, problem = self._ask(request, given.astype(float).tobytes())
        result = np.full(size, np.nan)
        result[: len(reply) // result.itemsize] = np.frombuffer(reply)
        return result, problem

    def _unconstrained(self, points: Points, at: int) -> tuple[Floats, bool]:
        """With whether a variable is outside its bounds."""
        # A simplex of one element has no coordinates, and is 1.
        parts = [
            points[name][at].ravel("F") if name in points else np.ones(len(self._columns[name][0]))
            for name in self._parameters
        ]
        coordinates, problem = self._call(_Request.UNCONSTRAIN, self._size, np.concatenate(parts))
        return coordinates, bool(problem)

    def _constrained(self, coordinates: Floats, names: Collection[str], seed: int = 1) -> Points:
        """From one row of coordinates for each point."""
        seed *= any(name not in self._coordinates for name in names)
        rows = np.array([self._call(_Request.CONSTRAIN, self._width, np.append(one, seed))[0] for one in coordinates])
        return {
            name: np.moveaxis(rows[:, at].T.reshape((*(shape or ()), len(rows)), order="F"), -1, 0)
            for name, (at, shape) in self._columns.items()
            if name in names
        }

    def _evaluate(self, points: Points, names: Collection[str]) -> Evaluation:
        found = [self._unconstrained(points, at) for at in range(count_of(points))]
        coordinates = np.array([one for one, _ in found])
        is_inside = np.isfinite(coordinates).all(1)
        densities = np.full(len(found), -np.inf)
        densities[is_inside] = [self._call(_Request.LOG_DENSITY, 1, one)[0][0] for one in coordinates[is_inside]]
        values = self._constrained(coordinates, names) if names else {}
        for name in values:
            values[name][~is_inside] = np.nan
        return Evaluation({WHOLE: densities}, values, np.where([is_outside for _, is_outside in found], ANY, ""))

    def _moved_within(self, variable: Variable, points: Points, steps: Floats) -> Floats:
        coordinates = np.array([self._unconstrained(points, at)[0] for at in range(count_of(points))])
        coordinates[:, self._coordinates[variable.name][0]] += steps
        return self._constrained(coordinates, [variable.name])[variable.name]

    def _gradient(self, coordinates: Floats) -> tuple[float, Floats]:
        found = self._call(_Request.GRADIENT, self._size + 1, coordinates)[0]
        return (found[0], found[1:]) if np.isfinite(found).all() else (-np.inf, np.zeros(self._size))

    def draws(self, count: int, rng: np.random.Generator, start: Points | None = None) -> Points:
        starts = (
            [self._unconstrained(start, 0)[0]]
            if start
            else [rng.uniform(-r, r, self._size) for r in (0.1, 0.5, 2) * 30]
        )
        if (first := next((one for one in starts if np.isfinite(self._gradient(one)[0])), None)) is None:
            problem = self._call(_Request.GRADIENT, self._size + 1, starts[0])[1] or "its log density is not finite."
            raise SideError(f"Stan finds no point to start from: {problem}")
        return self._constrained(hamiltonian(self._gradient, first, count, rng), self._coordinates)


def _for_json(values: Floats, dimensions: int) -> Any:
    """R cannot tell a number from a vector of one, and a suite cannot tell an integer from a real."""
    if values.size == 1:
        values = values.reshape((1,) * dimensions)
    is_whole = np.isfinite(values).all() and not (values % 1).any() and (np.abs(values) < 2**31).all()
    return (values.astype(int) if is_whole else values).tolist()


def _spans(lines: str) -> dict[str, tuple[list[int], tuple[int, ...] | None]]:
    """Each variable's positions and shape, from names such as `beta.2.1`. A complex number or a tuple has no shape."""
    spans: dict[str, tuple[list[int], tuple[int, ...] | None]] = {}
    for at, line in enumerate(lines.split()):
        name, *index = re.split("[.:]", line)
        positions = spans.get(name, ([], ()))[0]
        positions.append(at)
        spans[name] = positions, tuple(map(int, index)) if ":" not in line and all(map(str.isdigit, index)) else None
    return spans
