import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from bayesparity.cli.update import UpdateCommand, update
from bayesparity.errors import InputError
from bayesparity.models import conjugate as cj

app = typer.Typer()
app.command(cls=UpdateCommand)(update)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def posterior(line):
    return json.loads(run(f"{line} --json"), parse_constant=pytest.fail)["posterior"]


def test_the_tutorial_as_a_table_and_as_json():
    line = "beta-binomial --prior 1 1 5/20 7/20 --above 0.35"
    assert ["7/20", "0.30952", "0.070500", "0.18085", "0.45537", "0.27615"] in map(str.split, run(line).splitlines())
    assert posterior(line)["quantities"]["rate"]["prob_above"] == {"0.35": pytest.approx(0.276, abs=5e-4)}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Beta-Binomial 5/20 --prior 1 2 7/20", cj.BetaBinomial(13, 30)),
        ("beta-negative-binomial --prior 1 1 3/20", cj.BetaNegativeBinomial(4, 18)),
        ("gamma-poisson --prior 2 1 3 4/2.5", cj.GammaPoisson(9, 4.5)),
        ("gamma-exponential --prior 2 1 3 4/0", cj.GammaExponential(3, 8)),
        (
            "normal-known-variance --prior -1 4 --known-variance 2 -3 -1e-3",
            cj.NormalKnownVariance(-1, 4, 2).update([-3, -1e-3]),
        ),
        ("normal-known-mean 1 -.5 --prior 2 3 --known-mean -1", cj.NormalKnownMean(2, 3, -1).update([1, -0.5])),
        ("--prior 0 1 2 3 normal-inverse-gamma 5 6", cj.NormalInverseGamma(0, 1, 2, 3).update([5, 6])),
        ("normal-sample 1 2", cj.NormalSample().update([1, 2])),
        ("dirichlet-multinomial --prior 1 1 1 3/4/5 1/0/0", cj.DirichletMultinomial([5, 5, 6])),
    ],
)
def test_every_family(line, expected):
    assert posterior(f"{line} --save post.json --out report")["quantities"]
    assert cj.load_posterior("post.json") == expected
    assert "<svg" in Path("report/index.html").read_text()


def test_week_by_week():
    run("beta-binomial --prior 1 1 5/20 --save shop.json")
    run("beta-binomial --resume shop.json 7/20 --save shop.json")
    assert posterior("beta-binomial --resume shop.json")["parameters"] == {"alpha": 13, "beta": 29}
    for line in ("--prior 1 1 3/20 --save shop.json", "--resume shop.json 3/20 --save shop.json --out shop.json"):
        with pytest.raises(InputError):
            run(f"beta-binomial {line}")
    assert cj.load_posterior("shop.json") == cj.BetaBinomial(13, 29)
    compared = json.loads(run("beta-binomial --prior 1 1 12/40 --versus shop.json --json"))
    assert compared["prob_greater"] == pytest.approx(0.5)


def test_an_improper_start_can_be_saved_and_resumed():
    assert "improper" in run("normal-sample 1 --save y.json")
    assert "undefined" in run("normal-sample --resume y.json 2")


def test_highest_density_from_a_u_shaped_prior():
    rate = posterior("beta-binomial --prior 0.5 0.5 5/20 --hdi --level 0.9")["quantities"]["rate"]
    assert (rate["lower"], rate["upper"]) == cj.BetaBinomial(5.5, 15.5).hdi(0.9)


@pytest.mark.parametrize(
    ("text", "options", "shapes"),
    [
        ("week,Successes,Trials\n1,5,20\nabout 2,7,20\n", "", [13, 29]),
        ("Shop\n\nvisits;orders\n20;5\n20;7\n", "--column orders --column visits", [13, 29]),
        ("successes,trials\n" + "1,3\n" * 500, "", [501, 1001]),
    ],
    ids=["default names", "chosen columns", "many rows"],
)
def test_data_from_a_table(text, options, shapes):
    Path("data.csv").write_text(text)
    assert list(posterior(f"beta-binomial --prior 1 1 --data data.csv {options}")["parameters"].values()) == shapes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("successes,trials\n5,20\n,20\n", "missing in row 2"),
        ("a,b\n5,20\n", "--column"),
        ("successes,trials\n4,3\n" + "1,3\n" * 500, "4 of 3"),
    ],
    ids=["gap", "other names", "hidden by the sum"],
)
def test_bad_tables(text, message):
    Path("data.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        run("beta-binomial --prior 1 1 --data data.csv")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("beta --prior 1 1 5/20", "families are beta-binomial"),
        ("beta-binomial 5/20", "--prior ALPHA BETA"),
        ("beta-binomial --prior 1 5/20", "whole prior"),
        ("beta-binomial --prior 1 1", "Give some data"),
        ("beta-binomial --prior 1 1 5 20", "SUCCESSES/TRIALS"),
        ("beta-binomial --prior 1 1 5/20 21/20", "In 21/20: There cannot be more successes"),
        ("beta-negative-binomial --prior 1 1 21/20", "more successes"),
        ("beta-binomial --prior 0,5 0,5 5/20", "decimals with a point"),
        ("beta-binomial --prior 1 1 5/20 --abvoe 0.3", "no option --abvoe"),
        ("beta-binomial --prior 1 1 5/20 --level 95", "such as 0.95"),
        ("beta-binomial --prior 1 1 5/20 --known-mean 0", "does not apply"),
        ("beta-binomial --resume none.json 5/20", "Cannot read"),
        ("normal-sample 1,5 2,5", "decimals with a point"),
        ("normal-sample 2 2 2", "improper"),
        ("normal-known-mean --prior 1 1 2", "--known-mean"),
        ("dirichlet-multinomial --prior 1 1 1 3/4", "3 counts"),
    ],
)
def test_mistakes_are_named(line, message):
    with pytest.raises(InputError, match=message):
        run(line)


def test_scalar_use_loads_no_heavy_library():
    code = """
import sys
import bayesparity.cli.update
assert "scipy" not in sys.modules
from bayesparity.models.conjugate import BetaBinomial
BetaBinomial(1, 1).update(5, 20).interval()
assert not {"numba", "pandas", "scipy.stats"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_censored_column_is_not_read_as_observed():
    Path("times.csv").write_text("time,censored\n1.5,1\n2,0\n")
    with pytest.raises(InputError, match="may mark the censored times"):
        run("gamma-exponential --prior 1 1 --data times.csv --column time --column censored")
