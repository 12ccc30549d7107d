"""What real checks give the report: a plot that shows each difference, symbols, and the suite's conclusion."""

import numpy as np
import pytest

import bayesparity as bp
from bayesparity.report.outline import leading_figure
from bayesparity.report.symbols import with_symbols
from bayesparity.results import CheckResult, Table

CODE = """
import numpy as np
x = np.linspace(1, 2, 5000)
def line(): return {"y": x}
def one_off(): return {"y": x + 1e-6 * (np.arange(5000) == 1234)}
def curves(): return {"x": x, "a": 2 * x, "b": 3 * x, "low": 1.25, "high": 1.5}
def draws(rng): return {name: rng.normal(size=2000) for name in "abcdefgh"}
def shifted(rng): return draws(rng) | {"h": rng.normal(1, size=2000)}
def flat(b): return -np.sum(b**2)
def bent(b): return flat(b) - 0.1 * b[2] ** 2
def update(a, y): return {"a": a + np.sum(y) + len(y) ** 2}
def simulate(rng):
    m = rng.normal()
    return {"m": m, "y": m + rng.normal()}
def narrow(y): return {"m": [y / 2 - 0.5, y / 2 + 0.5]}
def law(rng): return {"mu": rng.normal(2, 1, 9000)}
"""


@pytest.fixture
def check(tmp_path):
    def check(text, **options):
        (tmp_path / "sides.py").write_text(CODE)
        (tmp_path / "suite.toml").write_text(text)
        return bp.check_suite(tmp_path / "suite.toml", **options)

    return check


def entry(reference, port, kind="values", more=""):
    sides = f'reference = "sides.py:{reference}"\npython = "sides.py:{port}"'
    return f'[[check]]\nname = "{port}"\nkind = "{kind}"\n{sides}\nlocate = 0\n{more}\n'


def test_one_small_difference_among_thousands_is_plotted_and_voids_the_conclusion(check):
    run = check('conclusion = "They match."\n' + entry("line", "one_off"))
    figure = leading_figure(run.checks[0])
    (differing,) = (series for series in figure.plots[0].series if series.label == "differs")
    assert differing.y == pytest.approx([1e-6])
    assert "of the 5,000 values" in figure.caption
    assert run.conclusion == ""


def test_the_conclusion_needs_every_check_and_an_interval_is_shaded(check):
    plot = '{ x = "x", lines = ["a", "b"], shade = { under = "b", between = ["low", "high"] } }'
    more = f'shown_as.b = "β"\nfigure = [{{ title = "T", plots = [{plot}] }}]'
    suite = 'conclusion = "They match."\n' + entry("curves", "curves", more=more) + entry("line", "line")
    run = check(suite)
    assert (run.conclusion, check(suite, select="line").conclusion) == ("They match.", "")
    _, line, area = run.checks[0].figures[0].plots[0].series
    assert line.label.startswith("β, ")
    assert np.array([area.x, area.y2])[:, [0, -1]] == pytest.approx(np.array([[1.25, 1.5], [3.75, 4.5]]))


def test_the_quantity_that_differs_leads_and_those_not_plotted_are_counted(check):
    (result,) = check(entry("draws", "shifted", "distribution", 'figure_titles.a = "First"')).checks
    assert leading_figure(result).title == "h"
    assert any("of the 8 quantities" in figure.caption for figure in result.figures)


@pytest.mark.parametrize(
    ("row", "known", "title", "advises"),
    [
        ("mean,50%\nmu,2.5,2.00", "", "Distance of each printed cell", False),
        ("25%,50%,75%\nmu,3.76,7.39,14.50", "", "Printed and computed quantiles", True),
        (
            "25%,50%,75%\nmu,3.76,7.39,14.50",
            'known = { quantity = "mu", reason = "Mislabelled." }',
            "Printed and",
            False,
        ),
    ],
)
def test_a_printed_row_leads_with_its_plot_and_a_known_one_gets_no_advice(check, tmp_path, row, known, title, advises):
    (tmp_path / "table.csv").write_text(f"parameter,{row}\n")
    (result,) = check(f'[[check]]\npython = "sides.py:law"\ntable = "table.csv"\ntable_draws = 9000\n{known}').checks
    assert leading_figure(result).title.startswith(title)
    assert any("use exp(mu)" in one.message for one in result.diagnoses) == advises
    assert bool(result.diagnoses) == ("25%" in row)


@pytest.mark.parametrize(
    ("keys", "label"),
    [
        ('reference = "sides.py:flat"\npython = "sides.py:bent"\nat.b = [0, 0, 0]', "b[3]"),
        ('python = "sides.py:narrow"\nsimulate = "sides.py:simulate"\ninterval_level = 0.95', "Coverage"),
        (
            'kind = "sequential"\npython = "sides.py:update"\nargs.a = 1\nexamples = 20\n'
            "generate.y = { float = [0, 5], length = [2, 6] }",
            "a in one batch",
        ),
    ],
    ids=["density", "intervals", "sequential"],
)
def test_the_other_kinds_plot_their_difference(check, keys, label):
    (result,) = check(f"[[check]]\nlocate = 0\n{keys}").checks
    plot = leading_figure(result).plots[0]
    assert label in (plot.x_label, plot.y_label)


def test_symbols_replace_whole_names_only():
    labels = ("s", "1 / s", "s[2]", "s2", "fit.s", "s.lower", "R's")
    result = CheckResult("values", "pass", "s agrees.", tables=(Table("s", ("s",), tuple((one,) for one in labels)),))
    shown = with_symbols(result, {"s": r"σ\1", "s.lower": "s from"})
    assert [row[0] for row in shown.tables[0].rows] == [r"σ\1", r"1 / σ\1", r"σ\1[2]", "s2", "fit.s", "s from", "R's"]
    assert shown.summary == "s agrees."
