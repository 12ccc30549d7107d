"""On a Dask worker: keeping sides loaded between tasks, and ending them when their client is done or gone."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence

from bayesparity.core.side import Answer, Call, Description, Setup
from bayesparity.workers.live import LiveSide

_POLL_SECONDS = 2
# A client that is killed cannot release its sides. One that was only slow has its side loaded again.
_IDLE_SECONDS = 600

# The loaded sides, by token and thread, each with the timer that will release it.
_loaded: dict[tuple[str, int], tuple[LiveSide, threading.Timer]] = {}
_lock = threading.Lock()


def answer(token: str, setup: Setup, calls: Sequence[Call]) -> tuple[list[Answer], Description]:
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


def release_side(token: str) -> None:
    _release(lambda key: key[0] == token)


def release_client(client: str) -> None:
    _release(lambda key: key[0].startswith(f"{client}/"))
