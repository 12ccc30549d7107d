"""What code learned from the file system besides the contents of files: which were absent, and what folders held.

Each question has a name from which it can be asked again without R, so that a recording can tell when it is stale.
"""

import contextlib
import hashlib
import re
from collections.abc import Iterable
from glob import iglob
from pathlib import Path

from bayesparity.sides.hashing import hash_file

ABSENT = "absent"
"""In place of the hash of a file that the code looked for and did not find."""

_LISTING = re.compile(r"the listing of (?P<glob>.*?)(?: matching (?P<regex>.*))?", re.DOTALL)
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


def hash_watched(folder: Path, name: str) -> str:
    """The answer now, for the name of a file or of a listing. A name such as data/*.csv is a listing too."""
    path = folder / name
    if listing := _LISTING.fullmatch(name):
        return _hash_names(listed_paths(folder, listing["glob"], listing["regex"] or ""))
    if path.name.startswith("*"):
        return _hash_names(one.name for one in path.parent.glob(path.name))
    return "a folder" if path.is_dir() else hash_file(path) if path.exists() else ABSENT


def listed_paths(folder: Path, glob: str, regex: str = "") -> Iterable[str]:
    for name in iglob(glob, root_dir=folder, recursive=True):  # noqa: PTH207 (Path.glob includes hidden files)
        path = Path(name)
        # As in R, a listing of files through subfolders leaves the folders out.
        is_passed = glob.endswith("**/*") and (folder / path).is_dir()
        if "__pycache__" not in path.parts and not is_passed and re.search(regex, path.name):
            yield path.as_posix()


def _hash_names(names: Iterable[str]) -> str:
    return hashlib.sha256("/".join(sorted(names)).encode(errors="surrogateescape")).hexdigest()
