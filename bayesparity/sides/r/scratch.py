"""A mirror of the user's folders for R to work in, so that what it writes by a relative path leaves them alone.

A file is copied in when the code first mentions it (see effects.R). The mirror of /a/b is ROOT/a/b, so `..` works.
"""

import contextlib
import os
import shutil
from pathlib import Path

from bayesparity.sides.r.reads import Reads

_LOOKS = ("look", "exists", "folder")


class Scratch:
    def __init__(self, root: Path, home: Path, suite_folder: Path) -> None:
        self.root = root.resolve()
        self._home = home.resolve()
        self.home = self.root / self._home.relative_to(os.sep)
        """The mirror of the script's folder."""
        self._suite_folder = suite_folder.resolve()
        self._mentioned: set[Path] = set()
        self.reads = Reads(root.with_name("reads"), self._home, self._suite_folder)
        self._copies: dict[Path, int] = {}
        self.start_over()

    def start_over(self) -> None:
        self._kept: dict[Path, bytes | None] = {}
        self._folder = self.home
        self.clear()

    def find(self, name: Path | str) -> Path:
        """The user's own file for a path from the script's folder or, where it is missing there, from the suite's."""
        beside, fallback = self._candidates(name)
        if beside.exists() or not fallback.exists():
            return beside
        if fallback.is_file():
            self.reads.missed(beside)
        return fallback

    def _from_home(self, mirrored: Path) -> Path:
        return Path(os.path.relpath(os.sep / mirrored.relative_to(self.root), self._home))

    def _candidates(self, name: Path | str) -> list[Path]:
        return [Path(os.path.normpath(folder / name)) for folder in (self._home, self._suite_folder)]

    def listed(self, name: str, tail: str, regex: str) -> None:
        """Note a listing of the user's own folder. With no `tail`, the name is a glob itself."""
        parts = Path(os.path.normpath(name)).parts
        fixed = len(parts) if tail else next((at for at, part in enumerate(parts) if set(part) & set("*?[")), -1)
        with contextlib.suppress(OSError):
            self.reads.listed(Path(*parts[:fixed]), tail or "/".join(parts[fixed:]), regex)

    def mention(self, name: str, mode: str) -> bool:
        """Get a path ready to be opened in `mode`, or looked at. Returns whether it is in the mirror."""
        path = Path(os.path.abspath(os.path.expanduser(name)))  # noqa: PTH100, PTH111
        mirrored = path.is_relative_to(self.root)
        from_home = self._from_home(path) if mirrored else path
        # R reports an unreadable or impossible path itself, when it comes to use it.
        with contextlib.suppress(OSError):
            if mirrored and path not in self._mentioned:
                self._mentioned.add(path)
                self._copy_in(path, from_home, mode)
            if mode.startswith(("w", "a")):
                if not mirrored:
                    self.reads.made(path, in_mirror=False)
            elif not path.exists() and mode != "look":
                # A connection with no mode may yet be written to, and a folder is often asked about only to make it.
                for own in self._candidates(from_home):
                    if not own.exists():
                        self.reads.missed(own, tentative=mode in ("", "folder"))
            elif not mirrored and self._is_users(path, mode):
                self.reads.read(path)
        return mirrored

    def _is_users(self, path: Path, mode: str) -> bool:
        """Packages look at many files, and read some of the system's, that differ from one machine to the next."""
        return self.reads.is_near(path.resolve()) or (mode not in _LOOKS and "/share/" not in str(path))

    def _copy_in(self, path: Path, name: Path, mode: str) -> None:
        if self.find(name.parent).is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        if mode.startswith("w") or path.exists():
            return
        if (own := self.find(name)).is_dir():
            path.mkdir(exist_ok=True)
        elif own.is_file():
            self.reads.read(own)
            # Whole or not at all, since the processes that `mclapply` forks may want it at the same time.
            copy = Path(shutil.copy2(own, self.root.with_name(f"copy-{os.getpid()}")))
            copy.chmod(0o700)
            copy.replace(path)
            self._copies[path] = path.stat().st_mtime_ns

    def remember(self) -> None:
        """Make the working directory, and the files written so far, what `clear` goes back to."""
        self._folder = Path.cwd()
        for path in self.root.rglob("*"):
            if path.is_dir() or self._copies.get(path) != path.stat().st_mtime_ns:
                self._kept[path] = None if path.is_dir() else path.read_bytes()

    def hashes(self) -> dict[str, str]:
        self._settle()
        return self.reads.hashes()

    def _settle(self) -> None:
        """Note what the code has made under names that it only mentioned."""
        for path in self._mentioned - self._copies.keys():
            if os.path.lexists(path):
                for own in self._candidates(self._from_home(path)):
                    self.reads.made(own, in_mirror=True)

    def clear(self) -> None:
        self._settle()
        shutil.rmtree(self.root, ignore_errors=True)
        self._mentioned.clear()
        self._copies.clear()
        for path, content in self._kept.items():
            (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
            if content is not None:
                path.write_bytes(content)
        self._folder.mkdir(parents=True, exist_ok=True)
        os.chdir(self._folder)
