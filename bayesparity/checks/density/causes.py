"""Why two densities differ. A cause is given only when undoing it makes them agree."""

import dataclasses
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from bayesparity.checks.density import blame
from bayesparity.checks.density.asking import ask, ask_worker
from bayesparity.checks.density.comparison import Comparison
from bayesparity.checks.density.pairing import paired_names
from bayesparity.errors import SideError
from bayesparity.instruments.density.edits import Trial
from bayesparity.instruments.density.following import Followed
from bayesparity.instruments.density.instrument import Modelled
from bayesparity.instruments.density.model import Floats, Indices, Model, flat, numbers, taken
from bayesparity.results import Diagnosis, Edit

_MOST_SUSPECTS = 3
_MOST_LEVELS = 30
_TERM = "(added)"


@dataclass(frozen=True)
class Scale:
    code: str
    text: str
    function: Callable[[Floats], Floats]
    log_slope: Callable[[Floats], Floats]


def _power(code: str, text: str, power: float) -> Scale:
    return Scale(code, text, lambda x: x**power, lambda x: np.log(abs(power)) + (power - 1) * np.log(np.abs(x)))


_SCALES = (
    _power("reciprocal", "1 / {}", -1),
    _power("reciprocal-root", "1 / sqrt({})", -0.5),
    _power("reciprocal-root", "1 / {}²", -2),
    _power("square", "{}²", 2),
    _power("square-root", "sqrt({})", 0.5),
    Scale("logarithm", "log({})", np.log, lambda x: -np.log(x)),
    Scale("exponential", "exp({})", np.exp, lambda x: x),
)
_SHIFTS = (
    Scale("shifted-index", "{} − 1", lambda x: x - 1, np.zeros_like),
    Scale("shifted-index", "{} + 1", lambda x: x + 1, np.zeros_like),
    Scale("complement", "1 − {}", lambda x: 1 - x, np.zeros_like),
)
_SLIPS = {
    "precision-for-sd": "A precision is given where an sd is wanted",
    "sd-for-precision": "An sd is given where a precision is wanted",
    "variance-for-sd": "A variance is given where an sd is wanted",
    "sd-for-variance": "A parameter is the square root of what is wanted, as an sd is of a variance",
    "rate-for-scale": "A parameter is the reciprocal of what is wanted, as a rate is of a scale",
    "shifted-index": "An index is one place off, as when it counts from 1",
    "truncation": "Only one side divides by the probability that truncation leaves",
}


@dataclass(frozen=True)
class Cause:
    code: str
    term: str
    """The port's term that it lies in, or ""."""
    message: str
    edit: Edit | None = None

    def diagnosis(self, quantity: str) -> Diagnosis:
        return Diagnosis(self.code, quantity, self.message)


def cause_of(comparison: Comparison, terms: list[str], seconds: float) -> Cause | None:
    """The port's model is built again for some, so nothing else may be asked of it afterwards.

    Args:
        comparison: One that found a difference.
        terms: The port's terms that are suspected, the likeliest first.
        seconds: How long edits of the port's code may be tried.
    """
    search = _Search(comparison, terms[:_MOST_SUSPECTS])
    on_a_scale = next(search.other_scales(), None)
    jacobian = None if on_a_scale else search.missing_jacobian()
    try:
        return on_a_scale or search.other_order() or search.other_data() or search.by_edit(seconds) or jacobian
    except SideError:
        return jacobian


def other_data(comparison: Comparison) -> dict[str, Floats]:
    """The reference's values of the port's data that have the same name and size, and other values."""
    meeting = comparison.meeting
    mine = meeting.pairing.outlines[0].data
    theirs = numbers(meeting.sides[1].setup.args) | dict(meeting.pairing.outlines[1].data)
    names = paired_names(list(mine), list(theirs), meeting.matching)
    names |= {
        blame.reference_name(meeting, name): name
        for name in meeting.pairing.outlines[1].data
        if name not in names.values()
    }
    return {
        own: mine[name].reshape(theirs[own].shape)
        for name, own in names.items()
        if name in mine
        and np.squeeze(mine[name]).shape == np.squeeze(theirs[own]).shape
        and not np.array_equal(np.squeeze(mine[name]), np.squeeze(theirs[own]), equal_nan=True)
    }


