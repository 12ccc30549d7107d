"""How each conjugate family is written on the command line. It imports nothing heavy, since `--help` reads it."""

from dataclasses import dataclass

from bayesparity.errors import InputError


@dataclass(frozen=True)
class Form:
    model: str
    prior: tuple[str, ...]
    columns: tuple[str, ...]
    """The numbers in one item of data, between slashes, and the names of their columns in a table."""
    last_optional: bool = False
    stepwise: bool = False
    """Whether each item is a batch with a row of its own in the output, or one observation of a single batch."""
    categories: bool = False
    known: str = ""

    @property
    def item(self) -> str:
        if self.categories:
            return "COUNT/COUNT/..."
        names = [name.upper() for name in self.columns]
        return f"{names[0]} or {'/'.join(names)}" if self.last_optional else "/".join(names)

    @property
    def usage(self) -> str:
        prior = f"--prior {' '.join(self.prior).upper()}{'...' * self.categories} " if self.prior else ""
        return f"{prior}{f'{option(self.known)} NUMBER ' if self.known else ''}{self.item} ..."


_SIGMA2 = ("sigma2_shape", "sigma2_scale")
FAMILIES = {
    "beta-binomial": Form("BetaBinomial", ("alpha", "beta"), ("successes", "trials"), stepwise=True),
    "beta-negative-binomial": Form("BetaNegativeBinomial", ("alpha", "beta"), ("successes", "trials"), stepwise=True),
    "gamma-poisson": Form("GammaPoisson", ("shape", "rate"), ("count", "exposure"), last_optional=True, stepwise=True),
    "gamma-exponential": Form("GammaExponential", ("shape", "rate"), ("time", "observed"), last_optional=True),
    "normal-known-variance": Form("NormalKnownVariance", ("mu_mean", "mu_variance"), ("y",), known="known_variance"),
    "normal-known-mean": Form("NormalKnownMean", _SIGMA2, ("y",), known="known_mean"),
    "normal-inverse-gamma": Form("NormalInverseGamma", ("mu_mean", "mu_count", *_SIGMA2), ("y",)),
    "normal-sample": Form("NormalSample", (), ("y",)),
    "dirichlet-multinomial": Form("DirichletMultinomial", ("alpha",), (), stepwise=True, categories=True),
}


def find_family(word: str) -> tuple[str, Form]:
    if word.lower() not in FAMILIES:
        raise InputError(f"There is no family {word!r}. The families are {', '.join(FAMILIES)}.")
    return word.lower(), FAMILIES[word.lower()]


def option(parameter: str) -> str:
    return "--" + parameter.replace("_", "-")


def is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True
