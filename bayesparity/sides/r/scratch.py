"""A mirror of the user's folders for R to work in, so that what it writes by a relative path leaves them alone.

A file is copied in when the code first mentions it (see effects.R). The mirror of /a/b is ROOT/a/b, so `..` works.
"""

import contextlib
import os
import shutil
from pathlib import Path

from bayesparity.sides.hashing import hash_files, hash_watched, relative_name


class Scratch:
    def __init__(self, root: Path, home: Path, suite_folder: Path) -> None:
        self.root = root.resolve()
        self.hashes: dict[str, str] = {}
        """Of the user's files that have been read, as they were at first."""
        self._home = home.resolve()
        self.home = self.root / self._home.relative_to(os.sep)
        """The mirror of the script's folder."""
        self._suite_folder = suite_folder.resolve()
        self._mentioned: set[Path] = set()
        self._read: set[Path] = set()
        self._copies: dict[Path, int] = {}
        self.start_over()

    def start_over(self) -> None:
        self._kept: dict[Path, bytes | None] = {}
        self._folder = self.home
        self.clear()

    def find(self, name: Path | str) -> Path:
        """The user's own file for a path from the script's folder or, where it is missing there, from the suite's."""
        beside, fallback = (Path(os.path.normpath(folder / name)) for folder in (self._home, self._suite_folder))
        return fallback if not beside.exists() and fallback.exists() else beside

    def record(self, path: Path) -> None:
        if path not in self._read:
            self._read.add(path)
            self.hashes.update(hash_files([path], self._suite_folder))

    def _watch(self, path: Path) -> None:
        """A file that appears later would change the answer too."""
        if any(path.is_relative_to(folder) for folder in (self._home, self._suite_folder)):
            self.hashes.setdefault(relative_name(path, self._suite_folder), hash_watched(path))

    def mention(self, name: str, mode: str) -> bool:
        """Get a path ready to be opened in `mode`, or looked at. Returns whether it is in the mirror."""
        path = Path(os.path.abspath(os.path.expanduser(name)))  # noqa: PTH100, PTH111
        mirrored = path.is_relative_to(self.root)
        # R reports an unreadable or impossible path itself, when it comes to use it.
        with contextlib.suppress(OSError):
            if mode == "listed":
                if path.suffix and path.is_file():
                    self._watch(path.with_name(f"*{path.suffix}"))
            elif mirrored and path not in self._mentioned:
                self._mentioned.add(path)
                self._copy_in(path, mode)
            elif not mirrored and mode.startswith(("w", "a")):
                self._read.add(path)
            elif not mirrored and self._is_users(path, mode):
                self.record(path)
        return mirrored

    def _is_users(self, path: Path, mode: str) -> bool:
        """Packages look at many files, and read some of the system's, that differ from one machine to the next."""
        if any(path.resolve().is_relative_to(folder) for folder in (self._home, self._suite_folder)):
            return True
        return mode not in ("look", "exists") and "/share/" not in str(path)

    def _copy_in(self, path: Path, mode: str) -> None:
        name = Path(os.path.relpath(os.sep / path.relative_to(self.root), self._home))
        own = self.find(name)
        if self.find(name.parent).is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        if own.is_dir():
            path.mkdir(exist_ok=True)
        elif mode == "exists" and not own.exists() and not path.exists():
            self._watch(own)
        elif own.is_file() and not mode.startswith("w") and not path.exists():
            self.record(own)
            shutil.copyfile(own, path)
            shutil.copystat(own, path)
            path.chmod(0o700)
            self._copies[path] = path.stat().st_mtime_ns

    def remember(self) -> None:
        """Make the working directory, and the files written so far, what `clear` goes back to."""
        self._folder = Path.cwd()
        for path in self.root.rglob("*"):
            if path.is_dir() or self._copies.get(path) != path.stat().st_mtime_ns:
                self._kept[path] = None if path.is_dir() else path.read_bytes()

    def clear(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        self._mentioned.clear()
        self._copies.clear()
        for path, content in self._kept.items():
            (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
            if content is not None:
                path.write_bytes(content)
        self._folder.mkdir(parents=True, exist_ok=True)
        os.chdir(self._folder)
