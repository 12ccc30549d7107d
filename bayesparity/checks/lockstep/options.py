"""The suite keys of a lockstep check."""

from typing import Annotated

from pydantic import Field

from bayesparity.align.compare import DEFAULT_RTOL, ToleranceOptions


class Options(ToleranceOptions):
    tapes: Annotated[int, Field(ge=1, le=1000)] | None = None
    """How many runs of R to replay. By default one, and up to 60 where agreement rests on decisions."""
    orders: Annotated[int, Field(ge=0, le=100_000)] | None = None
    """How many other orders of R's variates to try when the outputs differ. By default 8 to 120, by the tape's size."""

    @property
    def parameter_rtol(self) -> float:
        """For the parameters of a request. A table of tolerances is about outputs only."""
        return DEFAULT_RTOL if isinstance(self.rtol, dict) else max(self.rtol, 1e-14)
