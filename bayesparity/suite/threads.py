"""Keeping this process's linear algebra to one thread while checks run."""

import contextlib
import threading
from collections.abc import Iterator

from threadpoolctl import threadpool_limits

_lock = threading.Lock()
_running = 0
_limits = contextlib.ExitStack()


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Idle BLAS threads spin on the cores that the sides need, and their number would change the rounding.

    The limit holds for the whole process, so it is lifted when the last of any overlapping checks ends.
    """
    global _running
    with _lock:
        if not _running:
            _limits.enter_context(threadpool_limits(1, user_api="blas"))
        _running += 1
    try:
        yield
    finally:
        with _lock:
            _running -= 1
            if not _running:
                _limits.close()
