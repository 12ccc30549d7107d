"""What a replay of R's variates establishes. `labels` are the reference's and the port's."""

from dataclasses import dataclass
from enum import Enum, auto

from bayesparity.align.compare import Tolerance
from bayesparity.checks.lockstep.gaps import Output
from bayesparity.core.judgement import Fact
from bayesparity.instruments.tape.tape import Site

Labels = tuple[str, str]


class Cause(Enum):
    """Why a replay shows neither agreement nor a difference. The comments say what an Obstacle's `numbers` are."""

    TAPE_FULL = auto()
    REFERENCE_OFF_TAPE = auto()
    EMPTY_TAPE = auto()
    REFERENCE_RESEEDS = auto()
    PORT_OFF_TAPE = auto()
    NO_REQUESTS = auto()
    UNREPEATABLE = auto()
    DREW_ON_IMPORT = auto()
    RAISED = auto()
    OTHER_FAMILIES = auto()
    OTHER_PORTIONS = auto()  # Each side's variates.
    PORT_STOPPED = auto()
    NEEDS_MORE_VARIATES = auto()
    MORE_ORDERS = auto()  # The other orders tried.
    ORDER_BY_CHANCE = auto()
    AMPLIFIED_ROUNDING = auto()  # The draws that agree, and the largest gap.
    RESIDUE = auto()  # The largest gap.
    FEW_DIGITS = auto()
    SOLVER = auto()  # The first gap.
    CANNOT_RUN = auto()


@dataclass(frozen=True)
class Obstacle(Fact):
    cause: Cause
    labels: Labels
    reference_sites: tuple[Site, ...] = ()
    port_sites: tuple[Site, ...] = ()
    names: tuple[str, ...] = ()
    """Of the packages, family or output concerned, or the text of an error."""
    numbers: tuple[float, ...] = ()
    hints: tuple[Fact, ...] = ()


@dataclass(frozen=True)
class WayRound(Fact):
    obstacle: Obstacle


@dataclass(frozen=True)
class WithoutReplacement(Fact):
    label: str


@dataclass(frozen=True)
class SharedVariate(Fact):
    """The port makes a call as often as R, but for one variate where R draws `size`, or 0 if that varies."""

    label: str
    sites: tuple[Site, Site]
    size: int


@dataclass(frozen=True)
class RequestDiffers(Fact):
    draw: int
    sites: tuple[Site, Site]
    requests: tuple[str, str]
    only_at_first: tuple[int, int, int] | None = None
    """For the trace of a starting value: the draws that differ, all of the site's draws, and the last that differs."""
    advice: tuple[str, ...] = ()


@dataclass(frozen=True)
class OtherDistributions(Fact):
    labels: Labels


@dataclass(frozen=True)
class OutputDiffers(Fact):
    output: Output
    labels: Labels
    sites: tuple[Site, ...] = ()
    """R's call and the port's, from which to look."""
    holds_variates: bool = False
    """Whether the output is those calls' variates."""
    kept: tuple[int, int] | None = None
    """Which of those variates each side has kept, where that differs."""


@dataclass(frozen=True)
class DiffersBeforeRequests(Fact):
    output: Output
    labels: Labels
    sites: tuple[Site, Site]


@dataclass(frozen=True)
class AlsoDiffers(Fact):
    name: str


@dataclass(frozen=True)
class EmptyFirstRow(Fact):
    name: str


@dataclass(frozen=True)
class ReusesSeed(Fact):
    labels: Labels
    sites: tuple[Site, ...]
    times: tuple[int, int]


@dataclass(frozen=True)
class RepeatsValues(Fact):
    labels: Labels
    name: str


@dataclass(frozen=True)
class OtherAlgorithm(Fact):
    first: Fact
    orders_tried: int = 0


@dataclass(frozen=True)
class FollowsExcept(Fact):
    labels: Labels
    first: Fact


@dataclass(frozen=True)
class Equal(Fact):
    labels: Labels
    variates: int
    values: int
    largest_gap: float
    by_rounding: bool


@dataclass(frozen=True)
class EachValue(Fact):
    tolerances: tuple[Tolerance, ...]
    rounding: float | None
    """The gap beyond the tolerance that rounding accounts for."""


@dataclass(frozen=True)
class Decisions(Fact):
    count: int
    tapes: int


@dataclass(frozen=True)
class FailsBeyond(Fact):
    tolerance: Tolerance | None


class Limit(Fact, Enum):
    PRINTED = auto()
    COUNTS = auto()
    EITHER_SIGN = auto()


@dataclass(frozen=True)
class OnTapes(Fact):
    count: int
    label: str


@dataclass(frozen=True)
class RareOutcomes(Fact):
    """The site that drew least often, and how often on all tapes."""

    site: Site
    count: int


@dataclass(frozen=True)
class UnusedSites(Fact):
    labels: Labels
    sites: tuple[Site, ...]
    tapes: int


@dataclass(frozen=True)
class Excused(Fact):
    names: tuple[str, ...]
    largest_gap: float


@dataclass(frozen=True)
class BurnIn(Fact):
    names: tuple[str, ...]
    draws: int


@dataclass(frozen=True)
class Relaid(Fact):
    labels: Labels
    names: tuple[str, ...]


@dataclass(frozen=True)
class Reordered(Fact):
    label: str
    order: tuple[str, ...]


@dataclass(frozen=True)
class SpareVariates(Fact):
    labels: Labels
    count: int
