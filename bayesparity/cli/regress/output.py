"""A regression as tables and as JSON."""

import pandas as pd
from pydantic_core import to_json as strict_json

from bayesparity.models.regression import RegressionFit
from bayesparity.results import Table
from bayesparity.stats.summary import DIAGNOSTICS, ESTIMATES


def tables(fit: RegressionFit, predictions: pd.DataFrame | None, level: float) -> list[Table]:
    summary = fit.summary()
    scales = "sigma2 is the error variance, sigma its square root and tau = 1 / sigma2 the precision."
    made = [_table("Posterior from the draws", "parameter", summary[list(ESTIMATES)], scales)]
    if fit.has_exact:
        made.append(_table("Exact posterior", "parameter", fit.exact()))
    diagnostics = summary[list(DIAGNOSTICS)].round({"ess_bulk": 0, "ess_tail": 0, "rhat": 3})
    made.append(_table("Monte Carlo error and convergence", "parameter", diagnostics))
    if predictions is not None:
        numbered = predictions.set_axis(range(1, len(predictions) + 1))
        caption = f"The median and the {100 * level:.10g}% interval for a new response."
        made.append(_table("Predictions", "row", numbered, caption))
    return made


def to_json(fit: RegressionFit, prior: str, seed: int, predictions: pd.DataFrame | None, level: float) -> str:
    """Strict JSON: a number that is infinite or undefined is null."""
    assert fit.design is not None
    document = {
        "schema": 1,
        "formula": fit.design.formula,
        "prior": prior,
        "rows": fit.rows,
        "dropped": fit.dropped,
        "seed": seed,
        **vars(fit.schedule),
        "summary": fit.summary().to_dict("index"),
        "exact": fit.exact().to_dict("index") if fit.has_exact else None,
        "level": level,
        "predictions": None if predictions is None else predictions.to_dict("records"),
        "warnings": fit.warnings(),
    }
    return strict_json(document, indent=2, inf_nan_mode="null").decode()


def _table(title: str, first_column: str, frame: pd.DataFrame, caption: str = "") -> Table:
    rows = ((name, *values) for name, values in zip(frame.index.tolist(), frame.to_numpy().tolist(), strict=True))
    return Table(title, (first_column, *frame.columns), tuple(rows), caption)
