"""Against values that others published: NIST's certified regressions and posteriordb's reference draws."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import linalg

from bayesparity.errors import InputError
from bayesparity.models.regression import exact_posterior, least_squares, regress

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", *(f"Wampler{number}" for number in range(1, 6))]


def read_nist(path):
    certified = np.array(re.findall(r"^\s+B(\d+)\s+(\S+)\s+(\S+)", path.read_text(), re.MULTILINE), dtype=float)
    data = np.loadtxt(path, skiprows=60)
    X = data[:, 1:] ** certified[:, 0] if data.shape[1] == 2 else np.column_stack([np.ones(len(data)), data[:, 1:]])
    return X, data[:, 0], certified[:, 1], certified[:, 2]


def digits(values, certified):
    return -np.log10(max(np.abs(values / certified - 1).max(), 1e-15))


@pytest.mark.parametrize("name", NIST)
def test_nist_coefficients_are_within_a_digit_of_plain_qr(name, outside):
    X, y, coefficients, errors = read_nist(outside / "nist" / f"{name}.dat")
    Q, R = np.linalg.qr(X)
    assert digits(least_squares(X, y), coefficients) >= digits(linalg.solve_triangular(R, Q.T @ y), coefficients) - 1
    if errors.any():
        assert digits(exact_posterior(X, y).coefficients.scale, errors) > 6
    else:
        with pytest.raises(InputError, match="fits the data exactly"):
            exact_posterior(X, y)


@pytest.mark.parametrize(
    ("folder", "formula"),
    [
        (
            "mesquite-logmesquite",
            "log(weight) ~ log(diam1) + log(diam2) + log(canopy_height) + log(total_height) + log(density) + group",
        ),
        ("earnings-logearn_height_male", "log(earn) ~ height + male"),
        ("kidiq_with_mom_work-kidscore_mom_work", "kid_score ~ factor(mom_work)"),
    ],
)
def test_posteriordb_posteriors(folder, formula, outside):
    data, reference = (pd.read_csv(outside / "posteriordb" / folder / name) for name in ("data.csv", "reference.csv"))
    fit = regress(formula, data, prior="flat-sigma", draws=40_000, rng=1)
    for table in (fit.exact(), fit.summary()):
        ours = table.drop(["sigma2", "tau"])
        for column, spread in {"mean": 1, "sd": 0.75, "2.5%": 2.7, "50%": 1.25, "97.5%": 2.7}.items():
            # The Monte Carlo error of 10,000 reference draws, and of our 40,000.
            error = spread * ours["sd"].to_numpy() * np.sqrt(1 / 10_000 + 1 / 40_000)
            assert np.abs((ours[column].to_numpy() - reference[column]) / error).max() < 4


def test_least_squares_recovers_an_exact_fit_to_the_last_digits(outside):
    X, y, coefficients, _ = read_nist(outside / "nist" / "Wampler1.dat")
    assert digits(least_squares(X, y), coefficients) > 14.5
