import pytest

from bayesparity.errors import InputError
from bayesparity.tables import parse_printed, plain_name


def values(text):
    return {(plain_name(cell.parameter), cell.statistic): cell.value for cell in parse_printed(text).cells}


def expected(*statistics):
    rows = {"alpha": (-2.62, 0.51, -3.67, -1.68), "beta": (3.73, 0.63, -0.25, 5.01)}
    return {(name, key): value for name, row in rows.items() for key, value in zip(statistics, row, strict=True) if key}


WHOLE = expected("mean", "sd", "2.5%", "97.5%")
SEPARATORS = {"spaces": "   ", "one space": " ", "tabs": "\t", "bars": " | ", "LaTeX": " & ", "CSV": '","'}
CENTRES = [("Mean (SD)", "{} ({})"), ("mean ± sd", "{} ± {}"), ("Mean±SD", "{}±{}"), ("Posterior mean(SD)", "{}({})")]
INTERVALS = [
    ("95% CrI", "({}, {})"),
    ("95% CI", "[{}; {}]"),
    ("95 % credible interval", "{} to {}"),
    ("95%CI", "{}–{}"),
    ("(95% CI)", "({} – {})"),
    ("CI 95%", "{} - {}"),
    ("[2.5%, 97.5%]", "[{},{}]"),
    ("2.5%–97.5%", "{}, {}"),
]


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("separator", SEPARATORS.values(), ids=SEPARATORS)
@pytest.mark.parametrize(("heading", "form"), INTERVALS)
def test_cells_of_several_numbers_are_read_whole(heading, form, separator, transposed):
    for title, centre in CENTRES:
        for mark, minus in (".-", ",−"):
            rows = [["Parameter", title, heading]]
            for name in ("alpha", "beta"):
                numbers = [str(v).replace(".", mark).replace("-", minus) for (n, _), v in WHOLE.items() if n == name]
                rows.append([name, centre.format(*numbers[:2]), form.format(*numbers[2:])])
            quote = '"' * ('"' in separator)
            lines = [quote + separator.join(row) + quote for row in (zip(*rows, strict=True) if transposed else rows)]
            assert values("\n".join(lines)) == WHOLE, lines


