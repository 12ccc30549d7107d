import datetime
import subprocess

import numpy as np
import pandas as pd
import pytest

from bayesparity.core.values import Opaque
from bayesparity.errors import SuiteError

DRAWS = ("draw", "chain", "variable")


def results(r, code):
    value = r(code=code).value()
    return dict(zip(value.names, value.items, strict=True))


def test_plain_values(r):
    got = results(
        r,
        """list(real = c(1, NA, NaN, Inf, 2^40), whole = c(a = 1L, b = NA), flag = c(TRUE, NA, FALSE),
                text = c("σ²", NA, "NA"), empty = numeric(), nothing = NULL, z = 1 + 2i, bad = "\\xff",
                matrix = matrix(1:6, 2, dimnames = list(NULL, c("u", "v", "w"))), cube = array(1:24, 2:4),
                nested = list(1, inner = list(k = 2)))""",
    )
    np.testing.assert_array_equal(got["real"].data, [1, np.nan, np.nan, np.inf, 2**40])
    assert got["real"].missing.tolist() == [False, True, False, False, False]
    assert got["whole"].labels == (("a", "b"),)
    np.testing.assert_array_equal(got["whole"].data, [1, np.nan])
    np.testing.assert_array_equal(got["flag"].data, [1, np.nan, 0])
    assert got["text"].data.tolist() == ["σ²", "", "NA"]
    assert got["text"].missing.tolist() == [False, True, False]
    assert got["empty"].data.shape == (0,)
    assert got["nothing"].items == ()
    assert got["z"].names == ("real", "imag")
    assert got["bad"].data.tolist() == ["<ff>"]
    assert got["matrix"].data.tolist() == [[1, 3, 5], [2, 4, 6]]
    assert got["matrix"].labels == (None, ("u", "v", "w"))
    assert got["cube"].data[1, 0, 2] == 14
    assert got["nested"].names == ("", "inner")
    assert got["nested"].items[1].items[0].data.tolist() == [2]


def test_classed_values(r):
    got = results(
        r,
        """Fit <- setClass("Fit", representation(mean = "numeric", label = "character"), where = globalenv())
           list(factor = factor(c("b", NA, "a")), table = table(c("x", "y", "y")), date = as.Date("2020-02-29"),
                time = as.POSIXlt("2020-01-01 12:00:00", tz = "Etc/GMT-1"), gap = as.difftime(2, units = "mins"),
                frame = data.frame(x = 1:2, g = factor(c("u", "v")), row.names = c("p", "q")),
                counted = data.frame(x = 1:3)[2:3, , drop = FALSE], series = ts(1:3), s4 = Fit(mean = 2, label = "a"),
                sparse = Matrix::Diagonal(2), f = sum, e = globalenv(), formula = y ~ x,
                version = package_version("1.2"), summary = summary(c(1, 3)))""",
    )
    assert got["factor"].data.tolist() == ["b", "", "a"]
    assert got["factor"].missing.tolist() == [False, True, False]
    assert (got["table"].data.tolist(), got["table"].labels) == ([1, 2], (("x", "y"),))
    assert got["date"].data.tolist() == ["2020-02-29"]
    assert got["time"].data.tolist() == ["2020-01-01T11:00:00"]
    assert got["gap"].data.tolist() == [120]
    assert (got["frame"].names, got["frame"].rows) == (("x", "g"), ("p", "q"))
    assert got["frame"].items[1].data.tolist() == ["u", "v"]
    assert got["counted"].rows == ()
    assert got["series"].data.tolist() == [1, 2, 3]
    assert got["s4"].names == ("mean", "label")
    assert got["sparse"].data.tolist() == [[1, 0], [0, 1]]
    assert all(isinstance(got[name], Opaque) for name in ("f", "e", "formula"))
    assert got["summary"].labels[0][0] == "Min."


def test_draws_keep_their_axes_and_variables(r):
    got = results(
        r,
        """x <- array(1:24, c(4, 2, 3), list(NULL, NULL, c("mu", "b[1]", "b[2]")))
           d <- posterior::as_draws_array(x)
           list(array = d, matrix = posterior::as_draws_matrix(d), df = posterior::as_draws_df(d),
                list = posterior::as_draws_list(d), rvars = posterior::as_draws_rvars(d),
                chains = coda::mcmc.list(coda::mcmc(x[, 1, ]), coda::mcmc(x[, 2, ])),
                one = coda::mcmc(x[, 1, ]), lone = coda::mcmc(1:5))""",
    )
    expected = np.arange(1, 25).reshape((4, 2, 3), order="F")
    for name in ("array", "matrix", "df", "list", "rvars", "chains"):
        np.testing.assert_array_equal(got[name].data, expected, name)
        assert (got[name].axes, got[name].labels) == (DRAWS, (None, None, ("mu", "b[1]", "b[2]")))
    np.testing.assert_array_equal(got["one"].data, expected[:, 0])
    assert (got["one"].axes, got["lone"].axes) == (("draw", "variable"), ("draw",))


