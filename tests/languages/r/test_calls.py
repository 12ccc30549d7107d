import os
import shutil
import subprocess
import sys

import pytest

from bayesparity.core.side import Call
from bayesparity.errors import SideError, SuiteError
from bayesparity.languages.r.installation import missing_packages, r_problem


def test_errors_and_warnings_keep_their_text_and_line(r):
    side = r(
        """
        f <- function(x) {
          for (i in 1:100) y <- sqrt(x)
          if (x == 0) stop("x is zero")
          if (x == 1) f(x)
          y
        }
        """,
        function="f",
        varying=("x",),
    )
    (warning,) = side.answer(x=-1).notes
    assert (warning.text, warning.file, warning.line) == ("in sqrt(): NaNs produced", "ref.R", 2)
    assert side.answer(x=0).error == "in f(): x is zero (ref.R:3)"
    assert side.answer(x=1).error
    assert (side.numbers(x=4), side.answer(x=4).notes) == ([2], ())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("try(quit(status = 0))", r"called quit\(\) \(ref.R:1\)"),
        ('.Internal(quit("no", 3, FALSE))', "status 3"),
        ("tools::pskill(Sys.getpid(), 11L)", "crashed"),
        ("library(notHere)", r'install.packages\("notHere"\)'),
        ("notHere::f()", r'install.packages\("notHere"\)'),
        ("mvrnorm(1)", r'could not find function "mvrnorm".*library\(\)'),
    ],
)
def test_a_side_that_cannot_go_on_spoils_no_other(r, body, message):
    neighbour = r(code='{ writeLines("1", path <- tempfile()); scan(path) }')
    neighbour.describe()
    with pytest.raises(SideError, match=message):
        r(f"f <- function() {body}", function="f").answer()
    assert neighbour.numbers() == [1]


def test_time_out(r):
    r(code="1").describe()
    with pytest.raises(SideError, match="timed out"):
        r(code="repeat {}", timeout=0.5).answer()


def test_mistakes_in_the_target_name_the_fix(r, tmp_path):
    with pytest.raises(SuiteError, match=r"ref.R has no function `gibs`. Did you mean `gibbs`"):
        r("gibbs <- function() 1", function="gibs").describe()
    with pytest.raises(SuiteError, match="package stats has no function `qbetta`"):
        r(module="stats", function="qbetta").describe()
    with pytest.raises(SideError, match=r"install.packages"):
        r(module="notHere", function="f").describe()
    with pytest.raises(SideError, match=r"cannot parse ref.R:2:6: unexpected"):
        r("x <- 1\ny <- )", function="f").describe()
    with pytest.raises(SuiteError, match="no file"):
        r(path=tmp_path / "absent.R", function="f").describe()
    assert "give `x` in `args`" in r("f <- function(x) x", function="f").answer().error


def test_arguments_match_by_whole_name(r):
    text = "f <- function(n.iter, a.b = 0, a_b = 0, burnin = 0) c(n.iter, a.b, a_b, burnin)"
    side = r(text, function="f", args={"n_iter": 5, "a_b": 1, "burn": 9})
    assert side.numbers() == [5, 0, 1, 0]
    assert side.numbers(n_iter=6) == [6, 0, 1, 0]
    assert (side.describe().used, side.describe().spellings) == ({"n_iter", "a_b"}, {"n_iter": "n.iter"})
    dots = r("f <- function(burnin = 0, ...) c(burnin, list(...)$burn)", function="f", args={"burn": 9})
    assert (dots.numbers(), dots.describe().used) == ([0, 9], {"burn"})


def test_functions_in_packages(r):
    side = r(module="stats", function="median", args={"x": [1, None, 3], "na_rm": True})
    assert (side.numbers(), side.describe().source.target) == ([2], "stats::median")
    assert r(module="base", function="log", args={"x": 8, "base": 2}).numbers() == [3]
    assert set(r(module="MASS", function="ginv").describe().source.versions) == {"R", "MASS"}


def test_seed_is_supplied_only_where_required(r):
    assert r("f <- function(seed = 7) seed", function="f").numbers() == [7]
    side = r("f <- function(seed) seed", function="f")
    assert side.numbers(3) == [side.setup.seed_of(3)]


def test_runs_repeat_and_report_drawing(r):
    side = r("f <- function(n) { x <- runif(n); set.seed(1); x }", function="f", varying=("n",))
    assert side.numbers(0, n=1) == side.numbers(0, n=1) != side.numbers(1, n=1)
    assert (side.answer(n=1).drew, side.answer(n=0).drew) == (True, False)


