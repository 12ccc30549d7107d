"""Draws saved by NumPy. Pickled objects are never loaded."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.errors import InputError
from bayesparity.tables.draws import Draws

Arrays = dict[str, NDArray[np.float64]]
"""By name. A lone array without one has the name ""."""


def read_arrays(path: Path) -> Arrays:
    found: dict[str, NDArray[Any]]
    try:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            found = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (OSError, ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"Cannot read {path}: it is damaged, or holds pickled Python objects, which are never loaded. "
            "Save arrays of numbers with np.save or np.savez."
        ) from error
    if list(found) in ([""], ["arr_0"]):
        (only,) = found.values()
        found = {name: only[name] for name in only.dtype.names} if only.dtype.names else {"": only}
    for name, array in found.items():
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf" or not array.size:
            raise InputError(f"In {path}, {name or 'the array'} holds no real numbers.")
    if not found:
        raise InputError(f"{path} holds no arrays.")
    return {name: array.astype(np.float64, copy=False) for name, array in found.items()}


def as_draws(arrays: Arrays) -> Draws | None:
    """None unless every array starts with the same (draws) or (chains, draws), and the draws are its longest axis."""
    shapes = [array.shape for array in arrays.values()]
    if not all(shapes):
        return None
    longest = max(map(max, shapes))
    if any(shape.count(longest) != 1 for shape in shapes):
        return None
    if all(shape[0] == longest for shape in shapes):
        # A lone (draws, a, b) may be R's and emcee's (draws, chains, variables), or draws of a matrix.
        if "" in arrays and len(shapes[0]) > 2:
            return None
        arrays, layout = {name: array[None] for name, array in arrays.items()}, "draws"
    # Where every array is (a, draws), a may count chains or elements; a second array of that shape says chains.
    elif all(shape[:2] == (shapes[0][0], longest) for shape in shapes) and (len(shapes) > 1 or len(shapes[0]) > 2):
        layout = "chains, then draws"
    else:
        return None
    values = np.concatenate([array.reshape(*array.shape[:2], -1) for array in arrays.values()], axis=2)
    names = tuple(
        f"{name}[{','.join(str(i + 1) for i in index)}]" if index else name
        for name, array in arrays.items()
        for index in np.ndindex(array.shape[2:])
    )
    return Draws(list(values), None if "" in arrays else names, (f"Read the arrays' first axes as {layout}.",))
