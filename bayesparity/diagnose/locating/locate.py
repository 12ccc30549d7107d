"""The line at which a port departs from R. It is named only when a change there is seen to remove the difference."""

import contextlib
import dataclasses
from collections.abc import Sequence

import numpy as np

from bayesparity.core.judgement import Judgement
from bayesparity.diagnose import facts
from bayesparity.diagnose.locating.edits import Candidate, Source, tidied
from bayesparity.diagnose.locating.listings import listings
from bayesparity.diagnose.locating.pairing import Pairing
from bayesparity.diagnose.locating.runs import Failure, Runs
from bayesparity.diagnose.locating.search import Mend, Search
from bayesparity.diagnose.locating.substitution import Fence
from bayesparity.instruments.trace.sites import Site
from bayesparity.instruments.trace.trace import RTOL, Floats, Series
from bayesparity.results import Edit, Location

_MOST_LINES = 3
_MOST_BITS_FOR_A_SLIP = 3
"""A dearer edit may only make up for a fault in what feeds it."""


def located(judgement: Judgement, failure: Failure, seconds: float) -> Judgement:
    """A fail with its location, or else with how far the two programs are known to agree."""
    with contextlib.closing(Runs(failure, seconds)) as runs:
        if runs.differing == set() or runs.spent >= seconds:
            return judgement
        pairing = runs.traced()
        if not pairing.ran:
            return judgement
        search = Search(runs, pairing)
        mends = search.mends()
        if mends and _is_a_slip(pairing, mends[0]):
            return _by_edit(judgement, pairing, mends, is_whole=True)
        fence = search.fence
        places = _fenced_lines(pairing, fence) if fence else []
        if mends:
            return _by_edit(judgement, pairing, mends, is_whole=True, others=places)
        if search.partial and not (places and fence and fence.first.is_whole):
            return _by_edit(judgement, pairing, [search.partial], is_whole=False, others=places)
        if fence and places:
            first = fence.first
            departure = _departure(pairing, first.site, first.numbers, first.series, None, first.is_whole)
            return _with(judgement, pairing, places, departure, first.series, ())
    # The draw at which a difference first shows is marked only if a change to it was seen to help.
    excerpts = judgement.excerpts if judgement.diagnoses else ()
    shown = listings(pairing, None, None)
    return dataclasses.replace(judgement, departure=_how_far(pairing), listings=shown, excerpts=excerpts)


def numbers_shared(failure: Failure) -> int:
    """How many of R's numbers the port computes too."""
    with contextlib.closing(Runs(failure, 1)) as runs:
        return int(runs.traced().wanted.shared.size)


def _is_a_slip(pairing: Pairing, mend: Mend) -> bool:
    return len(mend.edits) == 1 and mend.edits[0].cost <= _MOST_BITS_FOR_A_SLIP and pairing.is_kept_by(mend.after)


def _by_edit(
    judgement: Judgement, pairing: Pairing, mends: list[Mend], is_whole: bool, others: Sequence[tuple[str, int]] = ()
) -> Judgement:
    best, edited = mends[0], mends[0].edits[0]
    patch = tuple(_edit(pairing, one) for one in best.edits)
    site, right = _first_changed(pairing, best.after, edited.site)
    series = pairing.counterpart(right, pairing.port.sites[site].name)
    departure = _departure(pairing, site, right, series, patch[0], is_whole, len(patch))
    places = [(edit.file, edit.changed_line) for edit in (_edit(pairing, one.edits[0]) for one in mends)]
    if not (is_whole and _is_a_slip(pairing, best)):
        behind = [one for one in pairing.behind(site) if not pairing.is_inert(one)]
        suspects = sorted(behind, key=pairing.vouched_for.__contains__) + (pairing.edge(behind) if not is_whole else [])
        others = [*others, *_lines(pairing, suspects)]
    return _with(judgement, pairing, [*places, *others], departure, series, patch if is_whole else ())


def _with(
    judgement: Judgement,
    pairing: Pairing,
    places: Sequence[tuple[str, int]],
    departure: facts.Departs,
    series: Series | None,
    patch: tuple[Edit, ...],
) -> Judgement:
    file, series = places[0][0], series if series and series.line else None
    lines = tuple(dict.fromkeys(line for other, line in places if other == file))[:_MOST_LINES]
    location = Location(file, lines, (series.line,) if series else (), series.file if series else "", patch)
    shown = listings(pairing, location, departure)
    # A line that was only near the fault, such as that of a draw, would now mislead.
    return dataclasses.replace(judgement, location=location, departure=departure, listings=shown, excerpts=())


