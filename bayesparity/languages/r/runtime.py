"""R inside a worker process: loads one target and answers calls."""

import functools
import importlib
import os
import time
from pathlib import Path
from typing import Any

from bayesparity.core.side import Answer, Call, Description, Setup
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SideError, SuiteError
from bayesparity.languages.r.convert import from_r, strings, to_r
from bayesparity.languages.r.embed import base, helpers, rinterface
from bayesparity.languages.r.loader import Loaded
from bayesparity.languages.r.news import Reporter
from bayesparity.languages.r.reads import is_tidying
from bayesparity.languages.r.scratch import Scratch
from bayesparity.results import Source
from bayesparity.workers.watchdog import Watchdog

WORTH_PRELOADING = ("pandas", "numpy.ma", "bayesparity.instruments.tape.recorder")
SAVED_SUFFIXES = (".rds", ".rdata", ".rda")
_answer = helpers["answer"]
preload = importlib.import_module


def prepare() -> None:
    helpers["prepare_session"]()


class RRuntime:
    """An instrument may use `setup`, `evaluate` and `from_r`."""

    def __init__(self, setup: Setup, scratch: Path, watchdog: Watchdog) -> None:
        self.setup, target = setup, setup.target
        self._reporter = Reporter(setup)
        if target.path and not target.path.is_file():
            raise SuiteError(f"There is no file {self._reporter.shown(target.path)} in {target.folder}.")
        self._enter(scratch)
        for instrument in setup.instruments:
            instrument.install(self)
        self._loaded: Loaded | Value
        if target.path and target.path.suffix.lower() in SAVED_SUFFIXES:
            self._loaded = self._read_saved(target.path)
        else:
            self._loaded = Loaded(setup, self._scratch, self._reporter)

    def evaluate(self, code: str, **variables: Any) -> Any:
        """Run our own R code in a new environment that holds `variables` and sees this folder's R code, then base.

        The result is an R object, which `from_r` converts and which can be passed back as a variable.
        """
        return base["eval"](_parsed(code), base["list2env"](to_r(variables), parent=helpers))

    def from_r(self, value: Any) -> Value:
        return from_r(value)

    def call(self, call: Call, seed: int) -> Answer:
        loaded, instruments = self._loaded, self.setup.instruments
        if not isinstance(loaded, Loaded):
            return Answer(loaded)
        varying = {loaded.names[name]: to_r(value) for name, value in call.args.items() if name in loaded.names}
        if loaded.wants_seed:
            varying["seed"] = to_r(seed)
        job = loaded.job(tuple(varying))
        if instruments:
            helpers["begin"](seed)
        for instrument in instruments:
            instrument.start(self, call.payloads.get(instrument.name))
        started = time.perf_counter()
        flat = _answer(job, rinterface.NULL if instruments else seed, *varying.values())
        seconds = time.perf_counter() - started
        outcome = self._reporter.read(flat)
        evidence = {instrument.name: instrument.stop(self) for instrument in reversed(instruments)}
        if outcome.needs:
            self._loaded = Loaded(self.setup, self._scratch, self._reporter, {*loaded.also, outcome.needs})
            return self.call(call, seed)
        if outcome.fatal:
            raise SideError(f"{self.setup.label} stopped: {outcome.error}")
        value = _with_scalar_text(outcome.value) if "stdout" in self.setup.target.outputs else outcome.value
        return Answer(value, outcome.error, outcome.drew, outcome.notes, evidence, seconds)

    def describe(self) -> Description:
        target, loaded = self.setup.target, self._loaded
        where = self._reporter.shown(target.path) or target.module
        what = "r_code" if target.code is not None else target.function
        source = Source(
            self.setup.label,
            ("::" if target.module else ":").join(filter(None, (where, what))),
            "live" if isinstance(loaded, Loaded) else "saved",
            self._scratch.hashes(),
            dict(zip(*helpers["used_versions"](), strict=True)),
        )
        if not isinstance(loaded, Loaded):
            return Description(source)
        spellings = {name: own for name, own in loaded.names.items() if name != own}
        notes = sorted(dict.fromkeys(loaded.top.notes), key=lambda note: (note.file, note.line or 0))
        return Description(source, frozenset(loaded.names), spellings, tuple(notes))

    def _enter(self, folder: Path) -> None:
        target = self.setup.target
        home = target.path.parent if target.path else target.folder
        scratch = self._scratch = Scratch(folder / "mirror", home, target.folder)
        os.environ["TMPDIR"] = str(folder.resolve())

        def ask(method: Any, *texts: Any) -> Any:
            function = is_tidying if method[0] == "is_tidying" else getattr(scratch, method[0])
            return rinterface.BoolSexpVector([bool(function(*(text[0] for text in texts)))])

        # This must outlive R's use of it, which `rternalize` does not see to.
        self._callback = rinterface.SexpExtPtr.from_pyobject(ask)
        script = str(scratch.home / target.path.name) if target.path else None
        helpers["use_mirror"](str(scratch.root), script, self._callback)

    def _read_saved(self, path: Path) -> Value:
        target = self.setup.target
        if target.function or target.code is not None:
            raise SuiteError(f"{path.name} holds saved results. Name the ones to compare in `outputs`.")
        self._scratch.reads.read(path)
        flat = helpers["read_saved"](str(path), path.suffix.lower() != ".rds", strings(target.outputs))
        return self._reporter.loaded(self._reporter.read(flat))


@functools.cache
def _parsed(code: str) -> Any:
    return base["parse"](text=code, **{"keep.source": False})


def _with_scalar_text(value: Value | None) -> Value | None:
    if not isinstance(value, Record):
        return value
    items = (
        Array(item.data.reshape(())) if name == "stdout" and isinstance(item, Array) else item
        for name, item in zip(value.names, value.items, strict=True)
    )
    return Record(value.names, tuple(items))


load = RRuntime
