"""What all conjugate families share: summaries by way of their marginal laws, and a stored form."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.core.files import write_atomically
from bayesparity.errors import InputError
from bayesparity.models.conjugate.inputs import matching
from bayesparity.stats.beta_difference import beta_exceeds
from bayesparity.stats.law import Law, Numbers, Seed, Size, plain
from bayesparity.stats.laws import Beta, Gamma, Normal
from bayesparity.stats.tails import Floats, beta_lower_tail

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "bayesparity-posterior"
VERSION = 1
_FAMILIES: dict[str, type["Conjugate"]] = {}


@dataclass(frozen=True, eq=False)
class Conjugate(ABC):
    """An immutable prior or posterior.

    Summaries describe the marginal law of `parameter`. Where a family has several parameters and none is named,
    they return a dict with an entry for each. A moment that diverges is inf, and one that is undefined is NaN.
    """

    family: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "family" in vars(cls):
            _FAMILIES[cls.family] = cls

    @abstractmethod
    def update(self, *data: Any, **named: Any) -> Self:
        """The posterior after these data."""

    @abstractmethod
    def log_marginal_likelihood(self, *data: Any, **named: Any) -> Numbers:
        """The log probability or density of the data, given as to `update`, with this object as the prior."""

    @abstractmethod
    def predictive(self, *design: Any, **named: Any) -> Law:
        """The law of future data."""

    @abstractmethod
    def marginals(self) -> dict[str, Law]:
        """The law of each parameter."""

    def marginal(self, parameter: str | None = None) -> Law:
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
        return self._each(parameter, lambda law: law.mean())

    def sd(self, parameter: str | None = None) -> Any:
        return self._each(parameter, lambda law: law.sd())

    def variance(self, parameter: str | None = None) -> Any:
        return self._each(parameter, lambda law: law.variance())

    def mode(self, parameter: str | None = None) -> Any:
        return self._each(parameter, lambda law: law.mode())

    def median(self, parameter: str | None = None) -> Any:
        return self.quantile(0.5, parameter)

    def quantile(self, p: ArrayLike, parameter: str | None = None, *, upper: bool = False) -> Any:
        """The value with probability p below it, or above it if `upper`."""
        return self._each(parameter, lambda law: law.quantile(p, upper))

    def interval(self, level: ArrayLike = 0.95, parameter: str | None = None) -> Any:
        """The equal-tailed interval, as (lower, upper)."""
        return self._each(parameter, lambda law: law.interval(level))

    def hdi(self, level: ArrayLike = 0.95, parameter: str | None = None) -> Any:
        """The highest-density interval, as (lower, upper)."""
        return self._each(parameter, lambda law: law.hdi(level))

    def prob_above(self, x: ArrayLike, parameter: str | None = None) -> Any:
        return self._each(parameter, lambda law: law.prob_above(x))

    def prob_below(self, x: ArrayLike, parameter: str | None = None) -> Any:
        return self._each(parameter, lambda law: law.prob_below(x))

    def density(self, x: ArrayLike, parameter: str | None = None) -> Any:
        return self._each(parameter, lambda law: law.density(x))

    def prob_greater(self, other: "Conjugate") -> Numbers:
        """The probability that this posterior's parameter exceeds that of an independent one."""
        return prob_greater(self, other)

    def sample(self, size: Size = None, rng: Seed = None) -> Any:
        """Independent draws along the first axis: an array, or a dict of joint draws for several parameters."""
        return self.marginal().sample(size, rng)

    def summary(self) -> "pd.DataFrame":
        """A row for each quantity, with components numbered from 1 as in R."""
        import pandas as pd

        parts = []
        for name, law in self.marginals().items():
            columns = {"mean": law.mean(), "sd": law.sd()}
            columns |= {f"{percent:g}%": law.quantile(percent / 100) for percent in (2.5, 25, 50, 75, 97.5)}
            parts.append(pd.DataFrame({key: np.ravel(value) for key, value in columns.items()}, labels(name, law)))
        return pd.concat(parts)

    def parameters(self) -> dict[str, Any]:
        """The constructor's arguments as plain numbers and lists."""
        return {field.name: np.asarray(getattr(self, field.name)).tolist() for field in fields(self)}

    def to_json(self) -> str:
        stored = {"format": FORMAT, "version": VERSION, "family": self.family, "parameters": self.parameters()}
        return json.dumps(stored, indent=2) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            stored = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"This is not a saved posterior: it is not valid JSON ({error}).") from None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f'This is not a saved posterior: it lacks "format": "{FORMAT}".')
        if stored.get("version") != VERSION:
            raise InputError(
                f"The posterior has format version {stored.get('version')!r}, and this release reads version "
                f"{VERSION}. Upgrade bayesparity."
            )
        name, parameters = stored.get("family"), stored.get("parameters")
        family = _FAMILIES.get(str(name))
        if family is None:
            raise InputError(f"The posterior's family {name!r} is none of {', '.join(sorted(_FAMILIES))}.")
        if not issubclass(family, cls):
            raise InputError(f"The saved posterior is {name}, not {cls.family}.")
        expected = [field.name for field in fields(family)]
        if not isinstance(parameters, dict) or set(parameters) != set(expected):
            raise InputError(f"The saved posterior is damaged: {name} has the parameters {', '.join(expected)}.")
        return family(**parameters)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        try:
            return cls.from_json(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON form. A file that is there already is replaced only if it is a posterior of this family."""
        if Path(path).exists():
            try:
                type(self).load(path)
            except InputError as error:
                raise InputError(f"Not overwriting {error}") from None
        write_atomically(Path(path), self.to_json())

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.parameters() == other.parameters()

    def __hash__(self) -> int:
        return hash((self.family, np.sum(getattr(self, fields(self)[0].name))))

    def _keep(self, **checked: Floats) -> None:
        for name, value in checked.items():
            object.__setattr__(self, name, plain(value))

    def _check(self, **checks: Callable[[str, ArrayLike], Floats]) -> None:
        """Validate parameters that broadcast against one another."""
        values = {name: check(name, getattr(self, name)) for name, check in checks.items()}
        shape = matching(**{name: value.shape for name, value in values.items()})
        self._keep(**{name: np.broadcast_to(value, shape) for name, value in values.items()})


def labels(name: str, law: Law) -> list[str]:
    places = np.ndindex(law.batch_shape)
    return [f"{name}[{','.join(str(i + 1) for i in place)}]" if place else name for place in places]


def posterior_from_json(text: str | bytes) -> Conjugate:
    """A posterior of whichever family `to_json` wrote."""
    return Conjugate.from_json(text)


def load_posterior(path: str | PathLike[str]) -> Conjugate:
    """A posterior of whichever family `save` wrote."""
    return Conjugate.load(path)


def prob_greater(first: Conjugate, second: Conjugate) -> Numbers:
    """P(A > B) for two independent Beta, two Gamma or two Normal posteriors."""
    if not (isinstance(first, Conjugate) and isinstance(second, Conjugate)):
        raise InputError("P(A > B) needs two posteriors. For the probability of exceeding a number, use prob_above.")
    laws = [*first.marginals().values(), *second.marginals().values()]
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
