"""A function in a busy file must see what it would see after source(), whatever had to be cut."""

import pytest

from bayesparity.errors import SideError

HEAVY = "\nresult <- stop('50 million iterations'); plot(result)\n"

# In each, f() gives 2 only if the right statements run.
CASES = {
    "replacement": "x <- c(1, 1); x[2] <- 2; f <- function() x[2]",
    "nested replacement": "x <- list(a = 1); names(x$a) <- 'k'; x$a[['k']] <- 2; f <- function() unname(x$a)",
    "own replacement": "k <- 2; `second<-` <- function(x, value) k; x <- 1; second(x) <- 0; f <- function() x",
    "superassignment": "x <- 1; bump <- function() x <<- x + 1; bump(); f <- function() x",
    "through a string": "x <- 1; bump <- function() x <<- 2; do.call('bump', list()); f <- function() x",
    "anonymous": "x <- 0; invisible(sapply(1:2, function(i) x <<- i)); f <- function() x",
    "assign": "x <- 1; assign('x', 2); f <- function() x",
    "computed assign": "x1 <- 1; g <- function() assign(paste0('x', 1), 2, .GlobalEnv); g(); f <- function() x1",
    "global by dollar": "x <- 1; g <- function() .GlobalEnv$x <- 2; g(); f <- function() x",
    "loop": "x <- 0; n <- 2; for (i in 1:n) x <- x + 1; f <- function() x",
    "loop counter": "for (i in 1:2) NULL; f <- function() i",
    "branch": "x <- 2; if (FALSE) x <- 1; f <- function() x",
    "inside a call": "x <- 1; system.time(x <- 2); f <- function() x",
    "right arrow": "1 -> x; 2 ->> x; f = function() x",
    "library": "suppressMessages(library(MASS)); f <- function() c(ginv(0.5))",
    "libraries": "p <- 'MASS'; lapply(p, library, character.only = TRUE); f <- function() c(ginv(0.5))",
    "library in a function": "g <- function() require(MASS); g(); f <- function() c(ginv(0.5))",
    "options": "k <- 2; options(mine = k); f <- function() getOption('mine')",
    "attach": "d <- data.frame(u = 2); attach(d); f <- function() u",
    "S3": "k <- 2; mean.foo <- function(x) k; f <- function() mean(structure(1, class = 'foo'))",
    "S3 operator": "k <- 2; Ops.foo <- function(e1, e2) k; x <- structure(1, class = 'foo'); f <- function() x + x",
    "S4": "setGeneric('g', function(x) 1); setMethod('g', 'numeric', function(x) k); k <- 2; f <- function() g(0)",
    "redefinition": "g <- function() 1; f <- function() g(); g <- function() 2",
    "old definition": "k <- 2; g <- function() k; x <- g(); g <- function() 1; k <- 0; f <- function() x",
    "factory": "make <- function(a) function() a + b; f <- make(1); b <- 1",
    "held in a list": "fs <- list(function() k); k <- 2; f <- function() fs[[1]]()",
    "default": "k <- 2; f <- function(x = k) x",
    "read before local": "x <- 1; f <- function() { x <- x + 1; x }",
    "local in one branch": "x <- 2; f <- function() { if (FALSE) x <- 1; x }",
    "get": "x <- 2; f <- function() get('x')",
    "formula": "y <- c(1, 3); f <- function() unname(round(coef(lm(as.formula('y ~ 1')))))",
    "formula set early": "form <- y ~ 1; y <- c(1, 3); f <- function() unname(round(coef(lm(form))))",
    "quoted": "k <- 1; e <- quote(k); j <- k; k <- 2; x <- eval(e); f <- function() x * j",
    "computed get": "x1 <- 1; j <- x1; x1 <- 2; f <- function() j * try(get(paste0('x', 1)))",
    "computed get, with draws": "u <- runif(1); x1 <- 2; f <- function() get(paste0('x', 1)) + 0 * u",
    "named to a library": "y <- 2; f <- function() unlist(mget('y', inherits = TRUE), use.names = FALSE)",
    "hidden in a package": "y <- c(1, 3); f <- function() unname(round(coef(lm(reformulate('1', 'y')))))",
    "own data": "f <- function(n = 2) { data(cars); if (n > 2) stop('heavy'); cars$dist[1] }; f(5e7)",
    "environment": "e <- new.env(); fill <- function(to) to$x <- 2; fill(e); f <- function() e$x",
    "alias": "e <- new.env(); e$x <- 1; same <- e; same$x <- 2; f <- function() e$x",
    "closure": "make <- function() { n <- 0; function() (n <<- n + 1) }; f <- make(); f()",
    "reference class": "A <- setRefClass('A', list(n = 'numeric'), methods = list(up = function() n <<- n + 1));"
    "a <- A(n = 1); a$up(); f <- function() a$n",
    "rm": "pi <- 3; rm(pi); f <- function() round(pi - 1.1, 0) + (pi == 3)",
    "cleared at both ends": "rm(list = ls()); x <- 2; f <- function() x; rm(list = ls()); x <- 1",
    "file": "cat(2, file = 'k.txt'); f <- function() scan('k.txt')",
    "connection": "con <- file('k.txt', 'w'); writeLines('2', con); close(con); f <- function() scan('k.txt')",
    "load": "x <- 2; save(x, file = 'x.rda'); x <- 1; load('x.rda'); f <- function() x",
    "local shadows": "f <- function() { result <- 2; result }",
    "member is no variable": "f <- function() list(result = 2)$result",
    "overwritten": "x <- stop('unused'); x <- 2; f <- function() x",
    "main guard": "f <- function() 2; if (sys.nframe() == 0) { library(MASS); stop('main') }",
    "own library": "f <- function(n = 2) { library(MASS); if (n > 2) stop('heavy'); n }; f(5e7)",
    "quit": "f <- function() 2; quit()",
}


