import numpy as np
import pytest

from bayesparity.errors import InputError
from bayesparity.tables.json_data import read_json


def test_lists_become_arrays_that_keep_their_type(tmp_path):
    path = tmp_path / "data.json"
    path.write_text(
        '\ufeff{"n": 2, "g": [[1, 2], [3, 4]], "y": [1, null, "-Inf"], "ragged": [[1], [2, 3]], "none": []}'
    )
    found = read_json(path)
    assert found["n"] == 2 and found["g"].dtype.kind == "i" and found["g"][1, 0] == 3
    np.testing.assert_array_equal(found["y"], [1, np.nan, -np.inf])
    assert [one.tolist() for one in found["ragged"]] == [[1], [2, 3]] and found["none"].size == 0


@pytest.mark.parametrize(
    "content",
    [b"", b"[1]", b'{"y": 1, "y": 2}', b'{"y": "\xff"}', b"[" * 10**5, b'{"y": [1' + b"0" * 400 + b"]}"],
    ids=len,
)
def test_a_file_that_is_not_one_object_of_data_is_refused_by_name(tmp_path, content):
    (path := tmp_path / "data.json").write_bytes(content)
    with pytest.raises(InputError, match=r"data\.json"):
        read_json(path)
