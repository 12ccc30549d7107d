"""Draws saved by ArviZ, as `InferenceData.to_netcdf` writes them."""

import contextlib
import dataclasses
import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.core.names import listing
from bayesparity.core.values import Array, Axis, Record
from bayesparity.errors import InputError

_PREDICTIVE = ("/posterior_predictive", "/predictions", "/log_likelihood")
_INSTALL = 'NetCDF files need the extra "arviz": pip install ".[arviz]" in the checkout.'


def read_netcdf(paths: Sequence[Path], named: Callable[[str], bool] | None) -> Record:
    """The posterior's variables, each as (chains, draws, ...), with the chains of all the files.

    Args:
        paths: Files that hold the same variables.
        named: Says whether a variable is asked for. Only such a one is also looked for among the predictions.
    """
    first, *others = files = [_read(path, named) for path in paths]
    for path, found in zip(paths[1:], others, strict=True):
        if _form(found) != _form(first):
            raise InputError(f"{paths[0]} and {path} hold different variables or numbers of draws. Narrow the pattern.")
    pooled = (dataclasses.replace(first[n], data=np.concatenate([file[n].data for file in files])) for n in first)
    return Record(tuple(first), tuple(pooled))


def _form(arrays: dict[str, Array]) -> dict[str, object]:
    return {name: (array.data.shape[1:], array.labels) for name, array in arrays.items()}


def _read(path: Path, named: Callable[[str], bool] | None) -> dict[str, Array]:
    with contextlib.ExitStack() as stack:
        try:
            import xarray

            importlib.import_module("h5netcdf")
            groups = xarray.open_groups(path, engine="h5netcdf", decode_times=False, decode_timedelta=False)
            for group in groups.values():
                stack.enter_context(group)
            variables = _chosen(path, groups, named)
            return {name: _as_array(path, name, variable) for name, variable in variables.items()}
        except ImportError as error:
            raise InputError(_INSTALL) from error
        except InputError:
            raise
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise InputError(f"Cannot read {path}: it is damaged, or is not NetCDF-4 as ArviZ saves it.") from error


def _chosen(path: Path, groups: dict[str, Any], named: Callable[[str], bool] | None) -> dict[str, Any]:
    posterior = groups.get("/posterior", groups["/"])
    variables = {str(name): variable for name, variable in posterior.data_vars.items()}
    if not variables:
        held = listing([name.lstrip("/") for name in groups if name != "/"]) or "nothing"
        raise InputError(f"{path} has no posterior group: it holds {held}.")
    if named is None:
        return variables
    for group in (groups[name] for name in _PREDICTIVE if name in groups):
        variables |= {str(name): one for name, one in group.data_vars.items() if name not in variables and named(name)}
    return {name: variable for name, variable in variables.items() if named(name)} or variables


def _as_array(path: Path, name: str, variable: Any) -> Array:
    if "sample" in variable.dims and "draw" not in variable.dims:
        variable = variable.drop_vars(["chain", "draw"], errors="ignore").rename(sample="draw")
    if "draw" not in variable.dims or variable.dtype.kind not in "biuf" or not variable.size:
        raise InputError(f"In {path}, {name} holds no numbers along a `draw` dimension. Name the others in `outputs`.")
    variable = (variable if "chain" in variable.dims else variable.expand_dims("chain")).transpose("chain", "draw", ...)
    labels = [_labels(variable.indexes.get(dimension)) for dimension in variable.dims[2:]]
    axes: list[Axis] = ["variable"] * len(labels)
    data = variable.to_numpy().astype(np.float64)
    return Array(data, None, (None, None, *labels) if any(labels) else (), ("chain", "draw", *axes))


def _labels(index: Any) -> tuple[str, ...] | None:
    """ArviZ numbers an axis that was given no labels from 0."""
    if index is None or (index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))):
        return None
    return tuple(label.decode(errors="replace") if isinstance(label, bytes) else str(label) for label in index)
