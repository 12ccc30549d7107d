"""Finding the model of a Python side: one that the code returns, is, samples or leaves in a variable."""

import dataclasses
import sys
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from bayesparity.core.side import Call, Description
from bayesparity.core.values import Record, Value
from bayesparity.errors import BayesParityError, SideError, SuiteError
from bayesparity.instruments.density.model import Floats, Model, Place
from bayesparity.languages.python.patches import when_imported

Builder = Callable[[Mapping[str, Floats]], Model]
"""Given data to put in place of the model's own."""

_PYMC_FITS = {
    "pymc": ("sample", "sample_smc", "fit", "find_MAP"),
    "pymc.sampling": ("sample",),
    "pymc.sampling.mcmc": ("sample",),
    "pymc.sampling.jax": ("sample_numpyro_nuts", "sample_blackjax_nuts"),
    "nutpie": ("compile_pymc_model",),
}


def use_double_precision() -> None:
    when_imported("jax", lambda jax: jax.config.update("jax_enable_x64", True))
    when_imported("jax.scipy.special", _with_accurate_betaln)
    # PyTensor holds 10 and 0.5 in 8 and 32 bits, and their logs and roots in single precision.
    when_imported("pytensor", lambda pytensor: setattr(pytensor.config, "cast_policy", "numpy+floatX"))


def _with_accurate_betaln(special: Any) -> None:
    """JAX's is good to 1e-6 only, which over many observations looks like another model."""
    special.betaln = lambda a, b: special.gammaln(a * 1.0) + special.gammaln(b * 1.0) - special.gammaln(a + b * 1.0)


class PythonModels:
    def __init__(self, runtime: Any) -> None:
        self._runtime = runtime
        self._is_armed = False
        self._found: Builder | None = None
        self._taken_at: Place | None = None
        self._places: dict[str, Place] = {}
        self._built: list[Any] = []
        use_double_precision()
        for module, names in _PYMC_FITS.items():
            when_imported(module, lambda module, names=names: self._intercept_pymc(module, names))  # type: ignore[misc]
        when_imported("pymc", self._watch_pymc)
        when_imported("numpyro", self._intercept_numpyro)

    def _intercept_pymc(self, module: Any, names: tuple[str, ...]) -> None:
        def intercepted(original: Callable[..., Any]) -> Callable[..., Any]:
            def fit(*args: Any, **options: Any) -> Any:
                if not self._is_armed:
                    return original(*args, **options)
                pymc = sys.modules["pymc"]
                given = next((one for one in args if isinstance(one, pymc.Model)), options.get("model"))
                self._take(self._pymc(pymc.modelcontext(given)))

            return fit

        for name in (name for name in names if hasattr(module, name)):
            setattr(module, name, intercepted(getattr(module, name)))

    def _watch_pymc(self, pymc: Any) -> None:
        original = pymc.Model.add_named_variable

        def add_named_variable(model: Any, variable: Any, *args: Any, **options: Any) -> Any:
            if self._is_armed and (place := self._runtime.files.caller())[0]:
                self._places[variable.name] = place
                self._built += [] if any(model.root is one for one in self._built) else [model.root]
            return original(model, variable, *args, **options)

        pymc.Model.add_named_variable = add_named_variable

    def _intercept_numpyro(self, numpyro: Any) -> None:
        original = numpyro.infer.MCMC.run

        def run(mcmc: Any, rng_key: Any, *args: Any, **options: Any) -> Any:
            if not self._is_armed:
                return original(mcmc, rng_key, *args, **options)
            if (function := getattr(mcmc.sampler, "model", None)) is None:
                raise SuiteError("NumPyro's sampler has a potential and no model. Name that function, and give `at`.")
            given = {name: value for name, value in options.items() if name not in ("extra_fields", "init_params")}
            self._take(self._numpyro(lambda: function(*args, **given)))

        numpyro.infer.MCMC.run = run

    def _take(self, builder: Builder) -> NoReturn:
        self._found, self._taken_at = builder, self._runtime.files.caller()
        raise SystemExit(0)

    def _pymc(self, model: Any) -> Builder:
        from bayesparity.instruments.density.pymc_model import PyMC

        return lambda data: PyMC(model, self._places, data)

    def _numpyro(self, function: Callable[[], Any]) -> Builder:
        from bayesparity.instruments.density.numpyro_model import NumPyro

        return lambda data: NumPyro(function, self._runtime.files.caller, data)

    def _invoke(self, code: Callable[[], Any]) -> Value:
        """A NumPyro model shows itself by drawing with no key, or by returning nothing."""
        target = self._runtime.setup.target
        may_be_model = bool(target.function or target.callable or target.code)
        self._built = []
        try:
            result = code()
        except Exception as error:
            from_numpyro = "numpyro" in sys.modules and _was_raised_by(error, "numpyro")
            if not (may_be_model and from_numpyro):
                raise
            self._found = self._numpyro(code)
        else:
            pymc = sys.modules.get("pymc")
            if pymc and isinstance(result, pymc.Model):
                self._found = self._pymc(result)
            elif len(self._built) == 1:
                self._found = self._found or self._pymc(self._built[-1])
            elif may_be_model and "numpyro" in sys.modules and (result is None or callable(result)):
                self._found = self._found or self._numpyro(result or code)
        return Record((), ())

    def describe(self, description: Description) -> Description:
        """Nothing is sampled, so how the code is seeded does not matter."""
        return dataclasses.replace(description, notes=tuple(one for one in description.notes if one.kind != "seed"))

    def model(
        self, seed: int, args: Mapping[str, Any] | None = None, data: Mapping[str, Floats] | None = None
    ) -> Model:
        """`args` replace the code's arguments, and `data` the model's observed values."""
        runtime, label = self._runtime, self._runtime.setup.label
        self._found = self._taken_at = None
        runtime.invoke, self._is_armed = self._invoke, True
        try:
            problem = runtime.call(Call(args=args or {}), seed).error
        except BayesParityError:
            if self._found is None:
                raise
            problem = None
        finally:
            self._is_armed = False
        if self._found is None:
            if problem:
                raise SideError(f"{label} raised: {problem}")
            if len(self._built) > 1:
                raise SuiteError(f"{label} builds several PyMC models and samples none. Name one in `python_code`.")
            raise SuiteError(f"{label} built no PyMC or NumPyro model. For a log-density function, give `at`.")
        try:
            model = self._found(data or {})
        except BayesParityError:
            raise
        except Exception as error:
            raise SideError(f"{label}'s model cannot be evaluated: {runtime.files.explain(error)}") from error
        model.outline = dataclasses.replace(model.outline, taken_at=self._taken_at)
        return model


def _was_raised_by(error: BaseException, package: str) -> bool:
    trace = error.__traceback__
    while trace and not trace.tb_frame.f_globals.get("__name__", "").startswith(f"{package}."):
        trace = trace.tb_next
    return trace is not None
