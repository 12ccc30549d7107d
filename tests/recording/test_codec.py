import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from bayesparity.errors import RecordingError
from bayesparity.recording.archive import Reader, Writer
from bayesparity.recording.codec import fingerprint, pack, unpack
from bayesparity.results import Note


def stored(value):
    writer = Writer()
    reader = Reader(writer.finish(writer.add(pack(value))))
    return unpack(reader.get(reader.index))


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.complex_numbers()
TREES = st.recursive(
    LEAVES | st.builds(Note, st.just("info"), st.text()),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=10,
)
QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@QUICK
@given(TREES)
def test_plain_values_come_back(value):
    assert repr(stored(value)) == repr(value)


@QUICK
@given(
    st.lists(
        arrays.arrays(
            arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.boolean_dtypes() | arrays.datetime64_dtypes(),
            arrays.array_shapes(min_dims=0, min_side=0, max_side=4),
        ),
        max_size=4,
    )
)
def test_arrays_come_back_bit_for_bit(values):
    for before, after in zip(values, stored(values), strict=True):
        assert (after.shape, after.astype(before.dtype).tobytes()) == (before.shape, before.tobytes())
        assert after.dtype.name == before.dtype.name and after.flags.writeable


@pytest.mark.parametrize(
    "value",
    [
        frozenset({"a", 2, (1, None)}),
        -(10**400),
        "\ud800",
        np.float32(0.1),
        np.True_,
        np.array([["a", "σ²"]]),
        np.array([], dtype=str),
        np.array(["a"], dtype=np.dtypes.StringDType()),
        np.array([None, [1, 2], "x"], dtype=object),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_values_come_back(value):
    back = stored(value)
    assert type(back) is type(value) and np.array_equal(back, value)


FRAME = pd.DataFrame(
    {
        "x": [1.5, np.nan],
        "n": pd.array([1, None], dtype="Int64"),
        "flag": pd.array([True, None], dtype="boolean"),
        "name": ["a", None],
        "level": pd.Categorical(["low", None], ["low", "high"], ordered=True),
        "day": pd.to_datetime(["2014-05-01", None]),
    }
)


@pytest.mark.parametrize(
    "frame",
    [FRAME, FRAME.set_index("name"), FRAME.iloc[:1].set_index(["x", "name"]), FRAME[["x", "x"]], FRAME[["x"]][:0]],
)
def test_data_frames_come_back(frame):
    pd.testing.assert_frame_equal(stored(frame), frame)


@dataclasses.dataclass
class Foreign:
    x: int


@pytest.mark.parametrize("value", [Foreign(1), print, Path("a"), np.ma.array([1.0], mask=[True])])
def test_other_types_are_not_stored(value):
    with pytest.raises(RecordingError, match="cannot be recorded"):
        pack([value])


def test_fingerprints_follow_values_and_not_their_storage():
    matrix = np.arange(6.0).reshape(2, 3)
    assert fingerprint(matrix) == fingerprint(np.asfortranarray(matrix.astype(">f4")))
    assert fingerprint([np.int32(3), np.array([-np.nan])]) == fingerprint([3, np.array([np.nan])])
    assert fingerprint(FRAME) == fingerprint(FRAME.astype({"name": object}))
    different = [
        matrix,
        matrix.T,
        matrix.ravel(),
        np.nextafter(matrix, 9),
        1,
        1.0,
        True,
        "1",
        [1],
        None,
        FRAME,
        FRAME[::-1],
    ]
    assert len(set(map(fingerprint, different))) == len(different)
