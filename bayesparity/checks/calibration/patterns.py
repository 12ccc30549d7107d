"""Naming what is wrong with ranks that are not uniform."""

import dataclasses
import math
from collections.abc import Callable

import numpy as np

from bayesparity.checks.calibration import facts
from bayesparity.checks.calibration.facts import Remark
from bayesparity.checks.calibration.trial import Trial
from bayesparity.core.judgement import Difference, Fact, Judgement
from bayesparity.results import Diagnosis
from bayesparity.stats.ranks import Floats, Gaps, Misfit, binomial_p_value, describe_misfit

TRANSFORMS: dict[str, tuple[Callable[[Floats], Floats], str]] = {
    "reciprocal": (np.reciprocal, "1 / {}, as when a precision is returned for a variance: invert them"),
    "square-root": (np.sqrt, "the square root of {}, as when an sd is returned for a variance: square them"),
    "square": (np.square, "the square of {}, as when a variance is returned for an sd: take their root"),
}

MOST_SWAPPED = 12
"""Up to this many elements, each one's truth is ranked among the others' draws too, after the transforms."""

_MOST_DESCRIBED = 20
_CLEAR_Z = 3.5
_QUIET = 1e-3

_JOINT_DIAGNOSES = {
    "pair": (
        "dependence",
        "Each parameter is right alone, but not {subject} together: draw each given the other's newest value, "
        "and keep the draws in their rows.",
    ),
    "data": (
        "misuses-data",
        "{subject} is right on average over the prior, but not for the data at hand: "
        "check that all the data reach its posterior, with their full weight, "
        "and that its prior, with any Jacobian, is the simulator's.",
    ),
}


def explain(
    result: Judgement, trial: Trial, gaps: Gaps, threshold: float, ranks: Floats, transformed: Floats, draws: int
) -> Judgement:
    """A parameter that is wrong alone spoils every joint quantity too, so those are named only when none is.

    A joint quantity can be the first to show such a fault. A parameter that is nearly established is then named too.
    """
    smallest = gaps.p_value.min(axis=1)
    ordered = np.argsort(smallest, kind="stable").tolist()
    margins = [row for row in ordered if trial.quantities[row].family == "parameter"]
    alone = [row for row in margins if smallest[row] <= threshold]
    joint = [] if alone else [row for row in ordered if smallest[row] <= threshold]
    alone = alone or [row for row in margins if smallest[row] * gaps.p_value[margins].size <= 10 * _QUIET]
    findings, diagnoses = [], []
    for place, row in enumerate(alone):
        name = trial.quantities[row].name
        patterns: tuple[facts.Pattern, ...] = ("miscalibrated",)
        if place < _MOST_DESCRIBED:
            patterns, diagnosis = _pattern(trial, name, describe_misfit(ranks[:, row], draws))
            early = ranks[: len(transformed), row]
            diagnoses += _repairs(trial, row, early, transformed, threshold) or diagnosis
        findings.append(Difference(name, _worst_event(trial, gaps, row, patterns)))
    for row in joint:
        quantity = trial.quantities[row]
        gap = float(np.abs(gaps.estimate[row]).max())
        findings.append(Difference(quantity.subject, facts.JointRanksOff(trial.tested, quantity, gap)))
        if quantity.family in _JOINT_DIAGNOSES and not alone:
            code, advice = _JOINT_DIAGNOSES[quantity.family]
            diagnoses.append(Diagnosis(code, quantity.subject, advice.format(subject=quantity.subject)))
    diagnoses = [diagnosis for diagnosis in diagnoses if diagnosis.code == "misuses-data"] or diagnoses
    reasons = (*with_others(findings), *[Remark.NEEDS_MATCHING_PRIOR] * (trial.options.method == "fixed"))
    return dataclasses.replace(result, reasons=reasons, findings=tuple(findings), diagnoses=tuple(diagnoses))


def with_others(findings: list[Difference]) -> tuple[Fact, ...]:
    return findings[0].fact, facts.MoreFailed(len(findings) - 1)


def _worst_event(trial: Trial, gaps: Gaps, row: int, patterns: tuple[facts.Pattern, ...]) -> Fact:
    event = int(np.argmax(np.abs(gaps.estimate[row]) / trial.events.scale))
    expected, is_central = float(trial.events.probabilities[event]), event >= len(trial.events.grid)
    observed = expected + float(gaps.estimate[row, event])
    return facts.RanksOff(trial.tested, trial.quantities[row].name, patterns, is_central, expected, observed)


def _pattern(trial: Trial, name: str, misfit: Misfit) -> tuple[tuple[facts.Pattern, ...], list[Diagnosis]]:
    """Its name, and its size where moving and stretching the draws would make the ranks uniform."""
    patterns: list[facts.Pattern] = []
    diagnoses = []
    if misfit.shift_z > _CLEAR_Z:
        way = "low" if misfit.shift > 0 else "high"
        size = f"about {abs(misfit.shift):.2g}" if abs(misfit.shift) < 3 else "over 3"
        patterns.append("biased low" if way == "low" else "biased high")
        diagnoses.append(("biased", f"lie {size} posterior sd too {way}: check the counts and shapes in its update"))
    if misfit.spread_z > _CLEAR_Z:
        way = "narrow" if misfit.spread > 1 else "wide"
        size = f"about {1 / misfit.spread:.2g} times" if abs(math.log(misfit.spread)) < 1 else "far from"
        patterns.append("too narrow" if way == "narrow" else "too wide")
        diagnoses.append((f"too-{way}", f"have {size} the right spread: check the scale or variance in its update"))
    explained = diagnoses if misfit.fit > _QUIET else []
    return tuple(patterns) or ("misshapen",), [
        Diagnosis(code, name, f"{trial.label}'s draws of {name} {text}.") for code, text in explained
    ]


def _p_value(trial: Trial, ranks: Floats) -> float:
    """The smallest over the events."""
    expected = trial.events.probabilities
    return float(binomial_p_value(trial.events.occur(ranks).sum(axis=0), len(ranks), expected, expected).min())


def _look_uniform(trial: Trial, ranks: Floats) -> bool:
    return _p_value(trial, ranks) * len(trial.events.probabilities) > 10 * _QUIET


def _repairs(trial: Trial, row: int, ranks: Floats, transformed: Floats, threshold: float) -> list[Diagnosis]:
    """Offered where the very replicates that fail as they stand are uniform once the truth is changed."""
    name = trial.quantities[row].name
    if _p_value(trial, ranks) > threshold:
        return []
    diagnoses = [
        Diagnosis(code, name, f"{trial.label}'s draws are calibrated for {text.format(name)}.")
        for place, (code, (_, text)) in enumerate(TRANSFORMS.items())
        if _look_uniform(trial, transformed[:, row, place])
    ]
    # Draws that are too wide can suit a neighbour by chance, so a swap must hold both ways and put the truth outside.
    crossed = transformed[:, :, len(TRANSFORMS) :]
    for other in range(crossed.shape[2] if np.abs(ranks - 0.5).mean() > 0.25 else 0):
        if _look_uniform(trial, crossed[:, row, other]) and _look_uniform(trial, crossed[:, other, row]):
            pair = " and ".join(trial.quantities[at].name for at in sorted((row, other)))
            text = f"{trial.label}'s draws of {pair} are each calibrated for the other: check their order and names."
            diagnoses.append(Diagnosis("swapped", name, text))
    return diagnoses
