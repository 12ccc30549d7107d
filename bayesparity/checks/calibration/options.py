"""The suite keys of `calibration`."""

from typing import ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from bayesparity.core.check import KindOptions

Function = Literal["fit", "simulate", "simulate_data", "log_likelihood"]


class Binomial(BaseModel):
    """The fit's arguments that hold the two counts."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    successes: str
    trials: str


class Options(KindOptions):
    helper_keys: ClassVar[tuple[str, ...]] = ("simulate", "log_likelihood", "simulate_data")

    method: Literal["prior", "fixed", "geweke"] = "prior"
    parameters: tuple[str, ...] = ()
    resolution: float = Field(0.05, ge=0.005, le=0.2)
    replicates: int | None = Field(None, ge=100, le=1_000_000)
    steps: int = Field(5, ge=2, le=1000)
    interval_level: float | None = Field(None, ge=0.5, le=0.99)
    binomial: Binomial | None = None
    vectorised: bool | tuple[Function, ...] = False

    @model_validator(mode="after")
    def _keys_suit_the_method(self) -> Self:
        foreign = {"interval_level", "binomial"} if self.method == "geweke" else {"steps"}
        if stray := sorted(foreign & self.model_fields_set):
            raise ValueError(f'`{stray[0]}` has no use with method = "{self.method}".')
        return self

    @property
    def budget(self) -> int:
        """By default, about twice what right code needs at this resolution."""
        by_resolution = round((50 if self.method == "geweke" else 25) / self.resolution**2)
        return self.replicates or min(max(by_resolution, 3000), 1_000_000)

    def is_vectorised(self, function: str) -> bool:
        return self.vectorised if isinstance(self.vectorised, bool) else function in self.vectorised
