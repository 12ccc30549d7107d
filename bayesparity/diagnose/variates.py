"""Explanations of a port that asks for other variates than R. The check keeps those that work when tried."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

Parameters = tuple[float, ...]
_SHAPE_NAMES = {
    "chi-square": ("degrees of freedom",),
    "t": ("degrees of freedom",),
    "beta": ("first shape", "second shape"),
    "poisson": ("mean",),
    "binomial": ("number of trials",),
    "negative-binomial": ("size",),
    "gamma-scale": ("shape",),
    "inverse-gamma": ("shape",),
}
_LOCATION, _SCALE = -2, -1
_PLACING = _LOCATION, _SCALE
_SHIFTED_BY_MISTAKE = ("gamma-scale", "exponential-scale", "inverse-gamma")
_SMALL_OFFSET = 3


@dataclass(frozen=True)
class Request:
    """One of the port's call sites, against the one of R's that fed it."""

    function: str
    form: str
    samples: Sequence[tuple[Parameters, Parameters]]
    """R's parameters and the port's at the first and the last draw that differ: shapes, location and scale."""
    detail: str
    """Where the parameters are one element of a vector or matrix, which."""
    scaled: bool
    """Whether the port passes a scale."""
    their_form: str


@dataclass(frozen=True)
class Remedy:
    code: str
    parameter: int | tuple[int, int]
    change: Callable[[Any], Any]
    advice: str
    action: str
    """The change as the subject of a sentence, which the call's name follows."""
    fits: bool = False
    """Whether it is seen to turn the port's parameter into R's. It may work without that, where R scales afterwards."""


def remedies(request: Request) -> list[Remedy]:
    """The changes worth trying at a site, the most specific first."""
    with np.errstate(all="ignore"):
        found = list(_misplaced(request))
        # Two exchanged constants are also each off by a constant, and both changes together would undo each other.
        if not any(remedy.fits for remedy in found):
            found += [remedy for rule in (_scales, _matrices, _shapes, _offsets, _indices) for remedy in rule(request)]
    return sorted(found, key=lambda remedy: not remedy.fits)


def _close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-7)


def _misplaced(request: Request) -> Iterator[Remedy]:
    """A right number in another parameter's place."""
    if request.detail or not request.samples:
        return
    (reference, port), form = request.samples[-1], request.form
    scipy = request.function.endswith(".rvs")
    if form == "beta" and _close(reference[0], port[1]) and _close(reference[1], port[0]):
        advice = "The two shapes are exchanged."
        yield Remedy("swapped", (0, 1), lambda both: both[::-1], advice, "Exchanging the shapes of", fits=True)
    elif form == "negative-binomial" and _close(reference[1], 1 - port[1]):
        advice = "The probability is 1 minus R's: both libraries take that of a success, and count failures."
        yield Remedy("complement", 1, lambda p: 1 - p, advice, "Passing 1 - p to", fits=True)
    elif scipy and form == "uniform" and _close(reference[_SCALE], port[_SCALE] - port[_LOCATION]):
        advice = "SciPy's uniform takes a start and a width: pass scale = high - low."
        action = "Passing the width, not the upper end, to"
        yield Remedy("parameter-offset", _PLACING, lambda ends: (ends[0], ends[1] - ends[0]), advice, action, fits=True)
    elif scipy and form in _SHIFTED_BY_MISTAKE and port[_LOCATION] and port[_SCALE] == 1:
        for invert in (False, True):

            def as_scale(placing: Sequence[Any], invert: bool = invert) -> tuple[Any, Any]:
                return 0, _inverse(placing[0]) if invert else placing[0]

            # The request holds an inverse gamma's scale as that of the gamma behind it.
            rate = invert != (form == "inverse-gamma")
            advice = (
                f"SciPy reads this argument as `loc`, a shift: pass {'scale=1 / rate' if rate else 'it as scale='}."
            )
            action = f"Passing {'1 / loc' if rate else 'loc'} as the scale of"
            fits = _close(as_scale(port[_LOCATION:])[1], reference[_SCALE])
            yield Remedy("rate-for-scale" if rate else "swapped", _PLACING, as_scale, advice, action, fits)


def _scales(request: Request) -> Iterator[Remedy]:
    if not request.scaled or request.detail:
        return
    library = "SciPy" if request.function.endswith(".rvs") else "NumPy"
    library = f"random.{request.function}" if request.function.endswith(("variate", "gauss")) else library
    changes: list[tuple[str, Callable[[Any], Any], str, str]] = []
    if request.form in ("gamma-scale", "exponential-scale"):
        fix = ", and so does this call in R: do not invert it" if request.their_form == "gamma-scale" else ""
        advice = f"{library} takes a scale{fix or ': pass 1 / rate'}."
        changes = [("rate-for-scale", _inverse, advice, "Inverting the scale of")]
    elif request.form == "exponential-rate":
        changes = [("rate-for-scale", _inverse, f"{library} takes a rate: pass 1 / scale.", "Inverting the rate of")]
    elif request.form == "inverse-gamma":
        advice = "SciPy's invgamma takes the gamma's rate as its scale: do not invert it."
        changes = [("rate-for-scale", _inverse, advice, "Inverting the scale of")]
    elif request.form in ("normal", "lognormal"):
        takes, passing = f"{library} takes a standard deviation:", "Passing {} as the sd of".format
        squared = "R passes the square of this as its sd: one side confuses sd and variance."
        changes = [
            ("variance-for-sd", np.sqrt, f"{takes} pass sqrt(variance).", passing("the square root")),
            ("variance-for-sd", _root_of_inverse, f"{takes} pass 1 / sqrt(precision).", passing("1 / the square root")),
            ("variance-for-sd", np.square, squared, "Squaring the sd of"),
            ("reciprocal", _inverse, f"{takes} pass the reciprocal of this.", "Inverting the sd of"),
        ]
    for code, change, advice, action in changes:
        fits = any(_close(change(port[_SCALE]), reference[_SCALE]) for reference, port in request.samples[-1:])
        yield Remedy(code, _SCALE, change, advice, action, fits)


