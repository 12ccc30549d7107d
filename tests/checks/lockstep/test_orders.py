"""Faithful ports that use R's variates in another order."""

import numpy as np
import pytest

from bayesparity.checks import lockstep
from bayesparity.core.check import Context
from bayesparity.core.side import Target

WALK = "x <- numeric(60); for (i in 2:60) x[i] <- 0.5 * x[i - 1] + rnorm(1); x"
LAZY_METROPOLIS = """
x <- numeric(80); now <- 0.3
for (i in 1:80) {
  new <- now + rnorm(1)
  ratio <- exp((now^2 - new^2) / 2)
  if (ratio >= 1 || runif(1) < ratio) now <- new
  x[i] <- now
}
x
"""
METROPOLIS_LOOP = """
x, now = [], 0.3
for i in range(80):
    new = now + {step}
    now = new if {uniform} < np.exp((now**2 - new**2) / {twice_variance}) else now
    x.append(now)
return x
"""
FAITHFUL = {
    "matrix": ("matrix(rnorm(120), 40)", "return rng.normal(size=(40, 3))"),
    "flat then reshaped": ("matrix(rnorm(120), 40)", "return rng.normal(size=120).reshape(40, 3)"),
    "matrix against rows": (
        "matrix(rgamma(120, rep(1:3, each = 40)), 40)",
        "return [rng.gamma([1, 2, 3]) for _ in range(40)]",
    ),
    "loops nested the other way": (
        "x <- matrix(0, 30, 4); for (j in 1:4) for (i in 1:30) x[i, j] <- rnorm(1, j); x",
        "return [[rng.normal(j + 1) for j in range(4)] for i in range(30)]",
    ),
    "statements swapped": (
        "a <- rnorm(30)\nb <- rnorm(30, 2)\nlist(a = a, b = b)",
        "b = rng.normal(2, 1, 30)\nreturn dict(a=rng.normal(size=30), b=b)",
    ),
    "R draws in advance": (
        "a <- rnorm(30)\nb <- rnorm(30)\ncumsum(a * exp(b))",
        "return np.cumsum([z[0] * np.exp(z[1]) for z in (rng.normal(size=2) for _ in range(30))])",
    ),
    "R draws something that it never uses": ("rnorm(7)\ncumsum(rnorm(30))", "return rng.normal(size=30).cumsum()"),
    "first element unused": (
        WALK,
        "z, x = rng.normal(size=60), np.zeros(60)\nfor i in range(1, 60):\n    x[i] = 0.5 * x[i - 1] + z[i]\nreturn x",
    ),
    "chains side by side": (
        "sapply(1:3, function(chain) { x <- 0; for (i in 1:30) x[i + 1] <- x[i] + rnorm(1); x[-1] })",
        "return np.cumsum([rng.normal(size=3) for _ in range(30)], axis=0)",
    ),
    "draws on the last axis": (
        "cbind(rnorm(30), rgamma(30, 2))",
        "return np.array([rng.normal(size=30), rng.gamma(2, size=30)])",
    ),
    "popped from the end": ("rnorm(30)", "z = list(rng.normal(size=30))\nreturn [z.pop() for _ in range(30)]"),
    "calls that draw nothing": (
        "c(rnorm(0), matrix(rnorm(60), 30))",
        "rng.normal(size=0)\nreturn rng.normal(size=(30, 2)).T.ravel()",
    ),
    "uniform proposals, and the port skips uniforms": (
        "x <- numeric(80); now <- 0.3\nfor (i in 1:80) { new <- now + runif(1, -1, 1); "
        "if (runif(1) < exp((now^2 - new^2) / 2)) now <- new; x[i] <- now }\nx",
        METROPOLIS_LOOP.format(step="rng.uniform(-1, 1)", uniform="new**2 < now**2 or rng.random()", twice_variance=2),
    ),
    "R skips uniforms": (
        LAZY_METROPOLIS,
        METROPOLIS_LOOP.format(step="rng.normal()", uniform="rng.random()", twice_variance=2),
    ),
    "R skips uniforms that the port draws in advance": (
        LAZY_METROPOLIS,
        "z, u = rng.normal(size=80), rng.random(80)"
        + METROPOLIS_LOOP.format(step="z[i]", uniform="u[i]", twice_variance=2),
    ),
    "Bernoulli by comparison": (
        "rbinom(50, 1, 1:50 / 51) + rnorm(50)",
        "return (rng.random(50) < np.arange(1, 51) / 51) + rng.normal(size=50)",
    ),
    "Bernoulli by sample": (
        "sample(c(1, 0), 50, TRUE, c(0.3, 0.7)) + rnorm(50)",
        "return rng.binomial(1, 0.3, 50) + rng.normal(size=50)",
    ),
    "exponential by inversion": (
        "rexp(30, 2) + rgamma(30, 3)",
        "return -np.log(rng.random(30)) / 2 + rng.gamma(3, size=30)",
    ),
}


