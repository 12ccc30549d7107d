"""The line at which a port departs from R. It is named only when a change there is seen to remove the difference."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from bayesparity.core.judgement import Judgement
from bayesparity.diagnose import facts
from bayesparity.diagnose.locating.edits import Candidate, Source, tidied
from bayesparity.diagnose.locating.listings import listings
from bayesparity.diagnose.locating.pairing import Pairing, Standing
from bayesparity.diagnose.locating.search import Failure, Search
from bayesparity.instruments.trace.experiments import Experiment
from bayesparity.instruments.trace.sites import Site
from bayesparity.instruments.trace.trace import RTOL, Floats, Series
from bayesparity.results import Edit, Location

_MOST_LINES = 3
_MOST_SUSPECTS, _MOST_COUNTERPARTS = 4, 4


def located(judgement: Judgement, failure: Failure, seconds: float) -> Judgement:
    """A fail with its location, or else with how far the two programs are known to agree."""
    with contextlib.closing(Search(failure, seconds)) as search:
        if search.differing == set() or search.time_left <= 0:
            return judgement
        pairing = search.traced()
        if not pairing.ran:
            return judgement
        substituted = next(_substitutions(search, pairing), None)
        if mended := search.mend(pairing):
            return _by_edit(judgement, search, pairing, mended, is_whole=True)
        if substituted and (suspects := _suspects(pairing, substituted[0])):
            site, series = substituted
            departure = _departure(pairing, site, series.numbers, series, None, is_whole=True)
            return _with(judgement, pairing, suspects, departure, series, ())
        if search.partial:
            return _by_edit(judgement, search, pairing, [search.partial], is_whole=False)
    return dataclasses.replace(judgement, departure=_how_far(pairing), listings=listings(pairing, None, None))


def _by_edit(
    judgement: Judgement, search: Search, pairing: Pairing, mended: list[tuple[Candidate, ...]], is_whole: bool
) -> Judgement:
    # Undoing a slip where it was made also puts right the values on the way from there.
    traced = [(edits, search.traced((edits[0].rewrite,))) for edits in mended[: 2 * _MOST_LINES]]
    traced.sort(key=lambda one: (-len(one[1].reproduced), one[0][0].cost))
    edits, after = traced[0]
    patch = tuple(_edit(pairing, one) for one in edits)
    site, right = _first_changed(pairing, after, edits[0].site)
    series = pairing.counterpart(right)
    departure = _departure(pairing, site, right, series, patch[0], is_whole, len(patch))
    places = [(edit.file, edit.changed_line) for edit in (_edit(pairing, one[0]) for one, _ in traced)]
    return _with(judgement, pairing, places, departure, series, patch if is_whole else (), site)


def _with(
    judgement: Judgement,
    pairing: Pairing,
    places: Sequence[tuple[str, int]],
    departure: facts.Departs,
    series: Series | None,
    patch: tuple[Edit, ...],
    site: int | None = None,
) -> Judgement:
    file = places[0][0]
    lines = tuple(dict.fromkeys(line for other, line in places if other == file))[:_MOST_LINES]
    location = Location(file, lines, (series.line,) if series else (), series.file if series else "", patch)
    shown = listings(pairing, location, departure)
    # A line that was only near the fault, such as that of a draw, would now mislead.
    return dataclasses.replace(judgement, location=location, departure=departure, listings=shown, excerpts=())


def _edit(pairing: Pairing, candidate: Candidate) -> Edit:
    rewrite = candidate.rewrite
    old = Source(pairing.port.trace.sources[rewrite.file]).text(rewrite.span)
    return Edit(rewrite.file, rewrite.span[0], rewrite.span[1], old, tidied(rewrite, old).text)


def _first_changed(before: Pairing, after: Pairing, edited: int) -> tuple[int, Floats]:
    """The first site whose values the edit changes to ones that R has, or else the edited one, and its new values."""
    changed = []
    for site in before.ran:
        old, new = (one.port.trace.series[site] for one in (before, after)) if site in after.standings else (None, None)
        if old and new and new.numbers.size and (at := _first_gap(old.numbers, new.numbers)) is not None:
            execution = min(int(np.searchsorted(new.ends, at, "right")), len(new.times) - 1)
            changed.append((not after.is_matched(site), new.times[execution], site, new.numbers))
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
        (series.file, series.line) if series else None,
        execution + 1 if len(values) > 1 else None,
        port,
        reference,
        edit,
        edits,
        is_whole,
    )


def _short_name(site: Site) -> str:
    return site.name if len(site.name) <= 30 and " " not in site.name.replace(", ", "") else "The value"


def _substitutions(search: Search, pairing: Pairing) -> Iterator[tuple[int, Series]]:
    """The sites at which one of R's values, put in place of the port's, makes all the outputs agree."""
    lacking = [one for one in pairing.reference.series if one not in pairing.reproduced]
    pairs = []
    for site in sorted(pairing.first_unmatched.keys() - pairing.vouched_for, key=pairing.time_unmatched)[
        :_MOST_SUSPECTS
    ]:
        size = pairing.port.trace.series[site].numbers.size
        pairs += [(site, one) for one in lacking if one.numbers.size == size][:_MOST_COUNTERPARTS]
    experiments = [
        Experiment(substitutes={site: np.split(one.numbers, pairing.port.trace.series[site].ends[:-1])})
        for site, one in pairs
    ]
    yield from (pair for pair, differing in zip(pairs, search.outcomes(experiments), strict=True) if differing == set())


def _suspects(pairing: Pairing, site: int) -> list[tuple[str, int]]:
    """The lines between the values that R has too and one that it lacks, unless they are too many to be a location."""
    when = pairing.time_unmatched(site)
    between = pairing.upstream(
        site, lambda one: pairing.standings[one] is Standing.EQUAL or pairing.port.began[one] > when
    )
    sites = [pairing.port.sites[one] for one in between if one == site or one not in pairing.vouched_for]
    places = [(one.file, line) for one in sites for line in range(one.line, (one.node.end_lineno or 0) + 1)]
    places = list(dict.fromkeys(places))
    return places if len(places) <= _MOST_LINES and len({file for file, _ in places}) == 1 else []


def _how_far(pairing: Pairing) -> facts.AgreesSoFar:
    unmatched = sorted(pairing.first_unmatched.keys() - pairing.vouched_for, key=pairing.time_unmatched)
    end = pairing.time_unmatched(unmatched[0]) if unmatched else np.inf
    matched = [site for site in pairing.ran if pairing.is_matched(site) and pairing.port.began[site] < end]
    if not matched:
        return facts.AgreesSoFar(0, "", ("", 0))
    last = pairing.port.sites[matched[-1]]
    return facts.AgreesSoFar(len(matched), _short_name(last), (last.file, last.line))
