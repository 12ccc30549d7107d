"""Values as JSON with their numeric arrays set aside. Reading one builds plain data and calls no constructor."""

import dataclasses
import hashlib
import importlib
import json
import math
import re
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesparity.errors import RecordingError

NUMERIC_KINDS = "biufcmM"
_PACKAGE = "bayesparity."
_MOVED = {
    "files": "core.files",
    "sides.values": "core.values",
    "sides.base": "core.side",
    "sides.hashing": "core.hashing",
    "checks.names": "core.names",
    "checks.context": "core.check",
    "checks.properties.merging": "core.merging",
    "sides.watching": "workers.watching",
    "sides.memory": "workers.memory",
    "sides.host": "workers.host",
    "sides.process": "workers.process",
    "sides.live": "workers.live",
    "sides.cluster_worker": "workers.cluster_worker",
    "sides.cluster": "workers.cluster",
    "sides.outline": "languages.outline",
    "sides.documents": "languages.documents",
    "sides.params": "languages.params",
    "sides.saved": "tables.saved",
    "sides.python": "languages.python",
    "sides.r": "languages.r",
    "sides.tape": "instruments.tape",
    "sides.recording": "recording",
    "checks.generate": "inputs.generate",
    "checks.calls": "inputs.calls",
    "checks.properties.feedback": "inputs.feedback",
    "checks.simulated": "diagnose.simulated",
    "checks.portrait": "diagnose.marginals",
    "checks.outputs": "align.outputs",
    "checks.frames": "align.frames",
    "checks.trees": "align.trees",
    "checks.layout": "align.layout",
    "checks.plan": "align.plan",
    "checks.survey": "align.survey",
    "checks.printed": "align.printed",
    "checks.compare": "align.compare",
}
_CONTAINERS: Mapping[str, type] = {"list": list, "tuple": tuple, "frozenset": frozenset, "set": set}


class Packed(NamedTuple):
    tree: str
    """JSON in which a list is [tag, contents...], and ["array", i] stands for `arrays[i]`."""
    arrays: tuple[NDArray[Any], ...]


def pack(value: Any) -> Packed:
    """A snapshot: later changes to `value` do not reach it."""
    packer = _Packer(by_value=False)
    return Packed(_json(packer.tree(value)), tuple(packer.arrays))


def fingerprint(value: Any) -> str:
    """Equal for equal values, whatever the platform and the versions of NumPy and pandas."""
    packer = _Packer(by_value=True)
    digest = hashlib.sha256(_json(packer.tree(value)).encode())
    for array in packer.arrays:
        if array.dtype.kind in "iu":
            array = array.astype("<i8")
        elif array.dtype.kind == "f":
            array = np.where(np.isnan(array), np.nan, array).astype("<f8")
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def _json(tree: Any) -> str:
    return json.dumps(tree, separators=(",", ":"), allow_nan=False)


class _Packer:
    def __init__(self, *, by_value: bool) -> None:
        self._by_value = by_value
        self.arrays: list[NDArray[Any]] = []

    def tree(self, value: Any) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            return str(value)
        if isinstance(value, np.generic) and value.dtype.kind in NUMERIC_KINDS:
            return self.tree(value.item()) if self._by_value else ["scalar", self._array(np.asarray(value))]
        if isinstance(value, int):
            return int(value) if abs(value) < 2**53 else ["int", hex(value)]
        if isinstance(value, float):
            return value if math.isfinite(value) else ["float", str(value)]
        if isinstance(value, complex):
            return ["complex", self.tree(value.real), self.tree(value.imag)]
        if type(value) in (list, tuple):
            return [type(value).__name__, *map(self.tree, value)]
        if type(value) in (set, frozenset):
            return [type(value).__name__, *map(self.tree, sorted(value, key=fingerprint))]
        if isinstance(value, Mapping):
            return ["dict", *([self.tree(key), self.tree(item)] for key, item in value.items())]
        if isinstance(value, np.ndarray) and not isinstance(value, np.ma.MaskedArray):
            return self._array(value)
        kind = type(value)
        if dataclasses.is_dataclass(kind) and kind.__module__.startswith(_PACKAGE):
            fields = {field.name: self.tree(getattr(value, field.name)) for field in dataclasses.fields(kind)}
            return ["object", f"{kind.__module__}:{kind.__qualname__}", fields]
        if (pandas := sys.modules.get("pandas")) and isinstance(value, pandas.DataFrame):
            columns = [self._column(value.iloc[:, j]) for j in range(value.shape[1])]
            return ["frame", self._index(value.index), self._index(value.columns), columns]
        raise RecordingError(f"A value of type {kind.__qualname__} cannot be recorded.")

    def _array(self, array: NDArray[Any]) -> Any:
        if array.dtype.kind in NUMERIC_KINDS:
            self.arrays.append(np.array(array, array.dtype.newbyteorder("<"), order="C"))
            return ["array", len(self.arrays) - 1]
        if array.dtype.kind not in "UTO":
            raise RecordingError(f"An array of type {array.dtype} cannot be recorded.")
        kind = "O" if self._by_value else array.dtype.kind
        return ["cells", kind, list(array.shape), [self.tree(cell) for cell in array.ravel().tolist()]]

    def _index(self, index: Any) -> Any:
        if index.nlevels > 1:
            return ["levels", self.tree(list(index.names)), self.tree(index.tolist())]
        if index.name is None and index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index))):
            return ["range", len(index)]
        return ["index", self.tree(index.name), self._column(index)]

    def _column(self, column: Any) -> Any:
        dtype = column.dtype
        if isinstance(dtype, np.dtype) and dtype.kind in NUMERIC_KINDS:
            return ["plain", self._array(column.to_numpy())]
        if dtype.name == "category":
            return ["factor", self._array(column.array.codes), self._column(dtype.categories), bool(dtype.ordered)]
        cells = [self.tree(cell) for cell in column.to_numpy(object, na_value=None)]
        # The type of a column of text depends on the version of pandas.
        return ["typed", "object" if self._by_value or dtype.name == "str" else dtype.name, cells]


