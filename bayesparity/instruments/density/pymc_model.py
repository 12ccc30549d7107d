"""A PyMC model, evaluated on the scale of its own variables."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.initial_point import make_initial_point_fn
from pymc.logprob.basic import transformed_conditional_logp
from pymc.logprob.utils import replace_rvs_by_values
from pytensor.compile.mode import Mode
from pytensor.gradient import grad, jacobian
from pytensor.graph.replace import graph_replace

from bayesparity.errors import SuiteError
from bayesparity.instruments.density.jacobians import independent_rows
from bayesparity.instruments.density.model import (
    Evaluation,
    Floats,
    Model,
    Outline,
    Place,
    Points,
    Variable,
    count_of,
    first_outside,
    flat,
    numbers,
    taken,
)

# Compiling to C takes longer than a few thousand evaluations in Python.
_MODE = Mode(linker="py", optimizer="fast_compile")
_MISSING = "_unobserved"
_FAILURES = (ArithmeticError, ValueError, IndexError, AssertionError)


class PyMC(Model):
    """An array with missing values is one variable here, as in JAGS, though PyMC splits it in two."""

    def __init__(self, model: Any, places: Mapping[str, Place], data: Mapping[str, Floats]) -> None:
        if not model.free_RVs:
            raise SuiteError("The PyMC model has no free variables.")
        self._model, self._functions = model, dict[Any, Any]()
        self._inputs = {rv: rv.type(rv.name) for rv in model.free_RVs}
        self._own_start = self._initial_point()
        shapes = {rv.name: self._own_start[rv.name].shape[1:] for rv in model.free_RVs}
        observed = {rv: model.rvs_to_values[rv] for rv in model.observed_RVs}
        known = numbers(
            {one.name: one.get_value() if hasattr(one, "get_value") else one.data for one in model.data_vars}
            | {rv.name: value.eval(mode=_MODE) for rv, value in observed.items()}
        )
        for name, values in ((name, values) for name, values in data.items() if name in known):
            values = values.reshape(known[name].shape)
            if model[name] in observed:
                observed[model[name]] = pt.as_tensor(values.astype(model[name].dtype))
            else:
                model[name].set_value(values.astype(model[name].dtype))
        self._values = self._inputs | observed
        self._names = {one.name: one for one in model.deterministics}
        self._wholes: dict[str, str] = {
            rv.name: whole for rv in model.free_RVs if (whole := rv.name.removesuffix(_MISSING)) in self._names
        }
        self._free: dict[str, Any] = {}
        computed = self._run(self._graphs(self._names), self._own_start, tuple(self._names))
        shapes |= {name: values.shape[1:] for name, values in zip(self._names, computed, strict=True)}
        variables = tuple(map(self._variable, model.free_RVs))
        shapes = {name: shape for name, shape in shapes.items() if name not in self._wholes}
        places = {self._term_name(name): place for name, place in places.items()}
        self.outline = Outline("PyMC", variables, shapes, known, places)

    def _transform(self, rv: Any) -> Any:
        return self._model.rvs_to_transforms[rv]

    def _initial_point(self) -> Points:
        with pytensor.config.change_flags(mode=_MODE):
            start = make_initial_point_fn(model=self._model, return_transformed=False)(0)
        return {name: np.asarray(value, float)[None] for name, value in start.items()}

    def _with_values(self, graphs: list[Any]) -> list[Any]:
        return list(replace_rvs_by_values(graphs, rvs_to_values=self._values))

    def _graphs(self, names: Collection[str]) -> Callable[[], list[Any]]:
        return lambda: self._with_values([self._names[name] for name in names])

    def _compiled(self, graphs: Callable[[], list[Any]], key: Any, *more: Any) -> Any:
        if key not in self._functions:
            inputs = [*self._inputs.values(), *more]
            self._functions[key] = pm.compile(inputs, graphs(), mode=_MODE, on_unused_input="ignore")
            self._functions[key].trust_input = True
        return self._functions[key]

    def _run(self, graphs: Callable[[], list[Any]], points: Points, key: Any, *more: Floats) -> list[Floats]:
        """Each graph's values at each point, or NaN where they raise. The points go by PyMC's own names."""
        function = self._compiled(graphs, key)
        columns = [points[rv.name].astype(rv.dtype) for rv in self._inputs] + list(more)
        rows: list[Any] = []
        for at in range(count_of(points)):
            try:
                rows.append([np.array(one, float) for one in function(*(np.array(one[at]) for one in columns))])
            except _FAILURES:
                rows.append(None)
        if (example := next((row for row in rows if row is not None), None)) is None:
            example = function(
                *(self._own_start[rv.name][0].astype(rv.dtype) for rv in self._inputs), *(one[0] for one in more)
            )
        failed = [np.full(np.shape(one), np.nan) for one in example]
        return [np.array(column) for column in zip(*(failed if row is None else row for row in rows), strict=True)]

    def _variable(self, rv: Any) -> Variable:
        start, name = self._own_start[rv.name], self._wholes.get(rv.name, rv.name)
        free, dimension = np.ones(start.shape[1:], bool), start.size
        if rv.name in self._wholes:
            other = self._own_start | {rv.name: start + 1}
            before, after = (self._run(self._graphs([name]), one, (name,))[0][0] for one in (self._own_start, other))
            free = self._free[name] = before != after
            self._free[rv.name] = before
        elif (transform := self._transform(rv)) is not None:
            graphs = lambda: self._with_values([transform.forward(rv, *rv.owner.inputs)])  # noqa: E731
            dimension = self._run(graphs, self._own_start, ("forward", name))[0].size
        op = rv.owner.op
        is_category = isinstance(op, pm.Categorical) or "Categorical" in type(op).__name__
        is_plain = type(op).__module__.startswith(
            ("pytensor.", "pymc.distributions.continuous", "pymc.distributions.discrete")
        )
        is_bounded = self._model.rvs_to_transforms[rv] is not None and not _has_default_transform(
            rv, self._transform(rv)
        )
        is_predicted = is_plain and not is_bounded and "Flat" not in type(op).__name__
        return Variable(name, free, dimension, rv.dtype.startswith(("int", "uint")), is_category, is_predicted)

    def _term_name(self, name: str) -> str:
        return self._wholes.get(name, name)

    def _split(self, points: Points) -> Points:
        """By PyMC's own names."""
        parts = {own: points[name][:, self._free[name]] for own, name in self._wholes.items()}
        return points | {own: part.reshape(-1, *self._own_start[own].shape[1:]) for own, part in parts.items()}

    def _joined(self, own: Points) -> Points:
        points = {name: values for name, values in own.items() if name not in self._wholes}
        for part, name in self._wholes.items():
            points[name] = np.repeat(self._free[part][None], count_of(own), axis=0)
            points[name][:, self._free[name]] = flat(own[part])
        return points

    def _densities(self) -> list[Any]:
        """Each term, the least element of those that can saturate, and whether each variable is in its support."""
        model = self._model
        terms = transformed_conditional_logp(model.basic_RVs, rvs_to_values=self._values, rvs_to_transforms={})
        terms += self._with_values(list(model.potentials))
        is_plain = [_cannot_saturate(rv) for rv in model.basic_RVs] + [False] * len(model.potentials)
        elements = [pt.flatten(term) for term, plain in zip(terms, is_plain, strict=True) if not plain]
        inside = list(map(self._is_inside, model.free_RVs))
        return [
            *(term.sum() for term in terms),
            pt.concatenate([pt.zeros(1), *elements]).min(),
            *self._with_values(inside),
        ]

    def _is_inside(self, rv: Any) -> Any:
        """A transform is also a constraint, as `ordered` is."""
        if (transform := self._transform(rv)) is None or not self._own_start[rv.name].size:
            return pt.as_tensor(np.array(True))
        again = transform.backward(transform.forward(rv, *rv.owner.inputs), *rv.owner.inputs)
        # An infinity is overflow on the way, in a transform whose range has no end there.
        return pt.all((abs(again - rv) <= 1e-6 * (1 + abs(rv).max())) | (pt.isinf(again) & (again * rv > 0)))

    def _jacobian_error(self, rv: Any) -> list[Any]:
        """What a transform's `log_jac_det` has more than its derivatives give. The sampler's density has that too."""
        transform, (parameters, value) = self._transform(rv), (self._with_values(rv.owner.inputs), self._inputs[rv])
        own, free = transform.forward(value, *parameters), pt.dvector()
        coordinates = free.reshape(own.shape, ndim=own.ndim)
        values = pt.flatten(transform.backward(coordinates, *parameters))
        slopes = jacobian(values, free)
        # Off the start, at which a slope may be 0 by chance.
        near = lambda: [graph_replace(slopes, {free: pt.flatten(own) + 0.1})]  # noqa: E731
        example = self._run(near, self._own_start, ("slopes", rv.name))[0][0]
        if len(example) == example.shape[1] and np.array_equal(example, np.diag(example.diagonal())):
            true = pt.log(abs(grad(values.sum(), free))).sum()
        else:
            true = pt.linalg.slogdet(slopes[independent_rows(example)])[1]
        error = pt.sum(transform.log_jac_det(coordinates, *parameters)) - true
        return [graph_replace(error, {free: pt.flatten(own)})]

    def _evaluate(self, points: Points, names: Collection[str]) -> Evaluation:
        model, found = self._model, iter(self._run(self._densities, self._split(points), "densities"))
        terms = {self._term_name(one.name): next(found) for one in (*model.basic_RVs, *model.potentials)}
        least = next(found)
        for rv in model.free_RVs:
            terms[self._term_name(rv.name)][next(found) == 0] = -np.inf
            if _is_users(self._transform(rv)):
                (error,) = self._run(partial(self._jacobian_error, rv), self._split(points), ("jacobian", rv.name))
                terms[self._term_name(rv.name)] += np.nan_to_num(error, posinf=0, neginf=0)
        outside = first_outside({name: terms[name] == -np.inf for name in points}, count_of(points))
        return Evaluation(terms, self._quantities(points, names) if names else {}, outside, least)

    def _quantities(self, points: Points, names: Collection[str]) -> Points:
        return dict(zip(names, self._run(self._graphs(names), self._split(points), tuple(names)), strict=True))

    def _moved_within(self, variable: Variable, points: Points, steps: Floats) -> Floats:
        rv, step = self._model[variable.name], pt.dvector()
        transform = self._transform(rv)

        def graphs() -> list[Any]:
            coordinates = transform.forward(rv, *rv.owner.inputs)
            return self._with_values(
                [transform.backward(coordinates + step.reshape(coordinates.shape), *rv.owner.inputs)]
            )

        self._compiled(graphs, ("moved", variable.name), step)
        return self._run(graphs, self._split(points), ("moved", variable.name), steps.astype(float))[0]

    def draws(self, count: int, rng: np.random.Generator, start: Points | None = None) -> Points:
        with self._model:
            initvals = start and {rv.name: self._split(start)[rv.name][0].astype(rv.dtype) for rv in self._inputs}
            fit = pm.sample(
                count,
                tune=max(300, count),
                chains=1,
                initvals=initvals,
                random_seed=rng,
                progressbar=False,
                compute_convergence_checks=False,
                return_inferencedata=False,
            )
        return self._joined({rv.name: np.asarray(fit[rv.name], float) for rv in self._inputs})

    def guesses(self, count: int, rng: np.random.Generator) -> Points:
        own = taken(self._own_start, np.zeros(count, int))
        # An improper prior cannot be drawn from, and nor can what depends on it.
        for rv in self._inputs:
            try:
                others = {other: value for other, value in self._values.items() if other is not rv}
                graph = replace_rvs_by_values([rv], rvs_to_values=others)
                draw = pm.compile(
                    list(self._inputs.values()), graph, random_seed=rng, mode=_MODE, on_unused_input="ignore"
                )
                for at in range(1, count):
                    own[rv.name][at] = draw(*(own[one.name][at].astype(one.dtype) for one in self._inputs))[0]
            except (*_FAILURES, NotImplementedError, TypeError, RuntimeError):
                continue
        return self._joined(own)


def _is_users(transform: Any) -> bool:
    is_own = transform is not None and not type(transform).__module__.startswith("pymc.")
    return is_own or any(map(_is_users, getattr(transform, "transform_list", ())))


def _has_default_transform(rv: Any, transform: Any) -> bool:
    return type(transform) is type(pm.distributions.transforms._default_transform(rv.owner.op, rv))


def _cannot_saturate(rv: Any) -> bool:
    """Whether its log density is a formula in its parameters, with no probability that could round to 0 or 1."""
    kind = type(rv.owner.op)
    is_plain = kind.__module__.startswith(("pytensor.", "pymc.distributions.continuous", "pymc.distributions.multi"))
    return (
        is_plain
        and rv.dtype.startswith("float")
        and not any(word in kind.__name__ for word in ("Trunc", "Beta", "Skew", "ExG"))
    )
