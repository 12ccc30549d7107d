"""What any kind of check may conclude about a side whose runs each simulate their own data."""

from dataclasses import dataclass

from bayesparity.core.judgement import Fact


@dataclass(frozen=True)
class RunsDisagree(Fact):
    label: str
    quantity: str


@dataclass(frozen=True)
class GiveSameData(Fact):
    pass
