"""Running the port with one small edit after another, until it agrees with R."""

import dataclasses
import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bayesparity.align.trees import leaves
from bayesparity.core.check import together
from bayesparity.core.side import Answer, Call, Side
from bayesparity.core.values import Value
from bayesparity.diagnose.locating.edits import SCREENED_ONLY, Candidate, candidates
from bayesparity.diagnose.locating.pairing import Pairing
from bayesparity.errors import BayesParityError
from bayesparity.instruments.trace.experiments import Experiment, Experimenter, Observation, Rewrite, Screening
from bayesparity.instruments.trace.trace import Trace, signature

_BATCH_SECONDS = 0.15
_MOST_SCREENED_SITES = 20
_MOST_HITS_A_SITE = 12
_MOST_BUGS = 3


@dataclass(frozen=True, eq=False)
class Case:
    """A call of the port, and R's verdict on any answer to it."""

    call: Call
    differing: Callable[[Answer], Collection[str]]
    """The outputs of an answer that are not R's."""


@dataclass(frozen=True, eq=False)
class Failure:
    port: Side
    case: Case
    reference: Value
    trace: Trace
    """R's answer and trace, on the same input or tape."""
    other_cases: Callable[[], tuple[Sequence[Case], Sequence[Case]]]
    """An edit must hold on these too: those on which the port may be wrong as it is, and those on which it is right."""