class _Search:
    def __init__(self, comparison: Comparison, terms: list[str]) -> None:
        self._comparison, self._meeting, self._terms = comparison, comparison.meeting, terms
        self._port, self._labels = comparison.meeting.sides[1], comparison.meeting.labels

    def _agrees(self, followed: Followed, only_inside: bool = False) -> bool:
        """With `only_inside`, wherever the reference's density is positive."""
        if only_inside:
            followed = _plus(followed, np.where(np.isfinite(self._comparison.densities[0]), 0, -np.inf))
        return dataclasses.replace(self._comparison, followed=followed).agrees

    def other_scales(self) -> Iterator[Cause]:
        meeting, followed = self._meeting, self._comparison.followed
        values, points = meeting.survey.evaluation.values, meeting.port_points(followed)
        variables, moving = meeting.pairing.outlines[1].by_name, blame.depends_on(self._comparison)
        links = [link for link in meeting.pairing.shared if link.port in self._terms or link.reference in moving]
        for link in sorted(links, key=lambda link: link.port not in self._terms)[: _MOST_SUSPECTS + 1]:
            if variables[link.port].is_constrained:
                continue
            now = values[link.reference]
            for scale in _SHIFTS if variables[link.port].is_discrete else (*_SCALES, _SHIFTS[-1]):
                slopes = flat(scale.log_slope(now))[:, link.reference_elements].sum(1)
                if not np.isfinite(slopes[: meeting.survey.bulk]).all():
                    continue
                changed = values | {link.reference: scale.function(now)}
                if self._may_agree(changed, slopes) and self._agrees(_plus(meeting.followed(changed), slopes), True):
                    text = scale.text.format(link.reference)
                    message = f"{self._labels[1]}'s {link.port} is {self._labels[0]}'s {text}."
                    yield Cause(scale.code, link.port, f"{message} With that allowed for, the densities agree.")
        for name in (name for name in self._terms if name in variables and name in followed.evaluation.terms):
            is_flat = not np.ptp(followed.evaluation.terms[name][: meeting.survey.bulk])
            for scale in () if is_flat or variables[name].is_discrete or variables[name].is_constrained else _SCALES:
                term = ask(self._port, Model.evaluate, points | {name: scale.function(points[name])}).terms[name]
                term = term + flat(scale.log_slope(points[name]))[:, variables[name].elements].sum(1)
                evaluation = dataclasses.replace(followed.evaluation, terms=followed.evaluation.terms | {name: term})
                if self._agrees(dataclasses.replace(followed, evaluation=evaluation), True):
                    message = f"The prior that {self._labels[1]} puts on {name} belongs on {scale.text.format(name)}."
                    yield Cause("prior-scale", name, f"{message} With it there, the densities agree.")

    def _may_agree(self, values: dict[str, Floats], added: Floats | None = None) -> bool:
        """By a few draws, which cost far less than all the points."""
        meeting, at = self._meeting, np.array([0, 1, 2, self._meeting.survey.base])
        followed = meeting.followed(taken(values, at), np.array([3, 0]))
        gaps = followed.evaluation.log_density(meeting.route.left_out) - followed.determinants.logs
        gaps += (meeting.determinants.logs - self._comparison.densities[0] + (0 if added is None else added))[at]
        return bool(np.ptp(gaps) < max(1e-3, 2 * (self._comparison.tolerance or 0)))

    def other_order(self) -> Cause | None:
        """Whether the port numbers a factor's levels otherwise. Every vector of that length is reordered."""
        meeting, values = self._meeting, self._meeting.survey.evaluation.values
        variables, moving = meeting.pairing.outlines[0].by_name, blame.depends_on(self._comparison)
        vectors = {variables[name].free.size: name for name in moving if variables[name].free.ndim == 1}
        for size, name in vectors.items():
            if not 1 < size <= _MOST_LEVELS or (slots := self._slots(name, size)) is None:
                continue
            order = np.argsort(slots)
            changed = {key: one[:, order] if one.shape[1:] == (size,) else one for key, one in values.items()}
            if self._may_agree(changed) and self._agrees(meeting.followed(changed)):
                message = (
                    f"{self._labels[1]}'s {name} has {self._labels[0]}'s elements in the order "
                    f"{', '.join(str(at + 1) for at in order)}, as when a factor's levels are numbered otherwise: R's "
                    "`factor` sorts them, and `pd.factorize` does not. In that order, the densities agree."
                )
                return Cause("permuted", blame.port_name(meeting, name), message)
        return None

    def _slots(self, name: str, size: int) -> Indices | None:
        """For each element, the place in the port's vector at which a step changes the density as it does here."""
        meeting, survey, densities = self._meeting, self._meeting.survey, self._comparison.densities[0]
        rays = (ray for ray in survey.rays if ray.variable == name and ray.element >= 0)
        steps = {ray.element: ray.at[0] for ray in rays if np.isfinite(densities[ray.at[0]])}
        if len(steps) < size:
            return None
        element, slot = np.tile(np.divmod(np.arange(size**2), size), 2)
        ends = np.array([steps[one] for one in element[: size**2]])
        points = taken(survey.evaluation.values, np.append(np.full(size**2, survey.base), ends))
        rows = np.arange(len(element))
        for one in (one for one in points.values() if one.shape[1:] == (size,)):
            one[rows, element], one[rows, slot] = one[rows, slot], one[rows, element]
        followed = meeting.followed(points, np.array([0]))
        before, after = np.split(
            followed.evaluation.log_density(meeting.route.left_out) - followed.determinants.logs, 2
        )
        densities = densities - meeting.determinants.logs
        misses = np.abs(after - before - (densities[ends] - densities[survey.base])).reshape(size, size)
        slots: Indices = linear_sum_assignment(np.nan_to_num(misses, nan=1e100, posinf=1e100))[1]
        return slots if (slots != np.arange(size)).any() else None

    def missing_jacobian(self) -> Cause | None:
        """The log Jacobians of powers, logs and logits are sums of a few functions, with halves as coefficients."""
        comparison, meeting = self._comparison, self._meeting
        features = {"the log Jacobian of the map between the two sides' variables": comparison.jacobians}
        for name in blame.depends_on(comparison)[: 2 * _MOST_SUSPECTS]:
            variable = meeting.pairing.outlines[0].by_name[name]
            values = flat(meeting.survey.evaluation.values[name])[:, variable.elements]
            forms = {"log({})": np.log(values), "log(1 − {})": np.log1p(-values), "{}": values}
            total = "Σ " * (values.shape[1] > 1)
            features |= {
                total + form.format(name): one.sum(1) for form, one in forms.items() if not variable.is_discrete
            }
        at = comparison.is_bulk & comparison.is_compared
        features = {text: one for text, one in features.items() if at.any() and 0 < np.ptp(one[at]) < np.inf}
        jacobian, *others = list(features) or [""]
        for texts in ([jacobian], others, list(features)):
            if not (features and texts):
                continue
            columns = np.column_stack([features[text][at] - features[text][at].mean() for text in texts])
            halves = np.round(-2 * np.linalg.lstsq(columns, comparison.gaps[at] - comparison.gaps[at].mean())[0]) / 2
            parts = {text: half for text, half in zip(texts, halves, strict=True) if half}
            added = np.sum([half * features[text] for text, half in parts.items()], axis=0)
            if parts and np.abs(halves).max() <= 3 and self._agrees(_plus(comparison.followed, added), True):
                sums = " ".join(
                    f"{'−+'[int(k > 0)]} {'' if abs(k) == 1 else f'{abs(k):g} × '}{text}" for text, k in parts.items()
                )
                message = (
                    f"The densities agree once {self._labels[1]}'s log density has {sums}, in {self._labels[0]}'s "
                    "names. A missing Jacobian does that, as does a shape that is off by as much."
                )
                return Cause("missing-jacobian", "", message)
        return None

    def other_data(self) -> Cause | None:
        if not (data := other_data(self._comparison)):
            return None
        given = self._port.setup.args
        args: dict[str, Any] = {
            name: values.astype(np.asarray(given[name]).dtype) if not (values % 1).any() else values
            for name, values in data.items()
            if name in given
        }
        args = {name: values if values.ndim else values.item() for name, values in args.items()}
        if not (ask_worker(self._port, Modelled.rebuild, None, args, data) and self._agrees(self._meeting.followed())):
            return None
        name = next(iter(data))
        own = self._meeting.pairing.outlines[1].data.get(name, numbers(given).get(name, np.zeros(0)))
        index = np.argwhere(np.atleast_1d(own != data[name]))
        first = f"{name}[{','.join(str(i + 1) for i in index[0])}]" if own.size > 1 else name
        values = [f"{np.atleast_1d(one)[tuple(index[0])]:.10g}" for one in (data[name], own)]
        message = f"The data differ: {first} is {values[0]} in {self._labels[0]} and {values[1]} in {self._labels[1]}."
        return Cause(
            "different-data",
            name * (name in self._meeting.pairing.outlines[1].places),
            f"{message} On {self._labels[0]}'s {', '.join(data)}, the densities agree.",
        )

    def by_edit(self, seconds: float) -> Cause | None:
        deadline, meeting = time.monotonic() + seconds, self._meeting
        outlines = meeting.pairing.outlines
        places = {term: outlines[1].places[term] for term in self._terms if term in outlines[1].places}
        names = {term: blame.reference_name(meeting, term) for term in places}
        truncations = {
            term: outlines[0].truncations[name] for term, name in names.items() if name in outlines[0].truncations
        }
        for trial in ask_worker(self._port, Modelled.trials, places, truncations) if seconds else ():
            if time.monotonic() > deadline:
                break
            if self._mends(trial):
                edit, where = trial.edit, "" if trial.is_whole else " inside the bounds"
                change = f"`{edit.new}` in place of `{' '.join(edit.old.split())}` at {edit.file}:{edit.line}"
                message = f"{_SLIPS[trial.code]}. With {change}, the densities agree{where}."
                return Cause(trial.code, trial.term, message, edit if trial.is_whole else None)
        return None

    def _mends(self, trial: Trial) -> bool:
        try:
            if not ask_worker(self._port, Modelled.rebuild, trial.edit, {}, {}):
                return False
            values = self._meeting.survey.evaluation.values
            return self._may_agree(values) and self._agrees(self._meeting.followed(), not trial.is_whole)
        except SideError:
            return False


def _plus(followed: Followed, term: Floats) -> Followed:
    terms = followed.evaluation.terms | {_TERM: followed.evaluation.terms.get(_TERM, 0) + term}
    return dataclasses.replace(followed, evaluation=dataclasses.replace(followed.evaluation, terms=terms))
