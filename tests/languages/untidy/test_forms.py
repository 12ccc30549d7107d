"""For each form that code comes in, a pair in which the right port passes and a planted bug fails."""

import json
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import bayesparity as bp


@dataclass
class Pair:
    r: str
    python: str
    bug: tuple[str, str]
    """Text of the port, and what the wrong port has in its place."""
    keys: dict
    r_file: str = "ref.R"
    python_file: str = "port.py"
    others: dict = field(default_factory=dict)
    notes: tuple = ()
    """The kind, side and line of notes that the result must hold."""


def notebook(language, *cells):
    cells = [{"cell_type": "code", "source": textwrap.dedent(cell).strip()} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4})


PAIRS = {
    "function in a busy file": Pair(
        """
        prior <- list(a = 1)
        prior$b <- 2
        posterior_mean <- function(k, n) (prior$a + k) / (prior$a + prior$b + n)
        for (i in 1:5e9) last <- posterior_mean(rbinom(1, 20, 0.3), 20)
        """,
        """
        import numpy as np
        prior = {"a": 1}
        def finish(table): table["b"] = 2
        finish(prior)
        def posterior_mean(k, n): return (prior["a"] + k) / (prior["a"] + prior["b"] + n)
        for i in range(5 * 10**9): last = posterior_mean(np.random.binomial(20, 0.3), 20)
        """,
        ('table["b"] = 2', 'table["b"] = 1'),
        {"r": "ref.R:posterior_mean", "python": "port.py:posterior_mean", "args": {"k": 5, "n": 20}},
        notes=(("skipped", "R", 4), ("skipped", "Python", 6)),
    ),
    "whole file": Pair(
        "assign(paste0('sc', 'ale'), 2)\nf <- function(x) x * scale",
        "scales = []\ngetattr(scales, 'append')(2)\ndef f(x): return x * scales[0]",
        ("(2)", "(3)"),
        {"r": "ref.R:f", "python": "port.py:f", "args": {"x": 3}, "load": "whole"},
    ),
    "self-seeded scripts": Pair(
        "set.seed(1)\nS <- 1000\ntheta <- rgamma(S, 68, rate = 45)\nrepeat print(theta)",
        "import numpy as np\nnp.random.seed(1)\nS = 1000\ntheta = np.random.gamma(68, 1 / 45, S)\nwhile True: pass",
        ("68,", "67,"),
        {"outputs": ["theta"]},
        notes=(("seed", "R", 1), ("seed", "Python", 2), ("skipped", "R", 4), ("skipped", "Python", 5)),
    ),
    "an argument replaces the length": Pair(
        "S = 10\nset.seed(2)\ntheta = rbeta(S, 6, 16)",
        """
        from numpy.random import RandomState
        if __name__ == "__main__":
            S = 10**11
            theta = RandomState(2).beta(6, 16, S)
        """,
        ("6, 16", "6, 15"),
        {"outputs": ["theta"], "args": {"S": 5000}},
        notes=(("replaced", "R", 1), ("replaced", "Python", 3)),
    ),
    "module-level generator": Pair(
        "set.seed(3)\ndraw <- function(n.iter) rnorm(n.iter, 1, 2)",
        "import numpy as np\nrng = np.random.default_rng(3)\ndef draw(n_iter): return rng.normal(1, 2, n_iter)",
        ("1, 2,", "1, 4,"),
        {"r": "ref.R:draw", "python": "port.py:draw", "args": {"n_iter": 5000}},
    ),
    "the standard library's seed, in lockstep": Pair(
        "set.seed(4)\nx <- numeric(200)\nfor (i in 2:200) x[i] <- rnorm(1, 0.5 * x[i - 1], 2)",
        "import random\nrandom.seed(4)\nx = [0.0]\nfor i in range(199): x.append(random.gauss(0.5 * x[-1], 2))",
        ("0.5 *", "0.501 *"),
        {"outputs": ["x"], "kind": "lockstep"},
    ),
    "simulated data": Pair(
        "set.seed(5)\ny <- rnorm(20, 3)\nfit <- function(S) rnorm(S, mean(y), sqrt(1 / 20))",
        """
        import numpy as np
        np.random.seed(5)
        y = np.random.normal(3, 1, 20)
        def fit(S): return np.random.normal(y.mean(), np.sqrt(1 / 20), S)
        """,
        ("np.sqrt(1 / 20)", "1 / 20"),
        {"r": "ref.R:fit", "python": "port.py:fit", "args": {"S": 200}, "kind": "lockstep"},
        notes=(("seed", "Python", 3),),
    ),
    "R Markdown and a notebook": Pair(
        """
        # Conversions
        ```{r}
        install.packages("absent")
        a <- 6
        ```
        ```{r, eval=FALSE}
        a <- 0
        ```
        ```{r}
        interval <- qbeta(c(0.025, 0.975), a, 16)
        ```
        """,
        notebook(
            "python",
            "!pip install absent\n%matplotlib inline\nfrom scipy import stats",
            "%%time\ninterval = stats.beta(6, 16).ppf([0.025, 0.975])",
        ),
        ("0.975", "0.95"),
        {"outputs": ["interval"]},
        "ref.Rmd",
        "port.ipynb",
        notes=(("effect", "R", 3), ("effect", "Python", 1)),
    ),
    "an R notebook and Quarto": Pair(
        notebook("R", "y <- c(1, 2, 4)", "spread <- sd(y)"),
        "---\ntitle: Spread\n---\n```{python}\nimport numpy as np\nspread = np.std([1, 2, 4], ddof=1)\n```",
        (", ddof=1", ""),
        {"outputs": ["spread"]},
        "ref.ipynb",
        "port.qmd",
    ),
    "a printed table": Pair(
        "a <- c(6, 13)\nprint(data.frame(mean = a / 42, odds = a / (42 - a), row.names = c('one', 'two')))",
        """
        print("     mean    odds")
        for name, a in (("one", 6), ("two", 13)):
            print(f"{name}  {a / 42:.4f}  {a / (42 - a):.4f}")
        """,
        ("(42 - a)", "(41 - a)"),
        {"outputs": ["stdout"]},
    ),
    "a callback and a distribution": Pair(
        "grid_mean <- function(density, grid) sum(grid * density(grid)) / sum(density(grid))",
        "from scipy import stats\ndef grid_mean(law, grid): return (grid * law.pdf(grid)).sum() / law.pdf(grid).sum()",
        ("/ law.pdf(grid).sum()", "/ len(grid)"),
        {
            "r_code": "grid_mean(function(p) dbeta(p, a, 16), grid)",
            "python_code": "grid_mean(stats.beta(a, 16), grid)",
            "args": {"a": 6, "grid": [0.1, 0.2, 0.3, 0.6]},
        },
    ),
    "a class that is built, run and read": Pair(
        "sampler <- function(S, rate) list(wait = rexp(S, rate))",
        """
        class Sampler:
            def __init__(self, rate): self.rate = rate
            def run(self, S, rng): self.wait = rng.exponential(1 / self.rate, S)
        """,
        ("1 / self.rate", "self.rate"),
        {
            "r": "ref.R:sampler",
            "python_code": "s = Sampler(rate)\ns.run(S, rng)\n{'wait': s.wait}",
            "args": {"S": 5000, "rate": 1.2},
        },
    ),
    "draws on the last axis": Pair(
        "draws <- cbind(rnorm(4000, 0), rnorm(4000, 5))",
        "import numpy as np\ndraws = np.random.normal([[0], [5]], 1, (2, 4000))",
        ("[5]", "[5.2]"),
        {"outputs": ["draws"]},
    ),
    "chains as a third axis": Pair(
        "draws <- array(0, c(1500, 2, 3))\nfor (j in 1:2) draws[, j, ] <- rnorm(4500, 5 * j)",
        "import numpy as np\ndraws = np.random.normal([5, 10], 1, (3, 1500, 2))",
        ("10]", "10.2]"),
        {"outputs": ["draws"]},
    ),
    "a grid beside the draws": Pair(
        "grid <- seq(0, 1, length.out = 101)\ntheta <- sample(grid, 4000, TRUE, dbeta(grid, 6, 16))",
        """
        import numpy as np
        grid = np.linspace(0, 1, 101)
        weights = grid**5 * (1 - grid) ** 15
        theta = np.random.choice(grid, 4000, p=weights / weights.sum())
        """,
        ("grid**5", "grid**6"),
        {"outputs": ["grid", "theta"]},
    ),
    "one statistic a run": Pair(
        "z <- matrix(rnorm(4000), ncol = 2)\ncoverage <- mean(rowSums(z^2) < qchisq(0.95, 2))",
        """
        import numpy as np
        z = np.random.default_rng(0).normal(size=(2000, 2))
        coverage = np.mean((z**2).sum(axis=1) < -2 * np.log(1 - 0.95))
        """,
        ("0.95", "0.99"),
        {"outputs": ["coverage"]},
    ),
    "side effects": Pair(
        """
        rm(list = ls())
        source("shared/prior.R")
        setwd("shared")
        y <- read.csv("data.csv")$y
        X11(); windows(); quartz(); plot(y)
        write.csv(data.frame(total = sum(y)), "total.csv")
        shape <- a + read.csv("total.csv")$total
        """,
        """
        import os
        import matplotlib.pyplot as plt, numpy as np
        from shared.prior import a
        os.chdir("shared")
        y = np.loadtxt("data.csv", skiprows=1)
        plt.plot(y); plt.show(); print(y)
        np.savetxt("total.csv", [y.sum()])
        shape = a + np.loadtxt("total.csv")
        """,
        ("y.sum()", "y.mean()"),
        {"outputs": ["shape"]},
        others={
            "shared/prior.R": "a <- 2",
            "shared/prior.py": "a = 2",
            "shared/data.csv": "y\n1\n4\n",
            "shared/total.csv": "the user's own",
        },
        notes=(("effect", "R", 5), ("effect", "Python", 6), ("effect", "Python", 7)),
    ),
}


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("planted", [False, True], ids=["right", "wrong"])
@pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)
def test_pair(write, pair, planted):
    assert pair.python.count(pair.bug[0]) == 1
    for name, text in {pair.r_file: pair.r, **pair.others}.items():
        write(name, text)
    write(pair.python_file, pair.python.replace(*pair.bug) if planted else pair.python)
    keys = {"r": pair.r_file, "python": pair.python_file} | pair.keys
    before = files()

    result = bp.check(keys.pop("r"), keys.pop("python"), **keys)

    assert result.verdict == ("fail" if planted else "pass"), result.summary
    assert set(pair.notes) <= {(note.kind, note.side, note.line) for note in result.notes}
    assert files() == before
