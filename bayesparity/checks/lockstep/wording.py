"""Putting requests and differences into words."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from bayesparity.checks.compare import describe_gap, element_text
from bayesparity.checks.lockstep.gaps import CHAIN, Output
from bayesparity.checks.names import indexed
from bayesparity.checks.trees import labels_of
from bayesparity.sides.tape.plan import Departure
from bayesparity.sides.tape.tape import Site

_Asked = tuple[str, Mapping[str, float]]
_TINY = 1e-5


def _rate(scale: float) -> float:
    return 1 / scale if scale else math.inf


def _binomial(trials: float, chance: float, *_: float) -> _Asked:
    if math.isnan(chance):
        return "Multinomial", {"size": trials}
    return (
        ("Bernoulli", {"probability": chance}) if trials == 1 else ("Binomial", {"size": trials, "probability": chance})
    )


_ASKED: Mapping[str, Callable[..., _Asked]] = {
    "normal": lambda mean, sd: ("Normal", {"mean": mean, "sd": sd}),
    "lognormal": lambda mean, sd: ("Lognormal", {"meanlog": mean, "sdlog": sd}),
    "uniform": lambda low, width: ("Uniform", {"from": low, "to": low + width}),
    "gamma-rate": lambda shape, _, scale: ("Gamma", {"shape": shape, "rate": _rate(scale)}),
    "gamma-scale": lambda shape, _, scale: ("Gamma", {"shape": shape, "scale": scale}),
    "inverse-gamma": lambda shape, _, scale: ("Inv-Gamma", {"shape": shape, "scale": _rate(scale)}),
    "chi-square": lambda shape, *_: ("Chi-square", {"df": 2 * shape}),
    "exponential-rate": lambda _, __, scale: ("Exponential", {"rate": _rate(scale)}),
    "exponential-scale": lambda _, __, scale: ("Exponential", {"scale": scale}),
    "beta": lambda a, b, *_: ("Beta", {"shape1": a, "shape2": b}),
    "t": lambda df, *_: ("t", {"df": df}),
    "poisson": lambda mean, *_: ("Poisson", {"mean": mean}),
    "negative-binomial": lambda size, chance, *_: ("Negative binomial", {"size": size, "probability": chance}),
    "binomial": _binomial,
    "categorical": _binomial,
}
_WHOLE = {"multivariate-normal": "MVNormal", "wishart": "Wishart", "permutation": "Permutation"}


def requests(departure: Departure, reference: Site, port: Site) -> tuple[str, str]:
    """What each side asked for, with enough digits to tell them apart."""
    pairs = [
        (a, b)
        for a, b in zip(departure.reference, departure.port, strict=True)
        if not math.isclose(a, b, rel_tol=1e-12)
    ]
    digits = next((n for n in range(3, 16) if all(f"{a:.{n}g}" != f"{b:.{n}g}" for a, b in pairs)), 3)

    def asked(site: Site, parameters: tuple[float, ...]) -> str:
        if departure.detail:
            name, values = _WHOLE.get(site.form, "Categorical"), {departure.detail: parameters[0]}
        else:
            name, values = _ASKED[site.form](*parameters)  # type: ignore[assignment]
        return f"{name}({', '.join(f'{key} {_number(value, digits)}' for key, value in values.items())})"

    return asked(reference, departure.reference), asked(port, departure.port)


def _number(value: float, digits: int) -> str:
    return f"{value:g}" if (2 * value) % 1 == 0 else f"{value:.{digits}g}"


def first_wrong(output: Output) -> tuple[int, ...]:
    """The index of the first element that differs, along the chain."""
    if not output.wrong.ndim:
        return ()
    moved = np.moveaxis(output.wrong, output.axis, 0)
    index = [int(i) for i in np.unravel_index(int(np.argmax(moved)), moved.shape)]
    index.insert(output.axis, index.pop(0))
    return tuple(index)


def difference(output: Output, labels: tuple[str, str]) -> str:
    """Where an output first differs, and how the difference goes on."""
    if not output.aligned or len(output.along) < CHAIN:
        return describe_gap(output.pair, output.wrong, labels)
    index, rows = first_wrong(output), output.wrong_rows
    where = [
        keys[i] if keys and axis != output.axis else i + 1 + output.first_row * (axis == output.axis)
        for axis, (keys, i) in enumerate(zip(labels_of(output.pair.reference), index, strict=True))
    ]
    first, second = (element_text(side, index) for side in (output.pair.reference, output.pair.port))
    text = f"{indexed(output.name, where)} is {first} in {labels[0]} and {second} in {labels[1]}."
    text += f" {len(rows):,} of {len(output.along):,} draws {'differs' if len(rows) == 1 else 'differ'}."
    before, largest = output.along[: rows[0]].max(initial=0.0), output.along.max()
    if output.dies_out and len(rows) > 1:
        last = rows[-1] + 1 + output.first_row
        text += f" The difference dies out after draw {last:,}, as that of a starting value does."
    elif rows[0] and output.along[rows[0]] > 1000 * before:
        text += f" It jumps there from {before:.1g} to {output.along[rows[0]]:.1g} (relative)."
    elif rows[0]:
        text += " It grows gradually, but faster than rounding would make it."
    return text + (f" It would pass at rtol = {largest * 1.06:.2g}." if largest < _TINY else "")
