"""What a check against a printed table establishes."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from bayesparity.core.judgement import Fact
from bayesparity.tables import PrintedCell


@dataclass(frozen=True)
class CellsAgree(Fact):
    cells: int
    labels: tuple[str, ...]


@dataclass(frozen=True)
class RowsDiffer(Fact):
    failing: Mapping[str, tuple[str, ...]]
    """The rows that fail against each side."""
    agreeing: tuple[str, ...] = ()


@dataclass(frozen=True)
class RowMissed(Fact):
    name: str
    labels: tuple[str, ...]
    cells: int
    distances: tuple[float, ...]
    """Of each cell that fails, in Monte Carlo errors."""
    first: PrintedCell
    value: float


@dataclass(frozen=True)
class StandsStill(Fact):
    name: str
    label: str


class Obstacle(Fact, Enum):
    """As a next step, it stands for the way round it."""

    DRIFT = auto()
    HEAVY_TAILS = auto()
    UNKNOWN_ERROR = auto()
    LARGE_ERROR = auto()


@dataclass(frozen=True)
class Unsettled(Fact):
    obstacle: Obstacle
    label: str
    rows: tuple[str, ...] = ()
    beside_known: bool = False


@dataclass(frozen=True)
class MoreDraws(Fact):
    label: str
    times: int
    can_rerun: bool


@dataclass(frozen=True)
class Reach(Fact):
    table_draws: float
    gaps: Mapping[str, tuple[float, ...]]
    """For each row, the largest gap at which each of its cells would not have failed."""


@dataclass(frozen=True)
class WithoutRow(Fact):
    outputs: tuple[str, ...]


@dataclass(frozen=True)
class ColumnsLeftOut(Fact):
    columns: tuple[str, ...]


@dataclass(frozen=True)
class HeavyTails(Fact):
    name: str
    statistics: tuple[str, ...]
