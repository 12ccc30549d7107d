import math

import numpy as np
import pandas as pd
import pytest

from bayesparity.tables import parse_printed_numbers


def named(text):
    return [(name, value) for name, value, _ in parse_printed_numbers(text)]


FRAME = pd.DataFrame({"mean": [1.5, -2.25], "std err": [0.5, 10.0]}, index=["a", "b c"])
CELLS = [("a/mean", 1.5), ("a/std err", 0.5), ("b c/mean", -2.25), ("b c/std err", 10)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[1] 1.5 2.5\n[3] -3e-02\n", [("", 1.5), ("", 2.5), ("", -0.03)]),
        ("[[1]]\n[1] 7\n", [("", 7)]),
        ("[12] successes, 0.25\n[[3]]\n", [("", 12), ("", 0.25), ("", 3)]),
        ("[1] 1.5 2.5\n[9] 3.5\n", [("", 1.5), ("", 2.5), ("", 9), ("", 3.5)]),
        ('[1] "Posterior mean: 0.31"\n', [("Posterior mean", 0.31)]),
        ("mean = 1.5, sd=0.2; beta[1]: 3\n", [("mean", 1.5), ("sd", 0.2), ("beta[1]", 3)]),
        ("95% interval: [0.18, 0.45]\n", [("95% interval", 0.18), ("95% interval", 0.45)]),
        ("P(rate > 0.35) = 0.276\n", [("P(rate > 0.35)", 0.276)]),
        ("Accepted 23.4% of 1000 moves for sigma2.\n", [("", 23.4), ("", 1000)]),
        ("Results\n1.5\n", [("", 1.5)]),
        ("Posterior mean\n[1] 1.5 2.5\n", [("", 1.5), ("", 2.5)]),
        ("rate:   0.5\n", [("rate", 0.5)]),
        ("total: 1,234.5\n", [("total", 1234.5)]),
        ("1,234,5\n", [("", 1), ("", 234), ("", 5)]),
        ("name\tmean\tsd\na\t1.5\t2\n", [("a/mean", 1.5), ("a/sd", 2)]),
        ("| | mean | sd |\n|---|---|---|\n| a | 1.5 | 2 |\n", [("a/mean", 1.5), ("a/sd", 2)]),
        (str({"a": np.float64(1.5), "b": np.array([2, 3], "f4")}), [("a", 1.5), ("b", 2), ("b", 3)]),
        (str(np.array([[1.0, 2.5], [3, 4]])), [("", 1), ("", 2.5), ("", 3), ("", 4)]),
        (str(np.array([7])), [("", 7)]),
        (str(FRAME), CELLS),
        (str(FRAME.rename_axis("parameter")), CELLS),
        (str(FRAME["mean"]), [("a", 1.5), ("b c", -2.25)]),
        (str(pd.Series([1.5, 2.5])), [("", 1.5), ("", 2.5)]),
        (str(pd.DataFrame([[1.5, 2.5]])), [("0/0", 1.5), ("0/1", 2.5)]),
        ("$12.50 for 3.2kg, mean....1.5\n", [("", 12.5), ("", 3.2), ("", 1.5)]),
        ("p = 93.2%, n = 2, done: TRUE after all\n", [("p", 93.2), ("n", 2), ("done", 1)]),
        ("no numbers in R 4.2.2 or x1\n", []),
    ],
)
def test_numbers_and_their_names(text, expected):
    assert named(text) == expected


def test_precision_and_missing_values():
    first, second, third, fourth = parse_printed_numbers("[1] 1.250 3e+02 -Inf NA")
    assert (first.half_unit, second.half_unit, third.value) == (0.0005, 50, -math.inf)
    assert math.isnan(fourth.value)


def test_what_r_prints(from_r):
    def read(name):
        return named((from_r / f"{name}.printed").read_text(encoding="utf-8"))

    listed = read("list")
    assert listed[:30] == [("a", pytest.approx(k / 7, abs=1e-7)) for k in range(1, 31)]
    assert dict(listed[30:]) == {"x": 1.5, "y z": 2, "1/Petal.Width": 0.2} | {
        f"[{i},]/[,{j}]": i + 2 * (j - 1) for i in (1, 2) for j in (1, 2)
    }
    lm = dict(read("lm"))
    assert (lm["speed/Std. Error"], lm["speed/Pr(>|t|)"], lm["Median"]) == (0.4155, 1.49e-12, -2.272)
    assert lm["Adjusted R-squared"] == 0.6438
    assert dict(read("confint"))["speed/97.5 %"] == 4.767853
    assert dict(read("coda"))["beta[1,2]/Mean"] == pytest.approx(-3, abs=0.01)
    assert dict(read("posterior"))["alpha/median"] == pytest.approx(1.7, abs=0.05)
