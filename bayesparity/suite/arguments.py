"""A check's `args`, as the values that the sides get."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.core.names import did_you_mean
from bayesparity.errors import SuiteError

_FILE_KEYS = ("file", "column", "columns")


def resolve_arguments(written: Mapping[str, Any], folder: Path, files: set[Path]) -> dict[str, Any]:
    """Data files that are read are added to `files`."""
    return {name: _resolve(name, value, folder, files) for name, value in written.items()}


def _resolve(name: str, value: Any, folder: Path, files: set[Path]) -> Any:
    if isinstance(value, Mapping) and (isinstance(value.get("file"), str | Path) or "column" in value):
        return _from_file(name, value, folder, files)
    if isinstance(value, Mapping) and list(value) == ["data_frame"]:
        return _frame(name, _resolve(name, value["data_frame"], folder, files))
    if isinstance(value, Mapping):
        return resolve_arguments(value, folder, files)
    if isinstance(value, list | tuple | range):
        return _sequence([_resolve(name, item, folder, files) for item in value])
    if isinstance(value, Path | datetime.date | datetime.time):
        return str(value)
    if isinstance(value, np.generic):
        return value.item()
    return value.to_numpy() if hasattr(value, "to_numpy") and not hasattr(value, "columns") else value


def _frame(name: str, columns: Any) -> Any:
    import pandas as pd

    if not isinstance(columns, dict) or len({np.shape(one) for one in columns.values()}) != 1:
        raise SuiteError(f"`data_frame` of the argument {name} must be a table of lists, all of one length.")
    try:
        return pd.DataFrame(columns)
    except ValueError as error:
        raise SuiteError(f"`data_frame` of the argument {name} must hold a list for each column.") from error


def _sequence(items: list[Any]) -> Any:
    """A vector, or a matrix by rows, where the items are alike; otherwise a list."""
    if not all(isinstance(item, bool | int | float | str | np.ndarray) for item in items):
        return items
    parts = [np.asarray(item) for item in items]
    kinds = {part.dtype.kind in "biuf" for part in parts}
    return np.array(items) if len({part.shape for part in parts}) <= 1 and len(kinds) <= 1 else items


def _from_file(name: str, source: Mapping[str, Any], folder: Path, files: set[Path]) -> Any:
    from bayesparity.tables import read_column, read_columns, read_data

    for key in source.keys() - set(_FILE_KEYS):
        raise SuiteError(f"`{key}` is not a key of the argument {name}.{did_you_mean(key, _FILE_KEYS)}")
    if not isinstance(source.get("file"), str | Path):
        raise SuiteError(f'The argument {name} needs a file, as in {{ file = "data.csv", column = "x" }}.')
    files.add(path := folder / source["file"])
    if path.suffix.lower() == ".npy":
        try:
            return np.load(path, allow_pickle=False)
        except (OSError, ValueError, EOFError) as error:
            raise SuiteError(f"Cannot read {path} as an array: {getattr(error, 'strerror', None) or error}.") from error
    if "column" in source:
        return read_column(path, str(source["column"]))
    if "columns" in source:
        if not isinstance(source["columns"], list) or not source["columns"]:
            raise SuiteError(f"`columns` of the argument {name} must be a list of column names.")
        return np.column_stack(read_columns(path, [str(column) for column in source["columns"]]))
    return read_data(path)
