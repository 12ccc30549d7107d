"""Finding the order of R's variates in which the port uses them.

Any fixed order of independent variates is a fair source of randomness, so whichever one makes the outputs equal
proves the two sides equal.
"""

import dataclasses
import hashlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bayesparity.align.trees import leaves
from bayesparity.checks.lockstep.bridges import bridged
from bayesparity.checks.lockstep.lanes import Arranger, Layout, cheapest_first
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.instruments.tape.plan import Lane, Plan, PortSite
from bayesparity.instruments.tape.tape import SYMMETRIC

Candidate = tuple[tuple[str, ...], Plan]
_FEWEST_ORDERS, _MOST_ORDERS = 8, 120
_REQUESTS_TO_SPEND = 1_000_000
_VARIATES_PER_REQUEST = 30
_CLEARLY_CLOSER = 0.3
"""In powers of ten."""


@dataclass(frozen=True)
class Search:
    first: Trial
    best: Trial
    """One that is proven, or else the most plausible."""
    tried: int = 0
    complete: bool = True


def search(first: Trial, most: int | None = None, preferred: tuple[str, ...] = ()) -> Search:
    """From a trial in R's own order. `preferred` names the order that worked on another tape."""
    if first.proven and not preferred:
        return Search(first, first)
    if most is None:
        cost = len(first.log.request_sizes) + int(first.log.request_sizes.sum()) // _VARIATES_PER_REQUEST + 1
        most = int(np.clip(_REQUESTS_TO_SPEND // cost, _FEWEST_ORDERS, _MOST_ORDERS))
    for words, tape, plan in bridged(first.tape, first.log) if most else ():
        start = dataclasses.replace(first.again(tape=tape, plan=plan), order=(words,))
        found = Search(first, start) if start.proven else _reordered(start, most, preferred)
        if found.best.proven:
            return found
    return _reordered(first, most, preferred)


def _reordered(first: Trial, most: int, preferred: tuple[str, ...]) -> Search:
    hints = sorted(
        {length for _, _, leaf in leaves(first.source.reference) for length in leaf.data.shape if length > 1}
    )
    hints += sorted({n for value in first.source.player.setup.args.values() for n in _lengths(value)} - set(hints))
    orders = _Orders(first, most)
    likely = list(itertools.islice(orders.likely(), most + 1))
    candidates = likely[:most] + list(itertools.islice(orders.unlikely(hints), max(0, most - len(likely))))
    best = first
    for index, (words, plan) in sorted(enumerate(candidates), key=lambda entry: first.order + entry[1][0] != preferred):
        expected = index == 0 and orders.expects_reordering
        trial = dataclasses.replace(first.again(plan=plan, hasty=not expected), order=first.order + words)
        if trial.proven:
            return Search(first, trial)
        if trial.value is not None and not trial.matches and _better(trial, best, expected and best is first):
            best = trial
    return Search(first, best, len(candidates), len(likely) <= most)


def _lengths(value: object) -> list[int]:
    lengths = [value] if isinstance(value, int) else getattr(value, "shape", ())
    return [length for length in lengths if length > 1]


def _better(trial: Trial, best: Trial, wins_ties: bool) -> bool:
    if best.value is None or best.matches:
        return best.value is None
    if trial.log.mismatches != best.log.mismatches and not (trial.log.mismatches and best.log.mismatches):
        return trial.log.mismatches < best.log.mismatches
    return trial.distance < best.distance + (_CLEARLY_CLOSER if wins_ties else -_CLEARLY_CLOSER)


class _Orders:
    def __init__(self, first: Trial, most: int) -> None:
        self._first, tape, log, base = first, first.tape, first.log, first.playing.plan
        self._tape, self._log, self._base, self._most = tape, log, base, most
        self._sites: dict[str, list[PortSite]] = {}
        for site in log.sites:
            family = "uniform" if site.site.form in base.from_uniform else site.site.family
            if family in tape.queues and site.variates:
                self._sites.setdefault(family, []).append(site)
        self._seen: dict[str, set[bytes]] = {family: set() for family in self._sites}
        self._layouts = {family: self._distinct(family, ()) for family in self._sites}
        self.expects_reordering = any(layouts[0] is not None for layouts in self._layouts.values())

    def _distinct(self, family: str, hints: Sequence[int]) -> list[Layout | None]:
        """The family's layouts not yet seen. None is R's own order."""
        sites = self._sites[family]
        own = self._signature(family, [Lane(tuple(s.key for s in sites), np.arange(len(self._tape.queues[family])))])
        found: list[Layout | None] = []
        layouts = Arranger(self._first, family, sites, 2 * self._most + 2, hints).layouts()
        for layout in itertools.islice(layouts, 4 * self._most + 4):
            if (
                len(found) <= self._most + 1
                and (signature := self._signature(family, layout[1])) not in self._seen[family]
            ):
                self._seen[family].add(signature)
                found.append(None if signature == own else layout)
        if not hints and None not in found[:2]:
            found = [*found[:1], None, *filter(None, found[1:])]
        return found

    def _signature(self, family: str, lanes: Sequence[Lane]) -> bytes:
        """The same for lanes that would have served the logged requests alike."""
        index = {site.key: i for i, site in enumerate(self._log.sites)}
        own = np.isin(self._log.request_sites, [index[site.key] for site in self._sites[family]])
        by_variate = np.repeat(self._log.request_sites[own], self._log.request_sizes[own])
        served, digest = np.full(len(by_variate), -1), hashlib.blake2b()
        for lane in lanes:
            places = np.flatnonzero(np.isin(by_variate, [index[key] for key in lane.sites]))[: len(lane.positions)]
            served[places] = np.maximum(lane.positions[: len(places)], -1)
            digest.update(b"" if lane.cues is None else lane.cues.tobytes())
        digest.update(served.tobytes())
        return digest.digest()

    def _candidate(self, layouts: dict[str, Layout | None]) -> Candidate:
        chosen = {family: layout for family, layout in layouts.items() if layout}
        words = tuple(word for layout in chosen.values() for word in layout[0]) or (
            "the calls share the variates out differently",
        )
        lanes = {family: layout[1] for family, layout in chosen.items()}
        return words if chosen else (), dataclasses.replace(self._base, lanes=lanes)

    def likely(self) -> Iterator[Candidate]:
        matrices = frozenset(site.key for site in self._log.sites if sum(n > 1 for n in site.shape or ()) > 1)
        for number, choice in enumerate(cheapest_first(list(self._layouts.values()))):
            if any(choice):
                yield self._candidate(dict(zip(self._layouts, choice, strict=True)))
            if number == 0 and matrices:
                yield ("arrays are filled by column",), dataclasses.replace(self._base, by_column=matrices)

    def unlikely(self, hints: Sequence[int]) -> Iterator[Candidate]:
        """One change each to the likeliest order."""
        likeliest = {family: layouts[0] for family, layouts in self._layouts.items()}
        words, plan = self._candidate(likeliest)
        discrete = self._tape.queues.get("discrete")
        ties = self._sites.get("discrete", []) if discrete and (discrete.shapes[1] == 0.5).any() else []
        either_way = [*self._sites.get("uniform", []), *ties]
        yield from _mirrored(words, plan, either_way, "counts from the other end")
        for family in self._sites if hints else ():
            for layout in filter(None, self._distinct(family, hints)):
                yield self._candidate(likeliest | {family: layout})
        signed = [site for family in SYMMETRIC for site in self._sites.get(family, [])]
        yield from _mirrored(words, plan, signed, "takes its variates with the other sign")


def _mirrored(words: tuple[str, ...], plan: Plan, sites: list[PortSite], how: str) -> Iterator[Candidate]:
    """All of the sites, and then each alone."""
    for some in [sites] * (len(sites) > 1) + [[site] for site in sites]:
        places = ", ".join(site.site.place for site in some)
        yield (*words, f"{places} {how}"), dataclasses.replace(plan, mirrored=frozenset(site.key for site in some))
