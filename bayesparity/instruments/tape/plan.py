"""What a port is played, and what the player reports back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from bayesparity.instruments.tape.tape import Ints, Site, Tape

SiteKey = tuple[str, int, int, str]
"""A call in the port: its file, line, place among that line's calls, and form."""
Filler = Literal["low", "high"] | int
Repair = tuple[int | tuple[int, int], Callable[[Any], Any]]
"""Which parameter of a site's requests to change, or pair, counted along its shapes, location and scale, and how."""

FILLER = -1
"""In a lane, a place that the tape has nothing for."""
UNUSED = -2
"""The same, where the port is expected to draw a variate and never use it."""


@dataclass(frozen=True, eq=False)
class Lane:
    """Positions in one family's queue, in the order that they are served to some of the port's sites."""

    sites: tuple[SiteKey, ...]
    positions: Ints
    cues: Ints | None = None
    """For variates that a side draws only when needed: the draw that must have just been served for each."""


@dataclass(frozen=True, eq=False)
class Plan:
    """Which variate each request gets. By default, the next of its family. No variate is ever served twice."""

    lanes: Mapping[str, tuple[Lane, ...]] = field(default_factory=dict)
    """By family. A site of that family with no lane gets filler."""
    by_column: frozenset[SiteKey] = frozenset()
    """Sites whose arrays are filled as R fills them."""
    mirrored: frozenset[SiteKey] = frozenset()
    """Sites that get 1 − u for a uniform u, −z for a normal or t, or the other of two equally likely categories."""
    from_uniform: frozenset[str] = frozenset()
    """Forms that are made from R's uniforms."""


@dataclass(frozen=True, eq=False)
class PlaybackSettings:
    """The payload of a call to the player."""

    tape: Tape
    plan: Plan = field(default_factory=Plan)
    rtol: float = 1e-9
    filler: Filler = 0
    """What stands in where the tape has nothing: random values from this seed, or the ends of their range."""
    detailed: bool = False
    """Compare every parameter with R's, not only those that change the standard form."""
    forced: bool = False
    """Hand over R's own values, so that one site's difference does not spread to the others."""
    hasty: bool = False
    """Stop the port at the first request for another distribution than R's."""
    nudge: float = 0.0
    """Move each continuous variate by up to this share of itself."""
    repairs: Mapping[SiteKey, tuple[Repair, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class PortSite:
    key: SiteKey
    site: Site
    requests: int
    variates: int
    shape: tuple[int, ...] | None
    """That of every request, or None where they vary."""
    fillers: int


@dataclass(frozen=True)
class Departure:
    """A request whose parameters are not R's: shapes, then location and scale."""

    position: int
    reference: tuple[float, ...]
    port: tuple[float, ...]
    detail: str = ""
    """Which element the parameters are, where they are part of a vector or matrix."""


@dataclass
class Link:
    """The variates that one of R's sites gave to one of the port's."""

    port_site: int
    r_site: int
    draws: int = 0
    differing: int = 0
    first: Departure | None = None
    latest: Departure | None = None
    last: int = 0
    """How many of the draws had been served at the last one that differed."""
    comparable: bool = False
    """Whether both sides passed some parameter, rather than one of them scaling a standard variate itself."""
    scaled: bool = False
    """Whether the port passed a scale."""


@dataclass(frozen=True, eq=False)
class Log:
    """The evidence of a call to the player."""

    sites: tuple[PortSite, ...]
    request_sites: Ints
    request_sizes: Ints
    mismatches: int
    """Requests' variates whose standard form is not R's: another shape, or other probabilities."""
    worst_mismatch: float
    links: tuple[Link, ...]
    bypasses: tuple[Site, ...]
    restarts: tuple[Site, ...]
    restart_count: int
    drew_loading: bool
    stopped: bool
    """Whether the player stopped the port, because the tape had long run out or because it was hasty."""

    @property
    def fillers(self) -> int:
        return sum(site.fillers for site in self.sites)
