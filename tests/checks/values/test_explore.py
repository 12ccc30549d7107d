"""Ports that are right on the given input and wrong near it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesparity as bp
from bayesparity.inputs.explore import variations
from bayesparity.inputs.generate import arguments_strategy, examples, parse_ranges

Y = {"y": [1.2, 0.4, 2.9, 1.7]}
PRIOR = (
    'function(k, n, prior = c("flat", "jeffreys")) (k + switch(match.arg(prior), flat = 1, jeffreys = 0.5)) / (n + 1)'
)
PAIRS = {
    "has ties": ("function(y) rank(y, 'keep')", "stats.rankdata(y)", "stats.rankdata(y, 'ordinal')", Y),
    "has a missing value": ("function(y) mean(y, na.rm = TRUE)", "np.nanmean(y)", "np.nansum(y) / len(y)", Y),
    "has length 3": (
        "function(y) median(y)",
        "np.median(y)",
        "np.sort(y)[len(y) // 2 - 1 :][:2].mean() + 0 * y.sum()",
        Y,
    ),
    "has length 51": ("function(y) if (length(y) > 50) 0 else 1", "len(y) <= 50", "len(y) <= 51", Y),
    "is “jeffreys”": (PRIOR, "(k + (1 if prior == 'flat' else 0.5)) / (n + 1)", "(k + 1) / (n + 1)", {"k": 7, "n": 20}),
    "log is TRUE and y has": (
        "function(y, log = FALSE) if (log) sum(y, na.rm = TRUE) else 1",
        "np.nansum(y) if log else 1",
        "np.sum(y) if log else 1",
        Y,
    ),
}


def port(write, body):
    head = "import numpy as np\nfrom scipy import stats\ndef f(y=None, k=0, n=0, prior='flat', log=False):"
    return write("b.py", f"{head}\n    return {body}\n") + ":f"


@pytest.mark.parametrize("how", PAIRS)
def test_a_fault_near_the_example_is_found(write, how):
    in_r, right, wrong, args = PAIRS[how]
    reference = write("a.R", f"f <- {in_r}") + ":f"
    result = bp.check(reference, port(write, right), args=args, explore=True)
    assert (result.verdict, result.counts["examples"] > 10) == ("pass", True), result
    result = bp.check(reference, port(write, wrong), args=args, explore=True)
    assert result.verdict == "fail"
    assert how in result.findings[0].message


@pytest.mark.parametrize(("count", "verdict"), [("np.isfinite(y).sum()", "pass"), ("len(y)", "fail")])
def test_a_sampler_is_explored_draw_for_draw(compare, count, verdict):
    in_python = f"import numpy as np\nrng.normal(np.nansum(y) / {count}, size=3000)"
    result = compare("rnorm(3000, mean(y, na.rm = TRUE))", in_python, args=Y, explore=True, examples=6)
    assert result.verdict == verdict
    assert "y has a missing value" in result.summary or "variations of y" in result.scope[0]


def test_one_input_says_so_and_names_the_key(compare):
    result = compare("rank(y)", lambda y: stats.rankdata(y, "ordinal"), args=Y)
    assert result.summary == "Python gives the same values as R on this one input."
    assert "explore = true" in result.scope[0]


def test_disagreements_at_the_edge_are_listed_and_do_not_fail(compare):
    def log_mean(y):
        assert len(y) > 1, "too short"
        return np.log(y[y > 0]).mean()

    result = compare("mean(log(y))", log_mean, args=Y, explore=True)
    assert result.verdict == "pass"
    listed = " ".join(note.text for note in result.notes)
    assert "Where y has length 1, only Python raises an error: AssertionError: too short" in listed
    assert "Where y has a zero, R warns or has no finite answer" in listed


def test_relations_are_kept():
    frame = pd.DataFrame({"g": [1, 2, 1, 2, 2], "x": [0.1, 0.7, 0.4, 0.9, 1.5]})
    args = {"k": 7, "n": 20, "p": np.array([0.2, 0.3, 0.5]), "d": frame, "y": np.arange(5) / 7, "rows": 5}
    for one in variations(args, {}, [30], np.random.default_rng(0)):
        new = args | dict(one.args)
        assert 0 <= new["k"] <= new["n"]
        assert len(new["d"]) == len(new["y"]) == new["rows"]
        assert set(new["d"].g) <= {1, 2}
        assert np.isclose(new["p"].sum(), 1) or "missing" in one.how or not new["p"].any() or np.isnan(new["p"]).all()


def test_a_recording_explores_too(write, cli):
    write("a.R", "f <- function(y) rank(y, 'keep')")
    check = '[[check]]\nr = "a.R:f"\npython = "b.py:f"\nexplore = true\nexamples = 8\nargs.y = [1.2, 0.4, 2.9, 1.7]'
    port(write, "stats.rankdata(y)")
    assert cli("record", write("suite.toml", check)).returncode == 0
    assert bp.check_suite("suite.toml", r_mode="recorded").exit_code == 0
    port(write, "stats.rankdata(y, 'ordinal')")
    assert bp.check_suite("suite.toml", r_mode="recorded").exit_code == 1


def test_a_failing_input_is_tried_first_next_time(write):
    keys = {"r_code": "k", "python_code": "k + (k % 97 == 13)", "generate": {"k": {"int": [0, 10**6]}}, "out": "out"}
    assert bp.check(**keys, examples=1).verdict == "pass"
    assert bp.check(**keys, examples=2000).verdict == "fail"
    assert bp.check(**keys, examples=1, seed=2).verdict == "fail"


STRUCTURES = {
    "p": {"int": [1, 4]},
    "x": {"float": [-1, 1], "length": [2, 6], "columns": "p"},
    "s": {"covariance": "p"},
    "w": {"simplex": "p"},
    "g": {"factor": ["low", "high"], "length": "x", "missing": 0.2},
    "z": {"chain": [0.8, 0.9], "length": 500, "columns": 2},
    "d": {"frame": {"n": {"int": [1, 9]}, "k": {"int": [0, "n"]}}, "length": [1, 5]},
}


def test_structures_have_their_form():
    cases = examples(arguments_strategy(parse_ranges(STRUCTURES), {}), 20, 1)
    for one in cases:
        assert one["x"].shape == (len(one["g"]), one["p"])
        assert np.linalg.eigvalsh(one["s"]).min() > 0
        assert np.isclose(one["w"].sum(), 1)
        assert 0.65 < np.corrcoef(one["z"][1:, 1], one["z"][:-1, 1])[0, 1] < 0.97
        assert (one["d"].k <= one["d"].n).all()
    assert {one["g"].isna().any() for one in cases} == {True, False}


def test_structures_reach_both_sides_and_catch_a_bug(compare):
    in_r = "c(chol(s)[1, p], x %*% w, table(g)[[1]], z[2, 1], sum(d$k))"

    def ported(root):
        return lambda p, x, s, w, g, z, d: [root(s)[0, p - 1], *x @ w, (g == "low").sum(), z[1, 0], d.k.sum()]

    keys = {"generate": STRUCTURES, "examples": 15}
    assert compare(in_r, ported(lambda s: np.linalg.cholesky(s).T), **keys).verdict == "pass"
    result = compare(in_r, ported(np.linalg.cholesky), **keys)
    assert result.verdict == "fail"
    assert "g <- factor(" in result.findings[0].calls[0]
