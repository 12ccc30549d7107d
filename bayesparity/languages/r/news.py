"""What R has to say after running the user's code: errors, warnings, seeds and side effects, each with its line."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from bayesparity.core.hashing import relative_name
from bayesparity.core.side import Setup
from bayesparity.core.values import Value
from bayesparity.errors import SideError, SuiteError
from bayesparity.languages.quoting import quote
from bayesparity.languages.r.convert import Flattened
from bayesparity.languages.r.embed import helpers
from bayesparity.languages.r.installation import how_to_install
from bayesparity.languages.r.text import read_lines
from bayesparity.results import Note
from bayesparity.workers.scratch import Scratch

_NO_FUNCTION = re.compile(r"could not find function")
_NO_ARGUMENT = re.compile(r'argument "(.*)" is missing, with no default')


@dataclass(frozen=True)
class Outcome:
    value: Value | None
    drew: bool
    notes: tuple[Note, ...] = ()
    error: str | None = None
    fatal: bool = False
    """Whether the error says that this side cannot be checked, rather than that its code refuses these inputs."""
    needs: bool = False
    """Whether the code stopped at something that a cut statement may change, so that the file must be loaded again."""


class Reporter:
    def __init__(self, setup: Setup, scratch: Scratch) -> None:
        self._label, self._scratch = setup.label, scratch
        self.shown = functools.cache(lambda path: relative_name(Path(path), setup.target.folder) if path else "")

    def note(self, kind: str, text: str, path: Path | str = "", line: int = 0) -> Note:
        return Note(cast(Any, kind), text, self._label, self.shown(path), line or None)

    def read(self, guarded: Any) -> Outcome:
        """From what `guarded` in session.R returns."""
        flat = Flattened(guarded)
        drew, has_news = map(bool, flat.counts(2))
        if not has_news:
            return Outcome(flat.read(), drew)
        self._scratch.check_commands()
        problem, absent, fields = map(tuple, helpers["take_news"]())
        notes = tuple(self._note(*fields[at : at + 4]) for at in range(0, len(fields), 4))
        if not problem:
            return Outcome(flat.read(), drew, notes)
        kind, text, path, line = problem
        if kind == "needs":
            return Outcome(None, drew, needs=True)
        if kind == "parse":
            file, _, rest = text.partition(":")
            raise SideError(f"R cannot parse {self.shown(file) if file.startswith('/') else file}:{rest}.")
        place = f" ({self.shown(path)}:{line})" if path else ""
        if kind == "package":
            error = f"the R package {text} is not installed{place}. {how_to_install(text)}"
        elif kind == "quit":
            error = f"the code called {text}{place}."
        else:
            error = self._scratch.explain(text + place) + _advice(text, absent)
        return Outcome(None, drew, notes, error, fatal=kind != "error" or bool(_NO_FUNCTION.search(text)))

    def loaded(self, outcome: Outcome) -> Value:
        if outcome.value is None:
            raise SideError(f"{self._label} could not be loaded: {outcome.error}")
        return outcome.value

    def _note(self, kind: str, text: str, path: str, line: str) -> Note:
        if kind != "warning":
            lines = _lines_of(path)[int(line) - 1 : int(line)]
            text = text.replace("{code}", quote(lines[0]) if lines else "the code's own call", 1)
        return self.note(kind, text, path, int(line))


@functools.cache
def _lines_of(path: str) -> list[str]:
    try:
        return read_lines(Path(path)) if path else []
    except (OSError, SuiteError):
        return []


def _advice(text: str, absent: tuple[str, ...]) -> str:
    if _NO_FUNCTION.search(text):
        if absent:
            return f". It may come from {absent[0]}, which is not installed. {how_to_install(absent[0])}"
        return ". Attach its package with library() or source() its file, in the R file or in `r_code`."
    if missing := _NO_ARGUMENT.search(text):
        return f". If it is the function's own, give `{missing[1]}` in `args`, or in `r_args` for this side alone."
    return ""
