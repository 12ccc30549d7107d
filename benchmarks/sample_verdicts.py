"""The sample ports' verdicts over many seeds, beside three rules that people use.

    python benchmarks/sample_verdicts.py [SEEDS]

Each rule sees one run of each side, as it would in a hand-made test.
"""

import csv
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import stats

from bayesparity.align.outputs import pair_outputs
from bayesparity.core.check import Matching
from bayesparity.core.side import Call
from bayesparity.stats.diagnostics import mcse_mean, mcse_sd
from bayesparity.suite.execute import Settings, run_entry
from bayesparity.suite.file import read_suite
from bayesparity.suite.spec import parse_entry
from bayesparity.workers.live import LiveSide

SAMPLES = Path(__file__).parents[1] / "examples" / "sample-ports"


def ks_differs(a, b):
    return stats.ks_2samp(a, b).pvalue < 0.05 / 3


def allclose_differs(a, b):
    return not np.allclose([a.mean(), a.std()], [b.mean(), b.std()], rtol=0.05, atol=0)


def mcse_differs(a, b):
    summaries = ((np.mean, mcse_mean), (np.std, mcse_sd))
    return any(not abs(f(a) - f(b)) <= 4 * np.hypot(error(a[None]), error(b[None])) for f, error in summaries)


RULES = {"KS test": ks_differs, "allclose": allclose_differs, "4 MCSE": mcse_differs}


def alarms(entry, seed):
    values = []
    for setup in parse_entry(entry, seed).setups.values():
        with LiveSide(setup) as side:
            values += side.values([Call()])
    pairs = pair_outputs(*values, Matching())
    return [name for name, differs in RULES.items() if any(differs(p.reference.data, p.port.data) for p in pairs)]


def main(seeds=20):
    suite = read_suite(SAMPLES / "suite.toml")
    expected = {row["check"]: row for row in csv.DictReader((SAMPLES / "expected.csv").read_text().splitlines())}
    print("| check | expected | as expected | " + " | ".join(f"{name} alarms" for name in ("our", *RULES)) + " |")
    for entry in suite.entries:
        row, counts = expected[entry.name], Counter()
        for seed in range(1, seeds + 1):
            result = run_entry(entry, Settings(seed, suite.statistical_checks))
            diagnosed = not row["diagnosis"] or [one.code for one in result.diagnoses][:1] == [row["diagnosis"]]
            counts["as expected"] += result.verdict in row["verdict"].split("|") and diagnosed
            counts["our"] += result.verdict == "fail"
            if entry.keys["kind"] == "distribution":
                counts.update(alarms(entry, seed))
        cells = [
            entry.name,
            row["verdict"].replace("|", " or "),
            *(counts[key] for key in ("as expected", "our", *RULES)),
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
