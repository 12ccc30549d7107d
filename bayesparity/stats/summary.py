"""The summary table of a set of draws."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bayesparity.errors import InputError
from bayesparity.stats import diagnostics

PROBABILITIES = (0.025, 0.25, 0.5, 0.75, 0.975)
ESTIMATES = ("mean", "sd", *(f"{100 * probability:g}%" for probability in PROBABILITIES))
DIAGNOSTICS = ("mcse_mean", "mcse_sd", "ess_bulk", "ess_tail", "rhat")


def summarise(draws: ArrayLike, names: Sequence[str]) -> pd.DataFrame:
    """A row for each quantity of draws shaped (quantities, chains, draws): ESTIMATES, then DIAGNOSTICS.

    Args:
        draws: Shaped (quantities, chains, draws).
        names: The name of each quantity.
    """
    values = np.asarray(draws, dtype=np.float64)
    if values.ndim != 3 or len(values) != len(names) or not values.size:
        raise InputError(f"Draws of {len(names)} quantities must be shaped ({len(names)}, chains, draws).")
    with np.errstate(all="ignore"):
        # Sorting first is faster than the selection that np.quantile would make.
        quantiles = [np.quantile(np.sort(quantity, axis=None), PROBABILITIES) for quantity in values]
        columns = [values.mean(axis=(1, 2)), diagnostics.sd(values), quantiles]
    columns += [getattr(diagnostics, name)(values) for name in DIAGNOSTICS]
    return pd.DataFrame(np.column_stack(columns), index=list(names), columns=[*ESTIMATES, *DIAGNOSTICS])
