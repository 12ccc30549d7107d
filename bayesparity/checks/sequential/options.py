"""The suite keys of `sequential`."""

from typing import Any

from pydantic import Field, field_validator

from bayesparity.align.compare import ToleranceOptions
from bayesparity.inputs.generate import parse_ranges


class Options(ToleranceOptions):
    generate: dict[str, Any] = Field(default_factory=dict)
    data: tuple[str, ...] = ()
    totals: tuple[str, ...] = ()
    state: tuple[str, ...] | dict[str, str] = ()
    additive: tuple[str, ...] = ()
    examples: int = Field(200, ge=1, le=100_000)
    max_pieces: int = Field(5, ge=2, le=100)
    empty: bool = True
    reorder: bool = True

    _parse_ranges = field_validator("generate")(parse_ranges)

    def varying(self) -> tuple[str, ...]:
        return tuple(self.generate)
