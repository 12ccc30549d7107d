"""The facts of a check with no `kind`, in words."""

from bayesparity.checks.automatic import facts
from bayesparity.report.sentences import sentence, sentences


@sentence.register
def _(fact: facts.SeenBy) -> str:
    return f"By {fact.kind}: {sentences(fact.facts)}"


@sentence.register
def _(fact: facts.IterationsTaped) -> str:
    return (
        f"At least {fact.iterations:,} iterations were compared, so a branch in the loop that is taken less than "
        f"once in {fact.rarest:,} may not have been met. The distributions were not compared: "
        '`kind = "distribution"` does that.'
    )
