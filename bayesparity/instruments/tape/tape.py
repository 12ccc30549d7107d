"""R's random variates in standard form, with the parameters and source line of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.results import Excerpt

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

MOST_NUMBERS = 30_000_000
"""Recording stops here. A multivariate variate counts as its elements and those of its parameters."""
_EXCERPT_MARGIN = 4

FAMILY_OF: Mapping[str, str] = {
    "normal": "normal",
    "lognormal": "normal",
    "uniform": "uniform",
    "gamma-rate": "gamma",
    "gamma-scale": "gamma",
    "inverse-gamma": "gamma",
    "chi-square": "gamma",
    "exponential-rate": "gamma",
    "exponential-scale": "gamma",
    "beta": "beta",
    "t": "t",
    "poisson": "Poisson",
    "negative-binomial": "negative binomial",
    "binomial": "discrete",
    "categorical": "discrete",
    "permutation": "permutation",
    "multivariate-normal": "multivariate normal",
    "wishart": "Wishart",
}
"""A form is one way to ask for a variate. The forms of a family have one standard form, and share a queue."""
SYMMETRIC = ("normal", "t")
"""The families whose standard variate is as likely with the other sign."""


@dataclass(frozen=True)
class Site:
    """A place in the source that draws, or that did something that the tape cannot follow."""

    function: str
    form: str = ""
    excerpt: Excerpt | None = None

    @property
    def place(self) -> str:
        return f"{self.excerpt.file}:{self.excerpt.marked_line}" if self.excerpt else ""

    @property
    def family(self) -> str:
        return FAMILY_OF[self.form]

    def __str__(self) -> str:
        return f"{self.function} at {self.place}" if self.excerpt else self.function


def excerpt(side: str, file: str, lines: Sequence[str], line: int) -> Excerpt:
    first = max(1, line - _EXCERPT_MARGIN)
    return Excerpt(side, file, first, tuple(text.rstrip() for text in lines[first - 1 : line + _EXCERPT_MARGIN]), line)


@dataclass(frozen=True, eq=False)
class Queue:
    """One family's variates in the order drawn. A column that never changes has length 1.

    A variate's value is location + scale × standard. The columns of a family are:

    - gamma: shape. beta: both shapes. t: degrees of freedom. Poisson: mean. negative binomial: size, probability.
    - discrete: trials, and the probability of the second category where there are two. `standard` is then that
      category's count, and otherwise the category drawn in a single trial.
    - permutation: how many were drawn. Wishart: degrees of freedom.

    What is not a single number lies in `pool`: a variate's vector or matrix from `standard` on, and its parameters
    from `start` on (probabilities, or -1 where they are equal; mean then covariance; scale matrix).
    """

    call_sites: Ints
    call_sizes: Ints
    call_draws: Ints
    """The number of each call's first variate, counting the variates of all families from 1."""
    standard: Floats
    shapes: tuple[Floats, ...] = ()
    location: Floats = field(default_factory=lambda: np.zeros(1))
    scale: Floats = field(default_factory=lambda: np.ones(1))
    width: Ints = field(default_factory=lambda: np.ones(1, np.int64))
    """The number of categories or dimensions."""
    start: Ints = field(default_factory=lambda: np.full(1, -1))
    pool: Floats = field(default_factory=lambda: np.empty(0))

    def __len__(self) -> int:
        return len(self.standard)

    def full(self, column: NDArray[Any]) -> NDArray[Any]:
        return np.broadcast_to(column, len(self))

    def sites(self) -> Ints:
        return np.repeat(self.call_sites, self.call_sizes)

    def draws(self) -> Ints:
        return np.repeat(self.call_draws, self.call_sizes) + within(self.call_sizes)


def within(sizes: Ints) -> Ints:
    """Each element's place in its group, for consecutive groups of these sizes."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


@dataclass(frozen=True, eq=False)
class Tape:
    sites: tuple[Site, ...]
    queues: Mapping[str, Queue]
    bypasses: tuple[Site, ...] = ()
    """What drew without being recorded."""
    unseen: tuple[str, ...] = ()
    """Functions with compiled code that the source mentions, where something bypassed the tape or nothing drew."""
    restarts: tuple[Site, ...] = ()
    """The places that set a seed whose stream the run had already drawn from."""
    restart_count: int = 0
    overflowed: bool = False

    def __len__(self) -> int:
        return sum(map(len, self.queues.values()))

    @property
    def calls(self) -> int:
        return sum(len(queue.call_sizes) for queue in self.queues.values())
