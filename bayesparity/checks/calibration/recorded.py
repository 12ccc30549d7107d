"""What `calibration` records: a simulator's replicates, and what each batch of them showed about a fit or a step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bayesparity.checks.calibration.cases import Cases, Code
from bayesparity.checks.calibration.pilot import Plan
from bayesparity.core.check import Sides
from bayesparity.core.side import Side, T
from bayesparity.recording.evidence import Evidence, is_direct, is_recording, is_replayed
from bayesparity.recording.schema import Struct


@dataclass(frozen=True)
class _OfCases:
    """Evidence about what some code made of some replicates, which holds for their data alone."""

    evidence: Evidence

    def __call__(self, code: Code, cases: Cases, compute: Callable[[], T], **about: Any) -> T:
        if is_direct(code.side):
            return compute()
        return self.evidence.of(code.side, compute, start=cases.start, count=cases.count, data=cases.digest(), **about)


_READING = ("parameters", "vectorised", "rename", "ignore", "draw_axis", "chain_axis", "burn_in")
_FITTING = (*_READING, "method", "interval_level", "log_likelihood")
_STEPPING = (*_READING, "steps", "simulate_data", "log_likelihood")
_PLAN = Struct("calibration.plan", Plan, "returned effective kept autocorrelated repeats fixed pairs is_sorted")

simulation = _OfCases(Evidence("calibration.simulation"))
new_data = _OfCases(Evidence("calibration.data"))
log_likelihoods = _OfCases(Evidence("calibration.log-likelihoods"))
outputs = _OfCases(Evidence("calibration.outputs", options=_FITTING))
plan = _OfCases(Evidence("calibration.plan", (_PLAN,), _FITTING))
ranks = _OfCases(Evidence("calibration.ranks", options=_FITTING))
misses = _OfCases(Evidence("calibration.misses", options=_FITTING))
intervals = _OfCases(Evidence("calibration.intervals", options=_FITTING))
step_outputs = _OfCases(Evidence("calibration.step-outputs", options=_STEPPING))
moves = _OfCases(Evidence("calibration.moves", options=_STEPPING))
changes = _OfCases(Evidence("calibration.changes", options=_STEPPING))


def with_same_replicates(sides: Sides) -> Sides:
    """A recording answers only the replicates that it was given, so the live code must take its seed."""
    seeds = [side.setup.seed for side in (*sides.given(), *sides.helpers.values()) if is_replayed(side)]

    def reseeded(side: Side) -> Side:
        is_off = seeds and not is_replayed(side) and side.setup.seed != seeds[0]
        return side.variant(seed=seeds[0]) if is_off else side

    helpers = {key: reseeded(side) for key, side in sides.helpers.items()}
    return Sides(sides.reference and reseeded(sides.reference), sides.port and reseeded(sides.port), helpers)


def needs_every_fit(code: Code, sides: Sides) -> bool:
    """Whether a fit or step goes on to the end of the budget after its verdict, which may come later in a replay."""
    return any(map(is_recording, (code.side, *(side for key, side in sides.helpers.items() if key != "simulate"))))


def needs_every_replicate(simulator: Code) -> bool:
    """Whether the simulator goes on to the end of the budget, which another port may need."""
    return is_recording(simulator.side)


def can_fit_ahead(sides: Sides) -> bool:
    """A recording must see each call while the evidence that it goes into is worked out."""
    return all(map(is_direct, (*sides.given(), *sides.helpers.values())))
