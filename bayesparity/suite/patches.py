"""Edits as the bytes of a file, and as a diff. All else in the file stays as it is, line ends and encoding included."""

import difflib
import io
import json
import os
import tokenize
from collections.abc import Iterable, Mapping
from pathlib import Path

from bayesparity.languages.documents import join_chunks, read_chunks
from bayesparity.results import Edit


def patched(path: Path, content: bytes, edits: Iterable[Edit]) -> bytes | None:
    """None where an edit's old text is not to be found at its place."""
    is_notebook = path.suffix.lower() == ".ipynb"
    encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0] if path.suffix == ".py" else "utf-8"
    text: str | None = content.decode(encoding)
    for edit in sorted(edits, key=lambda edit: (edit.line, edit.column), reverse=True):
        if text is not None:
            text = _in_notebook(path, text, edit) if is_notebook else _in_text(text, edit)
    return None if text is None else text.encode(encoding)


def _in_text(text: str, edit: Edit) -> str | None:
    lines = text.split("\n")
    ending = "\r\n" if lines[edit.line - 1].endswith("\r") else "\n"
    start = sum(len(line) + 1 for line in lines[: edit.line - 1])
    start += len(lines[edit.line - 1].encode()[: edit.column].decode(errors="ignore"))
    old, new = (one.replace("\n", ending) for one in (edit.old, edit.new))
    return text[:start] + new + text[start + len(old) :] if text.startswith(old, start) else None


def _in_notebook(path: Path, text: str, edit: Edit) -> str | None:
    """The line is replaced where it stands in the JSON, provided that it stands there once."""
    code = join_chunks(read_chunks(path, "python"))
    old, new = code.split("\n"), (_in_text(code, edit) or "").split("\n")
    if len(old) != len(new):
        return None
    for before, after in zip(old, new, strict=True):
        quoted = [json.dumps(line, ensure_ascii=text.isascii())[1:-1] for line in (before, after)]
        if before != after and text.count(quoted[0]) != 1:
            return None
        text = text.replace(*quoted) if before != after else text  # type: ignore[arg-type]
    return text


def unified_diff(contents: Mapping[Path, bytes]) -> bytes:
    """From the files as they are to these contents, for `patch -p1` in the working folder."""
    lines: list[bytes] = []
    for path, new in contents.items():
        name = os.fsencode(os.path.relpath(path))
        old_lines, new_lines = (io.BytesIO(content).readlines() for content in (path.read_bytes(), new))
        # The tab tells `patch` where a name with spaces ends.
        before, after = (prefix + name + b"\t" * (b" " in name) for prefix in (b"a/", b"b/"))
        lines += difflib.diff_bytes(difflib.unified_diff, old_lines, new_lines, before, after)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
