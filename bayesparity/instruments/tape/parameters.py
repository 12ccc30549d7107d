"""Holding the parameters of a request against R's, and repairing them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.instruments.tape.deck import Deck, Reader
from bayesparity.instruments.tape.plan import Departure, Link
from bayesparity.instruments.tape.tape import Floats, Ints

Flags = NDArray[np.bool_]


def at(column: NDArray[Any], positions: Any) -> Any:
    """A queue's column at some positions. Filler gets an arbitrary entry."""
    return column[np.maximum(positions, 0) * (len(column) > 1)]


def gap(reference: Any, port: Any, floor: Any = 0.0) -> Floats:
    """The relative difference, at most 1. `floor` is the least size that it is measured against."""
    with np.errstate(all="ignore"):
        relative = np.fmin(np.abs(reference - port) / np.maximum(np.abs(reference), floor), 1.0)
    return np.where((reference == port) | ((reference != reference) & (port != port)), 0.0, relative)


def with_repairs(reader: Reader, parameters: Sequence[Any]) -> list[Any]:
    changed = list(parameters)
    for parameter, change in reader.repairs:
        with np.errstate(all="ignore"):
            if isinstance(parameter, int):
                changed[parameter] = change(changed[parameter])
            else:
                first, second = parameter
                changed[first], changed[second] = change((changed[first], changed[second]))
    return changed


def note_mismatches(deck: Deck, gaps: Floats, positions: Ints) -> Flags:
    """Of gaps that change the standard form, those that count."""
    wrong = (gaps > deck.playing.rtol) & (positions >= 0)
    if wrong.any():
        deck.mismatch(int(wrong.sum()), float(gaps[wrong].max()))
    return wrong


def observe(
    deck: Deck,
    reader: Reader,
    positions: Ints,
    differing: Flags,
    departure: Callable[[int], Departure],
    comparable: bool = True,
    scaled: bool = False,
) -> None:
    """Add a request to the links of its site. `departure` describes one of its variates."""
    served = np.flatnonzero(positions >= 0)
    r_sites = deck.r_sites(reader)[positions[served]]
    for r_site in set(r_sites.tolist()):
        link = deck.links.setdefault((reader.index, r_site), Link(reader.index, r_site))
        own = served[r_sites == r_site]
        if len(wrong := np.flatnonzero(differing[own])):
            link.first = link.first or departure(int(own[wrong[0]]))
            link.latest = departure(int(own[wrong[-1]]))
            link.differing += len(wrong)
            link.last = link.draws + int(wrong[-1]) + 1
        link.draws += len(own)
        link.comparable |= comparable
        link.scaled |= scaled
