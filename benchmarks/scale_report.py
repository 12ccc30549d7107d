"""Time and memory to write large reports, and the time that Chromium takes to open them."""

import random
import shutil
import tempfile
import time
import tracemalloc
from pathlib import Path

from bayesparity.report import write_reports
from bayesparity.results import CheckResult, Estimate, Figure, Finding, Plot, RunResult, Series, Table

POINTS = 200
STATISTICS = ("mean", "sd", "2.5%", "50%", "97.5%")


def sampled_check(name: str, quantities: int, fails: bool, rng: random.Random) -> CheckResult:
    """Shaped like a distribution check: a row and five estimates a quantity, and figures for up to three."""
    names = [f"theta[{index + 1}]" for index in range(quantities)]
    x = tuple(map(float, range(POINTS)))

    def plot(title: str) -> Plot:
        layers = (
            Series(side, side, "line", x, tuple(round(rng.gauss(0, 1), 4) for _ in x)) for side in ("r", "python")
        )
        return Plot(title, "iteration", "value", tuple(layers))

    return CheckResult(
        "distribution",
        "fail" if fails else "pass",
        "The posteriors differ." if fails else "The posteriors agree.",
        name=name,
        findings=tuple(Finding(quantity, "Its mean differs.") for quantity in names[::2] if fails),
        tables=(
            Table(
                "Summaries",
                ("quantity", *STATISTICS, *STATISTICS),
                tuple((quantity, *(rng.gauss(0, 1) for _ in STATISTICS * 2)) for quantity in names),
                flagged=tuple((row, 1) for row in range(0, quantities, 2) if fails),
            ),
        ),
        figures=tuple(Figure(quantity, tuple(map(plot, ("Density", "CDF", "Trace")))) for quantity in names[:3]),
        estimates=tuple(
            Estimate("python", q, statistic, rng.random(), 0.01) for q in names for statistic in STATISTICS
        ),
        counts={"runs": 12},
    )


def seconds_to_open(page: Path) -> float:
    """From the request to the first frame after the page has loaded."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(page.as_uri())
        painted = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
        return float(tab.evaluate(painted)) / 1000


def measure() -> list[dict]:
    rng = random.Random(1)
    rows = []
    for checks, quantities in ((500, 3), (1, 1000), (1, 10_000)):
        work = f"{checks:,} checks" if checks > 1 else f"{quantities:,} quantities in one check"
        run = RunResult(work, tuple(sampled_check(f"c{n}", quantities, n % 10 == 0, rng) for n in range(checks)))
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            page = write_reports(run, folder)
            seconds = time.perf_counter() - start
            tracemalloc.start()
            write_reports(run, folder)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            data = page.with_name("results.json").stat().st_size / 1e6
            rows.append({"work": f"write the reports of {work}", "seconds": seconds, "peak_mb": peak, "data_mb": data})
            if shutil.which("chromium"):
                opened = {"seconds": seconds_to_open(page), "peak_mb": None, "data_mb": page.stat().st_size / 1e6}
                rows.append({"work": f"open the report of {work} in Chromium", **opened})
    return rows


if __name__ == "__main__":
    for row in measure():
        peak = "" if row["peak_mb"] is None else f", peak {row['peak_mb']:.0f} MB"
        print(f"{row['work']}: {row['seconds']:.2f} s, {row['data_mb']:.1f} MB of data{peak}")
