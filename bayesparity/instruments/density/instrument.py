"""The instrument that makes a side answer questions about its model, in place of running its code for each call."""

import contextlib
import functools
import io
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bayesparity.core.derived import Derivations
from bayesparity.core.side import Answer, Call, Description
from bayesparity.core.values import Array, Record
from bayesparity.errors import BayesParityError, SideError
from bayesparity.instruments.density import edits
from bayesparity.instruments.density.functions import LogPosterior
from bayesparity.instruments.density.model import Floats, Model, Place, flat, generator
from bayesparity.results import Edit

_DRAWS_A_RUN = 1000


class Density:
    """Its payload is a function of the worker's `Modelled`, and its evidence that function's result.

    Args:
        at, discrete: The suite's keys for a log-posterior function.
        derive: The quantities to add to the model.
        sampled: A call with no payload returns a chain of these quantities, under the names that they map to.
    """

    name = "density"

    def __init__(
        self, at: Mapping[str, Any], discrete: tuple[str, ...], derive: Derivations, sampled: Mapping[str, str]
    ) -> None:
        self.at, self.discrete, self.derive, self.sampled = at, discrete, derive, sampled

    def install(self, runtime: Any) -> None:
        runtime.front = Modelled(runtime, self)

    def start(self, runtime: Any, payload: Any) -> None:
        pass

    def stop(self, runtime: Any) -> None:
        pass


class Modelled:
    """Stands in front of a worker's runtime."""

    def __init__(self, runtime: Any, settings: Density) -> None:
        self._runtime, self._settings, self._seed = runtime, settings, runtime.setup.seed_of(0)
        self._finder: Any
        if runtime.setup.target.language == "r":
            from bayesparity.instruments.density.in_r import RModels

            self._finder = RModels(runtime)
        else:
            from bayesparity.instruments.density.in_python import PythonModels

            self._finder = PythonModels(runtime)

    def describe(self) -> Description:
        description: Description = self._finder.describe(self._runtime.describe())
        return description

    def call(self, call: Call, seed: int) -> Answer:
        question: Callable[[Modelled], Any] | None = call.payloads.get(Density.name)
        started = time.perf_counter()
        try:
            with np.errstate(all="ignore"), contextlib.redirect_stdout(io.StringIO()):
                value, evidence = (Record((), ()), question(self)) if question else (self._chain(seed), None)
        except BayesParityError:
            raise
        except Exception as error:
            label = self._runtime.setup.label
            raise SideError(f"{label}'s model cannot be evaluated: {type(error).__name__}: {error}") from error
        return Answer(value, None, question is None, (), {Density.name: evidence}, time.perf_counter() - started)

    @functools.cached_property
    def model(self) -> Model:
        return self._build({}, {})

    def _build(self, args: Mapping[str, Any], data: Mapping[str, Floats]) -> Model:
        runtime, settings = self._runtime, self._settings
        used = runtime.describe().used
        model: Model
        if start := {name: value for name, value in settings.at.items() if name in used}:
            given = {name: value for name, value in runtime.setup.args.items() if name in used}
            call = lambda point: runtime.call(Call(args={**args, **point}), self._seed)  # noqa: E731
            model = LogPosterior(runtime.setup.label, call, start, settings.discrete, given)
            if runtime.setup.target.language == "python":
                self._require_repeatable(functools.partial(call, model.near_start()))
        else:
            model = self._finder.model(self._seed, *((args, data) if args or data else ()))
        model.derive(settings.derive.expressions, settings.derive.own_names)
        return model

    def _require_repeatable(self, call: Callable[[], Answer]) -> None:
        """Our calls each get fresh copies of the arguments, and a sampler's would not."""
        runtime, once = self._runtime, self._runtime.invoke
        runtime.invoke = lambda code: Record(("", ""), (once(code), once(code)))
        try:
            both = call().value
        finally:
            runtime.invoke = once
        found = [one.data for one in both.items if isinstance(one, Array)] if isinstance(both, Record) else []
        if len(found) == 2 and not np.allclose(found[0], found[1], 1e-9, 0, equal_nan=True):
            raise SideError(
                f"{runtime.setup.label}'s log density is {found[0].item():.6g}, and {found[1].item():.6g} when it is "
                "called again with the same objects. It must not change an argument in place, as `y -= mu` does, keep "
                "state, or draw random numbers."
            )

    def trials(self, places: Mapping[str, Place], truncations: Mapping[str, tuple[float, float]]) -> list[edits.Trial]:
        """Edits to try on the statements at `places`."""
        texts: dict[str, str] = {}

        def read(file: str, text: str, statements: Any) -> Any:
            texts[file] = text
            return statements

        self._runtime.rewrite(read, True)
        return [one for file, text in texts.items() for one in edits.trials(file, text, places, truncations)]

    def rebuild(self, edit: Edit | None, args: Mapping[str, Any], data: Mapping[str, Floats]) -> bool:
        """Builds a Python side's model again, with one edit or with other data. False if that raises."""
        self._runtime.rewrite(functools.partial(edits.applied, edit), True)
        try:
            self.model = self._build(args, data)
        except BayesParityError:
            return False
        return True

    def simulates_data(self) -> bool:
        """Whether a Python side's data change with the seed."""
        first = self.model.outline.data
        self._seed += 1
        try:
            second = self._build({}, {}).outline.data
        finally:
            self._seed -= 1
        return any(not np.array_equal(first[name], second.get(name, ()), equal_nan=True) for name in first)

    def _chain(self, seed: int) -> Record:
        names = self._settings.sampled
        values = self.model.quantities(self.model.draws(_DRAWS_A_RUN, generator(seed)), names)
        arrays = [flat(values[name]) for name in names]
        items = (
            Array(one[:, 0], axes=("draw",)) if one.shape[1] == 1 else Array(one, axes=("draw", "variable"))
            for one in arrays
        )
        return Record(tuple(names.values()), tuple(items))
