"""Turning the calls that recorder.R noted into queues of variates in standard form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayesparity.instruments.tape.tape import FAMILY_OF, Floats, Ints, Queue, within

KINDS = (
    ("rnorm", "normal"),
    ("rlnorm", "lognormal"),
    ("runif", "uniform"),
    ("rgamma", "gamma-rate"),
    ("rgamma", "gamma-scale"),
    ("rchisq", "chi-square"),
    ("rexp", "exponential-rate"),
    ("rbeta", "beta"),
    ("rt", "t"),
    ("rpois", "poisson"),
    ("rnbinom", "negative-binomial"),
    ("rnbinom", "negative-binomial"),
    ("rbinom", "binomial"),
    ("rmultinom", "categorical"),
    ("sample", "categorical"),
    ("sample", "permutation"),
    ("mvrnorm", "multivariate-normal"),
    ("rmvnorm", "multivariate-normal"),
    ("rWishart", "wishart"),
    ("rwish", "wishart"),
)
"""R's function and its form, by the number that recorder.R gives each kind of call."""
_NBINOM_BY_MEAN = 11

Columns = dict[str, Any]


@dataclass(frozen=True)
class _Ragged:
    """A vector for each call, end to end."""

    flat: Floats
    lengths: Ints

    def of(self, calls: NDArray[np.bool_]) -> "_Ragged":
        return self if calls.all() else _Ragged(self.flat[np.repeat(calls, self.lengths)], self.lengths[calls])

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    def recycled(self, sizes: Ints) -> Floats:
        """As R recycles a parameter over the variates of its call."""
        if not self.lengths.all():
            return _Ragged(
                np.insert(self.flat, self.starts[self.lengths == 0], np.nan), np.maximum(self.lengths, 1)
            ).recycled(sizes)
        if (self.flat == self.flat[0]).all():
            return self.flat[:1]
        if (self.lengths == sizes).all():
            return self.flat
        return self.flat.take(np.repeat(self.starts, sizes) + within(sizes) % np.repeat(self.lengths, sizes))

    def normalised(self) -> Floats:
        totals = np.bincount(np.repeat(np.arange(len(self.lengths)), self.lengths), self.flat, len(self.lengths))
        return np.asarray(self.flat / np.repeat(totals, self.lengths))


def queues(noted: Mapping[str, NDArray[Any]], sites: Ints) -> dict[str, Queue]:
    """`noted` holds recorder.R's columns, and `sites` each call's site."""
    kinds = noted["kinds"]
    ragged = [
        _Ragged(noted[name], noted[f"{name}_lengths"].astype(np.int64)) for name in ("values", "firsts", "seconds")
    ]
    sizes = np.zeros(len(kinds), np.int64)
    parts: dict[str, list[tuple[int, Columns]]] = {}
    for kind in np.unique(kinds).tolist():
        calls = kinds == kind
        with np.errstate(all="ignore"):
            sizes[calls], columns = _decode(kind, *(column.of(calls) for column in ragged))
        parts.setdefault(FAMILY_OF[KINDS[kind][1]], []).append((kind, columns))
    draws = np.cumsum(sizes) - sizes + 1
    found = {}
    for family, members in parts.items():
        calls = np.isin(kinds, [kind for kind, _ in members])
        columns = members[0][1] if len(members) == 1 else _merged(members, np.repeat(kinds[calls], sizes[calls]))
        columns = {
            name: column if name in ("standard", "pool") else _compact(column) for name, column in columns.items()
        }
        shapes = tuple(columns.pop(name) for name in ("shape", "second_shape") if name in columns)
        found[family] = Queue(sites[calls], sizes[calls], draws[calls], shapes=shapes, **columns)
    return found


def _compact(column: Any) -> NDArray[Any]:
    array = np.atleast_1d(column)
    return array[:1].copy() if (array == array[0]).all() else array


def _merged(members: list[tuple[int, Columns]], kinds: Ints) -> Columns:
    """Several kinds of call, back in the order drawn."""
    merged: Columns = {}
    pool: list[Floats] = []
    for kind, columns in members:
        offset = sum(map(len, pool))
        if "pool" in columns:
            pool.append(columns.pop("pool"))
            pooled = (columns["shape"] != 1) & (columns["width"] != 2) if "second_shape" in columns else True
            columns["standard"] = columns["standard"] + offset * pooled
            columns["start"] = np.where(columns["start"] < 0, -1, columns["start"] + offset)
        for name, column in columns.items():
            if name not in merged:
                merged[name] = np.empty(len(kinds), np.asarray(column).dtype)
            merged[name][kinds == kind] = column
    return merged | ({"pool": np.concatenate(pool)} if pool else {})


