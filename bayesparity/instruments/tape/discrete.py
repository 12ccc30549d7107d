"""Serving categories and orderings, which are matched with R's by their probabilities."""

import math
from typing import Any

import numpy as np

from bayesparity.instruments.tape.parameters import at, chance_gap, note_mismatches, observe, with_repairs
from bayesparity.instruments.tape.plan import Departure
from bayesparity.instruments.tape.playback import Playback, Reader
from bayesparity.instruments.tape.tape import Floats, Ints
from bayesparity.instruments.tape.univariate import draw, uniforms


def categories(
    playback: Playback, function: str, shape: tuple[int, ...], width: Any, chances: Floats | None = None
) -> Ints:
    """One of `width` categories for each variate: equally likely, or with these chances along the last axis."""
    if np.all(width == 2) and "categorical" not in playback.settings.plan.from_uniform:
        second = 0.5 if chances is None else chances[..., 1] if chances.ndim > 1 else chances.item(1)
        return np.asarray(draw(playback, function, "categorical", shape or None, (1, second)), np.int64)
    reader = playback.reader(function, "categorical")
    if not shape and (category := _one_category(playback, reader, width, chances)) is not None:
        return np.asarray(category)
    positions = playback.take(reader, shape)
    if chances is None:
        return _equally_likely(playback, reader, positions, np.broadcast_to(width, shape).ravel()).reshape(shape)
    rows = np.broadcast_to(with_repairs(reader, [chances])[0], (*shape, width)).reshape(-1, width)
    return np.reshape(_counted(playback, reader, positions, np.ones(len(rows)), rows).argmax(axis=1), shape)


def counts(playback: Playback, function: str, shape: tuple[int, ...], trials: Any, chances: Floats) -> Ints:
    """Multinomial counts along a last axis."""
    width = chances.shape[-1]
    if np.all(trials == 1):
        return np.asarray(
            categories(playback, function, shape, width, chances)[..., None] == np.arange(width), np.int64
        )
    if width == 2:
        second = draw(playback, function, "categorical", shape, (trials, chances[..., 1]))
        return np.stack([trials - second, second], axis=-1).astype(np.int64)
    reader = playback.reader(function, "categorical")
    rows = np.broadcast_to(with_repairs(reader, [chances])[0], (*shape, width)).reshape(-1, width)
    found = _counted(playback, reader, playback.take(reader, shape), np.broadcast_to(trials, shape).ravel(), rows)
    return found.reshape(*shape, width)


def _one_category(playback: Playback, reader: Reader, width: Any, chances: Floats | None) -> int | None:
    """The next category on the tape, where the request is plainly R's."""
    queue, position = reader.queue, playback.run_of(reader, 1) if reader.plain else -1
    if position < 0:
        return None
    their_width, start, trials = (x.item(position % len(x)) for x in (queue.width, queue.start, queue.shapes[0]))
    if their_width != width or trials != 1 or (start < 0) != (chances is None):
        return None
    if (
        chances is not None
        and not math.dist(queue.pool[start : start + width].tolist(), chances.tolist()) <= playback.settings.rtol
    ):
        return None
    playback.advance(reader, (), 1)
    return int(queue.standard.item(position))


def _their_chances(reader: Reader, positions: Ints, width: int) -> Floats:
    """A row for each variate. It is NaN where R had another number of categories."""
    queue = reader.queue
    chances = np.full((len(positions), width), np.nan)
    fitting, start = (at(queue.width, positions) == width) & (positions >= 0), at(queue.start, positions)
    chances[fitting & (start < 0)] = 1 / width
    listed = fitting & (start >= 0)
    chances[listed] = queue.pool[start[listed, None] + np.arange(width)]
    return chances


def _equally_likely(playback: Playback, reader: Reader, positions: Ints, widths: Ints) -> Ints:
    """Kept apart from `_counted` because a seed is one of billions of categories."""
    if reader.from_uniform:
        return (uniforms(playback, reader, positions) * widths).astype(np.int64)
    end = playback.settings.filler
    found = playback.filler.integers(widths) if isinstance(end, int) else (widths - 1) * (end == "high")
    if not len(reader.queue):
        return found
    queue = reader.queue
    theirs, start = at(queue.width, positions), at(queue.start, positions)
    fitting = (theirs == widths) & (at(queue.shapes[0], positions) == 1) & (positions >= 0)
    gaps = 1.0 - fitting
    for i in np.flatnonzero(fitting & (start >= 0)):
        gaps[i] = np.abs(queue.pool[start[i] : start[i] + widths[i]] - 1 / widths[i]).max()
    wrong = note_mismatches(playback, gaps, positions)
    if playback.settings.detailed:

        def departure(i: int) -> Departure:
            if not fitting[i]:
                return Departure(int(positions[i]), (float(theirs[i]),), (float(widths[i]),), "number of categories")
            return _departure(
                positions[i], _their_chances(reader, positions[[i]], widths[i])[0], np.full(widths[i], 1 / widths[i])
            )

        observe(playback, reader, positions, wrong, departure)
    return np.where(fitting, at(queue.standard, positions).astype(np.int64), found)


