"""Pairing outputs by name and by position."""

import dataclasses

import numpy as np
import pandas as pd
import pytest


@dataclasses.dataclass
class Fit:
    a: float
    b: list


ALIKE = {
    "list and dict": ("list(a = 1, b = c(2, 3))", lambda k: {"b": [2, 3], "a": k}),
    "list and dataclass": ("list(a = 1, b = c(2, 3))", lambda k: Fit(k, [2, 3])),
    "list and tuple": ("list(a = 1, b = c(2, 3))", lambda k: (k, np.array([2, 3]))),
    "list and flat array": ("list(a = 1, b = c(2, 3))", lambda k: np.array([k, 2, 3])),
    "named vector and dict": ("c(a = 1, b = 2)", lambda k: {"b": 2, "a": k}),
    "named vector and Series": ("c(a = 1, b = 2)", lambda k: pd.Series({"b": 2, "a": k})),
    "named vector and tuple": ("c(a = 1, b = 2)", lambda k: (k, 2)),
    "length one and scalar": ("1", lambda k: k),
    "accidental name": ("quantile(c(1, 1), 0.25)", lambda k: k),
    "one-item list and scalar": ("list(a = 1)", lambda k: k),
    "column matrix and vector": ("matrix(1:3)", lambda k: np.array([k, 2, 3])),
    "matrix": ("matrix(1:6, 2)", lambda k: np.array([[k, 3, 5], [2, 4, 6]])),
    "array": ("array(1:8, c(2, 2, 2))", lambda k: np.arange(1, 9).reshape(2, 2, 2, order="F") * k),
    "matrix and dict": ("cbind(a = 1:3, b = 4:6)", lambda k: {"b": [4, 5, 6], "a": [k, 2, 3]}),
    "matrix and frame": ("cbind(a = 1:2, b = 3:4)", lambda k: pd.DataFrame({"b": [3, 4], "a": [k, 2]})),
    "frame and array": ("data.frame(a = 1:2, b = 3:4)", lambda k: np.array([[k, 3], [2, 4]])),
    "frame and records": ("data.frame(a = 1:2, b = 3:4)", lambda k: [{"a": k, "b": 3}, {"a": 2, "b": 4}]),
    "row names": (
        'data.frame(m = 1:2, row.names = c("u", "v"))',
        lambda k: pd.DataFrame({"m": [2, k]}, index=["v", "u"]),
    ),
    "filtered rows": ("data.frame(a = 0:2, b = 3)[-1, ]", lambda k: pd.DataFrame({"a": [0, k, 2], "b": 3}).iloc[1:]),
    "grouped summary": (
        'data.frame(group = c("v", "u"), mean = 2:1, sd = 3)',
        lambda k: pd.DataFrame({"mean": [k, 2], "std": 3}, index=pd.Index(["u", "v"], name="group")),
    ),
    "grouped series": ("data.frame(g = c(5, 7), m = 1:2)", lambda k: pd.Series([2, k], pd.Index([7, 5], name="g"))),
    "list of rows": ("list(c(1, 2), c(3, 4))", lambda k: np.array([[k, 2], [3, 4]])),
    "nesting": ("list(fit = list(a = 1, b = 2), n = 3)", lambda k: {"a": k, "b": 2, "n": 3}),
    "spelling": ("c(post.mean = 1, `(Intercept)` = 2)", lambda k: {"Intercept": 2, "post_mean": k}),
    "percentages": ("quantile(c(1, 1), c(0.025, 0.25))", lambda k: pd.Series([k, k]).quantile([0.25, 0.025])),
    "indexed and array": ("c(`b[1]` = 1, `b[2]` = 2, s = 3)", lambda k: {"s": 3, "b": np.array([k, 2])}),
    "counted from zero": ("c(`b[1]` = 1, `b[2]` = 2)", lambda k: {"b[0]": k, "b[1]": 2}),
    "factor": ('factor(c("v", "u"))', lambda k: ["v", "u" * k]),
    "missing": ("c(NA, NaN, Inf, 1)", lambda k: np.array([np.nan, np.nan, np.inf, k])),
}


@pytest.mark.parametrize(("r_code", "port"), ALIKE.values(), ids=ALIKE)
def test_forms_that_hold_the_same_values_pass_and_a_changed_one_fails(compare, r_code, port):
    assert compare(r_code, port, python_args={"k": 1}).verdict == "pass"
    assert compare(r_code, port, python_args={"k": 2}).verdict == "fail"


def test_an_output_on_one_side_is_an_error_until_it_is_ignored(compare):
    result = compare("list(a = 1, extra = 2)", "{'a': 1}")
    assert result.verdict == "error"
    assert 'ignore = ["extra"]' in result.summary
    assert compare("list(a = 1, extra = 2)", "{'a': 1}", ignore=["extra"]).verdict == "pass"
    assert compare("list(a = 1, extra = 2)", "(1, 5)", ignore=["extra"]).verdict == "pass"
    assert compare("c(a = 1, extra = 2)", "[1, 5]", ignore=["extra"]).verdict == "pass"


def test_names_that_differ_are_never_paired_by_position(compare):
    assert compare("c(a = 1, b = 2)", "{'x': 1, 'y': 2}").verdict == "error"
    assert compare("c(a = 1, b = 2)", "{'x': 1, 'y': 2}", rename={"a": "x", "y": "b"}).verdict == "pass"
    assert compare("c(a = 1, b = 2)", "{'w': [1, 2]}", rename={"a": "w[1]", "b": "w[2]"}).verdict == "pass"


def test_a_square_array_against_a_named_list_is_refused(compare):
    result = compare("list(a = c(1, 2), b = c(3, 4))", lambda: np.array([[1, 2], [3, 4]]))
    assert result.verdict == "error"
    assert "rows or its columns" in result.summary


@pytest.mark.parametrize(("r_code", "python"), [("NULL", "None"), ("numeric(0)", "[]"), ("sum", "1")])
def test_comparing_nothing_is_an_error(compare, r_code, python):
    assert compare(r_code, python).verdict == "error"


def test_ignoring_everything_is_an_error(compare):
    assert compare("list(a = 1)", "{'a': 2}", ignore=["a"]).verdict == "error"


@pytest.mark.parametrize(("corner", "verdict"), [(2, "pass"), (3, "error")])
def test_the_orientation_of_a_square_table_is_not_guessed(compare, corner, verdict):
    matrix = f"matrix(c(1, 2, {corner}, 4), 2, dimnames = list(c('a', 'b'), c('a', 'b')))"
    nested = {"a": {"a": 1, "b": 2}, "b": {"a": corner, "b": 4}}
    assert compare(matrix, lambda: nested).verdict == verdict
    lists = f"list(a = list(a = 1, b = 2), b = list(a = {corner}, b = 4))"
    assert compare(lists, lambda: pd.DataFrame(nested)).verdict == verdict
