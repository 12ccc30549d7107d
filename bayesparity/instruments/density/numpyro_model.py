"""A NumPyro model function, evaluated on the scale of its own variables."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from numpyro import handlers, infer
from numpyro.distributions.transforms import biject_to
from numpyro.primitives import Messenger

from bayesparity.errors import SuiteError
from bayesparity.instruments.density.model import (
    OBSERVED,
    Evaluation,
    Floats,
    Model,
    Outline,
    Place,
    Points,
    Variable,
    count_of,
    first_outside,
    numbers,
    taken,
)

_BATCH = 64
"""Points are evaluated this many at a time, so that JAX compiles once."""
_QUICK = {"xla_backend_optimization_level": 0}
_MISSING = "_unobserved"
_WRAPPERS = (dist.ExpandedDistribution, dist.Independent)


class _Places(Messenger):  # type: ignore[misc]
    def __init__(self, caller: Callable[[], Place]) -> None:
        super().__init__()
        self.found: dict[str, Place] = {}
        self._caller = caller

    def process_message(self, message: dict[str, Any]) -> None:
        if message["type"] in ("sample", "deterministic"):
            self.found[message["name"]] = self._caller()


class NumPyro(Model):
    """A site with `obs_mask` is one variable here, as in JAGS, though NumPyro splits it in two."""

    def __init__(self, function: Callable[[], Any], caller: Callable[[], Place], data: Mapping[str, Floats]) -> None:
        self._function, self._data, self._mcmc = function, dict[str, Any](), dict[int, Any]()
        with (places := _Places(caller)):
            sites = self._shapes()
        self._sites = {name: site for name, site in sites.items() if site["type"] == "sample"}
        self._latent = [name for name, site in self._sites.items() if not site["is_observed"]]
        if not self._latent:
            raise SuiteError("The function returns no PyMC model, and as a NumPyro model it has no latent site.")
        self._wholes: dict[str, str] = {
            own: name for own in self._latent if (name := own.removesuffix(_MISSING)) + OBSERVED in sites
        }
        known = numbers({name: site["value"] for name, site in self._sites.items() if name not in self._latent})
        known = {name: values for name, values in known.items() if values.size}
        self._data = {
            name: data[name].reshape(known[name].shape).astype(sites[name]["value"].dtype)
            for name in data.keys() & known.keys()
        }
        variables = tuple(map(self._variable, self._latent))
        shapes = {name: site["value"].shape for name, site in sites.items() if site["type"] == "deterministic"}
        self._computed_names = [name for name in shapes if name not in self._wholes.values()]
        shapes |= {one.name: one.free.shape for one in variables}
        found = {self._term_name(name): place for name, place in places.found.items()}
        self.outline = Outline("NumPyro", variables, shapes, known, found)
        self._compiled = jax.jit(jax.vmap(self._at), compiler_options=_QUICK)

    def _shapes(self) -> dict[str, Any]:
        """The sites at a feasible point. Run as it stands, each operation would be compiled on its own."""
        sites: dict[str, Any] = {}

        def run() -> dict[str, Any]:
            model = handlers.substitute(handlers.seed(self._function, 0), substitute_fn=_feasible)
            sites.update(handlers.trace(model).get_trace())
            kept = {name: site for name, site in sites.items() if site["type"] in ("sample", "deterministic")}
            masks = {name: getattr(site.get("fn"), "_mask", True) for name, site in kept.items()}
            return {name: (jnp.asarray(site["value"]), masks[name]) for name, site in kept.items()}

        found = jax.jit(run, compiler_options=_QUICK)()
        return {
            name: site | {"value": np.asarray(found[name][0]), "mask": np.asarray(found[name][1])}
            for name, site in sites.items()
            if name in found
        }

    def _variable(self, own: str) -> Variable:
        site = self._sites[own]
        law, shape = site["fn"], site["value"].shape
        is_discrete, free = law.support.is_discrete, np.ones(shape, bool)
        if own in self._wholes and not law.event_shape:
            free = np.broadcast_to(site["mask"], shape).copy()
        is_whole = is_discrete or own in self._wholes
        dimension = int(free.sum() if is_whole else np.prod(biject_to(law.support).inverse_shape(shape)))
        base = _base(law)
        is_category = isinstance(base, dist.CategoricalProbs | dist.CategoricalLogits)
        is_proper = type(base).__module__.startswith("numpyro.") and not isinstance(
            base, dist.ImproperUniform | dist.MaskedDistribution
        )
        return Variable(
            self._term_name(own), free, dimension, is_discrete, is_category, is_proper and site["scale"] is None
        )

    def _term_name(self, name: str) -> str:
        return self._wholes.get(name, name)

    def _trace(self, values: Mapping[str, Any]) -> dict[str, Any]:
        model = handlers.substitute(handlers.seed(self._function, 0), {**values, **self._data})
        return dict(handlers.trace(model).get_trace())

    def _at(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any], Any]:
        sites, terms, least = self._trace(values), dict[str, Any](), jnp.zeros(())
        for name in self._sites:
            site = sites[name]
            elements = site["fn"].log_prob(site["value"]) * (1 if site["scale"] is None else site["scale"])
            total = jnp.sum(elements)
            if name in values:
                total += _jacobian_error(site["fn"].support, site["value"])
                # The sampler never leaves the support, so `log_prob` need not know of it.
                total = jnp.where(jnp.all(site["fn"].support(site["value"])), total, -jnp.inf)
            terms[self._term_name(name)] = total
            least = least if _cannot_saturate(site["fn"]) else jnp.minimum(least, jnp.min(elements, initial=0.0))
        return terms, {name: sites[name]["value"] for name in self._computed_names}, least

    def _own(self, points: Points) -> dict[str, Any]:
        """By NumPyro's own names and in its types."""
        own = {}
        for name in self._latent:
            feasible, variable = self._sites[name]["value"], self.outline.by_name[self._term_name(name)]
            values = np.where(variable.free, points[variable.name], feasible)
            own[name] = values.astype(feasible.dtype if variable.is_discrete else float)
        return own

    def _evaluate(self, points: Points, names: Collection[str]) -> Evaluation:
        count, own, parts = count_of(points), self._own(points), []
        for start in range(0, count, _BATCH):
            terms, values, least = self._compiled(taken(own, np.minimum(start + np.arange(_BATCH), count - 1)))
            parts.append((terms, {name: values[name] for name in names}, least))
        terms, values, least = jax.tree.map(lambda *some: np.concatenate(some, dtype=float)[:count], *parts)
        terms = {name: terms[name] for name in map(self._term_name, self._sites)}
        return Evaluation(terms, values, first_outside({name: terms[name] == -np.inf for name in points}, count), least)

    def _moved_within(self, variable: Variable, points: Points, steps: Floats) -> Floats:
        transform = biject_to(self._sites[variable.name]["fn"].support)
        coordinates = transform.inv(points[variable.name])
        return np.asarray(transform(coordinates + steps.reshape(coordinates.shape)))

    def _points(self, own: Mapping[str, Any]) -> Points:
        return {self._term_name(name): np.array(own[name], float) for name in self._latent}

    def draws(self, count: int, rng: np.random.Generator, start: Points | None = None) -> Points:
        if count not in self._mcmc:
            kernel = infer.NUTS(self._function)
            if any(one.is_discrete for one in self.outline.variables):
                kernel = infer.DiscreteHMCGibbs(kernel)
            self._mcmc[count] = infer.MCMC(kernel, num_warmup=max(300, count), num_samples=count, progress_bar=False)
        self._mcmc[count].run(jax.random.key(int(rng.integers(2**31))))
        return self._points(self._mcmc[count].get_samples())

    def guesses(self, count: int, rng: np.random.Generator) -> Points:
        """Around a feasible point. JAX takes seconds to compile the draws of a prior."""
        points = taken(
            self._points({name: self._sites[name]["value"][None] for name in self._latent}), np.zeros(count, int)
        )
        for variable in (one for one in self.outline.variables if not one.is_discrete):
            steps = rng.standard_normal((count, variable.dimension)) * np.linspace(0, 1, count)[:, None] ** 2
            if not variable.is_constrained:
                now = points[variable.name][:, variable.free].reshape(steps.shape)
                steps = np.where(now == 0, 10 * steps, now * np.expm1(3 * steps))
            points = self.moved(points, variable.name, steps)
        return points


