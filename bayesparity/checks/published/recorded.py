"""What `published` records in place of the draws: how the side stands against each cell, whatever the port does."""

from collections.abc import Callable, Sequence

from bayesparity.checks.published.cells import Judged
from bayesparity.checks.published.standing import Standing
from bayesparity.core.check import Context
from bayesparity.core.side import Side
from bayesparity.recording.evidence import Evidence
from bayesparity.recording.schema import Struct
from bayesparity.results import Diagnosis
from bayesparity.tables import PrintedCell

_STANDING = Evidence(
    "published.standing",
    (
        Struct(
            "published.standing",
            Standing,
            "label cells shortfall curves diagnoses repaired runs draws can_rerun notes frozen spare disagreeing",
        ),
        Struct("published.cell", Judged, "value error table_error distance reach fails drifting heavy"),
        Struct("published.diagnosis", Diagnosis, "code quantity message"),
    ),
)


def standing(
    side: Side,
    cells: Sequence[PrintedCell],
    table_draws: float,
    runs: int | None,
    context: Context,
    compute: Callable[[], Standing],
) -> Standing:
    matching = context.matching
    settings = {
        "rename": matching.rename,
        "ignore": matching.ignore,
        "roles": matching.roles,
        "draw_axis": matching.draw_axis,
        "chain_axis": matching.chain_axis,
        "burn_in": matching.burn_in,
    }
    return _STANDING.of(
        side,
        compute,
        cells=[(cell.parameter, cell.statistic, cell.text) for cell in cells],
        draws=table_draws,
        runs=runs,
        matching={key: value for key, value in settings.items() if value not in (None, (), {})},
        known=context.known,
        rate=context.false_fail_rate,
    )
