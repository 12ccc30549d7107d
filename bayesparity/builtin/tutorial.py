"""The tutorial's coffee shop, and how often a Beta interval covers the rate."""

from typing import Any

import numpy as np
from scipy import special

from bayesparity.models.conjugate import BetaBinomial


def printed() -> dict[str, Any]:
    """The figures as the tutorial prints them."""
    return {
        "prior": {"mean": 0.500},
        "week_1": {"alpha": 6, "beta": 16, "mean": 0.273, "lower": 0.113, "upper": 0.472},
        "week_2": {"alpha": 13, "beta": 29, "mean": 0.310, "lower": 0.181, "upper": 0.455},
        "at_once": {"alpha": 13, "beta": 29, "lower": 0.181, "upper": 0.455},
        "at_once_mean": 0.3095,
        "prob_above": 0.276,
        "raw_rate": 0.3000,
        "normal_approximation": {"lower": 0.158, "upper": 0.442},
    }


def figures() -> dict[str, Any]:
    def row(model: BetaBinomial) -> dict[str, float]:
        lower, upper = model.interval(0.95)
        return {"alpha": model.alpha, "beta": model.beta, "mean": model.mean(), "lower": lower, "upper": upper}

    prior = BetaBinomial(1, 1)
    week_1, at_once = prior.update(5, 20), prior.update(12, 40)
    raw_rate, at_once_row = at_once.mode(), row(at_once)
    margin = special.ndtri(0.975) * np.sqrt(raw_rate * (1 - raw_rate) / 40)
    return {
        "prior": {"mean": prior.mean()},
        "week_1": row(week_1),
        "week_2": row(week_1.update(7, 20)),
        "at_once_mean": at_once_row.pop("mean"),
        "at_once": at_once_row,
        "prob_above": at_once.prob_above(0.35),
        "raw_rate": raw_rate,
        "normal_approximation": {"lower": raw_rate - margin, "upper": raw_rate + margin},
    }


def densities() -> dict[str, Any]:
    rate, prior = np.linspace(0, 1, 101), BetaBinomial(1, 1)
    steps = {"prior": prior, "week_1": prior.update(5, 20), "week_2": prior.update(5, 20).update(7, 20)}
    lower, upper = steps["week_2"].interval(0.95)
    return {"rate": rate, "lower": lower, "upper": upper} | {name: model.density(rate) for name, model in steps.items()}


def _intervals(alpha: float, beta: float, trials: int) -> tuple[Any, ...]:
    """Every possible number of successes, as a column, with the limits of its interval."""
    successes = np.arange(trials + 1)[:, None]
    return successes, *BetaBinomial(alpha, beta).update(successes, trials).interval(0.95)


def _binomial(successes: Any, trials: int, rate: Any) -> Any:
    return special.comb(trials, successes) * rate**successes * (1 - rate) ** (trials - successes)


def coverage_at_fixed_rates(alpha: float, beta: float, trials: int) -> dict[str, Any]:
    rate = (np.arange(400) + 0.5) / 400
    successes, lower, upper = _intervals(alpha, beta, trials)
    return {
        "rate": rate,
        "coverage": np.sum(_binomial(successes, trials, rate) * ((lower <= rate) & (rate <= upper)), 0),
    }


def coverage_over_prior(alpha: int, beta: int, trials: int) -> float:
    """The coverage at each fixed rate, integrated against the prior.

    For whole-number shapes the integrand within each interval is a polynomial, so Gauss's rule is exact.
    """
    nodes, weights = np.polynomial.legendre.leggauss((trials + alpha + beta) // 2 + 1)
    successes, lower, upper = _intervals(alpha, beta, trials)
    rate = lower + (upper - lower) * (nodes + 1) / 2
    joint = _binomial(successes, trials, rate) * BetaBinomial(alpha, beta).density(rate)
    return float(np.sum(joint * weights * (upper - lower) / 2))


def nominal_coverage(alpha: int, beta: int, trials: int) -> float:
    """What theory says that average is, whatever the prior and the number of trials."""
    return 0.95
