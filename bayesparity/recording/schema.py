"""The typed values that a recording can hold, under tags and field names that never change.

Those that make up any side's answers are declared here. A kind of check declares its own in its `recorded` module.
"""

import dataclasses
import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bayesparity.core.side import Answer, Description
from bayesparity.core.values import Array, Law, Opaque, Record
from bayesparity.errors import BayesParityError, InputError, RecordingError, SideError, SuiteError
from bayesparity.instruments.tape.tape import Queue, Site, Tape
from bayesparity.instruments.trace.trace import Series, Trace
from bayesparity.results import Excerpt, Note, Source


class MissingField(Exception):
    """A stored value was made before one of its fields existed."""


@dataclass(frozen=True, eq=False)
class Struct:
    """How a dataclass is stored. Field names are separated by spaces.

    Args:
        tag: Its name in files.
        kind: The class, which can be renamed or moved freely.
        fields: Each field's name in files, as `stored=attribute` where the attribute has another. A recording that
            lacks one of them must be made again.
        optional: Like `fields`, for those whose default is right for a recording that lacks them.
        unstored: Attributes that are left out, and take their default.
        retired: Names that older files hold, and that are no longer read.
    """

    tag: str
    kind: type
    fields: str
    optional: str = ""
    unstored: str = ""
    retired: str = ""

    @cached_property
    def attributes(self) -> dict[str, str]:
        """By stored name."""
        names = {name.split("=")[0]: name.split("=")[-1] for name in f"{self.fields} {self.optional}".split()}
        actual = {field.name for field in dataclasses.fields(self.kind)}
        if odd := actual.symmetric_difference([*names.values(), *self.unstored.split()]):
            raise RecordingError(f"The schema of `{self.tag}` and its class differ in {', '.join(sorted(odd))}.")
        return names

    def build(self, stored: Mapping[str, Any]) -> Any:
        """An instance, from its fields by stored name."""
        if unknown := sorted(stored.keys() - self.attributes.keys()):
            raise ValueError(f"`{self.tag}` has no field {unknown[0]}")
        if missing := [name for field in self.fields.split() if (name := field.split("=")[0]) not in stored]:
            raise MissingField(f"`{missing[0]}` in `{self.tag}`")
        return self.kind(**{self.attributes[name]: value for name, value in stored.items()})


@dataclass(frozen=True, eq=False)
class Choice:
    """How an enum is stored: by each member's value, which must be text that is written out, not `auto()`.

    Args:
        tag: Its name in files.
        kind: The enum. It and its members can be renamed freely.
    """

    tag: str
    kind: type[enum.Enum]


Schema = Sequence[Struct | Choice]

_ERRORS: Mapping[str, type[BayesParityError]] = {"input": InputError, "suite": SuiteError, "side": SideError}


@dataclass(frozen=True)
class Failure:
    """An error, which a check may have caught and must then meet again."""

    message: str
    cause: str

    @classmethod
    def of(cls, error: BayesParityError) -> "Failure":
        return cls(str(error), next((cause for cause, kind in _ERRORS.items() if isinstance(error, kind)), "side"))

    def error(self) -> BayesParityError:
        return _ERRORS.get(self.cause, SideError)(self.message)


COMMON: Schema = (
    Struct("array", Array, "data missing labels axes"),
    Struct("record", Record, "names items rows"),
    Struct("opaque", Opaque, "description"),
    Struct("law", Law, "mean sd quantiles densities"),
    Struct("answer", Answer, "value error drew notes evidence", unstored="seconds"),
    Struct("description", Description, "source used spellings notes"),
    Struct("source", Source, "side target mode hashes versions"),
    Struct("note", Note, "kind text side file line"),
    Struct("excerpt", Excerpt, "side file first_line lines marked_line"),
    Struct("failure", Failure, "message cause"),
    Struct("tape", Tape, "sites queues bypasses unseen restarts restart_count overflowed"),
    Struct("tape.site", Site, "function form excerpt"),
    Struct("tape.queue", Queue, "call_sites call_sizes call_draws standard shapes location scale width start pool"),
)
TRACE: Schema = (
    Struct("trace", Trace, "series sources"),
    Struct("trace.series", Series, "file line name numbers ends times"),
)
