"""A live side whose answers are remembered."""

import contextlib
import dataclasses
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bayesparity.core.side import Answer, Asked, Call, Description, Side, T
from bayesparity.errors import BayesParityError, RecordingError
from bayesparity.recording.codec import pack, unpack
from bayesparity.recording.schema import Failure, Schema
from bayesparity.recording.track import Track, call_key, signature_of
from bayesparity.results import Note


def untimed(notes: Sequence[Note]) -> tuple[Note, ...]:
    """Without those on skipped statements, which can depend on the speed of the machine."""
    return tuple(note for note in notes if note.kind != "skipped")


def _in_order(description: Description) -> Description:
    """Notes and files arrive in whatever order the workers finish."""
    source = description.source
    hashes, versions = dict(sorted(source.hashes.items())), dict(sorted(source.versions.items()))
    notes = sorted(description.notes, key=lambda note: (note.file, note.line or 0, pack(note).tree))
    return dataclasses.replace(
        description, source=dataclasses.replace(source, hashes=hashes, versions=versions), notes=tuple(notes)
    )


class _Session:
    """What a side shares with its variants."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._bystanders: list[set[threading.Thread]] = []

    def track(self, side: Side) -> Track:
        new = Track(signature_of(side.setup), side.label, side.setup.seed)
        for track in self.tracks:
            if (track.signature, track.label, track.seed) == (new.signature, new.label, new.seed):
                return track
        self.tracks.append(new)
        return new

    @contextlib.contextmanager
    def keeping(self) -> Iterator[None]:
        """Calls from this thread and from those that it starts are inside. Threads already running are not."""
        bystanders = set(threading.enumerate()) - {threading.current_thread()}
        self._bystanders.append(bystanders)
        try:
            yield
        finally:
            self._bystanders.remove(bystanders)

    @property
    def inside_keep(self) -> bool:
        return any(threading.current_thread() not in bystanders for bystanders in list(self._bystanders))


class Recorder(Side):
    def __init__(self, live_side: Side, _session: _Session | None = None) -> None:
        self.setup = live_side.setup
        self._side = live_side
        self._session = _session or _Session()
        self._track = self._session.track(live_side)
        self._closed = False

    def run(self, calls: Sequence[Call]) -> Iterator[Answer]:
        return self._answers(calls, remember=not self._session.inside_keep)

    def _answers(self, calls: Sequence[Call], *, remember: bool) -> Iterator[Answer]:
        answers = None
        for call in calls:
            runs = self._track.answers.setdefault(call_key(call), {}) if remember else None
            try:
                answers = answers or self._side.run(calls)
                answer = next(answers)
            except BayesParityError as error:
                if runs is not None:
                    runs.setdefault(call.run, pack(Failure.of(error)))
                raise
            self.seconds = self._side.seconds
            if runs is not None and call.run not in runs:
                runs[call.run] = pack(dataclasses.replace(answer, notes=untimed(answer.notes)))
            yield answer

    def keep(self, key: str, schema: Schema, compute: Callable[[], T]) -> T:
        """Return `compute()`, and store it in place of the calls made inside it."""
        if self._session.inside_keep:
            return compute()
        kept = self._track.kept
        if key not in kept:
            try:
                with self._session.keeping():
                    result = compute()
            except BayesParityError as error:
                kept[key] = pack(Failure.of(error))
                raise
            kept[key] = pack(result, schema)
        # The check goes on with just what a replay will give it.
        stored: T = unpack(kept[key], schema)
        if isinstance(stored, Failure):
            raise stored.error()
        return stored

    def describe(self) -> Description:
        try:
            description = self._side.describe()
        except BayesParityError as error:
            self._track.description = self._track.description or pack(Failure.of(error))
            raise
        if not self._closed:
            self._track.description = pack(_in_order(description))
        return description

    def asked(self) -> Iterator[Asked]:
        return self._side.asked()

    def variant(self, **changes: Any) -> Side:
        return Recorder(self._side.variant(**changes), self._session)

    def close(self) -> None:
        """Describes the side first: only then is it known which files the calls have read."""
        track = self._track
        was_used = any(one.answers or one.kept or one.description for one in self._session.tracks)
        interrupted = isinstance(sys.exception(), KeyboardInterrupt)
        try:
            if was_used and track is self._session.tracks[0] and not self._closed and not interrupted:
                with contextlib.suppress(BayesParityError):
                    self.describe()
        finally:
            self._closed = True
            self._side.close()
            self.seconds = self._side.seconds

    def tracks(self) -> list[Track]:
        """This side's, then those of the variants that were asked anything."""
        if not self._closed:
            self.describe()
        own = self._track.description and unpack(self._track.description)
        if not isinstance(own, Description):
            reason = own.message if isinstance(own, Failure) else "it was never run."
            raise RecordingError(f"{self.label} was not recorded: {reason}")
        variants = [one for one in self._session.tracks[1:] if one.answers or one.kept or one.description]
        return [self._track, *sorted(variants, key=lambda one: repr((one.signature, one.label, one.seed)))]
