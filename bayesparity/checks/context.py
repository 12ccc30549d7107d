"""What every kind of check is given beside its sides and its own options."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")

SUITE_FALSE_FAIL_RATE = 1e-3


@dataclass(frozen=True)
class Matching:
    """How the outputs of two sides are paired and laid out."""

    rename: Mapping[str, str] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    draw_axis: int | Mapping[str, int] | None = None
    burn_in: int | Mapping[str, int] = 0


@dataclass(frozen=True)
class Context:
    seed: int = 0
    false_fail_rate: float = SUITE_FALSE_FAIL_RATE
    """This check's share of the suite's rate."""
    matching: Matching = Matching()
    progress: Callable[[str], None] = lambda _: None


def together(first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
    """Drive two sides at once. The thread is a daemon so that Ctrl-C need not wait for it."""
    outcome: Future[B] = Future()

    def run_second() -> None:
        try:
            outcome.set_result(second())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run_second, daemon=True).start()
    return first(), outcome.result()
