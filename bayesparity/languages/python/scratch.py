"""A working folder that reads like the user's and takes the writes. A convenience, not a sandbox.

The scratch folder mirrors the file system by symbolic links, so that every library finds the user's files by their
relative paths. An audit hook sees each write coming, and first turns the links on its way into copies.
"""

import contextlib
import os
import re
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Protocol

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_LEVELS_ABOVE = 3
_MOST_LINKS_ABOVE = 300
_COMPILED_WRITERS = (".nc", ".h5", ".hdf5", ".db", ".sqlite", ".sqlite3", ".parquet", ".feather")
"""Files that libraries write from C, where no hook sees it."""
_CHANGED_PATHS = {
    "os.mkdir": (0,), "os.remove": (0,), "os.rmdir": (0,), "os.rename": (0, 1), "os.truncate": (0,), "os.chmod": (0,),
    "os.utime": (0,), "os.link": (1,), "os.symlink": (1,), "shutil.rmtree": (0,), "sqlite3.connect": (0,),
}  # fmt: skip
_EVENTS = frozenset({"open", "os.scandir", *_CHANGED_PATHS})
_ELSEWHERE = re.compile(r"[/~\\]|[A-Za-z]:")


class Observer(Protocol):
    def read(self, path: Path, relative: bool) -> None: ...

    def wrote(self, name: str) -> None: ...

    def suppressed(self) -> None: ...


