"""Which of the port's values R also computes, and so which lines are under suspicion.

Values are paired by their numbers, wherever these turn up, since a port renames, vectorises and reorders.
"""

import math
from collections.abc import Callable, Collection, Iterable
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
    def __init__(self, reference: Trace, port: Observation, wrong: Collection[int] = ()) -> None:
        """`wrong` has the signatures of the port's outputs that R lacks."""
        self.reference, self.port = reference, port
        self.pool, self._own_pool = _pool(reference.series), _pool(port.trace.series)
        self.only_in_r = self.pool[~are_among(self.pool, self._own_pool)]
        self._signatures = {key: one for one in reversed(reference.series) for key in _signatures(one)}
        self.ran = sorted(port.began, key=port.began.__getitem__)
        self.first_unmatched: dict[int, int] = {}
        """By site, the execution."""
        self.wrong_outputs = [site for site in self.ran if _gives(port.trace.series[site], wrong)]
        self.standings = {site: self._standing(site) for site in self.ran}

    def _standing(self, site: int) -> Standing:
        series = self.port.trace.series[site]
        telling = is_telling(series.numbers)
        if (lacking := telling & ~are_among(series.numbers, self.pool)).any():
            self.first_unmatched[site] = int(np.searchsorted(series.ends, lacking.argmax(), "right"))
            return Standing.UNMATCHED
        if site in self.wrong_outputs:
            self.first_unmatched[site] = 0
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
        return self._sources[site]

    @cached_property
    def _sources(self) -> dict[int, list[int]]:
        sites = self.port.sites
        return {a: [b for b in self.ran if a != b and not sites[a].reads.isdisjoint(sites[b].sets)] for a in self.ran}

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
        vouched: set[int] = set()
        for site in filter(self.is_matched, self.ran):
            end, found = self.port.trace.series[site].times[-1], [site]
            for one in found:
                fed = [other for other in self.sources(one) if self._doubted_from(other) < end]
                vouched.update(other for other in fed if not self.is_matched(other))
                # A count or a choice can come out right from numbers that are wrong.
                found += [other for other in fed if other not in found and other in self.first_unmatched]
        return vouched

    def _doubted_from(self, site: int) -> int:
        return self.time_unmatched(site) if site in self.first_unmatched else self.port.began[site]

    @cached_property
    def reaching_a_fault(self) -> set[int]:
        """The sites that can feed a wrong output other than through a value which R has too."""
        is_equal = {site for site in self.ran if self.standings[site] is Standing.EQUAL}
        found = {other for site in self.wrong_outputs for other in self.upstream(site, is_equal.__contains__)}
        return found or set(self.ran) - is_equal

    @cached_property
    def doubts(self) -> dict[int, float]:
        """How unlikely each site is to hold the first fault, in bits. Each likely site makes later ones less so."""
        doubts: dict[int, float] = {}
        earlier = 1.0
        for site in sorted(self.first_unmatched, key=self.time_unmatched):
            own = 1.5 * (site in self.vouched_for) + 4 * (site not in self.reaching_a_fault)
            doubts[site], earlier = own + 1.5 * math.log2(earlier), earlier + 2**-own
        for site in list(doubts):
            for depth, other in enumerate(
                self.upstream(site, lambda one: one in self.first_unmatched or self.standings[one] is Standing.EQUAL)
            ):
                own = 0.5 + math.log2(depth + 1) / 2 + 1.5 * (other in self.vouched_for)
                doubts[other] = min(doubts.get(other, math.inf), doubts[site] + own)
        return {site: doubts.get(site, 7 + (site not in self.reaching_a_fault)) for site in self.ran}


def _gives(series: Series, signatures: Collection[int]) -> bool:
    return bool(series.numbers.size) and any(
        signature(one) in signatures for one in (series.numbers, series.values()[-1])
    )


def _signatures(series: Series) -> list[int]:
    values = [*series.values()[:200], series.numbers]
    return [signature(value) for value in values if value.size > 1]
