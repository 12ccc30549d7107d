"""Running the port with one small edit after another, until it agrees with R."""

import dataclasses
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesparity.diagnose.locating.edits import Candidate, Editor
from bayesparity.diagnose.locating.pairing import Pairing, Reference, Standing
from bayesparity.diagnose.locating.runs import Outcome, Runs
from bayesparity.diagnose.locating.substitution import Fence, fence
from bayesparity.instruments.trace.experiments import Checkpoint, Effect, Experiment, Screening, Wanted
from bayesparity.instruments.trace.sites import span

_BATCH_SECONDS = 0.1
_MOST_HITS_A_SITE = 6
_MOST_BUGS, _MOST_STEPS = 3, 2
_SECONDS_FOR_A_BETTER_ONE = 2.5
_MOST_RIVAL_SITES = 10
_HITS = (Effect.WANTED, Effect.PART)
_CHANGE_NO_NUMBER = {"copy", "array", "list", "float", "reset_index", "to_numpy"}
_BITS = {
    Effect.RAISES: 12,
    Effect.NONE: 8,
    Effect.REPEATS: 8,
    Effect.RESHAPES: 1.5,
    Effect.OTHER: 0,
    Effect.PART: -7,
    Effect.WANTED: -20,
}
"""What an edit's effect in place adds to its cost."""


@dataclass(frozen=True, eq=False)
class Mend:
    """Edits with which the port agrees with R, or at least agrees further."""

    edits: tuple[Candidate, ...]
    after: Pairing
    """With the first of them made."""


