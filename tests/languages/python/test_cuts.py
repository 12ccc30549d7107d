"""Statements that overrun or raise. Time may change the notes, never the answer."""

import textwrap

import numpy as np
import pytest

from bayesparity.errors import SideError

BUSY = """
import absent_plotting_package
import numpy as np, seaborn_that_is_absent as sns
rng = np.random.default_rng(1)
y = np.array([1.0, 3.0])
PRIOR = {"sd": 1.0}
def gibbs(y, n, prior=PRIOR):
    draws = []
    for _ in range(n):
        draws.append(rng.normal(y.mean(), prior["sd"]))
    return np.array(draws)
def f():
    return y.mean() + PRIOR["sd"] + len(gibbs(y, 1))
"""


def cut_lines(port):
    return sorted(line for line, _ in port.notes("skipped"))


@pytest.mark.parametrize(
    "run",
    [
        "draws = gibbs(y, 50_000_000)",
        "class S:\n    def __init__(s, y): s.y, s.k = y, []\n    def run(s):\n        while True: s.k += [s.y.mean()]\n"
        "model = S(y); draws = model.run()",
        "for i in range(10**9): draws = rng.normal(np.exp(y).max(), PRIOR['sd'], 2)",
        "while True:\n    try: draws = gibbs(y, 10**9)\n    except Exception: pass",
    ],
)
def test_a_function_loads_above_a_long_run_and_what_follows_it(side, run):
    port = side(f"{BUSY}{run}\nprint(y.mean(), draws.mean())\nlate = draws[1:] * y[0]")
    assert port.result() == 4
    last = 14 + run.count("\n")
    assert cut_lines(port)[-2:] == [last, last + 1]


def test_compiled_code_that_cannot_be_interrupted_is_cut(side):
    port = side("def f(): return 1\ntotal = sum(range(10**14))")
    assert (port.result(), cut_lines(port)) == (1, [2])


SLOW = {
    "a function's last line": "T = np.ones(2)\ndef g():\n    wait()\n    np.put(T, 0, 2)\ng()",
    "a view": "T = np.ones(2)\nv = np.einsum('i->i', T)\nv += wait() or [1, 0]",
    "a parameter": "T = np.ones(2)\ndef g(a):\n    wait()\n    np.put(a, 0, 2)\ng(T)",
    "a later statement": "T = np.ones(2)\nk = wait() or 2\nT[0] = k",
    "a file": "np.save('t.npy', [1, 1])\nnp.save('t' + '.npy', wait() or [2, 1])\nT = np.load('t.npy')",
    "a short file name": "np.save('t', [1, 1])\nnp.save('t', wait() or [2, 1])\nT = np.load('t' + '.npy')",
    "a listing": "import os\nopen('new', wait() or 'w')\nT = [len(os.listdir('.')), 1]",
    "a late branch": "T = np.ones(2)\nfor i in range(12):\n    time.sleep(0.1)\n    if i > 10: np.put(T, 0, 2)",
    "a name in text": "exec('T = wait() or [2, 1]')",
    "a caught guard": "k = wait() or 2\ntry: T = [k + 0, 1]\nexcept BaseException: T = [1, 1]",
}


@pytest.mark.parametrize("name", SLOW)
def test_a_slow_statement_runs_in_full_if_its_work_is_read(side, name):
    source = f"import time, numpy as np\ndef wait(): time.sleep(1.1)\ndef f(): return T\n{SLOW[name]}"
    port = side(source)
    assert port.result() == [2, 1]
    assert cut_lines(port) == []


def test_a_slow_statement_after_a_script_s_outputs_runs_if_it_changes_them(side):
    source = "import time, numpy as np\nT = np.ones(2)\ndef g():\n    time.sleep(1.1)\n    np.put(T, 0, 2)\ng()"
    assert side(source, outputs=("T",)).result() == {"T": [2, 1]}


@pytest.mark.parametrize("statement", ["y = y / absent", "y.sort(axs=0)", "absent_plotting_package.clean(y)"])
def test_an_error_is_reported_if_the_statement_names_what_is_read(side, statement):
    with pytest.raises(SideError, match=r"NameError|TypeError|ModuleNotFoundError"):
        side(BUSY + statement).result()


def test_whole_cuts_nothing(side):
    with pytest.raises(SideError, match="absent_plotting_package"):
        side(BUSY, load="whole").result()


