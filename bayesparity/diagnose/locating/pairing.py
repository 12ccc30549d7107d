"""Which of the port's values R also computes, and so which lines are under suspicion.

Values are paired by their numbers, wherever these turn up, since a port renames, vectorises and reorders.
"""

import ast
import math
import re
from collections.abc import Callable, Collection, Iterable
from enum import Enum
from functools import cached_property

import numpy as np

from bayesparity.align.trees import leaves
from bayesparity.core.values import Value
from bayesparity.instruments.trace.experiments import Observation, Wanted
from bayesparity.instruments.trace.sites import span
from bayesparity.instruments.trace.trace import PARTS, Floats, Series, Trace, are_among, is_telling, signature
from bayesparity.languages.python.uses import last_name

NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?")


class Standing(Enum):
    EQUAL = "R has every value, element for element"
    SAME_NUMBERS = "R has every number, perhaps in another order"
    PART = "R has every number on the way to an assignment, so it is right unless it lacks a last step"
    UNKNOWN = "it has no number that tells"
    UNMATCHED = "R lacks one of its numbers"


_AMISS = {Standing.EQUAL: 0, Standing.SAME_NUMBERS: 1, Standing.PART: 1, Standing.UNKNOWN: 1, Standing.UNMATCHED: 2}


def _pool(series: Iterable[Series]) -> Floats:
    numbers = np.concatenate([np.empty(0), *(one.numbers for one in series)])
    return np.unique(numbers[is_telling(numbers)])


class Reference:
    """R's values: those that it assigns or returns, and the parts from which it makes them."""

    def __init__(self, trace: Trace, answer: Value | None = None) -> None:
        self.sources = trace.sources
        self.series = [one for one in trace.series if one.name != PARTS and one.numbers.size]
        assigned = {signature(one.value(len(one.ends) - 1)) for one in self.series}
        self.outputs: set[str] = set()
        for _, name, leaf in leaves(answer) if answer else ():
            self.outputs.add(name)
            if leaf.data.dtype.kind in "fib" and leaf.data.size and signature(leaf.data.ravel()) not in assigned:
                self.series.append(Series.of(*self._place_of(name), name, leaf.data))
        self.pool, self.parts = _pool(self.series), _pool(one for one in trace.series if one.name == PARTS)
        self.literals = {float(one) for text in self.sources.values() for one in NUMBER.findall(text)}
        # One side's log density is the other's energy.
        self.parts = np.unique(
            np.concatenate([sign * np.r_[self.parts, list(self.literals)] for sign in (1, -1)] + [-self.pool])
        )
        self.signatures = {key: one for one in reversed(self.series) for key in _signatures(one)}

    def _place_of(self, output: str) -> tuple[str, int]:
        """Where it is named in a list, if that is on one line only."""
        pattern = re.compile(rf"(^|[(,])\s*{re.escape(output)}\s*=[^=]")
        places = [
            (file, number)
            for file, text in self.sources.items()
            for number, line in enumerate(text.split("\n"), 1)
            if pattern.search(line)
        ]
        return places[0] if len(places) == 1 else ("", 0)


