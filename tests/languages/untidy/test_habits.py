"""Habits of course and blog code that a check must take in its stride."""

import tomllib
from pathlib import Path

import pytest

import bayesparity as bp
from bayesparity.suite.starter import write_starter


@pytest.fixture
def check(write):
    def check(r, python, r_file="ref.R", **keys):
        write(r_file, r)
        write("port.py", python)
        return bp.check(r_file, "port.py", **{"outputs": ["x"]} | keys)

    return check


def lines(result, side, words):
    return [note.line for note in result.notes if note.side == side and words in note.text]


@pytest.mark.parametrize(("args", "expected"), [({"a": 3}, 31), ({"b": 3}, 13), ({"a": 2, "b": 3}, 23)])
def test_an_argument_replaces_one_name_of_a_chain(check, args, expected):
    port = f"a = b = 1\nx = 10 * a + b\nassert x == {expected}\nx = x"
    assert check("a <- b <- 1\nx <- 10 * a + b", port, args=args).verdict == "pass"


def test_an_argument_that_the_script_overwrites_is_reported(check):
    result = check(
        "y <- numeric(2)\nfor (i in 1:2) y[i] <- i\nx <- sum(y)", "y = 0\ny = [1, 2]\nx = sum(y)", args={"y": [5, 6]}
    )
    assert lines(result, "R", "changes `y` again") == lines(result, "Python", "changes `y` again") == [2]


def test_a_function_whose_variables_change_after_its_call_is_reported(write):
    write("ref.R", "v <- 4\nf <- function() v\nfirst <- f()\nv <- 100\nsecond <- f()")
    write("port.py", "def f(): return 4")
    assert lines(bp.check("ref.R:f", "port.py:f"), "R", "own call on line 3") == [4]


DOCUMENT = """
---
title: "params: none"
params:
  y: 6
  n:
    label: "Trials"
    value: 9
  # The prior
  prior: [1.5, 2.5]
  half: !r 1 / 2
  text: 'a "quoted" \\ `word`'
  missing: null
output: html_document
---
```{r}
stopifnot(params$text == 'a "quoted" \\\\ `word`', is.null(params$missing))
x <- (params$y + params$prior[1]) / (params$n + sum(params$prior)) * params$half
```
"""


def test_params_of_a_document(check):
    port = "y, n = 6, 9\nx = (y + 1.5) / (n + 4) / 2"
    assert check(DOCUMENT, port, "ref.Rmd").verdict == "pass"
    assert check(DOCUMENT, port.replace("6", "7"), "ref.Rmd").verdict == "fail"
    result = check(DOCUMENT, port, "ref.Rmd", args={"n": 20})
    assert result.verdict == "pass"
    assert lines(result, "R", "Replaced") == [5]


def test_unreadable_params_are_named(check):
    result = check("---\nparams:\n  y: [1\n---\n```{r}\nx <- 1\n```\n", "x = 1", "ref.Rmd")
    assert (result.verdict, "Parser error" in result.summary) == ("error", True)


@pytest.mark.parametrize("closing", ["closeAllConnections()", "sink(); sink()", "while (sink.number()) sink()"])
def test_printing_survives_a_script_that_closes_its_sinks(check, closing):
    r = f"cat(1.25, '\\n')\nsink('log.txt')\nprint(99)\n{closing}\n2.75"
    assert check(r, "print(1.25)\nprint(2.75)", outputs=["stdout"]).verdict == "pass"


@pytest.mark.parametrize("call", ["main()", "if (!interactive()) main()", "if (sys.nframe() == 0) {\n  main()\n}"])
def test_variables_of_an_r_main(check, call):
    r = f"main <- function() {{\n  n <- 2\n  x <- n * 3\n  stop('never reached')\n}}\n{call}"
    result = check(r, "n = 2\nx = n * 3", args={"n": 5})
    assert result.verdict == "pass"
    assert lines(result, "R", "Skipped") == [4]


def test_an_r_main_prints_only_what_a_call_would(check):
    r = "main <- function() {\n  99\n  print(1.25)\n  return(2.75)\n}\nmain()"
    assert check(r, "print(1.25)\nprint(2.75)", outputs=["stdout"]).verdict == "pass"


def test_an_r_main_keeps_its_variables_from_other_functions(check):
    r = "k <- 1\nf <- function() k\nmain <- function() {\n  k <- 2\n  print(f() + 0.25)\n}\nmain()"
    assert check(r, "print(1.25)", outputs=["stdout"]).verdict == "pass"


def test_a_script_that_asks_rstudio_for_its_folder(check, write):
    write("code/y.txt", "4\n")
    r = "here <- dirname(rstudioapi::getActiveDocumentContext()$path)\nx <- scan(file.path(here, 'y.txt'))"
    assert check(r, "x = 4", "code/ref.R").verdict == "pass"


def test_r_plots_for_want_of_a_package(check):
    r = """
        packages <- c("ggmcmc", "MASS")
        lapply(packages, library, character.only = TRUE)
        p <- ggs_density(1:3)
        p <- p + 1
        print(p)
        x <- ginv(matrix(4))
        """
    result = check(r, "x = 0.25")
    assert result.verdict == "pass"
    assert lines(result, "R", "ggmcmc is not installed") == [2, 3]
    assert lines(result, "R", "needs a statement that was cut") == [4, 5]
    assert check("library(ggmcmc)\nx <- 0\np <- ggs_density(1)\nx <- length(p)", "x = 0").verdict == "error"