def test_jags_is_seeded_by_the_run_and_its_arrays_become_draws(r):
    side = r(
        """
        library(rjags)
        sink("model.bug")
        cat("model { for (i in 1:2) { for (j in 1:3) { m[i, j] ~ dnorm(10 * i + j, 1e6) } } }")
        sink()
        f <- function() jags.samples(jags.model("model.bug", n.chains = 2, quiet = TRUE), "m", 5)
        """,
        function="f",
    )
    first, other, again = (side.value(run).items[0] for run in (0, 1, 0))
    assert (first.axes, first.data.shape) == (DRAWS, (5, 2, 6))
    means = dict(zip(first.labels[2], first.data.mean((0, 1)).round(), strict=True))
    assert (means["m[2,1]"], means["m[1,3]"]) == (21, 13)
    np.testing.assert_array_equal(first.data, again.data)
    assert not np.any(first.data == other.data)
    assert not np.any(first.data[:, 0] == first.data[:, 1])


def test_arguments_arrive_as_r_would_write_them(r):
    frame = pd.DataFrame(
        {
            "n": [2**40, 1],
            "x": [np.nan, 0.5],
            "s": ["é", None],
            "g": pd.Categorical(["b", None], ["b", "a"]),
            "ok": pd.array([True, None], "boolean"),
        }
    )
    cases = [
        (3, "3"),
        (True, "TRUE"),
        (None, "NULL"),
        ('"); stop("x', """'"); stop("x'"""),
        ([1, None, 2.5], "c(1, NA, 2.5)"),
        ([], "numeric()"),
        (["a", None], 'c("a", NA)'),
        ([[1, 2, 3], [4, 5, 6]], "rbind(c(1, 2, 3), c(4, 5, 6))"),
        ([[1], [2, 3]], "list(1, c(2, 3))"),
        ([1, "a"], 'list(1, "a")'),
        ({"a b": {"k": 1}}, "list(`a b` = list(k = 1))"),
        (np.arange(24).reshape((2, 3, 4), order="F"), "array(0:23 + 0, 2:4)"),
        (np.array([[True], [False]]), "matrix(c(TRUE, FALSE))"),
        (np.array([np.nan, 1])[::-1], "c(1, NaN)"),
        (np.ma.array([1, 2], mask=[0, 1]), "c(1, NA)"),
        (np.array(["u", "v"]), 'c("u", "v")'),
        (np.array(2), "2"),
        (datetime.date(2020, 2, 29), 'as.Date("2020-02-29")'),
        (pd.Series([1, 2], ["a", "b"]), "c(a = 1, b = 2)"),
        (frame[[]], "data.frame(row.names = 1:2)"),
        (frame, 'data.frame(n = c(2^40, 1), x = c(NA, .5), s = c("é", NA), g = factor(c("b", NA), c("b", "a")), '
                "ok = c(TRUE, NA))"),
    ]  # fmt: skip
    side = r(code="identical(x, eval(str2lang(written)))", varying=("x", "written"))
    assert [written for x, written in cases if side.numbers(x=x, written=written) != [1]] == []


def test_an_argument_that_r_cannot_hold_is_refused(r):
    with pytest.raises(SuiteError, match="set cannot be passed to R"):
        r(code="x", args={"x": {1}}).describe()


def test_saved_results(r, tmp_path):
    code = 'a <- 1:3; post.mean <- 2; save(a, post.mean, file = "all.RData"); saveRDS(list(k = a), "one.rds")'
    subprocess.run(["Rscript", "-e", code], cwd=tmp_path, check=True)
    one = r(path=tmp_path / "one.rds")
    assert one.numbers() == [1, 2, 3]
    assert (one.describe().source.mode, list(one.describe().source.hashes)) == ("saved", ["one.rds"])
    assert r(path=tmp_path / "all.RData", outputs=("post_mean",)).numbers() == [2]
