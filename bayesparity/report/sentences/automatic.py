"""The facts of a check with no `kind`, in words."""

from bayesparity.checks.automatic import facts
from bayesparity.report.sentences import sentence, sentences


@sentence.register
def _(fact: facts.SeenBy) -> str:
    return f"By {fact.kind}: {sentences(fact.facts)}"