@pytest.mark.parametrize("case", CASES)
def test_what_the_function_sees(r, case):
    assert r(CASES[case] + HEAVY, function="f").numbers() == [2]


def test_skipped_statements_are_listed(r):
    side = r("S <- 5e7\nk <- 2\nf <- function() k\nfor (i in 1:S) {\n  try(f())\n}\n", function="f")
    assert side.notes("skipped") == {4: "Cut `for (i in 1:S) {`, which is slow."}


def test_whole_runs_everything(r):
    with pytest.raises(SideError, match=r"50 million iterations \(ref.R:2\)"):
        r("f <- function() 1" + HEAVY, function="f", load="whole").describe()


def test_a_file_may_end_by_quitting(r):
    assert r("f <- function() 2\nq()\nstop()", function="f", load="whole").numbers() == [2]


def test_a_busy_neighbour(r, write):
    write("lib/util.R", "k <- 2\ng <- function() k" + HEAVY)
    side = r("source('lib/util.R')\nf <- function() g()", function="f")
    assert side.numbers() == [2]
    assert {(note.file, note.line) for note in side.describe().notes} == {("lib/util.R", 3)}
    assert side.watched() == ["lib/util.R", "ref.R"]


def test_arguments_replace_the_variables_that_the_function_reads(r):
    text = "y <- read.csv('absent.csv')\nS <- 1\nunused <- 1\nn <- 1\ntotal <- sum(y) * S\nf <- function(n) total + n"
    side = r(text, function="f", args={"y": [1, 2], "unused": 0, "n": 10}, varying=("S",))
    assert [side.numbers(S=2), side.numbers(S=3), side.numbers(S=3, y=[5])] == [[16], [19], [25]]
    assert side.describe().used == {"y", "S", "n"}
    assert set(side.notes("replaced")) == {1, 2}


SIMULATED = "set.seed(1)\nx <- rnorm(3)\ny <- rnorm(2)\nf <- function() y\n"


def test_simulated_data_are_those_of_the_whole_script_in_each_run(r):
    side, script = r(SIMULATED + HEAVY, function="f"), r(SIMULATED, name="script.R", outputs=("y",))
    assert side.numbers(0) == script.numbers(0) != side.numbers(1) == script.numbers(1)
    assert side.answer().drew
    assert "give it in `args`" in side.notes("seed")[3]


def test_simulated_data_can_be_held_fixed(r):
    answer = r(SIMULATED, function="f", args={"y": [4, 5]}).answer()
    assert (answer.value.data.tolist(), answer.drew) == ([4, 5], False)


def test_a_slow_statement_runs_in_full_once_it_is_read(r):
    side = r("k <- 1\n{ Sys.sleep(1.2); k <- 2 }\nj <- k\nf <- function() try(j)", function="f")
    assert side.numbers() == [2]
    assert "in full after all" in side.notes("info")[2]


@pytest.mark.parametrize(
    "text",
    [
        "k <- 1; k <- stop('broken'); f <- function() tryCatch(k, condition = function(e) 1)",
        "e <- new.env(); same <- e; e$k <- 1; g <- function(to) stop('broken'); g(e); f <- function() same$k",
        "cat(1, file = 'k.txt'); cat(stop('broken'), file = 'k.txt'); f <- function() scan('k.txt')",
        "k <- stop('broken'); f <- function() parallel::mclapply(1:2, function(i) k, mc.cores = 2)",
    ],
)
def test_what_a_failed_statement_may_have_changed_gives_its_error(r, text):
    with pytest.raises(SideError, match="broken"):
        r(text, function="f").answer()


def test_a_demonstration_that_draws_is_not_repeated(r):
    side = r("n <- 0\nf <- function() n <<- n + 1\ndemo <- rnorm(5)\nplot(demo)", function="f")
    assert [side.numbers(), side.numbers()] == [[1], [2]]


@pytest.mark.parametrize(
    ("original", "given", "test"),
    [
        ("factor(c('b', 'a'), c('b', 'a'))", ["a", "b"], "identical(levels(y), c('b', 'a'))"),
        ("1:3", [4, 5], "identical(y, 4:5)"),
        ("ts(1:8 / 2, frequency = 4)", [1, 2], "frequency(y) == 4"),
        ("c(a = 1, b = 2)", [3, 4], "y[['b']] == 4"),
        ("data.table::data.table(a = 1)", {"a": [2, 3]}, "inherits(y, 'data.table') && nrow(y) == 2"),
    ],
)
def test_a_replacement_keeps_its_type(r, original, given, test):
    assert r(f"y <- {original}\nf <- function() {test}", function="f", args={"y": given}).numbers() == [1]


def test_compiled_code_reads_back_what_it_wrote_by_absolute_path(r, write):
    path = write("d.csv", "a\n1\n")
    text = f"data.table::fwrite(list(a = 2), '{path}'); f <- function() data.table::fread('{path}')$a"
    assert (r(text, function="f").numbers(), path.read_text()) == ([2], "a\n1\n")
