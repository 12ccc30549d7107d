import dataclasses

import numpy as np
import pytest

from bayesparity.core.hashing import hash_files
from bayesparity.core.side import Answer, Description, Setup, Side, Target
from bayesparity.core.values import Array
from bayesparity.errors import SideError
from bayesparity.results import Note, Source


class Sampler(Side):
    """The least that meets the contract: `n` normal draws a run, and a crash where `n` is negative."""

    def __init__(self, setup):
        self.setup = setup

    def run(self, calls):
        for call in calls:
            if (n := {**self.setup.args, **call.args}["n"]) < 0:
                raise SideError("It crashed.")
            draws = np.random.default_rng(self.setup.seed_of(call.run)).normal(size=n)
            evidence = {one.name: one.name for one in self.setup.instruments}
            self.seconds += 0.25
            yield Answer(Array(draws), drew=True, evidence=evidence, seconds=self.seconds)

    def describe(self):
        folder = self.setup.target.folder
        hashes = hash_files([self.setup.target.path, folder / "data.csv"], folder)
        source = Source(self.label, "model.R:fit", "live", hashes, {"R": "4.2.2", "coda": "0.19"})
        return Description(source, frozenset({"n", "y"}), notes=(Note("skipped", "Skipped `plot(x)`."),))

    def variant(self, **changes):
        return Sampler(dataclasses.replace(self.setup, **changes))

    def close(self):
        pass


@pytest.fixture
def sampler():
    return Sampler


@pytest.fixture
def setup(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "model.R").write_bytes(b"fit <- function(n, y)\n  rnorm(n)\n")
    (folder / "data.csv").write_bytes(b"y\n1\n")
    return Setup("R", Target("r", folder, folder / "model.R", function="fit"), {"n": 5, "y": np.arange(3.0)}, seed=7)
