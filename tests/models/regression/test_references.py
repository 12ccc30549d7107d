"""The R scripts, R's own data sets, and that the built-in checks of the regression catch planted bugs."""

import json
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bayesparity as bp
from bayesparity.builtin.regression import like_lm

BUILTIN = Path(bp.__file__).parent / "builtin"
CHECKS = {check["name"]: check for check in tomllib.loads((BUILTIN / "regression.toml").read_text("utf-8"))["check"]}

ON_R_DATA = [
    ("cars", "dist ~ speed + I(speed^2)"),
    ("mtcars", "mpg ~ wt * factor(cyl) + log(hp)"),
    ("airquality", "log(Ozone) ~ Solar.R + poly(Temp, 2) + Wind + factor(Month)"),
    ("iris", "Sepal.Length ~ 0 + Species + Petal.Width:Species"),
    ("warpbreaks", "sqrt(breaks) ~ wool * tension"),
    ("esoph", "ncases ~ agegp + alcgp"),
    ("longley", "Employed ~ ."),
    ("swiss", "Fertility ~ (Education + Catholic + Agriculture)^2"),
]


def test_intervals_equal_lm_on_r_data_sets(rscript, tmp_path):
    calls = "\n".join(f'show("{name}", "{formula}")' for name, formula in ON_R_DATA)
    printed = rscript(
        f"""source("{(BUILTIN / "r_reference" / "regression_packages.R").as_posix()}")
        text <- function(x) toString(encodeString(x, quote = '"'))
        show <- function(name, formula) {{
          data <- get(name)
          write.csv(data, name, row.names = FALSE)
          factors <- Filter(is.factor, data)
          kinds <- sapply(factors, function(f) sprintf("[[%s], %d]", text(levels(f)), is.ordered(f)))
          fit <- by_lm(formula, data)
          numbers <- sub("^NA$", "NaN", sprintf("%.17g", unlist(fit[-1])))
          cat("[[", text(names(factors)), "], [", toString(kinds), "], [", text(fit$names), "], [",
              toString(numbers), "]]\\n")
        }}
        {calls}""",
        tmp_path,
    )
    for (name, formula), line in zip(ON_R_DATA, printed.splitlines(), strict=True):
        factors, kinds, names, numbers = json.loads(line)
        types = {
            f: pd.CategoricalDtype(levels, bool(ordered)) for f, (levels, ordered) in zip(factors, kinds, strict=True)
        }
        ours = like_lm(formula, pd.read_csv(tmp_path / name, dtype=types))
        assert ours.pop("names") == names
        flat = np.concatenate([np.ravel(value, order="F") for value in ours.values()])
        np.testing.assert_allclose(flat, numbers, rtol=1e-9, err_msg=formula)


@pytest.mark.parametrize("script", sorted((BUILTIN / "r_reference").glob("regression_*.R")), ids=lambda path: path.stem)
def test_each_script_runs_alone(script, tmp_path):
    printed = subprocess.run(["Rscript", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert not printed.stderr
    assert "sigma2" in printed.stdout


BUGS = {
    "a degree of freedom": "fitting.sample = lambda m, *rest: sample(replace(m, shape=m.shape - 0.5), *rest)",
    "no correlation": "fitting.sample = lambda model, *rest: sample("
    "replace(model, axes=np.diag(np.hypot.reduce(model.axes[0], axis=1))[None]), *rest)",
    "prior mean ignored": "conditionals.prior_rows = lambda p, names: prior_rows(replace(p, mean=0), names)",
}
PLANTED = """
from dataclasses import replace
import numpy as np
from bayesparity.models.regression import conditionals, fitting
from bayesparity.models.regression.priors import prior_rows
from bayesparity.models.regression.sampler import sample
from {module} import {function} as right
import functools

@functools.wraps(right)
def port(**arguments):
    {bug}
    return right(**arguments)
"""


@pytest.mark.parametrize(
    ("name", "bug"),
    [
        ("jeffreys-block-lockstep", "a degree of freedom"),
        ("figures-2-to-4", "no correlation"),
        ("mcmcregress", "prior mean ignored"),
        ("independent-prior-calibration", "prior mean ignored"),
    ],
)
def test_built_in_checks_catch_a_planted_bug(name, bug, tmp_path):
    module, function = CHECKS[name]["python"].split(":")
    (tmp_path / "planted.py").write_text(PLANTED.format(module=module, function=function, bug=BUGS[bug]))
    (tmp_path / "r_reference").symlink_to(BUILTIN / "r_reference")
    for table in BUILTIN.glob("*.csv"):
        (tmp_path / table.name).symlink_to(table)
    suite = (BUILTIN / "regression.toml").read_text("utf-8").replace(CHECKS[name]["python"], "planted.py:port")
    (tmp_path / "suite.toml").write_text(suite, "utf-8")
    (result,) = bp.check_suite(tmp_path / "suite.toml", select=name, r_mode="live").checks
    assert result.verdict == "fail", result.summary
