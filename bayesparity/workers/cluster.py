"""A side whose calls are spread over a Dask cluster. Its workers need the same files at the same paths."""

import contextlib
import dataclasses
import itertools
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bayesparity.core.side import Answer, Call, Description, Setup, Side, T
from bayesparity.errors import BayesParityError, SideError
from bayesparity.workers import cluster_worker
from bayesparity.workers.history import Remembering
from bayesparity.workers.live import merged

_LARGEST_BATCH = 64
_POLL_SECONDS = 2


def release_all(client: Any) -> None:
    """End every side that this client has loaded on the cluster."""
    _on_every_worker(client, cluster_worker.release_client, client.id)


def _on_every_worker(client: Any, release: Callable[[str], None], token: str) -> None:
    # Where the scheduler is lost, the workers' timers see to it.
    with contextlib.suppress(SideError), _cluster_trouble():
        client.run(release, token, on_error="ignore")


class ClusterSide(Remembering):
    def __init__(self, setup: Setup, client: Any) -> None:
        super().__init__()
        self.setup = setup
        self._client, self._token = client, f"{client.id}/{uuid.uuid4().hex}"
        self._description: Description | None = None

    def run(self, calls: Sequence[Call]) -> Iterator[Answer]:
        self._remember(calls)
        slots = max(1, thread_count(self._client)) if len(calls) > 1 else 1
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
        self._variants.append(variant := ClusterSide(dataclasses.replace(self.setup, **changes), self._client))
        return variant

    def close(self) -> None:
        while self._variants:
            variant = self._variants.pop()
            variant.close()
            self.seconds += variant.seconds
        _on_every_worker(self._client, cluster_worker.release_side, self._token)

    def _submit(self, calls: Sequence[Call]) -> Any:
        # A closure, so that Dask does not look inside the arguments for tasks of its own.
        token, setup = self._token, self.setup
        return _submit(self._client, lambda: cluster_worker.answer(token, setup, calls))

    def _gather(self, future: Any) -> list[Answer]:
        answers, description = _outcome(self._client, future, self.setup)
        self._description = merged(self._description or description, [description])
        return list(answers)


def ask(client: Any, question: Callable[[], T], setup: Setup) -> T:
    """Put a question about this side to one of the cluster's workers."""
    answer: T = _outcome(client, _submit(client, question), setup)
    return answer


@contextlib.contextmanager
def _cluster_trouble() -> Iterator[None]:
    """A lost scheduler shows as many kinds of exception, depending on how far the client has got with closing."""
    try:
        yield
    except BayesParityError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise SideError(f"The Dask cluster could not do the work, as when its scheduler is lost ({cause}).") from error


@_cluster_trouble()
def _submit(client: Any, work: Callable[[], object]) -> Any:
    return client.submit(work, pure=False, key=f"side-{uuid.uuid4().hex}")


@_cluster_trouble()
def thread_count(client: Any) -> int:
    return sum(client.nthreads().values())


@_cluster_trouble()
def _outcome(client: Any, future: Any, setup: Setup) -> Any:
    """Dask itself would wait for ever for a worker to come back."""
    staffed, done = time.monotonic(), threading.Event()
    # A timeout on `result` can cancel a transfer that is under way, which Dask then reports as another error.
    future.add_done_callback(lambda _: done.set())
    while time.monotonic() - staffed <= setup.timeout:
        if done.wait(_POLL_SECONDS):
            return future.result()
        if thread_count(client):
            staffed = time.monotonic()
    raise SideError(f"The cluster has had no worker for {setup.timeout:g} s, so {setup.label} cannot run.")
