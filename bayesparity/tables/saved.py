"""A side that is a file of saved draws."""

import dataclasses
import glob
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesparity.core.hashing import hash_files, relative_name
from bayesparity.core.names import loose
from bayesparity.core.side import Answer, Call, Description, Setup, Side
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import InputError, SideError
from bayesparity.results import Note, Source

if TYPE_CHECKING:
    from bayesparity.tables.draws import Draws

_NUMPY_SUFFIXES = (".npy", ".npz")
_NETCDF_SUFFIXES = (".nc", ".nc4", ".netcdf")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".ind", ".out")


def is_saved_draws(path: Path | str) -> bool:
    """By its ending alone, since it may be a pattern. An .rds file needs R, so it is not one of these."""
    name = Path(path).name.lower()
    return name.removesuffix(".gz").endswith(_TEXT_SUFFIXES) or name.endswith((*_NUMPY_SUFFIXES, *_NETCDF_SUFFIXES))


def matching_files(path: Path) -> list[Path]:
    """The file itself or, for a pattern, those that it matches, with chain 10 after chain 9."""
    if path.is_file():
        return [path]
    # Brackets in the name of a folder that exists are not a pattern.
    root = next(parent for parent in path.absolute().parents if parent.is_dir())
    names = glob.glob(str(path.absolute().relative_to(root)), root_dir=root)  # noqa: PTH207
    names.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
    return [root / name for name in names if (root / name).is_file()]


class SavedSide(Side):
    """Answers every call with the same draws. The target's `outputs`, if any, pick the variables."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def run(self, calls: Sequence[Call]) -> Iterator[Answer]:
        return iter([Answer(self._result)] * len(calls))

    def describe(self) -> Description:
        return self._loaded[1]

    def variant(self, **changes: Any) -> Side:
        other = SavedSide(dataclasses.replace(self.setup, **changes))
        if changes.keys().isdisjoint({"target", "label", "derive"}):
            other._loaded = self._loaded
        return other

    def close(self) -> None:
        pass

    @cached_property
    def _result(self) -> Value:
        return self.setup.finished(self._loaded[0])

    @cached_property
    def _loaded(self) -> tuple[Value, Description]:
        target = self.setup.target
        if target.path is None or target.function or target.code:
            raise SideError(f"{self.label} is a file of saved draws, which has no function to call or code to run.")
        shown = relative_name(target.folder / target.path, target.folder)
        if not (paths := matching_files(target.folder / target.path)):
            raise SideError(f"{self.label}'s saved draws were not found: no file matches {shown}.")
        try:
            value, read, remarks = self._read(paths)
        except InputError as error:
            raise SideError(f"{self.label}'s saved draws cannot be used. {error}") from error
        notes = tuple(Note("layout", remark, self.label, shown) for remark in remarks)
        return value, Description(Source(self.label, shown, "saved", hash_files(read, target.folder)), notes=notes)

    def _read(self, paths: list[Path]) -> tuple[Value, list[Path], tuple[str, ...]]:
        from bayesparity.tables import arrays, coda, draws, generated, netcdf  # which import pandas

        read = paths
        if paths[0].suffix.lower() in _NETCDF_SUFFIXES:
            return netcdf.read_netcdf(paths, self._wants if self.setup.target.outputs else None), read, ()
        if paths[0].suffix.lower() in _NUMPY_SUFFIXES:
            files = []
            for path in paths:
                found = arrays.read_arrays(path)
                found = {name: array for name, array in found.items() if self._wants(name)} or found
                if laid_out := arrays.as_draws(found):
                    files.append((path, laid_out))
                elif len(paths) > 1:
                    raise InputError(f"It is not clear which axis of {path} holds the draws. Put them first.")
                else:
                    # The check infers the layout as it does for a function's result, and `draw_axis` can set it.
                    items = tuple(map(Array, found.values()))
                    return items[0] if "" in found else Record(tuple(found), items), read, ()
        elif located := coda.coda_files(paths):
            index, chains = located
            files, read = [(path, coda.read_coda(index, path, self._wants)) for path in chains], [index, *chains]
        else:
            files, read = generated.read_with_generated(paths)
        pooled = draws.equally_long(draws.pool(files))
        return _as_array(pooled), read, pooled.remarks

    def _wants(self, name: str) -> bool:
        """Whether to read a variable. The outputs are picked from among these afterwards."""
        outputs = self.setup.target.outputs
        wanted = {loose(one.partition("[")[0]) for one in (*outputs, *self.setup.derive.inputs)}
        return not outputs or loose(name.partition("[")[0]) in wanted


def _as_array(draws: "Draws") -> Array:
    values, names = np.stack(draws.chains), draws.names
    values.flags.writeable = False
    return Array(values, labels=(None, None, names) if names else (), axes=("chain", "draw", "variable"))
