"""Draws in CODA format, as JAGS and BUGS write it: an index of variables and a file for each chain."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from bayesparity.errors import InputError
from bayesparity.tables.data import read_data
from bayesparity.tables.draws import Draws
from bayesparity.tables.text import naming, open_text

_INDEX_NAME = re.compile(r"(.*?)[-_.]?index\.txt|(.*)\.ind", re.IGNORECASE)
_CHAIN_NAME = re.compile(r"[-_.]?(chain)?[-_]?\d+\.(txt|out)|\.out", re.IGNORECASE)
_INDEX_LINE = re.compile(r'\s*"?(.+?)"?\s+(\d+)\s+(\d+)\s*')


def coda_files(paths: Sequence[Path]) -> tuple[Path, list[Path]] | None:
    """The index and the chain files, given the index or some of the chains. None where they are not CODA."""
    neighbours = sorted(paths[0].parent.iterdir())
    for index in filter(lambda path: _INDEX_NAME.fullmatch(path.name), neighbours):
        named = [path for path in paths if path != index]
        if all(_belongs(path, index) for path in named):
            if not (chains := named or [path for path in neighbours if _belongs(path, index)]):
                raise InputError(f"{index} is a CODA index, but no chain file such as CODAchain1.txt is beside it.")
            return index, chains
    if re.fullmatch(r"coda(chain)?\d+\.txt|.*\.out", paths[0].name, re.IGNORECASE):
        raise InputError(f"{paths[0]} is a CODA chain, but no index such as CODAindex.txt is beside it.")
    return None


def _belongs(chain: Path, index: Path) -> bool:
    match = _INDEX_NAME.fullmatch(index.name)
    stem = (match[1] or match[2] or "").lower() if match else ""
    return chain.name.lower().startswith(stem) and bool(_CHAIN_NAME.fullmatch(chain.name[len(stem) :]))


def read_coda(index: Path, chain: Path, wanted: Callable[[str], bool]) -> Draws:
    spans = _read_index(index)
    frame = read_data(chain, header_required=False)
    expected = max(span.stop for span in spans.values())
    if frame.shape != (expected, 2) or any(dtype.kind not in "if" for dtype in frame.dtypes):
        raise InputError(
            f"{chain} has {len(frame):,} rows of {frame.shape[1]} columns, "
            f"but {index.name} describes {expected:,} rows, each of an iteration and a value."
        )
    iterations, values = frame.to_numpy(np.float64).T
    names = [name for name in spans if wanted(name)] or list(spans)
    for name in names:
        if not np.array_equal(iterations[spans[name]], iterations[spans[names[0]]]):
            raise InputError(
                f"In {chain}, {names[0]} and {name} were monitored over different iterations. "
                "Name variables that were monitored together in `outputs`."
            )
    return Draws([np.column_stack([values[spans[name]] for name in names])], tuple(names))


def _read_index(path: Path) -> dict[str, slice]:
    spans = {}
    with naming(path), open_text(path) as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            match = _INDEX_LINE.fullmatch(line)
            if not match or not 0 < int(match[2]) <= int(match[3]) or match[1] in spans:
                raise InputError(f"line {number}: expected a new variable's name with its first and last row.")
            spans[match[1]] = slice(int(match[2]) - 1, int(match[3]))
        if not spans:
            raise InputError("the file is empty.")
    return spans
