"""Other inputs like a given one, on which a patch that fits it only by chance comes apart."""

from typing import Any

import numpy as np

from bayesparity.core.side import Arguments

_FEWEST_ROWS = 8
_RUN_LENGTH = 100
_FACTORS = (0.37, 0.61, 0.83)


def variations(args: Arguments) -> list[dict[str, Any]]:
    """With measurements and settings moved, and with observations left out. Codes, counts and ties are kept.

    The first few change most.
    """
    lengths = sorted({len(value) for value in args.values() if getattr(value, "ndim", 0)})
    settings = {
        name: value
        for name, value in args.items()
        if isinstance(value, int | float) and not isinstance(value, bool) and value not in lengths and name != "seed"
    }
    moved = {name: new for name, value in args.items() if (new := _moved(value)) is not None}
    counts = {
        name: one + 1 + at for at, (name, one) in enumerate(settings.items()) if not one % 1 and one < _RUN_LENGTH
    }
    found = [moved, counts]
    for rows in reversed(lengths):
        # One fewer than another argument's, since an index may be right only while this one is the longer.
        shorter = [rows - 1 - rows // 8] * (rows >= _FEWEST_ROWS) + [one - 1 for one in lengths if 3 < one < rows][:1]
        found += [_first_rows(args, rows, count) for count in shorter]
    for factor in _FACTORS:
        found += [
            {name: one * factor} if one % 1 else {name: one + round(4 * factor)} for name, one in settings.items()
        ]
    for name, one in args.items():
        if isinstance(one, dict):
            found[2:2] = [{name: one | inner} for inner in variations(one)[:2]]
        elif isinstance(one, np.ndarray) and one.ndim == 1 and one.dtype.kind in "if" and len(np.unique(one)) == 1:
            found[2:2] = [{name: one + np.arange(len(one)) % 3}]
    return [one for one in found if one]


def _first_rows(args: Arguments, rows: int, count: int) -> dict[str, Any]:
    long = {name: one for name, one in args.items() if getattr(one, "ndim", 0) and len(one) == rows}
    sizes = {name: count for name, one in args.items() if type(one) is int and one == rows}
    return sizes | {
        name: one[:count, :count] if one.shape == (rows, rows) and isinstance(one, np.ndarray) else one[:count]
        for name, one in long.items()
    }


def _moved(value: Any) -> Any:
    if hasattr(value, "columns"):
        frame = value.copy()
        for name in value.columns:
            if (column := _moved(value[name].to_numpy())) is not None:
                frame[name] = column
        return frame
    if not (isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f" and np.any(value % 1 > 0)):
        return None
    # A matrix may have to stay positive definite, and probabilities to sum to 1.
    if np.ndim(value) == 2 and np.shape(value)[0] == np.shape(value)[1]:
        return None if np.allclose(np.sum(value, 1), 1) else 0.93 * value
    return None if np.isclose(np.sum(value), 1) else value * (0.9 + 0.1 * (np.abs(value) * 137.1 % 1))
