"""What code learned from the file system besides the contents of files: which were absent, and what folders held.

Each question has a name from which it can be asked again without R, so that a recording can tell when it is stale.
"""

import contextlib
import fnmatch
import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from glob import iglob
from pathlib import Path

from bayesparity.core.hashing import hash_file

ABSENT = "absent"
"""In place of the hash of a file that the code looked for and did not find."""
FOLDER = "a folder"

_LISTING = re.compile(
    r"the listing of (?P<glob>.*?)(?: matching (?P<regex>.*?))?(?: without (?P<own>\[.*\]))?", re.DOTALL
)
_MOST_FILES, _MOST_BYTES = 500, 20 * 2**20
_POSIX_CLASSES = {
    "digit": "0-9",
    "alpha": "a-zA-Z",
    "alnum": "a-zA-Z0-9",
    "lower": "a-z",
    "upper": "A-Z",
    "space": r"\s",
}


def listing_name(glob: str, regex: str = "") -> str:
    """For the paths that fit a glob from the suite's folder, and whose last part fits one of R's regular expressions.

    A glob that ends in a slash is for folders.
    """
    for name, members in _POSIX_CLASSES.items():
        regex = regex.replace(f"[:{name}:]", members)
    with contextlib.suppress(re.error):
        # What Python would read otherwise than R is left out, so that more is watched rather than less.
        if regex and not re.search(r"\[:|\\[<>]", regex) and re.compile(regex):
            return f"the listing of {glob} matching {regex}"
    return f"the listing of {glob}"


def without_own(name: str, made: Iterable[str]) -> str:
    """A listing's name, leaving out those files that the code makes itself."""
    listing = _LISTING.fullmatch(name)
    assert listing is not None
    glob, regex = listing["glob"].rstrip("/").replace("**/", ""), listing["regex"] or ""
    own = sorted(path for path in made if fnmatch.fnmatchcase(path, glob) and re.search(regex, Path(path).name))
    return f"{name} without {json.dumps(own)}" if own else name


def small_tree(top: Path) -> list[Path] | None:
    """The folders and files of a project, unless it is too large to copy for every run."""
    found: list[Path] = []
    size = 0
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name[0] != "." and not name.endswith(("__pycache__", ".recording"))]
        for path in (Path(folder, name) for name in (*folders, *files)):
            found.append(path)
            size += path.stat().st_size if path.is_file() else 0
            if len(found) > _MOST_FILES or size > _MOST_BYTES:
                return None
    return found


def hash_watched(folder: Path, name: str) -> str:
    """The answer now, for the name of a file or of a listing. A name such as data/*.csv is a listing too."""
    path = folder / name
    if listing := _LISTING.fullmatch(name):
        found = set(listed_paths(folder, listing["glob"], listing["regex"] or ""))
        return _hash_names(found.difference(json.loads(listing["own"] or "[]")))
    if path.name.startswith("*"):
        return _hash_names(one.name for one in path.parent.glob(path.name))
    return FOLDER if path.is_dir() else hash_file(path) if path.exists() else ABSENT


def is_unchanged(folder: Path, hashes: Mapping[str, str]) -> bool:
    with contextlib.suppress(OSError):
        return all(hash_watched(folder, name) == digest for name, digest in hashes.items())
    return False


def listed_paths(folder: Path, glob: str, regex: str = "") -> Iterable[str]:
    for name in iglob(glob, root_dir=folder, recursive=True):  # noqa: PTH207 (Path.glob includes hidden files)
        path = Path(name)
        # As in R, a listing of files through subfolders leaves the folders out.
        is_passed = glob.endswith("**/*") and (folder / path).is_dir()
        if "__pycache__" not in path.parts and not is_passed and re.search(regex, path.name):
            yield path.as_posix()


def _hash_names(names: Iterable[str]) -> str:
    return hashlib.sha256("/".join(sorted(names)).encode(errors="surrogateescape")).hexdigest()
