"""R's answers kept in hand, so that a later check which asks the same of the same side need not run R.

Calls can share state, so an answer serves only after the very calls that first led to it.
"""

import contextlib
import hashlib
import pickle
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from bayesparity.core.side import RAN_COMMANDS, Answer, Call, Description, Setup
from bayesparity.errors import BayesParityError
from bayesparity.workers.process import Worker, pickled
from bayesparity.workers.watching import is_unchanged

_MOST_BYTES = 300 * 2**20
_MOST_IDLE_WORKERS = 4


@dataclass(eq=False)
class _History:
    """All that one process has been asked, in order."""

    side: bytes
    worker: Worker
    loaded: Description
    latest: Description | None
    """None where there have been calls since."""
    calls: list[bytes] = field(default_factory=list)
    answers: list[bytes] = field(default_factory=list)
    size: int = 0


_idle: list[_History] = []
_lock = threading.Lock()
_depth = 0


@contextlib.contextmanager
def sharing(lasting: bool = False) -> Iterator[None]:
    """Answers are kept until the outermost of these blocks ends or, if it is `lasting`, for the next one."""
    global _depth
    _depth += 1
    try:
        yield
    finally:
        _depth -= 1
        if not (_depth or lasting):
            end_idle_workers()
            _idle.clear()


def end_idle_workers() -> None:
    """Each has its own copy of the user's files, which may be about to change."""
    for history in list(_idle):
        history.worker.close()


def worker_for(setup: Setup) -> "Worker | SharedWorker":
    return SharedWorker(setup) if _depth and setup.target.language == "r" and not setup.writable else Worker(setup)


class SharedWorker:
    """Stands in for a Worker, and starts one only for what is not in hand."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._side = setup, _digest(setup, setup)
        self._asked: list[tuple[Call, int]] = []
        self._digests: list[bytes] = []
        self._served = 0
        self._history = self._taken()
        self._starting = None if self._history else Worker(setup)
        self.alive = True

    def description(self) -> Description:
        with self._closing_on_error():
            history = self._history = self._history or self._started()
            return self._described(history) if self._served else history.loaded

    def send(self, batch: list[tuple[Call, int]] | None) -> None:
        if not batch:
            return
        with self._closing_on_error():
            self._asked += batch
            self._digests += [_digest(one, self._setup) for one in batch]
            if self._history and not self._serves(self._history):
                self._put_back()
            history = self._history = self._history or self._taken() or self._started()
            if missing := self._asked[len(history.calls) :]:
                history.calls, history.latest = list(self._digests), None
                history.worker.send(missing)

    def receive(self) -> Answer:
        history = self._history
        assert history is not None
        answer: Answer | None = None
        with self._closing_on_error():
            while len(history.answers) <= self._served:
                answer = history.worker.receive()
                history.answers.append(pickle.dumps(answer) if history.size <= _MOST_BYTES else b"")
                history.size += len(history.answers[-1])
        self._served += 1
        return answer or pickle.loads(history.answers[self._served - 1])

    def close(self) -> None:
        self.alive = False
        if self._starting:
            self._starting.close()
        self._put_back()

    def _started(self) -> _History:
        worker = self._starting = self._starting or Worker(self._setup)
        loaded = worker.description()
        self._starting = None
        return _History(self._side, worker, loaded, loaded)

    def _serves(self, history: _History) -> bool:
        is_enough = history.worker.alive or len(history.calls) >= len(self._digests)
        return is_enough and all(a == b for a, b in zip(history.calls, self._digests, strict=False))

    def _taken(self) -> _History | None:
        """The longest history that begins as this side's does, if its files are as they were."""
        with _lock:
            fitting = [one for one in _idle if one.side == self._side and self._serves(one)]
            for history in sorted(fitting, key=lambda one: -len(one.calls)):
                _idle.remove(history)
                if history.latest and is_unchanged(self._setup.target.folder, history.latest.source.hashes):
                    return history
                history.worker.close()
        return None

    def _described(self, history: _History) -> Description:
        if history.latest is None:
            history.worker.send(None)
            history.latest = history.worker.description()
        return history.latest

    def _put_back(self) -> None:
        history, self._history = self._history, None
        if history is None:
            return
        is_whole = len(history.answers) == len(history.calls) and history.size <= _MOST_BYTES
        with contextlib.suppress(BayesParityError):
            is_known = is_whole and (history.latest or history.worker.alive)
            if is_known and RAN_COMMANDS not in self._described(history).notes:
                return _keep(history)
        history.worker.close()

    @contextlib.contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            if self._history:
                self._history.worker.close()
            self.close()
            raise


def _keep(history: _History) -> None:
    with _lock:
        _idle.append(history)
        while sum(one.size for one in _idle) > _MOST_BYTES:
            _idle.pop(0).worker.close()
        for old in [one for one in _idle if one.worker.alive][:-_MOST_IDLE_WORKERS]:
            old.worker.close()


def _digest(message: object, setup: Setup) -> bytes:
    return hashlib.blake2b(pickled(message, setup.label), digest_size=16).digest()
