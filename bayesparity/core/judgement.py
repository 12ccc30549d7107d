"""What a check concludes, as data. `report.sentences` puts it into words, so no logic ever reads a sentence."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bayesparity.results import Diagnosis, Estimate, Excerpt, Figure, Note, Table, Verdict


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
