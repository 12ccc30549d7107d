import json
import random

import numpy as np
import pandas as pd
import pytest

from bayesparity.errors import InputError
from bayesparity.models.regression import regress
from bayesparity.models.regression.formula.design import reduce_frame

FORMULAS = [
    "y ~ x",
    "y ~ 1",
    "y ~ x - 1",
    "y ~ 0 + f + g",
    "y ~ -1 + x + 1",
    "y ~ x + I(x^2) + I(-x**3/2+1e5*z-.0001)",
    "log(z) ~ log(z + 1, base = 10) + sqrt(z) + exp(-x) + abs(x) + log(z, 2):x",
    "y ~ log(x)",
    "y ~ f * g * x",
    "y ~ g:f + x:f",
    "y ~ (x + z + f + flag)^3 - x:z",
    "y ~ f/x + z %in% g",
    "y ~ (f + g)/x",
    "y ~ factor(count) + as.factor(flag) + factor(count * 50000) + factor(count / 3)",
    "y ~ 0 + flag + x",
    "y ~ size * x + ordered(count)",
    "y ~ 0 + size",
    "y ~ relevel(factor(f), ref = 'c') + relevel(factor(count), 2)",
    "y ~ poly(z, 3) * g + poly(count, 1) + poly(x, 2, raw = TRUE)",
    "y ~ scale(x) + scale(z, scale = FALSE) + scale(count, center = FALSE) + scale(count, 1, 2)",
    "y ~ I(z - mean(z)) + I(x / sd(x, na.rm = TRUE)) + sin(2 * pi * z)",
    'y ~ I(x > 0) + I(f == "b") + I(x > 0 & z < 1 | !flag) + (count != 2)',
    "y ~ ifelse(x > 0, z, 0) + pmax(x, 0) + I(count %% 2) + as.numeric(flag)",
    "y ~ round(x, 1) + round(count * 0.15, 1) + round(z * 50, -1) + pmin(x, z, 0.5) + as.numeric(factor(f))",
    "y ~ x + offset(2 * z)",
    "y ~ `odd name` * f + log(`odd name`) + Sepal.Length + `x`",
    "log(z) ~ .",
    "y ~ . - gappy - f",
    "y ~ gappy + rare",
    "flag ~ x",
    "y ~ factor(f, levels = c('c', 'a', 'b')) + factor(count, c(5, 0, 2, 9))",
    "y ~ ordered(f, levels = c('b', 'c', 'a')) + factor(flag, levels = c(TRUE, FALSE))",
    "y ~ I(f %in% c('a', 'c')) + I(count %in% c(-1, 1, 4)) + I(g %in% 'u')",
]


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(1)
    n = 90
    data = pd.DataFrame(
        {
            "y": rng.normal(size=n),
            "x": rng.normal(size=n),
            "z": rng.gamma(2, size=n),
            "f": rng.choice(["c", "a", "b"], n),
            "g": rng.choice(["v", "u"], n),
            "count": rng.integers(0, 6, n),
            "flag": rng.random(n) < 0.5,
            "size": pd.Categorical(rng.choice(["S", "M", "L"], n), ["S", "M", "L", "XL"], ordered=True),
            "odd name": rng.gamma(3, size=n),
            "Sepal.Length": rng.normal(size=n),
            "gappy": np.where(np.arange(n) < 9, np.nan, rng.normal(size=n)),
            "rare": ["early"] * 9 + ["p", "q", "r"] * 27,
        }
    )
    data.loc[20, "x"] = data.loc[30, "y"] = data.loc[40, "f"] = np.nan
    return data


def random_formula(chooser):
    def side(depth):
        if not depth or chooser.random() < 0.25:
            return chooser.choice(["x", "z", "f", "g", "flag", "size"])
        left, right = side(depth - 1), side(depth - 1)
        operator = chooser.choice(["+", "+", ":", ":", "*", "/", "%in%"])
        return f"({left} {operator} {right}){chooser.choice(['', '', '^2'])}"

    return f"y ~ {side(2)} + {side(1)}{chooser.choice(['', ' - 1', ' + 0', ' - x:f', ' - g'])}"


def test_model_matrices_equal_r(frame, rscript, tmp_path):
    chooser = random.Random(1)
    formulas = FORMULAS + [random_formula(chooser) for _ in range(150)]
    frame.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "formulas").write_text("\n".join(formulas) + "\n")
    printed = rscript(
        """d <- read.csv("data.csv", check.names = FALSE, na.strings = "")
        d$flag <- as.logical(d$flag)
        d$size <- factor(d$size, c("S", "M", "L", "XL"), ordered = TRUE)
        for (formula in readLines("formulas")) {
          fit <- suppressWarnings(lm(formula, d))
          X <- model.matrix(fit)
          offset <- model.offset(fit$model)
          y <- model.response(fit$model) - if (is.null(offset)) 0 else offset
          cat("[[", toString(encodeString(colnames(X), quote = '"')), "],", length(fit$na.action), ",[",
              toString(sprintf("%.17g", crossprod(cbind(X, y)))), "]]\\n")
        }""",
        tmp_path,
    )
    for formula, line in zip(formulas, printed.splitlines(), strict=True):
        names, dropped, products = json.loads(line)
        _, data, our_dropped = reduce_frame(formula, frame)
        assert (list(data.names), our_dropped) == (names, dropped), formula
        products = np.reshape(products, data.factor.shape)
        sizes = np.sqrt(np.outer(products.diagonal(), products.diagonal()))
        assert np.all(np.abs(data.factor.T @ data.factor - products) <= 1e-10 * sizes + 1e-12), formula


