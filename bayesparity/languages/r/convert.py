"""Arguments into R and results out of it, explicitly: rpy2's own converters lose large numbers and NA."""

import datetime
import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.core.values import Array, Axis, Opaque, Record, Value
from bayesparity.errors import SuiteError
from bayesparity.languages.r.embed import base, helpers, rinterface

_NUMBERS, _TEXT, _RECORD, _OPAQUE = 1, 2, 3, 4
_AXES: tuple[Axis, ...] = ("draw", "chain", "variable")
# R's NA is the NaN whose low word is 1954.
_NA = np.array(0x7FF80000000007A2, np.uint64).view(np.float64)
_set_attribute = base["attr<-"]
_list = base["list"]


def to_r(value: Any) -> Any:
    """Numbers become doubles, even lists vectors and matrices, and other lists and dicts R lists. Text stays text.

    The result is for passing to an R function. A lone number stays a float, which rpy2 passes much faster.
    """
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Real):
        return float(value)
    if value is None:
        return rinterface.NULL
    if isinstance(value, str):
        return strings([value])
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, rinterface.Sexp):
        return value
    if isinstance(value, Mapping):
        return _with(_list(*map(to_r, value.values())), names=strings([str(name) for name in value]))
    if isinstance(value, list | tuple | range):
        return _sequence(value)
    if isinstance(value, datetime.date | np.datetime64):
        return _array(np.array([value], "datetime64"))
    return _from_pandas(value)


def _with(vector: Any, **attributes: Any) -> Any:
    for name, value in attributes.items():
        vector = _set_attribute(vector, name.replace("_", "."), value)
    return vector


def strings(items: Sequence[str | None]) -> Any:
    if any(item and "\0" in item for item in items):
        raise SuiteError("R cannot hold text that contains a NUL character.")
    return rinterface.StrSexpVector([rinterface.NA_Character if item is None else item for item in items])


def _doubles(flat: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> Any:
    numbers = np.ascontiguousarray(flat if missing is None else np.where(missing, _NA, flat), np.float64)
    return rinterface.FloatSexpVector.from_memoryview(numbers.data) if numbers.size else base["double"]()


def _array(array: NDArray[Any]) -> Any:
    flat = np.asarray(array).ravel(order="F")
    missing = np.ma.getmaskarray(array).ravel(order="F") if hasattr(array, "mask") else None
    kind = flat.dtype.kind
    if kind in "fiu":
        vector = _doubles(flat, missing)
    elif kind == "b":
        vector = base["as.logical"](_doubles(flat, missing))
    elif kind == "M":
        days = np.datetime_data(flat.dtype)[0] == "D"
        elapsed = _doubles((flat - np.datetime64(0, "D")) / np.timedelta64(1, "D" if days else "s"), np.isnat(flat))
        vector = base[".Date"](elapsed) if days else base[".POSIXct"](elapsed, "UTC")
    elif kind in "UTO":
        vector = _sequence((flat if missing is None else np.where(missing, np.array(None), flat)).tolist())
    else:
        raise SuiteError(f"An array of {flat.dtype} cannot be passed to R.")
    return _with(vector, dim=_doubles(np.array(array.shape))) if array.ndim > 1 else vector


def _sequence(items: Sequence[Any]) -> Any:
    present = [item for item in items if item is not None]
    if present and all(isinstance(item, str) for item in present):
        return strings(items)
    if all(isinstance(item, Real | np.bool_) for item in present):
        vector = _doubles(np.array(items, np.float64), np.array([item is None for item in items], bool))
        logical = present and all(isinstance(item, bool | np.bool_) for item in present)
        return base["as.logical"](vector) if logical else vector
    if all(isinstance(item, list | tuple) for item in items):
        cells = np.array(items, object)
        if cells.ndim > 1 and all(cell is None or isinstance(cell, Real | str) for cell in cells.flat):
            return _array(cells)
    return _list(*map(to_r, items))


def _from_pandas(value: Any) -> Any:
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        columns = _list(*(_column(column) for _, column in value.items()))
        return helpers["as_frame"](columns, strings([str(name) for name in value]), _labels(value.index), len(value))
    if isinstance(value, pd.Series):
        return _with(_column(value), names=_labels(value.index))
    if isinstance(value, pd.Categorical | pd.Index):
        return _column(pd.Series(value))
    raise SuiteError(f"A {type(value).__name__} cannot be passed to R. Give it to Python alone, in `python_args`.")


def _labels(index: Any) -> Any:
    return strings(list(index)) if index.inferred_type == "string" and index.is_unique else rinterface.NULL


def _column(column: Any) -> Any:
    missing = column.isna().to_numpy()
    if column.dtype.name == "category":
        codes = _doubles(column.cat.codes.to_numpy() + 1.0, missing)
        levels = strings([str(level) for level in column.cat.categories])
        return helpers["as_factor"](codes, levels, bool(column.cat.ordered))
    if column.dtype.kind == "M":
        return _array(column.to_numpy("datetime64[us]"))
    if column.dtype.kind in "fiu":
        return _doubles(column.to_numpy(np.float64, na_value=np.nan), missing)
    return _sequence([None if absent else item for item, absent in zip(column, missing, strict=True)])


def from_r(value: Any) -> Value:
    return Flattened(helpers["flatten"](value)).read()


class Flattened:
    """Reads what `flatten` in flatten.R wrote."""

    def __init__(self, parts: Any) -> None:
        # Not through rpy2's memoryview(), which drops a reference to None and in time aborts Python 3.11.
        self._numbers = np.array(parts[0])
        self._texts: list[str] = list(parts[1])
        self._at = self._text_at = 0

    def read(self) -> Value:
        (tag,) = self.counts(1)
        if tag == _OPAQUE:
            return Opaque(self._text(1)[0])
        if tag == _RECORD:
            length, named, row_count = self.counts(3)
            names = self._text(named) or ("",) * length
            rows = None if row_count < 0 else self._text(row_count)
            return Record(names, tuple([self.read() for _ in range(length)]), rows)
        shape = self._counted()
        labels = tuple([self._text(count) or None for count in self._counted()])
        axes = tuple([_AXES[code - 1] for code in self._counted()])
        absent = self._take(*self.counts(1))
        size = math.prod(shape)
        data: NDArray[Any] = self._take(size) if tag == _NUMBERS else np.array(self._text(size), str)
        missing = None
        if absent.size:
            missing = np.zeros(size, bool)
            missing[absent.astype(np.intp) - 1] = True
            data[missing] = np.nan if tag == _NUMBERS else ""
            missing = missing.reshape(shape, order="F")
        return Array(data.reshape(shape, order="F"), missing, labels if any(labels) else (), axes)

    def _take(self, count: int) -> NDArray[np.float64]:
        self._at += count
        return self._numbers[self._at - count : self._at]

    def counts(self, count: int) -> list[int]:
        return list(map(int, self._take(count).tolist()))

    def _counted(self) -> list[int]:
        return self.counts(*self.counts(1))

    def _text(self, count: int) -> tuple[str, ...]:
        self._text_at += count
        return tuple(self._texts[self._text_at - count : self._text_at])
