"""A check's `args`, as the values that the sides get."""

import dataclasses
import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.core.names import did_you_mean
from bayesparity.errors import SuiteError
from bayesparity.suite.file import Entry
from bayesparity.tables.json_data import read_json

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
    if path.suffix.lower() == ".json":
        return _from_json(name, path, source)
    if "column" in source:
        return read_column(path, str(source["column"]))
    if "columns" in source:
        if not isinstance(source["columns"], list) or not source["columns"]:
            raise SuiteError(f"`columns` of the argument {name} must be a list of column names.")
        return np.column_stack(read_columns(path, [str(column) for column in source["columns"]]))
    return read_data(path)


def _from_json(name: str, path: Path, source: Mapping[str, Any]) -> Any:
    values = read_json(path)
    if "columns" in source:
        raise SuiteError(f"The argument {name} is from a JSON file, so it takes one key, as `column`.")
    if "column" in source and (key := str(source["column"])) not in values:
        raise SuiteError(f"{path.name} has no key {key}.{did_you_mean(key, values)}")
    return values[key] if "column" in source else values


def with_data(entry: Entry) -> Entry:
    """With the columns or keys of its `data` file offered as arguments, and the whole as `data`."""
    file, args = entry.keys.get("data"), entry.keys.get("args", {})
    # In a sequential check, the key names the arguments that hold rows.
    if not (isinstance(file, str | Path) and isinstance(args, Mapping)) or entry.keys.get("kind") == "sequential":
        return entry
    offered = {name: source for name, source in offered_by(file, entry.folder).items() if name not in args}
    return dataclasses.replace(
        entry, keys={**entry.keys, "args": {**args, **offered}}, offered=(*entry.offered, *offered)
    )


def offered_by(file: str | Path, folder: Path) -> dict[str, Any]:
    """A data file's parts by name, as a suite would write them. A column is also offered in lower case."""
    from bayesparity.tables import read_data

    if (path := folder / file).suffix.lower() == ".json":
        names = {key: key for key in read_json(path)}
    else:
        columns = [str(column) for column in read_data(path).columns]
        names = {column.lower(): column for column in columns} | {column: column for column in columns}
    return {"data": {"file": str(file)}} | {name: {"file": str(file), "column": own} for name, own in names.items()}
