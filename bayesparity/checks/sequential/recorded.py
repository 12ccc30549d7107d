"""What `sequential` records: its examples, the side's answer to each batch and piece, and the noise in some.

Each side is held to itself, so nothing that it is asked depends on the port.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from bayesparity.align.precision import Precision
from bayesparity.checks.sequential.facts import Stored
from bayesparity.checks.sequential.options import Options
from bayesparity.checks.sequential.splits import Split
from bayesparity.core.check import Context
from bayesparity.core.judgement import Difference, Judgement
from bayesparity.core.side import Side
from bayesparity.recording.codec import fingerprint
from bayesparity.recording.evidence import Evidence, is_direct
from bayesparity.recording.schema import Struct
from bayesparity.results import CheckResult, Finding, Table

_SPLIT = (Struct("sequential.split", Split, "whole data totals cuts shuffle"),)
_SHAPING = ("generate", "data", "totals", "examples", "max_pieces", "empty", "reorder")
_PROBES = Evidence("sequential.probes", options=("generate", "totals", "max_pieces"))
_EXAMPLES = Evidence("sequential.examples", _SPLIT, _SHAPING)
_SHRUNK = Evidence("sequential.shrunk", _SPLIT, (*_SHAPING, "state", "additive", "rtol", "atol"))
_PRECISION = Evidence(
    "sequential.precision",
    (Struct("sequential.precision", Precision, "rounding edge sensitivity scale solvers solved unrounded"),),
    ("state", "additive", "rtol"),
)
_RESULT = Evidence(
    "sequential.result",
    (
        Struct(
            "sequential.result",
            CheckResult,
            "kind verdict summary resolution next_step findings notes tables counts",
            unstored="diagnoses figures excerpts estimates name description section model evidence origin "
            "known_reason sources seed replay seconds side_seconds scope departure location listings coverage",
        ),
        Struct("sequential.finding", Finding, "quantity message calls"),
        Struct("sequential.table", Table, "title columns rows caption flagged headline"),
    ),
)


def result(side: Side, options: Options, context: Context, compute: Callable[[], Judgement]) -> Judgement:
    """The earliest recordings hold the side's finished result and none of its answers."""
    if not _RESULT.is_in(side):
        return compute()
    written = options.model_dump(exclude_defaults=True, by_alias=True)
    never_called: Any = compute
    old: CheckResult = _RESULT.of(side, never_called, options=written, ignore=context.matching.ignore)
    return Judgement(
        old.kind,
        old.verdict,
        (Stored(old.summary),),
        resolution=(Stored(old.resolution),),
        next_step=(Stored(old.next_step),),
        findings=tuple(Difference(one.quantity, Stored(one.message), one.calls) for one in old.findings),
        notes=old.notes,
        tables=old.tables,
        counts=old.counts,
    )


def probes(side: Side, compute: Callable[[], list[dict[str, Any]]]) -> list[dict[str, Any]]:
    return _PROBES.of(side, compute)


def examples(side: Side, names: Sequence[str], compute: Callable[[], list[Split]]) -> list[Split]:
    return _splits(_EXAMPLES, side, names, compute)


def shrunk(side: Side, names: Sequence[str], output: str, compute: Callable[[], list[Split]]) -> list[Split]:
    """The smallest example on which an output differs, if one is found, without those tried on the way."""
    return _splits(_SHRUNK, side, names, compute, output=output)


def precision(side: Side, split: Split, compute: Callable[[], Precision]) -> Precision:
    if is_direct(side):
        return compute()
    return _PRECISION.of(side, compute, example=fingerprint([split.whole, split.data, split.cuts, split.shuffle]))


def _splits(
    evidence: Evidence, side: Side, names: Sequence[str], compute: Callable[[], list[Split]], **about: str
) -> list[Split]:
    """Data that the suite gives are left out, or every example would hold a copy."""
    fixed = side.setup.args

    def generated() -> list[Split]:
        return [
            dataclasses.replace(split, data={name: split.data[name] for name in names if name not in fixed})
            for split in compute()
        ]

    return [
        dataclasses.replace(split, data={name: fixed[name] if name in fixed else split.data[name] for name in names})
        for split in evidence.of(side, generated, names=names, **about)
    ]
