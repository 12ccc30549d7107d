"""A failing port's line is named only where a change there removes the difference, and `fix` writes that change."""

import json
import subprocess

import numpy as np
import pytest

import bayesparity as bp
from bayesparity.report import check_html

R = """
fit <- function(y) {
  z <- (y - mean(y)) / sd(y)
  kept <- z[z > -0.9]
  total <- 0
  for (i in seq_along(kept)) total <- total + kept[i] / i
  list(total = total, spread = sqrt(mean(kept^2)))
}
"""
PORT = """import numpy as np
def standardised(values):
    return (values - values.mean()) / values.std(ddof=1)  # as R's sd
def fit(y):
    scores = standardised(y)
    usable = scores > -0.9
    weights = 1 / np.arange(1, usable.sum() + 1)
    return {
        "total": scores[usable] @ weights,
        "spread": np.sqrt(np.mean(scores[usable] ** 2)),
    }
"""
Y = [2.31, 4.72, 1.13, 5.94, 3.35, 2.86, 6.17, 0.48, 3.99, 4.21]
SUITE = f'[[check]]\nname = "c"\nr = "ref.R:fit"\npython = "port.py:fit"\nlocate = 60\nargs.y = {Y}\n'
SAMPLER = "f <- function() {\n a <- b <- numeric(30)\n for (i in 1:30) {\n  a[i] <- rnorm(1, 1.5)\n  b[i] <- rgamma(1, 3, rate = 2 + a[i]^2)\n }\n list(a = a, b = b) }"  # noqa: E501


def planted(*edits):
    source = PORT
    for old, new in edits:
        source = source.replace(old, new)
    return source


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("std(ddof=1)", "std()", 3), ("scores > -0.9", "scores < -0.9", 6), ("sum() + 1)", "sum() + 1)[::-1]", 7)],
)
def test_the_faulty_line_is_named(write, old, new, line):
    write("ref.R", R), write("port.py", planted((old, new)))
    result = bp.check("ref.R:fit", "port.py:fit", args={"y": Y}, locate=60)
    assert (result.verdict, result.location.file, result.location.lines[0]) == ("fail", "port.py", line)


def test_the_departure_has_both_values_and_both_sources(write):
    write("ref.R", R), write("port.py", planted(("std(ddof=1)", "std()"), ("as R's", "<b>")))
    result = bp.check("ref.R:fit", "port.py:fit", args={"y": Y}, locate=60)
    assert f"port.py:3 (ref.R:3): {(10 / 9) ** 0.5:.5g} times R's in every element" in result.departure
    assert [(one.file, mark.line) for one in result.listings for mark in one.marks if mark.standing == "first"] == [
        ("ref.R", 3),
        ("port.py", 3),
    ]
    assert "&lt;b&gt; sd" in check_html(result)


def test_a_callable_is_located_too(write):
    def fit(y):
        z = (y - y.mean()) / y.std()
        return {
            "total": z[z > -0.9] @ (1 / np.arange(1, (z > -0.9).sum() + 1)),
            "spread": np.mean(z[z > -0.9] ** 2) ** 0.5,
        }

    result = bp.check(f"{write('ref.R', R)}:fit", fit, args={"y": Y}, locate=60)
    assert result.location.lines[0] == fit.__code__.co_firstlineno + 1


@pytest.mark.parametrize("kind", ["lockstep", None])
def test_a_draw_is_not_blamed_for_the_line_that_feeds_it(write, kind):
    write("ref.R", SAMPLER)
    write("port.py", "def f(rng):\n    a = rng.normal(1.5, 1, 30)\n    rate = 2 + a\n    rate = abs(rate)\n    return dict(a=a, b=rng.gamma(3, 1 / rate))")  # noqa: E501 # fmt: skip
    result = bp.check("ref.R:f", "port.py:f", kind=kind, locate=60)
    assert (result.verdict, result.location.lines, result.excerpts) == ("fail", (3,), ())


def test_no_line_is_named_where_no_change_is_seen_to_work(write):
    write("ref.R", R)
    steps = "".join(f"    s{n + 1} = np.tanh(s{n}) + np.sin(s{n})\n" for n in range(4))
    write(
        "port.py",
        planted(
            ("    scores = standardised(y)", f"    s0 = np.cos(y / 1)\n{steps}    scores = s4 + 0 * standardised(y)[0]")
        ),
    )
    result = bp.check("ref.R:fit", "port.py:fit", args={"y": Y}, locate=2)
    assert result.verdict == "fail"
    assert (result.location, result.departure[:21]) == (None, "No line is confirmed.")


def test_fix_mends_two_bugs_from_a_recording_and_keeps_the_rest_of_the_file(write, cli, tmp_path):
    write("ref.R", R), write("suite.toml", SUITE)
    port = tmp_path / "port.py"
    wrong = planted(("std(ddof=1)", "std()"), ("np.sqrt(np.mean", "np.sqrt(np.sum")).replace("\n", "\r\n").encode()
    port.write_bytes(wrong)
    assert cli("record", "suite.toml").returncode == 0
    assert cli("check", "suite.toml", "--r-mode", "recorded").returncode == 1
    assert json.loads((tmp_path / "reports" / "results.json").read_text())["checks"][0]["location"]["lines"][0] == 3
    assert cli("fix", "suite.toml").returncode == 0
    assert port.read_bytes() == wrong
    assert cli("fix", "suite.toml", "--apply").returncode == 0
    assert port.read_bytes() == PORT.replace("\n", "\r\n").encode()


def test_a_patch_that_fits_only_the_given_input_is_not_offered(write):
    write("ref.R", "f <- function(y) sum(y) / length(y)\nn <- 10")
    write("port.py", "def f(y):\n    return y.sum() / 9")
    result = bp.check("ref.R:f", "port.py:f", args={"y": Y}, locate=60)
    assert not (result.location and result.location.edits)


def test_the_diff_applies_with_patch(write, cli, tmp_path):
    write("ref.R", "f <- function(y) var(y)"), write("my port.py", "def f(y):\n    return y.var()")
    done = cli("fix", "ref.R:f", "my port.py:f", "--arg", f"y={Y}")
    subprocess.run(["patch", "-p1"], input=done.stdout, text=True, check=True)
    assert (tmp_path / "my port.py").read_text() == "def f(y):\n    return y.var(ddof=1)"