def test_own_seeds_are_mixed_with_the_run(r):
    side = r(
        """
        f <- function() {
          set.seed(1); a <- runif(1)
          base::set.seed(1); b <- runif(1)
          set.seed(2); c <- runif(1)
          set.seed(NULL)
          c(a, b, c, runif(1), simulate(lm(dist ~ 1, cars), seed = 1)[1, 1])
        }
        """,
        function="f",
    )
    first, second = side.numbers(0), side.numbers(1)
    assert first[0] == first[1] != first[2]
    assert not set(first) & set(second)
    assert side.numbers(0) == first
    assert set(side.notes("seed")) == {2, 3, 4, 5, 6}
    assert "`base::set.seed(1); b <- runif(1)`" in side.notes("seed")[3]


def test_an_own_seed_does_not_restart_the_run(r):
    side = r(code="a <- runif(1); set.seed(0); c(a, runif(1))")
    assert len(set(side.numbers())) == 2


@pytest.mark.parametrize("scheduled", [True, False])
def test_forked_chains_follow_the_run(r, scheduled):
    code = "unlist(parallel::mclapply(1:2, function(i) runif(1), mc.cores = 2, mc.preschedule = scheduled))"
    side = r(code=code, args={"scheduled": scheduled})
    assert side.numbers(0) == side.numbers(0)
    assert len({*side.numbers(0), *side.numbers(1)}) == 4


def test_calls_share_variables_and_options_but_no_files(r):
    text = """
        count <- 0
        f <- function() {
          seen <- c(count, getOption("digits"), file.exists("log"))
          count <<- count + 1; options(digits = 3); cat("x", file = "log")
          seen
        }
    """
    side = r(text, function="f")
    assert [side.numbers(), side.numbers()] == [[0, 7, 0], [1, 3, 0]]


def test_lanes_do_not_change_answers(r):
    text = "e <- new.env(); e$n <- runif(1); f <- function() (e$n <- e$n + runif(1))"
    calls = [Call(run) for run in range(4)]
    one, two = ([value.data[0] for value in r(text, function="f", lanes=n).values(calls)] for n in (1, 2))
    assert one == two


def test_start_up_files_are_the_suite_s(r, write):
    write(".Renviron", "PRIOR=2\n")
    write(".Rprofile", "options(prior = as.numeric(Sys.getenv('PRIOR')) + 1)\n")
    side = r("x <- getOption('prior')", name="code/fit.R", outputs=("x",))
    assert side.numbers() == [3]
    assert {".Rprofile", ".Renviron"} <= set(side.describe().source.hashes)


def test_expressions(r):
    side = r(
        "metropolis <- function(density, n) density(n) * scale\nscale <- 2\nstop('busy')",
        code="g <- function(x) x + shift.by\nmetropolis(g, n)",
        args={"n": 1, "shift_by": 10, "scale": 3, "other": 0},
    )
    assert side.numbers() == [33]
    assert side.describe().used == {"n", "shift_by", "scale"}
    assert r(code="a <- 1; b <- 2", outputs=("b",)).numbers() == [2]


def test_an_instrument_runs_around_each_call(r):
    class Counter:
        name = "counter"

        def install(self, runtime):
            self.log = runtime.evaluate("""
                log <- new.env()
                replace_function("stats", "rnorm", function(original) function(n) {
                  log$line <- whereabouts()$line
                  rep(log$value, n)
                })
                log""")

        def start(self, runtime, payload):
            runtime.evaluate("log$value <- value", log=self.log, value=payload)

        def stop(self, runtime):
            return runtime.from_r(runtime.evaluate("log$line", log=self.log)).data.tolist()

    (answer,) = r("\n\nf <- function() {\n stats::rnorm(2) }", function="f", instruments=(Counter(),)).run(
        [Call(payloads={Counter.name: 4})]
    )
    assert (answer.value.data.tolist(), answer.evidence[Counter.name]) == ([4, 4], [2])


def doctor(path):
    code = "import typer; from bayesparity.cli.doctor import doctor; typer.run(doctor)"
    return subprocess.run([sys.executable, "-c", code], env=os.environ | {"PATH": path}, capture_output=True, text=True)


def test_doctor(tmp_path):
    healthy = doctor(os.environ["PATH"])
    assert (healthy.returncode, shutil.which("R") in healthy.stdout, "coda" in healthy.stdout) == (0, True, True)
    without = doctor(str(tmp_path))
    assert (without.returncode, "apt install r-base-core" in without.stdout, without.stderr) == (2, True, "")


def test_questions_about_r():
    assert r_problem() is None
    assert missing_packages(["stats", "notHere", '"); quit("']) == ["notHere", '"); quit("']
    assert missing_packages([]) == []
