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
class Outline:
    functions: tuple[Function, ...] = ()
    inputs: tuple[str, ...] = ()
    """Top-level variables that are only ever assigned a constant, which an argument could replace."""
    variables: tuple[str, ...] = ()
    """The other top-level variables, in the order of their last change. Loop counters are left out."""
    results: tuple[str, ...] = ()
    """Those of `variables` that look like what the file is for."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    """The values of `inputs`."""
    collects: bool = False
    """Whether a top-level loop fills `results`."""
    prints: bool = False
