"""Why a distribution check neither passes nor fails, what would settle it, and what bounds a pass."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from bayesparity.align.plan import Plan
from bayesparity.checks.distribution import facts
from bayesparity.checks.distribution.explain import Evidence
from bayesparity.checks.distribution.facts import Obstacle, Unsettled
from bayesparity.core.judgement import Fact
from bayesparity.core.names import split_index
from bayesparity.stats.staged import Rules
from bayesparity.stats.twosample import Flags

_SHARED = 3.0
"""How many times the other side's error the runs must disagree by."""


def _open(evidence: Evidence, features: Flags) -> tuple[str, ...]:
    flagged = features & evidence.decision.open
    alone = flagged[: evidence.grid.marginal_features].nonzero()[0]
    owners = evidence.grid.owners[:, alone if alone.size else flagged]
    return tuple(evidence.names[quantity] for quantity in np.unique(owners))


def objection(evidence: Evidence) -> Unsettled | None:
    """A difference that was seen, but that a right port could have."""
    assessment = evidence.decision.assessment
    if broken := _open(evidence, assessment.broken[evidence.grid.owners[0]]):
        return Unsettled(Obstacle.NOT_FINITE, broken)
    if spread := _open(evidence, assessment.established):
        place = evidence.names.index(spread[0])
        sides = zip(evidence.labels, evidence.marginals, strict=True)
        still = tuple(label for label, side in sides if not np.ptp(side[place].quantiles))
        return Unsettled(Obstacle.ONE_VALUE, spread[:1], still) if still else Unsettled(Obstacle.SPREAD, spread)
    drifting = _open(evidence, assessment.drifting)
    return Unsettled(Obstacle.DRIFT, drifting) if drifting else None


def shared_within_runs(evidence: Evidence) -> Unsettled | None:
    """Exchangeable values can still share a parameter on one side only, which pooling the runs would hide."""
    if any(sampler.single for sampler in evidence.samplers):
        return None
    for sampler, (mine, theirs) in zip(evidence.samplers, (evidence.marginals, evidence.marginals[::-1]), strict=True):
        for name, array, one, other in zip(evidence.names, sampler.arrays, mine, theirs, strict=True):
            if array.draws_inferred and one.runs_disagree and (one.errors > _SHARED * other.errors).any():
                return Unsettled(Obstacle.SHARED_WITHIN_RUNS, (name,), (sampler.label,))
    return None


def untested(evidence: Evidence, plan: Plan) -> Unsettled | None:
    """Something that a pass would have to take on trust."""
    for sampler in evidence.samplers:
        if uneven := sampler.uneven():
            return Unsettled(Obstacle.NOT_EXCHANGEABLE, _outputs(evidence.names[q] for q in uneven), (sampler.label,))
    for blocks in itertools.combinations([block for block in plan.blocks if not block.statistic], 2):
        lengths = [[plan.layouts[side].array_of(block.columns[side][0]).draws for block in blocks] for side in (0, 1)]
        if any(abs(first - second) <= 1 for first, second in lengths):
            sides = tuple(label for label, (a, b) in zip(evidence.labels, lengths, strict=True) if a != b)
            names = _outputs(name for block in blocks for name in block.names)
            return Unsettled(Obstacle.NOT_LINED_UP, names, sides or evidence.labels)
    return None


def scope(evidence: Evidence, plan: Plan) -> Iterator[Fact]:
    sides = [dict(zip(evidence.names, sampler.arrays, strict=True)) for sampler in evidence.samplers]
    if pooled := _outputs(name for side in sides for name, array in side.items() if array.draws_inferred):
        yield facts.Pooled(pooled)
    for layout, side in zip(plan.layouts, sides, strict=True):
        if layout.survey.counters:
            yield facts.Counters(layout.label, layout.survey.counters)
        if cut := {name: array.burn_in for name, array in side.items() if array.burn_in}:
            yield facts.StartDropped(layout.label, _outputs(cut), max(cut.values()))
    if len(plan.blocks) > 1:
        yield facts.Unlinked(tuple(_outputs(block.names) for block in plan.blocks))


def _outputs(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(split_index(name)[0] or name for name in names))


def shortfall(evidence: Evidence, rules: Rules) -> tuple[facts.Imprecise, facts.MoreDraws]:
    decision, assessment = evidence.decision, evidence.decision.assessment
    reached = (np.abs(assessment.gap) + assessment.margin)[decision.open]
    wanted = np.maximum(*(rules.resolution + rules.tolerate)[evidence.grid.owners])[decision.open]
    worst = int(np.argmax(reached / wanted))
    quantity = int(evidence.grid.owners[0, decision.open][worst])
    have = [side.central[quantity] for side in (assessment.reference, assessment.port)]
    side = int(have[1] < have[0])
    # Enough for the margin, and a chance gap of its usual size, to fit inside the resolution.
    needed = max(have[side] * 2, 0.5 * (6.5 / wanted[worst]) ** 2)
    sampler, limit = evidence.samplers[side], min(1.0, math.ceil(reached[worst] * 1000) / 1000)
    runs = None if sampler.single else _round_up(decision.tallies[side].runs * needed / have[side])
    return (
        facts.Imprecise(_open(evidence, decision.open), limit, float(wanted[worst])),
        facts.MoreDraws(sampler.label, evidence.names[quantity], round(have[side]), _round_up(needed), runs),
    )


def _round_up(number: float) -> int:
    unit = 10 ** max(0, int(math.log10(number)) - 1)
    return int(math.ceil(number / unit) * unit)
