"""One result from those of sides that were each held to the same property."""

import dataclasses
from collections.abc import Sequence

from bayesparity.results import CheckResult


def merged(results: Sequence[CheckResult]) -> CheckResult:
    """The worst verdict stands, and is told first. Counts are the larger side's."""
    ordered = sorted(results, key=lambda result: ("fail", "inconclusive", "pass").index(result.verdict))
    evidence = ("findings", "diagnoses", "notes", "tables", "figures", "estimates")
    return dataclasses.replace(
        ordered[0],
        summary=" ".join(result.summary for result in ordered),
        resolution=ordered[0].resolution or ordered[-1].resolution,
        counts={name: max(other.counts.get(name, 0) for other in ordered) for one in ordered for name in one.counts},
        **{field: sum((getattr(result, field) for result in ordered), ()) for field in evidence},  # type: ignore[arg-type]
    )
