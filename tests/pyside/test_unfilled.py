import numpy as np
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
    assert result.verdict == verdict
    assert [note.line for note in result.notes if "never set" in note.text] == [3] * (verdict == "fail")


@pytest.mark.parametrize("allocate", ["empty(2000, dtype=np.float32)", "empty_like(np.ones(2000))"])
def test_the_line_is_named_whatever_the_precision(side, allocate):
    port = side(CHAIN.format(allocate=allocate, start="unused = np.empty(3); x[5] = np.nan"))
    assert np.isnan(port.result()).all()
    assert [line for line, _ in port.notes("info")] == [3]


def test_whole_numbers_are_the_same_in_every_run_and_other_nans_are_not_blamed(side):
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
