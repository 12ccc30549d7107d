"""A function or an expression, called once its file or module has loaded."""

import ast
import importlib
import sys
import textwrap
from collections.abc import Callable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from bayesparity.errors import SuiteError
from bayesparity.languages.python import program as programs
from bayesparity.languages.python.analysis import scopes
from bayesparity.languages.python.analysis.selection import Selection, select_for_use
from bayesparity.languages.python.arguments import SUPPLIED, Parameters, fresh, match_names
from bayesparity.languages.python.loaded import STDOUT, Loaded, hint
from bayesparity.languages.python.toplevel import TopLevel
from bayesparity.languages.python.userfiles import CODE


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
        selection = select_for_use(rewritten, use, self.neighbours)
        self._replaced = {own for own in replaced if replaced[own] in selection.required}
        if self._replaced != candidates:
            rewritten, replaced = programs.replace_assignments(statements, self._replaced)
            selection = select_for_use(rewritten, use, self.neighbours)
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
                select_for_use(statements, use, self.neighbours),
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
            raise SuiteError(f"{where} has no function `{name}`.{hint(name, names)}") from None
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
        if not (statements and isinstance(statements[-1], ast.Expr)):
            if STDOUT not in self.target.outputs:
                raise SuiteError("`python_code` must end with an expression, which is its result.")
            statements += ast.parse("None").body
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
