"""Other inputs like a given one, on which a patch that fits it only by chance comes apart."""

from collections import Counter
from typing import Any

import numpy as np

from bayesparity.core.side import Arguments

_FEWEST_ROWS = 8


def variations(args: Arguments) -> list[dict[str, Any]]:
    """With every measurement moved, and with the last observations left out. Codes, counts and ties are kept."""
    moved = {name: new for name, value in args.items() if (new := _moved(value)) is not None}
    lengths = Counter(len(value) for value in args.values() if getattr(value, "ndim", 0) and len(value) >= _FEWEST_ROWS)
    rows = max(lengths, default=0)
    shorter = {
        name: value[: rows - 1 - rows // 8]
        for name, value in args.items()
        if getattr(value, "ndim", 0) and len(value) == rows and value.shape != (rows, rows)
    }
    return [one for one in (moved, shorter) if one]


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