class Search:
    def __init__(
        self, runs: Runs, pairing: Pairing, before: tuple[Candidate, ...] = (), until: float = math.inf
    ) -> None:
        """`pairing` is of the port with the edits `before` made. It ends once `until` seconds are spent."""
        self._runs, self._pairing, self._before, self._until = runs, pairing, before, min(until, runs.seconds)
        self._applied = tuple(one.rewrite for one in before)
        self._editor = Editor(pairing)
        sites = pairing.port.sites
        taken = {sites[one.site].statement.lineno for one in before}
        self._doubts = {one: bits for one, bits in pairing.doubts.items() if sites[one].statement.lineno not in taken}
        self._waiting: dict[int, dict[Candidate, float]] = {}
        """By site, the edits not yet run, with their costs in the light of screening."""
        self._priorities: dict[Candidate, float] = {}
        self._cut_short: set[Candidate] = set()
        self._checkpoint = _checkpoint(pairing, pairing.wanted) if runs.seconds_a_run > 0.012 else None
        self._closer: list[tuple[Candidate, bool]] = []
        """Edits that give a value of R's, each with whether it also mends an output."""
        self._steps, self._is_past_the_likeliest = 0, False
        self.partial: Mend | None = None
        """An edit that brings more of the port into agreement, though not all."""

    @cached_property
    def fence(self) -> Fence | None:
        return fence(self._runs, self._pairing)

    def mends(self) -> list[Mend]:
        """Each makes the port agree with R. The likeliest is first."""
        found: list[Mend] = []
        for unsorted in self._mending():
            edits = tuple(sorted(unsorted, key=lambda one: self._pairing.port.began.get(one.site, math.inf)))
            found.append(Mend(edits, self._runs.traced((edits[0].rewrite,))))
            if len(edits) == 1 and self._pairing.is_kept_by(found[-1].after):
                break
            # Several edits, or one that spoils values which were right, may only cancel the fault.
            self._until = min(self._until, self._runs.spent + _SECONDS_FOR_A_BETTER_ONE)
            self._doubts[edits[0].site] = self._doubts.get(edits[0].site, 0) + 20 * (len(edits) == 1)
            self._steps = _MOST_STEPS
        if found and len(found[-1].edits) == 1:
            found += [Mend((one,), self._runs.traced((one.rewrite,))) for one in self._rivals(found[-1])]
        began = self._pairing.port.began
        earliest = min((began[one.edits[0].site] for one in found), default=0)

        def rank(mend: Mend) -> tuple[int, float]:
            """Undoing a slip where it was made is a small edit, and puts right the values on the way from there."""
            edit = mend.edits[0]
            bits = edit.cost + 0.3 * self._editor.words_added(edit).total() + (began[edit.site] > earliest)
            return len(mend.edits), bits + mend.after.disagreement

        return sorted(found, key=rank)

    def _mending(self) -> Iterator[tuple[Candidate, ...]]:
        wrong = self._runs.outcomes([Experiment(self._applied)])[0].differing if self._before else self._runs.differing
        mended: set[int] = set()
        for queue in self._queues():
            for candidate, outcome in self._tried(queue, self._until):
                rewrites, differing = (*self._applied, candidate.rewrite), outcome.differing
                if differing == set() and candidate.site not in mended:
                    if self._runs.holds_elsewhere(rewrites):
                        mended.add(candidate.site)
                        yield (*self._before, candidate)
                    elif not (self._before or self.partial) and self._runs.helps_elsewhere(rewrites):
                        self.partial = Mend((candidate,), self._runs.traced(rewrites))
                elif differing and ((is_closer := differing < (wrong or set())) or self._priorities[candidate] < -5):
                    self._closer.append((candidate, is_closer))
            if not mended and self._is_past_the_likeliest:
                yield from self._with_more_edits()
            if self._runs.spent >= self._until:
                return

    def _with_more_edits(self) -> Iterator[tuple[Candidate, ...]]:
        """Where an edit puts part of the port right, there may be a second fault."""
        closer, self._closer = sorted(self._closer, key=lambda one: (not one[1], self._priorities[one[0]]))[:3], []
        for candidate, mends_an_output in closer:
            if self._steps >= _MOST_STEPS or len(self._before) + 1 >= _MOST_BUGS or self._runs.spent >= self._until:
                return
            after = self._runs.traced((*self._applied, candidate.rewrite))
            gained = len(after.reproduced - self._pairing.reproduced)
            # In a chain, a second fault spoils every pass after the first.
            starts_right = not gained and after.wanted.assigned.size < self._pairing.wanted.assigned.size
            starts_right &= self._pairing.port.executions[candidate.site] > 1
            if self._pairing.is_kept_by(after) and (gained > 1 or (mends_an_output and gained) or starts_right):
                self._steps += 1
                until = self._runs.spent + (self._until - self._runs.spent) / 3
                yield from itertools.islice(Search(self._runs, after, (*self._before, candidate), until)._mending(), 1)
                if (
                    candidate.cost <= 4
                    and (mends_an_output or gained > 2)
                    and self._pairing.reproduced <= after.reproduced
                ):
                    self.partial = self.partial or Mend((candidate,), after)

    def _queues(self) -> Iterator[list[Candidate]]:
        """Evaluating edits in place is cheap, and running them is dear, so the two take turns, in widening circles."""
        self._screen(self._likeliest(4))
        yield self._next(12)
        if not self._before and self.fence and self.fence.first.is_whole:
            inside = {*self.fence.within, *self.fence.beside}
            self._doubts = {site: bits / 2 if site in inside else bits + 2 for site, bits in self._doubts.items()}
        self._screen(self._likeliest(12))
        self._is_past_the_likeliest = True
        yield self._next(60)
        self._screen(self._likeliest(30))
        yield self._next(80)
        self._screen(self._likeliest(2), is_wide=True)
        yield self._next(150)
        self._screen(self._likeliest(6)[2:], is_wide=True)
        yield self._next(150)
        self._screen(self._likeliest(100))
        yield self._next(400)
        self._screen(self._likeliest(14)[6:], is_wide=True)
        yield self._next(200)
        while queue := self._next(300):
            yield queue

    def _likeliest(self, count: int) -> list[int]:
        return sorted(self._doubts, key=self._doubts.__getitem__)[:count]

    def _next(self, count: int, sites: Iterable[int] | None = None) -> list[Candidate]:
        """The likeliest edits not yet run. Among given `sites`, each is as likely as another."""
        priorities = {
            one: cost / 2 + (self._doubts[site] / 1.5 if sites is None else 0)
            for site in (self._waiting if sites is None else sites)
            for one, cost in self._waiting.get(site, {}).items()
        }
        queue = sorted(priorities, key=priorities.__getitem__)[:count]
        for one in queue:
            self._priorities[one] = priorities[one]
        return queue

    def _tried(self, queue: Sequence[Candidate], until: float) -> Iterator[tuple[Candidate, Outcome]]:
        runs, start, size = self._runs, 0, 2
        while (batch := queue[start : start + size]) and (began := runs.spent) < until:
            experiments = [
                Experiment((*self._applied, one.rewrite), checkpoint=self._checkpoint_for(one)) for one in batch
            ]
            outcomes = runs.outcomes(experiments)
            start, size = (
                start + size,
                2 * max(1, min(size, 20, int(size / 2 * _BATCH_SECONDS / (runs.spent - began + 1e-4)))),
            )
            for one, outcome in zip(batch, outcomes, strict=True):
                cost = self._waiting[one.site].pop(one, 0)
                if outcome.observation.was_cut_short:
                    # The checkpoint is a guess, so the edit may yet get a whole run.
                    self._cut_short.add(one)
                    self._waiting[one.site][one] = max(cost, one.cost) + 5
                yield one, outcome

    def _checkpoint_for(self, candidate: Candidate) -> Checkpoint | None:
        """An edit can show by then only if its site has run."""
        checkpoint, port = self._checkpoint, self._pairing.port
        is_due = (
            checkpoint and port.began[candidate.site] <= port.trace.series[checkpoint.site].times[checkpoint.execution]
        )
        return checkpoint if is_due and candidate not in self._cut_short else None

    def _screen(self, sites: Sequence[int], is_wide: bool = False, wanted: Wanted | None = None) -> None:
        """Queue the sites' edits, at costs that reflect what each gives in place. One run evaluates all of a site's.

        The `wide` edits are too many to run, and are queued only if they give a value that R has.
        """
        sites = [site for site in sites if is_wide or wanted or site not in self._waiting]
        for pair in (sites[at : at + 2] for at in range(0, len(sites), 2)):
            if (left := self._until - self._runs.spent) <= 0:
                return
            found = {site: self._editor.candidates(site, is_wide) for site in pair}
            effects = self._effects(found, wanted or self._pairing.wanted, left / (8 if is_wide else 20))
            for site, edits in found.items():
                waiting, hits, costs = self._waiting.setdefault(site, {}), Counter[Effect](), {}
                for one in edits:
                    effect = effects.get(one, Effect.OTHER)
                    hits[effect] += 1
                    if effect in _HITS:
                        costs[one] = one.cost + (_BITS[effect] if hits[effect] <= _MOST_HITS_A_SITE else -1)
                    elif not is_wide:
                        costs[one] = one.cost + self._bits(one, effect)
                # A site with many cheap edits must not crowd out the others.
                for rank, one in enumerate(sorted(costs, key=costs.__getitem__)):
                    waiting[one] = costs[one] + math.log2(1 + rank)

    def _bits(self, candidate: Candidate, effect: Effect) -> float:
        """An edit that changes no number may yet do so in another pass, or by what it shares or how it is indexed."""
        if effect not in (Effect.NONE, Effect.REPEATS):
            return _BITS[effect]
        if self._editor.words_added(candidate).keys() & _CHANGE_NO_NUMBER:
            return 0
        if self._pairing.port.executions[candidate.site] == 1:
            return _BITS[effect]
        return 5 if effect is Effect.REPEATS and self._pairing.telling_execution(candidate.site) else 1.5

    def _effects(self, found: dict[int, list[Candidate]], wanted: Wanted, seconds: float) -> dict[Candidate, Effect]:
        pairing = self._pairing
        tried = {
            site: [
                one
                for one in edits
                if one.rewrite.span == span(pairing.port.sites[site].node) and not one.rewrite.is_statement
            ]
            for site, edits in found.items()
            if edits and pairing.port.sites[site].is_value
        }
        screenings = [
            Screening(site, pairing.telling_execution(site), self._editor.text_of(site), texts, wanted, seconds)
            for site, edits in tried.items()
            for texts in [[one.rewrite.text for one in edits]]
        ]
        outcomes = self._runs.outcomes([Experiment(self._applied, seconds, screening=one) for one in screenings])
        return {
            one: effect
            for edits, outcome in zip(tried.values(), outcomes, strict=True)
            for one, effect in zip(edits, outcome.observation.effects, strict=False)
        }

    def _rivals(self, mend: Mend) -> list[Candidate]:
        """Edits on other lines that work as well: a slip can be undone where it is made, or where it is used.

        Values that R has too bound the sites at which that can be, and often leave none.
        """
        (found,), pairing, after = mend.edits, self._pairing, mend.after
        is_plain = pairing.is_kept_by(after) and after.standings.get(found.site) is Standing.EQUAL and found.cost <= 3
        earlier = [*(self.fence.within[:3] if not is_plain and self.fence else ()), *pairing.behind(found.site)]
        # A value that R has too may still be the wrong one of two, if the edit had to convert it.
        converted = pairing.edge([found.site])[:4] if self._editor.words_added(found) else []
        # A call ends after the statements within it, though its arguments came first.
        began = pairing.port.began
        callers = [one for one in pairing.sources(found.site) if began[one] > began[found.site]][:2]
        earlier[4:4] = [*converted, *callers]
        earlier += [
            one for one in pairing.edge(earlier) if not is_plain or pairing.standings[one] is not Standing.EQUAL
        ]
        later = (
            [] if is_plain else pairing.downstream(found.site, lambda one: after.standings.get(one) is Standing.EQUAL)
        )
        earlier, later = (list(dict.fromkeys(sites))[:_MOST_RIVAL_SITES] for sites in (earlier, later))
        runs, editor = self._runs, self._editor
        self._until = min(runs.spent + min(runs.seconds / 4, 0.5 if is_plain else 1.4), 1.1 * runs.seconds)
        # The mended port shows what a later site has to give, even where R has no such value.
        wanted = Pairing(Reference(after.port.trace), pairing.port).wanted
        self._checkpoint = self._checkpoint and dataclasses.replace(self._checkpoint, wanted=wanted)
        self._screen(earlier)
        self._screen([site for site in earlier if site != found.site][: 2 * (found.cost > 5)], is_wide=True)
        self._screen([site for site in later if site != found.site], wanted=wanted)
        added, best = editor.words_added(found), {editor.line_of(found): found}
        for site in {*earlier, *later} & self._waiting.keys():
            waiting = self._waiting[site]
            for one in list(waiting):
                if editor.line_of(one) in best and one.cost >= found.cost - 1:
                    del waiting[one]
                elif added and editor.words_added(one) == added:
                    waiting[one] -= 10
        for one, outcome in self._tried(self._next(60 if is_plain else 300, {*earlier, *later}), self._until):
            rival = best.get(editor.line_of(one))
            is_better = rival is None or one.cost < rival.cost
            if outcome.differing == set() and is_better and runs.holds_elsewhere((one.rewrite,)):
                best[editor.line_of(one)] = one
        return [one for one in best.values() if one is not found][:5]


def _checkpoint(pairing: Pairing, wanted: Wanted) -> Checkpoint | None:
    """A point early in a long loop, by which an edit that mends it has given one of R's values."""
    series = pairing.port.trace.series
    looping = [site for site in pairing.unmatched if len(series[site].times) > 4 * pairing.first_unmatched[site] + 12]
    if lapses := [site for site in pairing.lapses[:1] if site in looping]:
        return Checkpoint(lapses[0], pairing.first_unmatched[lapses[0]] + 1, frozenset(lapses), wanted)
    looping = [site for site in looping if site not in pairing.vouched_for and site not in pairing.misplaced]
    is_on_course = any(
        pairing.is_matched(site)
        and len(series[site].times) > 12
        and np.unique(series[site].numbers).size > len(series[site].times) / 2
        for site in pairing.ran
    )
    if not looping or pairing.lapses or is_on_course or not wanted.assigned.size:
        return None
    site = min(looping, key=lambda one: len(series[one].times))
    return Checkpoint(site, pairing.first_unmatched[site] + 1, frozenset(looping), wanted)