class Search:
    def __init__(self, failure: Failure, seconds: float) -> None:
        self.failure, self._deadline = failure, time.monotonic() + seconds
        instruments = (*failure.port.setup.instruments, Experimenter())
        self._lanes = [failure.port.variant(instruments=instruments, writable=()) for _ in range(2)]
        first, _ = together(*(lambda lane=lane: self._answers(lane, [Experiment()] * 2)[-1] for lane in self._lanes))
        self.differing = self._differing(first)
        self._seconds = first.seconds if first else seconds
        self._patience = 0.2 + 8 * self._seconds

    @property
    def time_left(self) -> float:
        return self._deadline - time.monotonic()

    def close(self) -> None:
        for lane in self._lanes:
            lane.close()

    def _answers(self, lane: Side, experiments: Sequence[Experiment], case: Case | None = None) -> list[Answer | None]:
        """None for an experiment that crashed the worker."""
        call = (case or self.failure.case).call
        calls = [
            dataclasses.replace(call, probe=True, payloads={**call.payloads, Experimenter.name: one})
            for one in experiments
        ]
        answers: list[Answer | None] = []
        while len(answers) < len(calls):
            try:
                answers.extend(lane.run(calls[len(answers) :]))
            except BayesParityError:
                answers.append(None)
        return answers

    def _on_both_lanes(self, experiments: Sequence[Experiment]) -> list[Answer | None]:
        even, odd = together(*(lambda at=at: self._answers(self._lanes[at], experiments[at::2]) for at in (0, 1)))
        return [(odd if at % 2 else even)[at // 2] for at in range(len(experiments))]

    def _differing(self, answer: Answer | None, case: Case | None = None) -> set[str] | None:
        """None where there is nothing to compare."""
        try:
            return set((case or self.failure.case).differing(answer)) if answer and answer.value is not None else None
        except BayesParityError:
            return None

    def outcomes(self, experiments: Sequence[Experiment]) -> list[set[str] | None]:
        timed = [dataclasses.replace(one, seconds=self._patience) for one in experiments]
        return [self._differing(answer) for answer in self._on_both_lanes(timed)]

    def traced(self, rewrites: tuple[Rewrite, ...] = ()) -> Pairing:
        (answer,) = self._answers(self._lanes[0], [Experiment(rewrites, 1 + 10 * self._patience, traces=True)])
        if answer is None:
            return Pairing(self.failure.trace, Observation())
        wrong = _signatures(answer.value) - _signatures(self.failure.reference)
        return Pairing(self.failure.trace, answer.evidence[Experimenter.name], wrong)

    @cached_property
    def _other_cases(self) -> tuple[Sequence[Case], Sequence[Case]]:
        return self.failure.other_cases()

    def _holding(self, rewrites: tuple[Rewrite, ...], cases: Sequence[Case]) -> Iterator[bool]:
        experiment = Experiment(rewrites, 1 + 10 * self._patience)
        return (self._differing(self._answers(self._lanes[0], [experiment], case)[0], case) == set() for case in cases)

    def holds_elsewhere(self, rewrites: tuple[Rewrite, ...]) -> bool:
        return all(self._holding(rewrites, [case for cases in self._other_cases for case in cases]))

    def _helps_elsewhere(self, rewrites: tuple[Rewrite, ...]) -> bool:
        """Another fault may show only on other inputs."""
        wrong, right = self._other_cases
        return all(self._holding(rewrites, right)) and 2 * sum(self._holding(rewrites, wrong)) > max(len(wrong), 2)

    def mend(self, pairing: Pairing, before: tuple[Candidate, ...] = ()) -> list[tuple[Candidate, ...]]:
        """Lists of edits that each make the port agree with R, the likeliest first."""
        applied = tuple(one.rewrite for one in before)
        (wrong,) = self.outcomes([Experiment(applied)])
        taken = {pairing.port.sites[one.site].statement for one in before}
        sites = [
            site
            for site in sorted(pairing.ran, key=pairing.doubts.__getitem__)
            if pairing.port.sites[site].statement not in taken
        ]
        by_site = {site: candidates(site, pairing.port, _r_text(pairing)) for site in sites[:_MOST_SCREENED_SITES]}
        hits = list(self._screened(pairing, by_site, applied))
        by_site |= {
            site: candidates(site, pairing.port, _r_text(pairing))
            for site in sites
            if site not in by_site and self.time_left > 0
        }
        rest = [one for found in by_site.values() for one in found if one.cost < SCREENED_ONLY and one not in hits]
        # A site with many cheap edits must not crowd out the others.
        ranks = {one: rank for found in by_site.values() for rank, one in enumerate(found)}
        rest.sort(key=lambda one: (one.cost + math.log2(1 + ranks[one])) / 2 + pairing.doubts[one.site] / 1.5)

        steps = 0
        for queue in (hits, rest):
            for candidate, differing in self._tried(queue, applied):
                edits = (*before, candidate)
                if differing == set() and self.holds_elsewhere((*applied, candidate.rewrite)):
                    return [
                        edits,
                        *((*before, rival) for rival in self._rivals(candidate, pairing, [*hits, *rest], applied)),
                    ]
                if differing == set() and not (before or self.partial) and self._helps_elsewhere((candidate.rewrite,)):
                    self.partial = edits
                is_closer = differing is not None and wrong is not None and differing < wrong
                if differing and (is_closer or queue is hits) and len(edits) < _MOST_BUGS and steps < 2:
                    after = self.traced((*applied, candidate.rewrite))
                    if _is_progress(pairing, after, is_closer):
                        steps += 1
                        if found := self._within(self.time_left / 2, after, edits):
                            return found
                        self.partial = self.partial or (edits if not before else ())
        return []

    partial: tuple[Candidate, ...] = ()
    """An edit that brings more of the port into agreement, though not all."""

    def _within(self, seconds: float, pairing: Pairing, before: tuple[Candidate, ...]) -> list[tuple[Candidate, ...]]:
        deadline, self._deadline = self._deadline, time.monotonic() + seconds
        try:
            return self.mend(pairing, before)
        finally:
            self._deadline = deadline

    def _tried(
        self, queue: Sequence[Candidate], applied: tuple[Rewrite, ...], seconds: float = float("inf")
    ) -> Iterator[tuple[Candidate, set[str] | None]]:
        size, end = 2 * max(1, min(25, int(_BATCH_SECONDS / (self._seconds + 0.002)))), time.monotonic() + seconds
        for start in range(0, len(queue), size):
            if self.time_left <= 0 or time.monotonic() > end:
                return
            batch = queue[start : start + size]
            yield from zip(batch, self.outcomes([Experiment((*applied, one.rewrite)) for one in batch]), strict=True)

    def _screened(
        self, pairing: Pairing, by_site: dict[int, list[Candidate]], applied: tuple[Rewrite, ...]
    ) -> Iterable[Candidate]:
        """The edits that make a site give a value which R has and the port lacks. One run tries all of a site's."""
        tried = {
            site: [one for one in found if not one.rewrite.is_statement]
            for site, found in by_site.items()
            if pairing.port.sites[site].is_value and not _draws(pairing.port, site)
        }
        seconds = self._patience + max(self.time_left, 0) / 8
        experiments = [
            Experiment(
                applied,
                seconds,
                screening=Screening(
                    site,
                    pairing.first_unmatched.get(site, 0),
                    [one.rewrite.text for one in found],
                    pairing.pool,
                    pairing.only_in_r,
                    pairing.signatures_only_in_r,
                ),
            )
            for site, found in tried.items()
        ]
        for found, answer in zip(tried.values(), self._on_both_lanes(experiments), strict=True):
            promising = answer.evidence[Experimenter.name].promising if answer else ()
            yield from (found[at] for at in promising[:_MOST_HITS_A_SITE])

    def _rivals(
        self, found: Candidate, pairing: Pairing, queue: list[Candidate], applied: tuple[Rewrite, ...]
    ) -> list[Candidate]:
        """Edits on other lines that work as well: a slip can be undone where it is made, or where it is used."""
        sites, near = pairing.port.sites, set(pairing.sources(found.site))
        near |= {other for site in near for other in pairing.sources(site) if not pairing.is_matched(site)}
        near |= {site for site in pairing.ran if found.site in pairing.sources(site)}
        others = [one for one in queue if one.site in near and sites[one.site].line != sites[found.site].line]
        others.sort(key=lambda one: one.cost if one.cost < SCREENED_ONLY else 0)
        rivals: dict[int, Candidate] = {}
        for one, differing in self._tried(others, applied, max(1.0, self.time_left / 6)):
            if differing == set() and one.site not in rivals and self.holds_elsewhere((*applied, one.rewrite)):
                rivals[one.site] = one
        return list(rivals.values())


def _signatures(value: Value | None) -> set[int]:
    arrays = [leaf.data for _, _, leaf in leaves(value)] if value else []
    return {signature(array.ravel()) for array in arrays if array.dtype.kind == "f"}


def _is_progress(before: Pairing, after: Pairing, mends_an_output: bool) -> bool:
    """More of R's assignments are reproduced than the edited one alone, and none is lost."""
    gained = len(after.reproduced - before.reproduced)
    return before.reproduced <= after.reproduced and (mends_an_output or gained > 1)


def _draws(port: Observation, number: int) -> bool:
    site = port.sites[number]
    first, last = (site.node.lineno, site.node.col_offset), (site.node.end_lineno or 0, site.node.end_col_offset or 0)
    return any(
        form.kind == "g" and file == site.file and first <= at[:2] < last for (file, at), form in port.forms.items()
    )


def _r_text(pairing: Pairing) -> str:
    """R's code, beginning with the first statements that the port does not reproduce."""
    sources = pairing.reference.sources
    lacking = [one for one in pairing.reference.series if one not in pairing.reproduced and (one.numbers % 1).any()]
    lines = [line for one in lacking[:4] for line in sources[one.file].split("\n")[one.line - 1 : one.line]]
    return "\n".join([*lines, *sources.values()])
