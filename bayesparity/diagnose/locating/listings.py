"""The two programs' sources, with each traced statement marked by how it stands against the other side."""

from collections.abc import Mapping

from bayesparity.diagnose.facts import Departs
from bayesparity.diagnose.locating.pairing import Pairing
from bayesparity.instruments.trace.trace import Floats, is_telling
from bayesparity.results import Listing, Location, Mark

_MOST_LINES = 400
_NUMBERS_SHOWN = 4


def listings(pairing: Pairing, location: Location | None, departure: Departs | None) -> tuple[Listing, ...]:
    r_marks: dict[tuple[str, int], Mark] = {}
    for one in pairing.reference.series:
        if is_telling(one.numbers).any():
            standing = "matched" if one in pairing.reproduced else "unmatched"
            r_marks[one.file, one.line] = Mark(one.line, standing, _first(one.value(0)))  # type: ignore[arg-type]
    marks: dict[tuple[str, int], Mark] = {}
    faulty = [
        number
        for number, site in enumerate(pairing.port.sites)
        if location and site.file == location.file and site.line <= location.lines[0] <= (site.node.end_lineno or 0)
    ]
    for number in sorted(pairing.ran, key=pairing.first_unmatched.__contains__):
        series = pairing.port.trace.series[number]
        if (execution := pairing.first_unmatched.get(number)) is not None:
            follows = not set(faulty).isdisjoint(pairing.upstream(number))
            value = _first(series.value(execution))
            marks[series.file, series.line] = Mark(series.line, "downstream" if follows else "unmatched", value)
        elif pairing.is_matched(number):
            marks[series.file, series.line] = Mark(series.line, "matched", _first(series.value(0)))
    if location and departure:
        is_here = departure.place == (location.file, location.lines[0])
        value = _first(departure.port)
        marks[departure.place] = Mark(departure.place[1], "downstream", value)
        marks[location.file, location.lines[0]] = Mark(location.lines[0], "first", value if is_here else ())
        if place := departure.reference_place:
            r_marks[place] = Mark(place[1], "first", _first(departure.reference))
    return (
        *_listed("reference", pairing.reference.sources, r_marks),
        *_listed("port", pairing.port.trace.sources, marks),
    )


def _first(numbers: Floats) -> tuple[float, ...]:
    return tuple(numbers[:_NUMBERS_SHOWN].tolist())


def _listed(side: str, sources: Mapping[str, str], marks: Mapping[tuple[str, int], Mark]) -> list[Listing]:
    found = []
    for file, text in sources.items():
        if own := sorted((mark for (other, _), mark in marks.items() if other == file), key=lambda mark: mark.line):
            centre = next((mark.line for mark in own if mark.standing == "first"), own[0].line)
            first = max(1, own[0].line - 3, centre - _MOST_LINES // 2)
            last = min(own[-1].line + 3, first + _MOST_LINES)
            lines = tuple(text.rstrip("\n").split("\n")[first - 1 : last])
            found.append(Listing(side, file, first, lines, tuple(one for one in own if first <= one.line <= last)))
    return found
