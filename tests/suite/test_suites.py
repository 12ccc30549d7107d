"""Suite files, isolation between checks, and the API's results."""

import os
import time

import pytest

import bayesparity as bp
from bayesparity.core.side import Call
from bayesparity.languages.r.installation import side_for
from bayesparity.results import CheckResult, RunResult

ONE = '[[check]]\nname = "one"\nr_code = "1"\npython_code = "1"\n'


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rtoll = 0.1", "Did you mean `rtol`?"),
        ('kind = "valeus"', "Did you mean `values`?"),
        ('kind = "values"\nruns = 20', "`runs` is a key of kind distribution"),
        ("rtol = -1", "`rtol`"),
        ("args.unused = 1", "Nothing uses the argument unused"),
        ("r_args.unused = 1", "in `r_args`"),
        ('args.x = { file = "gone.csv" }', "gone.csv"),
        ('args.x = { file = "a.csv", colum = "x" }', "Did you mean `column`?"),
        ("generate.x = { integer = [0, 1] }", "generate"),
        ('known = { quantity = "x" }', "reason"),
        ('r = "gone.R:f"', "there is no file"),
        ('r = "no.such.package::f"', "install.packages"),
        ('outputs = ["x"]', "neither side is a script"),
    ],
)
def test_a_mistake_in_one_check_is_its_error_and_names_the_fix(write, line, words):
    run = bp.check_suite(write("s.toml", f"{ONE}{line}\n{ONE.replace('one', 'two')}"))
    assert [check.verdict for check in run.checks] == ["error", "pass"]
    assert words in run.checks[0].summary


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no [[check]]"),
        ("[[check]\n", "not valid TOML"),
        ('[check]\nname = "a"', "double brackets"),
        (ONE + ONE, "2 checks named 'one'"),
        ("format = 2\n" + ONE, "newer"),
        ('titel = "a"\n' + ONE, "Did you mean `title`?"),
        ('include = ["s.toml"]', "includes it in turn"),
    ],
)
def test_a_broken_suite_is_refused(write, text, words):
    with pytest.raises(bp.SuiteError) as refusal:
        bp.check_suite(write("s.toml", text))
    assert words in str(refusal.value)


def test_defaults_and_includes(write):
    write("other.toml", ONE)
    text = """
        include = ["other.toml"]
        [defaults]
        r_code = "sum(m[1, ]) + a"
        args = { a = 1, m = [[1, 2], [3, 4]] }
        [[check]]
        python_code = "8"
        args.a = 5
    """
    assert [check.verdict for check in bp.check_suite(write("s.toml", text)).checks] == ["pass", "pass"]


def test_a_missing_requirement_is_listed_as_not_run_and_alone_is_an_error(write):
    run = bp.check_suite(write("s.toml", ONE + 'requires = ["no.such.package"]'))
    assert ([one.name for one in run.not_run], run.exit_code) == (["one"], 2)


@pytest.mark.parametrize(
    ("verdicts", "code"),
    [("pass known", 0), ("inconclusive error fail", 1), ("inconclusive error", 2), ("pass inconclusive", 3)],
)
def test_a_run_exits_with_its_lowest_non_zero_code(verdicts, code):
    assert RunResult("", tuple(CheckResult("values", verdict, "") for verdict in verdicts.split())).exit_code == code


@pytest.mark.parametrize(
    ("r_code", "python", "words"),
    [
        ("quit(status = 3)", "1", "quit"),
        ("tools::pskill(Sys.getpid(), 11)", "1", "R "),
        ("Sys.sleep(60)", "1", "timed out"),
        ("1", lambda: os._exit(7), "status 7"),
        ("1", lambda: time.sleep(60), "timed out"),
    ],
)
def test_a_side_that_dies_or_hangs_spoils_no_other_check(compare, r_code, python, words):
    result = compare(r_code, python, timeout=3 if words == "timed out" else 60)
    assert result.verdict == "error"
    assert words in result.summary
    assert compare("1", "1").verdict == "pass"


def test_one_checks_globals_never_reach_another(compare):
    leak = compare("{leaked <<- 1; options(digits = 3); 1}", "import math; math.pi = 3; 1")
    clean = compare("c(exists('leaked'), getOption('digits'), pi)", "import math; [False, 7, math.pi]")
    assert (leak.verdict, clean.verdict) == ("pass", "pass")


def test_warnings_reach_the_result(compare):
    assert any("mind this" in note.text for note in compare("{warning('mind this'); 1}", "1").notes)


def test_results_show_themselves_and_assert_parity_raises_for_anything_but_a_pass():
    result = bp.assert_parity("base::sqrt", lambda x: x**0.5, args={"x": 2})
    assert "pass" in result._repr_html_()
    with pytest.raises(AssertionError, match="square"):
        bp.assert_parity("base::sqrt", lambda x: x, args={"x": 2})
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        bp.assert_parity("base::sqrt", lambda x: x / 0, args={"x": 2})


def test_one_r_worker_answers_tens_of_thousands_of_calls():
    with side_for("1") as side:
        assert sum(answer.value is not None for answer in side.run([Call()] * 25_000)) == 25_000


def test_a_missing_requirement_is_an_error_where_live_r_was_asked_for(write):
    run = bp.check_suite(write("s.toml", ONE + 'requires = ["no.such.package"]'), r_mode="live")
    assert [check.verdict for check in run.checks] == ["error"]


@pytest.mark.parametrize(
    ("r_code", "words"),
    [("length(grep('csv', list.files()))", "*.csv changed"), ("1 + file.exists('b.csv')", "b.csv appeared")],
)
def test_a_file_that_appears_makes_a_recording_stale(write, cli, r_code, words):
    write("a.csv", "x")
    cli("record", write("s.toml", f'[[check]]\nr_code = "{r_code}"\npython_code = "1"'))
    assert bp.check_suite("s.toml", r_mode="recorded").exit_code == 0
    write("b.csv", "x")
    assert words in bp.check_suite("s.toml", r_mode="recorded").checks[0].summary


def test_a_check_gives_back_the_threads_that_it_limits():
    from threadpoolctl import threadpool_info, threadpool_limits

    from bayesparity.suite.threads import one_thread

    def counts():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    first, second = one_thread(), one_thread()
    with threadpool_limits(2):
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert counts() == {1}
        second.__exit__(None, None, None)
        assert counts() == {2}