def _decode(kind: int, values: _Ragged, firsts: _Ragged, seconds: _Ragged) -> tuple[Ints, Columns]:
    """The number of variates in each call, and their columns."""
    function, form = KINDS[kind]
    if function == "rmultinom":
        return _multinomial(values, firsts, seconds)
    if function == "sample":
        return _sample(values, firsts, seconds, ordered=form == "permutation")
    if form in ("multivariate-normal", "wishart"):
        return _multivariate(values, firsts, seconds, wishart=form == "wishart")
    x, sizes = values.flat, values.lengths
    first, second = firsts.recycled(sizes), seconds.recycled(sizes)
    if form in ("normal", "lognormal", "uniform"):
        scale = second - first if form == "uniform" else second
        standard = ((np.log(x) if form == "lognormal" else x) - first) / scale
        return sizes, {"standard": _filled(standard, form), "location": first, "scale": scale}
    if FAMILY_OF[form] == "gamma":
        shape = first / 2 if form == "chi-square" else first
        scale = np.full(1, 2.0) if form == "chi-square" else second if form == "gamma-scale" else 1 / second
        return sizes, {"standard": _filled(x / scale, "gamma", shape), "shape": shape, "scale": scale}
    if form in ("t", "poisson"):
        return sizes, {"standard": x, "shape": first}
    columns = {
        "standard": x,
        "shape": first,
        "second_shape": first / (first + second) if kind == _NBINOM_BY_MEAN else second,
    }
    return sizes, columns | ({"width": 2, "start": -1} if form == "binomial" else {})


def _filled(standard: Floats, form: str, shape: Any = 0.0) -> Floats:
    """A scale of 0 hides the variate. A port whose scale is not 0 must still get a real one."""
    hidden = ~np.isfinite(standard)
    if count := int(hidden.sum()):
        rng = np.random.Generator(np.random.PCG64(0))
        if form == "gamma":
            standard[hidden] = rng.standard_gamma(np.abs(np.broadcast_to(shape, standard.shape)[hidden]))
        else:
            standard[hidden] = rng.random(count) if form == "uniform" else rng.standard_normal(count)
    return standard


def _multinomial(values: _Ragged, trials: _Ragged, weights: _Ragged) -> tuple[Ints, Columns]:
    sizes = values.lengths // weights.lengths
    width, start, shape = weights.lengths.repeat(sizes), weights.starts.repeat(sizes), trials.flat.repeat(sizes)
    pool = np.concatenate([weights.normalised(), values.flat])
    counts = np.cumsum(width) - width
    category = np.add.reduceat(values.flat * within(width), counts)
    standard = np.where((width == 2) | (shape == 1), category, len(weights.flat) + counts)
    chance = np.where(width == 2, pool[start + 1], np.nan)
    return sizes, {
        "standard": standard,
        "shape": shape,
        "second_shape": chance,
        "width": width,
        "start": start,
        "pool": pool,
    }


def _sample(values: _Ragged, counts: _Ragged, weights: _Ragged, ordered: bool) -> tuple[Ints, Columns]:
    width, start = counts.flat.astype(np.int64), np.where(weights.lengths > 0, weights.starts, -1)
    pool = weights.normalised()
    if ordered:
        columns = {"standard": values.starts + float(len(pool)), "shape": values.lengths.astype(float)}
        return np.ones_like(width), columns | {"width": width, "start": start, "pool": np.append(pool, values.flat - 1)}
    sizes = values.lengths
    second = np.append(pool, 0.5)[np.where(start < 0, -1, start + 1)]
    by_call = {"second_shape": np.where(width == 2, second, np.nan), "width": width, "start": start}
    columns = {name: np.repeat(column, sizes) for name, column in by_call.items()}
    return sizes, columns | {"standard": values.flat - 1, "shape": np.ones(1), "pool": pool}


def _multivariate(values: _Ragged, firsts: _Ragged, matrices: _Ragged, wishart: bool) -> tuple[Ints, Columns]:
    widths = np.sqrt(matrices.lengths).round().astype(np.int64)
    lengths = matrices.lengths if wishart else widths
    sizes = values.lengths // lengths
    if wishart:
        parameters, starts, variates = matrices.flat, matrices.starts, values.flat
    else:
        parameters = np.concatenate(list(_alternating(firsts, matrices)))
        starts = firsts.starts + matrices.starts
        # R returns one variate a row and stores by column.
        rows, columns = np.divmod(within(values.lengths), np.repeat(widths, values.lengths))
        variates = values.flat[
            np.repeat(values.starts, values.lengths) + columns * np.repeat(sizes, values.lengths) + rows
        ]
    each = np.repeat(lengths, sizes)
    found = {
        "standard": np.cumsum(each) - each + float(len(parameters)),
        "width": np.repeat(widths, sizes),
        "start": np.repeat(starts, sizes),
        "pool": np.concatenate([parameters, variates]),
    }
    return sizes, found | ({"shape": np.repeat(firsts.flat, sizes)} if wishart else {})


def _alternating(*columns: _Ragged) -> Iterator[Floats]:
    for pieces in zip(*(np.split(column.flat, column.starts[1:]) for column in columns), strict=True):
        yield from pieces
