"""Results to report on: an ordinary run with every verdict, and one whose every text is hostile."""

import dataclasses
import math
import random

import pytest

from bayesparity.results import (
    CheckResult,
    Diagnosis,
    Estimate,
    Excerpt,
    Figure,
    Finding,
    Note,
    NotRun,
    Plot,
    RunResult,
    Section,
    Series,
    Source,
    Table,
)

HOSTILE = '=1+1 <script>window.hacked=1</script></noscript><img src=x> [red]**b**|"&amp; \x1b[31m\x00 ]]> {{7*7}}'


def posterior_figure():
    rng = random.Random(1)
    grid = tuple(round(index / 10 - 3, 1) for index in range(61))
    steps = tuple(map(float, range(150)))

    def density(label, role, shift):
        return Series(label, role, "line", grid, tuple(round(math.exp(-((x - shift) ** 2) / 2) / 2.5, 4) for x in grid))

    def trace(label, role):
        return Series(label, role, "line", steps, tuple(round(rng.gauss(0, 1), 2) for _ in steps))

    densities = (density("R", "r", 0), density("Python", "python", 0.3), density("exact", "exact", 0.05))
    return Figure(
        "Posterior of mu",
        (
            Plot("Trace", "iteration", "mu", (trace("R", "r"), trace("Python", "python"))),
            Plot("Density", "mu", "density", densities),
        ),
        "Both sides on the exact density.",
    )


def ordinary_run():
    sources = (
        Source("r", "reference.R:gibbs", "recorded", {"reference.R": "ab" * 32}, {"R": "4.2.2"}),
        Source("python", "port.py:gibbs", hashes={"port.py": "cd" * 32}),
    )
    corrected = Table(
        "The corrected row",
        ("row", "mean", "sd", "2.5%"),
        (("σ² printed", "0.697669", "0.18857", "0.375295"), ("σ² exact", 1.5475705384615, 0.446745, -0.0000904996)),
        "From 9,000 draws.",
        flagged=((0, 1),),
        headline=True,
    )
    odd = Table(
        "Odd values", ("case", "value"), (("NaN", math.nan), ("up", math.inf), ("down", -math.inf), ("no", None))
    )
    gaps = Series("gap", "neutral", "points", (0.0, 1.0, 2.0, 3.0), (1e-16, 0.0, math.nan, 1e-3))
    checks = (
        CheckResult(
            "values",
            "pass",
            "All values agree.",
            name="interval",
            description="Intervals on generated counts.",
            resolution="Relative 1e-09.",
            counts={"examples": 200},
            tables=(odd,),
            figures=(Figure("Gaps", (Plot("", "case", "gap", (gaps,), True, ("a", "b", "c", "d")),)),),
            estimates=(Estimate("python", "lower", "value", 0.181),),
            section="Properties",
            model="Beta-Binomial",
            evidence="R script",
            origin="Textbook formula",
        ),
        CheckResult(
            "published",
            "known",
            "The row printed as σ² differs.",
            name="table2",
            known_reason="The paper prints the precision.",
            diagnoses=(Diagnosis("reciprocal", "sigma2", "The table holds 1 / sigma2."),),
            tables=(corrected,),
            section="Samplers",
            model="Regression",
            evidence="Published",
            origin="Iswari and others, 2014",
        ),
        CheckResult(
            "distribution",
            "fail",
            "The posteriors differ.",
            name="gibbs",
            findings=(Finding("mu", "Its mean is 0.3 sd too high.", ("gibbs(n = 10)", "gibbs(n=10)")),),
            diagnoses=(Diagnosis("rate-for-scale", "mu", "NumPy takes a scale: pass `1 / rate`."),),
            notes=(Note("seed", "set.seed(1) was mixed with the run's seed.", "r", "reference.R", 3),),
            figures=(posterior_figure(),),
            excerpts=(
                Excerpt("r", "reference.R", 12, ("for (i in 1:n) {", "  tau <- rgamma(1, a, b)", "}"), 13),
                Excerpt("python", "port.py", 30, ("for i in range(n):", "    tau = rng.gamma(a, b)"), 31),
            ),
            estimates=(Estimate("r", "mu", "mean", 0.0, 0.01), Estimate("python", "mu", "mean", 0.3, 0.01)),
            counts={"runs": 12},
            section="Samplers",
            model="Regression",
            evidence="R script",
            sources=sources,
            seed=7,
            replay="bayesparity check 'my suites/a folder with quite a long name/suite.toml' -k gibbs --seed 7",
        ),
        CheckResult("distribution", "inconclusive", "Too few draws.", name="saved", next_step="Save 30,000 draws."),
        CheckResult("values", "error", "R raised: object 'x' not found", name="broken"),
    )
    return RunResult(
        "A port of a regression",
        checks,
        "Python against R.",
        (Section("Samplers", "Both Gibbs samplers."), Section("Properties", compact=True), Section("Unused")),
        (NotRun("jags", "rjags is not installed.", "Regression", "Package", "JAGS"),),
        seed=7,
        command="bayesparity check suite.toml --seed 7",
        versions={"numpy": "2.4.6"},
        started="2027-01-02T07:00:00Z",
        seconds=3.2,
    )


def with_hostile_text(value, name=""):
    if isinstance(value, str):
        return value if name in ("verdict", "role", "style", "mode") else HOSTILE
    if isinstance(value, tuple):
        return tuple(map(with_hostile_text, value))
    if isinstance(value, dict):
        return {HOSTILE + key: with_hostile_text(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        fields = {key: with_hostile_text(item, key) for key, item in vars(value).items()}
        return type(value)(**fields | ({"kind": value.kind} if isinstance(value, Note) else {}))
    return value


@pytest.fixture(scope="session")
def run():
    return ordinary_run()


@pytest.fixture(scope="session")
def hostile_text():
    return HOSTILE


@pytest.fixture(scope="session")
def hostile_run(run):
    return with_hostile_text(run)
