"""The instrument that plays a tape to a Python port in place of its own random numbers."""

import contextlib
import inspect
import os
import random
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bayesparity.instruments.tape import numba_draws, scipy_draws
from bayesparity.instruments.tape.generators import TapedGenerator, TapedLegacy, TapedRandom, as_taped, drawing_methods
from bayesparity.instruments.tape.plan import Log, PlaybackSettings
from bayesparity.instruments.tape.playback import Playback
from bayesparity.instruments.tape.streams import WorkerState
from bayesparity.languages.python.patches import when_imported
from bayesparity.languages.python.seeds import Seeding


class Player:
    """Each call's payload is a PlaybackSettings, and its answer's evidence a Log.

    It changes only the worker that it runs in, which ends with the check.
    """

    name = "tape"

    def install(self, runtime: Any) -> None:
        randomness = WorkerState.randomness = runtime.randomness
        randomness.make_generator, randomness.make_legacy = TapedGenerator, TapedLegacy
        randomness.make_random = TapedRandom
        legacy: Any = np.random.mtrand
        streams = {"numpy": as_taped(legacy._rand), "random": as_taped(vars(random)["_inst"])}
        legacy._rand = streams["numpy"]
        for module, stream in ((np.random, streams["numpy"]), (random, streams["random"])):
            for name in drawing_methods(stream.real):
                if hasattr(module, name):
                    setattr(module, name, getattr(stream, name))

        def on_seeding(seeding: Seeding) -> None:
            if seeding.stream in streams:
                streams[seeding.stream].note_reseeding()

        randomness.listeners.append(on_seeding)
        when_imported("scipy.stats", scipy_draws.patch)
        when_imported("numba", numba_draws.patch)
        # What a child process drew would be missing from the log.
        os.register_at_fork(after_in_child=lambda: setattr(WorkerState, "playback", None))
        # A callable arrives with its aliases and generators already bound.
        seen: set[int] = set()
        for name in runtime.files.modules():
            _retarget(sys.modules[name], seen, runtime.files.is_users)
        # Code typed at a prompt or passed to `exec` has a name in angle brackets for its file.
        _retarget(runtime.setup.target.callable, seen, lambda file: file[:1] == "<" or runtime.files.is_users(file))

    def start(self, runtime: Any, payload: PlaybackSettings) -> None:
        WorkerState.begun.clear()
        WorkerState.drew_elsewhere = False
        WorkerState.playback = self._playback = Playback(payload, runtime.setup.label, runtime.files.shown)

    def stop(self, runtime: Any) -> Log:
        WorkerState.playback = None
        return self._playback.log(WorkerState.drew_elsewhere or runtime.randomness.drew(), WorkerState.drew_idle)


def _retarget(thing: Any, seen: set[int], is_users: Callable[[str], bool]) -> Any:
    """The thing on the tape, if it is a generator or one's method. The user's objects that hold one are changed."""
    if (
        inspect.isroutine(thing)
        and (owner := getattr(thing, "__self__", None)) is not None
        and not inspect.ismodule(owner)
    ):
        replaced = _retarget(owner, seen, is_users)
        if replaced is not owner:
            return getattr(replaced, thing.__name__)
        _retarget(getattr(thing, "__func__", None), seen, is_users)
        return thing
    if (taped := as_taped(thing)) is not thing or id(thing) in seen:
        return taped
    seen.add(id(thing))
    again = partial(_retarget, seen=seen, is_users=is_users)
    holders: list[dict[str, Any]] = []
    if inspect.isfunction(thing) and is_users(thing.__code__.co_filename):
        holders = [thing.__globals__, thing.__kwdefaults__ or {}]
        thing.__defaults__ = thing.__defaults__ and tuple(map(again, thing.__defaults__))
        for cell in thing.__closure__ or ():
            with contextlib.suppress(ValueError):
                cell.cell_contents = again(cell.cell_contents)
    elif isinstance(thing, partial):
        holders = [thing.keywords]
        again(thing.func)
    elif inspect.ismodule(thing):
        holders = [vars(thing)] if is_users(vars(thing).get("__file__") or "<built-in>") else []
    elif type(thing).__module__.startswith("numba."):
        again(getattr(thing, "py_func", None))
    elif not inspect.isclass(thing) and _is_users_class(type(thing), is_users):
        holders = [getattr(thing, "__dict__", {})]
        for method in vars(type(thing)).values():
            again(method)
    for holder in holders:
        if id(holder) not in seen:
            seen.add(id(holder))
            holder.update({name: again(value) for name, value in list(holder.items())})
    return thing


def _is_users_class(kind: type, is_users: Callable[[str], bool]) -> bool:
    return any(inspect.isfunction(part) and is_users(part.__code__.co_filename) for part in vars(kind).values())