def test_new_rows_are_coded_as_the_fitted_ones(frame):
    formula = "y ~ poly(z, 2) + scale(x) * relevel(factor(f), 'c') + size + I(count - mean(count)) + flag + offset(z)"
    fit = regress(formula, frame, draws=1)
    whole = fit.predict(frame)
    pd.testing.assert_frame_equal(fit.predict(frame.iloc[[3]].drop(columns="y")), whole.iloc[[3]])
    assert list(whole.index[whole.fit.isna()]) == [20, 40]
    assert (frame.y - whole.fit).sum() == pytest.approx(0, abs=1e-10)
    assert fit.predict(frame.iloc[:0]).empty
    with pytest.raises(InputError, match="level 'new'"):
        fit.predict(frame.assign(f="new"))
    with pytest.raises(InputError, match="infinite"):
        fit.predict(frame.assign(x=np.inf))


def test_blocks_of_rows_give_the_whole(frame, monkeypatch):
    whole = regress("y ~ gappy * f", frame, draws=1).exact()
    monkeypatch.setattr("bayesparity.models.regression.formula.design._VALUES_PER_BLOCK", 40)
    pd.testing.assert_frame_equal(regress("y ~ gappy * f", frame, draws=1).exact(), whole, rtol=1e-10)


def test_levels_are_in_dictionary_order():
    levels = ["_x", "10", "9", "a", "A", "a b", "ab", "B", "é", "f"]
    fit = regress("y ~ 0 + f", {"f": levels[::-1] * 2, "y": np.arange(20.0) ** 2}, draws=1)
    assert list(fit.names) == [f"f{level}" for level in levels]


def test_names_and_levels_stay_text(frame):
    names = ["__import__('os').getcwd()", "a`b", "<script>", "log", "tau", "y ~ x", "1", "TRUE"]
    data = pd.DataFrame(np.random.default_rng(2).normal(size=(40, 9)), columns=["y", *names])
    fit = regress("y ~ .", data, rng=1, draws=50)
    assert fit.names[1:6] == ("`__import__('os').getcwd()`", r"`a\`b`", "`<script>`", "log", "`tau`")
    assert fit.summary().index.is_unique
    assert "<script>" not in fit._repr_html_()
    assert regress(r"y ~ `a\`b` + `1`", data, draws=1).names == ("(Intercept)", r"`a\`b`", "`1`")


def test_nullable_and_unused_columns(frame):
    plain = regress("y ~ x + f + flag", frame, draws=1).exact()
    nullable = frame[["y", "x", "f", "flag"]].convert_dtypes().assign(day=pd.Timestamp("2020-01-01"))
    pd.testing.assert_frame_equal(regress("y ~ . - day", nullable, draws=1).exact(), plain)


def test_a_formula_can_have_more_terms_than_python_has_stack():
    data = {"y": [1.0, 3, 2, 5], "x": [1.0, 2, 3, 4]}
    assert regress("y ~ " + " + ".join(["x"] * 3000), data, draws=1).names == ("(Intercept)", "x")


def test_nested_functions_take_linear_time(frame):
    nested = "ifelse(z > 1, z > 2, " * 40 + "flag" + ")" * 40
    assert regress(f"y ~ {nested}", frame, draws=1).names[1] == f"{nested}TRUE"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y = x", "expected '~', found '='"),
        ("~ x", "character 1"),
        ("y ~ x +", "found its end"),
        ("y ~ odd name", "backticks"),
        ("y ~ X", "Did you mean x"),
        ("y ~ nothing_alike", "They have: y, x"),
        ("y ~ eval('1')", "Cannot evaluate"),
        ("y ~ x.__class__", "no column"),
        ("y ~ sqrt(x, 2)", "does not take"),
        ("y ~ log(x = x, x = z)", "named twice"),
        ("y ~ poly(x, z)", "must be one number"),
        ("y ~ poly(count, 6)", "too few distinct"),
        ("y ~ x + 2", "cannot be a term"),
        ("y ~ x^0.5", r"write I\(x\^0.5\)"),
        ("y ~ x + (1 | f)", "Random effects"),
        ("y ~ 0", "no terms"),
        ("y ~ y + x", "both sides"),
        ("f ~ x", "f must be numeric"),
        ("y ~ log(f)", "f is not numeric"),
        ("y ~ log(count)", r"log\(count\) is infinite in row"),
        ("y ~ mean(x)", "one number"),
        ("y ~ x + I(2 * x)", r"I\(2 \* x\) is a linear combination of x,"),
        ("y ~ I(z > 0)", "'TRUE' in every row"),
        ("y ~ log(-z)", "No row"),
        ("y ~ factor(x):factor(z)", "limit of 2,000 columns"),
        ("y ~ .^12", "more than 2,000 terms"),
        pytest.param("y ~ " + "(" * 2000 + "x" + ")" * 2000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_formula_is_named(frame, formula, message):
    with pytest.raises(InputError, match=message):
        regress(formula, frame.assign(extra=1.0))


def test_bad_columns_are_named():
    y = np.arange(20.0) ** 2
    for data, message in [
        ({"y": y, "x": [*map(str, range(19)), "1O"]}, "looks numeric but has the value '1O'"),
        ({"y": y, "x": pd.date_range("2020-01-01", periods=20)}, "column x holds datetime"),
        (pd.DataFrame(np.ones((20, 3)), columns=["y", "x", "x"]), "more than one column named x"),
        ({"y": y, "x": [1, 2]}, "one length"),
        ({"y": [], "x": []}, "no rows"),
    ]:
        with pytest.raises(InputError, match=message):
            regress("y ~ x", data)
