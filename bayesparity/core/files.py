"""Writing files so that nothing is lost."""

import os
import secrets
from pathlib import Path

from bayesparity.errors import InputError


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader sees the old file or the whole new one. The caller makes sure that the old one is ours to replace."""
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(content.encode(errors="replace") if isinstance(content, str) else content)
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
