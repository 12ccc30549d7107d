"""What is special about the inputs on which a port fails."""

import enum
from collections.abc import Sequence

import numpy as np

from bayesparity.core.side import Arguments


class Trait(enum.Enum):
    LENGTH_0 = enum.auto()
    LENGTH_1 = enum.auto()
    MISSING = enum.auto()
    TIES = enum.auto()
    ZERO = enum.auto()
    NEGATIVE = enum.auto()


def _traits(args: Arguments) -> set[tuple[str, Trait]]:
    found = set()
    for name, value in args.items():
        if isinstance(value, int | float | np.ndarray) and (array := np.asarray(value)).dtype.kind in "fi":
            has = {
                Trait.LENGTH_0: array.size == 0,
                Trait.LENGTH_1: array.ndim and array.size == 1,
                Trait.MISSING: np.isnan(array).any(),
                Trait.TIES: np.unique(array).size < array.size,
                Trait.ZERO: (array == 0).any(),
                Trait.NEGATIVE: (array < 0).any(),
            }
            found |= {(name, trait) for trait in Trait if has[trait]}
    return found


def telling_traits(failing: Sequence[Arguments], passing: Sequence[Arguments]) -> list[tuple[str, Trait, int]]:
    """Those that every failing input has and chance does not explain, each with how many passing inputs have it."""
    others = [_traits(args) for args in passing]
    shared = set.intersection(*map(_traits, failing)) if failing else set()
    counted = [(name, trait, sum((name, trait) in one for one in others)) for name, trait in shared]
    shares = {one: (one[2] + len(failing)) / (len(passing) + len(failing)) for one in counted}
    return sorted(
        (one for one in counted if shares[one] ** len(failing) < 0.02), key=lambda one: (one[2], one[0], one[1].value)
    )[:2]
