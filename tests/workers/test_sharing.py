"""Checks with the same R side share its runs, and get the answers that they would get alone."""

import pytest

import bayesparity as bp
from bayesparity.core.side import Call, Setup, Target
from bayesparity.workers.live import LiveSide
from bayesparity.workers.sharing import end_idle_workers, sharing

COUNTING = "calls <- 0\nf <- function(x) { calls <<- calls + 1; c(x * calls, Sys.getpid()) }"


@pytest.fixture
def ask(write, tmp_path):
    write("ref.R", COUNTING)

    def ask(*batches):
        with LiveSide(Setup("R", Target("r", tmp_path, tmp_path / "ref.R", function="f"), varying=("x",))) as side:
            found = [value.data for batch in batches for value in side.values([Call(args={"x": x}) for x in batch])]
        return [one[0] for one in found], {one[1] for one in found}

    return ask


def test_r_runs_once_for_the_same_calls_and_goes_on_where_it_stopped(ask):
    with sharing():
        first, process = ask([1, 1])
        assert ask([1], [1]) == (first, process) == ([1, 2], process)
        assert ask([1, 1, 1]) == ([1, 2, 3], process)
    assert ask([1, 1])[1] != process


@pytest.mark.parametrize("between", [lambda: None, end_idle_workers])
def test_other_calls_get_the_state_that_they_would_have_alone(ask, between):
    with sharing():
        ask([1, 1, 1])
        between()
        assert ask([1], [5])[0] == [1, 10]
        assert ask([1, 1, 1], [1])[0] == [1, 2, 3, 4]


def test_an_edit_of_r_is_seen(ask, write):
    with sharing():
        ask([1])
        write("ref.R", COUNTING.replace("x *", "7 * x *"))
        assert ask([1])[0] == [7]


def test_a_check_gives_the_same_result_alone_and_after_others(write):
    ports = {"right": "rng.gamma(3, size=2000)", "wrong": "rng.gamma(3.5, size=2000)", "again": "rng.gamma(3, 1, 900)"}
    checks = (f'[[check]]\nname = "{name}"\npython_code = "{code}"' for name, code in ports.items())
    write("suite.toml", '[defaults]\nkind = "distribution"\nr_code = "rgamma(2000, 3)"\n' + "\n".join(checks))
    together = bp.check_suite("suite.toml").checks
    assert [one.verdict for one in together] == ["pass", "fail", "pass"]
    (alone,) = bp.check_suite("suite.toml", select="again").checks
    assert (alone.summary, alone.estimates) == (together[2].summary, together[2].estimates)


def test_r_that_starts_another_program_is_run_each_time(ask, write):
    write("ref.R", COUNTING.replace("{ calls", "{ system('true'); calls"))
    with sharing():
        assert ask([1])[1] != ask([1])[1]
