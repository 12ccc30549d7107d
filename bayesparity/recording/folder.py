"""The folder of recordings beside a suite, with one file for each check."""

import contextlib
import dataclasses
import hashlib
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from bayesparity.core.files import write_atomically
from bayesparity.core.side import Description, Setup
from bayesparity.errors import RecordingError
from bayesparity.recording import archive, format1
from bayesparity.recording.codec import MOST_BYTES, Packed, pack, unpack
from bayesparity.recording.player import Playback, Player
from bayesparity.recording.recorder import Recorder, untimed
from bayesparity.recording.schema import MissingField
from bayesparity.recording.track import Signature, Track, differences

_FILE_NAME = re.compile(r"[a-z0-9_-]+-[0-9a-f]{8}\.bprec")
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError)


def recording_folder(suite_path: Path) -> Path:
    return suite_path.with_suffix(".recording")


def recording_path(folder: Path, check_name: str) -> Path:
    """Safe on every file system. The hash parts names that differ only in letter case or punctuation."""
    words = re.sub(r"[^a-z0-9_]+", "-", check_name.lower())[:60].strip("-") or "check"
    return folder / f"{words}-{hashlib.sha256(check_name.encode(errors='replace')).hexdigest()[:8]}.bprec"


def has_recording(folder: Path, check_name: str) -> bool:
    return recording_path(folder, check_name).is_file()


def save_recording(
    folder: Path, check_name: str, recorders: Mapping[str, Recorder], options: Signature | None = None
) -> Path:
    """Store a check's recorders, open or closed, under their roles. Returns the file."""
    sides = {role: recorders[role].tracks() for role in sorted(recorders)}
    path = recording_path(folder, check_name)

    def written(sides: Mapping[str, Sequence[Track]]) -> bytes:
        writer = archive.Writer()
        stored = {role: [_stored(track, writer) for track in tracks] for role, tracks in sides.items()}
        return writer.finish({"check": check_name, "sides": stored, "options": options})

    data = written(sides)
    # Neither the build of zlib nor the speed of the machine must show as a change in git.
    with contextlib.suppress(OSError, RecordingError, MissingField, *_MALFORMED):
        reader = archive.Reader(old := _read(path))
        if reader.version == archive.VERSION:
            earlier = _sides(reader)
            alike = {role: list(map(_with_timed_notes_of, earlier[role], sides[role])) for role in sides}
            is_whole = all(len(alike[role]) == len(sides[role]) for role in sides)
            if archive.checksum(old) == archive.checksum(data) or (
                is_whole and archive.checksum(old) == archive.checksum(written(alike))
            ):
                return path
    write_atomically(path, data)
    return path


def _with_timed_notes_of(old: Track, new: Track) -> Track:
    def timeless(packed: Packed | None) -> str | None:
        if packed and isinstance(description := unpack(packed), Description):
            packed = pack(dataclasses.replace(description, notes=untimed(description.notes)))
        return packed and packed.tree

    is_alike = timeless(old.description) == timeless(new.description)
    return dataclasses.replace(new, description=old.description) if is_alike else new


def how_to_record(folder: Path) -> str:
    """The advice for a recording in this folder that cannot serve."""
    return f"Run `bayesparity record {shlex.quote(str(_from_here(folder).with_suffix('.toml')))}` where R is installed."


def load_recording(
    folder: Path, check_name: str, setups: Mapping[str, Setup], options: Signature | None = None
) -> dict[str, Player]:
    """A player for each role. Raises RecordingError unless the recording is whole and up to date."""
    path = recording_path(folder, check_name)
    fix = how_to_record(folder)

    def refusal(reason: str) -> RecordingError:
        return RecordingError(f'The recording of "{check_name}" cannot be used: {reason}. {fix}')

    try:
        reader = archive.Reader(_read(path))
        sides = _sides(reader)
        earlier = reader.index.get("options")
        changed = differences(earlier, options) if earlier is not None and options is not None else {}
        if reader.index["check"] != check_name:
            raise RecordingError(f'it belongs to "{reader.index["check"]}"')
    except FileNotFoundError:
        raise RecordingError(f'"{check_name}" has no recording in {_from_here(folder)}. {fix}') from None
    except OSError as error:
        raise refusal(f"{_from_here(path)} cannot be read ({error.strerror})") from error
    except RecordingError as error:
        raise refusal(f"{error} ({_from_here(path)})") from error
    except _MALFORMED as error:
        raise refusal(f"it is damaged ({_from_here(path)})") from error
    for role, setup in setups.items():
        if not sides.get(role):
            raise refusal(f"{setup.label} was not recorded")
    players = {}
    for role, setup in setups.items():
        playback = Playback(sides[role], refusal, changed, migrated=reader.version < archive.VERSION)
        for name in format1.unwatched_files(setup.target.folder) if reader.version == 1 else ():
            playback.gaps[f"it cannot tell whether R started with {name} as that is now"] = True
        players[role] = Player.checked(setup, playback)
    return players


def prune_recordings(folder: Path, check_names: Iterable[str]) -> list[Path]:
    """Remove the recordings of all other checks, and return their paths. No other file is touched."""
    current = {recording_path(folder, name) for name in check_names}
    removed = []
    for path in sorted(folder.glob("*.bprec")):
        if path in current or not _FILE_NAME.fullmatch(path.name) or not path.is_file():
            continue
        try:
            with path.open("rb") as file:
                ours = file.read(len(archive.MAGIC)) == archive.MAGIC
            if ours:
                path.unlink()
                removed.append(path)
        except OSError as error:
            raise RecordingError(f"Cannot remove the stale recording {path}: {error.strerror}.") from error
    return removed


def _read(path: Path) -> bytes:
    # zlib adds far less than a hundredth to content that it cannot compress.
    if path.stat().st_size > 1.01 * MOST_BYTES:
        raise RecordingError(archive.TOO_LARGE)
    return path.read_bytes()


def _sides(reader: archive.Reader) -> dict[str, list[Track]]:
    return {role: [_loaded(one, reader) for one in tracks] for role, tracks in reader.index["sides"].items()}


def _from_here(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _stored(track: Track, writer: archive.Writer) -> dict[str, Any]:
    """In an order that does not depend on the order of the calls."""
    return {
        "signature": track.signature,
        "label": track.label,
        "seed": track.seed,
        "description": track.description and writer.add(track.description),
        "answers": {
            key: [[run, *writer.add(runs[run])] for run in sorted(runs)] for key, runs in sorted(track.answers.items())
        },
        "kept": {key: writer.add(track.kept[key]) for key in sorted(track.kept)},
    }


def _loaded(stored: Mapping[str, Any], reader: archive.Reader) -> Track:
    return Track(
        {name: [digest, text] for name, (digest, text) in stored["signature"].items()},
        stored["label"],
        stored["seed"],
        stored["description"] and reader.get(stored["description"]),
        {key: {run: reader.get(reference) for run, *reference in runs} for key, runs in stored["answers"].items()},
        {key: reader.get(reference) for key, reference in stored["kept"].items()},
    )
