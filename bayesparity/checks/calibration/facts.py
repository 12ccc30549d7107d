"""What a calibration establishes."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from bayesparity.core.judgement import Fact

Family = Literal["parameter", "pair", "data", "likelihood", "move"]
Pattern = Literal["biased low", "biased high", "too narrow", "too wide", "misshapen", "miscalibrated"]


@dataclass(frozen=True)
class Quantity:
    name: str
    family: Family
    subject: str
    """The parameter that a finding names."""


@dataclass(frozen=True)
class Tested:
    """A side, and how far it was tested."""

    label: str
    replicates: int


class Remark(Fact, Enum):
    NEEDS_MATCHING_PRIOR = auto()
    COVERAGE_IGNORES_DATA = auto()
    MIXING_NOT_TESTED = auto()
    GIVE_LEVEL = auto()
    KEEP_ORDER = auto()
    RESEED = auto()
    RUN_LONGER = auto()
    NAME_UPDATED = auto()


@dataclass(frozen=True)
class RanksUniform(Fact):
    tested: Tested
    families: tuple[Family, ...]
    """Of each quantity."""
    from_prior: bool


@dataclass(frozen=True)
class IntervalsCover(Fact):
    tested: Tested
    level: float


@dataclass(frozen=True)
class JointKept(Fact):
    tested: Tested


@dataclass(frozen=True)
class RanksOff(Fact):
    tested: Tested
    name: str
    patterns: tuple[Pattern, ...]
    is_central: bool
    """Whether the worst event is a central interval, or else a lower tail."""
    expected: float
    observed: float


@dataclass(frozen=True)
class JointRanksOff(Fact):
    tested: Tested
    quantity: Quantity
    gap: float


@dataclass(frozen=True)
class IntervalsOff(Fact):
    label: str
    name: str
    level: float
    pattern: Pattern
    below: float
    above: float


@dataclass(frozen=True)
class JointMoved(Fact):
    tested: Tested
    quantity: Quantity
    is_central: bool
    gap: float


@dataclass(frozen=True)
class NeverChanged(Fact):
    tested: Tested
    names: tuple[str, ...]


@dataclass(frozen=True)
class MoreFailed(Fact):
    count: int


@dataclass(frozen=True)
class Unresolved(Fact):
    tested: Tested
    reach: float
    resolution: float
    beside_known: bool
    suspect: str


@dataclass(frozen=True)
class MoreReplicates(Fact):
    needed: int


@dataclass(frozen=True)
class Unrankable(Fact):
    label: str
    why: Literal["interval", "sorted", "few"]
    effective: float
    returned: int


@dataclass(frozen=True)
class LongerRuns(Fact):
    times: int


@dataclass(frozen=True)
class Reached(Fact):
    """How close to right the code is shown to be."""

    test: Literal["ranks", "intervals", "steps"]
    gap: float
    at: float = 0
    """The intervals' level, or the number of steps."""


@dataclass(frozen=True)
class GapMeans(Fact):
    gap: float
    shift: float
    narrowing: float


@dataclass(frozen=True)
class ErrorRates(Fact):
    false_fail: float
    resolution: float
    miss: float


@dataclass(frozen=True)
class NotChecked(Fact):
    label: str
    outputs: tuple[str, ...]
