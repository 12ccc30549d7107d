"""Stan's generated quantities, which a file of their own holds row for row with the draws of an earlier fit."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bayesparity.errors import InputError
from bayesparity.tables.draws import GENERATED, Draws, read_draws, start_of

_FITTED = re.compile(r"^#\s*fitted_params\s*=\s*(.+?)\s*$", re.MULTILINE)


def read_with_generated(paths: Sequence[Path]) -> tuple[list[tuple[Path, Draws]], list[Path]]:
    """The draws in each file, and all the files that were read.

    Generated quantities join the columns of their fit where that is among `paths`, and never include its warm-up.
    """
    files = {path: read_draws(path) for path in paths}
    read = list(paths)
    for path in paths:
        start = start_of(path)
        if not (GENERATED.search(start) and (written := _FITTED.search(start))):
            continue
        name = re.split(r"[/\\]", written[1])[-1]
        beside = [path.with_name(one) for one in (name, f"{name}.gz") if name]
        fit = next((one for one in (*paths, *beside) if one.name in (name, f"{name}.gz") and one.is_file()), None)
        if fit is None or fit == path:
            remark = f"{name} is not beside the generated quantities, so any warm-up among them was not left out."
            files[path] = Draws(files[path].chains, files[path].names, (*files[path].remarks, remark))
            continue
        fitted = files.get(fit) or read_draws(fit)
        generated = _after_warm_up(files[path], fitted, path, fit)
        if fit in files:
            files[fit] = _joined(fitted, generated)
            del files[path]
        else:
            files[path] = generated
            read.append(fit)
    return list(files.items()), read


def _after_warm_up(generated: Draws, fitted: Draws, path: Path, fit: Path) -> Draws:
    rows, kept = (sum(map(len, draws.chains)) for draws in (generated, fitted))
    if rows not in (kept, kept + fitted.warm_up) or len(generated.chains) > 1 or len(fitted.chains) > 1:
        raise InputError(f"{path} has {rows:,} rows, but {fit.name}, which it was made from, has {kept:,} draws.")
    remarks = [f"Left out {rows - kept:,} rows of generated quantities that are warm-up."] * (rows > kept)
    return Draws([generated.chains[0][rows - kept :]], generated.names, (*generated.remarks, *remarks))


def _joined(fitted: Draws, generated: Draws) -> Draws:
    """A quantity that both have is the newer one."""
    old = [j for j, name in enumerate(fitted.names or ()) if name not in (generated.names or ())]
    names = (*((fitted.names or ())[j] for j in old), *(generated.names or ()))
    values = np.column_stack([fitted.chains[0][:, old], generated.chains[0]])
    remarks = (*fitted.remarks, *generated.remarks, "Joined the generated quantities to the draws of their fit.")
    return Draws([values], names, remarks, fitted.warm_up)
