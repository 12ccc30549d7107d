"""R's answers, stored beside a suite so that it can run without R."""

from bayesparity.recording.folder import (
    has_recording,
    how_to_record,
    load_recording,
    prune_recordings,
    recording_folder,
    save_recording,
)
from bayesparity.recording.player import MissingEvidence, Player
from bayesparity.recording.recorder import Recorder

__all__ = [
    "MissingEvidence",
    "Player",
    "Recorder",
    "has_recording",
    "how_to_record",
    "load_recording",
    "prune_recordings",
    "recording_folder",
    "save_recording",
]
