import numpy as np
import pandas as pd
import pytest

from bayesparity.errors import InputError
from bayesparity.tables import PrintedCell, parse_printed, plain_name, read_printed


def values(table):
    return {(plain_name(cell.parameter), cell.statistic): cell.value for cell in table.cells}


EXPECTED = {
    ("alpha0", "mean"): 1.698,
    ("alpha0", "sd"): 0.464,
    ("alpha0", "2.5%"): -0.776,
    ("sigma2", "mean"): 0.698,
    ("sigma2", "sd"): 0.189,
    ("sigma2", "2.5%"): 0.375,
}
SAME_TABLE = {
    "CSV": "parameter,mean,sd,2.5%\nalpha0,1.698,0.464,-0.776\nsigma2,0.698,0.189,0.375\n",
    "wrapped cells": 'parameter,mean,"Std.\nDev.",2.5%\nalpha0,1.698,0.464,-0.776\n"sigma\n2",0.698,0.189,0.375\n',
    "write.csv2": '"";"Mean";"SD";"2.5%"\n"alpha0";1,698;0,464;-0,776\n"sigma2";0,698;0,189;0,375\n',
    "name last": "2.5%,sd,mean,parameter\n-0.776,0.464,1.698,alpha0\n0.375,0.189,0.698,sigma2\n",
    "PDF": "Tabel 2. Hasil estimasi\nParameter Mean SD 2,5%\nα₀ 1,698 0,464 −0,776\nσ² 0,698 0,189 0,375\n",
    "PDF, a cell a line": "Parameter\nMean\nSD\n2,5%\nα₀\n1,698\n0,464\n-0,776\n𝜎2\n0,698\n0,189\n0,375\n",
    "spreadsheet": "Results\t\t\t\n\t\t\t\n\tMean\tStd. Dev.\t2,5 %\n"
    "α0\t1,698\t0,464\t-0,776\n\nσ2\t0,698\t0,189\t0,375",
    "WinBUGS": "\t node\t mean\t sd\t MC error\t2.5%\tstart\tsample\n"
    "\talpha0\t1.698\t0.464\t0.004\t-0.776\t1001\t9000\n\tsigma2\t0.698\t0.189\t2.1E-3\t0.375\t1001\t9000\n",
    "WinBUGS with spaces": "node mean sd MC error 2.5% start sample\n"
    "alpha0 1.698 0.464 0.004 -0.776 1001 9000\nsigma2 0.698 0.189 2.1E-3 0.375 1001 9000\n",
    "OpenBUGS": "\t\tmean\tsd\tMC_error\tval2.5pc\n"
    "\talpha0\t1.698\t0.464\t0.004\t-0.776\n\tsigma2\t0.698\t0.189\t0.1\t0.375",
    "R2jags": 'Inference for Bugs model at "m.txt", fit using jags,\n 3 chains, each with 2000 iterations\n'
    " n.sims = 3000 iterations saved\n       mu.vect sd.vect   2.5%  Rhat n.eff\n"
    "alpha0   1.698   0.464 -0.776 1.001  3000\nsigma2   0.698   0.189  0.375 1.002  1500\n\n"
    "For each parameter, n.eff is a crude measure of effective sample size,\n\npD = 3.3 and DIC = 98.6\n",
    "rstan, knitted": "## 4 chains, each with iter=2000; warmup=1000; thin=1;\n##\n"
    "##         mean se_mean    sd   2.5% n_eff Rhat\n## alpha0 1.698    0.01 0.464 -0.776  1500    1\n"
    "## sigma2 0.698    0.00 0.189  0.375   NaN  NaN\n##\n## Samples were drawn at Mon Jan  4 10:00:00 2027.\n",
    "stansummary": "  Mean  MCSE  StdDev  2.5%  N_Eff  N_Eff/s  R_hat\n\n"
    "alpha0  1.698  1e-02  0.464  -0.776  900  1e+04  1.0\n\nsigma2  0.698  1e-02  0.189  0.375  900  1e+04  1.0\n",
    "brms": "       Estimate Est.Error l-95% CI Bulk_ESS\nalpha0 1.698 0.464 -0.776 900\n\n"
    "Further Distributional Parameters:\n       Estimate Est.Error l-95% CI Bulk_ESS\nsigma2 0.698 0.189 0.375 900\n",
    "Markdown": "| term | mean | sd | q2.5 |\n|:--|---:|--:|--:|\n| **alpha0** | 1.698 | .464 | -.776 |\n"
    "| sigma2 | 0.698 | 0.189 | 0.375 |\n",
    "LaTeX": "\\toprule\n & Mean & SD & 2.5\\% \\\\\n\\midrule\n$\\alpha0$ & 1.698 & 0.464 & $-0.776$ \\\\\n"
    "$\\sigma^{2}$ & 0.698 & 0.189 & 0.375 \\\\ \\hline\n",
    "an HPD interval in one cell": "Parameter Mean 95% HPD SD 2.5%\nalpha0 1.698 (0.1, 2) 0.464 -0.776\n"
    "sigma2 0.698 [0.3; 1.1] 0.189 0.375\n",
    "true values first": "Parameter True Mean SD 2.5%\nalpha0 2 1.698 0.464 -0.776\nsigma2 1.0 0.698 0.189 0.375\n",
    "describe()": "       alpha0  sigma2\ncount  9000.0  9000.0\nmean    1.698   0.698\nstd     0.464   0.189\n"
    "min    -1.000   0.100\n2.5%   -0.776   0.375\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_summary_reads_the_same_however_it_was_printed(text):
    assert values(parse_printed(text)) == EXPECTED


def test_each_cell_keeps_its_precision():
    table = parse_printed("mean 2,5% median n_eff\nσ² 0,697669 1,10 1,2e3 900\n")
    assert table.cells == (
        PrintedCell("σ²", "mean", None, 0.697669, "0,697669", 5e-7),
        PrintedCell("σ²", "2.5%", 0.025, 1.1, "1,10", 0.005),
        PrintedCell("σ²", "50%", 0.5, 1200, "1,2e3", 50),
    )
    assert table.unused_columns == ("n_eff",)


def test_the_zeros_with_which_bugs_pads_are_not_precision():
    table = parse_printed("node mean sd MC error\ndeviance 12340.0 5.0 0.05\n")
    assert [cell.half_unit for cell in table.cells] == [5, 0.05]


@pytest.mark.parametrize(
    ("header", "used"),
    [
        ("mean sd hdi_3% hdi_97% mcse_mean", ["mean", "sd"]),
        ("post.mean l-95% CI u-95% CI eff.samp pMCMC", ["mean"]),
        ("Lower95 Median Upper95 Mean SD", ["50%", "mean", "sd"]),
        ("Mean Q1 Q3 95% HPD", ["mean", "25%", "75%"]),
        ("Mean SD SE Lower 5% Upper 95%", ["mean", "sd", "5%", "95%"]),
        ("coef std err P>|t| [0.025 0.975]", ["mean", "2.5%", "97.5%"]),
        ("MLE Mean eti89_lb eti89_ub 0.5quant", ["mean", "5.5%", "94.5%", "50%"]),
    ],
)
def test_only_equal_tailed_limits_are_quantiles(header, used):
    assert [cell.statistic for cell in parse_printed(f"  {header}\nmu 1.5 2.5 3.5 4.5 5.5").cells] == used


def test_awkward_names_of_parameters():
    names = ["sd", "mean", "p1", "beta[1, 2]", "group 2", "P(z=1)", "a:b", "(Intercept)", "3"]
    table = parse_printed("  mean sd\n" + "".join(f"{name} 0.5 0.25\n" for name in names))
    assert [cell.parameter for cell in table.cells[::2]] == names
    assert {cell.parameter for cell in parse_printed("  mean sd\n2.5% 1 2\n50% 3 4\n").cells} == {"mean", "sd"}


def test_missing_cells_are_left_out():
    assert values(parse_printed("name,mean,sd\na,NA,1\nb,2,\n")) == {("a", "sd"): 1, ("b", "mean"): 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  mean sd 50%\na 1.5 0.2 1.4\nb 1.5 1.4\n", 'line 3: "b 1.5 1.4" does not fit'),
        ("  mean sd\na 1.5 0.2 1.4\n", "line 2.*does not fit"),
        ("  mean sd 50%\na 1.5 O.2 1.4\n", "line 2.*does not fit"),
        ("name,mean,sd\na,1,5,0,2\n", "line 2.*does not fit"),
        ("name;mean;sd\na;1,234;2,345\n", 'line 2, mean of "a": 1,234 could mean'),
        ("name;mean;sd\na;1.392;0,46\n", "1.392 could mean"),
        ("name,mean,sd\na,<0.01,2\n", '"<0.01" is not a plain number'),
        ("  mean sd\na 1.5 0.2\nSecond model\na 1.7 0.2\n", 'line 4: the mean of "a" is given twice'),
        ("  mean sd\na 1.5 0.2\n1.5 0.3\n", "line 3: the row has no parameter name"),
        ("x,y\n1,2\n", "no posterior summary"),
        ("", "no posterior summary"),
    ],
)
def test_what_is_unclear_is_refused(write, text, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        read_printed(write(text))


@pytest.mark.parametrize(
    ("name", "count"), [("coda", 7), ("wrapped", 7), ("posterior", 5), ("summary", 4), ("apply", 3)]
)
def test_what_r_prints_is_within_its_rounding_of_the_draws(from_r, name, count):
    draws = pd.read_csv(from_r / "draws.csv", index_col=0)
    cells = read_printed(from_r / f"{name}.printed").cells
    assert len(cells) == 3 * count
    for cell in cells:
        column = draws[cell.parameter]
        right = (
            np.quantile(column, cell.probability)
            if cell.probability
            else column.agg(cell.statistic.replace("sd", "std"))
        )
        assert abs(cell.value - right) <= cell.half_unit * (1 + 1e-9), cell


def test_the_standard_error_of_lm_is_no_posterior_sd(from_r):
    table = read_printed(from_r / "lm.printed")
    assert [cell.value for cell in table.cells] == [-17.5791, 3.9324]
    assert table.unused_columns == ("Std. Error", "t value", "Pr(>|t|)")
