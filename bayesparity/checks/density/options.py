"""The suite keys of a density check."""

from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from bayesparity.checks import distribution
from bayesparity.core.check import KindOptions
from bayesparity.core.derived import Derivations
from bayesparity.core.side import Instrument
from bayesparity.instruments.density.instrument import Density
from bayesparity.stats.staged import FIRST_RUNS, MOST_RUNS

TOLERANCE = 1e-8


def _point(value: Any) -> Any:
    try:
        array = np.asarray(value, float)
    except (TypeError, ValueError):
        array = np.array(np.nan)
    if not (array.size and np.isfinite(array).all()):
        raise ValueError("it must be a number, or a list or matrix of numbers")
    return array.tolist()


class Options(KindOptions):
    at: dict[str, Annotated[Any, AfterValidator(_point)]] = Field(default_factory=dict)
    discrete: tuple[str, ...] = ()
    tolerance: float | None = Field(default=None, gt=0, le=0.1)
    resolution: distribution.Resolution = 0.02
    runs: int | None = Field(default=None, ge=FIRST_RUNS, le=MOST_RUNS)
    """These two are for the fall-back on sampling."""

    @model_validator(mode="after")
    def _discrete_is_in_at(self) -> "Options":
        if unknown := [name for name in self.discrete if name not in self.at]:
            raise ValueError(f"`discrete` names {unknown[0]}, which `at` does not give")
        return self

    def varying(self) -> tuple[str, ...]:
        return tuple(self.at)

    def instruments(self, derive: Derivations) -> tuple[Instrument, ...]:
        return (Density(self.at, self.discrete, derive, {}),)
