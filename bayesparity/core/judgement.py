"""What a check concludes, as data. `report.sentences` puts it into words, so no logic ever reads a sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from bayesparity.results import Diagnosis, Estimate, Excerpt, Figure, Listing, Location, Note, Table, Verdict


class Fact:
    """One thing established. Each kind declares its own, as frozen data classes or enums, in its `facts` module."""


@dataclass(frozen=True)
class Difference:
    """An established difference in one quantity."""

    quantity: str
    fact: Fact
    calls: tuple[str, ...] = ()
    """Calls that reproduce it, ready to paste: the reference's, then the port's."""


@dataclass(frozen=True)
class Judgement:
    """The typed form of a `CheckResult`, whose fields of the same names say more."""

    kind: str
    verdict: Verdict
    reasons: tuple[Fact, ...]
    """They become the summary."""
    resolution: tuple[Fact, ...] = ()
    scope: tuple[Fact, ...] = ()
    next_step: tuple[Fact, ...] = ()
    findings: tuple[Difference, ...] = ()
    diagnoses: tuple[Diagnosis, ...] = ()
    notes: tuple[Note | Fact, ...] = ()
    tables: tuple[Table, ...] = ()
    figures: tuple[Figure, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    estimates: tuple[Estimate, ...] = ()
    counts: Mapping[str, int] = field(default_factory=dict)
    departure: Fact | None = None
    location: Location | None = None
    listings: tuple[Listing, ...] = ()
    passes_repaired: bool = False
    """Whether the port passed the whole check once the fault that `known` names was undone. Only for draws."""


@dataclass(frozen=True)
class Ignored(Fact):
    names: tuple[str, ...]


@dataclass(frozen=True)
class Unchecked(Fact):
    """In the suite's own words."""

    texts: tuple[str, ...]


@dataclass(frozen=True)
class OnlyUpTo(Fact):
    outputs: Mapping[str, str]


@dataclass(frozen=True)
class Derived(Fact):
    expressions: Mapping[str, str]


@dataclass(frozen=True)
class DrawnAtLoad(Fact):
    side: str
    places: tuple[str, ...]


@dataclass(frozen=True)
class LeftOut(Fact):
    """The top-level statements of one side that were cut or skipped, by file and line."""

    side: str
    places: tuple[str, ...]


def merged(judgements: Sequence[Judgement]) -> Judgement:
    """Of sides that were each held to the same property. The worst verdict stands, and is told first."""
    ordered = sorted(judgements, key=lambda one: ("fail", "inconclusive", "pass").index(one.verdict))
    joined = ("reasons", "findings", "diagnoses", "notes", "tables", "figures", "estimates")
    return replace(
        ordered[0],
        resolution=ordered[0].resolution or ordered[-1].resolution,
        scope=tuple(dict.fromkeys(fact for one in ordered for fact in one.scope)),
        counts={name: max(other.counts.get(name, 0) for other in ordered) for one in ordered for name in one.counts},
        **{name: sum((getattr(one, name) for one in ordered), ()) for name in joined},  # type: ignore[arg-type]
    )
