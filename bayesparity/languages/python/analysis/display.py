"""Telling which of a script's statements are there only to show something."""

import ast
import random
from collections.abc import Sequence

import numpy as np

from bayesparity.languages.python.analysis import scopes
from bayesparity.languages.python.analysis.libraries import PLOTTING

_PACKAGES = PLOTTING | {"arviz"}
_PLOTS = frozenset({"plot", "hist", "boxplot", "scatter_matrix"})
_DRAWS = frozenset({*dir(np.random), *dir(np.random.Generator), *dir(random), "rvs", "resample"})


def displays(statements: Sequence[ast.stmt]) -> set[ast.stmt]:
    """Those that use a plotting package, or what one made, and that leave the random stream alone."""
    defined = {statement.name for statement in statements if isinstance(statement, scopes.DEFINITIONS)}
    defined |= {
        name
        for s in statements
        if isinstance(getattr(s, "value", None), ast.Lambda)
        for name in scopes.bound_names([s])
    }
    found: set[ast.stmt] = set()
    made: set[str] = set()
    for statement in statements:
        called = {
            getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            for node in ast.walk(statement)
            if isinstance(node, ast.Call)
        }
        read = scopes.read_names([statement])
        # In a notebook, a lone name may be a command such as `ls`.
        lone_name = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Name)
        shows = scopes.imported_packages([statement]) & _PACKAGES or read & made or called & _PLOTS or lone_name
        if isinstance(statement, scopes.DEFINITIONS) or not shows:
            made -= scopes.bound_names([statement])
        elif not (called & _DRAWS or (called | read) & defined):
            found.add(statement)
            made |= scopes.bound_names([statement])
    return found
