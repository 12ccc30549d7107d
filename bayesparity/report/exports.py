"""The table of an audit: each export of the R package, and how its port stands."""

from collections.abc import Mapping, Sequence

from bayesparity.core.names import plural
from bayesparity.results import Cell, CheckResult, Table

_STANDINGS = ("different", "equal", "not comparable", "not run", "not ported")


def exports_table(exports: Mapping[str, str], checks: Sequence[CheckResult]) -> Table:
    """A check has its export's name, or `name #2`."""
    rows: list[tuple[Cell, ...]] = []
    for name, why in exports.items():
        own = [check for check in checks if check.name.partition(" #")[0] == name]
        if own:
            rows.append((name, *_standing(own)))
        elif why != "not ported":
            rows.append((name, "not run", "", "", "") if why == "checked" else (name, "not comparable", "", "", why))
    rows.sort(key=lambda row: _STANDINGS.index(str(row[1])))
    if absent := [name for name in exports if all(row[0] != name for row in rows)]:
        rows.append((plural(len(absent), "other"), "not ported", "", "", ", ".join(absent)))
    flagged = tuple((place, 1) for place, row in enumerate(rows) if row[1] == "different")
    return Table(
        "Exports", ("export", "standing", "inputs", "R's branches run", "detail"), tuple(rows), flagged=flagged
    )


def _standing(checks: Sequence[CheckResult]) -> tuple[Cell, ...]:
    inputs = sum(check.counts.get("examples", 1) for check in checks if check.verdict != "error")
    in_r = [one for check in checks for one in check.coverage if one.unit == "branch"]
    best = max(in_r, key=lambda one: one.reached, default=None)
    branches = f"{best.reached} of {best.total}" if best else ""
    if differing := [check for check in checks if check.verdict in ("fail", "known")]:
        return "different", inputs, branches, " ".join(dict.fromkeys(check.summary for check in differing))
    if unsettled := [check for check in checks if check.verdict != "pass"]:
        return "not comparable", inputs, branches, unsettled[0].summary
    edges = sum(check.counts.get("edge cases", 0) for check in checks)
    return "equal", inputs, branches, f"{plural(edges, 'disagreement')} on edge cases, not counted." * bool(edges)
