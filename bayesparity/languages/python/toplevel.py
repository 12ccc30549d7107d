"""Running the chosen top-level statements of one file."""

import __future__

import ast
import sys
from collections.abc import Callable, Mapping
from itertools import takewhile
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from bayesparity.languages.python.analysis import scopes
from bayesparity.languages.python.analysis.selection import Selection
from bayesparity.languages.python.program import Program


def package_of(path: Path) -> tuple[str, Path]:
    """The dotted name of the package that holds a file, or "", and the folder that it is imported from."""
    folders = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents))
    return ".".join(folder.name for folder in reversed(folders)), (folders[-1] if folders else path).parent


class TopLevel:
    def __init__(
        self, program: Program, statements: list[ast.stmt], selection: Selection, file: Path, main: bool
    ) -> None:
        path = Path(program.filename)
        package, _ = package_of(path)
        # Another name leaves the real one to a library, or to the package's own import of this file.
        taken = package or path.stem in sys.modules or path.stem in sys.stdlib_module_names
        self.module = ModuleType("__main__" if main else f"_{path.stem}_as_checked" if taken else path.stem)
        self.selection = selection
        self.failed: dict[ast.stmt, str] = {}
        """The optional statements that raised, which are not tried again."""
        self._fresh = {**vars(self.module), "__file__": str(file), "__package__": package or None}
        if program.displayed:
            self._fresh["display"] = _display
        features = {a.name for s in statements if getattr(s, "module", "") == "__future__" for a in s.names}  # type: ignore[attr-defined]
        flags = sum(getattr(__future__, feature).compiler_flag for feature in features)
        self._code: dict[ast.stmt, CodeType] = {
            statement: compile(
                ast.Expression(statement.value)  # type: ignore[attr-defined]
                if statement in program.displayed
                else ast.Module([statement], []),
                program.filename,
                "eval" if statement in program.displayed else "exec",
                flags,
                dont_inherit=True,
            )
            for statement in statements
            if statement in selection.required | selection.optional
        }
        self._compiled: dict[ast.stmt, tuple[Any, dict[str, Any]]] = {}
        self.shows_values = False

    def run(self, arguments: Mapping[str, Any], after: Callable[[ast.stmt], None] | None = None) -> dict[str, Any]:
        """Run in an empty namespace, and return it."""
        namespace = vars(self.module)
        namespace.clear()
        namespace.update(self._fresh)
        namespace[scopes.ARGUMENTS] = SimpleNamespace(**arguments)
        sys.modules[self.module.__name__] = self.module
        for statement, code in self._code.items():
            if statement in self.failed:
                continue
            try:
                value = eval(code, namespace)
            except Exception as error:
                if statement in self.selection.required:
                    raise
                self.failed[statement] = f"{type(error).__name__}: {error}"
                continue
            if self.shows_values and value is not None:
                _display(value)
            if isinstance(statement, ast.FunctionDef) and statement.decorator_list:
                self._reuse_compiled(statement, namespace)
            if after:
                after(statement)
        return namespace

    def _reuse_compiled(self, statement: ast.FunctionDef, namespace: dict[str, Any]) -> None:
        """Keep numba from compiling a function for every run, while the globals that it froze are the same."""
        function = namespace[statement.name]
        if not type(function).__module__.startswith("numba."):
            return
        names = scopes.read_names([statement]) - {statement.name}
        seen = {name: namespace.get(name, __builtins__.get(name, object())) for name in names}  # type: ignore[attr-defined]
        earlier, then = self._compiled.get(statement, (None, {}))
        if earlier is not None and all(
            seen[name] is then[name] and name not in self._rebound(statement) for name in names
        ):
            namespace[statement.name] = earlier
        else:
            self._compiled[statement] = function, seen

    def _rebound(self, statement: ast.stmt) -> set[str]:
        statements = list(self._code)
        return scopes.bound_names(statements[statements.index(statement) + 1 :])


def _display(*values: Any) -> None:
    for value in values:
        if not type(value).__module__.startswith(("matplotlib", "seaborn")) and "<matplotlib." not in repr(value):
            print(value)
