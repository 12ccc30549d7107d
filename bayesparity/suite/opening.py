"""Choosing how each side of a check is run: live, on a cluster, from a recording or from a file of draws."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from bayesparity.core.names import listing
from bayesparity.core.side import Setup, Side, T
from bayesparity.errors import SideError, SuiteError
from bayesparity.languages.r.installation import how_to_install, missing_packages, r_problem
from bayesparity.recording import Recorder, has_recording, load_recording, save_recording
from bayesparity.recording.track import Signature
from bayesparity.suite.spec import Spec
from bayesparity.suite.targets import is_saved, needs_r
from bayesparity.tables.saved import SavedSide
from bayesparity.workers.cluster import ClusterSide, ask
from bayesparity.workers.live import LiveSide

RMode = Literal["auto", "live", "recorded", "record"]


class Lacking(Exception):
    """An R package that the check `requires` is not installed."""


@dataclass(frozen=True)
class CheckRecording:
    """Where one check's recording is kept. A check without a suite file has no folder."""

    folder: Path | None
    name: str
    options: Callable[[], Signature]
    """Called only when a recording is read or written, since it hashes files."""

    @property
    def exists(self) -> bool:
        return self.folder is not None and has_recording(self.folder, self.name)

    def load(self, setups: Mapping[str, Setup]) -> Mapping[str, Side]:
        if self.folder is None:
            raise SuiteError("Recordings are kept beside a suite file, so recorded R needs one.")
        return load_recording(self.folder, self.name, setups, self.options())

    def store(self, sides: Mapping[str, Side]) -> None:
        recorders = {key: side for key, side in sides.items() if isinstance(side, Recorder)}
        if recorders and self.folder is not None:
            save_recording(self.folder, self.name, recorders, self.options())


def open_sides(spec: Spec, mode: RMode, recording: CheckRecording, lanes: int, cluster: Any) -> dict[str, Side]:
    in_r = {key: setup for key, setup in spec.setups.items() if needs_r(setup.target)}
    obstacle = _obstacle(spec, next(iter(in_r.values())), cluster) if in_r and mode != "recorded" else None
    may_replay = mode == "auto" and recording.folder is not None
    recorded: Mapping[str, Side] = {}
    if in_r and (mode == "recorded" or (obstacle and may_replay and recording.exists)):
        recorded = recording.load(in_r)
    elif isinstance(obstacle, SideError) and may_replay:
        raise SideError(
            f"{obstacle} Or run `bayesparity record` where R is installed: there is no recording of this check."
        )
    elif obstacle:
        raise obstacle

    def opened(key: str, setup: Setup) -> Side:
        if is_saved(setup.target):
            return SavedSide(setup)
        side = LiveSide(setup, lanes) if cluster is None else ClusterSide(setup, cluster)
        return Recorder(side) if mode == "record" and key in in_r else side

    return {key: recorded.get(key) or opened(key, setup) for key, setup in spec.setups.items()}


def _obstacle(spec: Spec, setup: Setup, cluster: Any) -> SideError | Lacking | None:
    """Why R cannot run this check."""

    def where_r_runs(question: Callable[[], T]) -> T:
        return question() if cluster is None else ask(cluster, question, setup)

    if problem := where_r_runs(r_problem):
        return SideError(problem)
    folder = setup.target.folder if cluster is None else None
    if (wanted := spec.common.requires) and (missing := where_r_runs(lambda: missing_packages(wanted, folder))):
        return Lacking(f"It needs the R package {listing(missing)}. {how_to_install(missing[0])}")
    return None
