"""The tables, figures and notes of a distribution check."""

from collections.abc import Iterator, Mapping

import numpy as np

from bayesparity.checks.distribution.explain import Evidence
from bayesparity.core.names import listing
from bayesparity.core.values import Law
from bayesparity.diagnose.marginals import STATISTICS, density_plot, law_series, law_statistic, series
from bayesparity.results import Cell, Estimate, Figure, Note, Plot, Role, Series, Table
from bayesparity.stats.tally import LEVELS

_ROLES: tuple[Role, Role] = ("r", "python")
_MOST_FIGURES = 6
_MOST_SUMMARISED = 100


def _by_concern(evidence: Evidence) -> list[int]:
    """The quantities that failed, then those left open, then the rest in their own order."""
    undecided = np.unique(evidence.grid.owners[:, evidence.decision.open]).tolist()
    return list(dict.fromkeys([*evidence.failed(), *undecided, *range(len(evidence.names))]))


def tables(evidence: Evidence, exact: Mapping[str, Law]) -> Iterator[Table]:
    assessment, decision = evidence.decision.assessment, evidence.decision
    order = _by_concern(evidence)
    marginal = slice(evidence.grid.marginal_features)
    undecided = set(evidence.grid.owners[0, marginal][decision.open[marginal]].tolist())
    limits = np.abs(assessment.gap) + assessment.margin
    rows: list[tuple[Cell, ...]] = [
        (
            evidence.names[quantity],
            "differs" if decision.failed[quantity] else "undecided" if quantity in undecided else "agrees",
            round(evidence.largest_gap(quantity), 4),
            round(min(1.0, float(limits[evidence.cdf_features(quantity)].max())), 4),
            *(round(side.central[quantity]) for side in (assessment.reference, assessment.port)),
        )
        for quantity in order
    ]
    yield Table(
        "Agreement of each quantity",
        (
            "quantity",
            "finding",
            "largest difference in CDF",
            "its upper confidence limit",
            *(f"effective draws, {s}" for s in evidence.labels),
        ),
        tuple(rows),
        flagged=tuple((row, 1) for row, quantity in enumerate(order) if decision.failed[quantity]),
    )
    rows = []
    for quantity in order[:_MOST_SUMMARISED]:
        name = evidence.names[quantity]
        for label, side in zip(evidence.labels, evidence.marginals, strict=True):
            rows.append((name, label, *map(_with_error, side[quantity].statistics, side[quantity].errors)))
        if name in exact:
            rows.append((name, "Exact", *(f"{law_statistic(exact[name], one):.6g}" for one in STATISTICS)))
    shown = f" Only the first {_MOST_SUMMARISED} quantities are shown." if len(order) > _MOST_SUMMARISED else ""
    caption = "From the first runs, each ± its Monte Carlo standard error. The verdict does not rest on these."
    yield Table("Summaries", ("quantity", "side", *STATISTICS), tuple(rows), caption + shown)


def _with_error(value: float, error: float) -> str:
    if not (np.isfinite(value) and 0 < error < np.inf):
        return f"{value:.6g}"
    decimals = 1 - int(np.floor(np.log10(error)))
    if not 0 <= decimals <= 8:
        return f"{value:.{max(2, int(np.log10(abs(value) / error + 1)) + 2)}g} ± {error:.2g}"
    return f"{value:.{decimals}f} ± {error:.{decimals}f}"


def estimates(evidence: Evidence) -> Iterator[Estimate]:
    for label, side in zip(evidence.labels, evidence.marginals, strict=True):
        for name, marginal in zip(evidence.names, side, strict=True):
            # Quartiles, because a mean or an sd need not exist.
            for place in (3, 4, 5):
                yield Estimate(
                    label, name, STATISTICS[place], float(marginal.statistics[place]), float(marginal.errors[place])
                )


