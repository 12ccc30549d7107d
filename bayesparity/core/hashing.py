"""Hashes of the files that a side reads. They survive a move of the project and git's line-ending conversion."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

_CHUNK_BYTES = 1 << 20


def hash_file(path: Path) -> str:
    """SHA-256 in hex. In a text file CRLF counts as LF; as in git, a NUL near the start marks a file as binary."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        chunk = file.read(_CHUNK_BYTES)
        binary = b"\0" in chunk[:8000]
        while chunk:
            if chunk.endswith(b"\r"):
                chunk += file.read(1)
            digest.update(chunk if binary else chunk.replace(b"\r\n", b"\n"))
            chunk = file.read(_CHUNK_BYTES)
    return digest.hexdigest()


def relative_name(path: Path, folder: Path) -> str:
    """The way from `folder` to `path`, with forward slashes, and through a link in `folder` where one leads there."""
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    if not path.is_relative_to(folder) and folder.is_dir():
        for link in sorted(filter(Path.is_symlink, folder.iterdir())):
            if path.is_relative_to(target := os.path.realpath(link)):
                return (link.name / path.relative_to(target)).as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()


def hash_files(paths: Iterable[Path], folder: Path) -> dict[str, str]:
    """`Source.hashes` for those of `paths` that are files, given the suite's folder."""
    return dict(sorted((relative_name(path, folder), hash_file(path)) for path in paths if path.is_file()))
