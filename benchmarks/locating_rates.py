"""How often a planted bug's line is named, and `fix` mends it.

    python benchmarks/locating_rates.py [TEXT]

TEXT selects pairs of planted_bugs/ by name. Each has a faithful port.py, and in bugs.json one-line changes to it.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

PAIRS = Path(__file__).parent / "planted_bugs"


def seconds_for(folder, *words):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "bayesparity", *words], cwd=folder, capture_output=True, check=False)
    return time.perf_counter() - started


def checked(folder):
    seconds_for(folder, "check", "suite.toml")
    (check,) = json.loads((folder / "reports/results.json").read_text())["checks"]
    return check


def scored(folder, right, bug):
    port, line = folder / "port.py", right[: right.index(bug["old"])].count("\n") + 1
    port.write_text(wrong := right.replace(bug["old"], bug["new"]))
    check = checked(folder)
    lines = (check["location"] or {}).get("lines", [])
    fixing = seconds_for(folder, "fix", "suite.toml", "--apply")
    both = zip(wrong.split("\n"), port.read_text().split("\n"), strict=False)
    changed = [number for number, (before, after) in enumerate(both, 1) if before != after]
    held = {
        "fail": check["verdict"] == "fail",
        "line among those named": line in lines,
        "only other lines named": bool(lines) and line not in lines,
        "patched on its line": changed == [line] and checked(folder)["verdict"] == "pass",
    }
    return held, (check["seconds"], fixing)


def main(text=""):
    counts, times = Counter(), []
    for pair in sorted(PAIRS.glob(f"*{text}*")):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(pair, Path(scratch, pair.name)))
            right = (folder / "port.py").read_text()
            print(pair.name, "as written:", checked(folder)["verdict"], flush=True)
            for bug in json.loads((folder / "bugs.json").read_text()):
                held, seconds = scored(folder, right, bug)
                counts.update(held)
                times.append(seconds)
                print(f"  {bug['name']}:", ", ".join(measure for measure in held if held[measure]), flush=True)
    for measure, count in counts.items():
        print(f"{measure}: {count:d} of {len(times)}")
    for name, column in zip(("check", "fix"), zip(*times, strict=True), strict=True):
        print(f"{name}: median {median(column):.1f} s, longest {max(column):.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
