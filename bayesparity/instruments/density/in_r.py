"""Finding the model of an R side: a model file, or the call by which a script or function fits one."""

import dataclasses
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bayesparity.core.names import listing, match_arguments
from bayesparity.core.side import MODEL_SUFFIXES, Call, Description
from bayesparity.errors import SideError, SuiteError
from bayesparity.instruments.density.jags import Jags
from bayesparity.instruments.density.model import Model, Place, numbers
from bayesparity.instruments.density.sources import ModelText
from bayesparity.instruments.density.stan import Stan
from bayesparity.languages.r.installation import how_to_install
from bayesparity.languages.r.text import read_lines


class RModels:
    def __init__(self, runtime: Any) -> None:
        self._runtime, self._target = runtime, runtime.setup.target
        self._seen = runtime.evaluate(Path(__file__).with_name("capture.R").read_text(encoding="utf-8"))
        self._versions: dict[str, str] = {}
        path = self._target.path
        self._text = "\n".join(read_lines(path)) if path and path.suffix.lower() in MODEL_SUFFIXES else None
        # What a file fits as it loads is not the model of one of its functions.
        self._arm(self._text is None and not self._target.function and self._target.code is None)

    def _arm(self, is_armed: bool) -> None:
        self._runtime.evaluate("seen$armed <- armed", seen=self._seen, armed=is_armed)

    def _names(self) -> dict[str, str]:
        """A model file's own name for each argument that it mentions."""
        words = set(re.findall(r"[A-Za-z][\w.]*", ModelText(self._text or "", self._in_file).code))
        return match_arguments(self._runtime.setup.args, words - {"data", "model"})

    def _in_file(self, line: int) -> Place:
        return self._runtime.reporter.shown(self._target.path), line

    def describe(self, description: Description) -> Description:
        source = description.source
        source = dataclasses.replace(source, mode="live", versions={**source.versions, **self._versions})
        return dataclasses.replace(description, source=source, used=description.used | self._names().keys())

    def model(self, seed: int) -> Model:
        if self._text is not None:
            data = numbers({own: self._runtime.setup.args[name] for name, own in self._names().items()})
            if others := [name for name, own in self._names().items() if own not in data]:
                raise SuiteError(f"A model's data must be numbers, but {listing(others)} holds something else.")
            return self._from_file(ModelText(self._text, self._in_file), data)
        if not (taken := self._taken()):
            self._arm(True)
            try:
                problem = self._runtime.call(Call(), seed).error
            except SideError as error:
                problem = str(error)
            self._arm(False)
            if not (taken := self._taken()):
                raise SuiteError(
                    f"{self._runtime.setup.label} fitted no model with rjags, R2jags, rstan, cmdstanr or brms. "
                    "For a log-posterior function, give `at`." + (f" It stopped with: {problem}" if problem else "")
                )
        engine, text, file, caller, line = taken
        drew = bool(self._runtime.evaluate("has_drawn()")[0])
        self._arm(False)
        place = self._runtime.reporter.shown(caller), int(line)
        source = ModelText(text, self._placer(text, file, caller, place))
        data, inits = (self._runtime.evaluate(f"seen${name}", seen=self._seen) for name in ("data", "inits"))
        if engine == "JAGS":
            model: Model = Jags(self._runtime, source, data, inits, place)
        else:
            given = self._runtime.from_r(data)
            arrays = {name: item.data for name, item in zip(given.names, given.items, strict=True)}
            model = self._stan(source, arrays, Path(file or caller).parent, place)
        model.outline = dataclasses.replace(model.outline, drew=drew)
        return model

    def _taken(self) -> list[str]:
        return list(self._runtime.evaluate("as.character(seen$model)", seen=self._seen))

    def _from_file(self, source: ModelText, data: dict[str, Any]) -> Model:
        if self._target.path.suffix.lower() == ".stan":
            return self._stan(source, data, self._target.path.parent, None)
        if not self._runtime.evaluate('requireNamespace("rjags", quietly = TRUE)')[0]:
            raise SideError(f"A JAGS model needs JAGS and the R package rjags. {how_to_install('rjags')}")
        return Jags(
            self._runtime,
            source,
            self._runtime.evaluate("lapply(x, function(one) replace(one, is.nan(one), NA))", x=data),
            None,
            None,
        )

    def _stan(self, source: ModelText, data: dict[str, Any], folder: Path, place: Place | None) -> Model:
        model = Stan(source, data, folder, place)
        self._versions["CmdStan"] = model.version
        for name in model.included:
            # R's reading it is what makes a recording depend on it.
            self._runtime.evaluate("readLines(name, warn = FALSE)", name=str(folder / name))
        return model

    def _placer(self, text: str, file: str, caller: str, call: Place) -> Callable[[int], Place]:
        """A line is in the user's model file, or in a string in the calling file, or else is put down to the call."""
        if file and Path(file).is_relative_to(self._target.folder.resolve()) and Path(file).is_file():
            return lambda line: (self._runtime.reporter.shown(file), line)
        own = ["".join(line.split()) for line in (read_lines(Path(caller)) if Path(caller).is_file() else [])]
        lines = ["".join(line.split()) for line in text.split("\n")]

        def place(line: int) -> Place:
            found = [number for number, written in enumerate(own, 1) if lines[line - 1] in written]
            return (call[0], found[0]) if len(found) == 1 else call

        return place
