"""Python results as values. Everything is copied, since the code may reuse its buffers."""

import dataclasses
import datetime
import enum
import inspect
import numbers
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, ValuesView
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

from bayesparity.core.names import plain_date
from bayesparity.core.values import LAW_PROBABILITIES, Array, Axis, Law, Opaque, Record, Value

_DEEPEST = 32
_LONGEST_ITERATOR = 10_000_000
_NUMBERS = frozenset({float, int, bool, np.float64, np.int64, np.bool_})


def to_value(result: Any, parents: tuple[int, ...] = ()) -> Value:
    if type(result) in _NUMBERS:
        return Array(np.array(_as_float(result)))
    if result is None:
        return Record((), ())
    if id(result) in parents or len(parents) > _DEEPEST:
        return Opaque("an object that contains itself")
    parents = (*parents, id(result))
    if isinstance(result, np.ndarray | np.generic):
        return _from_numpy(result, parents)
    if isinstance(result, enum.Enum):
        return Array(np.array(result.name))
    if isinstance(result, str | datetime.date | datetime.timedelta) or _is_number(result) or _is_missing(result):
        return _from_objects(np.array(result, dtype=object), parents)
    if (special := _from_library(result, parents)) is not None:
        return special
    if isinstance(result, Mapping):
        return _record(result.items(), parents)
    if isinstance(result, tuple):
        return _record(zip(getattr(result, "_fields", [""] * len(result)), result, strict=True), parents)
    if isinstance(result, list | range | deque | ValuesView | Iterator) and not hasattr(result, "read"):
        return _from_sequence(result, parents)
    if inspect.isroutine(result) or inspect.isclass(result) or inspect.ismodule(result):
        return _opaque(result)
    if hasattr(result, "detach"):
        result = result.detach().cpu()
    if hasattr(result, "__array__") or hasattr(result, "typecode"):
        return _from_numpy(np.asarray(result), parents)
    if dataclasses.is_dataclass(result):
        names = [field.name for field in dataclasses.fields(result)]
    else:
        names = [*getattr(result, "__dict__", ()), *getattr(result, "__slots__", ())]
    public = [(name, getattr(result, name)) for name in names if name[0] != "_" and hasattr(result, name)]
    return _record(public, parents) if public else _opaque(result)


def _opaque(result: Any) -> Opaque:
    return Opaque(f"a Python {type(result).__name__}")


def _record(items: Iterable[tuple[Any, Any]], parents: tuple[int, ...], rows: tuple[str, ...] | None = None) -> Record:
    pairs = [(_label(name), to_value(item, parents)) for name, item in items]
    return Record(tuple(name for name, _ in pairs), tuple(item for _, item in pairs), rows)


def _label(name: Any) -> str:
    return ".".join(map(str, name)) if isinstance(name, tuple) else str(_plain_item(name))


def _plain_item(item: Any) -> Any:
    """As R's are read: a date or time as ISO text in UTC, a duration in seconds, and a bin as its label."""
    if type(item).__name__ == "Interval" and type(item).__module__.startswith("pandas"):
        return str(item)
    if _is_missing(item) or not isinstance(item, datetime.date | datetime.timedelta):
        return item
    if isinstance(item, datetime.timedelta):
        return item.total_seconds()
    if isinstance(item, datetime.datetime) and item.tzinfo:
        item = item.astimezone(datetime.UTC).replace(tzinfo=None)
    return plain_date(item.isoformat())


def _as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf


def _is_number(item: Any) -> bool:
    return isinstance(item, numbers.Real | Decimal | np.bool_) or hasattr(type(item), "_mpf_")


def _is_missing(item: Any) -> bool:
    return item is None or type(item).__name__ in ("NAType", "NaTType")