def _feasible(site: Mapping[str, Any]) -> Any:
    if site["type"] != "sample" or site["is_observed"]:
        return None
    law = site["fn"]
    shape = law.shape(site["kwargs"].get("sample_shape") or ())
    if law.support.is_discrete:
        return jnp.broadcast_to(law.support.feasible_like(jnp.zeros(shape, int)), shape).astype(int)
    transform = biject_to(law.support)
    return transform(jnp.zeros(transform.inverse_shape(shape)))


def _jacobian_error(support: Any, value: Any) -> Any:
    """What a user's bijection states as its log Jacobian, less the true one. The sampler's density has that too."""
    if support.is_discrete or not _is_users(transform := biject_to(support)):
        return 0.0
    free = transform.inv(value)
    slopes = jax.jacfwd(transform)(free).reshape(jnp.size(value), jnp.size(free))
    # A constrained variable's density is that of its first elements.
    error = jnp.sum(transform.log_abs_det_jacobian(free, value)) - jnp.linalg.slogdet(slopes[: jnp.size(free)])[1]
    return jnp.where(jnp.isfinite(error), error, 0.0)


def _is_users(transform: Any) -> bool:
    inner = [*getattr(transform, "parts", ()), *filter(None, [getattr(transform, "base_transform", None)])]
    return not type(transform).__module__.startswith("numpyro.") or any(map(_is_users, inner))


def _base(law: Any) -> Any:
    return _base(law.base_dist) if isinstance(law, _WRAPPERS) else law


def _cannot_saturate(law: Any) -> bool:
    """Whether its log density is a formula in its parameters, with no probability that could round to 0 or 1."""
    kind = type(_base(law))
    return kind.__module__ == "numpyro.distributions.continuous" and "Beta" not in kind.__name__
