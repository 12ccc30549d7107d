"""What any kind of check may conclude about why, and where, two sides differ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayesparity.core.judgement import Fact
from bayesparity.results import Edit


@dataclass(frozen=True)
class RunsDisagree(Fact):
    label: str
    quantity: str


@dataclass(frozen=True)
class GiveSameData(Fact):
    pass


@dataclass(frozen=True, eq=False)
class Departs(Fact):
    """The first value that differs, and the change that was seen to remove the difference."""

    name: str
    place: tuple[str, int]
    reference_place: tuple[str, int] | None
    execution: int | None
    """Counted from 1, for a statement that runs more than once."""
    port: NDArray[np.float64]
    reference: NDArray[np.float64]
    edit: Edit | None
    """None where R's value was put in instead."""
    edits: int
    is_whole: bool
    """Whether all the outputs then agree."""


@dataclass(frozen=True)
class AgreesSoFar(Fact):
    statements: int
    name: str
    place: tuple[str, int]
