"""Holding a result against the failure that its suite declares."""

import dataclasses

from bayesparity.align.compare import for_output
from bayesparity.core.names import listing, meanings
from bayesparity.results import CheckResult
from bayesparity.suite.spec import Known

_OF_A_REQUEST = ("rate-for-scale", "variance-for-sd", "parameter-offset")
_DIAGNOSED_IN_PART = ("distribution", "lockstep")
"""Kinds that try a diagnosis on one quantity's first runs or on one tape, which is less than a pass needs."""


def _takes_two(result: CheckResult, name: str) -> bool:
    """Lockstep lists a mended request beside all else that had to change with it. Other diagnoses each suffice."""
    codes = [one.code for one in result.diagnoses if one.quantity == name]
    return result.kind != "values" and len(codes) > 1 and any(code in _OF_A_REQUEST for code in codes)


def apply_known(result: CheckResult, known: Known | None, passes_repaired: bool) -> CheckResult:
    """`known` only where the check fails in just the declared way. A pass, or another failure, is a fail.

    Args:
        result: As the check gave it.
        known: The failure that the suite declares.
        passes_repaired: As in `Judgement`.
    """
    if known is None or result.verdict == "error":
        return result
    differing = list(dict.fromkeys(finding.quantity for finding in result.findings))
    covered = {name: [q for q in known.quantities if for_output({q: True}, name, False)] for name in differing}
    others = [name for name in differing if not covered[name]]
    absent = [q for q in known.quantities if not any(q in declared for declared in covered.values())]
    explained = {diagnosis.quantity for diagnosis in result.diagnoses if diagnosis.code == known.code}
    unexplained = [name for name in differing if known.code and (name not in explained or _takes_two(result, name))]
    unchecked = [] if known.code else [f"{listing(differing)} may differ in any way, since `known` gives no `code`."]
    if others:
        problem = f"Only {listing(known.quantities)} is declared `known`, not {listing(others)}."
    elif vague := [found for q in known.quantities if len(found := meanings(q, differing)) > 1]:
        problem = f"A name in `known` could mean any of {listing(vague[0])}. Give the full name of each that you mean."
    elif result.verdict == "inconclusive":
        return result
    elif absent:
        problem = (
            f"But {listing(absent)} is declared `known` to differ, and it does not. If that is mended, remove `known`."
        )
    elif unexplained:
        problem = f"It is declared `known` as {known.code}, which does not explain {listing(unexplained)}."
    elif known.code and result.kind in _DIAGNOSED_IN_PART and not passes_repaired:
        problem = f"It is declared `known` as {known.code}, but with that undone it was not seen to pass the check."
    else:
        return dataclasses.replace(
            result, verdict="known", known_reason=known.reason, scope=(*result.scope, *unchecked)
        )
    return dataclasses.replace(result, verdict="fail", summary=f"{result.summary} {problem}", next_step="")
