"""Which of the port's values R also computes, and so which lines are under suspicion.

Values are paired by their numbers, wherever these turn up, since a port renames, vectorises and reorders.
"""

import math
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cached_property

import numpy as np

from bayesparity.instruments.trace.experiments import Observation
from bayesparity.instruments.trace.trace import Floats, Series, Trace, are_among, is_telling, signature


class Standing(Enum):
    EQUAL = "R has every value, element for element"
    SAME_NUMBERS = "R has every number, perhaps in another order"
    UNKNOWN = "it has no number that tells"
    UNMATCHED = "R lacks one of its numbers"


def _pool(series: Iterable[Series]) -> Floats:
    numbers = np.concatenate([np.empty(0), *(one.numbers for one in series)])
    return np.unique(numbers[is_telling(numbers)])


class Pairing:
    def __init__(self, reference: Trace, port: Observation) -> None:
        self.reference, self.port = reference, port
        self.pool, self._own_pool = _pool(reference.series), _pool(port.trace.series)
        self.only_in_r = self.pool[~are_among(self.pool, self._own_pool)]
        self._signatures = {key: one for one in reversed(reference.series) for key in _signatures(one)}
        self.ran = sorted(port.began, key=port.began.__getitem__)
        self.first_unmatched: dict[int, int] = {}
        """By site, the execution."""
        self.standings = {site: self._standing(site) for site in self.ran}

    def _standing(self, site: int) -> Standing:
        series = self.port.trace.series[site]
        telling = is_telling(series.numbers)
        if (lacking := telling & ~are_among(series.numbers, self.pool)).any():
            self.first_unmatched[site] = int(np.searchsorted(series.ends, lacking.argmax(), "right"))
            return Standing.UNMATCHED
        values = series.values()[:50]
        # An index counts from 1 in R.
        is_equal = all(
            v.size == 1 or not self._signatures.keys().isdisjoint(map(signature, (v, v + 1))) for v in values
        )
        if telling.any():
            return Standing.EQUAL if is_equal else Standing.SAME_NUMBERS
        is_varied = any(value.size > 4 and np.ptp(value) > 0 for value in values)
        return Standing.EQUAL if is_equal and is_varied else Standing.UNKNOWN

    @cached_property
    def signatures_only_in_r(self) -> frozenset[int]:
        return frozenset(self._signatures.keys() - {k for one in self.port.trace.series for k in _signatures(one)})

    @cached_property
    def reproduced(self) -> set[Series]:
        """R's assignments of which the port has every telling number."""
        return {
            one
            for one in self.reference.series
            if (telling := one.numbers[is_telling(one.numbers)]).size and are_among(telling, self._own_pool).all()
        }

    def counterpart(self, numbers: Floats) -> Series | None:
        """R's first assignment that holds these numbers."""
        telling = numbers[is_telling(numbers)][:20]
        holding = (one for one in self.reference.series if are_among(telling, np.sort(one.numbers)).all())
        exact = self._signatures.get(signature(numbers)) if numbers.size > 1 else None
        return exact or (next(holding, None) if telling.size else None)

    def sources(self, site: int) -> list[int]:
        """The sites that ran and that set what this one reads."""
        reads = self.port.sites[site].reads
        return [other for other in self.ran if other != site and not reads.isdisjoint(self.port.sites[other].sets)]

    def upstream(self, site: int, stops: Callable[[int], bool] = lambda _: False) -> list[int]:
        """This site and all that can feed it, nearest first, short of those at which it `stops`."""
        found = [site]
        for one in found:
            found += [other for other in self.sources(one) if other not in found and not stops(other)]
        return found

    def is_matched(self, site: int) -> bool:
        return self.standings[site] in (Standing.EQUAL, Standing.SAME_NUMBERS)

    def time_unmatched(self, site: int) -> int:
        return int(self.port.trace.series[site].times[self.first_unmatched[site]])

    @cached_property
    def vouched_for(self) -> set[int]:
        """The sites that fed a value which R has too, and so are most likely the port's own intermediates."""
        fed = (
            other
            for site in filter(self.is_matched, self.ran)
            for other in self.upstream(site, lambda other, site=site: self._may_follow(other, site))  # type: ignore[misc]
        )
        return set(fed)

    def _may_follow(self, other: int, site: int) -> bool:
        began = self.time_unmatched(other) if other in self.first_unmatched else self.port.began[other]
        return self.is_matched(other) or began > self.port.trace.series[site].times[-1]

    @cached_property
    def doubts(self) -> dict[int, float]:
        """How unlikely each site is to hold the first fault, in bits."""
        unmatched = sorted(self.first_unmatched.keys() - self.vouched_for, key=self.time_unmatched)
        doubts = {site: 1.5 * math.log2(rank + 1) for rank, site in enumerate(unmatched)}
        for site in unmatched:
            for other in self.upstream(site, lambda other: self.standings[other] is not Standing.UNKNOWN)[1:]:
                doubts.setdefault(other, doubts[site] + 1 + 2 * (other in self.vouched_for))
        usual = {Standing.EQUAL: 8, Standing.SAME_NUMBERS: 5, Standing.UNKNOWN: 5, Standing.UNMATCHED: 4}
        # With every number in place, the fault is one of order or of choice.
        return {site: doubts.get(site, usual[self.standings[site]] - 3 * (not unmatched)) for site in self.ran}


def _signatures(series: Series) -> list[int]:
    values = [*series.values()[:200], series.numbers]
    return [signature(value) for value in values if value.size > 1]
