"""The notation of a request, as in Gamma(shape 15, rate 20.6)."""

import math
from collections.abc import Callable, Mapping

from bayesparity.instruments.tape.plan import Departure
from bayesparity.instruments.tape.tape import Site

_Asked = tuple[str, dict[str, float]]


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
    """What each side asked for, in terms that can be compared and with enough digits to tell them apart."""
    sides = (reference, departure.reference), (port, departure.port)
    if departure.detail:
        asked = [(_WHOLE.get(site.form, "Categorical"), {departure.detail: values[0]}) for site, values in sides]
    elif reference.family == port.family == "gamma":
        asked = _gammas(departure, reference, port)
    else:
        asked = [_ASKED[site.form](*values) for site, values in sides]
        if reference.family == "normal" and (departure.reference[0] == 0) != (departure.port[0] == 0):
            # One side adds the mean afterwards.
            asked = [(name, dict(list(values.items())[1:])) for name, values in asked]
    (_, theirs), (_, mine) = asked
    pairs = [
        (a, b) for a, b in zip(theirs.values(), mine.values(), strict=False) if not math.isclose(a, b, rel_tol=1e-12)
    ]
    digits = next((n for n in range(3, 16) if all(f"{a:.{n}g}" != f"{b:.{n}g}" for a, b in pairs)), 3)
    first, second = (
        f"{name}({', '.join(f'{key} {_number(value, digits)}' for key, value in values.items())})"
        for name, values in asked
    )
    return first, second


def _gammas(departure: Departure, reference: Site, port: Site) -> list[_Asked]:
    """Both in R's terms, unless the port has passed R's own number as the other parameter."""
    (their_shape, _, their_scale), (shape, location, scale) = departure.reference, departure.port
    forms = reference.form, port.form
    sides = [_ASKED[reference.form](*departure.reference), _ASKED[port.form](*departure.port)]
    if port.function == "dirichlet":
        return [("Dirichlet", {"shape": value}) for value in (their_shape, shape)]
    if location:
        return [sides[0], (sides[1][0], {**sides[1][1], "loc": location})]
    if 1 in (their_scale, scale) or "chi-square" in forms:
        # A side scales the variate afterwards, so only the shapes can be compared.
        if port.form == "chi-square":
            return [("Chi-square", {"df": 2 * value}) for value in (their_shape, shape)]
        return [("Gamma", {"shape": value}) for value in (their_shape, shape)]
    their_number, number = (list(values.values())[-1] for _, values in sides)
    if math.isclose(their_number, number, rel_tol=1e-7):
        return sides
    exponentials = all(form.startswith("exponential") for form in forms)
    form = reference.form if exponentials else reference.form.replace("exponential", "gamma")
    form = port.form if port.form == "inverse-gamma" else form
    return [_ASKED[form](*values) for values in (departure.reference, departure.port)]


def _number(value: float, digits: int) -> str:
    return f"{value:g}" if (2 * value) % 1 == 0 else f"{value:.{digits}g}"
