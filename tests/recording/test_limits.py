"""A file cannot make us inflate or allocate more than the stated limits."""

import hashlib
import json
import sys
import tracemalloc
import zlib

import numpy as np
import pytest

from bayesparity.errors import RecordingError
from bayesparity.recording import archive
from bayesparity.recording.codec import MOST_BYTES, Packed, pack, unpack


def file_of(content, version=archive.VERSION):
    return archive.MAGIC + version.to_bytes(2) + hashlib.sha256(content).digest() + zlib.compress(content, 1)


def line(arrays):
    return json.dumps({"index": {"sides": {}}, "trees": [], "arrays": arrays}).encode() + b"\n"


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("arrays", "surplus"),
    [
        ([], 2**25),
        ([["<f8", [MOST_BYTES // 8 + 1]]], 0),
        ([["<f8", [MOST_BYTES // 16]]], 0),
        ([["<f8", [0, 10**12]]], 0),
        ([["<f8", [-1]], ["<f8", [1]]], 0),
        ([["(1000000000,)f8", []]], 0),
    ],
)
def test_content_that_belies_its_index_is_refused_in_little_memory(arrays, surplus, version):
    data = file_of(line(arrays) + bytes(surplus), version)
    tracemalloc.start()
    try:
        with pytest.raises(RecordingError, match="damaged"):
            archive.Reader(data)
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


def test_an_endless_index_is_refused_with_the_limits():
    with pytest.raises(RecordingError, match="1,024 MiB in all, and 64 MiB of index"):
        archive.Reader(file_of(bytes(archive.MOST_INDEX_BYTES + 1)))


def test_content_of_many_pieces_comes_back():
    values = [np.random.default_rng(1).random(400_000), np.zeros(1_000_000), "x" * 3_000_000]
    writer = archive.Writer()
    reader = archive.Reader(writer.finish(writer.add(pack(values))))
    assert all(map(np.array_equal, unpack(reader.get(reader.index)), values))


def test_what_could_not_be_read_is_not_written(monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    writer = archive.Writer()
    with pytest.raises(RecordingError, match="Ask for fewer"):
        writer.finish(writer.add(pack(np.zeros(200))))


@pytest.mark.parametrize(
    ("tree", "copies"),
    [
        (["list", ["array", 0], ["array", 0]], 1),
        (["list"], 2000),
        (["cells", "U", [20_001], ["x" * 20_000, *[""] * 20_000]], 0),
        (["frame", ["range", 10**12], ["range", 0], []], 0),
    ],
    ids=["one array twice", "many references", "padded text", "rows"],
)
def test_a_short_tree_cannot_ask_for_much(tree, copies):
    with pytest.raises(RecordingError, match="cannot read"):
        unpack(Packed(json.dumps(tree), (np.zeros(2**17),) * copies))


def test_a_column_s_type_imports_nothing():
    def frame(kind):
        return unpack(Packed(json.dumps(["frame", ["range", 1], ["range", 1], [["typed", kind, [1]]]]), ()))

    frame("object")
    before = set(sys.modules)
    assert frame("int64[pyarrow]")[0].dtype == object and set(sys.modules) == before
