"""What a file offers to a check, as read from its text without running it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    """The parameters that have no default."""
    outputs: tuple[str, ...] = ()
    """The names in its result, where the text shows them: `list(mean = ...)`, `{"mean": ...}`."""
    line: int = 0
    examples: Mapping[str, Any] = field(default_factory=dict)
    """Values for its parameters, from the file's own call of it or else their defaults."""


@dataclass(frozen=True)
class Step:
    """A top-level statement."""

    lines: range
    sets: frozenset[str]
    reads: frozenset[str]
    is_loop: bool
    is_work: bool
    """Whether it is a loop, or calls something that the file defines."""


@dataclass(frozen=True)
class Outline:
    functions: tuple[Function, ...] = ()
    inputs: tuple[str, ...] = ()
    """Top-level variables that are only ever assigned a constant, which an argument could replace."""
    variables: tuple[str, ...] = ()
    """The other top-level variables, in the order of their last change. Loop counters are left out."""
    results: tuple[str, ...] = ()
    """Those of `variables` that look like what the file is for."""
    settings: Mapping[str, int] = field(default_factory=dict)
    """The whole numbers that an argument could replace: among `inputs`, and in top-level calls."""
    steps: tuple[Step, ...] = ()
    scratch: tuple[str, ...] = ()
    """The variables that a top-level loop overwrites, and that nothing after it reads."""
    indices: tuple[str, ...] = ()
    """The names that are used as subscripts anywhere, or set by a search such as `argmax`."""
