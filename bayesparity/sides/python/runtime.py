"""Python inside a worker process: loads one target and answers calls."""

import gc
import importlib
import os
import platform
import sys
import time
import types
import warnings
from pathlib import Path
from typing import Any

from bayesparity.errors import SideError, SuiteError
from bayesparity.results import Note, Source
from bayesparity.sides.base import Answer, Call, Description, Setup
from bayesparity.sides.python import seeds
from bayesparity.sides.python.arguments import Parameters, fresh
from bayesparity.sides.python.convert import to_value
from bayesparity.sides.python.userfiles import UserFiles

WORTH_PRELOADING = ("scipy.stats", "scipy.special", "scipy.linalg", "pandas", "numba", "mpmath")


def prepare() -> None:
    seeds.intercept()
    os.register_at_fork(before=gc.freeze)


class PythonRuntime:
    def __init__(self, setup: Setup, scratch: Path) -> None:
        self.setup, target = setup, setup.target
        self._notes: dict[Note, None] = {}
        self.files = UserFiles(target, setup.label, scratch)
        self.randomness = seeds.Randomness(self.files, self._notes.setdefault)
        sys.dont_write_bytecode = True
        sys.path[:0] = [str(target.path.parent if target.path else target.folder), str(target.folder)]
        warnings.showwarning = lambda message, *_: self._notes.setdefault(self.files.note("warning", str(message)))  # type: ignore[assignment]
        if setup.instrument:
            setup.instrument.install(self)
        self.randomness.start(setup.seed_of(-1))
        function: Any = target.callable
        try:
            if target.path:
                function = sys.modules[target.path.stem] = types.ModuleType(target.path.stem)
                function.__file__ = str(target.path)
                exec(compile(target.path.read_bytes(), target.path, "exec"), vars(function))
            elif target.module:
                function = importlib.import_module(target.module)
        except BaseException as error:
            raise SideError(f"{setup.label} could not be loaded: {self.files.explain(error)}") from error
        for name in target.function.split(".") if target.function else ():
            if not hasattr(function, name):
                raise SuiteError(f"There is no function `{target.function}`.")
            function = getattr(function, name)
        self._function = function
        self._parameters = Parameters(function, target.function or "function", [*setup.args, *setup.varying])
        self.randomness.adopt_strays()

    def call(self, call: Call, seed: int) -> Answer:
        self._notes.clear()
        self.randomness.start(seed)
        given = {**self.setup.args, **call.args}
        values = {own: fresh(given[name]) for name, own in self._parameters.names.items() if name in given}
        self.rng = self.randomness.rng() if "rng" in self._parameters.supplied else None
        self.randomness.given_seed = seed
        instrument, value, problem = self.setup.instrument, None, None
        if instrument:
            instrument.start(self, call.payload)
        for name in self._parameters.supplied:
            values[name] = self.rng if name == "rng" else seed
        started = time.perf_counter()
        try:
            value = to_value(self._parameters.call(self._function, values))
        except BaseException as error:
            problem = self.files.explain(error)
        seconds = time.perf_counter() - started
        evidence = instrument.stop(self) if instrument else None
        return Answer(value, problem, self.randomness.drew(), tuple(self._notes), evidence, seconds)

    def describe(self) -> Description:
        names = self._parameters.names
        source = Source(
            self.setup.label,
            self.setup.target.function or "",
            "live",
            self.files.hashes(),
            {"Python": platform.python_version()},
        )
        return Description(source, frozenset(names), {name: own for name, own in names.items() if name != own})


load = PythonRuntime
