"""A side whose calls are spread over a Dask cluster. Its workers need the same files at the same paths."""

import contextlib
import dataclasses
import itertools
import threading
import uuid
from collections.abc import Iterator, Sequence
from typing import Any

from bayesparity.errors import SideError
from bayesparity.sides.base import Answer, Call, Description, Setup, Side
from bayesparity.sides.live import LiveSide, merged

_LARGEST_BATCH = 64

# On a cluster's worker: the sides that it has loaded, by token and thread.
_loaded: dict[tuple[str, int], LiveSide] = {}


def _answer(token: str, setup: Setup, calls: Sequence[Call]) -> tuple[list[Answer], Description]:
    side = _loaded.setdefault((token, threading.get_ident()), LiveSide(setup))
    return list(side.run(calls)) if calls else [], side.describe()


def _release(token: str) -> None:
    for key in [key for key in list(_loaded) if key[0] == token]:
        _loaded.pop(key).close()


class ClusterSide(Side):
    def __init__(self, setup: Setup, client: Any) -> None:
        self.setup = setup
        self._client, self._token = client, uuid.uuid4().hex
        self._description: Description | None = None
        self._variants: list[ClusterSide] = []

    def run(self, calls: Sequence[Call]) -> Iterator[Answer]:
        slots = max(1, sum(self._client.nthreads().values())) if len(calls) > 1 else 1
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
        with contextlib.suppress(OSError):
            self._client.run(_release, self._token)

    def _submit(self, calls: Sequence[Call]) -> Any:
        # A closure, so that Dask does not look inside the arguments for tasks of its own.
        token, setup = self._token, self.setup
        return self._client.submit(lambda: _answer(token, setup, calls), pure=False, key=f"side-{uuid.uuid4().hex}")

    def _gather(self, future: Any) -> list[Answer]:
        from distributed import CancelledError, KilledWorker

        try:
            answers, description = future.result()
        except (CancelledError, KilledWorker) as error:
            raise SideError(f"The cluster lost the work of {self.label}: {error}") from error
        self._description = merged(self._description or description, [description])
        return list(answers)
