"""Predicting from the data, with no knowledge of the model.

Under a right posterior the truth's rank is independent of the data. So whatever predicts it shows a fit that ignores
its data or weighs it wrongly, and a predictor learnt on some replicates can be tested exactly on later ones.
"""

from collections.abc import Collection, Mapping
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bayesparity.checks.calibration.cases import Cases, numeric_parts
from bayesparity.stats.ranks import Floats

Summaries = dict[str, Floats]

_ELEMENTS = 32
_VECTORS = 8
_MOST_SUMMARIES = 200


def summarise(cases: Cases, names: Collection[str]) -> Summaries:
    """Each variable's first and last elements, mean and spread, and the slopes between vectors of one length."""
    columns = {name: cases.columns[name] for name in names}
    stacked = {name: column for name, column in columns.items() if isinstance(column, np.ndarray)}
    summaries = _summarise({name: column for name, column in stacked.items() if column.dtype.kind in "fi"})
    for index in range(cases.count if len(stacked) < len(columns) else 0):
        row = {name: column[index] for name, column in columns.items() if name not in stacked}
        for name, value in _summarise({path: part[None] for path, part in numeric_parts("", row).items()}).items():
            summaries.setdefault(name, np.full(cases.count, np.nan))[index] = value[0]
    return summaries


def _summarise(arrays: Mapping[str, NDArray[Any]]) -> Summaries:
    summaries: Summaries = {}
    vectors: dict[str, Floats] = {}
    for name, array in arrays.items():
        flat = array.reshape(len(array), -1).astype(np.float64)
        if array.ndim == 3 and array.shape[1] > 1:
            vectors |= {f"{name} column {at}": array[:, :, at] * 1.0 for at in range(min(array.shape[2], _VECTORS))}
        elif flat.shape[1] > 1:
            vectors[name] = flat
        for at in range(-1, min(flat.shape[1] - 1, _ELEMENTS)) if flat.size else ():
            summaries[f"{name} element {at}"] = flat[:, at]
    overall: Summaries = {}
    with np.errstate(all="ignore"):
        centred = {name: vector - vector.mean(axis=1, keepdims=True) for name, vector in vectors.items()}
        squares = {name: (vector**2).sum(axis=1) for name, vector in centred.items()}
        for name, vector in vectors.items():
            overall |= {f"{name} mean": vector.mean(axis=1), f"{name} spread": squares[name]}
        for x, y in permutations(list(centred)[-_VECTORS:], 2):
            if centred[x].shape == centred[y].shape:
                overall[f"{y} on {x}"] = (centred[x] * centred[y]).sum(axis=1) / squares[x]
    return overall | summaries


def joined(parts: list[Summaries], counts: list[int]) -> Summaries:
    return {
        name: np.concatenate([part.get(name, np.full(n, np.nan)) for part, n in zip(parts, counts, strict=True)])
        for name in parts[0]
    }


class Scores:
    """Maps each column to the normal scores of a sample of it, which tames any scale or tail."""

    def __init__(self, sample: Floats) -> None:
        self._knots = []
        for column in sample.T:
            values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
            middles = (np.cumsum(counts) - counts / 2) / max(counts.sum(), 1)
            self._knots.append((values, special.ndtri(middles)) if len(values) else (np.zeros(1), np.zeros(1)))

    def __call__(self, values: Floats) -> Floats:
        scores = np.empty(values.shape)
        for index, knots in enumerate(self._knots):
            scores[:, index] = np.interp(values[:, index], *knots)
        return np.nan_to_num(scores)


class Predictor:
    """Ridge regression of each target on the normal scores of the summaries, tuned by generalised cross-validation."""

    def __init__(self, summaries: Summaries, targets: Floats) -> None:
        self._names = list(summaries)[:_MOST_SUMMARIES]
        sample = self._matrix(summaries, len(targets))
        self._scores = Scores(sample)
        design = self._scores(sample)
        strengths, axes = np.linalg.eigh(design.T @ design)
        strengths = np.maximum(strengths, 0)
        along = axes.T @ (design.T @ targets)
        penalties = len(targets) * np.logspace(-3, 1, 9)[:, None]
        inverse = 1 / (strengths + penalties)
        residual = (targets**2).sum(axis=0) - (inverse * (2 - strengths * inverse)) @ along**2
        freedom = len(targets) - (strengths * inverse).sum(axis=1, keepdims=True)
        self._weights = axes @ (inverse[np.argmin(residual / freedom**2, axis=0)].T * along)

    def __call__(self, summaries: Summaries, count: int) -> Floats:
        return np.asarray(self._scores(self._matrix(summaries, count)) @ self._weights)

    def _matrix(self, summaries: Summaries, count: int) -> Floats:
        return np.array([summaries.get(name, np.full(count, np.nan)) for name in self._names]).reshape(-1, count).T
