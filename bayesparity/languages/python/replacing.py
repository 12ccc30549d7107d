"""An argument in the type of the value that it replaces, since a Series' `.var()` is not an array's."""

import contextlib
import sys
import warnings
from pathlib import PurePath
from typing import Any

import numpy as np


def like(original: Any, given: Any) -> Any:
    """`given` as it is where the two are not the same sort of thing, such as a number and a vector."""
    pandas: Any = sys.modules.get("pandas")
    if isinstance(original, dict) and isinstance(given, dict):
        return {name: like(original.get(name), item) for name, item in given.items()}
    if isinstance(original, PurePath) and isinstance(given, str):
        return type(original)(given)
    if isinstance(original, int | float | np.number) and isinstance(given, int | float):
        value = _in_type(np.asarray(given), np.asarray(original).dtype)[()]
        return value if isinstance(original, np.generic) else value.item() if value.dtype != object else given
    if pandas and isinstance(original, pandas.Series) and isinstance(given, dict):
        return pandas.Series(given, name=original.name)
    if not (isinstance(given, np.ndarray | list) or hasattr(given, "columns")):
        return given
    if isinstance(original, list | tuple | range):
        items = given if isinstance(given, list) else np.asarray(given).tolist()
        items = [like(original[min(at, len(original) - 1)], one) for at, one in enumerate(items)] if original else items
        build = getattr(original, "_make", tuple) if isinstance(original, tuple) else list
        return build(items)
    if pandas and isinstance(original, pandas.DataFrame | pandas.Series | pandas.Index | pandas.Categorical):
        return _like_pandas(original, given, pandas)
    if isinstance(original, np.ndarray):
        array = _in_type(np.asarray(given), original.dtype)
        if array.ndim == 1 and sum(length > 1 for length in original.shape) == 1:
            array = array.reshape([-1 if length > 1 else 1 for length in original.shape])
        if isinstance(original, np.ma.MaskedArray) and array.dtype.kind == "f":
            return np.ma.masked_array(array, np.isnan(array))
        return array if type(original) is np.ndarray else array.view(type(original))
    if hasattr(original, "__array_namespace__"):
        return original.__array_namespace__().asarray(np.asarray(given))
    return original.new_tensor(np.asarray(given)) if hasattr(original, "new_tensor") else given


def _in_type(array: Any, dtype: Any) -> Any:
    """Unless that would change a value."""
    with contextlib.suppress(TypeError, ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
        if array.dtype.kind in "biuf" and dtype.kind in "biuf":
            cast = array.astype(dtype)
            return cast if dtype.kind == "f" or np.array_equal(cast, array) else array
    return array


def _like_pandas(original: Any, given: Any, pandas: Any) -> Any:
    if isinstance(original, pandas.DataFrame):
        if not hasattr(given, "columns"):
            fits = np.shape(given)[1:] == original.shape[1:]
            given = pandas.DataFrame(given, columns=original.columns if fits else None)
        if len(given) == len(original) and isinstance(given.index, pandas.RangeIndex):
            given = given.set_axis(original.index)
        for name in given.columns.intersection(original.columns):
            given[name] = _column(original[name], given[name], pandas)
        return given
    if np.ndim(given) != 1:
        return given
    column = _column(original, pandas.Series(given), pandas)
    if isinstance(original, pandas.Series):
        index = original.index if len(column) == len(original) else None
        return pandas.Series(column, index, name=original.name)
    return pandas.Index(column, name=original.name) if isinstance(original, pandas.Index) else column


def _column(original: Any, given: Any, pandas: Any) -> Any:
    if isinstance(original.dtype, pandas.CategoricalDtype):
        fits = given.dropna().isin(original.dtype.categories).all()
        return given.astype(original.dtype if fits else "category").array
    if original.dtype.kind == "M":
        return pandas.to_datetime(given).array
    is_plain = isinstance(original.dtype, np.dtype) and isinstance(given.dtype, np.dtype)
    return _in_type(given.to_numpy(), original.dtype) if is_plain else given.array
