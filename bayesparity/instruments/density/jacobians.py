"""The map from some of a model's variables to quantities that it names: its slopes, determinant and inverse."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from bayesparity.instruments.density.model import Flags, Floats, Indices, Model, Points, count_of, flat, taken

Selection = Sequence[tuple[str, Indices]]
"""Elements of named quantities, by their positions in row-major order."""

_EPSILON = float(np.finfo(float).eps)
_STEP = 1e-3
_GOOD_ERROR = 1e-10
_MOST_DENSE = 2e7
_MOST_NEWTON_STEPS = 60


@dataclass(frozen=True, eq=False)
class Determinants:
    logs: Floats
    signs: Floats
    errors: Floats
    """Of the logs, from the finite differences."""


def selected(values: Points, selection: Selection) -> Floats:
    return np.concatenate([flat(values[name])[:, elements] for name, elements in selection], axis=1)


def independent_rows(*matrices: Floats) -> list[int]:
    """The first rows that each add a direction to those before them, in all the matrices at once."""
    size, rows = matrices[0].shape[1], list[int]()
    scaled = [np.nan_to_num(one / np.abs(one).max(0, initial=0)) for one in matrices]
    bases = [np.zeros((size, size)) for _ in matrices]
    for row in range(len(matrices[0])):
        if len(rows) == size:
            break
        units = [one[row] / (np.linalg.norm(one[row]) or 1) for one in scaled]
        rests = [unit - basis[:, unit != 0] @ unit[unit != 0] @ basis for unit, basis in zip(units, bases, strict=True)]
        if all(np.linalg.norm(rest) > 1e-6 for rest in rests):
            for basis, rest in zip(bases, rests, strict=True):
                basis[len(rows)] = rest / np.linalg.norm(rest)
            rows.append(row)
    return rows


class Map:
    """From the coordinates of the variables in `names` to the `selection`, with the other variables held."""

    def __init__(self, model: Model, names: Sequence[str], selection: Selection) -> None:
        self._model, self._selection = model, selection
        self._variables = [model.outline.by_name[name] for name in names]
        self._size = sum(one.dimension for one in self._variables)

    def values(self, points: Points) -> Floats:
        return selected(self._model.quantities(points, [name for name, _ in self._selection]), self._selection)

    def moved(self, points: Points, steps: Floats) -> Points:
        ends = np.cumsum([one.dimension for one in self._variables])
        for variable, own in zip(self._variables, np.split(steps, ends[:-1], axis=1), strict=True):
            points = self._model.moved(points, variable.name, own) if own.any() else points
        return points

    def _sizes(self, points: Points) -> Floats:
        """How large a step each coordinate can be expected to bear."""
        parts = [
            np.ones((count_of(points), one.dimension))
            if one.is_constrained
            else flat(points[one.name])[:, one.elements]
            for one in self._variables
        ]
        sizes = np.abs(np.concatenate(parts, axis=1))
        return np.where(sizes > 0, sizes, 1.0)

    def slopes_at(self, point: Points) -> Floats:
        """The whole Jacobian at one point, to a few digits."""
        points = taken(point, np.zeros(self._size, int))
        steps = 1e-4 * self._sizes(points) * np.eye(self._size)
        rises = self.values(self.moved(points, steps)) - self.values(self.moved(points, -steps))
        rises[np.abs(rises) < 1e-13 * np.abs(self.values(point))] = 0
        return np.asarray(np.nan_to_num(rises / (2 * steps.sum(1, keepdims=True))).T)

    def learn_pattern(self, points: Points) -> "Map":
        """Coordinates that reach no quantity in common can be moved at once, as those of a non-centred form can."""
        pattern = np.any([self.slopes_at(taken(points, [at])) != 0 for at in range(count_of(points))], axis=0)
        self._rows, self._columns = np.nonzero(pattern)
        self._groups = np.zeros(self._size, int)
        reached: list[Flags] = []
        for column, rows in enumerate(pattern.T):
            group = next((at for at, others in enumerate(reached) if not (others & rows).any()), len(reached))
            reached[group : group + 1] = [reached[group] | rows if group < len(reached) else rows]
            self._groups[column] = group
        return self

    def _differences(self, points: Points, steps: Floats) -> tuple[Floats, Floats]:
        """The pattern's entries by central differences, and the rounding error of each."""
        entries, errors = np.empty((2, len(steps), len(self._rows)))
        for group in range(self._groups.max() + 1):
            up, down = (self.values(self.moved(points, sign * steps * (self._groups == group))) for sign in (1, -1))
            own = self._groups[self._columns] == group
            rows, widths = self._rows[own], 2 * steps[:, self._columns[own]]
            entries[:, own], errors[:, own] = (up - down)[:, rows] / widths, 4 * _EPSILON * abs(up[:, rows]) / widths
        return entries, errors

    def _by_column(self, entries: Floats) -> Floats:
        largest = np.zeros((self._size, len(entries)))
        np.maximum.at(largest, self._columns, np.abs(entries).T)
        return largest.T

    def _slopes(self, points: Points) -> tuple[Floats, Floats]:
        """By Richardson's extrapolation, with each column's relative error. A poor step is tried again."""
        steps = _STEP * self._sizes(points)
        best, errors = np.full((len(steps), len(self._rows)), np.nan), np.full(steps.shape, np.inf)
        at = np.arange(len(steps))
        for _ in range(4):
            near, rounding = self._differences(taken(points, at), steps[at])
            far, _ = self._differences(taken(points, at), 2 * steps[at])
            size = self._by_column(near)
            by_curvature, by_rounding = 4 * (self._by_column(near - far) / size) ** 2, self._by_column(rounding) / size
            is_better = by_curvature + by_rounding < errors[at]
            best[at] = np.where(is_better[:, self._columns], (4 * near - far) / 3, best[at])
            errors[at] = np.where(is_better, by_curvature + by_rounding, errors[at])
            steps[at] *= np.where((by_rounding > by_curvature) | (size == 0), 100, 0.01)
            if not len(at := at[errors[at].max(1) > _GOOD_ERROR]):
                break
        return best, errors

    def _solved(self, entries: Floats, targets: Floats) -> tuple[Floats, Floats, Floats]:
        """For each point's Jacobian: the sign and log of its determinant, and the step that reaches the target."""
        count, size = len(entries), self._size
        signs, logs, steps = np.zeros(count), np.full(count, np.nan), np.full((count, size), np.nan)
        usable = np.flatnonzero(np.isfinite(entries).all(1))
        if len(self._rows) == size and len(set(self._rows)) == len(set(self._columns)) == size:
            steps[:, self._columns] = targets[:, self._rows] / entries
            return np.sign(entries).prod(1), np.log(np.abs(entries)).sum(1), steps
        if count * size**2 <= _MOST_DENSE:
            matrices = np.zeros((count, size, size))
            matrices[:, self._rows, self._columns] = entries
            signs[usable], logs[usable] = np.linalg.slogdet(matrices[usable])
            usable = usable[signs[usable] != 0]
            steps[usable] = np.linalg.solve(matrices[usable], targets[usable, :, None])[..., 0]
            return signs, logs, steps
        for at in usable:
            try:
                factors = splu(sparse.csc_matrix((entries[at], (self._rows, self._columns)), (size, size)))
            except RuntimeError:
                continue
            diagonal = factors.U.diagonal()
            signs[at] = np.sign(diagonal).prod() * _parity(factors.perm_r) * _parity(factors.perm_c)
            logs[at], steps[at] = np.log(np.abs(diagonal)).sum(), factors.solve(targets[at])
        return signs, logs, steps

    def determinants(self, points: Points) -> Determinants:
        entries, errors = self._slopes(points)
        signs, logs, _ = self._solved(entries, np.zeros(errors.shape))
        return Determinants(logs, signs, errors.sum(1))

    def inverted(self, start: Points, targets: Floats) -> tuple[Points, Flags]:
        """By Newton's method: the points that give the targets, and whether each was found."""
        points = {name: values.copy() for name, values in start.items()}
        now = self.values(points)
        at = np.flatnonzero(np.isfinite(targets).all(1) & (now != targets).any(1))
        reach = np.ones(len(targets))
        for _ in range(_MOST_NEWTON_STEPS):
            if not len(at):
                break
            here, misses = taken(points, at), targets[at] - now[at]
            sizes = self._sizes(here)
            steps = self._solved(self._differences(here, 1e-5 * sizes)[0], misses)[2]
            # Where a quantity is so large that a small step is lost in its rounding, a large one is not.
            if len(lost := np.flatnonzero(~np.isfinite(steps).all(1))):
                steps[lost] = self._solved(self._differences(taken(here, lost), 1e3 * sizes[lost])[0], misses[lost])[2]
            share = np.minimum(1, reach[at] * 4)
            left = np.flatnonzero(np.isfinite(steps).all(1))
            has_moved = np.zeros(len(at), bool)
            for _ in range(40):
                if not len(left):
                    break
                trial = self.moved(taken(here, left), steps[left] * share[left, None])
                found, goal, before = self.values(trial), targets[at[left]], now[at[left]]
                scale = np.abs(goal) + np.abs(before) + 1e-300
                is_closer = np.abs((goal - found) / scale).sum(1) < np.abs((goal - before) / scale).sum(1)
                done = at[left[is_closer]]
                for name in points:
                    points[name][done] = trial[name][is_closer]
                now[done], reach[done], has_moved[left[is_closer]] = found[is_closer], share[left[is_closer]], True
                left = left[~is_closer & ~_is_reached(before, goal, 1e-11)]
                share[left] /= 3
            at = at[has_moved & ~_is_reached(now[at], targets[at], 4 * _EPSILON)]
        return points, _is_reached(now, targets, 1e-9)


