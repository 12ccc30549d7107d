"""What every kind of check is given beside its sides and its own options."""

import contextvars
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict

from bayesparity.core.budget import Deadline
from bayesparity.core.derived import Derivations, parsed
from bayesparity.core.side import Instrument, Side
from bayesparity.errors import SuiteError

A = TypeVar("A")
B = TypeVar("B")

SUITE_FALSE_FAIL_RATE = 1e-3


class KindOptions(BaseModel):
    """The suite keys of one kind. Its module has `Options` and `check(sides, options, context) -> CheckResult`."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)

    helper_keys: ClassVar[tuple[str, ...]] = ()
    """Suite keys that name more code to call, such as `truth`. The suite opens each as one of `Sides.helpers`."""

    def varying(self) -> tuple[str, ...]:
        """The arguments that the check supplies itself, call by call."""
        return ()

    def instruments(self, derive: Derivations) -> tuple[Instrument, ...]:
        """Those that a side must be loaded with. They then take over `derive`."""
        return ()


@dataclass(frozen=True)
class Sides:
    reference: Side | None
    port: Side | None
    helpers: Mapping[str, Side] = field(default_factory=dict)

    def both(self) -> tuple[Side, Side]:
        if self.reference is None or self.port is None:
            raise SuiteError("This kind of check compares two sides: give both `r` and `python`.")
        return self.reference, self.port

    def given(self) -> list[Side]:
        return [side for side in (self.port, self.reference) if side is not None]


@dataclass(frozen=True)
class Matching:
    """How the outputs of two sides are paired and laid out."""

    rename: Mapping[str, str] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    draw_axis: int | Mapping[str, int] | None = None
    chain_axis: int | Mapping[str, int] | None = None
    burn_in: int | Mapping[str, int] = 0
    derive: Mapping[str, str] = field(default_factory=dict)
    """Expressions by output, for `core.expressions.Expression`. The sides' answers already hold their values."""

    @property
    def derived_from(self) -> tuple[str, ...]:
        """The outputs that `derive` reads, which the other side need not have."""
        names = [name for text in self.derive.values() for name in parsed(text).names]
        return (*names, *(name for pair in self.rename.items() if set(pair) & set(names) for name in pair))


@dataclass(frozen=True)
class Context:
    seed: int = 0
    false_fail_rate: float = SUITE_FALSE_FAIL_RATE
    """This check's share of the suite's rate."""
    matching: Matching = Matching()
    known: tuple[str, ...] = ()
    """Quantities that are declared to differ. A check must still settle the others."""
    progress: Callable[[str], None] = lambda _: None
    known_code: str | None = None
    """The diagnosis that is declared to remove the whole difference in the `known` quantities."""
    locate: float = 0.0
    """The seconds that a fail may spend on finding its line."""
    out: Path | None = None
    """The report's folder, in which a failing input that is too large to print is saved."""
    deadline: Deadline = field(default_factory=Deadline)


def together(first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
    """Drive two sides at once."""
    outcome = meanwhile(second)
    return first(), outcome.result()


def meanwhile(work: Callable[[], A]) -> Future[A]:
    """Start work in a thread, which is a daemon so that Ctrl-C need not wait for it."""
    outcome: Future[A] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return outcome
