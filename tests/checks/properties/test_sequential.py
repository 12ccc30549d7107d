import math
import re
import subprocess

import numpy as np
import pandas as pd
import pytest

FEW = {"examples": 25}
COUNTS = {
    "generate": {
        "a": {"float": [0.1, 10]},
        "b": {"float": [0.1, 10]},
        "trials": {"int": [0, 50]},
        "successes": {"int": [0, "trials"]},
    },
    "totals": ["successes", "trials"],
}
GAMMA = {"args": {"shape": 2.0, "rate": 1.0}, "generate": {"y": {"int": [0, 20], "length": [0, 12]}}}
SHAPE = GAMMA | {"args": {"shape": 2.0}}


def around(centre):
    return {"generate": {"y": {"float": [centre - 2, centre + 2], "length": [0, 30]}}}


def moments(naive):
    def update(y, n=0, centre=0.0, squares=0.0):
        if not len(y):
            return {"n": n, "centre": centre, "squares": squares}
        total, gap = n + len(y), y.mean() - centre
        mean = centre + gap * len(y) / total
        if naive:
            squares += n * centre**2 + y @ y - total * mean**2
        else:
            squares += ((y - y.mean()) ** 2).sum() + gap**2 * n * len(y) / total
        return {"n": total, "centre": mean, "squares": squares}

    return update


def test_scalar_counts_in_both_languages(in_pieces):
    def update(a, b, successes, trials):
        assert isinstance(trials, int)
        return {"a": a + successes, "b": b + trials - successes}

    result = in_pieces(r="reference.R:update_beta", python=update, **COUNTS, examples=80)
    assert (result.verdict, result.counts["examples"]) == ("pass", 80)
    assert all(tried > 5 and not differing for table in result.tables for _, tried, differing in table.rows)


def test_a_prior_counted_in_each_piece_is_shrunk_and_only_its_side_is_blamed(in_pieces):
    def update(a, b, successes, trials):
        return {"a": a + successes + 1, "b": b + trials - successes}

    result = in_pieces(r="reference.R:update_beta", python=update, **COUNTS, **FEW)
    (finding,) = result.findings
    assert (result.verdict, finding.quantity) == ("fail", "a")
    assert finding.message.startswith("Python")
    assert "R gives the same" in result.summary
    assert eval(finding.calls[0])["a"] == 2
    assert [eval(line, {"update": update})["a"] for line in finding.calls[1].splitlines()[1:]] == [2, 3]


@pytest.mark.parametrize("centre", [0, 1e9])
def test_stable_updates_pass_to_the_precision_of_the_inputs(in_pieces, centre):
    result = in_pieces(r="reference.R:update_moments", python=moments(naive=False), **around(centre), examples=60)
    assert result.verdict == "pass"
    assert centre < 1e9 or any("rounding noise" in line for line in result.scope)


@pytest.mark.parametrize("centre", [1e6, 1e9])
def test_a_naive_sum_of_squares_fails(in_pieces, centre):
    result = in_pieces(python=moments(naive=True), **around(centre), **FEW)
    assert [finding.quantity for finding in result.findings] == ["squares"]


def test_many_given_rows_with_a_large_mean(in_pieces):
    args = {"y": np.random.default_rng(0).normal(1e9, 1, 2000)}
    verdicts = [in_pieces(python=moments(n), args=args, data=["y"], examples=15).verdict for n in (False, True)]
    assert verdicts == ["pass", "fail"]


def test_an_empty_piece_that_gives_nan_fails_with_calls_that_run_in_r(in_pieces):
    (finding,) = in_pieces(r="reference.R:update_from_mean", **GAMMA, **FEW).findings
    assert "Only empty pieces fail" in finding.message
    batch, pieces = (subprocess.check_output(["Rscript", "-"], input=call, text=True) for call in finding.calls)
    assert ("NaN" in batch, "NaN" in pieces) == (False, True)
    assert in_pieces(r="reference.R:update_from_mean", **GAMMA, **FEW, empty=False).verdict == "pass"


def test_raising_on_an_empty_piece_fails(in_pieces):
    def update(shape, rate, y):
        return {"shape": max(shape, max(y)), "rate": rate + len(y)}

    (finding,) = in_pieces(python=update, **GAMMA, **FEW).findings
    assert finding.quantity == "raised"
    assert "ValueError" in finding.message


def test_a_filter_depends_on_the_order(in_pieces):
    def update(shape, rate, y):
        for count in y:
            shape, rate = 0.9 * shape + count, 0.9 * rate + 1
        return shape, rate

    keys = GAMMA | {"python": update, "state": ["shape", "rate"], "examples": 50}
    assert "Only reordered rows fail" in in_pieces(**keys).findings[0].message
    assert in_pieces(**keys, reorder=False).verdict == "pass"