def _from_numpy(array: Any, parents: tuple[int, ...]) -> Value:
    if array.dtype.names:
        rows = () if array.ndim == 1 else None
        return _record(((name, array[name]) for name in array.dtype.names), parents, rows)
    mask = np.array(array.mask) if hasattr(array, "mask") and array.mask.any() else None
    plain = np.asarray(array)
    if plain.dtype.kind in "fiub":
        data = plain.astype(np.float64)
        if mask is not None:
            data[mask] = np.nan
        return Array(data, mask)
    if plain.dtype.kind == "c":
        # Eigenvalues of a real matrix often come back complex with no imaginary part.
        return Opaque("complex numbers") if plain.imag.any() else _from_numpy(array.real, parents)
    if plain.dtype.kind in "Mm":
        plain = plain.astype(f"{plain.dtype.kind}8[us]")
    objects = plain.astype(str if plain.dtype.kind == "S" else object).astype(object)
    if mask is not None:
        objects[mask] = None
    return _from_objects(objects, parents)


def _from_objects(objects: Any, parents: tuple[int, ...]) -> Value:
    items = list(map(_plain_item, objects.ravel().tolist()))
    absent = [_is_missing(item) for item in items]
    present = [item for item, gone in zip(items, absent, strict=True) if not gone]
    if all(map(_is_number, present)):
        data = np.array([np.nan if gone else _as_float(item) for item, gone in zip(items, absent, strict=True)])
    elif all(isinstance(item, str) for item in present):
        data = np.array(["" if gone else item for item, gone in zip(items, absent, strict=True)], dtype=str)
    elif objects.ndim == 0:
        return to_value(items[0], parents)
    else:
        return _from_sequence(objects.tolist(), parents) if objects.ndim > 1 else _stacked(items, parents)
    return Array(data.reshape(objects.shape), np.reshape(absent, objects.shape) if any(absent) else None)


def _from_sequence(sequence: Iterable[Any], parents: tuple[int, ...]) -> Value:
    if isinstance(sequence, Iterator):
        sequence = list(islice(sequence, _LONGEST_ITERATOR + 1))
        if len(sequence) > _LONGEST_ITERATOR:
            return Opaque(f"an iterator of more than {_LONGEST_ITERATOR:,} items")
    items = list(sequence)
    kinds = set(map(type, items))
    inner = {type(cell) for row in items for cell in row} if kinds and kinds <= {list, tuple} else kinds
    if inner <= _NUMBERS or kinds == {np.ndarray}:
        # The usual ways to collect draws, without a Python call for each one.
        try:
            array = np.array(items)
        except ValueError:
            return _stacked(items, parents)
        return _from_numpy(array, parents)
    return _from_objects(np.fromiter(items, dtype=object, count=len(items)), parents)


def _stacked(items: list[Any], parents: tuple[int, ...]) -> Value:
    """Alike arrays become one array along a new first axis, and anything else an unnamed record."""
    values = [to_value(list(item) if type(item) is tuple else item, parents) for item in items]
    arrays = [value for value in values if isinstance(value, Array)]
    forms = {(array.data.shape, array.data.dtype.kind, array.labels, array.axes) for array in arrays}
    if len(arrays) < len(values) or len(forms) != 1 or arrays[0].axes:
        return Record(("",) * len(values), tuple(values))
    missing = np.array([np.zeros(a.data.shape, bool) if a.missing is None else a.missing for a in arrays])
    labels = (None, *arrays[0].labels) if arrays[0].labels else ()
    return Array(np.array([array.data for array in arrays]), missing if missing.any() else None, labels)


