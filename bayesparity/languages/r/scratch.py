"""A mirror of the user's folders for R to work in, so that what it writes by a relative path leaves them alone.

A file is copied in when the code first mentions it (see files.R). The mirror of /a/b is ROOT/a/b, so `..` works.
"""

import contextlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from bayesparity.languages.r.reads import Reads
from bayesparity.workers.watching import small_tree

_QUESTIONS = ("exists", "folder")
_LOOKS = ("look", "tidy", "remove", "command", *_QUESTIONS)


def _may_read(mode: str) -> bool:
    return mode == "command" or (mode not in _LOOKS and (mode[:1] in ("r", "") or "+" in mode))


@dataclass
class _Copy:
    own: Path
    modified: int
    """Its time as copied. That of its last access starts at 0, and so shows a read by compiled code or a command."""
    appended: bool = False


class Scratch:
    def __init__(self, root: Path, home: Path, suite_folder: Path) -> None:
        self.root = root.resolve()
        self._home = home.resolve()
        self.home = self._mirror_of(self._home)
        """The mirror of the script's folder."""
        self._suite_folder = suite_folder.resolve()
        journal = root.with_name("reads")
        self.reads = Reads(journal, self._home, self._suite_folder)
        self._loaded_at = journal.stat().st_mtime_ns
        self._mentioned: set[Path] = set()
        self._removed: set[Path] = set()
        self._copies: dict[Path, _Copy] = {}
        self._filled: bool | None = None
        """What `fill` found, once it has been tried in this run."""
        self.start_over()

    def start_over(self) -> None:
        self._kept: dict[Path, bytes | None] = {}
        self._kept_removed: set[Path] = set()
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

    def _mirror_of(self, own: Path) -> Path:
        return self.root / own.relative_to(os.sep)

    def _from_home(self, mirrored: Path) -> Path:
        return Path(os.path.relpath(os.sep / mirrored.relative_to(self.root), self._home))

    def _candidates(self, name: Path | str) -> list[Path]:
        return [Path(os.path.normpath(folder / name)) for folder in (self._home, self._suite_folder)]

    def listed(self, name: str, tail: str, regex: str) -> None:
        """Note a listing of the user's own folder. With no `tail`, the name is a glob itself."""
        parts = Path(os.path.normpath(name)).parts
        fixed = len(parts) if tail else next((at for at, part in enumerate(parts) if set(part) & set("*?[")), -1)
        with contextlib.suppress(OSError):
            if not self.is_removed(str(self._mirror_of(folder := Path(*parts[:fixed])))):
                self.reads.listed(folder, tail or "/".join(parts[fixed:]), regex)

    def mention(self, name: str, mode: str) -> bool:
        """Get a path ready to be opened in `mode`, or for one of _LOOKS. Returns whether it is in the mirror.

        "tidy" asks whether a path exists only in order to make or remove it.
        """
        path = Path(os.path.abspath(os.path.expanduser(name)))  # noqa: PTH100, PTH111
        mirrored = path.is_relative_to(self.root)
        # R reports an unreadable or impossible path itself, when it comes to use it.
        with contextlib.suppress(OSError):
            if mirrored:
                self._use(path, mode)
            elif mode.startswith(("w", "a")):
                self.reads.made(path, in_mirror=False)
            elif path.is_file() and self._is_users(path, mode):
                self.reads.read(path)
            if (
                not mode.startswith(("w", "a"))
                and mode not in ("look", "remove", "command")
                and not self.is_removed(str(path))
            ):
                self._note_answer(path, self._candidates(self._from_home(path)) if mirrored else [path], mode)
        return mirrored

    def is_new(self, name: str) -> bool:
        """Whether a file has been written since this side was loaded, as compiled code does unseen."""
        with contextlib.suppress(OSError):
            return (path := Path(name).expanduser()).is_file() and path.stat().st_mtime_ns > self._loaded_at
        return False

    def is_removed(self, name: str) -> bool:
        path = Path(os.path.abspath(name))  # noqa: PTH100
        return bool(self._removed) and not self._removed.isdisjoint((path, *path.parents))

    def fill(self) -> bool:
        """Copy in the whole project, for a command that may open any of it. False where it is too large."""
        if self._filled is None:
            paths = small_tree(self._suite_folder if self._home.is_relative_to(self._suite_folder) else self._home)
            for own in paths or ():
                with contextlib.suppress(OSError):
                    self._copy_in(self._mirror_of(own))
            self._filled = paths is not None
        return self._filled

    def _use(self, path: Path, mode: str) -> None:
        self._mentioned.add(path)
        if mode.startswith("w"):
            self._settle(path)
            self._copies.pop(path, None)
        self._copy_in(path, parent_only=mode.startswith("w"))
        if copy := self._copies.get(path):
            is_own = copy.appended or path.stat().st_mtime_ns == copy.modified
            if is_own and _may_read(mode):
                self.reads.read(copy.own)
            elif is_own and mode.startswith("a"):
                copy.appended = True
            elif is_own:
                self._settle(path)
                self.reads.read(copy.own, tentative=True)
        if mode == "remove":
            self._removed.add(path)
            self._note_made(path)

    def _note_answer(self, path: Path, candidates: list[Path], mode: str) -> None:
        """Where the code's path holds nothing, or a folder of the user's."""
        for own in candidates:
            if not path.exists() and not own.exists():
                # A connection with no mode may yet be written to, and a folder is often asked about only to make it.
                self.reads.missed(own, tentative=mode in ("", "folder", "tidy"))
            elif mode in _QUESTIONS and own.is_dir():
                return self.reads.found_folder(own)
        return None

    def _is_users(self, path: Path, mode: str) -> bool:
        """Packages look at many files, and read some of the system's, that differ from one machine to the next."""
        return self.reads.is_near(path.resolve()) or (mode not in _LOOKS and "/share/" not in str(path))

    def _copy_in(self, path: Path, parent_only: bool = False) -> None:
        if path in self._copies or path.exists() or self.is_removed(str(path)):
            return
        name = self._from_home(path)
        if self.find(name.parent).is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        if parent_only:
            return
        if (own := self.find(name)).is_dir():
            path.mkdir(exist_ok=True)
        elif own.is_file():
            # Whole or not at all, since the processes that `mclapply` forks may want it at the same time.
            copy = Path(shutil.copyfile(own, self.root.with_name(f"copy-{os.getpid()}")))
            copy.chmod(0o700)
            os.utime(copy, ns=(0, own.stat().st_mtime_ns))
            copy.replace(path)
            self._copies[path] = _Copy(own, path.stat().st_mtime_ns)

    def _is_untouched(self, path: Path) -> bool:
        return path in self._copies and path.is_file() and path.stat().st_mtime_ns == self._copies[path].modified

    def _settle(self, path: Path) -> None:
        """Note what has become of a path since it was mentioned."""
        if self._is_untouched(path):
            if path.stat().st_atime_ns:
                self.reads.read(self._copies[path].own)
        elif path.exists() and not (path.is_dir() and self.find(self._from_home(path)).is_dir()):
            self._note_made(path)

    def _note_made(self, path: Path) -> None:
        for own in self._candidates(self._from_home(path)):
            self.reads.made(own, in_mirror=True)

    def _settle_all(self) -> None:
        for path in self._mentioned | self._copies.keys():
            with contextlib.suppress(OSError):
                self._settle(path)

    def hashes(self) -> dict[str, str]:
        self._settle_all()
        return self.reads.hashes()

    def remember(self) -> None:
        """Make the working directory, and the files written so far, what `clear` goes back to."""
        self._folder, self._kept_removed = Path.cwd(), set(self._removed)
        for path in self.root.rglob("*"):
            if not self._is_untouched(path):
                self._kept[path] = None if path.is_dir() else path.read_bytes()

    def clear(self) -> None:
        self._settle_all()
        shutil.rmtree(self.root, ignore_errors=True)
        self._mentioned, self._copies, self._removed = set(), {}, set(self._kept_removed)
        self._filled = None
        for path, content in self._kept.items():
            (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
            if content is not None:
                path.write_bytes(content)
        self._folder.mkdir(parents=True, exist_ok=True)
        os.chdir(self._folder)