def test_a_fault_that_needs_a_third_piece(in_pieces):
    def update(y, total=0.0, last=0.0):
        return {"total": last + y.sum(), "last": y.sum()}

    keys = {"python": update, "generate": GAMMA["generate"], "ignore": ["last"], **FEW}
    assert [in_pieces(**keys, max_pieces=most).verdict for most in (2, 3)] == ["pass", "fail"]


def test_an_output_that_adds_up_over_the_pieces(in_pieces):
    def update(shape, rate, y):
        a, b = shape + y.sum(), rate + len(y)
        evidence = shape * math.log(rate) - math.lgamma(shape) - a * math.log(b) + math.lgamma(a)
        return {"a": a, "b": b, "log_marginal": evidence, "rows": len(y)}

    keys = GAMMA | FEW | {"python": update, "state": {"shape": "a", "rate": "b"}, "ignore": ["rows"]}
    assert in_pieces(**keys, additive=["log_marginal"]).verdict == "pass"
    (finding,) = in_pieces(**keys).findings
    assert finding.quantity == "log_marginal"
    assert "`additive`" in finding.message


def test_the_whole_result_as_one_argument(in_pieces):
    keys = FEW | {"generate": GAMMA["generate"], "state": ["prior"]}
    assert in_pieces(r="reference.R:update_vector", args={"prior": np.array([0.5, 1])}, **keys).verdict == "pass"

    def update(prior, y):
        return {"shape": prior["shape"] + y.sum(), "rate": prior["rate"] + len(y)}

    assert in_pieces(python=update, args={"prior": GAMMA["args"]}, **keys).verdict == "pass"


def test_a_data_frame_and_a_matrix_as_state(in_pieces):
    def update(xx, xy, rows):
        X = np.column_stack([np.ones(len(rows)), rows.x])
        xx += X.T @ X
        return {"xx": xx, "xy": xy + X.T @ rows.y}

    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)), columns=["x", "y"])
    args = {"xx": np.eye(2), "xy": np.zeros(2), "rows": rows}
    assert in_pieces(r="reference.R:update_frame", python=update, args=args, data=["rows"], **FEW).verdict == "pass"


def test_a_tolerance_can_be_set(in_pieces):
    def update(shape, rate, y):
        return {"shape": shape + y.sum() + 1e-7, "rate": rate + len(y)}

    assert in_pieces(python=update, **GAMMA, **FEW).verdict == "fail"
    assert in_pieces(python=update, **GAMMA, **FEW, rtol={"shape": 1e-6}).verdict == "pass"


@pytest.mark.parametrize("update", [lambda shape, y: {"shape": shape}, lambda shape, y: {"shape": math.nan}])
def test_an_update_that_shows_nothing_does_not_pass(in_pieces, update):
    assert in_pieces(python=update, **SHAPE, **FEW).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("update", "keys", "words"),
    [
        (lambda shape, y: {"a": shape}, {}, "nothing can be fed back"),
        (lambda shape, y: (shape, 1, 2), {"state": ["shape", "rate"]}, "another number"),
        (lambda shape, y: {"a": shape}, {"state": {"shape": "b"}}, "no `b`"),
        (lambda shape, y: {"a": shape}, {"state": {"scale": "a"}}, "does not take"),
        (lambda shape, y: {"shape": shape}, {"generate": {"y": {"int": [0, 3]}}}, "`totals`"),
        (lambda shape, y: {"shape": shape}, {"data": ["z"], "args": {"shape": 1, "z": 1}}, "no rows"),
        (lambda shape, y: {"shape": shape}, {"data": ["z"]}, "neither"),
        (lambda shape: {"shape": shape}, {}, "does not take the data"),
        (lambda shape, y, rng: {"shape": shape + rng.random()}, {}, "changes with the seed"),
        (lambda shape, y: 1 / 0, {}, "every input"),
    ],
)
def test_code_that_does_not_fit_is_told_why(in_pieces, update, keys, words):
    result = in_pieces(python=update, **FEW | SHAPE | keys)
    assert result.verdict == "error"
    assert re.search(words, result.summary)


@pytest.mark.parametrize("longest", [30, 1000])
def test_a_fault_in_only_the_longest_batches_is_found(in_pieces, longest):
    def update(count, y):
        return {"count": count + len(y[: longest - 1])}

    generate = {"y": {"float": [-1, 1], "length": [0, longest]}}
    result = in_pieces(python=update, args={"count": 0}, generate=generate, reorder=False, examples=40)
    assert result.verdict == "fail"
    assert f"up to {longest:,} rows" in result.scope[0]


def test_an_object_as_the_state_is_refused_with_the_way_round(in_pieces):
    from bayesparity import GammaPoisson

    keys = GAMMA | {"args": {"prior": GammaPoisson(1, 1)}, "state": ["prior"]}
    result = in_pieces(python=lambda prior, y: prior.update(y), **keys, **FEW)
    assert result.verdict == "error"
    assert "Wrap the update" in result.summary
