"""Inputs on which a port has failed, kept in the report's folder to be tried first next time."""

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bayesparity.core.files import write_atomically
from bayesparity.core.side import Arguments, Side
from bayesparity.errors import RecordingError
from bayesparity.recording.codec import NUMERIC_KINDS, Packed, fingerprint, pack, unpack

_MOST_KEPT = 10


class KeptInputs:
    """They belong to one pair of targets with the same arguments and ranges, whatever the seed and the code."""

    def __init__(self, out: Path | None, sides: Sequence[Side], ranges: Any) -> None:
        self._path, self.inputs = None, list[dict[str, Any]]()
        # Arguments that a recording could not hold are not kept, and a damaged file is as good as none.
        with contextlib.suppress(RecordingError, OSError, ValueError, TypeError):
            if out:
                places = [
                    (str(one.setup.target.path), one.setup.target.function, one.setup.target.code) for one in sides
                ]
                self._path = out / "inputs" / f"failing-{fingerprint((places, dict(sides[0].setup.args), ranges))}.json"
                self.inputs = [dict(_read(*one)) for one in json.loads(self._path.read_bytes())]

    def add(self, failing: Sequence[Arguments]) -> None:
        with contextlib.suppress(RecordingError):
            inputs = {fingerprint(dict(one)): pack(dict(one)) for one in (*failing, *self.inputs) if one}
            if self._path and failing and inputs:
                stored = [
                    (one.tree, [(a.dtype.str, a.shape, a.tolist()) for a in one.arrays]) for one in inputs.values()
                ]
                write_atomically(self._path, json.dumps(stored[:_MOST_KEPT], default=str))


def _read(tree: str, arrays: Sequence[tuple[str, Sequence[int], Any]]) -> Any:
    if any(np.dtype(dtype).kind not in NUMERIC_KINDS for dtype, _, _ in arrays):
        raise ValueError("not numbers")
    return unpack(Packed(tree, tuple(np.array(data, dtype).reshape(shape) for dtype, shape, data in arrays)))
