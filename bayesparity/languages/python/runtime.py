"""Python inside a worker process: loads one target and answers calls."""

import gc
import importlib
import linecache
import os
import platform
import sys
import time
import traceback
import warnings
from pathlib import Path
from typing import Any

from bayesparity.core.side import ENGINE, Answer, Call, Description, Setup
from bayesparity.errors import BayesParityError, SideError, SuiteError
from bayesparity.languages.python import patches, seeds
from bayesparity.languages.python.arguments import fresh
from bayesparity.languages.python.convert import to_value
from bayesparity.languages.python.functions import Expression, Function
from bayesparity.languages.python.jit import intercept_numba, steer_numba, warm_numba
from bayesparity.languages.python.loaded import Loaded, Surroundings
from bayesparity.languages.python.scratch import Scratch
from bayesparity.languages.python.script import Script
from bayesparity.languages.python.stand_ins import intercept, steer_by
from bayesparity.languages.python.toplevel import package_of
from bayesparity.languages.python.unfilled import intercept_empty, mark_for, unfilled_notes
from bayesparity.languages.python.userfiles import UserFiles
from bayesparity.results import Note, Source
from bayesparity.workers.watchdog import Watchdog

WORTH_PRELOADING = (
    "scipy.stats",
    "scipy.special",
    "scipy.linalg",
    "scipy.optimize",
    "pandas",
    "numba",
    "mpmath",
    "matplotlib.pyplot",
    "bayesparity.instruments.tape.player",
)
_MOST_NOTES_A_CALL = 100


def prepare() -> None:
    intercept()
    intercept_empty()
    patches.when_imported("numba", intercept_numba)
    patches.choose_windowless_backend()
    # The collector then leaves the host's pages shared, and lists only the objects that a worker made.
    os.register_at_fork(before=gc.freeze)


def preload(name: str) -> None:
    if name not in sys.modules:
        importlib.import_module(name)
        if name == "numba":
            warm_numba(sys.modules[name])


def _load_target(around: Surroundings) -> Loaded:
    target = around.setup.target
    if target.code is not None:
        return Expression(around)
    if target.function or target.callable:
        return Function(around)
    if target.path and target.outputs:
        return Script(around)
    raise SuiteError(
        'Say what to compare: a function, as in "port.py:function", or a script\'s variables in `outputs`.'
    )


