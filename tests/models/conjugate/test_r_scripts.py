import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[3] / "r_reference"
SCRIPTS = sorted(
    path for start in ("beta", "gamma", "normal", "dirichlet", "conjugate") for path in FOLDER.glob(f"{start}_*.R")
)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.name)
def test_each_script_runs_alone(script):
    done = subprocess.run(["Rscript", "--vanilla", script], capture_output=True, text=True, check=True)
    assert any(character.isdigit() for character in done.stdout)
    assert not done.stderr
