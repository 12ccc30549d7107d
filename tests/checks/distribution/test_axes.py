"""What is pooled as draws, what is compared by place or by label, and what lockstep adds to a pass."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal

import bayesparity as bp
from bayesparity.stats.exchangeable import is_exchangeable

LONG = 'data.frame(g = rep(c("a", "b"), each = 2000), p = rnorm(4000, rep(0:1, each = 2000)))'
JOINT = "{a <- rnorm(4000); list(a = a, b = a + rnorm(4000))}"


def long(rng, labels, means):
    return pd.DataFrame({"g": labels, "p": rng.normal(means)})


def joint(rng, start, sign):
    a = rng.normal(size=4000)
    return {"a": a, "b": np.r_[start, sign * a + rng.normal(size=4000)]}


PORTS = {
    "blocks exchanged": ("rnorm(40, rep(c(0, 3), each = 20))", lambda rng: rng.normal(np.repeat([3, 0], 20)), "fail"),
    "blocks too long to compare by place": (
        "rnorm(6000, rep(0:1, each = 3000))",
        lambda rng: rng.normal(np.repeat([1, 0], 3000)),
        "inconclusive",
    ),
    "a parameter drawn for each value": (
        "rnorm(2000, rnorm(1, 0, 0.2))",
        lambda rng: rng.normal(rng.normal(0, 0.2, 2000)),
        "inconclusive",
    ),
    "columns that are no chains": (
        "rnorm(4000, sample(c(-0.15, 0.15), 4000, TRUE))",
        lambda rng: rng.normal([-0.15, 0.15], 1, (2000, 2)),
        "inconclusive",
    ),
    "a scale drawn for each value": (
        "rnorm(2000, 0, exp(rnorm(1, 0, 0.2)))",
        lambda rng: rng.normal(0, np.exp(rng.normal(0, 0.2, 2000))),
        "inconclusive",
    ),
    "dependence that changes with place": (
        JOINT.replace("a + ", "rep(c(1, -1), each = 2000) * a + "),
        lambda rng: joint(rng, [], np.repeat([-1, 1], 2000)),
        "inconclusive",
    ),
    "groups called chains": (
        LONG.replace('g = rep(c("a", "b")', "chain = rep(1:2"),
        lambda rng: pd.DataFrame({"chain": np.repeat([1, 2], 2000), "p": rng.normal(np.repeat([1, 0], 2000))}),
        "inconclusive",
    ),
    "groups in another order": (LONG, lambda rng: long(rng, ["b", "a"] * 1500, [1, 0] * 1500), "pass"),
    "groups exchanged": (LONG, lambda rng: long(rng, ["b", "a"] * 2000, [0, 1] * 2000), "fail"),
    "groups of other sizes": (LONG, lambda rng: long(rng, list("abbb") * 1000, [0, 1, 1, 1] * 1000), "fail"),
    "labels from 0": (
        "data.frame(g = rep(1:2, 2000), p = rnorm(4000))",
        lambda rng: long(rng, [0, 1] * 2000, np.zeros(4000)),
        "error",
    ),
    "a start kept": (JOINT, lambda rng: joint(rng, 0, 1), "pass"),
    "a start kept, and the other sign": (JOINT, lambda rng: joint(rng, 0, -1), "fail"),
    "a random start kept": (JOINT, lambda rng: joint(rng, rng.normal(), -1), "inconclusive"),
    "a counter in a frame that is not random": (
        "data.frame(iter = 1:25, mu = 1 / 1:25)",
        lambda: pd.DataFrame({"iter": 2 * np.arange(1, 26), "mu": 1 / np.arange(1, 26)}),
        "fail",
    ),
    "another request for a statistic": (
        "list(x = rnorm(300), s = rgamma(1, 5))",
        lambda rng: {"x": rng.normal(size=300), "s": rng.gamma(4.8)},
        "inconclusive",
    ),
}


@pytest.mark.parametrize(("r_code", "port", "verdict"), PORTS.values(), ids=PORTS)
def test_verdict(compare, r_code, port, verdict):
    result = compare(r_code, port)
    assert result.verdict == verdict, result.summary


def test_weighted_draws_are_refused_even_with_their_weights_ignored(compare):
    r_code = "posterior::draws_df(a = rnorm(100), .log_weight = -rexp(100))"
    result = compare(r_code, "dict(a=rng.normal(size=100))", ignore=[".log_weight"], kind="distribution")
    assert (result.verdict, "weighted" in result.summary) == ("error", True)


def test_a_printed_table_of_draws_is_draws(write):
    write("a.R", 'cat("u v\\n"); for (i in 1:30) cat(rnorm(1), rnorm(1), "\\n")')
    write("b.py", "import numpy as np\nprint('u v')\nfor i in range(30): print(*np.random.normal(0, [1, 3]))")
    result = bp.check("a.R", "b.py", outputs=["stdout"])
    assert (result.verdict, [finding.quantity for finding in result.findings]) == ("fail", ["stdout.v"])


def test_a_pass_says_what_lockstep_saw(compare):
    result = compare("rchisq(4000, 1)", lambda rng: rng.normal(size=4000) ** 2)
    assert result.verdict == "pass" and any("By lockstep: The variates cannot" in line for line in result.scope)


def test_sides_that_are_equal_draw_for_draw_pass_on_too_few_draws(compare):
    result = compare("rnorm(50)", lambda rng: rng.normal(size=50), runs=12)
    assert (result.verdict, result.kind) == ("pass", "lockstep")


@pytest.mark.parametrize("rho", [0, 0.5, 0.95, 0.999])
def test_a_stationary_chain_is_exchangeable_however_slow(rho):
    steps = np.random.default_rng(0).normal(size=(40, 12, 1, 500))
    steps[..., 0] /= np.sqrt(1 - rho**2)
    assert all(map(is_exchangeable, signal.lfilter([1], [1, -rho], steps)))


@pytest.mark.parametrize("means", [np.repeat([0, 0.1], 200), np.tile([0, 0.25], 200), np.r_[0, 2, np.zeros(398)]])
def test_a_small_effect_of_place_is_found_with_the_draws_that_a_pass_needs(means):
    assert not is_exchangeable(np.random.default_rng(0).normal(means, 1, (96, 1, 400)))