class PythonRuntime:
    """An instrument may use `files` and `randomness`, and replace `rng` in its `start`."""

    def __init__(self, setup: Setup, scratch: Path, watchdog: Watchdog) -> None:
        self.setup, target = setup, setup.target
        self.rng: Any = None
        self._notes: dict[Note, None] = {}
        self.files = UserFiles(target, setup.label, scratch / "mirror")
        self.randomness = seeds.Randomness(self.files, self._add)
        steer_by(self.randomness)
        mark_for(self.files)
        self._surround(scratch / "mirror")
        for instrument in setup.instruments:
            instrument.install(self)
        self.randomness.start(setup.seed_of(-1))
        try:
            self._loaded = _load_target(Surroundings(setup, self.files, self.randomness, self._scratch))
        except BaseException as error:
            if self._is_ours(error):
                raise
            raise SideError(f"{setup.label} could not be loaded: {self.files.explain(error)}") from error
        self._load_notes = tuple(self._notes)
        self.randomness.adopt_strays()
        self.randomness.loading = False
        self._scratch.remember()

    def call(self, call: Call, seed: int) -> Answer:
        loaded, instruments = self._loaded, self.setup.instruments
        self._notes.clear()
        self._scratch.reset()
        # Changing the filters makes Python forget which warnings it has already shown.
        warnings.simplefilter("default", append=True)
        given = {**self.setup.args, **call.args}
        values = {own: fresh(given[name]) for name, own in loaded.names.items() if name in given}
        self.randomness.start(seed)
        self.rng = self.randomness.rng() if "rng" in loaded.supplied else None
        for instrument in instruments:
            instrument.start(self, call.payloads.get(instrument.name))
        for name in loaded.supplied:
            values[name] = self.rng if name == "rng" else seed
        value, problem, started = None, None, time.perf_counter()
        try:
            value = to_value(loaded.result(values))
        except BaseException as error:
            if self._is_ours(error):
                raise
            problem = self.files.explain(error)
        finally:
            seconds = time.perf_counter() - started
            evidence = {instrument.name: instrument.stop(self) for instrument in reversed(instruments)}
        patches.close_figures()
        self._notes |= dict.fromkeys(unfilled_notes(value))
        return Answer(value, problem, self.randomness.drew(), tuple(self._notes), evidence, seconds)

    def describe(self) -> Description:
        names = self._loaded.names
        source = Source(self.setup.label, self._title(), "live", self.files.hashes(), self._versions())
        notes = sorted((*self._loaded.all_notes(), *self._load_notes), key=lambda note: (note.file, note.line or 0))
        spellings = {name: own for name, own in names.items() if name != own}
        return Description(source, frozenset(names), spellings, tuple(dict.fromkeys(notes)))

    def _surround(self, mirror: Path) -> None:
        target = self.setup.target
        home = target.path.parent if target.path else target.folder
        if target.path and not target.path.is_file():
            raise SuiteError(f"There is no file {self.files.shown(str(target.path))} in {target.folder}.")
        self._scratch = Scratch(mirror, home, self)
        if home != target.folder:
            self._scratch.fall_back_on(target.folder)
        folders = (home, package_of(target.path)[1] if target.path else home, target.folder)
        self._roots = [folder.resolve() for folder in dict.fromkeys(folders)]
        sys.path[:0] = map(str, self._roots)
        sys.argv = [target.path.name if target.path else ""]
        sys.dont_write_bytecode = True
        warnings.showwarning = self._on_warning
        patches.suppress_side_effects(self.suppressed)
        patches.when_imported("numba", lambda numba: steer_numba(numba, self.randomness))

    def _is_ours(self, error: BaseException) -> bool:
        """Whether it says that the check is set up wrongly, rather than that the user's code raised."""
        modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
        return isinstance(error, BayesParityError) and all(name.startswith(ENGINE) for name in modules)

    def _add(self, note: Note) -> None:
        if len(self._notes) < _MOST_NOTES_A_CALL or note.kind not in ("warning", "effect"):
            self._notes[note] = None

    def _on_warning(self, message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if not self.files.importing_library():
            self._add(self.files.note("warning", f"{category.__name__}: {message}"))

    def read(self, path: Path, relative: bool) -> None:
        ours = relative or any(path.is_relative_to(root) for root in self._roots)
        if ours and path.suffix != ".pyc" and self.files.is_users(str(path)):
            self.files.read.add(path)

    def wrote(self, name: str) -> None:
        # A name that the code made up may differ at every run, and the notes must not.
        place = self.files.place()
        written_out = any(name in line for line in linecache.getlines(place[0]))
        text = f"Wrote `{name}` to a scratch folder." if written_out else "Sent what {code} wrote to a scratch folder."
        self._add(self.files.note("effect", text, place))

    def suppressed(self) -> None:
        self._add(self.files.note("effect", "Did not run {code}."))

    def _title(self) -> str:
        target = self.setup.target
        if target.callable:
            return str(getattr(target.callable, "__qualname__", type(target.callable).__name__))
        where = self.files.shown(str(target.path)) if target.path else target.module
        return ":".join(filter(None, (where, "python_code" if target.code is not None else target.function)))

    def _versions(self) -> dict[str, str]:
        """Judged by what the code refers to, since sys.modules also holds whatever the host has preloaded."""
        used = {"numpy", *self._loaded.packages()}
        return {"Python": platform.python_version()} | {
            name: str(sys.modules[name].__version__)
            for name in sorted(used - {"bayesparity", *self.files.modules()} - sys.stdlib_module_names)
            if hasattr(sys.modules.get(name), "__version__")
        }


load = PythonRuntime
