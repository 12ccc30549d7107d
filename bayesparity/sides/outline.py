"""What a file offers to a check, as read from its text without running it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    """The parameters that have no default."""
    outputs: tuple[str, ...] = ()
    """The names in its result, where the text shows them: `list(mean = ...)`, `{"mean": ...}`."""
    line: int = 0


@dataclass(frozen=True)
class Outline:
    functions: tuple[Function, ...] = ()
    inputs: tuple[str, ...] = ()
    """Top-level variables that are only ever assigned a constant, which an argument could replace."""
    variables: tuple[str, ...] = ()
    """The other top-level variables, in the order of their last change. Loop counters are left out."""
