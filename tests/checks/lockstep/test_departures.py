"""Lockstep beside `distribution`: it overrides only where the port's output cannot have R's distribution."""

import pytest

from bayesparity.checks import lockstep


def departures(*given):
    return lockstep.departures(*given).judgement


R = """
L <- t(chol(matrix(c(2, 1, 1, 3), 2)))
out <- matrix(0, 200, 3, dimnames = list(NULL, c("a", "b", "s2"))); s2 <- 2
for (i in 1:200) {
  z <- rnorm(2)
  ab <- sqrt(s2) * L %*% z
  s2 <- (8 + s2 * sum(z^2)) / rchisq(1, 10)
  out[i, ] <- c(ab, s2)
}
out
"""
PORT = """
L = np.linalg.cholesky([[2, 1], [1, 3]])
out, s2 = np.zeros((200, 3)), 2
for i in range(200):
    z = rng.normal(size=2)
    ab = np.sqrt(s2) * L @ z
    s2 = (8 + s2 * z @ z) / rng.chisquare(10)
    out[i] = *ab, s2
return out
"""
CHANGES = {
    "faithful": ("", "", "pass"),
    "first row left at zero": ("return out", "out[0] = 0\nreturn out", "fail"),
    "one first element left at zero": ("return out", "out[0, 2] = 0\nreturn out", "fail"),
    "a loop from 1": ("range(200)", "range(1, 200)", "fail"),
    "the start stored first": ("return out", "return np.r_[[[0, 0, 2]], out[:-1]]", "inconclusive"),
    "last row left at zero": ("range(200)", "range(199)", "fail"),
    "one output slightly too large": ("return out", "return out * [1, 1, 1.001]", "fail"),
    "clipped": ("return out", "return out.clip(-3, None)", "fail"),
    "another start": ("3)), 2", "3)), 20", "inconclusive"),
    "another square root": ("L @ z", "L @ [[0.6, 0.8], [0.8, -0.6]] @ z", "inconclusive"),
    "the other sign": ("L @ z", "L @ -z", "pass"),
    "a burn-in": ("return out", "return out[20:]", "inconclusive"),
    "longer": ("200", "300", "inconclusive"),
    "a direct sampler": ("(8 + s2 * z @ z) / rng.chisquare(10)", "8 / rng.chisquare(8)", "inconclusive"),
    "an unsupported family": ("return out", "rng.gumbel()\nreturn out", "inconclusive"),
    "an error": ("return out", "return out[500]", "inconclusive"),
    "other outputs": ("return out", "return dict(c=out)", "inconclusive"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_only_a_wrong_output_overrides(check, name):
    old, new, verdict = CHANGES[name]
    assert old in PORT
    result = check(R, PORT.replace(old, new), how=departures)
    assert result.verdict == verdict
    assert verdict != "fail" or result.findings


def test_a_start_of_zero_that_is_stored_and_has_no_effect_is_a_start(check):
    r = "cbind(c(1, rnorm(50)), c(2, rgamma(50, 3)))"
    python = "return np.c_[np.r_[0, rng.normal(size=50)], np.r_[2, rng.gamma(3, size=50)]]"
    assert check(r, python, how=departures).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("r", "python"),
    [
        ("cumsum(rgamma(60, 50))", "return np.roll(rng.gamma(50, size=60), 1).cumsum()"),
        ("(1:60 * 37) %% 61 + mean(rnorm(60))", "return np.arange(1, 61) * 37 % 61 - rng.normal(size=60).mean()"),
    ],
)
def test_outputs_that_keep_their_order_under_any_sampler_do_not_override(check, r, python):
    assert check(r, python, how=departures, orders=0).verdict == "inconclusive"


@pytest.mark.parametrize("sd", [1, 0.001], ids=["tapes overlap", "tapes lie apart"])
def test_a_shift_drawn_once_a_run_does_not_override_but_a_fixed_one_does(check, sd):
    r = f"rnorm(300, sum(c(0.6, 0.8) * rnorm(2)), {sd})"
    python = f"return rng.normal(rng.normal(size=2) @ {{}}, {sd}, 300)"
    assert check(r, python.format("[0.8, 0.6]"), how=departures, orders=0).verdict == "inconclusive"
    assert check(r, python.format("[0.6, 0.8] + 0.01"), how=departures, orders=0).verdict == "fail"


def test_the_other_sign_does_not_override_where_it_was_not_tried(check):
    assert check("rnorm(60, 3)", "return 3 - rng.normal(size=60)", how=departures, orders=0).verdict == "inconclusive"
