"""The three forms of Python code that a check can call: a function, an expression and a script."""

import ast
import contextlib
import difflib
import importlib
import io
import sys
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from bayesparity.errors import SuiteError
from bayesparity.results import Note
from bayesparity.sides.base import Setup
from bayesparity.sides.python import program as programs
from bayesparity.sides.python import scopes
from bayesparity.sides.python.arguments import SUPPLIED, Parameters, fresh, match_names
from bayesparity.sides.python.scratch import Scratch
from bayesparity.sides.python.seeds import Randomness
from bayesparity.sides.python.selection import Selection, select_for_outputs, select_for_use
from bayesparity.sides.python.toplevel import TopLevel, package_of
from bayesparity.sides.python.userfiles import CODE, UserFiles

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
        self.offered = [*around.setup.args, *around.setup.varying]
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
            self._roots = [path.parent, package_of(path)[1], self.target.folder]
            for line in self.program.suppressed:
                self.note("effect", "Did not run {code}.", line)
        self.load()

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def call(self, values: Mapping[str, Any]) -> Any:
        """`values` are the arguments by the code's own names."""

    def note(self, kind: str, text: str, line: int) -> None:
        self.notes.append(self.around.files.note(kind, text, (self.program.filename, line)))

    def all_notes(self) -> list[Note]:
        failed = self.top.failed if self.top else {}
        note = self.around.files.note
        return self.notes + [
            note(
                "skipped", f"Skipped {{code}}, which is not needed and raised {why}.", (self.program.filename, s.lineno)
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

    def is_neighbour(self, name: str) -> bool:
        return any((root / f"{name}.py").is_file() or (root / name / "__init__.py").is_file() for root in self._roots)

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
        for line in sorted({s.lineno for s in statements if s not in selection.required | selection.optional}):
            self.note("skipped", "Skipped {code}.", line)
        for name, own in match_names(self.offered, replaced).items():
            if replaced[own] in selection.required:
                self.names[name] = own
                self.note("replaced", f"Replaced {{code}} with the argument `{name}`.", replaced[own].lineno)
        self.top = TopLevel(self.program, statements, selection, self.around.scratch.own(real), main)
        return self.top


class Script(Loaded):
    """Run from the top for every call."""

    def load(self) -> None:
        self._variables = [name for name in self.target.outputs if name != STDOUT]
        statements = programs.as_main(self.program.statements)
        if STDOUT in self.target.outputs or not set(self._own_names()) <= scopes.bound_names(statements):
            statements = programs.with_main_inlined(statements)
        bound, read = scopes.bound_names(statements), scopes.read_names(statements)
        assigned = {name for statement in statements for name in programs.assigned_names(statement)}
        statements, replaced = programs.replace_assignments(
            statements, set(match_names(self.offered, assigned).values())
        )
        printing = self.program.displayed if STDOUT in self.target.outputs else None
        selection = select_for_outputs(statements, self._own_names(), printing, self.is_neighbour)
        if self.target.load == "whole":
            selection = Selection(frozenset(statements))
        if not selection.required and self._variables:
            raise self._missing(self._variables[0], bound)
        # A name that the script reads and never sets is one that it expects to find.
        self.names = match_names(self.offered, read - bound)
        self.supplied = [own for own in SUPPLIED if own in read - bound and own not in self.names.values()]
        given = [programs.supplied(own, 1) for own in (*self.names.values(), *self.supplied)]
        selection = Selection(selection.required | set(given), selection.optional)
        self._top = self.adopt([*given, *statements], selection, replaced, main=True)
        self._top.shows_values = printing is not None
        self._modules = set(self.around.files.modules())
        self._path, self._module_count = list(sys.path), len(sys.modules)

    def _own_names(self) -> list[str]:
        return [name.replace(".", "_") for name in self._variables]

    def call(self, values: Mapping[str, Any]) -> Any:
        self._forget_neighbours()
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed) if STDOUT in self.target.outputs else contextlib.nullcontext():
            try:
                self._top.run(values)
            except SystemExit as ending:
                if ending.code not in (None, 0):
                    raise
        namespace = vars(self._top.module)
        found = {STDOUT: printed.getvalue()}
        for name, own in zip(self._variables, self._own_names(), strict=True):
            if own not in namespace:
                raise self._missing(name, namespace)
            found[name] = namespace[own]
        return {name: found[name] for name in self.target.outputs}

    def _forget_neighbours(self) -> None:
        """Their top levels, with their seeds and state, are part of each run."""
        sys.path[:] = self._path
        if len(sys.modules) != self._module_count:
            for name, file in self.around.files.modules().items():
                if name not in self._modules:
                    self.around.files.read.add(self.around.files.real(file))
                    del sys.modules[name]
            sys.modules["__main__"] = self._top.module
            self._module_count = len(sys.modules)

    def _missing(self, name: str, names: Iterable[str]) -> SuiteError:
        return SuiteError(
            f"{self.shown} sets no top-level variable `{name}`, which `outputs` names.{_hint(name, names)}"
        )


class _AfterLoading(Loaded):
    """Code that runs once the file or module, if there is one, has loaded."""

    def load_namespace(self, use: list[ast.stmt], replaceable: list[str]) -> dict[str, Any]:
        self._reloads, self._replaced = False, set[str]()
        if not self.target.path:
            return vars(importlib.import_module(self.target.module)) if self.target.module else {}
        statements, main = programs.as_imported(self.program.statements), programs.as_main(self.program.statements)
        only_in_main = scopes.bound_names(main) - scopes.bound_names(statements)
        if only_in_main & _globals_behind(use, main):
            statements = main
        else:
            for guard in filter(programs.is_main_guard, self.program.statements):
                self.note("skipped", "Skipped {code}, as an import would.", guard.lineno)
        assigned = {name for statement in statements for name in programs.assigned_names(statement)}
        candidates = set(match_names(replaceable, assigned).values())
        rewritten, replaced = programs.replace_assignments(statements, candidates)
        selection = select_for_use(rewritten, use, self.is_neighbour)
        self._replaced = {own for own in replaced if replaced[own] in selection.required}
        if self._replaced != candidates:
            rewritten, replaced = programs.replace_assignments(statements, self._replaced)
            selection = select_for_use(rewritten, use, self.is_neighbour)
        self._matters = selection.required - selection.settings
        if selection.keeps_state:
            self.note("info", "The code may change the file's variables, so the file is loaded again for each call.", 0)
        self._reloads = selection.keeps_state or bool(self._replaced)
        if self.target.load == "whole":
            selection = Selection(frozenset(rewritten))
        top = self.adopt(rewritten, selection, replaced, main=False)
        fixed = self.around.setup.args
        values = {own: fresh(fixed[name]) for name, own in self.names.items() if name in fixed}
        if not self._replaced <= set(values):
            # The calls will bring the rest. Until then the file's own values serve.
            top = TopLevel(
                self.program,
                statements,
                select_for_use(statements, use, self.is_neighbour),
                Path(self.program.filename),
                False,
            )
        self.around.randomness.mark()
        return top.run(values, self._see_whether_it_drew)

    def _see_whether_it_drew(self, statement: ast.stmt) -> None:
        if self.around.randomness.drew() and statement in self._matters:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self.note("seed", "{code} drew random numbers once, which every run shares.", statement.lineno)
            else:
                self._reloads = True
                text = "{code} draws, so it is run again for each call. To hold its value fixed, give it in `args`."
                self.note("seed", text, statement.lineno)
        self.around.randomness.mark()

    def reloaded(self, values: Mapping[str, Any]) -> dict[str, Any] | None:
        return self.top.run(values) if self._reloads and self.top else None


class Function(_AfterLoading):
    def load(self) -> None:
        name = self.target.function or getattr(self.target.callable, "__name__", "the function")
        if self.target.callable:
            self._function, self._reloads = self.target.callable, False
            self.namespace = getattr(self._function, "__globals__", {})
            self.around.randomness.take_over(self.namespace)
        else:
            if not all(part.isidentifier() for part in name.split(".")):
                raise SuiteError(
                    f"`{name}` is not the name of a Python function. For an expression, use `python_code`."
                )
            self.namespace = self.load_namespace(ast.parse(f"{name}()").body, self._not_parameters(name))
            self._function = self._find(self.namespace)
        self._parameters = Parameters(self._function, name, self.offered)
        self.names, self.supplied = self.names | self._parameters.names, self._parameters.supplied

    def _not_parameters(self, name: str) -> list[str]:
        """The arguments that can only be meant for the file's variables."""
        for statement in reversed(self.program.statements if self.target.path else ()):
            if isinstance(statement, ast.FunctionDef) and statement.name == name and not statement.args.kwarg:
                taken = match_names(self.offered, scopes.parameters(statement.args))
                return [other for other in self.offered if other not in taken]
        return []

    def _find(self, namespace: dict[str, Any]) -> Callable[..., Any]:
        name, where = self.target.function or "", self.target.module or self.shown
        first, *rest = name.split(".")
        try:
            holder = sys.modules[self.target.module] if self.target.module else None
            function = reduce(getattr, rest, namespace[first] if first in namespace else getattr(holder, first))
        except AttributeError:
            names = [*namespace, *(scopes.bound_names(self.program.statements) if self.target.path else ())]
            raise SuiteError(f"{where} has no function `{name}`.{_hint(name, names)}") from None
        if not callable(function):
            raise SuiteError(f'`{name}` in {where} is not a function. To read a variable, use `outputs = ["{name}"]`.')
        return function  # type: ignore[no-any-return]

    def call(self, values: Mapping[str, Any]) -> Any:
        self._parameters.require(values)
        if namespace := self.reloaded(values):
            self._function = self._find(namespace)
        return self._parameters.call(self._function, values)


class Expression(_AfterLoading):
    def load(self) -> None:
        source = textwrap.dedent(self.target.code or "").strip("\n")
        programs.remember_source(CODE, source)
        try:
            statements = ast.parse(source, CODE).body
        except SyntaxError as error:
            raise SuiteError(f"Line {error.lineno} of `python_code` is not valid Python: {error.msg}.") from error
        if not self.target.outputs and not (statements and isinstance(statements[-1], ast.Expr)):
            raise SuiteError("`python_code` must end with an expression, which is its result.")
        if self.target.outputs:
            pairs = ", ".join(f"{name!r}: {name.replace('.', '_')}" for name in self.target.outputs)
            statements += ast.parse(f"{{{pairs}}}").body
        read = scopes.read_names(statements)
        own = match_names(self.offered, read)
        self.supplied = [name for name in SUPPLIED if name in read and name not in own.values()]
        given = [programs.supplied(name, 1) for name in (*own.values(), *self.supplied)]
        self.namespace = self.load_namespace([*given, *statements], [name for name in self.offered if name not in own])
        self.names |= own
        self._steps = compile(ast.Module(statements[:-1], []), CODE, "exec", dont_inherit=True)
        self._result = compile(ast.Expression(statements[-1].value), CODE, "eval", dont_inherit=True)  # type: ignore[attr-defined]

    def call(self, values: Mapping[str, Any]) -> Any:
        scope = {**(self.reloaded(values) or self.namespace), **values}
        exec(self._steps, scope)
        return eval(self._result, scope)


def _globals_behind(use: list[ast.stmt], statements: list[ast.stmt]) -> set[str]:
    """The names that `use` reads, itself or through the file's definitions."""
    names = scopes.read_names(use) - scopes.bound_names(use)
    definitions = [statement for statement in statements if isinstance(statement, scopes.DEFINITIONS)]
    while more := scopes.read_names(d for d in definitions if d.name in names) - names:
        names |= more
    return names


def _hint(name: str, names: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, [other for other in names if not other.startswith("__")], 1)
    return f" Did you mean `{close[0]}`?" if close else ""


def load_target(around: Surroundings) -> Loaded:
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
