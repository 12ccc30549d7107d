import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def rscript():
    """Run R code in a folder and return what it prints."""

    def run(code, folder=ROOT):
        done = subprocess.run(["Rscript", "-"], input=code, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def outside():
    folder = ROOT.parent / "shared" / "outside"
    if not folder.is_dir():
        pytest.skip("the outside reference values are not beside this checkout")
    return folder


@pytest.fixture
def table1():
    return pd.read_csv(ROOT / "bayesparity" / "builtin" / "table1.csv")


@pytest.fixture
def design(table1):
    return np.column_stack([np.ones(len(table1)), table1.x]), table1.y.to_numpy()