def figures(evidence: Evidence, exact: Mapping[str, Law], titles: Mapping[str, str]) -> Iterator[Figure]:
    titled = [quantity for quantity, name in enumerate(evidence.names) if name in titles]
    shown = list(dict.fromkeys([*titled, *_by_concern(evidence)[:_MOST_FIGURES]]))
    for quantity in shown:
        name = evidence.names[quantity]
        sides = list(zip(evidence.labels, _ROLES, (side[quantity] for side in evidence.marginals), strict=True))
        layers = [law_series(exact[name])] if name in exact else []
        layers += [marginal.density_series(label, role) for label, role, marginal in sides]
        traces = tuple(series(label, role, "line", *marginal.trace) for label, role, marginal in sides)
        traces += tuple(
            series(f"{label}'s extremes", role, "points", *one.extremes) for label, role, one in sides if one.extremes
        )
        first = sides[0][2]
        trace = Plot("Trace", "run" if first.in_runs else "iteration", name, traces)
        plots = density_plot(name, layers, first.discrete), _cdf_gap(evidence, quantity), trace
        caption = (
            "A pass needs the confidence band to stay between the two dashed lines. The trace is the first run's, "
            "thinned, with the lowest and highest draws of the first runs."
        )
        if quantity == shown[-1] and len(shown) < len(evidence.names):
            caption += f" Only {len(shown)} of the {len(evidence.names):,} quantities are plotted."
        yield Figure(titles.get(name, name), plots, caption, headline=bool(evidence.decision.failed[quantity]))
    yield from _worst_pair(evidence)


def _cdf_gap(evidence: Evidence, quantity: int) -> Plot:
    assessment, criteria = evidence.decision.assessment, evidence.decision.criteria
    shown = (LEVELS > 0) & (LEVELS < 1)
    x = evidence.grid.thresholds[quantity][shown]
    gap, margin = (
        np.round(one[evidence.cdf_features(quantity)][shown], 5) for one in (assessment.gap, assessment.margin)
    )
    limit = float(criteria.resolution[quantity] + criteria.tolerate[quantity])
    layers = (
        series("confidence band", "python", "band", x, gap - margin, gap + margin),
        series(f"{evidence.labels[1]} − {evidence.labels[0]}", "python", "line", x, gap),
        Series("resolution", "neutral", "level", (), (-limit, limit)),
    )
    return Plot("Difference in CDF", evidence.names[quantity], "difference in cumulative probability", layers)


def _worst_pair(evidence: Evidence) -> Iterator[Figure]:
    decision, grid = evidence.decision, evidence.grid
    joint = np.arange(grid.owners.shape[1]) >= grid.marginal_features
    pairs = evidence.worst_pairs(decision.failed_pairs if decision.failed_pairs.any() else joint)
    for (first, second), feature in list(pairs.items())[:1]:
        layers = tuple(
            series(label, role, "points", side[first].trace[1], side[second].trace[1])
            for label, role, side in zip(evidence.labels, _ROLES, evidence.marginals, strict=True)
        )
        plot = Plot("", evidence.names[first], evidence.names[second], layers)
        worst = evidence.probability(feature)
        shares = (f"{share:.3g} in {label}" for share, label in zip(worst.shares, worst.labels, strict=True))
        caption = f"P({worst.event}) is {' and '.join(shares)}. The points are a thinned sample of the first run."
        yield Figure("The pair that agrees least", (plot,), caption, headline=bool(decision.failed_pairs.any()))


def notes(evidence: Evidence) -> Iterator[Note]:
    for sampler in evidence.samplers:
        if sampler.single and not sampler.is_saved:
            text = "Its runs take the same course whatever the seed, so one was used, with the error within its chain."
            yield Note("info", text, sampler.label)
    broken = np.flatnonzero(np.minimum(*(tally.broken_runs for tally in evidence.decision.tallies)))
    if names := [evidence.names[quantity] for quantity in broken]:
        yield Note("warning", f"Both sides have draws of {listing(names)} that are not finite.")
