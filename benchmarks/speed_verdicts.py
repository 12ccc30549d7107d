"""The wait for a verdict, beside one plain run of each side and beside the first release."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed_checks import SAMPLES, row

CHECKOUT = Path(__file__).parents[1]
FIRST_RELEASE = "a53d4db"
OURS = (sys.executable, "-m", "bayesparity")
FILES = {
    "value.R": "tail <- function(k, n) pbeta(0.3, 1 + k, 1 + n - k, lower.tail = FALSE)\nprint(tail(7, 20))",
    "value.py": "from scipy.stats import beta\ndef tail(k, n): return beta.sf(0.3, 1+k, 1+n-k)\nprint(tail(7, 20))",
    "mean.R": "tail <- function(k, n) (1 + k) / (2 + n)\nprint(tail(7, 20))",
    "mean.py": "import numpy as np\ndef tail(k, n): return np.divide(1 + k, 2 + n)\nprint(tail(7, 20))",
    "pumps.R": """y <- c(5, 1, 5, 14, 3, 19, 1, 1, 4, 22)
t <- c(94, 16, 63, 126, 5, 31, 1, 1, 2, 10)
S <- ITERATIONS
rates <- matrix(0, S, 10)
b <- numeric(S)
now <- 1
for (s in 1:S) {
  rates[s, ] <- rgamma(10, y + 1.8, rate = t + now)
  now <- b[s] <- rgamma(1, 18.01, rate = 1 + sum(rates[s, ]))
}
""",
    "pumps.py": """import numpy as np
y = np.array([5, 1, 5, 14, 3, 19, 1, 1, 4, 22])
t = np.array([94, 16, 63, 126, 5, 31, 1, 1, 2, 10])
S = ITERATIONS
rng = np.random.default_rng(1)
rates, b, now = np.zeros((S, 10)), np.zeros(S), 1.0
for s in range(S):
    rates[s] = rng.gamma(y + 1.8, 1 / (t + now))
    now = b[s] = rng.gamma(18.01, 1 / (1 + rates[s].sum()))
""",
}
PUMPS = 'r = "pumps.R"\npython = "pumps.py"\noutputs = ["rates", "b"]'


def seconds(*command, package=CHECKOUT, repeats=3, codes=(0,)):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONPATH": str(package)}, check=False)
        times.append(time.perf_counter() - started)
        assert done.returncode in codes, done
    return min(times)


def prepare(keys, iterations=0):
    for name, text in FILES.items():
        Path(name).write_text(text.replace("ITERATIONS", str(iterations)))
    Path("one.parity.toml").write_text(f"[[check]]\n{keys}\n")


def beside_plain_runs(work, stem, target, repeats, interfaces=3):
    plain = seconds("Rscript", f"{stem}.R", repeats=repeats) + seconds(sys.executable, f"{stem}.py", repeats=repeats)
    call = "import bayesparity as bp; raise SystemExit(bp.check_suite('one.parity.toml').exit_code)"
    commands = {
        "command line": (*OURS, "check", "one.parity.toml"),
        "API": (sys.executable, "-c", call),
        "pytest": (sys.executable, "-m", "pytest", "one.parity.toml"),
    }
    for name, command in list(commands.items())[:interfaces]:
        yield row(
            f"{work}, {name}", "one plain run of each side", seconds(*command, repeats=repeats), plain, 1 / target
        )


def watching():
    """The runs needed are the untaped one and the tape."""
    command = (*OURS, "check", "one.parity.toml", "--watch")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for edit in ("# edited", ""):
            started = time.perf_counter()
            next(line for line in process.stdout if line.startswith("Watching"))
            again = time.perf_counter() - started
            Path("pumps.py").write_text(Path("pumps.py").read_text() + edit)
        process.terminate()
    return row(
        "`--watch` on that, after an edit",
        "two plain runs of the port",
        again,
        2 * seconds(sys.executable, "pumps.py"),
        1 / 1.5,
    )


def shrinking():
    import bayesparity as bp

    generate = {"x": {"float": [-5, 5], "length": [2, 60]}}
    times = [
        min(bp.check(r_code="median(x)", python_code=port, generate=generate, locate=0).seconds for _ in range(2))
        for port in ("import numpy as np\nnp.median(x)", "sorted(x)[len(x) // 2]")
    ]
    return row(
        "explaining and shrinking a failing input", "trying the 200 inputs", times[1] - times[0], times[0], 1 / 3
    )


def first_release(folder):
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=CHECKOUT)
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "bayesparity"], check=True)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
    subprocess.run([*install, "rpy2-rinterface>=3.6,<3.6.6"], capture_output=True, check=True)
    return folder


def beside_release(work, words, release, target, repeats=1):
    ours, theirs = (seconds(*OURS, *words, package=one, repeats=repeats, codes=(0, 1)) for one in (CHECKOUT, release))
    return row(work, "the first release", ours, theirs, target)


def beside_the_programs():
    for stem, library in (("value", "SciPy"), ("mean", "NumPy")):
        prepare(f'r = "{stem}.R:tail"\npython = "{stem}.py:tail"\nargs = {{ k = 7, n = 20 }}')
        yield from beside_plain_runs(f"one value from {library}", stem, 2, 3)
    prepare(PUMPS, 150_000)
    yield from beside_plain_runs("a Gibbs script of 150,000 iterations", "pumps", 3, 1, interfaces=1)
    prepare(f'{PUMPS}\nkind = "lockstep"', 150_000)
    yield from beside_plain_runs("the same as `lockstep`", "pumps", 3, 1, interfaces=1)
    yield watching()


def beside_the_release(release):
    prepare(PUMPS, 1000)
    yield beside_release("that script at 1,000 iterations, with no `kind`", ["check", "one.parity.toml"], release, 5, 2)
    yield shrinking()
    os.chdir(shutil.copytree(SAMPLES, "samples"))
    yield (live := beside_release("the sample ports", ["check", "suite.toml"], release, 2))
    recording = seconds(*OURS, "record", "suite.toml", repeats=1)
    yield row("recording the sample ports", "checking them live", recording, live["ours_seconds"], 1 / 1.5)
    yield beside_release("the built-in suite", ["report", "--r-mode", "live"], release, 2)


def measure():
    with tempfile.TemporaryDirectory() as folder:
        release = first_release(Path(folder, "release"))
        Path(folder, "work").mkdir()
        os.chdir(Path(folder, "work"))
        return [*beside_the_programs(), *beside_the_release(release)]
