"""How one side stands against a printed table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from bayesparity.checks.published.cells import Judged
from bayesparity.results import Diagnosis, Note
from bayesparity.stats.tally import Floats
from bayesparity.tables import PrintedCell

Rows = Mapping[str, Sequence[PrintedCell]]
CURVE = np.r_[0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99]


@dataclass(frozen=True, eq=False)
class Standing:
    """A side's result, by the table's parameter names."""

    label: str
    cells: Mapping[str, Sequence[Judged]]
    shortfall: float = 0.0
    """Our largest error as a multiple of the table's. A pass needs at most 1."""
    curves: Mapping[str, Floats] = field(default_factory=dict)
    """Quantiles at CURVE."""
    diagnoses: Sequence[Diagnosis] = ()
    repaired: Mapping[str, Sequence[Judged]] = field(default_factory=dict)
    """The cells once the first diagnosis has been applied."""
    runs: int = 1
    draws: int = 0
    can_rerun: bool = True
    notes: Sequence[Note] = ()
    frozen: Sequence[str] = ()
    """Rows with a spread, whose draws stand still in every run."""
    spare: Sequence[str] = ()
    """Outputs that the table has no row for."""
    disagreeing: Sequence[str] = ()
    """Rows on which the side's runs differ from each other by more than their mixing explains."""

    def failing(self) -> list[str]:
        return [name for name, row in self.cells.items() if name in self.frozen or any(cell.fails for cell in row)]
