"""Runs the speed and scale benchmarks, each in a process of its own, and prints their tables.

python benchmarks/run.py [TEXT]
"""

import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def measured(module):
    code = f"import json, {module}; print(json.dumps({module}.measure()))"
    return json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=HERE, text=True).splitlines()[-1])


def duration(seconds):
    unit, size = next(((u, s) for u, s in (("s", 1), ("ms", 1e-3)) if seconds >= s), ("µs", 1e-6))
    return f"{seconds / size:.3g} {unit}"


def speed_cells(row):
    ratio, target = row["peer_seconds"] / row["ours_seconds"], row["target"]
    goal = "" if target is None else f"{target:.3g}x" + ("" if ratio >= target else ", not met")
    return row["work"], row["peer"], duration(row["ours_seconds"]), duration(row["peer_seconds"]), f"{ratio:.3g}x", goal


def scale_cells(row):
    megabytes = ("" if row.get(key) is None else f"{row[key]:,.0f}" for key in ("peak_mb", "data_mb"))
    return row["work"], duration(row["seconds"]), *megabytes


def main(text=""):
    for kind, columns, cells in (
        ("speed", ("work", "peer", "ours", "peer's", "ratio", "target"), speed_cells),
        ("scale", ("work", "time", "peak MB", "data MB"), scale_cells),
    ):
        print("\n|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
        for path in sorted(HERE.glob(f"{kind}_*.py")):
            for row in measured(path.stem) if text in path.stem else ():
                print("|", " | ".join(cells(row)), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
