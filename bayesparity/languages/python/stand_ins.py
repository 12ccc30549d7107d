"""Stand-ins for the functions and classes through which code sets a seed."""

import random
import sys
from abc import ABCMeta
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState

from bayesparity.languages.python.seeds import Randomness, checked

_BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
_numpy_seed, _random_seed, _default_rng = np.random.seed, random.seed, np.random.default_rng
_active: Randomness | None = None


def steer_by(randomness: Randomness) -> None:
    global _active
    _active = randomness


def steering() -> Randomness | None:
    """What seeds answer to, unless a library is being imported and so must behave as it does in the host."""
    return None if _active is None or _active.files.importing_library() else _active


class _StandIn(ABCMeta):
    """A class that passes for a real one in `isinstance` and as a base, while a function builds its instances."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if "_build" not in vars(cls):
            return super().__call__(*args, **kwargs)
        if (randomness := steering()) is None or set(kwargs) - {"seed", "bit_generator", "x"} or len(args) > 1:
            return cls.__bases__[0](*args, **kwargs)
        return vars(cls)["_build"](randomness, next(iter((*args, *kwargs.values())), None))

    def __instancecheck__(cls, instance: Any) -> bool:
        return cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, subclass: type) -> bool:
        return type.__subclasscheck__(cls.__bases__[0] if "_build" in vars(cls) else cls, subclass)


def _stand_in(module: Any, name: str, build: Callable[[Randomness, Any], Any]) -> None:
    real = getattr(module, name)
    setattr(module, name, _StandIn(name, (real,), {"_build": build, "__module__": module.__name__}))


def default_rng(seed: Any = None) -> Generator:
    if (randomness := steering()) is None or isinstance(seed, Generator | RandomState):
        return _default_rng(seed)
    return randomness.generator(seed)


def seed_numpy(seed: Any = None) -> None:
    if (randomness := steering()) is None:
        _numpy_seed(seed)
    else:
        randomness.reseed("numpy", checked(seed), _numpy_seed)


def seed_random(a: Any = None, version: int = 2) -> None:
    if (randomness := steering()) is None:
        _random_seed(a, version)
    else:
        randomness.reseed("random", a, _random_seed)


def intercept() -> None:
    """Replace the constructors and seeding functions, before any library can bind the real ones."""
    np.random.default_rng, np.random.seed, random.seed = default_rng, seed_numpy, seed_random
    for name in _BIT_GENERATORS:
        kind = getattr(np.random, name)
        _stand_in(np.random, name, lambda randomness, seed, kind=kind: randomness.bits(kind, checked(seed)))  # type: ignore[misc]
    _stand_in(np.random, "Generator", lambda randomness, bits: randomness.generator(Generator(bits).bit_generator))
    _stand_in(np.random, "RandomState", Randomness.legacy)
    # Pickle finds a class by its name, which is about to be the stand-in's.
    random.Random.__reduce__ = lambda self: (random.Random, (), self.getstate())  # type: ignore[method-assign, attr-defined]
    _stand_in(random, "Random", lambda randomness, seed: randomness.bits(randomness.make_random, seed))

    # Where SeedSequence() gets its entropy.
    entropy: Any = sys.modules["numpy.random.bit_generator"]
    system_bits = entropy.randbits
    entropy.randbits = lambda n: active.entropy() if (active := steering()) else system_bits(n)
