"""JAX, NumPyro and CmdStanPy: their seeds follow the run's, and what they compile serves every run.

PyMC needs nothing here. It seeds through NumPy, and PyTensor keeps what it compiles.
"""

import contextlib
import functools
import gc
import hashlib
import inspect
import operator
import sys
import tempfile
from pathlib import Path
from typing import Any

from bayesparity.languages.python.patches import when_imported
from bayesparity.languages.python.stand_ins import steering

_SEEDS = 2**31 - 1
_LEAST_COMPILE_SECONDS = 0.02
_MOST_MAPPINGS = 20_000


def intercept_samplers() -> None:
    when_imported("jax.random", _mix_keys)
    when_imported("jax", _keep_compiled_jax)
    when_imported("cmdstanpy.cmdstan_args", _mix_stan_seeds)
    when_imported("cmdstanpy.compilation", _keep_compiled_stan)


def _mixed(seed: Any) -> Any:
    """Anything but a whole number, such as a traced one, is left for the library to use or refuse."""
    try:
        own = operator.index(seed)
    except TypeError:
        return seed
    randomness = steering()
    return seed if randomness is None else randomness.own_seed(own, _SEEDS)


def _mix_keys(random: Any) -> None:
    def mixing(make: Any) -> Any:
        @functools.wraps(make)
        def make_key(seed: Any, **options: Any) -> Any:
            return make(_mixed(seed), **options)

        return make_key

    random.key, random.PRNGKey = mixing(random.key), mixing(random.PRNGKey)


def _mix_stan_seeds(arguments: Any) -> None:
    """After CmdStanPy has refused a bad seed. One that it chose itself is one of too few to keep runs apart."""
    validate = arguments.CmdStanArgs.validate

    def validate_then_mix(self: Any) -> None:
        given = self.seed
        validate(self)
        if given is not None:
            self.seed = list(map(_mixed, given)) if isinstance(given, list) else _mixed(given)
        elif randomness := steering():
            self.seed = randomness.own_seed(None, _SEEDS)

    arguments.CmdStanArgs.validate = validate_then_mix


def _store(name: str) -> Path:
    """A folder that outlasts the runs, though not the worker."""
    folder = Path(tempfile.gettempdir(), "compiled", name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _keep_compiled_jax(jax: Any) -> None:
    """Each run makes new functions, which JAX knows again only by the programs that they lower to."""
    if not jax.config.jax_compilation_cache_dir:
        jax.config.update("jax_compilation_cache_dir", str(_store("jax")))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def release_compiled(seconds: float) -> None:
    """After a call long enough to have compiled. JAX keeps every run's programs until Linux has no mappings left."""
    if seconds > _LEAST_COMPILE_SECONDS and (jax := sys.modules.get("jax")):
        with contextlib.suppress(OSError):
            if Path("/proc/self/maps").read_bytes().count(b"\n") > _MOST_MAPPINGS:
                jax.clear_caches()
                gc.collect()


def _keep_compiled_stan(compilation: Any) -> None:
    """CmdStanPy builds beside the program, where a run's files are undone, so it is given a copy that stays."""
    build = compilation.compile_stan_file

    @functools.wraps(build)
    def build_once(*args: Any, **options: Any) -> Any:
        given = inspect.signature(build).bind(*args, **options).arguments
        source = Path(given.pop("src"))
        text = source.read_bytes() if source.is_file() else b""
        # Other files may have changed since the last run.
        if not text or b"#include" in text or given.get("user_header"):
            return build(*args, **options)
        given.pop("force", None)
        copy = _store(hashlib.sha256(text + repr(given).encode()).hexdigest()[:16]) / source.name
        if not copy.exists():
            copy.write_bytes(text)
        return build(copy, **given)

    compilation.compile_stan_file = build_once
