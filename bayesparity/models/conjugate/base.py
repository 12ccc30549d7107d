"""What all conjugate families share: summaries by way of their marginal laws, and a stored form."""

import functools
import inspect
import itertools
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.core.files import write_atomically
from bayesparity.errors import InputError
from bayesparity.models.conjugate.inputs import matching
from bayesparity.models.conjugate.labelling import Labelling, Layout
from bayesparity.stats.beta_difference import beta_exceeds
from bayesparity.stats.labels import Labels, are_positions, is_labelled, places_of, plain_labels
from bayesparity.stats.law import Law, Numbers, Seed, Size, plain
from bayesparity.stats.laws import Beta, Gamma, Normal
from bayesparity.stats.tails import Floats, beta_lower_tail

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "bayesparity-posterior"
VERSION = 2
"""It adds labels. A posterior without them is written as version 1, which earlier releases open."""
_AXES = {"labels": -1, "row_labels": -2}
_FAMILIES: dict[str, type["Conjugate"]] = {}
Method = TypeVar("Method", bound=Callable[..., Any])


def by_label(**layouts: Layout) -> Callable[[Method], Method]:
    """Hands a method these arguments in the order of the object's labels, and labels the posterior that it returns."""

    def decorate(method: Method) -> Method:
        signature = inspect.signature(method)

        @functools.wraps(method)
        def matched(self: "Conjugate", *args: Any, **kwargs: Any) -> Any:
            if self.labels is None and not any(map(is_labelled, (*args, *kwargs.values()))):
                return method(self, *args, **kwargs)
            given, labelling = signature.bind(self, *args, **kwargs).arguments, self._labelling()
            given |= {name: layout(labelling, name, given[name]) for name, layout in layouts.items() if name in given}
            result = method(**given)
            if isinstance(result, Conjugate):
                result._adopt(labelling)
            return result

        return cast(Method, matched)

    return decorate


