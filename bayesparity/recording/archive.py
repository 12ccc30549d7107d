"""The bytes of a recording file.

    MAGIC, the format version (2 bytes), the SHA-256 of the content (32 bytes), the content compressed by zlib

The content is one line of JSON followed by every numeric array. Equal trees and equal arrays are stored once. Arrays
of one type lie end to end with their bytes shuffled (all first bytes, then all second bytes), which brings the signs
and exponents of doubles together where they compress.
"""

import hashlib
import json
import math
import re
import zlib
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bayesparity.errors import RecordingError
from bayesparity.recording import format1
from bayesparity.recording.codec import MOST_BYTES, NUMERIC_KINDS, Packed

MAGIC = b"bayesparity recording\0"  # The NUL keeps git from converting line ends.
VERSION = 2
MOST_INDEX_BYTES = 2**26
"""Of the line of JSON."""
_LIMITS = f"{MOST_BYTES >> 20:,} MiB in all, and {MOST_INDEX_BYTES >> 20} MiB of index"
TOO_LARGE = f"it is damaged, or larger than a recording may be ({_LIMITS})"
_ARRAY_TYPE = re.compile(rf"[<|][{NUMERIC_KINDS}]\d\d?(\[\w+\])?")
_STEP = 2**20
_CHECKSUM_START = len(MAGIC) + 2
_CONTENT_START = _CHECKSUM_START + 32


class Writer:
    def __init__(self) -> None:
        self._trees: dict[str, int] = {}
        self._positions: dict[tuple[str, tuple[int, ...], bytes], int] = {}
        self._pools: dict[str, list[NDArray[Any]]] = {}

    def add(self, packed: Packed) -> list[int]:
        """Store a value, and return the reference under which `Reader.get` finds it."""
        reference = [self._trees.setdefault(packed.tree, len(self._trees))]
        for array in packed.arrays:
            key = (array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).digest())
            if key not in self._positions:
                self._positions[key] = len(self._positions)
                self._pools.setdefault(array.dtype.str, []).append(array.ravel(_order(array.shape)))
            reference.append(self._positions[key])
        return reference

    def finish(self, index: Any) -> bytes:
        arrays = [(dtype, shape) for dtype, shape, _ in self._positions]
        head = {"index": index, "trees": list(self._trees), "arrays": arrays}
        digest, compressor, parts = hashlib.sha256(), zlib.compressobj(), []
        for section in self._sections(head):
            digest.update(section)
            parts += [compressor.compress(section), compressor.flush(zlib.Z_BLOCK)]
        return b"".join([MAGIC, VERSION.to_bytes(2), digest.digest(), *parts, compressor.flush()])

    def _sections(self, head: Any) -> Iterable[bytes]:
        line = json.dumps(head, separators=(",", ":")).encode() + b"\n"
        size = len(line) + sum(array.nbytes for arrays in self._pools.values() for array in arrays)
        if len(line) > MOST_INDEX_BYTES or size > MOST_BYTES:
            raise RecordingError(
                f"R's answers take {size >> 20:,} MiB, and a recording may hold {_LIMITS}. "
                "Ask for fewer draws, `examples`, `runs` or `tapes`."
            )
        yield line
        for arrays in self._pools.values():
            pool = np.concatenate(arrays)
            yield from (plane.tobytes() for plane in pool.view(np.uint8).reshape(-1, pool.itemsize).T)


class Reader:
    """Raises RecordingError with the end of a sentence that starts "The recording cannot be used:"."""

    def __init__(self, data: bytes) -> None:
        if data.startswith(b"version https://git-lfs"):
            raise RecordingError("it is a Git LFS pointer, which `git lfs pull` replaces with the file")
        if not data.startswith(MAGIC) or len(data) < _CONTENT_START:
            raise RecordingError("it is damaged, or not a recording")
        if (version := int.from_bytes(data[len(MAGIC) : _CHECKSUM_START])) > VERSION:
            raise RecordingError(
                f"it has format {version}, which needs a newer bayesparity (this one reads up to format {VERSION})"
            )
        self.version = version
        try:
            head, arrays = _decompressed(data)
            self.index, self._trees = head["index"], head["trees"]
            if version == 1:
                self.index, self._trees = format1.migrated(self.index, self._trees)
            elif version != VERSION:
                raise ValueError("no such format")
            self._arrays = _unshuffled(head["arrays"], np.frombuffer(arrays, np.uint8))
        except (zlib.error, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise RecordingError("it is damaged") from error

    def get(self, reference: Sequence[int]) -> Packed:
        return Packed(self._trees[reference[0]], tuple(self._arrays[position] for position in reference[1:]))


def checksum(data: bytes) -> bytes:
    return data[_CHECKSUM_START:_CONTENT_START]


def _decompressed(data: bytes) -> tuple[Any, bytearray]:
    """The line of JSON and the arrays' bytes. The line gives their size, and nothing is inflated beyond that."""
    inflater, content = zlib.decompressobj(), bytearray()
    pieces = (data[start : start + _STEP] for start in range(_CONTENT_START, len(data), _STEP))

    def inflate() -> None:
        piece = inflater.unconsumed_tail or next(pieces, b"")
        if inflater.eof or not ((more := inflater.decompress(piece, _STEP)) or piece):
            raise ValueError("it ends early")
        content.extend(more)

    searched = 0
    while not (end := content.find(b"\n", searched, MOST_INDEX_BYTES) + 1):
        if (searched := len(content)) >= MOST_INDEX_BYTES:
            raise RecordingError(TOO_LARGE)
        inflate()
    head = json.loads(content[:end])
    size = end + sum(_bytes_of(name, shape) for name, shape in head["arrays"])
    if size > MOST_BYTES:
        raise RecordingError(TOO_LARGE)
    while not inflater.eof and len(content) <= size:
        inflate()
    if len(content) != size or hashlib.sha256(content).digest() != checksum(data):
        raise ValueError("wrong size or checksum")
    del content[:end]
    return head, content


def _bytes_of(name: str, shape: Sequence[int]) -> int:
    if not _ARRAY_TYPE.fullmatch(name) or len(shape) > 64 or any(type(n) is not int or n < 0 for n in shape):
        raise ValueError("not an array of numbers")
    # An empty array takes no room, but what is made from its other axes would.
    if math.prod(filter(None, shape)) > MOST_BYTES:
        raise RecordingError(TOO_LARGE)
    return math.prod(shape) * np.dtype(name).itemsize


def _order(shape: Sequence[int]) -> Literal["C", "F"]:
    """Along the draws, where neighbours are alike."""
    return "F" if shape and shape[0] > shape[-1] else "C"


def _unshuffled(described: Sequence[tuple[str, list[int]]], shuffled: NDArray[np.uint8]) -> list[NDArray[Any]]:
    sizes: dict[str, int] = {}
    for name, shape in described:
        sizes[name] = sizes.get(name, 0) + math.prod(shape)
    pools = {}
    for name, size in sizes.items():
        dtype = np.dtype(name)
        planes, shuffled = np.split(shuffled, [size * dtype.itemsize])
        pools[name] = planes.reshape(dtype.itemsize, size).T.ravel().view(dtype)
    arrays = []
    for name, shape in described:
        size = math.prod(shape)
        arrays.append(pools[name][:size].reshape(shape, order=_order(shape)))
        pools[name] = pools[name][size:]
    return arrays
