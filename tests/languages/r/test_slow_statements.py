"""Time may change the notes, never the answer."""

import pytest

# pause() uses up a statement's budget at once, and takes no time where there is none.
PROFILE = """
    local({
      ours <- parent.env(environment(set.seed))
      while (is.null(ours$ask)) ours <- parent.env(ours)
      pause <- function() if (isTRUE(ours$state$timed)) { ours$ask("_interrupt"); Sys.sleep(5) }
      environment(pause) <- list2env(list(ours = ours), parent = baseenv())
      assign("pause", pause, "Autoloads")
    })
"""
METHOD = "update.k <- function(object, ...) { pause(); x <<- 2 }; lapply(list(structure(1, class = 'k')), update)"
CHANGES = {
    "generic as a value": METHOD,
    "unnamed generic": "as.character.k <- function(...) { pause(); x <<- 2; '' }; paste(structure(1, class = 'k'))",
    "computed call": "tune <- function() { pause(); x <<- 2 }; do.call(paste0('tu', 'ne'), list())",
    "alias": "G <- globalenv(); { pause(); G$x <- 2 }",
    "alias in a list": "h <- list(environment()); tune <- function() { pause(); assign('x', 2, h[[1]]) }; tune()",
    "passed workspace": "tune <- function(to) { pause(); to$x <- 2 }; tune(environment())",
    "eval": "tune <- function() { pause(); eval(parse(text = 'x <<- 2')) }; tune()",
}
WRITER = "run <- function(k) { pause(); write(2, sprintf('c%d', k)) }; run(1); "
OTHERS = {
    "rm": "y <- 1; { pause(); rm(y) }; f <- function() 2 - exists('y')",
    "library": "{ pause(); library(MASS) }; f <- function() 1 + exists('ginv')",
    "library in turn": "y <- pause(); { y; library(MASS) }; f <- function() 1 + exists('ginv')",
    "option": "g <- function() { pause(); options(digits = 1) }; g(); f <- function() as.numeric(format(2.1))",
    "in place": "y <- c(a = 1, b = 2); { pause(); data.table::setattr(y, 'names', 2:1) }; f <- function() y[['1']]",
    "computed file": WRITER + "f <- function() scan('c1')",
    "file in turn": "y <- { pause(); 2 }; write(y, paste0('c', 1)); f <- function() scan('c1')",
    "listing": WRITER.replace("run(1)", "run(2)") + "f <- function() length(dir(pattern = '^c'))",
    "reading command": WRITER + "f <- function() as.numeric(system('cat c*', intern = TRUE))",
    "writing command": "{ pause(); system('printf 2 | tee c$((0 + 1))') }; f <- function() scan('c1')",
    "temporary file": "p <- tempfile(); write(1, p); { pause(); write(2, p) }; f <- function() scan(p)",
}


@pytest.fixture(autouse=True)
def _files(write):
    write(".Rprofile", PROFILE)
    write("c1", "1\n")


@pytest.mark.parametrize("case", CHANGES)
def test_hidden_assignments_reach_a_function_and_an_output(r, case):
    text = f"x <- 1; {CHANGES[case]}; f <- function() x"
    assert r(text, function="f").numbers() == r(text, outputs=("x",)).numbers() == [2]


@pytest.mark.parametrize("case", OTHERS)
def test_other_effects_reach_a_function(r, case):
    assert r(OTHERS[case], function="f").numbers() == [2]


def test_a_plain_run_and_what_shows_it_stay_cut(r):
    text = """
        f <- function(n = 1, density = dnorm) {
          library(MASS)
          for (i in seq_len(n - 1)) { pause(); cat("at", i, "\\n"); z <- do.call(density, list(i)); rm(z) }
          k + c(ginv(1))
        }
        demo <- rnorm(1)
        draws <- do.call(rbind, lapply(1:4, function(chain) f(5e7)))
        library(coda)
        pdf("trace.pdf"); plot(mcmc(draws)); dev.off(); print(summary(draws))
        write.csv(draws, file.path("out", "draws.csv")); saveRDS(draws, "draws.rds")
        k <- scan("c1")
    """
    side = r(text, function="f", timeout=20)
    assert side.numbers() == [2]
    assert 7 in side.notes("skipped")


def test_a_statement_that_was_run_after_all_is_not_listed_as_cut(r):
    side = r("k <- { pause(); 2 }\nf <- function() k", function="f")
    assert set(side.notes("skipped")) == {1}
    assert (side.numbers(), side.notes("skipped")) == ([2], {})


@pytest.mark.parametrize("text", ["g <- { pause(); factor(1:2) }", "h <- { pause(); 1:2 }; g <- factor(h)"])
def test_a_slow_original_still_gives_its_type(r, text):
    text, args = f"x <- 0; {text}; x <- is.factor(g); f <- function() x", {"g": ["1", "2"]}
    assert r(text, function="f", args=args).numbers() == r(text, outputs=("x",), args=args).numbers() == [1]


def test_an_original_that_raises_leaves_the_type_unknown(r):
    side = r("g <- stop()\nx <- g", outputs=("x",), args={"g": [1, 2]})
    assert "type is unknown" in side.notes("replaced")[1]


def test_code_that_cannot_be_interrupted_is_killed(r):
    side = r("k <- 2\ny <- suspendInterrupts(repeat {})\nf <- function() k", function="f", timeout=30)
    assert side.numbers() == [2]
    assert "slow" in side.notes("skipped")[2]


def test_a_slow_chunk_is_cut(r):
    text = "```{r}\nf <- function() 2\ny <- pause()\nwrite(y, paste0('c', 1))\n```\n\n```{r}\nplot(y)\n```\n"
    side = r(text, name="ref.Rmd", function="f")
    assert (side.numbers(), set(side.notes("skipped"))) == ([2], {3, 4, 8})


@pytest.mark.parametrize(("body", "cuts"), [("drop(t(2))", 1), ("t", 0)])
def test_a_counter_named_like_a_function_is_needed_only_if_it_is_read(r, body, cuts):
    side = r(f"f <- function() {body}\nfor (t in 1:2) pause()", function="f")
    assert (side.numbers(), len(side.notes("skipped"))) == ([2], cuts)
