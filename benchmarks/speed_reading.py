"""Reading a clean data file, against pandas' own parser with no checks."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from bayesparity.tables import read_data

ROWS, COLUMNS, COPIES = 50_000, 10, 20


def _seconds(work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure() -> list[dict]:
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(ROWS, COLUMNS))).add_prefix("x")
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        for name, style in {"commas": {}, "semicolons and decimal commas": {"sep": ";", "decimal": ","}}.items():
            header, rows = frame.to_csv(index=False, **style).split("\n", 1)
            path.write_text(f"{header}\n{rows * COPIES}", encoding="utf-8")
            ours, peer = partial(read_data, path), partial(pd.read_csv, path, **style)
            pairs = [(_seconds(ours), _seconds(peer)) for _ in range(2)]
            results.append(
                {
                    "work": f"read {ROWS * COPIES:,} rows of {COLUMNS} numbers, with {name}",
                    "peer": "pandas.read_csv",
                    "ours_seconds": min(ours for ours, _ in pairs),
                    "peer_seconds": min(peer for _, peer in pairs),
                    "target": 0.5,
                }
            )
    return results


if __name__ == "__main__":
    for row in measure():
        print(row)
