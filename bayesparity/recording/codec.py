"""Values as JSON with their numeric arrays set aside. Reading one builds only what the schema declares."""

import enum
import hashlib
import json
import math
import re
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesparity.errors import RecordingError
from bayesparity.recording.schema import COMMON, Choice, Schema, Struct

NUMERIC_KINDS = "biufcmM"
MOST_BYTES = 2**30
"""Of a file's content once decompressed, and of any one value in it."""
# pandas imports libraries, or allocates without limit, for some other names of types.
_COLUMN_TYPES = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean|string")
_CONTAINERS: Mapping[str, type] = {"list": list, "tuple": tuple, "frozenset": frozenset, "set": set}


class Packed(NamedTuple):
    tree: str
    """JSON in which a list is [tag, contents...], and ["array", i] stands for `arrays[i]`."""
    arrays: tuple[NDArray[Any], ...]


def pack(value: Any, schema: Schema = ()) -> Packed:
    """A snapshot: later changes to `value` do not reach it."""
    packer = _Packer(schema, by_value=False)
    return Packed(_json(packer.tree(value)), tuple(packer.arrays))


def fingerprint(value: Any) -> str:
    """Equal for equal values, whatever the platform and the versions of NumPy and pandas."""
    packer = _Packer((), by_value=True)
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


def _set_order(tree: Any) -> bytes:
    return hashlib.sha256(_json(tree).encode()).digest()


class _Packer:
    def __init__(self, schema: Schema, *, by_value: bool) -> None:
        self._declared = {one.kind: one for one in (*COMMON, *schema)}
        self._by_value = by_value
        self.arrays: list[NDArray[Any]] = []

    def tree(self, value: Any) -> Any:
        if value is None or isinstance(value, bool):
            return value
        match self._declared.get(type(value)):
            case Struct() as struct:
                fields = {name: self.tree(getattr(value, own)) for name, own in struct.attributes.items()}
                return ["struct", struct.tag, fields]
            case Choice(tag=tag) if isinstance(value.value, str):
                return ["choice", tag, value.value]
        if isinstance(value, enum.Enum):
            raise RecordingError(f"{value!r} cannot be recorded: its enum needs a tag, and text for its values.")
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
            return [type(value).__name__, *sorted(map(self.tree, value), key=_set_order)]
        if isinstance(value, Mapping):
            return ["dict", *([self.tree(key), self.tree(item)] for key, item in value.items())]
        if isinstance(value, np.ndarray) and not isinstance(value, np.ma.MaskedArray):
            return self._array(value)
        if (pandas := sys.modules.get("pandas")) and isinstance(value, pandas.DataFrame):
            columns = [self._column(value.iloc[:, j]) for j in range(value.shape[1])]
            return ["frame", self._index(value.index), self._index(value.columns), columns]
        if pandas and isinstance(value, pandas.Categorical):
            return self._column(pandas.Series(value))
        raise RecordingError(f"A value of type {type(value).__qualname__} cannot be recorded.")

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
        return ["typed", dtype.name if _COLUMN_TYPES.fullmatch(dtype.name) and not self._by_value else "object", cells]


def unpack(packed: Packed, schema: Schema = ()) -> Any:
    """Raises MissingField for a value that is older than the schema, and RecordingError for any other misfit."""
    try:
        return _Unpacker(packed.arrays, schema).value(json.loads(packed.tree))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError) as error:
        raise RecordingError(f"it holds a value that this release cannot read ({error})") from error


class _Unpacker:
    def __init__(self, arrays: tuple[NDArray[Any], ...], schema: Schema) -> None:
        self._arrays = dict(enumerate(arrays))
        self._declared = {one.tag: one for one in (*COMMON, *schema)}
        self._room = MOST_BYTES
        self._reserve(sum(array.nbytes for array in arrays))

    def _reserve(self, size: int) -> None:
        self._room -= size
        if self._room < 0 or size < 0:
            raise ValueError(f"it would take more than {MOST_BYTES >> 20:,} MiB")

    def value(self, tree: Any) -> Any:
        match tree:
            case None | bool() | int() | float() | str():
                return tree
            case ["array", int(position)]:
                # Each is used once, so a short tree cannot ask for many copies.
                return np.array(self._arrays.pop(position), order="C")
            case ["struct", str(tag), dict(fields)] if isinstance(struct := self._declared.get(tag), Struct):
                retired = struct.retired.split()
                return struct.build({name: self.value(item) for name, item in fields.items() if name not in retired})
            case ["choice", str(tag), str(member)] if isinstance(choice := self._declared.get(tag), Choice):
                return choice.kind(member)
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
                if kind != "O" and not all(isinstance(cell, str) for cell in cells):
                    raise ValueError("an array of text holds something else")
                if kind == "U":
                    self._reserve(4 * len(cells) * max(map(len, cells), default=0))
                return found.astype(np.dtypes.StringDType() if kind == "T" else kind).reshape(shape)
            case ["factor", *_]:
                return self._column(tree)
            case ["frame", rows, names, columns]:
                import pandas as pd

                index, data = self._index(rows), dict(enumerate(map(self._column, columns)))
                if any(np.shape(column) != (len(index),) for column in data.values()):
                    raise ValueError("a column has the wrong length")
                frame = pd.DataFrame(data, pd.RangeIndex(len(index)))
                frame.index, frame.columns = index, self._index(names)
                return frame
        raise ValueError("an unknown tag")

    def _index(self, tree: Any) -> Any:
        import pandas as pd

        if tree[0] == "range":
            self._reserve(4 * int(tree[1]))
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
        return pd.array(cells, dtype=tree[1]) if _COLUMN_TYPES.fullmatch(tree[1]) else cells
