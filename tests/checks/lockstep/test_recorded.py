"""A recording made beside one port holds every tape that another could need."""

import pytest

from bayesparity.checks import lockstep
from bayesparity.core.check import Context, Sides
from bayesparity.recording import Recorder, load_recording, save_recording

R = "cbind(rbinom(40, 1, 0.3) + rnorm(40), rgamma(40, 2))"
PORT = "x = np.c_[{} + rng.normal(size=40), rng.gamma(2, size=40)]\nx[:{}, 1] = 0\nreturn x"


@pytest.mark.parametrize(
    ("how", "port", "verdict"),
    [
        (lockstep.check, PORT.format("(rng.random(40) < 0.3)", 0), "pass"),
        (lambda *given: lockstep.departures(*given).judgement, PORT.format("rng.binomial(1, 0.3, 40)", 1), "fail"),
    ],
    ids=["fresh tapes", "second run"],
)
def test_another_port_gets_its_verdict_from_the_recording(written, opened, tmp_path, how, port, verdict):
    r, first = written(R, "return rng.normal(size=(40, 2))")
    with opened(r, first) as sides:
        recorder = Recorder(sides.reference)
        how(Sides(recorder, sides.port), lockstep.Options(), Context())
        save_recording(tmp_path / "recording", "check", {"r": recorder})
    with opened(r, written(R, port)[1]) as sides:
        recorded = load_recording(tmp_path / "recording", "check", {"r": sides.reference.setup})["r"]
        assert how(Sides(recorded, sides.port), lockstep.Options(), Context()).verdict == verdict


def test_the_tapes_for_an_unused_site_are_recorded(written, opened, tmp_path):
    with opened(*written("rgamma(1, 2)\nrnorm(9000)", "return rng.normal(size=9000)")) as sides:
        recorder = Recorder(sides.reference)
        lockstep.check(Sides(recorder, sides.port), lockstep.Options(), Context())
        save_recording(tmp_path / "recording", "check", {"r": recorder})
        recorded = load_recording(tmp_path / "recording", "check", {"r": sides.reference.setup})["r"]
        result = lockstep.check(Sides(recorded, sides.port), lockstep.Options(), Context())
    assert (result.verdict, result.counts["tapes"]) == ("pass", 10)
