"""Evaluating a formula's variables. Only the functions listed here exist, and a name is only ever a column."""

import difflib
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from bayesparity.errors import InputError
from bayesparity.models.regression.formula.polynomials import MAX_DEGREE, Polynomials
from bayesparity.models.regression.formula.syntax import Call, Constant, Name, Node, show
from bayesparity.models.regression.formula.variables import Factor, Numeric, Variable, as_factor, from_column, label_of
from bayesparity.models.regression.reduction import Floats

T = TypeVar("T")

_UNARY: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("log2", "log10", "log1p", "exp", "expm1", "sqrt", "abs", "sign")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "tanh", "floor")},
    **{"ceiling": np.ceil, "-": np.negative},
    **dict.fromkeys(["+", "offset"], np.asarray),
}
_BINARY: dict[str, Callable[..., Any]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power},
    **{"%%": np.mod, "%/%": np.floor_divide},
}
_COMPARISONS = {
    **{"==": np.equal, "!=": np.not_equal},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
}
_SUMMARIES: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("mean", "median", "min", "max")},
    "sd": lambda x: np.std(x, ddof=1) if len(x) > 1 else np.nan,
}
CONSTANTS = {"pi": np.pi, "T": True, "F": False}
_TRUE, _FALSE = Constant(True), Constant(False)


