"""What functions, expressions and scripts have in common once they are loaded."""

import ast
import contextlib
import difflib
import io
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from bayesparity.core.side import Setup
from bayesparity.languages.python import program as programs
from bayesparity.languages.python.analysis import scopes
from bayesparity.languages.python.analysis.selection import Selection
from bayesparity.languages.python.arguments import match_names
from bayesparity.languages.python.patches import print_in_full
from bayesparity.languages.python.scratch import Scratch
from bayesparity.languages.python.seeds import Randomness
from bayesparity.languages.python.toplevel import TopLevel, package_of
from bayesparity.languages.python.userfiles import UserFiles
from bayesparity.languages.quoting import changed_again, quote
from bayesparity.results import Note

STDOUT = "stdout"


@dataclass
class Surroundings:
    setup: Setup
    files: UserFiles
    randomness: Randomness
    scratch: Scratch


class Loaded(ABC):
    """A target that is ready to be called."""

    def __init__(self, around: Surroundings) -> None:
        self.around, self.target = around, around.setup.target
        self.offered = list(dict.fromkeys([*around.setup.args, *around.setup.varying]))
        self.names: dict[str, str] = {}
        """The code's own name for each argument that it takes."""
        self.supplied: list[str] = []
        """Which of `rng` and `seed` it takes from us."""
        self.notes: list[Note] = []
        self.top: TopLevel | None = None
        self.namespace: dict[str, Any] = {}
        self._imports: set[str] = set()
        if path := self.target.path:
            self.shown = around.files.shown(str(path))
            self.program = programs.read_program(path, self.shown)
            self.neighbours = cache(self._neighbours)
            self._roots = [path.parent, package_of(path)[1], self.target.folder]
            for line in self.program.suppressed:
                self.note("effect", "Did not run {code}.", line)
        if STDOUT in self.target.outputs:
            print_in_full()
        self.load()

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def call(self, values: Mapping[str, Any]) -> Any:
        """`values` are the arguments by the code's own names."""

    def result(self, values: Mapping[str, Any]) -> Any:
        """What `call` returns, or with "stdout" among the outputs, what it prints beside any other outputs."""
        if STDOUT not in self.target.outputs:
            return self.call(values)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            returned = self.call(values)
        return {name: printed.getvalue() if name == STDOUT else returned[name] for name in self.target.outputs}

    def note(self, kind: str, text: str, line: int) -> None:
        self.notes.append(self.around.files.note(kind, text, (self.program.filename, line)))

    def all_notes(self) -> list[Note]:
        failed = self.top.failed if self.top else {}
        note = self.around.files.note
        return self.notes + [
            note(
                "skipped",
                f"Skipped {quote(ast.unparse(s))}, which is not needed and raised {why}.",
                (self.program.filename, s.lineno),
            )
            for s, why in failed.items()
        ]

    def packages(self) -> set[str]:
        """The packages that the code's globals come from."""
        homes = (
            item.__name__ if isinstance(item, ModuleType) else getattr(item, "__module__", None)
            for item in self.namespace.values()
        )
        return {
            home.partition(".")[0] for home in (*homes, *self._imports, self.target.module) if isinstance(home, str)
        }

    def _neighbours(self, name: str) -> str | None:
        """The source of the user's module or package of this name, if there is one."""
        places = [root / name for root in self._roots] if name else self._roots[:1]
        files = [file for place in places for file in (place.with_name(f"{place.name}.py"), *place.glob("*.py"))]
        sources = [file.read_text(errors="replace") for file in files if file.is_file() and file != self.target.path]
        return "\n".join(sources) if sources or not name else None

    def adopt(
        self, statements: list[ast.stmt], selection: Selection, replaced: Mapping[str, ast.stmt], main: bool
    ) -> TopLevel:
        """Compile the statements chosen, and say what was skipped and replaced."""
        real = Path(self.program.filename)
        self.around.files.read.add(real)
        nodes = [node for statement in statements for node in ast.walk(statement)]
        self.around.scratch.expect(n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
        self._imports = scopes.imported_packages(selection.required | selection.optional)
        for name in self._imports:
            # A neighbour called `statistics` must not lose to a module that the host happens to have imported.
            if (real.parent / f"{name}.py").is_file() and name != real.stem:
                sys.modules.pop(name, None)
        chosen = selection.required | selection.optional
        lines_run = {statement.lineno for statement in chosen}
        for line in sorted({statement.lineno for statement in statements} - lines_run):
            self.note("skipped", "Skipped {code}.", line)
        for part in (s for s in statements if s not in chosen and s.lineno in lines_run):
            self.note("skipped", f"Skipped {quote(ast.unparse(part))}.", part.lineno)
        for name, own in match_names(self.offered, replaced).items():
            if replaced[own] in selection.required:
                self.names[name] = own
                self.note("replaced", f"Replaced {{code}} with the argument `{name}`.", replaced[own].lineno)
                later = (s for s in statements[statements.index(replaced[own]) + 1 :] if s in selection.required)
                if again := next((s for s in later if own in programs.changed_names(s)), None):
                    self.note("info", changed_again(name), again.lineno)
        self.top = TopLevel(self.program, statements, selection, self.around.scratch.own(real), main)
        return self.top


def hint(name: str, names: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, [other for other in names if not other.startswith("__")], 1)
    return f" Did you mean `{close[0]}`?" if close else ""
