"""R's answers, stored beside a suite so that it can run without R."""

from bayesparity.sides.recording.folder import (
    has_recording,
    load_recording,
    prune_recordings,
    recording_folder,
    save_recording,
)
from bayesparity.sides.recording.player import Player
from bayesparity.sides.recording.recorder import Recorder

__all__ = [
    "Player",
    "Recorder",
    "has_recording",
    "load_recording",
    "prune_recordings",
    "recording_folder",
    "save_recording",
]
