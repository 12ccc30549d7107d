"""One R target, loaded in a worker process."""

import hashlib
import os
import time
from pathlib import Path
from typing import Any

from bayesparity.errors import SideError
from bayesparity.results import Note, Source
from bayesparity.sides.base import Answer, Call, Description, Setup
from bayesparity.sides.r.convert import Flattened, from_r, to_r
from bayesparity.sides.r.embed import base, helpers, rinterface
from bayesparity.sides.values import Value

WORTH_PRELOADING: tuple[str, ...] = ()


def prepare() -> None:
    rinterface.evalr("options(error = expression(NULL), keep.source = TRUE); unlink(tempdir(), TRUE)")
    helpers["intercept_seeds"]()
    rinterface.evalr("state$disturbed <- FALSE; state$bundled <- loadedNamespaces()", envir=helpers)


class RRuntime:
    def __init__(self, setup: Setup, scratch: Path) -> None:
        self.setup = setup
        target = setup.target
        base["tempdir"](True)
        if setup.instrument:
            setup.instrument.install(self)
        if target.path:
            base["source"](str(target.path))
        if target.module:
            base["library"](target.module, **{"character.only": True})
        offered = [*setup.args, *setup.varying]
        self.names = {name: name for name in offered}
        if target.code:
            self.entry = to_r({"code": base["parse"](text=target.code), "home": rinterface.globalenv})
        else:
            fun = helpers["find_function"](target.function, to_r(target.module))
            own = {name.replace(".", "_"): name for name in helpers["parameters_of"](fun, target.function).names or ()}
            self.names = {n: own.get(n.replace(".", "_"), n) for n in offered if n.replace(".", "_") in own or "___" in own}
            self.entry = helpers["call_of"](fun, target.function, base["as.character"](to_r(list(self.names.values()))), to_r(None))
        self.fixed = to_r({self.names[n]: v for n, v in setup.args.items() if n in self.names})
        helpers["remember_start"]()

    def evaluate(self, code: str, **variables: Any) -> Any:
        """Evaluate our own R code in a new environment that holds `variables` and sees base and session.R."""
        scope = base["list2env"](to_r(variables), parent=helpers)
        return base["eval"](base["str2expression"](code), scope)

    def to_r(self, value: Any) -> Any:
        return to_r(value)

    def from_r(self, value: Any) -> Value:
        return from_r(value)

    def call(self, call: Call, seed: int) -> Answer:
        helpers["begin"](seed)
        instrument = self.setup.instrument
        if instrument:
            instrument.start(self, call.payload)
        started = time.perf_counter()
        flat = Flattened(helpers["answer"](self.entry, self.fixed, to_r({self.names[n]: v for n, v in call.args.items() if n in self.names})))
        seconds = time.perf_counter() - started
        drew, news = flat._counts(2)
        value, error, notes = flat.read(), None, []
        if news:
            problem, raw = helpers["take_news"]()
            for kind, text, file, line in raw:
                notes.append(Note(kind[0], text[0], self.setup.label, Path(file[0]).name, int(line[0]) or None))
            if problem is not rinterface.NULL and len(problem):
                error = problem[1][0]
        evidence = instrument.stop(self) if instrument else None
        return Answer(None if error else value, error, bool(drew), tuple(notes), evidence, seconds)

    def describe(self) -> Description:
        target = self.setup.target
        hashes = {os.path.relpath(target.path, target.folder): hashlib.sha256(target.path.read_bytes()).hexdigest()} if target.path else {}
        versions = helpers["used_versions"]()
        source = Source(self.setup.label, f"{next(iter(hashes), target.module)}:{target.function}", "live", hashes, {n: v[0] for n, v in zip(versions.names, versions)})
        return Description(source, frozenset(self.names), {n: own for n, own in self.names.items() if n != own})


def load(setup: Setup, scratch: Path) -> RRuntime:
    try:
        return RRuntime(setup, scratch)
    except rinterface.embedded.RRuntimeError as error:
        raise SideError(f"{setup.label} could not be loaded: {error}") from None
