"""The ways in which a faithful port may take one family's variates in another order than R drew them."""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from bayesparity.checks.lockstep.groups import group_orders, labellings
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.instruments.tape.plan import FILLER, UNUSED, Lane, PortSite
from bayesparity.instruments.tape.tape import Ints, Tape

T = TypeVar("T")
Layout = tuple[tuple[str, ...], tuple[Lane, ...]]
"""What was done, in words, and the lanes that do it."""
_DECIDING = ("uniform", "exponential-rate", "exponential-scale")


@dataclass(frozen=True, eq=False)
class Source:
    """The variates of one of R's sites."""

    place: str
    form: str
    positions: Ints
    calls: int
    size: int
    """That of every call, or 0 where they vary."""


def sources(tape: Tape, family: str) -> list[Source]:
    if (queue := tape.queues.get(family)) is None:
        return []
    found, sites = [], queue.sites()
    for index in np.unique(queue.call_sites).tolist():
        sizes, site = queue.call_sizes[queue.call_sites == index], tape.sites[index]
        size = int(sizes[0]) if (sizes == sizes[0]).all() else 0
        found.append(Source(site.place, site.form, np.flatnonzero(sites == index), len(sizes), size))
    return found


def cheapest_first(choices: Sequence[Sequence[T]]) -> Iterator[tuple[T, ...]]:
    """One from each list in every way, by the sum of their places in the lists."""
    start = (0,) * len(choices)
    waiting, seen = [(0, start)] if all(choices) else [], {start}
    while waiting:
        cost, places = heapq.heappop(waiting)
        yield tuple(options[place] for options, place in zip(choices, places, strict=True))
        for i, options in enumerate(choices):
            following = (*places[:i], places[i] + 1, *places[i + 1 :])
            if following[i] < len(options) and following not in seen:
                seen.add(following)
                heapq.heappush(waiting, (cost + 1, following))