def _from_library(result: Any, parents: tuple[int, ...]) -> Value | None:
    """Types are told by their packages' names, so that none has to be imported or even installed."""
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(result).__mro__}
    if ("pandas", "DataFrame") in kinds:
        return _record(result.reset_index(drop=True).items(), parents, _index_labels(result.index) or ())
    if kinds & {("pandas", "Series"), ("pandas", "Index"), ("pandas", "ExtensionArray")}:
        return _from_series(sys.modules["pandas"].Series(result), parents)
    if ("polars", "DataFrame") in kinds:
        return _record(result.to_dict(as_series=False).items(), parents, ())
    if ("polars", "Series") in kinds:
        return _from_sequence(result.to_list(), parents)
    if kinds & {("arviz", "InferenceData"), ("xarray", "DataTree")}:
        variables = getattr(getattr(result, "posterior", result), "data_vars", None)
        return _record(variables.items(), parents) if variables else Opaque("ArviZ data with no posterior group")
    if ("numpyro", "MCMC") in kinds:
        return _from_chains(result.get_samples(group_by_chain=True))
    if ("cmdstanpy", "CmdStanMCMC") in kinds:
        variables = result.stan_variables().items()
        return _from_chains({name: one.reshape(result.chains, -1, *one.shape[1:]) for name, one in variables})
    if ("xarray", "DataArray") in kinds:
        return _from_xarray(result, parents)
    if kinds & {("scipy", "rv_frozen"), ("scipy", "UnivariateDistribution"), ("scipy", "ContinuousDistribution")}:
        return _from_distribution(result)
    if ("scipy", "_spbase") in kinds:
        return _from_numpy(result.toarray(), parents)
    if ("mpmath", "_matrix") in kinds:
        rows = result.tolist()
        return _from_sequence([row[0] for row in rows] if result.cols == 1 else rows, parents)
    if any(package in ("matplotlib", "seaborn") for package, _ in kinds):
        return _opaque(result)
    return None


def _from_chains(variables: Mapping[str, Any]) -> Value:
    """Of a sampler whose arrays all start with (chains, draws)."""
    arrays = [np.array(one, np.float64) for one in variables.values()]
    others: tuple[Axis, ...] = ("variable",)
    axes: tuple[Axis, ...] = ("chain", "draw", *others * _DEEPEST)
    return Record(tuple(variables), tuple(Array(one, axes=axes[: one.ndim]) for one in arrays))


def _index_labels(index: Any) -> tuple[str, ...] | None:
    """pandas' default index only counts the rows."""
    counts = type(index).__name__ == "RangeIndex" and index.name is None and (index.start, index.step) == (0, 1)
    return None if counts else tuple(map(_label, index))


def _from_series(series: Any, parents: tuple[int, ...]) -> Value:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "fiubc":
        value = _from_numpy(series.to_numpy(), parents)
    else:
        by_label = series.dtype.name.startswith(("category", "period"))
        objects = np.array(series.map(_label) if by_label else series, dtype=object)
        objects[series.isna().to_numpy()] = None
        value = _from_objects(objects, parents)
    labels = _index_labels(series.index)
    if labels and isinstance(value, Array):
        return dataclasses.replace(value, labels=(labels, *(value.labels[1:] or [None] * (value.data.ndim - 1))))
    return dataclasses.replace(value, names=labels) if labels and isinstance(value, Record) else value


def _counts(coordinate: Any) -> bool:
    """ArviZ numbers an axis that was given no labels from 0."""
    return bool(coordinate.dtype.kind in "iu" and np.array_equal(coordinate, np.arange(len(coordinate))))


def _from_xarray(array: Any, parents: tuple[int, ...]) -> Value:
    value = _from_numpy(array.to_numpy(), parents)
    if not isinstance(value, Array):
        return value
    roles: dict[str, Axis] = {"chain": "chain", "draw": "draw", "sample": "draw"}
    labels = tuple(
        tuple(map(_label, array.indexes[name]))
        if name in array.indexes and name not in roles and not _counts(array.indexes[name])
        else None
        for name in array.dims
    )
    axes = tuple(roles.get(name, "variable") for name in array.dims)
    return dataclasses.replace(value, labels=labels if any(labels) else (), axes=axes if "draw" in axes else ())


def _from_distribution(law: Any) -> Value:
    classic = hasattr(law, "ppf")
    mean, sd = law.mean(), law.std() if classic else law.standard_deviation()
    grid = LAW_PROBABILITIES.reshape(-1, *[1] * np.ndim(mean))
    quantiles = law.ppf(grid) if classic else law.icdf(grid)
    discrete = hasattr(law.dist, "pmf") if classic else any("Discrete" in k.__name__ for k in type(law).__mro__)
    densities = law.pmf(quantiles) if discrete else law.pdf(quantiles)
    laws = [
        Law(float(mean[at]), float(sd[at]), np.array(quantiles[:, *at], float), np.array(densities[:, *at], float))
        for at in np.ndindex(np.shape(mean))
    ]
    return laws[0] if np.ndim(mean) == 0 else Record(("",) * len(laws), tuple(laws))