@dataclass(frozen=True, eq=False)
class Conjugate(ABC):
    """An immutable prior or posterior.

    Summaries describe the marginal law of `parameter`. Where a family has several parameters and none is named,
    they return a dict with an entry for each. A moment that diverges is inf, and one that is undefined is NaN.

    Args:
        labels: The name of each component, or of each of a vector of posteriors. By default, those of the first
            labelled parameter or data.
        row_labels: For a matrix of posteriors, the names of its rows, where `labels` are those of its columns.
    """

    family: ClassVar[str]
    labels: Labels | None = field(default=None, kw_only=True, repr=False)
    row_labels: Labels | None = field(default=None, kw_only=True, repr=False)

    def __init_subclass__(cls) -> None:
        if "family" in vars(cls):
            _FAMILIES[cls.family] = cls

    @abstractmethod
    def update(self, *data: Any, **named: Any) -> Self:
        """The posterior after these data.

        Args:
            *data: The family's own arguments.
            **named: The same, by name.
        """

    @abstractmethod
    def log_marginal_likelihood(self, *data: Any, **named: Any) -> Numbers:
        """The log probability or density of the data, given as to `update`, with this object as the prior.

        Args:
            *data: The family's own arguments.
            **named: The same, by name.
        """

    @abstractmethod
    def predictive(self, *design: Any, **named: Any) -> Law:
        """The law of future data.

        Args:
            *design: The size or place of the future data, in the family's own arguments.
            **named: The same, by name.
        """

    @abstractmethod
    def marginals(self) -> dict[str, Law]:
        """The law of each parameter."""

    def marginal(self, parameter: str | None = None) -> Law:
        """The law of one parameter.

        Args:
            parameter: Its name, which may be left out where the family has only one.
        """
        laws = self.marginals()
        if parameter is None and len(laws) == 1:
            return next(iter(laws.values()))
        if parameter not in laws:
            raise InputError(f"Name one of the parameters of {self.family}: {', '.join(laws)}; not {parameter!r}.")
        return laws[parameter]

    def _each(self, parameter: str | None, summarise: Callable[[Law], Any]) -> Any:
        laws = self.marginals()
        if parameter is None and len(laws) > 1:
            return {name: summarise(law) for name, law in laws.items()}
        return summarise(self.marginal(parameter))

    def mean(self, parameter: str | None = None) -> Any:
        """The mean.

        Args:
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self._each(parameter, lambda law: law.mean())

    def sd(self, parameter: str | None = None) -> Any:
        """The standard deviation.

        Args:
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self._each(parameter, lambda law: law.sd())

    def variance(self, parameter: str | None = None) -> Any:
        """The variance.

        Args:
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self._each(parameter, lambda law: law.variance())

    def mode(self, parameter: str | None = None) -> Any:
        """The mode, or NaN where no single point is highest.

        Args:
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self._each(parameter, lambda law: law.mode())

    def median(self, parameter: str | None = None) -> Any:
        """The median.

        Args:
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self.quantile(0.5, parameter)

    def quantile(self, p: ArrayLike, parameter: str | None = None, *, upper: bool = False) -> Any:
        """The value with probability p below it, or above it if `upper`.

        Args:
            p: A probability, or an array of them.
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
            upper: Whether `p` is the probability above the value.
        """
        return self._each(parameter, lambda law: law.quantile(p, upper))

    def interval(self, level: ArrayLike = 0.95, parameter: str | None = None) -> Any:
        """The equal-tailed interval, as (lower, upper).

        Args:
            level: The interval's probability, between 0 and 1.
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self._each(parameter, lambda law: law.interval(level))

    def hdi(self, level: ArrayLike = 0.95, parameter: str | None = None) -> Any:
        """The highest-density interval, as (lower, upper).

        Args:
            level: The interval's probability, between 0 and 1.
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self._each(parameter, lambda law: law.hdi(level))

    def prob_above(self, x: ArrayLike, parameter: str | None = None) -> Any:
        """The probability above x.

        Args:
            x: A value, or an array of them.
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self._each(parameter, lambda law: law.prob_above(self._points(x)))

    def prob_below(self, x: ArrayLike, parameter: str | None = None) -> Any:
        """The probability at or below x.

        Args:
            x: A value, or an array of them.
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self._each(parameter, lambda law: law.prob_below(self._points(x)))

    def density(self, x: ArrayLike, parameter: str | None = None) -> Any:
        """The density at x.

        Args:
            x: A value, or an array of them.
            parameter: Its name, such as "mu". By default the only one, or each of several in a dict.
        """
        return self._each(parameter, lambda law: law.density(self._points(x)))

    def prob_greater(self, other: "Conjugate") -> Numbers:
        """The probability that this posterior's parameter exceeds that of an independent one.

        Args:
            other: A posterior with the same kind of law: Beta, Gamma or Normal.
        """
        return prob_greater(self, other)

    def sample(self, size: Size = None, rng: Seed = None) -> Any:
        """Independent draws along the first axis: an array, or a dict of joint draws for several parameters.

        Args:
            size: The number of draws, or their shape. By default one, with no axis for it.
            rng: A seed or a NumPy Generator. By default, fresh entropy.
        """
        return self.marginal().sample(size, rng)

    def summary(self) -> "pd.DataFrame":
        """A row for each quantity, with components named by their labels or else numbered from 1 as in R."""
        import pandas as pd

        parts = []
        for name, law in self.marginals().items():
            columns = {"mean": law.mean(), "sd": law.sd()}
            columns |= {f"{percent:g}%": law.quantile(percent / 100) for percent in (2.5, 25, 50, 75, 97.5)}
            rows = labels(name, law, self._labelled_axes())
            parts.append(pd.DataFrame({key: np.ravel(value) for key, value in columns.items()}, rows))
        return pd.concat(parts)

    def parameters(self) -> dict[str, Any]:
        """The constructor's arguments as plain numbers and lists."""
        return {name: np.asarray(getattr(self, name)).tolist() for name in self._parameter_names()}

    def to_json(self) -> str:
        labels = self._labelled_axes()
        stored = {"format": FORMAT, "version": VERSION if labels else 1, "family": self.family}
        return json.dumps(stored | {"parameters": self.parameters()} | labels, indent=2) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The posterior that a JSON text holds.

        Args:
            text: What `to_json` gave.
        """
        try:
            stored = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not a saved posterior: it is not valid JSON ({error}).") from None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f'This is not a saved posterior: it lacks "format": "{FORMAT}".')
        if stored.get("version") not in (1, VERSION):
            raise InputError(
                f"The posterior has format version {stored.get('version')!r}, and this release reads up to "
                f"{VERSION}. Upgrade bayesparity."
            )
        name, parameters = stored.get("family"), stored.get("parameters")
        family = _FAMILIES.get(str(name))
        if family is None:
            raise InputError(f"The posterior's family {name!r} is none of {', '.join(sorted(_FAMILIES))}.")
        if not issubclass(family, cls):
            raise InputError(f"The saved posterior is {name}, not {cls.family}.")
        expected = family._parameter_names()
        if not isinstance(parameters, dict) or set(parameters) != set(expected):
            raise InputError(f"The saved posterior is damaged: {name} has the parameters {', '.join(expected)}.")
        return family(**parameters, **{name: stored.get(name) for name in _AXES})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """The posterior that a file holds.

        Args:
            path: A file that `save` wrote.
        """
        try:
            return cls.from_json(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON form. A file that is there already is replaced only if it is a posterior of this family.

        Args:
            path: The file to write.
        """
        if Path(path).exists():
            try:
                type(self).load(path)
            except InputError as error:
                raise InputError(f"Not overwriting {error}") from None
        write_atomically(Path(path), self.to_json())

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is type(self)
            and self.parameters() == other.parameters()
            and self._labelled_axes() == other._labelled_axes()
        )

    def __hash__(self) -> int:
        return hash((self.family, np.sum(getattr(self, self._parameter_names()[0]))))

    @classmethod
    @functools.cache
    def _parameter_names(cls) -> tuple[str, ...]:
        return tuple(each.name for each in fields(cls) if each.name not in _AXES)

    @property
    def _shape(self) -> tuple[int, ...]:
        """That of the first parameter, whose axes the labels name."""
        return tuple(np.shape(getattr(self, self._parameter_names()[0])))

    def _labelled_axes(self) -> dict[str, Labels]:
        return {name: labels for name in _AXES if (labels := getattr(self, name)) is not None}

    def _labelling(self) -> Labelling:
        return Labelling(self._shape[-1] if self._shape else 0, self.labels, self.row_labels)

    def _adopt(self, labelling: Labelling) -> None:
        """A single label that was broadcast over an axis does not name it."""
        for name, axis in _AXES.items():
            labels = getattr(labelling, name)
            fits = labels is not None and len(self._shape) >= -axis and len(labels) == self._shape[axis]
            object.__setattr__(self, name, labels if fits else None)

    def _settle(self, check: Callable[[], None], **layouts: Layout) -> None:
        """Put labelled parameters in one order, `check` them, and keep the labels."""
        stated = self._labelled_axes()
        if not stated and not any(is_labelled(getattr(self, name)) for name in layouts):
            check()
            return
        for name, labels in stated.items():
            if isinstance(labels, str | Mapping) or not np.iterable(labels):
                raise InputError(f"`{name}` must be a list of labels, not {labels!r}.")
        labelling = Labelling(0, **{name: plain_labels(labels) for name, labels in stated.items()})
        for name, layout in layouts.items():
            object.__setattr__(self, name, layout(labelling, name, getattr(self, name)))
        check()
        self._adopt(labelling)
        if wrong := stated.keys() - self._labelled_axes().keys():
            raise InputError(f"`{min(wrong)}` does not have one label for each place: the shape is {self._shape}.")

    def _points(self, x: ArrayLike) -> Any:
        return self._labelling().elements("x", x) if self.labels and not are_positions(self.labels) else x

    def _keep(self, **checked: Floats) -> None:
        for name, value in checked.items():
            object.__setattr__(self, name, plain(value))

    def _check(self, **checks: Callable[[str, ArrayLike], Floats]) -> None:
        """Validate parameters that broadcast against one another."""

        def check_all() -> None:
            values = {name: check(name, getattr(self, name)) for name, check in checks.items()}
            shape = matching(**{name: value.shape for name, value in values.items()})
            self._keep(**{name: np.broadcast_to(value, shape) for name, value in values.items()})

        self._settle(check_all, **dict.fromkeys(checks, Labelling.elements))


