"""A script or notebook whose variables, or printed text, are the result."""

import builtins
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from bayesparity.errors import SuiteError
from bayesparity.languages.python import program as programs
from bayesparity.languages.python.analysis import scopes
from bayesparity.languages.python.analysis.selection import Selection, select_for_outputs
from bayesparity.languages.python.arguments import SUPPLIED, match_names, python_name
from bayesparity.languages.python.loaded import STDOUT, Loaded, hint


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
        selection = select_for_outputs(statements, self._own_names(), printing, self.neighbours)
        if self.target.load == "whole":
            selection = Selection(frozenset(statements))
        if not selection.required and self._variables:
            raise self._missing(self._variables[0], bound)
        # A name that the script reads and never sets is one that it expects to find.
        self.names = match_names(self.offered, read - bound - set(dir(builtins)))
        self.supplied = [own for own in SUPPLIED if own in read - bound and own not in self.names.values()]
        given = [programs.supplied(own, 1) for own in (*self.names.values(), *self.supplied)]
        selection = Selection(selection.required | set(given), selection.optional)
        self._top = self.adopt([*given, *statements], selection, replaced, main=True)
        self._top.shows_values = printing is not None
        self._modules = set(self.around.files.modules())
        self._path, self._module_count = list(sys.path), len(sys.modules)

    def _own_names(self) -> list[str]:
        return [python_name(name) for name in self._variables]

    def call(self, values: Mapping[str, Any]) -> Any:
        self._forget_neighbours()
        try:
            self._top.run(values)
        except SystemExit as ending:
            if ending.code not in (None, 0):
                raise
        namespace, found = vars(self._top.module), {}
        for name, own in zip(self._variables, self._own_names(), strict=True):
            if own not in namespace:
                raise self._missing(name, namespace)
            found[name] = namespace[own]
        return found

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
            f"{self.shown} sets no top-level variable `{name}`, which `outputs` names.{hint(name, names)}"
        )
