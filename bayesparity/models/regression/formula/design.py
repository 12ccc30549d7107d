"""From a formula and a data frame to the columns of X, a block of rows at a time."""

import itertools
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesparity.errors import InputError
from bayesparity.models.regression.formula.evaluate import Evaluator, example_of_text, text_levels
from bayesparity.models.regression.formula.polynomials import MAX_DEGREE, Polynomials
from bayesparity.models.regression.formula.syntax import TOO_DEEP, Name, names_in, parse, show
from bayesparity.models.regression.formula.terms import Terms, expand
from bayesparity.models.regression.formula.variables import Factor, Numeric, Variable, as_factor, missing
from bayesparity.models.regression.reduction import Floats, Reduced, distinct_names
from bayesparity.stats.triangular import MAX_COLUMNS, triangular_factor

_VALUES_PER_BLOCK = 2**20

Rows = slice | NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class _Coding:
    """How one variable enters one term."""

    label: str
    suffixes: tuple[str, ...]
    contrasts: Floats | None = None
    """For an ordered factor, a row for each level."""

    def columns(self, variable: Variable, rows: Rows) -> Floats:
        if isinstance(variable, Numeric):
            return variable.values[rows].reshape(-1, len(self.suffixes))
        codes = variable.codes[rows, None]
        if self.contrasts is not None:
            return np.where(codes < 0, np.nan, self.contrasts[codes[:, 0]])
        first = len(variable.levels) - len(self.suffixes)
        return np.where(codes < 0, np.nan, codes == np.arange(first, len(variable.levels)))


@dataclass(frozen=True, eq=False)
class Design:
    """What was learned from the fitted data, which is all that is needed to code new rows alike."""

    formula: str
    terms: Terms
    levels: dict[str, tuple[str, ...]]
    codings: tuple[tuple[_Coding, ...], ...]
    learned: dict[Any, Any]
    unlabelled: dict[str, int]
    """For each column of text, how many rows were dropped that lack its level and no number."""

    @property
    def names(self) -> list[str]:
        names = ["(Intercept)"] * self.terms.intercept
        for term in self.codings:
            parts = [[coding.label + suffix for suffix in coding.suffixes] for coding in reversed(term)]
            names += [":".join(reversed(combination)) for combination in itertools.product(*parts)]
        return names

    @property
    def predictors(self) -> list[str]:
        """The names that the terms and offsets read."""
        return list(
            dict.fromkeys(name for label in _used(self.terms) for name in names_in(self.terms.variables[label]))
        )

    def observed(self, data: Any) -> tuple[NDArray[np.intp], Floats]:
        """The places of the fitted data's complete rows, and the response in each."""
        response, _, complete = _model_frame(self.terms, Evaluator(_as_frame(data), self.learned))
        return np.flatnonzero(complete), response[complete]

    def new_rows(self, data: Any) -> tuple[Floats, Floats]:
        """X and the offset for new data, with NaN where a value is missing."""
        is_one_row = isinstance(data, Mapping | pd.Series) and all(pd.api.types.is_scalar(v) for _, v in data.items())
        is_column = isinstance(data, pd.Series) and data.name in self.predictors
        evaluator = Evaluator(_as_frame([dict(data)] if is_one_row and not is_column else data), self.learned)
        variables = {}
        for label in _used(self.terms):
            variable = _logical_as_factor(evaluator.variable(self.terms.variables[label]))
            if label in self.levels:
                variable = as_factor(variable)
                unseen = set(variable.levels_in(~missing(variable))) - set(self.levels[label])
                if unseen:
                    raise InputError(f"{label} has the level {min(unseen)!r}, which the fitted data do not have.")
                variable = variable.recoded(self.levels[label])
            variables[label] = variable if label in self.levels else _numeric(label, variable)
            if isinstance(variable, Numeric) and np.isinf(variable.values).any():
                raise InputError(f"The new rows must be finite, but {label} is infinite in one.")
        return self.block(variables, slice(None), len(evaluator.frame))

    @np.errstate(all="ignore")
    def block(self, variables: dict[str, Variable], rows: Rows, count: int) -> tuple[Floats, Floats]:
        """X and the offset for `count` rows. In an interaction, the first variable's columns vary fastest."""
        blocks = [np.ones((count, 1))] * self.terms.intercept
        for first, *others in self.codings:
            product = first.columns(variables[first.label], rows)
            for coding in others:
                columns = coding.columns(variables[coding.label], rows)
                product = (columns[:, :, None] * product[:, None, :]).reshape(
                    count, columns.shape[1] * product.shape[1]
                )
            blocks.append(product)
        offsets = (_numeric(label, variables[label]).values[rows] for label in self.terms.offsets)
        return np.vstack([block.T for block in blocks]).T, sum(offsets, start=np.zeros(count))


def reduce_frame(formula: str, data: Any) -> tuple[Design, Reduced, int]:
    """The design, the reduced data and the number of rows dropped. X never exists whole."""
    sides = parse(formula)
    evaluator = Evaluator(_as_frame(data), {})
    try:
        terms = expand(*sides, evaluator.columns)
        response, variables, complete = _model_frame(terms, evaluator)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    levels = {label: variable.levels for label, variable in variables.items() if isinstance(variable, Factor)}
    unlabelled = _unlabelled(terms, evaluator, ~complete)
    codings = _codings(terms, variables)
    design = Design(" ".join(formula.split()), terms, levels, codings, evaluator.learned, unlabelled)

    names, factor = distinct_names(design.names), None
    step = _VALUES_PER_BLOCK // len(names)
    for first in range(0, len(complete), step):
        wanted = complete[first : first + step]
        rows = slice(first, first + step) if wanted.all() else first + np.flatnonzero(wanted)
        X, offset = design.block(variables, rows, int(wanted.sum()))
        factor = triangular_factor(X, response[rows] - offset, factor)
    assert factor is not None
    used = int(complete.sum())
    return design, Reduced(factor, used, names), len(complete) - used