def _is_reached(values: Floats, targets: Floats, tolerance: float) -> Flags:
    is_near = np.abs(values - targets) <= tolerance * np.abs(targets) + 1e-300
    return np.asarray((is_near & np.isfinite(targets)).all(1))


def _parity(permutation: Indices) -> int:
    size = len(permutation)
    cycles = sparse.csgraph.connected_components(sparse.csr_matrix((np.ones(size), (np.arange(size), permutation))))[0]
    return -1 if (size - cycles) % 2 else 1


def determinants(
    model: Model, names: Sequence[str], selection: Selection, points: Points, typical: Points
) -> Determinants:
    """Of the map from variables to the `selection`. `typical` holds a few points that show what depends on what.

    A constrained variable's density is that of its first elements that are free, so they are what is mapped.
    """
    count = count_of(points)
    own = {name: model.outline.by_name[name] for name in names}
    if all(name in own and not own[name].is_constrained for name, _ in selection):
        return Determinants(np.zeros(count), np.ones(count), np.zeros(count))
    whole = Map(model, names, selection).learn_pattern(typical).determinants(points)
    logs, signs, errors = whole.logs, whole.signs, whole.errors
    for name in (name for name in names if own[name].is_constrained):
        elements = own[name].elements
        rows = independent_rows(Map(model, [name], [(name, elements)]).slopes_at(taken(typical, [0])))
        chart = Map(model, [name], [(name, elements[rows])]).learn_pattern(typical).determinants(points)
        logs, signs, errors = logs - chart.logs, signs * chart.signs, errors + chart.errors
    return Determinants(logs, signs, errors)
