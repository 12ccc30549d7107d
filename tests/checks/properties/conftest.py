import functools
from pathlib import Path

import pytest

import bayesparity as bp


@pytest.fixture(autouse=True)
def _in_this_folder(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)


def check(kind, **keys):
    return bp.check(kind=kind, **{key: value for key, value in keys.items() if value is not None})


@pytest.fixture
def calibrate():
    return functools.partial(check, "calibration")


@pytest.fixture
def in_pieces():
    return functools.partial(check, "sequential")