def _counted(playback: Playback, reader: Reader, positions: Ints, trials: Any, chances: Floats) -> Ints:
    """The count in each category, a row for each variate."""
    queue, width = reader.queue, chances.shape[1]
    if reader.from_uniform:
        passed = (uniforms(playback, reader, positions, trials)[:, None] >= chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
        return np.asarray((passed[:, None] == np.arange(width)) * trials[:, None], np.int64)
    found = np.zeros(chances.shape, np.int64)
    fitting = np.zeros(len(positions), bool)
    if len(queue):
        theirs, their_trials = _their_chances(reader, positions, width), at(queue.shapes[0], positions)
        fitting = ~np.isnan(theirs[:, 0]) & (their_trials == trials)
        drawn = at(queue.standard, positions).astype(np.int64)
        single, several = fitting & (trials == 1), fitting & (trials != 1)
        found[single, drawn[single]] = 1
        found[several] = queue.pool[drawn[several, None] + np.arange(width)]
        gaps = np.where(fitting, chance_gap(theirs, chances, trials[:, None]).max(axis=1), 1.0)
        reordered = fitting & (gaps > playback.settings.rtol)
        if reordered.any():
            # The same chances in another order are the same draw, with the categories listed differently.
            sorted_gaps = chance_gap(np.sort(theirs), np.sort(chances), trials[:, None])
            reordered &= sorted_gaps.max(axis=1) <= playback.settings.rtol
            rows = np.flatnonzero(reordered)[:, None]
            found[rows, chances[reordered].argsort(kind="stable")] = found[
                rows, theirs[reordered].argsort(kind="stable")
            ]
        wrong = note_mismatches(playback, np.where(reordered, 0.0, gaps), positions)
        if playback.settings.detailed:

            def departure(i: int) -> Departure:
                if fitting[i]:
                    return _departure(positions[i], theirs[i], chances[i])
                if their_trials[i] != trials[i]:
                    return Departure(int(positions[i]), (float(their_trials[i]),), (float(trials[i]),), "trials")
                their_width = float(at(queue.width, positions[i]))
                return Departure(int(positions[i]), (their_width,), (float(width),), "number of categories")

            observe(playback, reader, positions, wrong | reordered, departure)
    if not fitting.all():
        found[~fitting] = playback.filler.multinomial(trials[~fitting].astype(np.int64), chances[~fitting])
    return found


def _departure(position: int, theirs: Floats, mine: Floats) -> Departure:
    worst = int(np.argmax(np.nan_to_num(np.abs(theirs - mine), nan=1.0)))
    return Departure(
        int(position), (float(theirs[worst]),), (float(mine[worst]),), f"probability of category {worst + 1}"
    )


def ordering(playback: Playback, function: str, width: int, count: int, chances: Floats | None = None) -> Ints:
    """`count` of `width` things without replacement. The start of a longer ordering is a shorter one."""
    if count < 2:
        return categories(playback, function, (count,), width, chances) if count else np.zeros(0, np.int64)
    reader = playback.reader(function, "permutation")
    queue, positions = reader.queue, playback.take(reader, ())
    found = np.zeros(0, np.int64)
    if positions[0] >= 0:
        their_width, first = int(at(queue.width, positions[0])), int(queue.standard[positions[0]])
        departure, worst = Departure(int(positions[0]), (their_width,), (width,), "number of things"), 1.0
        if their_width == width:
            found = queue.pool[first : first + min(count, int(at(queue.shapes[0], positions[0])))].astype(np.int64)
            worst = 0.0
            if chances is not None or at(queue.start, positions[0]) >= 0:
                theirs = _their_chances(reader, positions, width)[0]
                departure = _departure(positions[0], theirs, np.full(width, 1 / width) if chances is None else chances)
                worst = abs(departure.reference[0] - departure.port[0])
        wrong = note_mismatches(playback, np.array([worst]), positions)
        if playback.settings.detailed:
            observe(playback, reader, positions, wrong, lambda _: departure)
    if len(found) < count:
        reader.fillers += bool(len(found))
        others = playback.filler.choice(width, count, replace=False, p=chances)
        found = np.concatenate([found, others[~np.isin(others, found)]])[:count]
    return found
