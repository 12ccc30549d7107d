import pytest

import bayesparity as bp

CHAIN = """
    import numpy as np
    def f(rng):
        x = np.{allocate}
        {start}
        for i in range(1, 2000):
            x[i] = rng.normal(0.3 * x[i - 1])
        return x
"""


@pytest.mark.parametrize("kind", [None, "lockstep", "distribution"])
@pytest.mark.parametrize(("start", "verdict"), [("x[0] = 0", "pass"), ("pass", "fail")])
def test_a_start_that_was_never_set_cannot_pass_by_luck(write, kind, start, verdict):
    port = write("port.py", CHAIN.format(allocate="empty(2000)", start=start))
    r_code = "x <- numeric(2000); for (i in 2:2000) x[i] <- rnorm(1, 0.3 * x[i - 1]); x"
    result = bp.check(r_code=r_code, python=f"{port}:f", kind=kind)
    # To `distribution`, a wild start that fades is drift, which settles nothing.
    assert result.verdict == ("inconclusive" if verdict == "fail" and kind != "lockstep" else verdict)
    assert [note.line for note in result.notes if "never set" in note.text] == [3] * (verdict == "fail")


@pytest.mark.parametrize("allocate", ["empty(2000, dtype=np.float32)", "empty_like(np.ones(2000))"])
def test_the_line_is_named_whatever_the_precision(side, allocate):
    port = side(CHAIN.format(allocate=allocate, start="unused = np.empty(3)"))
    assert port.result()[0] == pytest.approx(1.3e30, rel=0.01)
    assert [line for line, _ in port.notes("info")] == [3]


def test_whole_numbers_are_the_same_in_every_run_and_a_nan_is_not_blamed(side):
    port = side("import numpy as np\ndef f():\n    np.empty(3)\n    return [np.empty(2, np.int8), np.nan]")
    assert port.result()[0] == [127, 127]
    assert port.notes("info") == []


def test_compiled_code_can_still_allocate(side):
    source = """
    import numba, numpy as np
    @numba.njit
    def f():
        first = np.empty(2)
        second = np.empty_like(first)
        second[0] = second[1] = 7
        return second
    """
    assert side(source).result() == [7, 7]


@pytest.mark.parametrize(
    ("r_code", "last_line"), [("2", "pd.Series(x).mean()"), ("c(NA, 2, 2)", "x")], ids=["skipped", "taken for NA"]
)
def test_code_that_tolerates_nan_cannot_hide_it(write, r_code, last_line):
    source = f"import numpy as np, pandas as pd\ndef f():\n    x = np.empty(3)\n    x[1:] = 2\n    return {last_line}"
    result = bp.check(r_code=r_code, python=f"{write('port.py', source)}:f")
    assert result.verdict == "fail"
    assert [note.line for note in result.notes if "never set" in note.text] == [3]


def test_right_uses_are_left_alone(side):
    source = """
    import pickle, numpy as np, scipy.linalg
    class Chain:
        allocate = np.empty
    def f():
        lower = Chain().allocate((2, 2))
        lower[0, 0], lower[1] = 1, [2, 1]
        assert pickle.loads(pickle.dumps(np.empty)) is np.empty
        return scipy.linalg.solve_triangular(lower, [1, 5], lower=True)
    """
    assert side(source).result() == [1, 3]
