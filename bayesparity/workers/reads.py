"""All that a side's code has learned from the user's folders, by name from the suite's folder."""

import glob
import json
from pathlib import Path

from bayesparity.core.hashing import hash_file, relative_name
from bayesparity.workers.watching import ABSENT, FOLDER, hash_watched, listed_paths, listing_name, without_own

# What the code makes itself is no input. But a cache that it would have read had it been there still is one.
_VOIDED_BY = {"missed": ("made",), "tentative": ("made", "mirrored"), "folder": ("made inside",)}


class Reads:
    """Kept in a journal file, because forked processes read files too."""

    def __init__(self, journal: Path, home: Path, suite_folder: Path) -> None:
        self._journal, self._home, self._suite_folder = journal, home, suite_folder
        self._seen: set[tuple[str, Path | str]] = set()
        journal.touch()

    def hashes(self) -> dict[str, str]:
        """As things were at first."""
        entries = [json.loads(line) for line in self._journal.read_bytes().splitlines()]
        done = {(kind, name) for kind, name, _ in entries}
        made = {name for kind, name in done if kind in ("made", "mirrored")}
        done |= {("made inside", parent.as_posix()) for name in made for parent in (Path(name), *Path(name).parents)}
        first: dict[str, str] = {}
        for kind, name in done:
            if kind == "listed":
                narrowed = without_own(name, made)
                first[narrowed] = hash_watched(self._suite_folder, narrowed)
        for kind, name, digest in entries:
            if digest and not any((other, name) in done for other in _VOIDED_BY.get(kind, ())):
                first.setdefault(name, digest)
        return dict(sorted(first.items()))

    def is_near(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in (self._home, self._suite_folder))

    def read(self, path: Path, tentative: bool = False) -> None:
        """A file that was only looked at may have been read by compiled code, or be about to be overwritten."""
        kind = "tentative" if tentative else "read"
        if self._seen.isdisjoint([("made", path), ("read", path), (kind, path)]) and path.is_file():
            self._add(kind, path, hash_file(path))

    def found_folder(self, path: Path) -> None:
        if self.is_near(path) and not self._suite_folder.is_relative_to(path) and not self._name(path).startswith("."):
            self._add("folder", path, FOLDER)

    def missed(self, path: Path, tentative: bool = False) -> None:
        """A file that appears later would change the answer too."""
        is_on_a_drive = any(part[1:2] == ":" for part in path.parts)  # As in the `setwd` of a script from Windows.
        if self.is_near(path) and not is_on_a_drive:
            self._add("tentative" if tentative else "missed", path, ABSENT)

    def made(self, path: Path, in_mirror: bool) -> None:
        self._add("mirrored" if in_mirror else "made", path)

    def listed(self, folder: Path, tail: str, regex: str) -> None:
        """`tail` is a glob from the folder."""
        if not self.is_near(folder):
            return
        if self._suite_folder.is_relative_to(folder) and not regex and not tail.strip("*/"):
            # Reports and recordings come and go here, so only the kinds of file that were found are watched.
            files = [folder / name for name in listed_paths(folder, tail) if not name.endswith(".bprec")]
            kinds = {(path.parent, f"*{glob.escape(path.suffix)}") for path in files if path.suffix and path.is_file()}
        else:
            kinds = {(folder, tail)}
        for start, rest in kinds:
            self._add("listed", listing_name(f"{glob.escape(self._name(start))}/{rest}".removeprefix("./"), regex))

    def _name(self, path: Path) -> str:
        """Through the links that the code went through, since one may later point elsewhere."""
        if path.is_relative_to(self._suite_folder):
            return path.relative_to(self._suite_folder).as_posix()
        return relative_name(path, self._suite_folder)

    def _add(self, kind: str, subject: Path | str, digest: str = "") -> None:
        if (kind, subject) not in self._seen:
            self._seen.add((kind, subject))
            name = self._name(subject) if isinstance(subject, Path) else subject
            with self._journal.open("ab", buffering=0) as journal:
                journal.write(json.dumps([kind, name, digest]).encode() + b"\n")
