"""The kinds of variable that a formula works with, and reading them from a data frame. NaN marks a missing number."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesparity.errors import InputError
from bayesparity.models.regression.formula.syntax import show_number
from bayesparity.models.regression.reduction import Floats

_PUNCTUATION_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_NUMERIC_KINDS = ("floating", "integer", "mixed-integer-float", "decimal", "empty")


@dataclass(frozen=True, eq=False)
class Numeric:
    values: Floats
    """One number, a column, or the several columns of `poly`."""
    logical: bool = False


@dataclass(frozen=True, eq=False)
class Factor:
    codes: NDArray[np.integer[Any]]
    """Each row's place in `levels`, or -1 where it is missing."""
    levels: tuple[str, ...]
    ordered: bool = False

    def recoded(self, levels: tuple[str, ...]) -> "Factor":
        """With other levels. A row whose level is not among them becomes missing."""
        place = {level: index for index, level in enumerate(levels)}
        codes = np.array([*(place.get(level, -1) for level in self.levels), -1], dtype=np.int32)
        return Factor(codes[self.codes], levels, self.ordered)

    def levels_in(self, rows: NDArray[np.bool_]) -> tuple[str, ...]:
        return tuple(self.levels[code] for code in np.sort(pd.unique(self.codes[rows])))


Variable = Numeric | Factor


def from_column(column: "pd.Series[Any]") -> Variable:
    if isinstance(column.dtype, pd.CategoricalDtype):
        labels = tuple(map(label_of, column.cat.categories))
        return _merged(Factor(column.cat.codes.to_numpy(), labels, bool(column.cat.ordered)))
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind in (*_NUMERIC_KINDS, "boolean"):
        return Numeric(column.to_numpy(dtype=np.float64, na_value=np.nan), logical=kind == "boolean")
    if kind != "string":
        raise InputError(f"The column {column.name} holds {kind} values: convert it to numbers, text or a category.")
    codes, levels = pd.factorize(column)
    return Factor(codes, tuple(levels)).recoded(tuple(sorted(levels, key=_dictionary_order)))


def as_factor(variable: Variable) -> Factor:
    if isinstance(variable, Factor):
        return variable
    if variable.logical:
        return Factor(np.nan_to_num(variable.values, nan=-1).astype(np.int8), ("FALSE", "TRUE"))
    codes, levels = pd.factorize(variable.values, sort=True)
    return _merged(Factor(codes, tuple(map(show_number, levels))))


def missing(variable: Variable) -> NDArray[np.bool_]:
    if isinstance(variable, Factor):
        return variable.codes < 0
    gaps = np.isnan(variable.values)
    return np.asarray(gaps.any(axis=1)) if gaps.ndim == 2 else gaps


def label_of(value: object) -> str:
    """A level as R's `as.character` writes it."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return show_number(float(value)) if isinstance(value, int | float | np.number) else str(value)


def _merged(factor: Factor) -> Factor:
    """Values that print alike are one level."""
    return factor.recoded(tuple(dict.fromkeys(factor.levels)))


def _dictionary_order(level: str) -> tuple[list[tuple[int, str]], str, str]:
    """R's order in an English locale: punctuation, digits, then letters, with accents and case only breaking ties."""
    folded = unicodedata.normalize("NFKD", level.casefold())
    letters = [
        (len(_PUNCTUATION_ORDER) if character.isalnum() else _PUNCTUATION_ORDER.find(character), character)
        for character in folded
        if not unicodedata.combining(character)
    ]
    return letters, folded, level.swapcase()
