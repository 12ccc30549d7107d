"""The steps of docs/jags-to-pymc.md."""

import shutil
from pathlib import Path

import bayesparity as bp

ROOT = Path(__file__).parents[3]


def test_the_migration_goes_as_the_page_says(tmp_path, monkeypatch, passes):
    shutil.copytree(ROOT / "examples" / "jags-to-pymc", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    page, port = (ROOT / "docs" / "jags-to-pymc.md").read_text(), Path("growth.py")
    assert Path("growth.bug").read_text() in page and port.read_text().partition("\n\n\n")[2] in page
    keys = {"r": "growth.bug", "python": "growth.py:growth", "data": "chicks.csv"}
    result = bp.check(**keys, locate=30)
    assert result.diagnoses[0].message in page
    (edit,) = result.location.edits
    mended = port.read_text().replace(edit.old, edit.new).replace("tau=tau", "variance**0.5")
    port.write_text(mended.replace('tau = pm.Gamma("tau"', 'variance = pm.InverseGamma("variance"'))
    passes(bp.check(**keys, derive={"variance": "1 / tau"}))
