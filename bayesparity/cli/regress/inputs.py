"""The prior and the tables that `regress` is given."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd

from bayesparity.errors import InputError
from bayesparity.models.regression import ConjugatePrior, IndependentPrior, RegressionFit
from bayesparity.models.regression.formula.evaluate import CONSTANTS
from bayesparity.models.regression.formula.syntax import Name, names_in, parse
from bayesparity.models.regression.priors import Prior
from bayesparity.tables import find_column, read_data


def choose_prior(name: str, mean: str | None, precision: str | None, shape: float | None, scale: float | None) -> Prior:
    options = {"--prior-mean": mean, "--prior-precision": precision, "--sigma2-shape": shape, "--sigma2-scale": scale}
    if name in ("jeffreys", "flat-sigma"):
        if given := [option for option, value in options.items() if value is not None]:
            raise InputError(f"{given[0]} needs --prior conjugate or --prior independent.")
        return "jeffreys" if name == "jeffreys" else "flat-sigma"
    if mean is None or precision is None or shape is None or scale is None:
        lacking = ", ".join(option for option, value in options.items() if value is None)
        raise InputError(f"--prior {name} also needs {lacking}.")
    family = ConjugatePrior if name == "conjugate" else IndependentPrior
    return family(_numbers(mean, "--prior-mean"), _numbers(precision, "--prior-precision"), shape, scale)


def read_for_formula(path: Path, formula: str) -> pd.DataFrame:
    return _read(path, (name for side in parse(formula) for name in names_in(side)))


def read_for_prediction(path: Path, fit: RegressionFit) -> pd.DataFrame:
    assert fit.design is not None
    return _read(path, fit.design.predictors)


def refuse_lookalike_levels(path: Path, fit: RegressionFit) -> None:
    """In a typed file, "wild" and "Wild." are likelier one group than two. `factor(x)` says that they are two."""
    assert fit.design is not None
    for label, levels in fit.design.levels.items():
        first: dict[str, str] = {}
        for level in levels if isinstance(fit.design.terms.variables[label], Name) else ():
            other = first.setdefault(unicodedata.normalize("NFKC", level).casefold().strip(" ."), level)
            if other != level:
                raise InputError(
                    f"{path}: {label} has both {other!r} and {level!r}. Spell them alike, or write factor({label}) "
                    "if they are different groups."
                )


def _read(path: Path, names: Iterable[str]) -> pd.DataFrame:
    """The named columns, spelt as the formula spells them. What other columns hold is no error."""
    wanted = list(dict.fromkeys(names))
    header: list[str] = []

    def is_wanted(column: str) -> bool:
        header.append(column)
        return not wanted or "." in wanted or bool(_spellings(wanted, [column]))

    frame = read_data(path, wanted=is_wanted)
    for name in wanted:
        if name not in (".", *CONSTANTS):
            try:
                find_column(name, header)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
    # A name that a column has exactly is not also taken for a looser spelling of another.
    loose = _spellings([name for name in wanted if name not in (*frame, *CONSTANTS)], list(frame.columns))
    return frame.rename(columns={column: name for name, column in loose.items() if column not in wanted})


def _spellings(names: list[str], columns: list[str]) -> dict[str, str]:
    found = {}
    for name in names:
        with suppress(InputError):
            found[name] = find_column(name, columns)
    return found


def _numbers(text: str, option: str) -> list[float]:
    try:
        return [float(word) for word in text.split()]
    except ValueError:
        raise InputError(f'{option} takes numbers with spaces between, such as "0 1.5", not {text!r}.') from None