def _edit(pairing: Pairing, candidate: Candidate) -> Edit:
    rewrite = candidate.rewrite
    old = Source(pairing.port.trace.sources[rewrite.file]).text(rewrite.span)
    if rewrite.after:
        source = Source(pairing.port.trace.sources[rewrite.file])
        own, new = (source.text((place[0], 0, place[0], place[1])) for place in (rewrite.span, rewrite.after))
        return Edit(rewrite.file, rewrite.span[0], 0, own + old, new + old)
    return Edit(rewrite.file, rewrite.span[0], rewrite.span[1], old, tidied(rewrite, old).text)


def _first_changed(before: Pairing, after: Pairing, edited: int) -> tuple[int, Floats]:
    """The first site whose values the edit changes to ones that R has, or else the edited one, and its new values."""
    changed = []
    for site in before.ran:
        old, new = (one.port.trace.series[site] for one in (before, after)) if site in after.standings else (None, None)
        if old and new and new.numbers.size and (at := _first_gap(old.numbers, new.numbers)) is not None:
            execution = min(int(np.searchsorted(new.ends, at, "right")), len(new.times) - 1)
            is_rs = after.is_matched(site) or (site == edited and after.counterpart(new.numbers, new.name))
            changed.append((not is_rs, new.times[execution], site, new.numbers))
    own = [one for one in changed if one[2] == edited and not one[0]]
    return min(own or changed, key=lambda one: one[:2])[2:] if changed else (edited, np.empty(0))


def _first_gap(first: Floats, second: Floats) -> int | None:
    size = min(first.size, second.size)
    differs = ~np.isclose(first[:size], second[:size], RTOL, 0, equal_nan=True)
    return int(differs.argmax()) if differs.any() else None if first.size == second.size else size


def _departure(
    pairing: Pairing,
    site: int,
    right: Floats,
    series: Series | None,
    edit: Edit | None,
    is_whole: bool,
    edits: int = 0,
) -> facts.Departs:
    own, place = pairing.port.trace.series[site], pairing.port.sites[site]
    execution = int(np.searchsorted(own.ends, _first_gap(own.numbers, right) or 0, "right"))
    values = own.values()
    port = values[execution] if execution < len(values) else np.empty(0)
    start = int(own.ends[execution - 1]) if execution else 0
    reference = right[start : start + port.size] if len(values) > 1 else right
    return facts.Departs(
        _short_name(place),
        (place.file, place.line),
        (series.file, series.line) if series and series.line else None,
        execution + 1 if len(values) > 1 else None,
        port,
        reference,
        edit,
        edits,
        is_whole,
    )


def _short_name(site: Site) -> str:
    return site.name if len(site.name) <= 30 and " " not in site.name.replace(", ", "") else "The value"


def _suspects(pairing: Pairing, sites: Sequence[int]) -> list[int]:
    """Those that have fed no value which R has too, and that do more than name a value or make room for one."""
    return [one for one in sites if one not in pairing.vouched_for and not pairing.is_inert(one)]


def _lines(pairing: Pairing, sites: Sequence[int]) -> list[tuple[str, int]]:
    nodes = [(pairing.port.sites[one].file, pairing.port.sites[one].node) for one in sites]
    return list(
        dict.fromkeys((file, n) for file, node in nodes for n in range(node.lineno, (node.end_lineno or 0) + 1))
    )


def _fenced_lines(pairing: Pairing, fence: Fence) -> list[tuple[str, int]]:
    """None where the suspects are too many to be a location."""
    suspects = _suspects(pairing, fence.within) or [one for one in fence.within if one == fence.first.site]
    places = _lines(pairing, sorted(suspects, key=pairing.doubts.__getitem__))
    if not 0 < len(places) <= _MOST_LINES or len({file for file, _ in places}) > 1:
        return []
    return [
        *places,
        *_lines(pairing, [*fence.beside, *(one for one in fence.within if one not in pairing.vouched_for)]),
    ]


def _how_far(pairing: Pairing) -> facts.AgreesSoFar:
    unmatched = [site for site in pairing.unmatched if site not in pairing.vouched_for]
    end = pairing.doubted_from(unmatched[0]) if unmatched else np.inf
    matched = [site for site in pairing.ran if pairing.is_matched(site) and pairing.port.began[site] < end]
    if not matched:
        return facts.AgreesSoFar(0, "", ("", 0))
    last = pairing.port.sites[matched[-1]]
    return facts.AgreesSoFar(len(matched), _short_name(last), (last.file, last.line))
