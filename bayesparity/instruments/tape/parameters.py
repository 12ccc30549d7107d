"""Holding the parameters of a request against R's, and repairing them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.instruments.tape.plan import Departure, Link
from bayesparity.instruments.tape.playback import Playback, Reader
from bayesparity.instruments.tape.tape import Floats, Ints

Flags = NDArray[np.bool_]

_LEAST_CHANCE = 1e-6
"""A probability near 0 is often 1 − p, which is good only to 1e-16 absolutely."""


def at(column: NDArray[Any], positions: Any) -> Any:
    """A queue's column at some positions. Filler gets an arbitrary entry."""
    return column[np.maximum(positions, 0) * (len(column) > 1)]


def gap(reference: Any, port: Any, floor: Any = 0.0) -> Floats:
    """The relative difference, at most 1. `floor` is the least size that it is measured against."""
    with np.errstate(all="ignore"):
        relative = np.fmin(np.abs(reference - port) / np.maximum(np.abs(reference), floor), 1.0)
    return np.where((reference == port) | ((reference != reference) & (port != port)), 0.0, relative)


def chance_gap(reference: Any, port: Any, trials: Any) -> Floats:
    """The gap between probabilities: absolute for one trial, and more nearly relative the more trials magnify it."""
    with np.errstate(all="ignore"):
        size = np.maximum(np.minimum(reference, 1 - reference), np.maximum(1 / trials, _LEAST_CHANCE))
        return np.asarray(np.fmin(np.abs(reference - port) / size, 1.0))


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


def note_mismatches(playback: Playback, gaps: Floats, positions: Ints) -> Flags:
    """Of gaps that change the standard form, those that count."""
    wrong = (gaps > playback.settings.rtol) & (positions >= 0)
    if wrong.any():
        playback.mismatch(int(wrong.sum()), float(gaps[wrong].max()))
    return wrong


def observe(
    playback: Playback,
    reader: Reader,
    positions: Ints,
    differing: Flags,
    departure: Callable[[int], Departure],
    comparable: bool = True,
    scaled: bool = False,
) -> None:
    """Add a request to the links of its site. `departure` describes one of its variates."""
    served = np.flatnonzero(positions >= 0)
    r_sites = playback.r_sites(reader)[positions[served]]
    for r_site in set(r_sites.tolist()):
        link = playback.links.setdefault((reader.index, r_site), Link(reader.index, r_site))
        own = served[r_sites == r_site]
        if len(wrong := np.flatnonzero(differing[own])):
            link.first = link.first or departure(int(own[wrong[0]]))
            link.latest = departure(int(own[wrong[-1]]))
            link.differing += len(wrong)
            link.last = link.draws + int(wrong[-1]) + 1
        link.draws += len(own)
        link.comparable |= comparable
        link.scaled |= scaled