def unpack(packed: Packed) -> Any:
    try:
        return _Unpacker(packed.arrays).value(json.loads(packed.tree))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise RecordingError(f"it holds a value that this release cannot read ({error})") from error


class _Unpacker:
    def __init__(self, arrays: tuple[NDArray[Any], ...]) -> None:
        self._arrays = arrays

    def value(self, tree: Any) -> Any:
        match tree:
            case None | bool() | int() | float() | str():
                return tree
            case ["array", int(position)]:
                return np.array(self._arrays[position], order="C")
            case ["object", str(name), dict(fields)]:
                return _build(name, {key: self.value(item) for key, item in fields.items()})
            case [str(tag), *items] if tag in _CONTAINERS:
                return _CONTAINERS[tag](map(self.value, items))
            case ["dict", *pairs]:
                return {self.value(key): self.value(item) for key, item in pairs}
            case ["scalar", array]:
                return self.value(array)[()]
            case ["int", str(digits)]:
                return int(digits, 16)
            case ["float", str(name)]:
                return float(name)
            case ["complex", real, imaginary]:
                return complex(self.value(real), self.value(imaginary))
            case ["cells", "U" | "T" | "O" as kind, shape, cells]:
                found = np.fromiter(map(self.value, cells), object, len(cells))
                return found.astype(np.dtypes.StringDType() if kind == "T" else kind).reshape(shape)
            case ["frame", rows, names, columns]:
                import pandas as pd

                frame = pd.DataFrame(dict(enumerate(map(self._column, columns))), pd.RangeIndex(len(self._index(rows))))
                frame.index, frame.columns = self._index(rows), self._index(names)
                return frame
        raise ValueError("an unknown tag")

    def _index(self, tree: Any) -> Any:
        import pandas as pd

        if tree[0] == "range":
            return pd.RangeIndex(tree[1])
        if tree[0] == "levels":
            return pd.MultiIndex.from_tuples(self.value(tree[2]), names=self.value(tree[1]))
        return pd.Index(self._column(tree[2]), name=self.value(tree[1]), tupleize_cols=False)

    def _column(self, tree: Any) -> Any:
        import pandas as pd

        if tree[0] == "plain":
            return self.value(tree[1])
        if tree[0] == "factor":
            return pd.Categorical.from_codes(self.value(tree[1]), pd.Index(self._column(tree[2])), tree[3])
        cells = self.value(["cells", "O", [len(tree[2])], tree[2]])
        return cells if tree[1] == "object" else pd.array(cells, dtype=tree[1])


def _build(name: str, given: dict[str, Any]) -> Any:
    """One of this package's dataclasses. Fields that were added since it was stored take their defaults."""
    module, _, class_name = name.partition(":")
    kind: Any = None
    for old, new in _MOVED.items():
        module = re.sub(rf"^bayesparity\.{old}\b", f"bayesparity.{new}", module)
    if module.startswith(_PACKAGE) and "__" not in module:
        try:
            kind = vars(importlib.import_module(module)).get(class_name)
        except ImportError as error:
            raise ValueError(f"{name} is unknown") from error
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind) and kind.__module__.startswith(_PACKAGE)):
        raise ValueError(f"{name} is not one of bayesparity's data classes")
    built = object.__new__(kind)
    if class_name == "Answer" and not isinstance(evidence := given.get("evidence"), dict):
        given["evidence"] = {} if evidence is None else {"tape": evidence}
    for field in dataclasses.fields(kind):
        if field.name in given:
            value = given.pop(field.name)
        elif field.default is not dataclasses.MISSING:
            value = field.default
        elif field.default_factory is not dataclasses.MISSING:
            value = field.default_factory()
        else:
            raise ValueError(f"{name} lacks {field.name}")
        object.__setattr__(built, field.name, value)
    if given:
        raise ValueError(f"{name} has no field {next(iter(given))}")
    return built
