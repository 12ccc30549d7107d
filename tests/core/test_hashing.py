import hashlib

from bayesparity.core import hashing


def test_line_ends_do_not_matter_in_text_but_do_in_binary_files(tmp_path, monkeypatch):
    def hashed(content):
        (tmp_path / "file").write_bytes(content)
        return hashing.hash_file(tmp_path / "file")

    monkeypatch.setattr(hashing, "_CHUNK_BYTES", 4)
    assert hashed(b"abc\r\nd\r\n") == hashlib.sha256(b"abc\nd\n").hexdigest()
    assert hashed(b"\0\r\n") != hashed(b"\0\n")


def test_a_linked_folder_is_named_as_a_real_one_would_be(tmp_path):
    for name in ("suite", "scripts", "data"):
        (tmp_path / name).mkdir()
    (tmp_path / "suite" / "r").symlink_to(tmp_path / "scripts")
    assert hashing.relative_name(tmp_path / "scripts" / "a.R", tmp_path / "suite") == "r/a.R"
    assert hashing.relative_name(tmp_path / "data" / "a.csv", tmp_path / "suite") == "../data/a.csv"