class Arranger:
    """`most` bounds each list of choices. `hints` are lengths that a flat run of variates may be cut into."""

    def __init__(
        self, trial: Trial, family: str, sites: Sequence[PortSite], most: int, hints: Sequence[int] = ()
    ) -> None:
        self.family, self.sites, self.most, self.hints = family, list(sites), most, hints
        self.tape, self.log = trial.tape, trial.log
        self.labellings = labellings(trial.source.player.setup.args)
        self.sources = sources(self.tape, family)

    def layouts(self) -> Iterator[Layout]:
        """First with sites paired by how much they draw, then with the family as a whole."""
        totals = {site.variates for site in self.sites} & {len(source.positions) for source in self.sources}
        pairings = [self._some(self._pairings(total)) for total in sorted(totals)]
        groupings = [[pair for pairs in choice for pair in pairs] for choice in self._some(cheapest_first(pairings))]
        streams = [self._grouped(pairs) for pairs in groupings] + ([self._grouped([])] if totals else [])
        # Taken by diagonals, so that neither the pairings nor one pairing's layouts use up the whole search.
        for depth in itertools.count(1):
            found = [layout for stream in streams[:depth] if (layout := next(stream, None))]
            yield from found
            if not found and depth >= len(streams):
                return

    def _some(self, options: Iterable[T]) -> list[T]:
        return list(itertools.islice(options, self.most))

    def _pairings(self, total: int) -> Iterator[list[tuple[PortSite, Source]]]:
        sites = [site for site in self.sites if site.variates == total]
        theirs = [source for source in self.sources if len(source.positions) == total]
        if len(sites) <= len(theirs):
            return (list(zip(sites, chosen, strict=True)) for chosen in itertools.permutations(theirs, len(sites)))
        return (list(zip(chosen, theirs, strict=True)) for chosen in itertools.permutations(sites, len(theirs)))

    def _grouped(self, pairs: Sequence[tuple[PortSite, Source]]) -> Iterator[Layout]:
        sites = [site for site in self.sites if all(site is not paired for paired, _ in pairs)]
        theirs = [source for source in self.sources if all(source is not paired for _, paired in pairs)]
        choices = [self._some(self._paired(site, source)) for site, source in pairs]
        if sites and theirs:
            choices.append(self._some(self._unpaired(sites, theirs)))
        return self._joined(choices)

    def _joined(self, choices: Sequence[Sequence[Layout]]) -> Iterator[Layout]:
        for choice in cheapest_first(choices):
            yield tuple(word for words, _ in choice for word in words), tuple(x for _, lanes in choice for x in lanes)

    def _unpaired(self, sites: list[PortSite], theirs: list[Source]) -> Iterator[Layout]:
        keys, merged = (
            tuple(site.key for site in sites),
            np.sort(np.concatenate([source.positions for source in theirs])),
        )
        if len(merged) != sum(site.variates for site in sites):
            for fewer_sites, fewer_sources in _without_unused(sites, theirs):
                for words, lanes in itertools.islice(self._unpaired(fewer_sites, fewer_sources), 4):
                    yield (f"some {self.family} variates are drawn and never used", *words), lanes
            yield from self._when_needed(sites, theirs, merged)
        yield from self._by_group(sites, merged)
        if len(sites) == len(theirs):
            yield from itertools.islice(
                self._joined([self._some(map_) for map_ in map(self._paired, sites, theirs)]), 8
            )
        for words, positions in self._merges(sites, theirs, merged):
            if len(sites) == 1:
                yield from ((words + more, lanes) for more, lanes in self._single(sites[0], positions, theirs))
                continue
            for more, parts in self._splits(sites, positions):
                choices = [self._some(self._single(site, part, theirs)) for site, part in parts]
                yield from ((words + more + last, lanes) for last, lanes in itertools.islice(self._joined(choices), 4))
            yield words, (Lane(keys, positions),)

    def _by_group(self, sites: list[PortSite], merged: Ints) -> Iterator[Layout]:
        queue, keys = self.tape.queues[self.family], tuple(site.key for site in sites)
        their_sizes = queue.call_sizes[np.isin(queue.call_sizes.cumsum() - 1, merged)] if self.labellings else merged
        own = [index for index, site in enumerate(self.log.sites) if site.key in keys]
        for labels in (labels for labels in self.labellings if len(merged) % len(labels) == 0):
            theirs = [order.argsort() for order in group_orders(labels, their_sizes)]
            mine = list(group_orders(labels, self.log.request_sizes[np.isin(self.log.request_sites, own)]))
            for way, order in enumerate([] if theirs and mine else theirs + mine):
                words = f"one side draws its {self.family} variates group by group{', downwards' * way}"
                yield (words,), (Lane(keys, merged.reshape(-1, len(labels))[:, order].ravel()),)

    def _when_needed(self, sites: list[PortSite], theirs: list[Source], merged: Ints) -> Iterator[Layout]:
        """An acceptance test may skip its uniform when the answer is already known."""
        if not all(source.form in _DECIDING and source.size == 1 for source in theirs):
            return
        keys, draws = tuple(site.key for site in sites), self.tape.queues[self.family].draws()[merged]
        words = (f"the {self.family} variates of {theirs[0].place} are drawn only when needed on one side",)
        others = np.setdiff1d(np.arange(len(self.tape) + 2), draws, assume_unique=True)
        if all(site.shape in ((), (1,)) for site in sites) and len(others) > 2:
            following = others.searchsorted(draws)
            yield words, (Lane(keys, merged, others[following - 1]),)
            yield (*words, "after the proposal"), (Lane(keys, merged, others[following]),)
        elif len(sites) == 1:
            for queue in self.tape.queues.values():
                for anchor in np.unique(queue.call_sites).tolist():
                    steps = queue.call_draws[queue.call_sites == anchor]
                    step = steps.searchsorted(draws) - 1
                    if 0 <= sites[0].variates - len(steps) <= 1 and step[0] >= 0 and np.diff(step).all():
                        padded = np.full(len(steps), FILLER)
                        padded[step] = merged
                        yield from ((words + more, lanes) for more, lanes in self._single(sites[0], padded, theirs))

    def _merges(
        self, sites: list[PortSite], theirs: list[Source], merged: Ints
    ) -> Iterator[tuple[tuple[str, ...], Ints]]:
        """R's variates in the order that its loop uses them, which is another where it draws them in advance."""
        if len(theirs) > 1 and any(source.calls == 1 for source in theirs):
            for steps in _step_counts([len(source.positions) for source in theirs], sites):
                for way in ("column", "row"):
                    columns = [
                        source.positions.reshape(-1, steps).T
                        if way == "column" and source.calls == 1
                        else source.positions.reshape(steps, -1)
                        for source in theirs
                    ]
                    yield (
                        (f"R's {self.family} variates are read by {way} in {steps} steps",),
                        np.hstack(columns).ravel(),
                    )
        yield (), merged

    def _splits(
        self, sites: list[PortSite], positions: Ints
    ) -> Iterator[tuple[tuple[str, ...], list[tuple[PortSite, Ints]]]]:
        """Shares for sites that draw in advance: columns of the loop's steps, or one block after another."""
        if not any(site.requests == 1 for site in sites) and not any(source.calls == 1 for source in self.sources):
            return
        for ordered in self._some(itertools.permutations(sites))[:6]:
            places = ", ".join(site.site.place for site in ordered)
            totals = np.array([site.variates for site in ordered])
            for steps in _step_counts(totals.tolist(), sites):
                widths = totals // steps
                if len(positions) % widths.sum() == 0:
                    columns = np.split(positions.reshape(-1, widths.sum()), widths.cumsum()[:-1], axis=1)
                    words = f"R's {self.family} variates are dealt to {places}, {widths.sum()} a step"
                    yield (words,), list(zip(ordered, (part.ravel() for part in columns), strict=True))
            if totals.sum() == len(positions):
                blocks = np.split(positions, totals.cumsum()[:-1])
                yield (f"R's {self.family} variates go in blocks to {places}",), list(zip(ordered, blocks, strict=True))

    def _paired(self, site: PortSite, source: Source) -> Iterator[Layout]:
        for words, lanes in self._single(site, source.positions, [source]):
            yield (f"{site.site.place} takes the variates of {source.place}", *words), lanes

    def _single(self, site: PortSite, positions: Ints, theirs: Sequence[Source]) -> Iterator[Layout]:
        """One site's lane. An array drawn in advance may have spare rows at either end, and any array another fill."""
        spare = site.variates - len(positions)
        fitted: list[tuple[tuple[str, ...], Ints]] = [((), positions)]
        if spare > 0 and site.requests == 1:
            padding = np.full(spare, UNUSED)
            fitted = [((), np.append(positions, padding))]
            fitted.append(((f"{site.site.place} leaves its first variates unused",), np.append(padding, positions)))
        elif spare < 0 and all(source.calls == 1 for source in theirs):
            fitted.append(((f"{theirs[0].place} leaves its first variates unused",), positions[-spare:]))
        yield from ((words, (Lane((site.key,), lane),)) for words, lane in fitted)
        if self.hints and site.requests == 1 and not spare:
            yield (f"{site.site.place} is used from its end",), (Lane((site.key,), positions[::-1]),)
        for words, lane in fitted:
            for block, order in self._fills(site, len(lane), theirs[0].size if len(theirs) == 1 else 0):
                refilled = lane.reshape(-1, *(block[axis] for axis in order)).transpose(0, *(np.argsort(order) + 1))
                how = f"{site.site.place} is filled as {' × '.join(map(str, block))} along axes {order[::-1]}"
                yield (*words, how), (Lane((site.key,), refilled.ravel()),)

    def _fills(self, site: PortSite, total: int, their_size: int) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
        """Blocks of the port's variates, each with the order of its axes in R's stream, slowest first."""
        if site.shape is None:
            return
        size = math.prod(site.shape)
        blocks = [site.shape]
        if their_size > size and their_size % size == 0:
            blocks.append((their_size // size, *site.shape))
        elif their_size and size % their_size == 0 and len(site.shape) == 1:
            blocks.append((their_size, size // their_size))
        if len(site.shape) < 2:
            for whole in dict.fromkeys((size, their_size, total)):
                for hint in (hint for hint in self.hints if whole and whole % hint == 0):
                    blocks += [(hint, whole // hint), (whole // hint, hint)]
        if site.shape:
            blocks.append((total // size, *site.shape))
        for block in dict.fromkeys(tuple(length for length in block if length != 1) for block in blocks):
            if 1 < len(block) < 5 and all(block) and total % math.prod(block) == 0:
                orders = list(itertools.permutations(range(len(block))))[:0:-1]
                yield from ((block, order) for order in orders)


def _without_unused(sites: list[PortSite], theirs: list[Source]) -> Iterator[tuple[list[PortSite], list[Source]]]:
    """The two sides without one or two sites of either, where their totals are then equal."""
    for count in (1, 2):
        for left_out in itertools.combinations([*sites, *theirs], count):
            mine = [site for site in sites if site not in left_out]
            kept = [source for source in theirs if source not in left_out]
            if mine and sum(site.variates for site in mine) == sum(len(source.positions) for source in kept):
                yield mine, kept


def _step_counts(totals: Sequence[int], sites: Sequence[PortSite]) -> list[int]:
    """How many steps a loop may have, to draw these totals."""
    common = math.gcd(*totals)
    lengths = [length for site in sites for length in (site.requests, *(site.shape or ()))]
    return [steps for steps in sorted({common, *lengths}, reverse=True) if steps > 1 and common % steps == 0][:2]