def _root_of_inverse(x: Any) -> Any:
    return _inverse(np.sqrt(x))


def _inverse(x: Any) -> Any:
    return np.divide(1.0, x)


def _matrices(request: Request) -> Iterator[Remedy]:
    if request.form == "wishart" and request.detail.startswith("scale"):
        advice = "The scale matrix is the inverse of R's: invert it."
        yield Remedy("rate-for-scale", _SCALE, np.linalg.pinv, advice, "Inverting the scale matrix of")
    if request.detail.startswith("covariance"):
        takes = "multivariate_normal takes a covariance:"
        advice = f"{takes} pass the inverse of the precision."
        yield Remedy("reciprocal", _SCALE, np.linalg.pinv, advice, "Inverting the matrix of")
        advice = f"{takes} pass variances, not their roots."
        yield Remedy("variance-for-sd", _SCALE, lambda root: root @ root.T, advice, "Squaring the matrix of")


def _constant_gap(request: Request, index: int, view: Callable[[float], float] = float) -> float:
    """What to add to the port's parameter to get R's, if that is the same at every sample, and otherwise 0."""
    pairs = [(view(reference[index]), view(port[index])) for reference, port in request.samples]
    if not pairs or any(_close(*pair) for pair in pairs):
        return 0.0
    gaps = [reference - port for reference, port in pairs]
    return gaps[-1] if math.isfinite(gaps[0]) and _close(gaps[0], gaps[-1]) else 0.0


def _varies(request: Request, index: int) -> bool:
    return not _close(request.samples[0][0][index], request.samples[-1][0][index])


def _offset(index: int, name: str, shown: float, change: Callable[[Any], Any]) -> Remedy:
    way, verb = ("below", "add") if shown > 0 else ("above", "subtract")
    advice = f"The {name} is {abs(shown):.6g} {way} R's for every variate: {verb} {abs(shown):.6g}."
    action = f"Adding {shown:.6g} to" if shown > 0 else f"Subtracting {-shown:.6g} from"
    return Remedy("parameter-offset", index, change, advice, f"{action} the {name} of", fits=True)


def _adding(amount: float) -> Callable[[Any], Any]:
    return lambda x: x + amount


def _shapes(request: Request) -> Iterator[Remedy]:
    wishart = request.detail == "degrees of freedom"
    names = ("degrees of freedom",) if wishart else () if request.detail else _SHAPE_NAMES.get(request.form, ())
    for index, name in enumerate(names):
        if not (amount := _constant_gap(request, index)):
            continue
        reference, port = (side[index] for side in request.samples[-1])
        name = f"number of {name}" if name.startswith("degrees") else name
        small = abs(amount) <= _SMALL_OFFSET
        if not small and (_close(reference, 2 * port) or _close(2 * reference, port)):
            times = "half" if reference > port else "twice"
            advice = f"The {name} is {times} R's: a chi-square's degrees of freedom are twice a gamma's shape."
            action = f"{'Doubling' if reference > port else 'Halving'} the {name} of"
            yield Remedy("constant-factor", index, partial(np.multiply, reference / port), advice, action, fits=True)
        # Any constant differs from any other by an offset, so it must be the size of a slip or hold as R's varies.
        elif small or _varies(request, index):
            yield _offset(index, name, amount * (2 if request.form == "chi-square" else 1), _adding(amount))


def _offsets(request: Request) -> Iterator[Remedy]:
    if request.detail or not request.samples:
        return
    if _varies(request, _LOCATION) and (amount := _constant_gap(request, _LOCATION)):
        yield _offset(_LOCATION, "mean" if request.form == "normal" else "location", amount, _adding(amount))
    gamma = request.form in ("gamma-scale", "inverse-gamma")
    if gamma and _varies(request, _SCALE) and (rate := _constant_gap(request, _SCALE, _inverse)):
        name = "rate (1 / scale)" if request.form == "gamma-scale" else "scale"
        yield _offset(_SCALE, name, rate, lambda scale: _inverse(_inverse(scale) + rate))


def _indices(request: Request) -> Iterator[Remedy]:
    if request.detail.startswith("probability"):
        index, name = 0, "probabilities"
    elif not request.detail and any(not _close(r[_LOCATION], p[_LOCATION]) for r, p in request.samples):
        index, name = _LOCATION, "means"
    else:
        return
    for step, way in ((1, "early"), (-1, "late")):

        def moved(values: Any, step: int = step) -> Any:
            return np.roll(values, step, axis=-1) if np.ndim(values) else values

        advice = f"The {name} are one place {way}: R counts from 1 and Python from 0."
        yield Remedy("shifted-index", index, moved, advice, f"Moving by one place the {name} of")