def _model_frame(terms: Terms, evaluator: Evaluator) -> tuple[Floats, dict[str, Variable], NDArray[np.bool_]]:
    """The response; the variables in use, without levels that only dropped rows have; and which rows are complete."""
    response = _numeric(show(terms.response), evaluator.variable(terms.response))
    if response.values.ndim > 1:
        raise InputError(f"The response must be one column, but {show(terms.response)} has several.")
    used = _used(terms)
    complete, variables = ~missing(response), {}
    for label, node in terms.variables.items():
        if label not in used and isinstance(node, Name) and evaluator.columns.count(node.text) == 1:
            # A column that is only removed, as in `. - date`, may be of any type.
            gaps = evaluator.frame.iloc[:, evaluator.columns.index(node.text)].isna().to_numpy()
        else:
            variables[label] = _logical_as_factor(evaluator.variable(node))
            gaps = missing(variables[label])
        if len(gaps) and gaps.all():
            raise InputError(f"No row has a value for {label}.")
        complete &= ~gaps
    if not complete.any():
        raise InputError("No row has a value for every variable." if len(complete) else "The data have no rows.")
    variables = {label: variables[label] for label in used}
    for label, variable in [(show(terms.response), response), *variables.items()]:
        if isinstance(variable, Factor):
            if isinstance(terms.variables[label], Name) and not variable.ordered:
                _refuse_spoilt_numbers(label, variable)
            variables[label] = variable.recoded(variable.levels_in(complete))
        elif (infinite := np.isinf(variable.values).reshape(len(complete), -1).any(axis=1) & complete).any():
            raise InputError(f"The data must be finite, but {label} is infinite in row {infinite.argmax() + 1:,}.")
    return response.values, variables, complete


def _unlabelled(terms: Terms, evaluator: Evaluator, dropped: NDArray[np.bool_]) -> dict[str, int]:
    if not dropped.any():
        return {}
    named = {name for node in (terms.response, *terms.variables.values()) for name in names_in(node)}
    of_text, lacks_only_text = {}, dropped.copy()
    for place, name in enumerate(evaluator.columns):
        if name in named:
            column = evaluator.frame.iloc[:, place]
            values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
            if pd.api.types.infer_dtype(values, skipna=True) == "string":
                of_text[name] = column.isna().to_numpy()
            else:
                lacks_only_text &= column.notna().to_numpy()
    return {name: count for name, gaps in of_text.items() if (count := int((gaps & lacks_only_text).sum()))}


def _codings(terms: Terms, variables: dict[str, Variable]) -> tuple[tuple[_Coding, ...], ...]:
    """A factor gets contrasts where the rest of its term is covered by an earlier one, and otherwise all its levels.

    Without an intercept, the first factor stands in for it.
    """
    needs_intercept = not terms.intercept
    earlier: list[set[str]] = [set()]
    codings, width = [], int(terms.intercept)
    for term in terms.terms:
        coded = []
        for label in term:
            variable = variables[label]
            if isinstance(variable, Factor):
                covered = any(set(term) - {label} <= other for other in earlier)
                coded.append(_factor_coding(label, variable, contrasts=covered and not needs_intercept))
                needs_intercept = False
            else:
                count = variable.values[0].size
                coded.append(_Coding(label, tuple(map(str, range(1, count + 1))) if count > 1 else ("",)))
        width += math.prod(len(coding.suffixes) for coding in coded)
        if width > MAX_COLUMNS:
            raise InputError(f"The term {':'.join(term)} takes the model past the limit of {MAX_COLUMNS:,} columns.")
        codings.append(tuple(coded))
        earlier.append(set(term))
    return tuple(codings)


def _factor_coding(label: str, factor: Factor, contrasts: bool) -> _Coding:
    count = len(factor.levels)
    if count < 2:
        raise InputError(f"{label} is {factor.levels[0]!r} in every row used, so its effect cannot be estimated.")
    if not (contrasts and factor.ordered):
        return _Coding(label, factor.levels[contrasts:])
    if count > MAX_DEGREE + 1:
        raise InputError(f"The ordered factor {label} has {count:,} levels, and the limit is {MAX_DEGREE + 1}.")
    places = np.arange(count, dtype=np.float64)
    suffixes = (".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count)))
    return _Coding(label, suffixes[: count - 1], Polynomials.fitted(places, count - 1).at(places))


def _refuse_spoilt_numbers(label: str, factor: Factor) -> None:
    """One mistyped cell would otherwise turn a measurement into a factor with a level for each value."""
    if 0 < len(text_levels(factor)) <= len(factor.levels) / 8:
        raise InputError(
            f"{label} looks numeric but has {example_of_text(factor)}. Correct that, or write factor({label})."
        )


def _numeric(label: str, variable: Variable) -> Numeric:
    if isinstance(variable, Factor):
        raise InputError(f"{label} must be numeric, but it has {example_of_text(variable)}.")
    return variable


def _logical_as_factor(variable: Variable) -> Variable:
    return as_factor(variable) if isinstance(variable, Numeric) and variable.logical else variable


def _used(terms: Terms) -> dict[str, None]:
    return dict.fromkeys(itertools.chain(*terms.terms, terms.offsets))


def _as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, str | os.PathLike):
        raise InputError("The data must be a data frame or a dict of columns, not a file's name: read the file first.")
    try:
        return data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"The data must be a data frame or a dict of columns of one length: {error}") from error
