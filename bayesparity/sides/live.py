"""A side whose code runs now, in worker processes."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from bayesparity.errors import SideError
from bayesparity.results import Note
from bayesparity.sides.base import Answer, Call, Description, Setup, Side
from bayesparity.sides.process import Worker

_NOTES_PER_KIND = 20


class LiveSide(Side):
    """Spreads each batch over up to `lanes` workers. A call's seed depends on its run alone, never on its lane."""

    def __init__(self, setup: Setup, lanes: int = 1) -> None:
        self.setup = setup
        self._lanes = lanes
        self._workers: list[Worker] = []
        self._variants: list[LiveSide] = []
        self._loaded: Description | None = None
        self._notes: dict[str, dict[Note, None]] = {}
        self._unread = 0
        self._closed = False

    def run(self, calls: Sequence[Call]) -> Iterator[Answer]:
        workers = self._ready(min(self._lanes, len(calls)))
        seeded = [(call, self.setup.seed_of(call.run)) for call in calls]
        self._unread = len(calls)
        for lane, worker in enumerate(workers):
            worker.send(seeded[lane :: len(workers)])
        for index in range(len(calls)):
            answer: Answer = workers[index % len(workers)].receive()
            self._unread -= 1
            self.seconds += answer.seconds
            for note in answer.notes:
                if len(kept := self._notes.setdefault(note.kind, {})) < _NOTES_PER_KIND or note.kind != "warning":
                    kept[note] = None
            yield answer

    def describe(self) -> Description:
        if self._loaded is None:
            self._ready(1)
        elif self._workers and self._workers[0].alive and not self._unread:
            self._workers[0].send(None)
            self._loaded, imported = self._workers[0].receive()
            self._workers[0].host.preload.update(imported)
        assert self._loaded is not None
        source, used = self._loaded.source, self._loaded.used
        notes = [*self._loaded.notes, *(note for kept in self._notes.values() for note in kept)]
        for variant in self._variants:
            if variant._loaded is not None:
                other = variant.describe()
                notes += other.notes
                used |= other.used
                source = dataclasses.replace(
                    source,
                    hashes={**source.hashes, **other.source.hashes},
                    versions={**source.versions, **other.source.versions},
                )
        return dataclasses.replace(self._loaded, source=source, used=used, notes=tuple(dict.fromkeys(notes)))

    def variant(self, **changes: Any) -> Side:
        self._variants.append(LiveSide(dataclasses.replace(self.setup, **changes), self._lanes))
        return self._variants[-1]

    def close(self) -> None:
        self._closed = True
        for variant in self._variants:
            variant.close()
            self.seconds += variant.seconds
        self._variants = []
        self._end_workers()

    def _end_workers(self) -> None:
        while self._workers:
            self._workers.pop().close()
        self._unread = 0

    def _ready(self, count: int) -> list[Worker]:
        if self._closed:
            raise SideError(f"{self.label} was stopped.")
        # Answers left over from an abandoned batch must never be taken for the next one's.
        if self._unread or not all(worker.alive for worker in self._workers):
            self._end_workers()
        running = len(self._workers)
        for _ in range(count - running):
            self._workers.append(Worker(self.setup))
        for worker in self._workers[running:]:
            self._loaded = worker.receive()
        return self._workers[:count]