def labels(name: str, law: Law, axes: Mapping[str, Labels] | None = None) -> list[str]:
    """A name for each component of a parameter: by the labelled `axes`, or else numbered from 1 as in R."""
    places: list[Any] = [range(1, length + 1) for length in law.batch_shape]
    for kept, own in (axes or {}).items():
        if places and not are_positions(own):
            places[_AXES[kept]] = own
    return [f"{name}[{','.join(map(str, place))}]" if place else name for place in itertools.product(*places)]


def posterior_from_json(text: str | bytes) -> Conjugate:
    """A posterior of whichever family `to_json` wrote.

    Args:
        text: What `to_json` gave.
    """
    return Conjugate.from_json(text)


def load_posterior(path: str | PathLike[str]) -> Conjugate:
    """A posterior of whichever family `save` wrote.

    Args:
        path: A file that `save` wrote.
    """
    return Conjugate.load(path)


def prob_greater(first: Conjugate, second: Conjugate) -> Numbers:
    """P(A > B) for two independent Beta, two Gamma or two Normal posteriors.

    Args:
        first: The posterior of A.
        second: The posterior of B. Labelled arrays of posteriors are matched by label.
    """
    if not (isinstance(first, Conjugate) and isinstance(second, Conjugate)):
        raise InputError("P(A > B) needs two posteriors. For the probability of exceeding a number, use prob_above.")
    laws = [*first.marginals().values(), *second.marginals().values()]
    for kept, labels in second._labelled_axes().items():
        if own := getattr(first, kept):
            laws[-1] = _reordered(laws[-1], places_of(own, labels, "second"), _AXES[kept])
    matching(first=laws[0].batch_shape, second=laws[-1].batch_shape)
    match laws:
        case [Beta() as a, Beta() as b]:
            return plain(beta_exceeds(a.alpha, a.beta, b.alpha, b.beta))
        case [Gamma() as a, Gamma() as b]:
            total = a.rate + b.rate
            return plain(beta_lower_tail(b.shape, a.shape, b.rate / total, a.rate / total))
        case [Normal() as a, Normal() as b]:
            return Normal(a.loc - b.loc, np.hypot(a.scale, b.scale)).prob_above(0)
    raise InputError(
        f"P(A > B) needs two Beta, two Gamma or two Normal posteriors, not {first.family} and {second.family}."
    )


def _reordered(law: Law, places: list[int], axis: int) -> Law:
    values = {each.name: getattr(law, each.name) for each in fields(law)}
    return replace(law, **{name: np.take(x, places, axis) for name, x in values.items() if np.ndim(x)})
