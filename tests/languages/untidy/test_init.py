import re
import shutil
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

import bayesparity as bp
from bayesparity.cli import app
from bayesparity.errors import InputError, SuiteError
from bayesparity.suite.starter import write_starter

ROOT = Path(__file__).parents[3]


def init(reference="ref.R", port="port.py", out="suite.toml"):
    starter = write_starter(Path(reference), Path(port), Path(out))
    return starter, tomllib.loads(Path(out).read_text())["check"]


def verdicts(path="suite.toml"):
    return [check.verdict for check in bp.check_suite(path).checks]


def test_the_guide_goes_from_two_scripts_to_a_verdict(write, tmp_path):
    shutil.copytree(ROOT / "examples" / "untidy", tmp_path, dirs_exist_ok=True)
    guide = (ROOT / "docs" / "untidy-scripts.md").read_text()
    assert CliRunner().invoke(app, ["init", "wings.R", "wings.py"]).exit_code == 0
    assert Path("suite.toml").read_text() in guide
    assert verdicts() == ["fail"]
    wrong, right = re.search(r"^-(    s2 .*)\n\+(.*)$", guide, re.MULTILINE).groups()
    write("wings.py", Path("wings.py").read_text().replace(wrong, right))
    assert verdicts() == ["pass"]


def test_functions_get_their_values_from_the_files(write):
    write("code/data.csv", "x,other\n1,0\n2,0\n4,0\n")
    write(
        "code/ref.R",
        """
        post.mean <- function(x, prior.mean, n.iter, k = 1) list(mean = (sum(x) + k * prior.mean) / (length(x) + k))
        spread <- function(x, power) list(value = sd(x)^power)
        plot_it <- function(z) plot(z)
        """,
    )
    write(
        "code/port.py",
        """
        def postMean(x, priorMean, n_iter, rng, k=1):
            return {"mean": (x.sum() + k * priorMean) / (len(x) + k)}
        def dispersion(x, power=2):
            return dict(value=x.std(ddof=1) ** power)
        start = 0.5
        while True: postMean(load(), start, 50_000_000, None)
        """,
    )
    starter, (first, second) = init("code/ref.R", "code/port.py", "checks/suite.toml")
    assert starter.gaps == []
    assert first == {
        "name": "post.mean",
        "r": "../code/ref.R:post.mean",
        "python": "../code/port.py:postMean",
        "args": {"x": {"file": "../code/data.csv", "column": "x"}, "n.iter": 5000},
        "r_args": {"prior.mean": 0.5},
        "python_args": {"priorMean": 0.5},
    }
    assert second["python"].endswith(":dispersion")
    assert "plot_it" in Path("checks/suite.toml").read_text()
    assert verdicts("checks/suite.toml") == ["pass", "pass"]


def test_only_what_is_unknown_is_marked(write):
    write("ref.R", "f <- function(k, n = 20) list(mean = k / n, lo = 0, call = 'f')")
    write("port.py", "def f(k, n=20): return {'mean': k / n, 'lower': 0}")
    starter, _ = init()
    assert len(starter.gaps) == 2
    assert verdicts() == ["error"]
    text = Path("suite.toml").read_text()
    assert re.findall(r"^# (\S+) =", text, re.MULTILINE) == ["args.k", "rename", "ignore"]
    write("suite.toml", re.sub(r"(?m)^# (\S+ =)", r"\1", text).replace("args.k =", "args.k = 5"))
    assert verdicts() == ["pass"]


def test_script_results_are_paired_across_spellings(write):
    write("ref.R", "a <- 6\ntotal <- a + 16\npost.mean <- a / total\nstart <- Sys.time()")
    write("port.py", "import time\na = 6\ntotal = a + 16\npostMean = a / total\nstart = time.time()")
    _, (check,) = init()
    assert (check["r_outputs"], check["python_outputs"]) == (["post.mean"], ["postMean"])
    assert verdicts() == ["pass"]


def test_scripts_with_no_shared_result_are_marked(write):
    write("ref.R", "y <- 1:3\nn <- length(y)\nchain <- rnorm(n)")
    write("port.py", "y = [1, 2, 3]\nn = len(y)\nsamples = []\nfor i in range(n): samples.append(i)")
    starter, (check,) = init()
    assert "outputs" not in check
    assert len(starter.gaps) == 1
    assert '# r_outputs = ["chain"]\n# python_outputs = ["samples"]' in Path("suite.toml").read_text()


def test_nothing_is_overwritten_and_wrong_files_are_refused(write):
    write("ref.R", "x <- 1")
    write("port.py", "x = 1")
    write("suite.toml", "mine")
    with pytest.raises(InputError, match="--out"):
        init()
    assert Path("suite.toml").read_text() == "mine"
    with pytest.raises(SuiteError, match="first file must hold R"):
        init("port.py", "ref.R", "new.toml")
    with pytest.raises(SuiteError, match="no file"):
        init("absent.R", out="new.toml")
    assert not Path("new.toml").exists()
