"""Subclasses of NumPy's and the standard library's generators that serve the tape."""

import inspect
from types import ModuleType
from typing import Any

from bayesparity.instruments.tape import numpy_methods, random_methods
from bayesparity.instruments.tape.streams import Stage, Stream, bypassing, not_drawing, taped
from bayesparity.languages.python.seeds import Generator, Random, RandomState

_DRAW_NOTHING = ("seed", "spawn", "get_state", "getstate")


class TapedGenerator(Stream, Generator):
    real = Generator

    def __init__(self, bit_generator: Any) -> None:
        Generator.__init__(self, bit_generator)
        self.source = bit_generator
        self.note_seeding("a new generator")

    def spawn(self, n_children: int) -> list[Generator]:
        with not_drawing():
            return [TapedGenerator(Stage.randomness.watch(bits, "spawned")) for bits in self.source.spawn(n_children)]


class TapedLegacy(Stream, RandomState):
    real = RandomState

    def __init__(self, bit_generator: Any) -> None:
        RandomState.__init__(self, bit_generator)
        self.source = bit_generator
        self.note_seeding("a new generator")

    def seed(self, seed: Any = None) -> None:
        self.reseed(RandomState.seed, self, seed)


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


def _furnish(taped_class: type[Stream], methods: ModuleType) -> None:
    for name in drawing_methods(taped_class.real):
        serve = getattr(methods, name, None)
        setattr(taped_class, name, taped(serve) if inspect.isfunction(serve) else bypassing(name))


_furnish(TapedGenerator, numpy_methods)
_furnish(TapedLegacy, numpy_methods)
_furnish(TapedRandom, random_methods)


def as_taped(generator: Any) -> Any:
    """A stand-in on the same stream for one of the three real generators, and anything else as it is."""
    if type(generator) is Generator:
        return TapedGenerator(generator.bit_generator)
    if type(generator) is RandomState:
        return TapedLegacy(generator._bit_generator)
    return TapedRandom(source=generator) if type(generator) is Random else generator
