"""Why a distribution check neither passes nor fails, and what would settle it."""

import math

import numpy as np

from bayesparity.checks.distribution import facts
from bayesparity.checks.distribution.explain import Evidence
from bayesparity.checks.distribution.facts import Obstacle, Unsettled
from bayesparity.stats.staged import Rules
from bayesparity.stats.twosample import Flags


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
