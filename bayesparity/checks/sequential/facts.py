"""What a sequential check can establish."""

import enum
from dataclasses import dataclass

from bayesparity.checks.values.facts import Gap, Raised
from bayesparity.core.judgement import Fact


class Hint(Fact, enum.Enum):
    ONLY_EMPTY = enum.auto()
    ONLY_REORDERED = enum.auto()
    NOT_FED_BACK = enum.auto()
    USE_THE_DATA = enum.auto()
    NARROW_THE_INPUTS = enum.auto()


@dataclass(frozen=True)
class InPieces(Fact):
    label: str
    dealt: str
    """The caption of the calls that reproduce it."""
    problem: Gap | Raised
    hint: Hint | None


@dataclass(frozen=True)
class Held(Fact):
    label: str
    examples: int
    differing: tuple[str, ...]
    failing_examples: int


@dataclass(frozen=True)
class NothingChanged(Fact):
    label: str


@dataclass(frozen=True)
class Reach(Fact):
    label: str
    rows: int


@dataclass(frozen=True)
class Stored(Fact):
    """Part of a finished result in a recording of format 1."""

    text: str