class Evaluator:
    """`learned` holds what `scale`, `poly` and `mean` took from the fitted data, so that new rows are treated alike."""

    def __init__(self, frame: pd.DataFrame, learned: dict[Any, Any]) -> None:
        self.frame, self.learned = frame, learned
        self._results: dict[int, Variable] = {}
        self.columns = [str(column) for column in frame.columns]
        self.functions: dict[str, Callable[..., Variable]] = {
            **dict.fromkeys(["I", "("], lambda x: self._value(x)),
            **dict.fromkeys(["factor", "as.factor"], self._factor),
            **{name: functools.partial(self._summary, name) for name in _SUMMARIES},
            **{"log": self._log, "scale": self._scale, "poly": self._poly, "relevel": self._relevel},
            **{"ordered": self._ordered, "ifelse": self._ifelse, "%in%": self._among},
            **{"round": self._round, "as.numeric": self._as_numeric},
            "pmin": lambda x, *others: Numeric(functools.reduce(np.minimum, map(self._numbers, (x, *others)))),
            "pmax": lambda x, *others: Numeric(functools.reduce(np.maximum, map(self._numbers, (x, *others)))),
            "!": lambda x: Numeric(1 - self._truth(x), logical=True),
            "&": lambda x, y: self._either(x, y, decisive=0),
            "|": lambda x, y: self._either(x, y, decisive=1),
        }

    def variable(self, node: Node) -> Variable:
        """A value for each row."""
        self._results = {}
        with np.errstate(all="ignore"):
            return self._for_each_row(node)

    def _for_each_row(self, node: Node) -> Variable:
        value = self._value(node)
        if isinstance(value, Numeric) and not value.values.ndim:
            raise InputError(f"{show(node)} is one number, not a column of the data.")
        return value

    def _value(self, node: Node) -> Variable:
        """Some functions look at an argument twice, which nesting would otherwise make exponential."""
        if not isinstance(node, Call):
            return self._compute(node)
        if id(node) not in self._results:
            self._results[id(node)] = self._compute(node)
        return self._results[id(node)]

    def _compute(self, node: Node) -> Variable:
        match node:
            case Constant(str()):
                raise InputError(f"The text {show(node)} can only be compared with a column. Names go in `backticks`.")
            case Constant(value):
                return Numeric(np.array(float(value)), logical=isinstance(value, bool))
            case Name(text):
                return self._column(text)
            case Call(function, (x,)) if function in _UNARY:
                return Numeric(_UNARY[function](self._numbers(x)))
            case Call(function, (x, y)) if function in _BINARY and not any(node.named):
                return Numeric(_BINARY[function](self._numbers(x), self._numbers(y)))
            case Call(function, (x, y)) if function in _COMPARISONS:
                return self._compare(function, x, y)
        return self._call(node)

    def _call(self, node: Call) -> Variable:
        known = [*self.functions, *_UNARY, *_BINARY]
        if node.function not in known:
            offered = ", ".join(sorted(name for name in known if name[0].isalpha()))
            raise InputError(f"Cannot evaluate {show(node)}: add it to the data as a column, or use one of {offered}.")
        pairs = list(zip(node.named or [""] * len(node.args), node.args, strict=True))
        positional = [arg for name, arg in pairs if not name]
        named = {name.replace(".", "_"): arg for name, arg in pairs if name}
        if len(positional) + len(named) < len(pairs):
            raise InputError(f"An argument is named twice in {show(node)}.")
        try:
            function = self.functions[node.function]
            inspect.signature(function).bind(*positional, **named)
        except (KeyError, TypeError):
            raise InputError(f"{node.function}() does not take the arguments in {show(node)}.") from None
        return function(*positional, **named)

    def _column(self, name: str) -> Variable:
        if self.columns.count(name) > 1:
            raise InputError(f"The data have more than one column named {name}.")
        if name in self.columns:
            return from_column(self.frame.iloc[:, self.columns.index(name)])
        if name in CONSTANTS:
            return self._value(Constant(CONSTANTS[name]))
        by_case = {column.casefold(): column for column in self.columns}
        close = [by_case[match] for match in difflib.get_close_matches(name.casefold(), by_case, n=1)]
        listed = ", ".join(show(Name(column)) for column in close or self.columns[:30])
        hint = f"Did you mean {listed}?" if close else f"They have: {listed}{', ...' * (len(self.columns) > 30)}"
        raise InputError(f"The data have no column named {show(Name(name))}. {hint}")

    def _numbers(self, node: Node) -> Floats:
        value = self._value(node)
        if isinstance(value, Factor):
            raise InputError(f"{show(node)} is not numeric: it has {example_of_text(value)}.")
        if value.values.ndim > 1:
            raise InputError(f"{show(node)} has several columns, so it cannot be used inside another function.")
        return value.values

    def _setting(self, node: Node) -> float:
        value = self._numbers(node)
        if value.ndim or not np.isfinite(value):
            raise InputError(f"{show(node)} must be one number here.")
        return float(value)

    def _truth(self, node: Node) -> Floats:
        return np.sign(np.abs(self._numbers(node)))

    def _learn(self, key: object, x: Floats, compute: Callable[[Floats], T]) -> T:
        if key not in self.learned:
            present = np.atleast_1d(x)[np.isfinite(np.atleast_1d(x))]
            self.learned[key] = compute(present if present.size else np.array([np.nan]))
        result: T = self.learned[key]
        return result

    def _compare(self, operator: str, x: Node, y: Node) -> Numeric:
        for column, level in ((x, y), (y, x)):
            if operator in ("==", "!=") and isinstance(level, Constant):
                factor = self._value(column)
                if isinstance(factor, Factor):
                    outcomes = [(name == label_of(level.value)) == (operator == "==") for name in factor.levels]
                    return Numeric(np.array([*outcomes, np.nan])[factor.codes], logical=True)
        left, right = self._numbers(x), self._numbers(y)
        unknown = np.isnan(left) | np.isnan(right)
        return Numeric(np.where(unknown, np.nan, _COMPARISONS[operator](left, right)), logical=True)

    def _either(self, x: Node, y: Node, decisive: int) -> Numeric:
        """One FALSE settles `&`, and one TRUE settles `|`, even where the other side is missing."""
        left, right = self._truth(x), self._truth(y)
        return Numeric(np.where((left == decisive) | (right == decisive), decisive, left * right), logical=True)

    def _ifelse(self, test: Node, yes: Node, no: Node) -> Numeric:
        truth = self._truth(test)
        chosen = np.select([truth == 1, truth == 0], [self._numbers(yes), self._numbers(no)], np.nan)
        return Numeric(chosen, logical=all(getattr(self._value(branch), "logical", False) for branch in (yes, no)))

    def _round(self, x: Node, digits: Node | None = None) -> Numeric:
        """As R from 4.0: the nearer of the two candidates as doubles, and the even one where they are as near."""
        values, scale = self._numbers(x), 10.0 ** (0 if digits is None else round(self._setting(digits)))
        steps = np.floor(values * scale)
        low, high = steps / scale, np.ceil(values * scale) / scale
        is_low = (values - low < high - values) | ((values - low == high - values) & (steps % 2 == 0))
        return Numeric(np.where(is_low, low, high))

    def _as_numeric(self, x: Node) -> Numeric:
        """A factor that the formula makes gives the places of its levels, as they were when it was fitted."""
        if not (isinstance(x, Call) and isinstance(factor := self._value(x), Factor)):
            return Numeric(self._numbers(x))
        codes = factor.recoded(self.learned.setdefault(("levels", x), factor.levels)).codes
        return Numeric(np.where(codes < 0, np.nan, codes + 1.0))

    def _log(self, x: Node, base: Node | None = None) -> Numeric:
        return Numeric(np.log(self._numbers(x)) / (1 if base is None else np.log(self._numbers(base))))

    def _summary(self, name: str, x: Node, *, na_rm: Node = _TRUE) -> Numeric:
        if not self._setting(na_rm):
            raise InputError(f"{name}() in a formula always leaves out missing values.")
        return Numeric(np.array(self._learn((name, x), self._numbers(x), _SUMMARIES[name])))

    def _scale(self, x: Node, center: Node = _TRUE, scale: Node = _TRUE) -> Numeric:
        values = self._numbers(x)
        shift = self._summary("mean", x).values if self._is_true(center) else self._setting(center)
        spread: float
        if self._is_true(scale):
            spread = self._learn(("scale", x, center), values - shift, _root_mean_square)
        else:
            spread = self._setting(scale) or 1
        if not spread:
            raise InputError(f"{show(x)} is constant, so it cannot be scaled.")
        return Numeric((values - shift) / spread)

    def _is_true(self, node: Node) -> bool:
        return getattr(self._value(node), "logical", False) and self._setting(node) == 1

    def _poly(self, x: Node, degree: Node, *, raw: Node = _FALSE) -> Numeric:
        values, highest = self._numbers(x), self._setting(degree)
        if not (values.ndim and highest.is_integer() and 1 <= highest <= MAX_DEGREE):
            raise InputError(f"poly() takes a column and a whole degree from 1 to {MAX_DEGREE}.")

        def fitted(points: Floats) -> Polynomials:
            if len(pd.unique(points)) <= highest:
                raise InputError(f"{show(x)} has too few distinct values for a polynomial of degree {highest:g}.")
            return Polynomials.fitted(points, int(highest))

        if self._setting(raw):
            return Numeric(values[:, None] ** np.arange(1, highest + 1))
        return Numeric(self._learn(("poly", x, highest), values, fitted).at(values))

    def _labels(self, node: Node) -> tuple[str, ...]:
        return tuple(
            label_of(item.value if isinstance(item, Constant) else self._setting(item)) for item in _items(node)
        )

    def _among(self, x: Node, table: Node) -> Numeric:
        """As in R, a missing value is in no table."""
        value, labels = self._for_each_row(x), self._labels(table)
        if isinstance(value, Numeric):
            found = np.isin(self._numbers(x), [self._setting(item) for item in _items(table)])
        else:
            found = np.array([*(level in labels for level in value.levels), False])[value.codes]
        return Numeric(found.astype(np.float64), logical=True)

    def _factor(self, x: Node, levels: Node | None = None) -> Factor:
        value = self._for_each_row(x)
        factor = value if isinstance(value, Factor) else as_factor(Numeric(self._numbers(x), value.logical))
        if levels is None:
            return factor
        labels = self._labels(levels)
        if len(set(labels)) < len(labels):
            raise InputError(f"{show(levels)} names a level twice.")
        return factor.recoded(labels)

    def _ordered(self, x: Node, levels: Node | None = None) -> Factor:
        factor = self._factor(x, levels)
        return Factor(factor.codes, factor.levels, ordered=True)

    def _relevel(self, x: Node, ref: Node) -> Factor:
        factor = self._factor(x)
        if ("relevel", x, ref) not in self.learned:
            choices = {Constant(level): level for level in factor.levels}
            choices |= {Constant(place + 1.0): level for place, level in enumerate(factor.levels)}
            if not isinstance(ref, Constant) or ref not in choices:
                raise InputError(f"{show(ref)} is not a level of {show(x)}, nor the place of one.")
            self.learned["relevel", x, ref] = choices[ref]
        return factor.recoded(tuple(dict.fromkeys([self.learned["relevel", x, ref], *factor.levels])))


def _items(node: Node) -> tuple[Node, ...]:
    """The items of `c(...)`, or the one item."""
    return node.args if isinstance(node, Call) and node.function == "c" else (node,)


def _root_mean_square(x: Floats) -> float:
    return float(np.sqrt(x @ x / max(len(x) - 1, 1)))


def text_levels(factor: Factor) -> list[str]:
    """The levels that do not read as numbers."""
    unread = pd.to_numeric(pd.Series(factor.levels, dtype=object), errors="coerce").isna()
    return [level for level, is_text in zip(factor.levels, unread, strict=True) if is_text]


def example_of_text(factor: Factor) -> str:
    return next((f"the value {level!r}" for level in text_levels(factor)), "categories or text")