class Scratch:
    def __init__(self, root: Path, home: Path, observer: Observer) -> None:
        self.root = root.resolve()
        self._saved = self.root.with_name(f"{self.root.name}.loaded")
        self._prefix = str(self.root) + os.sep
        self._observer = observer
        self._filled: set[Path] = set()
        self._copies: dict[Path, Path] = {}
        self._dirty = False
        self._lock = threading.RLock()
        self._busy = 0
        """The thread whose file operations are, for now, our own."""
        self._loaded: tuple[set[Path], dict[Path, Path], str] | None = None
        self._chdir, self._realpath = os.chdir, os.path.realpath
        self.home = self.twin(home.resolve())
        self._enter(self.home)
        os.chdir, os.path.realpath = self._change_folder, self._resolve  # type: ignore[assignment]
        sys.addaudithook(self._audit)

    def twin(self, path: Path) -> Path:
        return self.root / path.relative_to(path.anchor)

    def fall_back_on(self, folder: Path) -> None:
        """Let the names that the working folder lacks be found in another."""
        self._link_entries(folder.resolve(), self.home)

    def own(self, path: Path) -> Path:
        """A copy of one of the user's files, in its place in the mirror."""
        with self._unwatched():
            self._detach(twin := self.twin(path))
        return twin

    def expect(self, texts: Iterable[str]) -> None:
        """Detach the paths named in the code that may be written without Python's knowledge."""
        for text in texts:
            if text.endswith(_COMPILED_WRITERS) and "\0" not in text and (path := self._inside(text)):
                with contextlib.suppress(OSError), self._unwatched():
                    self._detach(path)

    def remember(self) -> None:
        """Make the present state the one that `reset` restores."""
        self._loaded, self._dirty = (set(self._filled), dict(self._copies), str(Path.cwd())), False

    def reset(self) -> None:
        """Undo the last call's writes, so that no run depends on which came before it."""
        assert self._loaded is not None
        filled, copies, folder = self._loaded
        if self._dirty:
            with self._unwatched():
                shutil.rmtree(self.root)
                shutil.copytree(self._saved, self.root, symlinks=True)
            self._filled, self._copies, self._dirty = set(filled), dict(copies), False
        self._chdir(folder)

    @contextlib.contextmanager
    def _unwatched(self) -> Iterator[None]:
        with self._lock:
            before, self._busy = self._busy, threading.get_ident()
            try:
                yield
            finally:
                self._busy = before

    def _soil(self) -> None:
        if self._loaded is not None and not self._saved.exists():
            shutil.copytree(self.root, self._saved, symlinks=True)
        self._dirty = True

    def _inside(self, path: Any) -> Path | None:
        if not isinstance(path, str | bytes | os.PathLike):
            return None
        absolute = os.path.abspath(os.fsdecode(path))  # noqa: PTH100
        return Path(absolute) if absolute.startswith(self._prefix) else None

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or self._busy == threading.get_ident():
            return
        with self._unwatched():
            if event == "os.scandir":
                self._listing(arguments[0] or ".")
            elif event == "open" and not arguments[2] & _WRITING:
                self._reading(arguments[0])
            elif event not in ("os.remove", "os.rmdir") or arguments[1] == -1:
                for position in _CHANGED_PATHS.get(event, (0,)):
                    self._writing(arguments[position], event)

    def _listing(self, name: Any) -> None:
        """os.walk and rglob do not follow links, so the folders that they are about to meet are made real."""
        if (path := self._inside(name)) and path.is_dir():
            self._detach(path)
            for folder in _folders_in(path):
                self._fill(folder)

    def _reading(self, name: Any) -> None:
        if path := self._inside(name):
            if not os.path.lexists(path):
                self._fill_above(path)
            real = self._copies.get(path) or Path(self._realpath(path))
            if not real.is_relative_to(self.root):
                self._observer.read(real, relative=True)
        elif isinstance(name, str | os.PathLike):
            self._observer.read(Path(name), relative=False)

    def _writing(self, name: Any, event: str) -> None:
        if (path := self._inside(name)) is None:
            return
        self._soil()
        if event == "os.remove":
            self._fill_above(path)
        else:
            self._detach(path, whole=event == "shutil.rmtree")
        if event == "open":
            self._observer.wrote(os.path.relpath(path, self.home))

    def _detach(self, path: Path, whole: bool = False) -> None:
        """Leave no link at `path` or above it, nor, with `whole`, below it."""
        self._fill_above(path)
        if path.is_symlink() and path.is_file():
            real = self._copies[path] = Path(self._realpath(path))
            path.unlink()
            shutil.copy2(real, path)
        elif path.is_dir():
            self._fill(path)
            for folder in _folders_in(path) if whole else ():
                self._detach(folder, whole)

    def _fill_above(self, path: Path) -> None:
        """Make every folder on the way to `path` real."""
        for folder in reversed(path.parents[: -len(self.root.parents) - 1]):
            if folder.is_symlink():
                self._fill(folder)
            elif not folder.exists():
                self._fill(folder.parent)
                self._fill(folder)
        if path != self.root:
            self._fill(path.parent)

    def _fill(self, folder: Path) -> None:
        """Make a folder of the mirror real, with a link to each entry of the folder that it stands for."""
        if folder in self._filled:
            return
        source = Path(os.sep) / folder.relative_to(self.root)
        if folder.is_symlink() and folder.is_dir():
            source = folder.readlink()
            folder.unlink()
            folder.mkdir()
        if folder.is_dir():
            self._filled.add(folder)
            self._link_entries(source, folder)

    def _link_entries(self, source: Path, folder: Path) -> None:
        with contextlib.suppress(OSError), os.scandir(source) as entries:
            for entry in entries:
                with contextlib.suppress(FileExistsError):
                    os.symlink(entry.path, f"{folder}/{entry.name}")  # noqa: PTH211

    def _enter(self, folder: Path) -> None:
        if not self._filled:
            folder.mkdir(parents=True, exist_ok=True)
        self._fill_above(folder / "file")
        # Opening "../data.csv" fills the folder above on demand, but asking whether it exists is not audited.
        for above in folder.parents[:_LEVELS_ABOVE]:
            with contextlib.suppress(OSError, ValueError):
                if len(os.listdir(os.sep / above.relative_to(self.root))) <= _MOST_LINKS_ABOVE:  # noqa: PTH208
                    self._fill(above)
        self._chdir(folder)

    def _change_folder(self, path: Any) -> None:
        if isinstance(path, int):
            return self._chdir(path)
        with self._unwatched():
            folder = self._inside(path) or self.twin(Path(os.fsdecode(path)).resolve())
            self._fill_above(folder)
            if folder.is_dir():
                return self._enter(folder)
        if not _ELSEWHERE.match(os.fsdecode(path)):
            return self._chdir(path)
        return self._observer.suppressed()

    def _resolve(self, path: Any, **options: Any) -> Any:
        """Following a link out of the mirror would send a write to the user's own file."""
        real = self._realpath(path, **options)
        inside = None if self._busy == threading.get_ident() or not isinstance(real, str) else self._inside(path)
        return str(inside) if inside else real


def _folders_in(folder: Path) -> list[Path]:
    """Without the user's own links, which may lead in a circle."""
    entries = [folder / name for name in os.listdir(folder)]  # noqa: PTH208
    return [entry for entry in entries if entry.is_dir() and not (entry.is_symlink() and entry.readlink().is_symlink())]