ROWS = "alpha -2.62 0.51 -3.67 -1.68\nbeta 3.73 0.63 -0.25 5.01\n"
TABBED = ROWS.replace(" ", "\t")
LAYOUTS = {
    "level above": "         95% CI\nParameter Mean SD Lower Upper\n" + ROWS,
    "limits below": "Parameter Mean SD 95% CI\n      Lower Upper\n" + ROWS,
    "limits below, tabs": "Parameter\tMean\tSD\t95% CI\t\n\t\t\tLower\tUpper\n" + TABBED,
    "level in the caption": "Table 3. Estimates with 95% credible intervals\n Mean SD LCL UCL\n" + ROWS,
    "level in a note": " Mean SD Lower Upper\n" + ROWS + "Note: limits of the 95% credible interval.",
    "level in each heading": " Mean SD Lower 95% CI Upper 95% CI\n" + ROWS,
    "quantiles called CI": " Mean SD 2.5% CI 97.5% CI\n" + ROWS,
    "brms": " Estimate Est.Error l-95% CI u-95% CI\n" + ROWS,
    "one heading for two columns": " Mean Std. Dev. [95% Cred. Interval]\n" + ROWS,
    "one heading for two cells": "\tMean\tSD\t95% CI\t\n" + TABBED,
    "full-width brackets": " Mean （SD） 2.5％ 97.5％\n" + ROWS.replace("0.51", "（0.51）"),
    "names under p": ("p mean sd 2.5% 97.5%\n" + ROWS).replace(" ", ","),
    "names under t": "t mean sd 2.5% 97.5%\n" + ROWS,
    "a subheading": " Mean SD 2.5% 97.5%\n" + ROWS.replace("beta", "Slopes (SD)\nbeta"),
    "unquoted CSV": "term,Mean (SD),95% CI\nalpha,-2.62 (0.51),(-3.67, -1.68)\nbeta,3.73 (0.63),(-0.25, 5.01)",
    "three parts": "term\tMean ± SD (95% CI)\nalpha\t-2.62 ± 0.51 (-3.67, -1.68)\nbeta\t3.73 ± 0.63 (-0.25 to 5.01)",
    "a cell a line": "Parameter\nMean (SD)\n95% CI\nalpha\n-2.62 (0.51)\n(-3.67, -1.68)\nbeta\n3.73 (0.63)\n-0.25–5.01",
    "footnotes": "Parameter Meanᵃ (SD) 95% CI†\nalpha‡ -2.62*** (0.51) (-3.67, -1.68)b\n"
    "beta 3.73a (0.63)* (-0.25, 5.01)²\nᵃ From 4 chains. * p < 0.05",
    "Markdown": "| | **Mean (SD)** | 95% CI[^1] |\n|--|--|--|\n| `alpha` | **-2.62** (0.51) | \\[-3.67, -1.68\\] |\n"
    "| $\\beta$ | 3.73<sup>a</sup> (0.63) | [-0.25, 5.01] |",
    "LaTeX": r"""\begin{tabular}{lccc} \toprule
        & \textbf{Mean} $\pm$ SD & \multicolumn{2}{c}{95\% CrI} \\ \cmidrule(lr){3-4}
        & & Lower & Upper \\ \midrule
        $\alpha$ & $-2.62^{**} \pm 0.51$ & $-$3.67 & $-1.68$ \\[2pt]
        $\beta$ & $\mathbf{3.73}\pm0.63$\tnote{a} & $-0.25$ & \phantom{-}5.01 \\ \bottomrule
        \end{tabular}""",
    "LaTeX ranges": r"""& Mean (SD) & 95\% CI \\
        $\alpha$ & $-2.62$~(0.51) & $-3.67$--$-1.68$ \\
        $\beta$ & 3.73\,(0.63) & -0.25--5.01 \\""",
    "limits as rows": " alpha beta\nMean -2.62 3.73\nSD 0.51 0.63\n95% CI\nLower -3.67 -0.25\nUpper -1.68 5.01",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(text):
    assert values(text) == WHOLE


@pytest.mark.parametrize("separator", [" ", "\t"])
@pytest.mark.parametrize(
    ("heading", "low", "high"),
    [
        ("Median [2.5%, 97.5%]", "2.5%", "97.5%"),
        ("Median (IQR)", "25%", "75%"),
        ("Median (Q1, Q3)", "25%", "75%"),
        ("Median (89% CrI)", "5.5%", "94.5%"),
        ("Median (50% CI)", "25%", "75%"),
        ("Median (99.9% credible interval)", "0.05%", "99.95%"),
        ("Median (95% HPD)", "", ""),
        ("Median (95% highest density interval)", "", ""),
    ],
)
def test_levels(heading, low, high, separator):
    text = f"Parameter@{heading}\nalpha@-2.62 (-3.67, -1.68)\nbeta@3.73 (-0.25-5.01)".replace("@", separator)
    assert values(text) == expected("50%", "", low, high)
    assert parse_printed(text).unused_columns == (() if low else (heading[8:-1],))


def test_a_name_that_looks_like_a_note_keeps_its_row():
    text = "name\tMean\nSex: male\t1.5\n\nP(z=1)\t0.25\nDIC = 12.5\t\n"
    assert values(text) == {("Sex:male", "mean"): 1.5, ("P(z=1)", "mean"): 0.25}


def test_limits_under_hpd_are_left_out_by_name():
    assert parse_printed("   95% HPD\n Mean SD Lower Upper\n" + ROWS).unused_columns == ("Lower", "Upper")


def test_each_number_of_a_cell_keeps_its_precision():
    cells = parse_printed("  Mean (95% CI)\nmu 3.7 (1e-3 to 12)").cells
    assert [(cell.text, cell.half_unit) for cell in cells] == [("3.7", 0.05), ("1e-3", 0.0005), ("12", 0.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" Mean SD Lower Upper\n" + ROWS, 'line 2, Lower of "alpha".*level'),
        ("90% CI and 95% CI\n\n Mean SD Lower Upper\n" + ROWS, "level"),
        (" Mean 95% CI\nmu 1.5 (1.1, 2.5)\nNote: CI is the highest posterior density interval.", "tails are equal"),
        (" Mean Spread\nmu 1.5 0.2", 'Spread of "mu": it is not clear'),
        ("Parameter Spread Mean\nmu 0.2 1.5", "Spread.*not clear"),
        ("name,Spread,Mean\nmu,0.2,1.5", "Spread.*not clear"),
        ("name,Mean,\nmu,1.5,0.2", "unnamed column"),
        (" mu nu\nMean 1.5 2.5\nSpread 0.2 0.3", "line 3, Spread"),
        (" mu nu\nMean 1.5 2.5\nSD 0.2 O.3", "line 3.*does not fit"),
        (" mu nu\nMean 1.5 2.5\nSD 0.2", "line 3.*does not fit"),
        ("name,Mean,Band\nmu,1.5,1.2/3.4", "Band.*not clear"),
        (" Mean SD 50%\nmu 1.5 0.2 1.4\nSlopes\nnu 1.5", "line 4.*does not fit"),
        (" Mean (SE)\nmu 1.5 (0.2)", "Monte Carlo error"),
        (" Estimate Std. Error\nmu 1.5 0.2", "classical"),
        (" Mean\nmu 1.5 (0.2)", "line 2"),
        (" Mean SD\nmu 1.5 (0.2) 0.3", "does not fit"),
        ("name\tMean\nmu\t1.5 (0.2)", "not a plain number"),
        ("name\tMean (SD)\nmu\t1.5", "2 parts"),
        ("name\tMean (SD)\nnu\t1.5 (0.2)\nmu\t1.5 (O.2)", "not a plain number"),
        (" Mean 95% CI\nmu 1.5 (2.5, 1.1)", "lower and an upper"),
        (" Mean 95% CI\nmu -1.5 -3.6--1.2", "lower and an upper"),
        (" Median (IQR)\nmu 3 (1,5)", "not two quartiles"),
    ],
)
def test_numbers_are_refused_rather_than_left_out(text, message):
    with pytest.raises(InputError, match=message):
        parse_printed(text)
