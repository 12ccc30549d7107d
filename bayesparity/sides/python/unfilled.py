"""Marking what `np.empty` hands to the user's code, so that a value read before it is set cannot pass by luck.

Such memory holds whatever was there before: often 0, or the last run's draws. Here it holds a NaN whose spare bits,
which arithmetic carries along, number the line that made the array.
"""

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bayesparity.results import Note
from bayesparity.sides.python.userfiles import UserFiles
from bayesparity.sides.values import Array, Record, Value

# Filling a larger array could claim memory that the code never meant to touch.
_LARGEST_BYTES = 2**28
# The mark and the line's number are in the bits that single precision keeps too.
_MARK, _LINE_BITS, _SPARE_BITS = 0x7FFD_A000_0000_0000, 12, 29
_TEXT = "The result holds NaN because the array from {code} is read where it was never set."

_files: UserFiles | None = None
_places: dict[tuple[str, int], int] = {}


def intercept_empty() -> None:
    """Before any library can bind the real functions."""
    for name in ("empty", "empty_like"):
        setattr(np, name, _marking(getattr(np, name)))


def mark_for(files: UserFiles) -> None:
    global _files
    _files = files


def _marking(allocate: Callable[..., Any]) -> Any:
    @functools.wraps(allocate)
    def marked(*args: Any, **kwargs: Any) -> Any:
        array, caller = allocate(*args, **kwargs), sys._getframe(1)
        if _files and _files.is_checked(caller) and type(array) is np.ndarray and array.nbytes <= _LARGEST_BYTES:
            if array.dtype.kind in "fc":
                array.fill(_nan(_places.setdefault((caller.f_code.co_filename, caller.f_lineno), len(_places))))
            elif array.dtype.kind in "iu":
                array.fill(np.iinfo(array.dtype).max)
        return array

    return marked


@functools.cache
def _nan(number: int) -> np.float64:
    return np.uint64(_MARK | number % 2**_LINE_BITS << _SPARE_BITS).view(np.float64)


def unfilled_notes(value: Value | None) -> Iterator[Note]:
    """One for each line whose marks have reached the result."""
    if _files and _places and isinstance(value, Record):
        for item in value.items:
            yield from unfilled_notes(item)
    elif _files and _places and isinstance(value, Array) and value.data.dtype == np.float64:
        found = np.abs(value.data[np.isnan(value.data)]).view(np.uint64)
        for place, number in _places.items() if found.size else ():
            if (found == _nan(number).view(np.uint64)).any():
                yield _files.note("info", _TEXT, place)
