"""Draws saved as CSV, by Stan or by anything else."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesparity.core.names import plural
from bayesparity.errors import InputError
from bayesparity.tables import headings
from bayesparity.tables.data import read_data
from bayesparity.tables.text import naming, open_text

_CHAIN = {"chain", "chains", "chainid", "chainno", "chainnumber", "chainidx", "walker"}
_ITERATION = {"iteration", "iterations", "iter", "draw", "draws", "drawid"}
_COUNTER = {"", "x", "1", "unnamed:0", "index", "sample", "step", "state", "gen", "row", "id"}
_VARIABLE = {"parameter", "variable", "term", "name", "node"}
_STAN_SETTING = re.compile(r"#\s*(\w+)\s*=\s*(\w+)")
_STAN_COMMENT = re.compile(r"^#\s*save_warmup\s*=", re.MULTILINE)
_NUMBER_CELL = re.compile(r'(^|[,;\t])[ "]*[-+−]?(\.?\d|inf\b|nan\b)', re.IGNORECASE)
GENERATED = re.compile(r"^#\s*method\s*=\s*generate_quantities", re.MULTILINE)
_STAN_ELEMENT = re.compile(r"([^.]+)((?:\.\d+)+)")


@dataclass(frozen=True, eq=False)
class Draws:
    chains: list[NDArray[np.float64]]
    """Each has a row for a draw and a column for a variable."""
    names: tuple[str, ...] | None
    remarks: tuple[str, ...] = ()
    """What was left out or rearranged."""
    warm_up: int = 0
    """The rows of a Stan file that were left out."""


def read_draws(path: Path) -> Draws:
    frame = read_data(path, header_required=False)
    with naming(path):
        if not isinstance(frame.columns[0] if len(frame.columns) else "", str):
            return Draws([_numbers(frame)], None)
        statistics = {name for meaning in headings.meanings(list(frame.columns)) for name in meaning.statistics}
        if len({"mean", "sd", "50%", "2.5%"} & statistics) > 1 and (
            not pd.api.types.is_numeric_dtype(frame.index) or not pd.api.types.is_numeric_dtype(frame.iloc[:, 0])
        ):
            raise InputError('this is a summary, not draws. Give it as the `table` of a check of kind "published".')
        if ".log_weight" in frame:
            raise InputError("the draws are weighted (.log_weight). Resample them first.")
        remarks: list[str] = []
        rows = len(frame)
        if _named(frame, {"lp"}) and (_STAN_COMMENT.search(start_of(path)) or "lp__" in frame):
            frame = _without_warm_up(frame, path, remarks).rename(columns=_bracketed)
        elif GENERATED.search(start_of(path)):
            frame = frame.rename(columns=_bracketed)
        warm_up = rows - len(frame)
        if _named(frame, _VARIABLE) and _named(frame, {"value"}):
            frame = _widened(_without_constant_text(frame, remarks, _named(frame, _VARIABLE | _CHAIN)))
        chains = _chains(_without_constant_text(frame, remarks), remarks)
        if sampler := [name for name in chains[0].columns if name.endswith("__")]:
            remarks.append(f"Left out the sampler's own columns: {', '.join(sampler)}.")
        if not (names := [name for name in chains[0].columns if not name.endswith("__")]):
            raise InputError("no column holds draws.")
        return Draws([_numbers(chain[names]) for chain in chains], tuple(names), tuple(remarks), warm_up)


def _without_constant_text(frame: pd.DataFrame, remarks: list[str], kept: Sequence[str] = ()) -> pd.DataFrame:
    """A text that varies may part the rows into groups that must not be pooled, so that is refused later."""
    texts = [name for name, dtype in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype)]
    if constant := [str(name) for name in texts if name not in kept and frame[name].nunique(dropna=False) == 1]:
        remarks.append(f"Left out {', '.join(constant)}, which is the same text in every row.")
    return frame.drop(columns=constant)


def _key(name: str) -> str:
    return re.sub(r"[\s._]", "", name.casefold())


def _named(frame: pd.DataFrame, keys: set[str]) -> list[str]:
    return [name for name in frame.columns if _key(name) in keys]


def _numbers(frame: pd.DataFrame) -> NDArray[np.float64]:
    for name, dtype in frame.dtypes.items():
        if not pd.api.types.is_numeric_dtype(dtype):
            raise InputError(f'the column "{name}" holds text, such as "{frame[name].iloc[0]}", not draws. Remove it.')
    return frame.to_numpy(np.float64, na_value=np.nan)


def _is_whole(column: "pd.Series[Any]") -> bool:
    return pd.api.types.is_numeric_dtype(column) and bool((column.to_numpy(float, na_value=np.nan) % 1 == 0).all())


def _widened(frame: pd.DataFrame) -> pd.DataFrame:
    """A long table, as ggmcmc and tidybayes make, has one row for each variable in each draw."""
    variable, value = _named(frame, _VARIABLE), _named(frame, {"value"})
    if len(variable) != 1 or len(value) != 1 or pd.api.types.is_numeric_dtype(frame[variable[0]]):
        return frame
    keys = _named(frame, _CHAIN | _ITERATION)
    if others := [name for name in frame.columns if name not in (*keys, *variable, *value)]:
        raise InputError(f'the long table has a further column, "{others[0]}". Make it part of the variables\' names.')
    if frame[value[0]].isna().all():
        raise InputError(f'the column "{value[0]}" is empty.')
    frame = frame.dropna(axis="columns", how="all")
    keys = [key for key in keys if key in frame]
    if not _named(frame, _ITERATION):
        frame = frame.assign(draw=frame.groupby([*keys, *variable]).cumcount())
        keys.append("draw")
    counts = frame[variable[0]].value_counts(dropna=False)
    if frame.duplicated([*keys, *variable]).any() or counts.nunique() > 1 or counts.index.hasnans:
        rarest, commonest = (f"{counts.index[at]!r} has {plural(counts.iloc[at], 'row')}" for at in (-1, 0))
        uneven = f", but {rarest} and {commonest}" * (counts.nunique() > 1)
        raise InputError(f"the long table must hold each variable once in each chain and iteration{uneven}.")
    wide = frame.pivot(index=keys, columns=variable[0], values=value[0])
    return wide[list(frame[variable[0]].unique())].reset_index()


def _chains(frame: pd.DataFrame, remarks: list[str]) -> list[pd.DataFrame]:
    """The chains in order of iteration, without the columns that only count."""
    # tidybayes writes NA for a chain or an iteration that it does not know.
    frame = frame.drop(columns=[name for name in _named(frame, _CHAIN | _ITERATION) if frame[name].isna().all()])
    markers = [
        name
        for name in _named(frame, _CHAIN)
        if not pd.api.types.is_numeric_dtype(frame[name]) or _is_whole(frame[name].dropna())
    ][:1]
    if markers:
        if frame[markers[0]].hasnans:
            raise InputError(f'some rows have no value under "{markers[0]}". Fill it in on every row.')
        chains = [chain for _, chain in frame.groupby(markers[0], sort=True)]
    else:
        chains = _split_at_restarts(frame)
        if len(chains) > 1:
            remarks.append(f"Read {len(chains)} chains, since the count of the rows starts again.")
    orders = [name for name in _named(frame, _ITERATION) if _is_whole(frame[name])]
    for name in orders[:]:
        if any(chain[name].duplicated().any() for chain in chains):
            if _key(name).startswith("iter") or name.startswith("."):
                raise InputError(f'"{name}" repeats within a chain. Remove the repeated rows, or add a chain column.')
            orders.remove(name)  # A variable, such as whether a match was a draw.
    counters = [name for name in _named(frame, _COUNTER) if all(_counts(chain[name]) for chain in chains)]
    if dropped := [*markers, *orders, *counters]:
        remarks.append(f"Took {', '.join(dropped)} to number the draws.")
    return [(chain.sort_values(orders[0]) if orders else chain).drop(columns=dropped) for chain in chains]


def _counts(column: "pd.Series[Any]") -> bool:
    if len(column) < 3 or not _is_whole(column):
        return False
    steps = np.diff(column.to_numpy(float))
    return bool(steps[0] > 0 and (steps == steps[0]).all())


def _split_at_restarts(frame: pd.DataFrame) -> list[pd.DataFrame]:
    for column in [*(frame[name] for name in _named(frame, _ITERATION | _COUNTER)), frame.index.to_series()]:
        if _is_whole(column):
            starts = np.flatnonzero(column.to_numpy() == column.iloc[0]).tolist()
            spans = list(map(slice, starts, [*starts[1:], None]))
            if len(spans) > 1 and all(_counts(column.iloc[span]) for span in spans):
                return [frame.iloc[span] for span in spans]
    return [frame]


def start_of(path: Path) -> str:
    with open_text(path) as file:
        return file.read(10_000)


def _bracketed(name: str) -> str:
    match = _STAN_ELEMENT.fullmatch(name)
    return f"{match[1]}[{match[2][1:].replace('.', ',')}]" if match else name


def _without_warm_up(frame: pd.DataFrame, path: Path, remarks: list[str]) -> pd.DataFrame:
    settings: dict[str, str] = {}
    rows = 0
    before_adapted = None
    with open_text(path) as file:
        for line in file:
            if "Adaptation terminated" in line:
                before_adapted = rows
                break
            if not line.startswith("#"):
                rows += bool(_NUMBER_CELL.search(line))
            elif setting := _STAN_SETTING.match(line):
                settings.setdefault(setting[1], setting[2])
    if settings.get("method") in ("optimize", "optim"):
        raise InputError("this holds Stan's optimum, not draws.")
    if settings.get("method") == "variational":
        remarks.append("Left out the first row, which is the mean of Stan's approximation.")
        return frame.iloc[1:]
    count = _saved_warm_up(settings) if before_adapted is None else before_adapted
    if count >= len(frame):
        raise InputError("this holds warm-up only: Stan stopped before it began to sample.")
    if count:
        remarks.append(f"Left out {count:,} warm-up rows of each chain.")
    return frame.iloc[count:]


def _saved_warm_up(settings: dict[str, str]) -> int:
    """Without adaptation Stan does not mark where warm-up ends."""
    fixed = any(settings.get(key, "").lower() == "fixed_param" for key in ("algorithm", "sampler_t"))
    if fixed or settings.get("save_warmup") not in ("1", "true"):
        return 0
    length, thin = settings.get("num_warmup", settings.get("warmup", "")), settings.get("thin", "1")
    if not (length.isdigit() and thin.isdigit() and int(thin)):
        raise InputError("warm-up was saved, but the comments do not say how long it was.")
    return math.ceil(int(length) / int(thin))


def pool(files: Sequence[tuple[Path, Draws]]) -> Draws:
    """The chains of several files, with the variables in the first file's order."""
    first_path, first = files[0]
    chains = []
    for path, draws in files:
        if (
            sorted(draws.names or ()) != sorted(first.names or ())
            or draws.chains[0].shape[1] != first.chains[0].shape[1]
        ):
            odd = sorted(set(draws.names or ()) ^ set(first.names or ()))
            example = f' ("{odd[0]}" is in only one)' if odd else ""
            raise InputError(f"{first_path} and {path} hold different variables{example}. Narrow the pattern.")
        position = {name: j for j, name in enumerate(draws.names or ())}
        order = [position[name] for name in first.names or ()]
        chains += [chain if draws.names == first.names else chain[:, order] for chain in draws.chains]
    return Draws(chains, first.names, tuple(dict.fromkeys(remark for _, draws in files for remark in draws.remarks)))


def equally_long(draws: Draws) -> Draws:
    """The same iterations of every chain. A cut must hide neither a chain that died early nor a draw that is broken."""
    shortest, longest = min(map(len, draws.chains)), max(map(len, draws.chains))
    if shortest == longest:
        return draws
    lengths = f"The chains differ in length, from {shortest:,} to {longest:,} draws"
    if 2 * shortest <= longest:
        raise InputError(f"{lengths}. Leave out a chain that did not finish, or cut all to one length.")
    if not all(np.isfinite(chain[shortest:]).all() for chain in draws.chains):
        raise InputError(f"{lengths}, and some of the later draws are missing or infinite. Cut all to one length.")
    remark = f"{lengths}. Kept the first {shortest:,} of each."
    return Draws([chain[:shortest] for chain in draws.chains], draws.names, (*draws.remarks, remark))
