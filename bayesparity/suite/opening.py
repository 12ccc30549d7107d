"""Choosing how each side of a check is run: live, on a cluster, from a recording or from a file of draws."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from bayesparity.checks.names import listing
from bayesparity.errors import SideError, SuiteError
from bayesparity.sides.base import Setup, Side, T
from bayesparity.sides.cluster import ClusterSide, ask
from bayesparity.sides.live import LiveSide
from bayesparity.sides.r.locate import how_to_install, missing_packages, r_problem
from bayesparity.sides.recording import Recorder, has_recording, load_recording, save_recording
from bayesparity.sides.saved import SavedSide
from bayesparity.suite.spec import Spec
from bayesparity.suite.targets import is_saved, needs_r

RMode = Literal["auto", "live", "recorded", "record"]


class Lacking(Exception):
    """An R package that the check `requires` is not installed."""


def open_sides(
    name: str, spec: Spec, mode: RMode, recordings: Path | None, lanes: int, cluster: Any
) -> dict[str, Side]:
    in_r = {key: setup for key, setup in spec.setups.items() if needs_r(setup.target)}

    def where_r_runs(question: Callable[[], T]) -> T:
        return question() if cluster is None else ask(cluster, question, next(iter(in_r.values())))

    problem = where_r_runs(r_problem) if in_r and mode != "recorded" else None
    can_replay = recordings is not None and has_recording(recordings, name)
    recorded: Mapping[str, Side] = {}
    if in_r and (mode == "recorded" or (mode == "auto" and problem and can_replay)):
        if recordings is None:
            raise SuiteError("Recordings are kept beside a suite file, so recorded R needs one.")
        recorded = load_recording(recordings, name, in_r)
    elif problem:
        unrecorded = f" Nor has {recordings} a recording of this check: run `bayesparity record` where R is installed."
        raise SideError(problem + (unrecorded if mode == "auto" and recordings and recordings.exists() else ""))
    elif in_r and (wanted := spec.common.requires) and (missing := where_r_runs(lambda: missing_packages(wanted))):
        reason = f"It needs the R package {listing(missing)}. {how_to_install(missing[0])}"
        raise Lacking(reason)

    def opened(key: str, setup: Setup) -> Side:
        if is_saved(setup.target):
            return SavedSide(setup)
        side = LiveSide(setup, lanes) if cluster is None else ClusterSide(setup, cluster)
        return Recorder(side) if mode == "record" and key in in_r else side

    return {key: recorded.get(key) or opened(key, setup) for key, setup in spec.setups.items()}


def store_recording(recordings: Path | None, name: str, sides: Mapping[str, Side]) -> None:
    recorders = {key: side for key, side in sides.items() if isinstance(side, Recorder)}
    if recorders and recordings is not None:
        save_recording(recordings, name, recorders)
