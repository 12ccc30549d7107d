"""A distribution check's verdict in words."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from bayesparity.checks.distribution.explain import Evidence
from bayesparity.core.names import listing, plural
from bayesparity.results import Note
from bayesparity.stats.staged import Rules


def effort(evidence: Evidence) -> str:
    sides = zip(evidence.samplers, evidence.decision.tallies, strict=True)
    return " and ".join(f"{plural(1 if s.single else tally.runs, 'run')} of {s.label}" for s, tally in sides)


def resolution(evidence: Evidence, rules: Rules) -> str:
    parts = []
    for statistic, what in ((False, "draws"), (True, "a statistic")):
        chosen = rules.statistic == statistic
        if chosen.any():
            size = float(rules.resolution[chosen].max())
            shift = 2 * special.ndtri(0.5 + size / 2)
            parts.append(f"{size:g} in probability for {what}, which is a shift of {shift:.2g} sd")
    tolerated = f" A difference of up to {rules.tolerate.max():g} is tolerated on top." if rules.tolerate.any() else ""
    return f"{'; '.join(parts)}. A smaller difference may pass or fail.{tolerated}"


def undecided(evidence: Evidence, rules: Rules) -> tuple[str, str]:
    """Why the check is inconclusive, and what would settle it."""
    decision, assessment = evidence.decision, evidence.decision.assessment

    def names(features: np.typing.NDArray[np.bool_]) -> list[str]:
        flagged = features & decision.open
        alone = flagged[: evidence.grid.marginal_features].nonzero()[0]
        owners = evidence.grid.owners[:, alone if alone.size else flagged]
        return [evidence.names[quantity] for quantity in np.unique(owners)]

    if broken := names(assessment.broken[evidence.grid.owners[0]]):
        return (
            f"Only one side has draws of {listing(broken)} that are NaN, NA or infinite, too few to rule out chance.",
            "Find where the non-finite draws come from.",
        )
    if spread := names(assessment.established):
        place = evidence.names.index(spread[0])
        if still := [
            s.label
            for s, side in zip(evidence.samplers, evidence.portraits, strict=True)
            if not np.ptp(side[place].quantiles)
        ]:
            return (
                f"{spread[0]} is the same in every run of {listing(still)}, so it is exact or comes from a seed "
                "that cannot be reached. Any gap between the sides is no more than Monte Carlo error could explain.",
                f'Return the draws behind it, or set roles = {{ "{spread[0]}" = "fixed" }} and an `atol`.',
            )
        return (
            f"{listing(spread)} has the same centre on both sides, but varies differently from run to run.",
            "Two estimates of one quantity can differ in Monte Carlo error: return the draws behind it. "
            f'If its spread is part of the result, set roles = {{ "{spread[0]}" = "draws" }}.',
        )
    if drifting := names(assessment.drifting):
        return (
            f"The draws of {listing(drifting)} differ, but early draws differ from late ones enough to explain it.",
            "Drop the start of each run with `burn_in`, or run the chains for longer.",
        )
    reached = (np.abs(assessment.gap) + assessment.margin)[decision.open]
    wanted = np.maximum(*(rules.resolution + rules.tolerate)[evidence.grid.owners])[decision.open]
    worst = int(np.argmax(reached / wanted))
    quantity = int(evidence.grid.owners[0, decision.open][worst])
    have = [side.central[quantity] for side in (assessment.reference, assessment.port)]
    side = int(have[1] < have[0])
    # Enough for the margin, and a chance gap of its usual size, to fit inside the resolution.
    needed = max(have[side] * 2, 0.5 * (6.5 / wanted[worst]) ** 2)
    sampler, limit = evidence.samplers[side], min(1.0, math.ceil(reached[worst] * 1000) / 1000)
    how = "Its runs repeat each other, so it needs a longer chain, or a seed that changes."
    if not sampler.single:
        how = f"Set runs = {_round_up(decision.tallies[side].runs * needed / have[side])}, or make each run longer."
    return (
        f"No difference was established, but {listing(names(decision.open))} agreed only to within {limit:g} in "
        f"probability, not {wanted[worst]:g}.",
        f"{sampler.label} has {round(have[side]):,} effective draws of {evidence.names[quantity]} and needs about "
        f"{_round_up(needed):,}. {how}",
    )


def _round_up(number: float) -> int:
    unit = 10 ** max(0, int(math.log10(number)) - 1)
    return int(math.ceil(number / unit) * unit)


def notes(evidence: Evidence) -> Iterator[Note]:
    for sampler in evidence.samplers:
        if sampler.single:
            text = "Its runs take the same course whatever the seed, so one was used, with the error within its chain."
            yield Note("info", text, sampler.label)
    for quantity in np.flatnonzero(np.minimum(*(tally.broken_runs for tally in evidence.decision.tallies)))[:5]:
        yield Note("warning", f"Both sides have draws of {evidence.names[quantity]} that are not finite.")
