import numpy as np
import pytest

import bayesparity as bp
from bayesparity.core.derived import Derivations, picked
from bayesparity.core.expressions import Expression
from bayesparity.core.values import Array, Record
from bayesparity.errors import SuiteError

ARRAYS = {"tau": [4.0, 16.0], "sigma.y": 3.0, "lambda": 2.0, "b": [[1.0, 5.0, 0.0], [2.0, 9.0, 0.0]], "a b": 1.0}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tau ** -0.5", [0.5, 0.25]),
        ("-lambda^2 + 1e-1*sigma.y", -3.7),
        ("b[2] - b[1]", [4, 7]),
        ("tau * b", [[4, 20, 0], [32, 144, 0]]),
        ("inv_logit(logit(`a b` / 4)) * pi", np.pi / 4),
        ("pmax(tau, 5) > 5", [0, 1]),
    ],
)
def test_expressions(text, expected):
    np.testing.assert_allclose(Expression(text).evaluate(ARRAYS), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tau +", "not a whole expression"),
        ("", "not a whole expression"),
        ("sqr(tau)", "Did you mean `sqrt`"),
        ("open(tau)", "no function open"),
        ("log(tau, 2)", "one argument"),
        ("b[0]", "counts from 1"),
        ("b[4]", r"no element \[4\]"),
        ("'text'", "may hold only"),
        ("[tau]", "may hold only"),
        ("b[1] + b[1,1] * three", "do not line up"),
    ],
)
def test_what_cannot_be_computed_is_named(text, message):
    with pytest.raises(SuiteError, match=message):
        Expression(text).evaluate({**ARRAYS, "three": [1, 2, 3]})


def test_columns_gain_elements_and_stay_draws():
    data = np.arange(24.0).reshape(2, 4, 3)
    draws = Array(data, labels=(None, None, ("z[1]", "mu", "z[0]")), axes=("chain", "draw", "variable"))
    (found,) = Derivations({"theta": "mu + 2 * z"}).applied(Record(("fit",), (draws,)), "R").items
    assert (found.labels[-1][3:], found.axes) == (("theta[1]", "theta[2]"), draws.axes)
    np.testing.assert_array_equal(found.data[..., 3:], data[..., [1]] + 2 * data[..., [2, 0]])


def test_a_side_keeps_its_own_and_needs_the_inputs_otherwise():
    result = Record(("sd", "tau"), (Array(np.array(9.0)), Array(np.array(4.0))))
    assert Derivations({"sigma": "tau ** -0.5"}, {"sigma": "sd"}).applied(result, "R") is result
    with pytest.raises(SuiteError, match="computes v from prec, but R has only sd and tau"):
        Derivations({"v": "1 / prec"}).applied(result, "R")


@pytest.mark.parametrize(
    ("port", "verdict"),
    [("dict(mu=1, sigma=0.5)", "pass"), ("dict(mu=1, sigma=0.25)", "fail"), ("dict(mu=1, sigma=0.5, tau=5)", "fail")],
)
def test_a_derived_output_is_compared_and_so_is_an_input_that_both_have(port, verdict):
    result = bp.check(r_code="list(mu = 1, tau = 4)", python_code=port, derive={"sigma": "tau ** -0.5"}, locate=0)
    assert result.verdict == verdict
    assert any("sigma = tau ** -0.5" in line for line in result.scope)


@pytest.mark.parametrize(
    ("labels", "name", "place"),
    [
        ("312", "b[1]", 1),
        ("201", "b[1]", 1),
        ("234", "b[2]", 0),
        ("cba", "b[a]", 2),
        ("abc", "b[1]", 0),
        ("025", "b[2]", 1),
    ],
)
def test_an_element_is_found_by_its_label(labels, name, place):
    data = np.arange(6.0).reshape(1, 2, 3)
    fit = Record(("b",), (Array(data, None, (None, None, tuple(labels)), ("chain", "draw", "variable")),))
    text = name if name[2].isdecimal() else f"`{name}`"
    for found in (picked(fit, [name], "Python"), Derivations({"d": text}).applied(fit, "Python")):
        assert found.items[-1].data.tolist() == data[..., place].tolist()
    with pytest.raises(SuiteError, match="no element"):
        picked(fit, ["b[9]"], "Python")


def test_a_name_in_another_case_is_another_output():
    found = Derivations({"N": "n + 1"}).applied(Record(("n",), (Array(np.array(2.0)),)), "R")
    assert (found.names, found.items[1].data) == (("n", "N"), 3)
