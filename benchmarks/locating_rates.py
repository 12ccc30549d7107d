"""How often a planted bug's line is named, and a patch is found for it.

    python benchmarks/locating_rates.py [TEXT]

TEXT selects pairs of planted_bugs/ by name. Each has a faithful port.py, and in bugs.json one-line changes to it.
The patch is the one that `check` finds in its default time. `fix` searches in the same way, for longer.
"""

import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import bayesparity as bp
from bayesparity.suite.patches import patched

PAIRS = Path(__file__).parent / "planted_bugs"


def checked(folder):
    (check,) = bp.check_suite(folder / "suite.toml").checks
    return check


def scored(folder, right, bug):
    port, line = folder / "port.py", right[: right.index(bug["old"])].count("\n") + 1
    port.write_text(wrong := right.replace(bug["old"], bug["new"]))
    check = checked(folder)
    lines, edits = (check.location.lines, check.location.edits) if check.location else ((), ())
    port.write_bytes(patched(port, wrong.encode(), edits))
    both = zip(wrong.split("\n"), port.read_text().split("\n"), strict=False)
    changed = [number for number, (before, after) in enumerate(both, 1) if before != after]
    return {
        "fail": check.verdict == "fail",
        "line among those named": line in lines,
        "line named first": lines[:1] == (line,),
        "only other lines named": bool(lines) and line not in lines,
        "patched on its line": changed == [line] and checked(folder).verdict == "pass",
    }


def main(text=""):
    counts, bugs = Counter(), 0
    for pair in sorted(one for one in PAIRS.iterdir() if text in one.name):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(pair, Path(scratch, pair.name)))
            right = (folder / "port.py").read_text()
            print(pair.name, "as written:", checked(folder).verdict, flush=True)
            for bug in json.loads((folder / "bugs.json").read_text()):
                held = scored(folder, right, bug)
                counts.update(held)
                bugs += 1
                print(f"  {bug['name']}:", ", ".join(measure for measure in held if held[measure]), flush=True)
    for measure, count in counts.items():
        print(f"{measure}: {count:d} of {bugs}")


if __name__ == "__main__":
    main(*sys.argv[1:])
