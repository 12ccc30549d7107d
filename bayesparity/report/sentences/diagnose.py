"""The facts of `diagnose` in words."""

from bayesparity.diagnose import facts
from bayesparity.report.sentences import sentence


@sentence.register
def _(fact: facts.RunsDisagree) -> str:
    return (
        f"{fact.quantity} differs, but so do the runs of {fact.label} among themselves, as when each simulates its own "
        "data: the code sets a seed, and each run mixes another into it."
    )


@sentence.register
def _(_fact: facts.GiveSameData) -> str:
    return "Give both sides the same data in `args`, which replace a script's own assignments."
