"""Subclasses of NumPy's and the standard library's generators that serve the tape."""

import copy
import inspect
from types import ModuleType
from typing import Any

from bayesparity.instruments.tape import numpy_methods, random_methods
from bayesparity.instruments.tape.streams import RESTORED, Stream, WorkerState, bypassing, not_drawing, taped
from bayesparity.languages.python.seeds import Generator, Random, RandomState

_DRAW_NOTHING = ("seed", "spawn", "get_state", "getstate")


class TapedGenerator(Stream, Generator):
    real = Generator

    def __init__(self, bit_generator: Any) -> None:
        Generator.__init__(self, bit_generator)
        self.source = bit_generator
        self.note_seeding("a new generator")

    @property
    def bit_generator(self) -> Any:
        """Its state may be about to be saved or restored.

        It is moved on if there have been draws, as it would have been, so that going back shows as a reused seed.
        """
        if WorkerState.playback is not None and id(self.source) in WorkerState.begun:
            with not_drawing():
                self.source.random_raw()
            self.note_reseeding(RESTORED)
        return self.source

    def __deepcopy__(self, memo: dict[int, Any]) -> Generator:
        """A copy repeats the original's draws, so it is a real generator, watched in case it is drawn from."""
        return Generator(WorkerState.randomness.watch(copy.deepcopy(self.source, memo), "copied"))

    def spawn(self, n_children: int) -> list[Generator]:
        with not_drawing():
            return [
                TapedGenerator(WorkerState.randomness.watch(bits, "spawned")) for bits in self.source.spawn(n_children)
            ]


class TapedLegacy(Stream, RandomState):
    real = RandomState

    def __init__(self, bit_generator: Any) -> None:
        RandomState.__init__(self, bit_generator)
        self.source = bit_generator
        self.note_seeding("a new generator")

    def seed(self, seed: Any = None) -> None:
        self.reseed(RandomState.seed, self, seed)

    def __deepcopy__(self, memo: dict[int, Any]) -> RandomState:
        return RandomState(WorkerState.randomness.watch(copy.deepcopy(self.source, memo), "copied"))


class TapedRandom(Stream, Random):
    real = Random

    def __init__(self, seed: int = 0, source: Random | None = None) -> None:
        Random.seed(self, seed)
        self.source = self if source is None else source
        self.note_seeding("a new generator")

    def seed(self, a: Any = None, version: int = 2) -> None:
        self.reseed(Random.seed, self.source, a, version)


def drawing_methods(real: type) -> list[str]:
    """Restoring a state counts, since it repeats draws in a way that the tape would hide."""
    public = (name for name in dir(real) if not name.startswith("_") and name not in _DRAW_NOTHING)
    return [name for name in public if callable(getattr(real, name))]


def _add_methods(taped_class: type[Stream], methods: ModuleType) -> None:
    for name in drawing_methods(taped_class.real):
        serve = getattr(methods, name, None)
        setattr(taped_class, name, taped(serve) if inspect.isfunction(serve) else bypassing(name))


_add_methods(TapedGenerator, numpy_methods)
_add_methods(TapedLegacy, numpy_methods)
_add_methods(TapedRandom, random_methods)


def as_taped(generator: Any) -> Any:
    """A stand-in on the same stream for one of the three real generators, and anything else as it is."""
    if type(generator) is Generator:
        return TapedGenerator(generator.bit_generator)
    if type(generator) is RandomState:
        return TapedLegacy(generator._bit_generator)
    return TapedRandom(source=generator) if type(generator) is Random else generator
