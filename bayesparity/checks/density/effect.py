"""How much a difference matters: the reference's draws, reweighted to the port's density."""

import numpy as np

from bayesparity.checks.density.comparison import Comparison
from bayesparity.checks.density.facts import Effect, NoEffect
from bayesparity.instruments.density.model import flat
from bayesparity.instruments.density.points import element_name
from bayesparity.stats.diagnostics import ess_mean

_LEAST_SHARE = 0.25
"""Of the draws, that the weights must be worth."""
_LEAST_DRAWS = 25


def effect(comparison: Comparison) -> Effect | NoEffect:
    meeting, count = comparison.meeting, comparison.meeting.survey.bulk
    if (comparison.support_differs & ~np.isfinite(comparison.densities[0]) & ~comparison.is_remote).any():
        return NoEffect.WIDER
    gaps = np.where(comparison.is_compared, comparison.gaps, -np.inf)[:count]
    if np.ptp(gaps) < 1e-6:
        is_likely = comparison.differs & ~comparison.is_bulk & (np.minimum(*comparison.drops) < 0)
        is_elsewhere = is_likely & (np.abs(comparison.gaps) > 1e-3)
        return NoEffect.OTHER_MODE if is_elsewhere.any() else NoEffect.ONLY_FAR_OUT
    weights = np.exp(gaps - gaps.max())
    weights /= weights.sum()
    if not 1 / (weights @ weights) >= _LEAST_SHARE * count:
        return NoEffect.UNEVEN_WEIGHTS
    variables = [one for one in meeting.pairing.outlines[0].variables if one.name not in meeting.pairing.left_out[0]]
    draws = np.hstack([flat(meeting.survey.evaluation.values[one.name])[:count, one.elements] for one in variables])
    elements = [(one, at) for one in variables for at in range(len(one.elements))]
    varies = np.flatnonzero(draws.std(0) > 0)
    scores = ((draws - draws.mean(0)) / draws.std(0))[:, varies]
    sizes = np.minimum(ess_mean(scores.T[:, None, :]), count)
    if not len(varies) or not np.median(sizes) >= _LEAST_DRAWS:
        return NoEffect.FEW_DRAWS
    shifts = weights @ scores
    errors = np.sqrt(((weights[:, None] * (scores - shifts) - scores / count) ** 2).sum(0) * count / sizes)
    ratios = np.sqrt(weights @ (scores - shifts) ** 2)
    most, widest = int((np.abs(shifts) - 2 * errors).argmax()), int(np.abs(np.log(ratios)).argmax())
    return Effect(
        element_name(*elements[varies[most]]),
        float(shifts[most]) if abs(shifts[most]) > 2 * errors[most] else 0.0,
        float(np.nanmax(np.abs(shifts) + 2 * errors)),
        element_name(*elements[varies[widest]]),
        float(ratios[widest]),
    )