class Pairing:
    def __init__(self, reference: Reference, port: Observation, wrong: Collection[int] = ()) -> None:
        """`wrong` has the signatures of the port's outputs that R lacks."""
        self.reference, self.port = reference, port
        self._own_pool = _pool(port.trace.series)
        self.ran = sorted(port.began, key=port.began.__getitem__)
        self.first_unmatched: dict[int, int] = {}
        """By site, the execution."""
        self.wrong_outputs = [site for site in self.ran if _gives(port.trace.series[site], wrong)]
        self._wrong_of_right_numbers: set[int] = set()
        self.standings = {site: self._standing(site) for site in self.ran}
        self.unmatched = sorted(self.first_unmatched, key=self.doubted_from)

    def _standing(self, site: int) -> Standing:
        series, reference = self.port.trace.series[site], self.reference
        telling = is_telling(series.numbers)
        unassigned = telling & ~are_among(series.numbers, reference.pool)
        if (lacking := unassigned & ~are_among(series.numbers, reference.parts)).any():
            self.first_unmatched[site] = int(np.searchsorted(series.ends, lacking.argmax(), "right"))
            return Standing.UNMATCHED
        if site in self.wrong_outputs and (telling.any() or len(series.ends) == 1):
            self.first_unmatched[site] = 0
            self._wrong_of_right_numbers.add(site)
            return Standing.UNMATCHED
        if unassigned.any():
            return Standing.PART
        values = series.values(20)
        # An index counts from 1 in R.
        is_equal = signature(series.numbers) in reference.signatures or all(
            v.size == 1 or not reference.signatures.keys().isdisjoint(map(signature, (v, v + 1))) for v in values
        )
        if telling.any():
            return Standing.EQUAL if is_equal else Standing.SAME_NUMBERS
        is_varied = any(
            value.size > 4 and np.nanmax(value) > np.nanmin(value) for value in values if np.isfinite(value).any()
        )
        return Standing.EQUAL if is_equal and is_varied else Standing.UNKNOWN

    @cached_property
    def _own_signatures(self) -> set[int]:
        return {key for one in self.port.trace.series for key in _signatures(one)}

    @cached_property
    def wanted(self) -> Wanted:
        pool, parts = self.reference.pool, self.reference.parts
        parts = parts[~are_among(parts, pool)]
        has, has_part = are_among(pool, self._own_pool), are_among(parts, self._own_pool)
        signatures = frozenset(self.reference.signatures.keys() - self._own_signatures)
        return Wanted(pool[~has], parts[~has_part], np.union1d(pool[has], parts[has_part]), signatures)

    @cached_property
    def lacking(self) -> list[Series]:
        """R's values that the port does not have in the same order, the earliest first."""

        def is_lacking(one: Series) -> bool:
            return (
                signature(one.numbers) not in self._own_signatures
                if one.numbers.size > 1
                else one not in self.reproduced
            )

        def since(one: Series) -> int:
            new = is_telling(one.numbers) & ~are_among(one.numbers, self._own_pool)
            return int(one.times[np.searchsorted(one.ends, new.argmax(), "right")])

        return sorted(filter(is_lacking, self.reference.series), key=since)

    @cached_property
    def lapses(self) -> list[int]:
        """The sites in a loop that give R's values at first, and hardly ever after some pass. The earliest is first."""
        found = []
        for site in self.unmatched:
            series, execution = self.port.trace.series[site], self.first_unmatched[site]
            # The first term of a sum is also its first total.
            matched = execution - isinstance(self.port.sites[site].statement, ast.AugAssign)
            if matched > 0 and len(series.ends) > execution + 3:
                early, late = (
                    one[is_telling(one)] for one in np.split(series.numbers, series.ends[execution - 1 : execution])
                )
                counterpart = self.counterpart(series.value(execution - 1))
                # R's trace may merely have ended there.
                goes_on = counterpart is not None and counterpart not in self.reproduced
                if early.size and goes_on and are_among(late, self.reference.pool).mean() < 0.5:
                    found.append(site)
        return found

    def is_kept_by(self, after: "Pairing") -> bool:
        """Whether an edit leaves the port with R's values that it had, or gains many more than it loses."""
        return len(after.reproduced - self.reproduced) >= 4 * len(self.reproduced - after.reproduced)

    @cached_property
    def disagreement(self) -> float:
        """In bits. The less, the better the intermediates match R's."""
        return sum(_AMISS[one] for one in self.standings.values()) - 2 * len(self.reproduced)

    def telling_execution(self, site: int) -> int:
        """The pass in which to look at a site. Starting values, such as 0, hide many a difference."""
        if site in self.first_unmatched:
            return self.first_unmatched[site]
        times = self.port.trace.series[site].times
        return max(0, int(np.searchsorted(times, self.doubted_from(self.lapses[0]))) - 1) if self.lapses else 0

    @cached_property
    def reproduced(self) -> set[Series]:
        """R's assignments of which the port has every telling number."""
        return {
            one
            for one in self.reference.series
            if (telling := one.numbers[is_telling(one.numbers)]).size and are_among(telling, self._own_pool).all()
        }

    def counterpart(self, numbers: Floats, name: str = "") -> Series | None:
        """R's first assignment that holds these numbers. For a single count, or a 0, the name must agree too."""
        telling = numbers[is_telling(numbers)][:20]
        holding = (one for one in self.reference.series if are_among(telling, np.sort(one.numbers)).all())
        exact = self.reference.signatures.get(signature(numbers)) if numbers.size > 1 else None
        named = (one for one in self.reference.series if one.name == name and np.array_equal(one.numbers, numbers))
        return exact or next(holding if telling.size else named, None)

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

    def downstream(self, site: int, ends: Callable[[int], bool]) -> list[int]:
        """This site and those that it can feed, nearest first, up to and with those at which it `ends`."""
        found = [site]
        for one in found:
            if one == site or not ends(one):
                found += [other for other in self.ran if one in self.sources(other) and other not in found]
        return found

    def behind(self, site: int) -> list[int]:
        """This site, and those between it and the values that R has too, when it first differs. Nearest first."""
        when = self.doubted_from(site) if site in self.first_unmatched else self.port.trace.series[site].times[-1]

        def is_cleared(one: int) -> bool:
            is_right = self.standings[one] in (Standing.EQUAL, Standing.PART) and one not in self.misplaced
            return is_right or self.doubted_from(one) > when

        found = [site]
        for one in found:
            sources = self.sources(one)
            # A value that is right may still have been set in the wrong pass.
            deciding = [other for source in sources for other in self.sources(source) if self._decides(other, source)]
            found += [
                other for other in dict.fromkeys((*sources, *deciding)) if other not in found and not is_cleared(other)
            ]
        return found

    def _decides(self, condition: int, site: int) -> bool:
        test, inner = self.port.sites[condition].statement, self.port.sites[site].statement
        return isinstance(test, ast.If | ast.While) and test.lineno < inner.lineno <= (test.end_lineno or 0)

    @cached_property
    def misplaced(self) -> list[int]:
        """The sites that give R's numbers but perhaps the wrong ones: R has as many, in an order new to the port."""
        sizes = {one.numbers.size for one in self.lacking if one in self.reproduced}

        def may_be(site: int) -> bool:
            only_picks = isinstance(self.port.sites[site].node, ast.Name | ast.Attribute | ast.Subscript)
            has_rival = self.port.trace.series[site].numbers.size in sizes
            return has_rival and self.is_matched(site) and (only_picks or self.standings[site] is not Standing.EQUAL)

        return [site for site in self.ran if site in self._wrong_of_right_numbers or may_be(site)]

    def is_inert(self, site: int) -> bool:
        """It only names a value, makes room for one, or holds numbers that R's source has too."""
        node, numbers = self.port.sites[site].node, self.port.trace.series[site].numbers
        is_literal = not any(isinstance(one, ast.Name) and one.id != "np" for one in ast.walk(node))
        is_room = isinstance(node, ast.Call) and last_name(node.func).startswith(("zeros", "empty"))
        is_a_name = isinstance(node, ast.Name) and site not in self.misplaced
        return is_room or is_a_name or (is_literal and set(np.abs(numbers)) <= self.reference.literals)

    def is_matched(self, site: int) -> bool:
        return self.standings[site] in (Standing.EQUAL, Standing.SAME_NUMBERS, Standing.PART)

    def doubted_from(self, site: int) -> int:
        """When it first gave a value that is not known to be R's."""
        return int(self.port.trace.series[site].times[self.first_unmatched.get(site, 0)])

    @cached_property
    def vouched_for(self) -> set[int]:
        """The sites that fed a value which R has too, and so are most likely the port's own intermediates."""
        forms = ((one, self.port.forms.get((site.file, span(site.node)))) for one, site in enumerate(self.port.sites))
        # Only one column or item of these may have been used.
        several = {one for one, form in forms if form and (form.fields or form.holder in ("tuple", "dict"))}
        return self._feeding(filter(self.is_matched, self.ran)) - several

    def _feeding(self, sites: Iterable[int]) -> set[int]:
        """The sites that fed these while they gave R's values."""
        feeding: set[int] = set()
        for site in sites:
            end, found = self.port.trace.series[site].times[self.first_unmatched.get(site, 0) - 1], [site]
            for one in found:
                fed = [other for other in self.sources(one) if self.doubted_from(other) < end]
                # Numbers in another order say nothing for the codes and orders that put them there.
                is_reordered = site in self.misplaced or self.standings[site] is Standing.SAME_NUMBERS
                fed = [other for other in fed if other in self.first_unmatched or not is_reordered]
                feeding.update(other for other in fed if not self.is_matched(other))
                # A count or a choice can come out right from numbers that are wrong.
                found += [other for other in fed if other not in found and self._carries_much(other)]
        return feeding

    def _carries_much(self, site: int) -> bool:
        numbers = self.port.trace.series[site].numbers
        return site in self.first_unmatched or (not self.is_matched(site) and np.unique(numbers[:200]).size > 8)

    def edge(self, sites: Iterable[int]) -> list[int]:
        """The matched sites that feed these. One may give R's variance for its sd, or lack a last step."""
        found = [
            other
            for one in sites
            for other in self.sources(one)
            if self.is_matched(other) or self.port.began[other] < self.doubted_from(one) < self.doubted_from(other)
        ]
        for one in found:
            if self._relays(one):
                found += [other for other in self.sources(one) if self.is_matched(other) and other not in found]
        return sorted(dict.fromkeys(found), key=lambda one: -self.port.began[one])

    def _relays(self, site: int) -> bool:
        """It only hands on what a variable holds, or what one of the port's own functions returns."""
        node = self.port.sites[site].node
        returning = (self.port.sites[one] for one in self.sources(site))
        results = {name for one in returning if isinstance(one.statement, ast.Return) for _, name in one.sets}
        return isinstance(node, ast.Name | ast.Attribute) or last_name(getattr(node, "func", node)) in results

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
        matching = [site for site in self.ran if self.is_matched(site) or site in self.lapses]
        vouching = dict.fromkeys(self._feeding(matching), 1.2) | dict.fromkeys(self.vouched_for, 2.5)
        reordered = [site for site in self.misplaced if self.standings[site] is Standing.SAME_NUMBERS]
        for site in sorted([*self.unmatched, *reordered], key=self.doubted_from):
            own = vouching.get(site, 0) + (site in reordered) + 4 * (site not in self.reaching_a_fault)
            doubts[site], earlier = own + 1.5 * math.log2(earlier), earlier + 2**-own
        for site in list(doubts):
            for depth, other in enumerate(
                self.upstream(site, lambda one: one in self.first_unmatched or self.standings[one] is Standing.EQUAL)
            ):
                own = 0.5 + math.log2(depth + 1) / 2 + 0.6 * vouching.get(other, 0) + self.is_inert(other)
                doubts[other] = min(doubts.get(other, math.inf), doubts[site] + own)
        for site, bits in list(doubts.items()):
            for other in self.edge([site]):
                doubts[other] = min(doubts.get(other, math.inf), bits + 2.5 + (self.standings[other] is Standing.EQUAL))
        # A statement may have been left out where nothing is done.
        for site in self.ran:
            if isinstance(self.port.sites[site].statement, ast.Pass):
                doubts[site] = 2
        # What is carried into the next pass of a loop is set just before the first value that lapses.
        for site in (other for lapse in self.lapses[:1] for other in (*self.behind(lapse), *self.sources(lapse))):
            doubts[site] = min(
                doubts.get(site, math.inf),
                1.5 if isinstance(self.port.sites[site].statement, ast.If) else 3 + 0.5 * self.is_inert(site),
            )
        for lapse in self.lapses[:1]:
            # So is a branch that is taken for the first time just then.
            since, until = self.port.trace.series[lapse].times[self.first_unmatched[lapse] - 1 :][:2]
            new = [site for site in self.ran if since < self.port.began[site] < until]
            doubts |= {site: min(doubts.get(site, math.inf), math.log2(1 + len(new))) for site in new}
        for site in self.misplaced:
            doubts[site] = min(doubts.get(site, math.inf), 3)
        return {site: doubts.get(site, 7 + (site not in self.reaching_a_fault)) for site in self.ran}


def _gives(series: Series, signatures: Collection[int]) -> bool:
    return bool(series.numbers.size) and any(
        signature(one) in signatures for one in (series.numbers, series.value(len(series.ends) - 1))
    )


def _signatures(series: Series) -> list[int]:
    values = [*series.values(60), series.numbers]
    return [signature(value) for value in values if value.size > 1]
