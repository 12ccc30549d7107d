"""What the stand-ins for Python's generators share: the deck that is playing, and which stream each one is."""

import contextlib
import functools
import hashlib
import pickle
import random
import traceback
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from bayesparity.instruments.tape.deck import Deck
from bayesparity.instruments.tape.tape import Site
from bayesparity.languages.python.seeds import Randomness


class Stage:
    """The state of the worker. With no deck, as while the port loads, generators draw as they normally do."""

    deck: ClassVar[Deck | None] = None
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
    playing = Stage.deck is not None
    Stage.drew_elsewhere |= playing and Stage.randomness.drew()
    yield
    if playing:
        Stage.randomness.mark()


class Stream:
    """A generator that serves the tape. Its real state never moves, so that state says how it was seeded."""

    real: ClassVar[type]
    source: Any
    """A bit generator or a Random."""
    playing: Deck | None = None
    seeded: Site | None = None

    def note_seeding(self, function: str) -> None:
        self.playing, self.seeded = None, Stage.deck.here(function) if Stage.deck else None

    def note_reseeding(self) -> None:
        self.note_seeding("seed")
        Stage.begun.pop(id(self.source), None)

    def reseed(self, seed: Callable[..., None], *args: Any) -> None:
        with not_drawing():
            seed(*args)
        self.note_reseeding()

    def begin(self, deck: Deck) -> None:
        self.playing = deck
        if id(self.source) not in Stage.begun:
            Stage.begun[id(self.source)] = self.source
            state = self.real.getstate(self.source) if isinstance(self.source, random.Random) else self.source.state  # type: ignore[attr-defined]
            deck.begin_stream(hashlib.blake2b(pickle.dumps(state), digest_size=16).digest(), self.seeded)

    def untaped(self, name: str, *args: Any, **kwargs: Any) -> Any:
        return getattr(self.real, name)(
            self.source if isinstance(self.source, random.Random) else self, *args, **kwargs
        )


def _importing_users_module() -> bool:
    """A file's own statements that draw are run again in each call, on the tape. An imported module's are not."""
    importing = any(frame.f_code.co_name == "_call_with_frames_removed" for frame, _ in traceback.walk_stack(None))
    return importing and not Stage.randomness.files.importing_library()


def taped(serve: Callable[..., Any]) -> Any:
    """Makes a method of a function that takes the deck and then the method's arguments."""
    name = serve.__name__

    def method(self: Stream, *args: Any, **kwargs: Any) -> Any:
        deck = Stage.deck
        if deck is None:
            Stage.drew_idle = Stage.drew_idle or _importing_users_module()
            return self.untaped(name, *args, **kwargs)
        if self.playing is not deck:
            self.begin(deck)
        return serve(deck, *args, **kwargs)

    return functools.update_wrapper(method, serve, ("__name__", "__qualname__"), ())


def bypassing(name: str) -> Any:
    """A method that the tape has no variates for. It draws as usual, and is named in the log."""

    def method(self: Stream, *args: Any, **kwargs: Any) -> Any:
        deck, Stage.deck = Stage.deck, None
        if deck is not None:
            deck.bypass(name)
        try:
            return self.untaped(name, *args, **kwargs)
        finally:
            Stage.deck = deck

    return method
