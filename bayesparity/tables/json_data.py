"""Data in a JSON object, as Stan and posteriordb keep them."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.errors import InputError

_NOT_FINITE = {"nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"}


def read_json(path: Path) -> dict[str, Any]:
    """Each key's value. A list of numbers, or of such lists, is an array, in which null is NaN.

    Args:
        path: A file that holds one JSON object.
    """
    try:
        whole = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        if isinstance(whole, dict):
            return {key: _value(item) for key, item in whole.items()}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError, OverflowError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error
    raise InputError(f'{path} must hold one object, as in {{"n": 2, "y": [1.5, 2]}}.')


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, item in pairs:
        if key in found:
            raise ValueError(f"it has the key {key} twice")
        found[key] = item
    return found


def _value(item: Any) -> Any:
    if isinstance(item, dict):
        return {key: _value(one) for key, one in item.items()}
    if not isinstance(item, list):
        return float(item) if _is_not_finite(item) else item
    cells = np.array(item, object)
    kinds = {float if _is_not_finite(cell) else type(cell) for cell in cells.flat}
    if kinds <= {int, float, type(None)}:
        return cells.astype(int if kinds == {int} and np.abs(cells).max() < 2**63 else float)
    return np.array(item) if kinds in ({bool}, {str}) else [_value(one) for one in item]


def _is_not_finite(item: Any) -> bool:
    """Stan writes such a number as text."""
    return isinstance(item, str) and item.lower() in _NOT_FINITE