@pytest.mark.parametrize("name", FAITHFUL)
def test_a_faithful_port_passes(check, name):
    result = check(*FAITHFUL[name], tapes=2)
    assert result.verdict == "pass", result.summary


def test_a_wrong_density_fails_although_r_skips_uniforms(check):
    result = check(
        LAZY_METROPOLIS, METROPOLIS_LOOP.format(step="rng.normal()", uniform="rng.random()", twice_variance=3)
    )
    assert result.verdict == "fail", result.summary


def test_no_order_excuses_a_variate_that_is_used_twice(check):
    r = "cbind(rnorm(30), rnorm(30))"
    assert check(r, "z = rng.normal(size=(30, 2))\nreturn z[:, [0, 0]]").verdict == "fail"


def test_an_extra_iteration_of_burn_in_is_not_taken_for_unused_variates(check):
    r = "x <- 0; for (i in 1:100) x[i + 1] <- 0.1 * x[i] + rnorm(1); x[-(1:51)]"
    python = "x = [0]\nfor z in rng.normal(size=101):\n    x.append(0.1 * x[-1] + z)\nreturn x[52:]"
    result = check(r, python)
    assert (result.verdict, [diagnosis.code for diagnosis in result.diagnoses]) == ("fail", ["shifted-index"])


def test_a_search_that_is_cut_short_does_not_fail_the_port(check):
    r = "t(replicate(30, {\n" + "\n".join(f"x{i} <- rnorm(1)" for i in range(4)) + "\nc(x0, x1, x2, x3) }))"
    python = "\n".join(f"x{i} = rng.normal(size=30)" for i in (3, 2, 1, 0)) + "\nreturn np.c_[x0, x1, x2, x3]"
    short = check(r, python, orders=3)
    assert short.verdict == "inconclusive"
    assert "orders" in short.next_step
    assert check(r, python).verdict == "pass"


def test_drawing_group_by_group_is_matched_by_the_data_and_otherwise_not_failed(opened, tmp_path):
    (tmp_path / "a.R").write_text(
        "f <- function(y) t(replicate(25, {\n z <- y\n"
        "z[y == 1] <- rnorm(sum(y), 1)\n z[y == 0] <- rnorm(sum(!y))\n z}))"
    )
    y = np.array([0.0, 1, 1, 0, 1, 1, 1])
    for mean, verdict in (("y", "pass"), ("2 * y", "fail")):
        code = f"[rng.normal({mean}) for _ in range(25)]"
        targets = Target("r", tmp_path, tmp_path / "a.R", function="f"), Target("python", tmp_path, code=code)
        with opened(*targets, {"y": y}) as sides:
            assert lockstep.check(sides, lockstep.Options(), Context()).verdict == verdict
    r = Target("r", tmp_path, tmp_path / "a.R", code=f"f(c({str(y.tolist())[1:-1]}))")
    with opened(r, Target("python", tmp_path, code=f"[rng.normal({y.tolist()}) for _ in range(25)]")) as sides:
        assert lockstep.check(sides, lockstep.Options(), Context()).verdict == "inconclusive"
