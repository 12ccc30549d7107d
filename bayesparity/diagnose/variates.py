"""Explanations of a port that asks for other variates than R. The check keeps those that work when tried."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Remedy:
    code: str
    parameter: int
    change: Callable[[Any], Any]
    advice: str
    fits: bool = False
    """Whether it is seen to turn the port's parameter into R's. It may work without that, where R scales afterwards."""


def remedies(request: Request) -> list[Remedy]:
    """The changes worth trying at a site, the most specific first."""
    with np.errstate(all="ignore"):
        found = [remedy for rule in (_scales, _matrices, _shapes, _offsets, _indices) for remedy in rule(request)]
    return sorted(found, key=lambda remedy: not remedy.fits)


def _close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-7)


def _scales(request: Request) -> Iterator[Remedy]:
    if not request.scaled or request.detail:
        return
    library = "SciPy" if request.function.endswith(".rvs") else "NumPy"
    library = f"random.{request.function}" if request.function.endswith(("variate", "gauss")) else library
    changes: list[tuple[str, Callable[[Any], Any], str]] = []
    if request.form in ("gamma-scale", "exponential-scale"):
        changes = [("rate-for-scale", _inverse, f"{library} takes a scale: pass 1 / rate.")]
    elif request.form == "exponential-rate":
        changes = [("rate-for-scale", _inverse, f"{library} takes a rate: pass 1 / scale.")]
    elif request.form == "inverse-gamma":
        changes = [
            ("rate-for-scale", _inverse, "SciPy's invgamma takes the gamma's rate as its scale: do not invert it.")
        ]
    elif request.form in ("normal", "lognormal"):
        takes = f"{library} takes a standard deviation:"
        changes = [
            ("variance-for-sd", np.sqrt, f"{takes} pass sqrt(variance)."),
            ("variance-for-sd", lambda x: _inverse(np.sqrt(x)), f"{takes} pass 1 / sqrt(precision)."),
            ("variance-for-sd", np.square, "R passes the square of this as its sd: one side confuses sd and variance."),
            ("reciprocal", _inverse, f"{takes} pass the reciprocal of this."),
        ]
    for code, change, advice in changes:
        fits = any(_close(change(port[_SCALE]), reference[_SCALE]) for reference, port in request.samples[-1:])
        yield Remedy(code, _SCALE, change, advice, fits)


def _inverse(x: Any) -> Any:
    return np.divide(1.0, x)


def _matrices(request: Request) -> Iterator[Remedy]:
    if request.form == "wishart" and request.detail.startswith("scale"):
        yield Remedy("rate-for-scale", _SCALE, np.linalg.pinv, "The scale matrix is the inverse of R's: invert it.")
    if request.detail.startswith("covariance"):
        takes = "multivariate_normal takes a covariance:"
        yield Remedy("reciprocal", _SCALE, np.linalg.pinv, f"{takes} pass the inverse of the precision.")
        yield Remedy("variance-for-sd", _SCALE, lambda root: root @ root.T, f"{takes} pass variances, not their roots.")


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
    advice = f"The {name} is {abs(shown):.6g} {way} R's in every draw: {verb} {abs(shown):.6g}."
    return Remedy("parameter-offset", index, change, advice, fits=True)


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
            yield Remedy("constant-factor", index, lambda x, by=reference / port: x * by, advice, fits=True)  # type: ignore[misc]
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
        name = "rate, 1 / scale," if request.form == "gamma-scale" else "scale"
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

        yield Remedy(
            "shifted-index", index, moved, f"The {name} are one place {way}: R counts from 1 and Python from 0."
        )
