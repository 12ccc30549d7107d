"""The plots in a regression's report."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayesparity.diagnose.marginals import series
from bayesparity.models.regression import RegressionFit
from bayesparity.models.regression.formula.syntax import show
from bayesparity.models.regression.reduction import Floats
from bayesparity.results import Figure, Plot, Role
from bayesparity.stats.density import density

_MOST_POINTS = 500
_CHAIN_ROLES: tuple[Role, ...] = ("python", "r", "table", "neutral")
"""For their colours."""
_MOST_CHAINS = len(_CHAIN_ROLES)
_MOST_COEFFICIENTS = 40


def figures(fit: RegressionFit, frame: pd.DataFrame, level: float) -> list[Figure]:
    shown = [*range(min(len(fit.names), _MOST_COEFFICIENTS)), len(fit.names)]
    *first, last = (_posterior_figure(fit, index) for index in shown)
    if (more := len(fit.names) - _MOST_COEFFICIENTS) > 0:
        last = replace(last, caption=f"{last.caption} The last {more:,} coefficients are in the tables only.".strip())
    return [_data_figure(fit, frame, level), *first, last]


def _data_figure(fit: RegressionFit, frame: pd.DataFrame, level: float) -> Figure:
    assert fit.design is not None
    rows, responses = fit.design.observed(frame)
    chosen = _evenly(len(rows))
    sample, observed = frame.iloc[rows[chosen]], responses[chosen]
    fitted = fit.predict(sample, noise=False)["fit"].to_numpy()
    response = show(fit.design.terms.response)
    predictors = [name for name in fit.design.predictors if name in frame]
    if len(predictors) == 1 and not fit.design.levels:
        x = np.asarray(sample[predictors[0]], dtype=np.float64)
        grid = np.linspace(x.min(), x.max(), 100, dtype=np.float64)
        curve = fit.predict({predictors[0]: grid}, level)
        layers = (
            series(f"{100 * level:.10g}% prediction", "python", "band", grid, *curve[["lower", "upper"]].to_numpy().T),
            series("Fit", "python", "line", grid, curve["fit"].to_numpy()),
            series("Data", "neutral", "points", x, observed),
        )
        first = Plot("Fit", predictors[0], response, layers)
    else:
        first = Plot("Fit", "fitted value", response, (series("Data", "neutral", "points", fitted, observed),))
    residuals = series("Data", "neutral", "points", fitted, observed - fitted)
    zero = series("Zero", "exact", "level", np.zeros(1), np.zeros(1))
    caption = f"{len(sample):,} of the {fit.rows:,} rows, evenly spaced." if len(sample) < fit.rows else ""
    return Figure("Data and fit", (first, Plot("Residuals", "fitted value", "residual", (zero, residuals))), caption)


def _posterior_figure(fit: RegressionFit, index: int) -> Figure:
    name, chains = (*fit.names, "σ²")[index], fit.values[index]
    traces = (
        series(f"Chain {number}", _CHAIN_ROLES[number - 1], "line", *_trace(chain))
        for number, chain in enumerate(chains[:_MOST_CHAINS], start=1)
    )
    x, height = density(np.sort(chains, axis=None))
    layers = [series("Draws", "python", "line", x, height)]
    if fit.has_exact:
        layers.insert(0, series("Exact", "exact", "line", x, _exact_density(fit, index, x)))
    plots = Plot("Trace", "draw number", name, tuple(traces)), Plot("Density", name, "density", tuple(layers))
    remarks = {
        f"The trace shows {_MOST_CHAINS} of the {len(chains)} chains, and the density all.": len(chains) > _MOST_CHAINS,
        "The trace keeps the lowest and highest draw of each short stretch.": chains.shape[1] > _MOST_POINTS,
    }
    return Figure(name, plots, " ".join(text for text, applies in remarks.items() if applies))


def _trace(chain: Floats) -> tuple[Floats, Floats]:
    stretches = np.array_split(np.arange(len(chain)), min(len(chain), _MOST_POINTS // 2))
    places = np.unique([one[[chain[one].argmin(), chain[one].argmax()]] for one in stretches])
    return places + 1.0, chain[places]


def _exact_density(fit: RegressionFit, index: int, x: Floats) -> Floats:
    posterior = fit.exact_posterior
    is_variance = index == len(fit.names)
    return np.asarray(
        posterior.sigma2.density(x) if is_variance else posterior.coefficients.density(x[:, None])[:, index]
    )


def _evenly(count: int) -> np.typing.NDArray[np.intp]:
    return np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(np.intp)