def test_a_printed_table_is_not_dropped_for_want_of_a_package(check):
    result = check("print(1.25)\nstargazer::stargazer(2.75)", "print(1.25)\nprint(2.75)", outputs=["stdout"])
    assert result.verdict == "error"
    assert "stargazer is not installed" in result.summary


def test_python_plots_that_cannot_be_drawn(check):
    port = """
        import numpy as np, plotnine as p9
        import matplotlib.pyplot as plt
        p9.theme_set(p9.theme_bw())
        plt.style.use("no-such-style")
        y = np.array([1.0, 2.0])
        figure, axes = plt.subplots()
        axes.hist(y, normed=True)
        x = y.sum()
        """
    result = check("x <- 3", port)
    assert result.verdict == "pass"
    assert sorted(lines(result, "Python", "Cut `")) == [1, 3, 4, 7]


@pytest.mark.parametrize(
    "use",
    [
        "x = plt.hist([1], normed=True)[0]\nx = x + 3",
        "def fix(a): a.pop()\ny = [0, 1]\nplt.hist(fix(y), normed=True, x=absent)\nx = y[0]",
    ],
)
def test_a_python_plot_that_matters_must_work(check, use):
    port = f"import numpy as np\nimport matplotlib.pyplot as plt\nx = 0\n{use}\nx = x + 3"
    assert check("x <- 3", port).verdict == "error"


def starter(write, r, python):
    write_starter(write("ref.R", r), write("port.py", python), Path("suite.toml").absolute())
    return tomllib.loads(Path("suite.toml").read_text())["check"]


def test_init_compares_what_scripts_print_where_they_share_no_result(write):
    (check,) = starter(write, "a <- 3\ncat(a / 4)", "a = 3\nprint(a / 4)")
    assert check["outputs"] == ["a", "stdout"]


def test_init_checks_the_loop_as_well_as_its_helper(write):
    script, helper = starter(
        write,
        "step <- function(by = 1) by\nstate <- c(0, 0)\nchain <- c()\nfor (i in 1:3) chain[i] <- state[1] <- step()",
        """
        def step(by=1): return by
        state, chain = [0, 0], [0] * 3
        for i in range(3): chain[i] = state[0] = step()
        """,
    )
    assert helper["r"] == "ref.R:step"
    assert "chain" in script["outputs"]


@pytest.mark.parametrize(
    ("r", "python"),
    [
        ("print((1:1200) / 8)", "import numpy as np\nprint(np.arange(1, 1201) / 8)"),
        (
            "data.frame(a = (1:80) / 8, row.names = paste0('g', 1:80))",
            "import pandas as pd\nprint(pd.DataFrame({'a': {f'g{i}': i / 8 for i in range(1, 81)}}))",
        ),
    ],
)
def test_long_results_are_printed_in_full(check, r, python):
    assert check(r, python, outputs=["stdout"]).verdict == "pass"
    assert check(r.replace("/ 8", "/ 9"), python, outputs=["stdout"]).verdict == "fail"


@pytest.mark.parametrize("r", ["if (!exists('n.obs')) n.obs <- 2\nx <- 3 * n.obs", "rm(list = ls())\nx <- 3 * n.obs"])
def test_an_argument_supplies_what_an_r_script_expects_to_find(check, r):
    result = check(r, "x = 3 * n_obs", args={"n_obs": 5})
    assert result.verdict == "pass"
    assert len(lines(result, "R", "Supplied `n.obs`")) == 1


CHUNKS = """
```{r setup}
x <- 1; slow <- FALSE
```
```{r add, eval=FALSE}
x <- x + 1
```
```{r, fig.cap="a, eval=TRUE", eval = slow && max(1, 2) > 0, echo=TRUE}
x <- 100
```
```{r}
#| eval: !expr x == 1
x + 0.5
x <- x * 10
x + 0.25
```
```{r}
<<add>>
```
```{r again, ref.label=c("add", "add")}
```
```{r, file="more.R"}
```
```{r}
set.seed(1); x + 0.125
```
"""


def test_chunk_options_decide_what_runs(check, write):
    write("more.R", "x <- x * 2")
    result = check(CHUNKS, "print(1.5)\nprint(10.25)\nprint(26.125)", "ref.Rmd", outputs=["stdout"])
    assert result.verdict == "pass", result.summary
    assert lines(result, "R", "set.seed(1)") == [24]


@pytest.mark.parametrize(("option", "x"), [("child='other.Rmd'", 7), ("eval=-1", 3), ("error=TRUE", 6)])
def test_knitr_follows_its_own_options(check, write, option, x):
    write("other.Rmd", "```{r}\nx <- 7\n```\n")
    body = "" if "child" in option else "x <- x * 2\nx <- x * 3\n" + "x <- log('a')\n" * ("error" in option)
    result = check(f"`r x <- 1`\n\n```{{r, {option}}}\n{body}```\n", f"x = {x}", "ref.Rmd")
    assert result.verdict == "pass", result.summary
