"""A side whose calls are spread over a Dask cluster. Its workers need the same files at the same paths."""

import contextlib
import dataclasses
import itertools
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bayesparity.errors import SideError
from bayesparity.sides.base import Answer, Call, Description, Setup, Side, T
from bayesparity.sides.live import LiveSide, merged

_LARGEST_BATCH = 64
_POLL_SECONDS = 2
# Once its scheduler is lost, a client has None in its place.
_LOST = (OSError, AttributeError)

# A client that is killed cannot release its sides. One that was only slow has its side loaded again.
_IDLE_SECONDS = 600

# On a cluster's worker: the sides that it has loaded, by token and thread, each with the timer that will release it.
_loaded: dict[tuple[str, int], tuple[LiveSide, threading.Timer]] = {}
_lock = threading.Lock()


def _answer(token: str, setup: Setup, calls: Sequence[Call]) -> tuple[list[Answer], Description]:
    key = token, threading.get_ident()
    idle = threading.Timer(_IDLE_SECONDS, lambda: _release(lambda other: other == key and _loaded[key][1] is idle))
    idle.daemon = True
    with _lock:
        side, earlier = _loaded.get(key) or (LiveSide(setup), idle)
        if earlier is not idle:
            earlier.cancel()
        _loaded[key] = side, idle
    try:
        with _on_cancellation(lambda: _release(key.__eq__)):
            return list(side.run(calls)) if calls else [], side.describe()
    finally:
        idle.start()


@contextlib.contextmanager
def _on_cancellation(action: Callable[[], None]) -> Iterator[None]:
    """Dask marks the task of a client that has gone, but lets it run on and hold its thread."""
    from distributed import get_worker

    worker, finished = get_worker(), threading.Event()
    task = worker.state.tasks[worker.get_current_task()]

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            if task.state == "cancelled":
                return action()
        return None

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _release(is_chosen: Callable[[tuple[str, int]], bool]) -> None:
    with _lock:
        chosen = [_loaded.pop(key) for key in list(filter(is_chosen, _loaded))]
    for side, idle in chosen:
        idle.cancel()
        side.close()


def _release_side(token: str) -> None:
    _release(lambda key: key[0] == token)


def _release_client(client: str) -> None:
    _release(lambda key: key[0].startswith(f"{client}/"))


def release_all(client: Any) -> None:
    """End every side that this client has loaded on the cluster."""
    _on_every_worker(client, _release_client, client.id)


def _on_every_worker(client: Any, release: Callable[[str], None], token: str) -> None:
    # Where the scheduler is lost, the workers' timers see to it.
    with contextlib.suppress(*_LOST):
        client.run(release, token, on_error="ignore")


class ClusterSide(Side):
    def __init__(self, setup: Setup, client: Any) -> None:
        self.setup = setup
        self._client, self._token = client, f"{client.id}/{uuid.uuid4().hex}"
        self._description: Description | None = None
        self._variants: list[ClusterSide] = []

    def run(self, calls: Sequence[Call]) -> Iterator[Answer]:
        slots = max(1, _threads(self._client)) if len(calls) > 1 else 1
        size = max(1, min(_LARGEST_BATCH, len(calls) // slots))
        batches = (calls[start : start + size] for start in range(0, len(calls), size))
        # Only a few batches are ahead at a time, so that finished draws do not pile up on the cluster.
        ahead = [self._submit(batch) for batch in itertools.islice(batches, 2 * slots)]
        while ahead:
            answers = self._gather(ahead.pop(0))
            ahead += [self._submit(batch) for batch in itertools.islice(batches, 1)]
            self.seconds += sum(answer.seconds for answer in answers)
            yield from answers

    def describe(self) -> Description:
        if self._description is None:
            self._gather(self._submit([]))
        assert self._description is not None
        return merged(self._description, [one.describe() for one in self._variants if one._description])

    def variant(self, **changes: Any) -> Side:
        self._variants.append(ClusterSide(dataclasses.replace(self.setup, **changes), self._client))
        return self._variants[-1]

    def close(self) -> None:
        while self._variants:
            variant = self._variants.pop()
            variant.close()
            self.seconds += variant.seconds
        _on_every_worker(self._client, _release_side, self._token)

    def _submit(self, calls: Sequence[Call]) -> Any:
        # A closure, so that Dask does not look inside the arguments for tasks of its own.
        token, setup = self._token, self.setup
        return _submit(self._client, lambda: _answer(token, setup, calls))

    def _gather(self, future: Any) -> list[Answer]:
        answers, description = _outcome(self._client, future, self.setup)
        self._description = merged(self._description or description, [description])
        return list(answers)


def ask(client: Any, question: Callable[[], T], setup: Setup) -> T:
    """Put a question about this side to one of the cluster's workers."""
    answer: T = _outcome(client, _submit(client, question), setup)
    return answer


def _submit(client: Any, work: Callable[[], object]) -> Any:
    if client.status != "running":
        raise SideError("The connection to the cluster's scheduler was lost.")
    return client.submit(work, pure=False, key=f"side-{uuid.uuid4().hex}")


def _threads(client: Any) -> int:
    with contextlib.suppress(*_LOST):
        return sum(client.nthreads().values())
    return 0


def _outcome(client: Any, future: Any, setup: Setup) -> Any:
    """Dask itself would wait for ever for a worker to come back."""
    from distributed import CancelledError, KilledWorker

    staffed = time.monotonic()
    try:
        while time.monotonic() - staffed <= setup.timeout:
            with contextlib.suppress(TimeoutError):
                return future.result(timeout=_POLL_SECONDS)
            if _threads(client):
                staffed = time.monotonic()
    except (CancelledError, KilledWorker, OSError) as error:
        raise SideError(f"The cluster lost the work of {setup.label}: {error}") from error
    raise SideError(f"The cluster has had no worker for {setup.timeout:g} s, so {setup.label} cannot run.")