def test_a_script_that_raises_before_its_outputs_are_complete_has_no_answer(side):
    port = side("n = 1\nif n > 1: raise ValueError('too many')\nout = n", outputs=("out",), varying=("n",))
    assert port.result(n=1) == {"out": 1}
    assert "too many" in port.answers(n=2)[0].error


@pytest.mark.parametrize("change", ["np.putmask(out, out > 5, 5)", "if out[0] > 5: out = out * 0 + 5", "cap(out)"])
def test_a_script_keeps_a_statement_that_changed_nothing_in_the_rehearsal(side, change):
    source = f"import numpy as np\ndef cap(a): a[a > 5] = 5\nout = np.array([n])\n{change}\nprint(out.mean())"
    port = side(source, outputs=("out",), varying=("n",))
    assert [port.result(n=n)["out"] for n in (1, 9)] == [[1], [5]]
    assert cut_lines(port) == [5]


def test_a_short_run_that_draws_is_not_repeated_for_each_call(side):
    port = side(
        BUSY + "draws = gibbs(y, 10)\nmean = np.average(draws, weights=y[:1].repeat(10))\ndef g(): return y",
        function="g",
    )
    assert not port.answers()[0].drew


def test_calls_share_their_state(side):
    source = """
    seen = []
    def f(prior=[0]):
        prior[0] += 1; seen.append(1)
        return [prior[0], len(seen)]
    """
    port = side(textwrap.dedent(source))
    assert [port.result(), port.result()] == [[1, 1], [2, 2]]


@pytest.mark.parametrize(
    ("original", "use", "expected"),
    [
        ("pd.Series([0.0, 9.0])", "y.var()", 2),
        ("np.zeros(2)", "y.var()", 1),
        ("[0, 9]", "len(y * 2)", 4),
        ("pd.Series([0, 9], ['a', 'b'])", "y['b']", 3),
        ("np.zeros(2)", "y.__itruediv__(2)[0]", 0.5),
        ("__import__('time').sleep(1.1) or pd.Series([0.0, 9.0])", "y.var()", 2),
        ("np.zeros((2, 1))", "(y @ y.T).sum()", 16),
        ("pd.read_csv('absent.csv').y", "y.sum()", 4),
        ("pd.Series(np.random.normal(size=2))", "y.var()", 2),
    ],
)
def test_a_replacement_keeps_the_type(side, original, use, expected):
    source, args = f"import numpy as np, pandas as pd\ny = {original}\n", {"y": np.array([1, 3])}
    (script,) = side(f"{source}out = {use}", outputs=("out",), args=args).answers()
    assert (script.value.items[0].data, script.drew) == (expected, False)
    assert side(f"{source}def f(): return {use}", args=args).result() == expected


SLEEPER = "import time, numpy as np\ndef slow(value=None):\n    time.sleep(1.1)\n    return value\n"
UNNOTICED = {
    "an open file": "log = open('n', 'w')\nfor k in (1, 2): print(k, file=log); k < 2 and slow()\nlog.close()\n"
    "def f(): return np.loadtxt('n').max()",
    "identity, defined first": "def f(): return 2 if flag is None else 1\nflag = slow()",
    "identity, defined last": "flag = slow()\ndef f(): return 2 if flag is None else 1",
    "identity in a helper": "flag = slow()\ndef pick(x): return 2 if x is None else 1\ndef f(): return pick(flag)",
    "identity at the top": "flag = slow()\nk = 2 if flag is None else 1\ndef f(): return k",
}


@pytest.mark.parametrize("case", UNNOTICED)
def test_what_no_guard_could_notice_is_still_run(side, case):
    assert side(SLEEPER + UNNOTICED[case]).result() == 2


def test_a_finished_call_inside_a_slow_one_guards_nothing(side):
    port = side(f"{SLEEPER}y = np.ones(2)\ndef f(): return y.sum()\ndef run(v): slow()\nrun(y.ravel())")
    assert (port.result(), len(port.notes("skipped"))) == (2, 1)


def test_a_failed_star_import_may_have_replaced_anything(side, write):
    write("helpers.py", "import absent_package\ndef shrink(x): return x / 2")
    (answer,) = side("def shrink(x): return x\nfrom helpers import *\nm = shrink(2)", outputs=("m",)).answers()
    assert "absent_package" in answer.error


def test_an_expression_reads_globals_as_they_are(side):
    source = "post = 0\ndef fit(k):\n    global post\n    post = k"
    assert side(source, code="fit(n)\n[post + n for _ in 'a']", args={"n": 1}).result() == [2]
