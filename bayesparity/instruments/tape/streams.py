"""What the stand-ins for Python's generators share: the current playback, and which stream each one is."""

import contextlib
import copy
import functools
import hashlib
import pickle
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from bayesparity.instruments.tape.playback import Playback
from bayesparity.instruments.tape.requests import Variates, in_form_of, understands
from bayesparity.instruments.tape.tape import Site
from bayesparity.languages.python.seeds import Randomness

OFF_TAPE = object()
RESTORED = "bit_generator"
_OWN_REFERENCES = 5
"""To a bit generator: the real generator's, `source`, the watcher's, that in `begun`, and getrefcount's own."""


class WorkerState:
    """With no playback, as while the port loads, generators draw as they normally do."""

    playback: ClassVar[Playback | None] = None
    drew_idle: ClassVar[bool] = False
    """Whether one of the user's modules drew as it was imported."""
    randomness: ClassVar[Randomness]
    drew_elsewhere: ClassVar[bool] = False
    """Whether a real generator was seen to have moved, before a reseeding hid it."""
    begun: ClassVar[dict[int, Any]] = {}
    """The sources drawn from since they were last seeded, by id. Holding them keeps their ids from being reused."""


@contextlib.contextmanager
def not_drawing() -> Iterator[None]:
    """For a change to a real generator's state that is no draw."""
    playing = WorkerState.playback is not None
    WorkerState.drew_elsewhere |= playing and WorkerState.randomness.drew()
    yield
    if playing:
        WorkerState.randomness.mark()


class Stream:
    """A generator that serves the tape. Draws do not move its real state, so that state says how it was seeded."""

    real: ClassVar[type]
    source: Any
    """A bit generator or a Random."""
    playing: Playback | None = None
    seeded: Site | None = None

    def note_seeding(self, function: str) -> None:
        self.playing, self.seeded = None, WorkerState.playback.here(function) if WorkerState.playback else None

    def note_reseeding(self, function: str = "seed") -> None:
        self.note_seeding(function)
        WorkerState.begun.pop(id(self.source), None)

    def reseed(self, seed: Callable[..., None], *args: Any) -> None:
        with not_drawing():
            seed(*args)
        self.note_reseeding()

    def begin(self, playback: Playback) -> None:
        self.playing = playback
        if id(self.source) not in WorkerState.begun:
            WorkerState.begun[id(self.source)] = self.source
            state = self.real.getstate(self.source) if isinstance(self.source, random.Random) else self.source.state  # type: ignore[attr-defined]
            repeats = playback.begin_stream(hashlib.blake2b(pickle.dumps(state), digest_size=16).digest(), self.seeded)
            if repeats and self.seeded is not None and self.seeded.function == RESTORED:
                # The state has moved because it was put back, which is no draw.
                WorkerState.randomness.mark()
        if self.is_exposed():
            # Its state can be put back unseen. So it is moved at every request, which makes going back a change.
            with not_drawing():
                self.source.random_raw()
            self.playing = None

    def is_exposed(self) -> bool:
        """Whether the port holds the bit generator itself."""
        if isinstance(self.source, random.Random) or self is vars(np.random.mtrand)["_rand"]:
            return False
        return sys.getrefcount(self.source) > _OWN_REFERENCES

    def untaped(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(self.real, name)(
            self.source if isinstance(self.source, random.Random) else self, *args, **kwargs
        )


def _importing_users_module() -> bool:
    """A file's own statements that draw are run again in each call, on the tape. An imported module's are not."""
    importing = any(frame.f_code.co_name == "_call_with_frames_removed" for frame, _ in traceback.walk_stack(None))
    return importing and not WorkerState.randomness.files.importing_library()


def answer(
    playback: Playback,
    real: Callable[..., Any],
    stand_in: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    returns: Any = Variates,
) -> Any:
    """The stand-in's answer to a request that `real`, a spare generator's method, accepts. Otherwise OFF_TAPE."""
    if returns is None:
        # It works in place, and the port's object must be changed only once.
        model = real(*map(copy.copy, args), **{name: copy.copy(value) for name, value in kwargs.items()})
    else:
        model = real(*args, **kwargs)
    try:
        served = stand_in(playback, *args, **kwargs)
        return in_form_of(model, served, playback.settings.forced) if returns is Variates else served
    except Exception:
        # The real generator had an answer, so whatever went wrong is the tape's own lack.
        return OFF_TAPE


def off_tape(name: str, real: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Draws as usual, and is named in the log. A request that is refused has drawn nothing."""
    playback, WorkerState.playback = WorkerState.playback, None
    try:
        drawn = real(*args, **kwargs)
    finally:
        WorkerState.playback = playback
    if playback is not None:
        playback.bypass(name)
    return drawn


def taped(stand_in: Callable[..., Any]) -> Any:
    """Makes a method of a function that takes the playback and then the method's arguments."""
    name, understood, returns = stand_in.__name__, understands(stand_in), stand_in.__annotations__["return"]

    def method(self: Stream, *args: Any, **kwargs: Any) -> Any:
        playback = WorkerState.playback
        if playback is None:
            WorkerState.drew_idle = WorkerState.drew_idle or _importing_users_module()
            return self.untaped(name, *args, **kwargs)
        if self.playing is not playback:
            self.begin(playback)
        if understood(args, kwargs):
            served = answer(playback, getattr(playback.spares[self.real], name), stand_in, args, kwargs, returns)
            if served is not OFF_TAPE:
                return served
        return off_tape(f"{name} of such arguments", self.untaped, name, *args, **kwargs)

    return functools.update_wrapper(method, stand_in, ("__name__", "__qualname__"), ())


def bypassing(name: str) -> Any:
    """A method that the tape has no variates for."""

    def method(self: Stream, *args: Any, **kwargs: Any) -> Any:
        return off_tape(name, self.untaped, name, *args, **kwargs)

    return method
