"""Calibration reads code as people write it, and says what is wrong with code that does not fit."""

import re

import numpy as np
import pandas as pd
import pytest

QUICK = {"resolution": 0.2}


def simulator():
    def simulate(rng):
        mu, tau = rng.normal(size=2) * [1, 10], rng.normal()
        return {"mu": mu, "tau": tau, "y": np.array([*mu, tau]) + rng.normal(size=3) * [1, 10, 1]}

    return simulate


def fitter(form):
    """`form` lays out the draws, given as a matrix with the columns mu[1], mu[2] and tau."""
    return lambda y, rng: form(y / 2 + rng.normal(size=(60, 3)) * [1, 10, 1] / 2**0.5)


FORMS = {
    "dict": (lambda d: {"mu": d[:, :2], "tau": d[:, 2], "acceptance": 0.4}, {}),
    "draws last": (lambda d: {"mu": d[:, :2].T, "tau": d[:, 2:]}, {}),
    "chains": (lambda d: {"mu": d[:, :2].reshape(3, 20, 2), "tau": d[:, 2].reshape(3, 20)}, {}),
    "two chains": (lambda d: {"mu": d[:, :2].reshape(2, 30, 2), "tau": d[:, 2].reshape(2, 30)}, {"draw_axis": 1}),
    "frame": (lambda d: pd.DataFrame(d[:, ::-1], columns=["tau", "mu[1]", "mu[0]"]), {}),
    "nested": (lambda d: {"draws": {"MU": d[:, :2], "tau": d[:, 2]}, "seconds": 1}, {}),
    "list of dicts": (lambda d: [{"mu": row[:2], "tau": row[2]} for row in d[:30]], {}),
    "tuple": (lambda d: (d[:, :2], d[:, 2]), {}),
    "matrix": (lambda d: d[:, [2, 0, 1]], {"parameters": ["tau", "mu"]}),
    "renamed": (
        lambda d: {"a": d[:, 0], "b": d[:, 1], "t": d[:, 2]},
        {"rename": {"a": "mu[1]", "b": "mu[2]", "tau": "t"}},
    ),
    "burn-in": (lambda d: np.vstack([np.full((30, 3), 99), d]), {"burn_in": 30}),
    "subset": (lambda d: {"tau": d[:, 2]}, {"ignore": ["mu"]}),
}


@pytest.mark.parametrize("name", FORMS)
def test_forms_of_draws(calibrate, name):
    form, keys = FORMS[name]

    def simulate(replicates, rng):
        truth, errors = rng.normal(size=(2, replicates, 3)) * [1, 10, 1]
        return {"mu": truth[:, :2], "tau": truth[:, 2], "y": truth + errors}

    assert calibrate(python=fitter(form), simulate=simulate, vectorised=["simulate"], **QUICK, **keys).verdict == "pass"


def test_named_columns_from_r(calibrate):
    keys = {"simulate": "samplers.py:simulate", "vectorised": ["simulate"]}
    assert calibrate(r="reference.R:fit_line", **keys, **QUICK).verdict == "pass"


def test_an_exact_posterior_as_a_scipy_distribution(calibrate):
    def simulate(rng):
        mu = rng.normal()
        return {"mu": mu, "y": mu + rng.normal()}

    def fit(y, sd):
        from scipy import stats

        return stats.norm(y / 2, sd)

    assert calibrate(python=fit, simulate=simulate, args={"sd": 0.5**0.5}, **QUICK).verdict == "pass"


def test_data_of_changing_length_in_a_frame_with_whole_numbers(calibrate):
    def simulate(rng):
        mu, n = rng.normal(), rng.integers(1, 9)
        return {"mu": mu, "n": n, "rows": pd.DataFrame({"y": mu + rng.normal(size=n)})}

    def fit(rows, n, rng, weight):
        total = sum(rows.y[i] for i in range(n))
        return {"mu": rng.normal(weight * total / (1 + weight * n), (1 + weight * n) ** -0.5, 50), "n": n}

    assert calibrate(python=fit, simulate=simulate, args={"weight": 1}, **QUICK).verdict == "pass"
    assert calibrate(python=fit, simulate=simulate, args={"weight": 0}, **QUICK).diagnoses[0].code == "misuses-data"


def test_the_truth_is_not_handed_to_a_fit_as_its_starting_value(calibrate):
    def fit(y, rng, tau=None):
        assert tau is None
        return {"tau": y[2] / 2 + rng.normal(size=50) / 2**0.5}

    assert calibrate(python=fit, simulate=simulator(), parameters=["tau"], **QUICK).verdict == "pass"


def test_constant_elements_are_left_out(calibrate):
    def simulate(rng):
        mu = rng.normal()
        return {"effects": [0, mu], "y": mu + rng.normal()}

    def fit(y, rng):
        return np.outer(rng.normal(y / 2, 0.5**0.5, 50), [0, 1])

    result = calibrate(python=fit, simulate=simulate, **QUICK)
    assert (result.verdict, [row[0] for row in result.tables[0].rows]) == ("pass", ["effects[2]"])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"simulate": None}, "needs `simulate`"),
        ({"simulate": lambda rng: (1, 2)}, "by name"),
        ({"simulate": lambda rng: {"mu": [1, 2], "tau": 1, "y": rng.normal(size=3)}}, 'method = "fixed"'),
        ({"simulate": lambda: {"mu": [1, 2], "tau": 1, "y": [1, 2, 3]}, "method": "fixed"}, "no data that"),
        ({"simulate": lambda rng: {"mu": rng.random(2000), "tau": 1, "y": 1}}, "takes 1,000"),
        ({"python": fitter(lambda d: {"mu": d[:, :2], "precision": d[:, 2]})}, "returns `tau`, which"),
        ({"python": fitter(lambda d: {"mu": d, "tau": d[:, 2]})}, r"shape \(60, 3\)"),
        ({"python": fitter(lambda d: {"mu": d[:2, :2], "tau": d[:2, 2]})}, "draw_axis"),
        ({"python": fitter(lambda d: {"mu": d[1:, :2], "tau": d[:, 2]})}, "as many draws"),
        ({"python": fitter(lambda d: {"mu": d[:, :2], "tau": np.sqrt(d[:, 2])})}, "NaN .* of `tau`"),
        (
            {"python": fitter(lambda d: {"prior": {"tau": d}, "posterior": {"tau": d}})},
            "returns `prior` and `posterior` by name",
        ),
        ({"python": fitter(lambda d: 1 / 0)}, "ZeroDivisionError.* given y ="),
        ({"log_likelihood": lambda mu, tau, y: 0, "parameters": ["tau"]}, "takes `mu`, which"),
        ({"log_likelihood": lambda y: 0}, "must take the parameters"),
        ({"log_likelihood": lambda tau: np.nan}, "NaN at parameters"),
        ({"parameters": ["nu"]}, "names `nu`"),
        ({"vectorised": True}, "first axis of replicates"),
        ({"interval_level": 0.9}, "lower limit"),
        ({"binomial": {"successes": "y", "trials": "n"}}, "args.n"),
        ({"simulate_data": lambda mu: 0}, "geweke"),
        ({"steps": 3}, "no use"),
    ],
)
def test_code_that_does_not_fit_is_told_why(calibrate, keys, words):
    result = calibrate(**{"python": fitter(FORMS["dict"][0]), "simulate": simulator()} | keys)
    assert result.verdict == "error"
    assert re.search(words, result.summary)
