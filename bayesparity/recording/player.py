"""A side that answers from a recording."""

import contextlib
import contextvars
import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bayesparity.core.side import Answer, Call, Description, Setup, Side
from bayesparity.errors import RecordingError
from bayesparity.recording.codec import Packed, unpack
from bayesparity.recording.schema import Failure, MissingField, Schema
from bayesparity.recording.track import Track, call_key, differences, shown, signature_of, tag_of
from bayesparity.workers.watching import ABSENT, hash_watched

_CONTEXT_CHARACTERS = 50
_only_for_a_pass = contextvars.ContextVar("only_for_a_pass", default=False)


class MissingEvidence(RecordingError):
    """A recording is whole and its inputs are unchanged, but it was made before the check needed this."""


@dataclass
class Playback:
    """What a recorded side shares with its variants."""

    tracks: Sequence[Track]
    refusal: Callable[[str], RecordingError]
    """Makes the error for a reason."""
    changed_options: Mapping[str, str] = field(default_factory=dict)
    """They make a recording stale only if the check then needs answers that it lacks, or that depend on them."""
    migrated: bool = False
    """Whether the file has an older format, so that whatever it lacks is put down to its age."""
    refused: RecordingError | None = None
    gaps: dict[str, bool] = field(default_factory=dict)
    """What it is too old to hold, and whether a fail could rest on that too."""

    def lack(self, label: str, detail: str, *, is_new: bool = False) -> RecordingError:
        """The error for something that is not held. `is_new` says that nothing of its sort is."""
        if changes := ", and ".join(self.changed_options.values()):
            return self.refuse(f"since it was made, {changes}, so it lacks answers of {label}")
        if self.refused or not (is_new or self.migrated):
            return self.refuse(detail)
        self.gaps[detail] = self.gaps.get(detail, False) or not _only_for_a_pass.get()
        return MissingEvidence(detail)

    def refuse(self, reason: str) -> RecordingError:
        error = self.refusal(reason)
        self.refused = self.refused or error
        return error


class Player(Side):
    """Serves the recorded runs whatever the seed. Make one with `load_recording`."""

    def __init__(self, setup: Setup, playback: Playback) -> None:
        self.setup = setup
        self._playback = playback

    @classmethod
    def checked(cls, setup: Setup, playback: Playback) -> "Player":
        """The recorded side itself, provided that its set-up and its files are as they were."""
        own = playback.tracks[0]
        player = cls(dataclasses.replace(setup, seed=own.seed), playback)
        player._track = own
        changes = list(differences(own.signature, signature_of(setup)).values())
        if own.label != setup.label:
            changes.append(f"its label changed from {own.label} to {setup.label}")
        for name, recorded in player.describe().source.hashes.items():
            try:
                if (now := hash_watched(setup.target.folder, name)) != recorded:
                    how = "appeared" if recorded == ABSENT else "went missing" if now == ABSENT else "changed"
                    changes.append(f"{name} {how}")
            except OSError as error:
                changes.append(f"{name} cannot be read ({error.strerror})")
        if changes:
            raise playback.refuse(f"since it was made, {', and '.join(changes)}")
        return player

    @cached_property
    def _track(self) -> Track:
        """Found on first use, since a variant that is never asked anything is not recorded."""
        signature = signature_of(self.setup)
        gaps = [(differences(track.signature, signature), track) for track in self._playback.tracks]
        for changes, track in gaps:
            if not changes and (track.label, track.seed) == (self.label, self.setup.seed):
                return track
        nearest = min((changes for changes, _ in reversed(gaps)), key=len)
        how = ", and ".join(nearest.values()) or "the seed changed"
        is_new = all("the instrument" in changes for changes, _ in gaps)
        raise self._playback.lack(self.label, f"the check now runs {self.label} in another way: {how}", is_new=is_new)

    @property
    def gaps(self) -> Mapping[str, bool]:
        """What the recording has proved too old to hold, and whether a fail could rest on that too."""
        return self._playback.gaps

    def run(self, calls: Sequence[Call]) -> Iterator[Answer]:
        for call in calls:
            runs = self._track.answers.get(call_key(call), {})
            if call.run in runs:
                yield self._served(runs[call.run])
            elif runs:
                held = f"{len(runs):,} {'run' if len(runs) == 1 else 'runs'}"
                raise self._playback.lack(
                    self.label, f"it holds {held} of {self.label}, and the check now needs another"
                )
            else:
                given = ", ".join(f"{name} = {shown(value) or '...'}" for name, value in call.args.items())
                raise self._playback.lack(
                    self.label, f"it holds no answer of {self.label} {f'for {given}' if given else 'to this call'}"
                )

    def holds(self, tag: str) -> bool:
        return any(tag_of(key) == tag for track in self._playback.tracks for key in track.kept)

    def kept(self, key: str, schema: Schema, options: Sequence[str] = ()) -> Any:
        """Stored evidence, provided that the suite keys in `options` are as they were."""
        changed = self._playback.changed_options
        if stale := [how for name, how in changed.items() if name.strip("`").partition(".")[0] in options]:
            raise self._playback.refuse(f"since it was made, {', and '.join(stale)}")
        if key in self._track.kept:
            return self._served(self._track.kept[key], schema)
        if not self.holds(tag := tag_of(key)):
            raise self._playback.lack(self.label, f"it lacks `{tag}` of {self.label}", is_new=True)
        raise self._playback.lack(self.label, _lacking(key, self._track.kept, self.label))

    @contextlib.contextmanager
    def only_for_a_pass(self) -> Iterator[None]:
        """Missing evidence ends the block, and rules out a pass but not a fail."""
        token = _only_for_a_pass.set(True)
        try:
            with contextlib.suppress(MissingEvidence):
                yield
        finally:
            _only_for_a_pass.reset(token)

    def describe(self) -> Description:
        """Raises any earlier refusal again, so that a check which caught it as a SideError cannot pass."""
        if self._playback.refused:
            raise self._playback.refused
        description: Description = self._served(self._track.description or self._playback.tracks[0].description)
        source = dataclasses.replace(description.source, mode="recorded")
        return dataclasses.replace(description, source=source)

    def variant(self, **changes: Any) -> Side:
        return Player(dataclasses.replace(self.setup, **changes), self._playback)

    def close(self) -> None:
        pass

    def _served(self, packed: Packed | None, schema: Schema = ()) -> Any:
        if packed is None:
            raise self._playback.refuse("it is damaged")
        try:
            value = unpack(packed, schema)
        except MissingField as field:
            raise self._playback.lack(self.label, f"it lacks {field}", is_new=True) from field
        except RecordingError as error:
            raise self._playback.refuse(str(error)) from error
        if isinstance(value, Failure):
            raise value.error()
        return value


def _lacking(key: str, held: Iterable[str], label: str) -> str:
    """A key can spell out a whole table, so it is shown around the place where it parts from the nearest one."""
    alike = [(len(os.path.commonprefix([key, other])), other) for other in held]  # noqa: RUF071 (these are not paths)
    shared, nearest = max(alike, default=(0, ""))
    start, end = max(0, shared - _CONTEXT_CHARACTERS), shared + _CONTEXT_CHARACTERS

    def excerpt(text: str) -> str:
        return f'"{"..." * (start > 0)}{text[start:end]}{"..." * (end < len(text))}"'

    lack = f"the check now needs {excerpt(key)} from {label}, which it lacks"
    held = f" (it has {excerpt(nearest)})" if shared else ""
    return f"{lack}{held}, as when an option, the shape of the port's result or a simulator's data has changed"
