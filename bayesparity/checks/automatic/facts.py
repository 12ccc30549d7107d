"""What the method that did not give the verdict saw."""

from dataclasses import dataclass

from bayesparity.core.judgement import Fact


@dataclass(frozen=True)
class SeenBy(Fact):
    kind: str
    facts: tuple[Fact, ...]
