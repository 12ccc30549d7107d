"""Interrupting a top-level statement that overruns its budget."""

import contextlib
import ctypes
import threading
import time
from collections.abc import Callable

from bayesparity.languages.r.embed import library
from bayesparity.workers.watchdog import BUDGET_SECONDS, Watchdog

# As for Ctrl-C. R's own time limit is an error, which the code's try() would swallow.
_pending = ctypes.c_int.in_dll(library, "R_interrupts_pending")
# Sys.sleep() looks for an interrupt this often.
ctypes.c_int.in_dll(library, "R_wait_usec").value = 100_000


class Clock:
    def __init__(self, watchdog: Watchdog, shown: Callable[[str], str]) -> None:
        self._watchdog, self._shown = watchdog, shown
        self._running = contextlib.ExitStack()
        self._key, self._left, self._since, self._overran = "", 0.0, 0.0, False

    def start_clock(self, key: str) -> None:
        self._key, self._left, self._overran = key, BUDGET_SECONDS, False
        self.resume_clock()

    def resume_clock(self) -> None:
        self._since = time.monotonic()
        self._running.enter_context(self._watchdog.timing(self._key))
        timer = threading.Timer(self._left, self._interrupt)
        self._running.callback(timer.join)
        self._running.callback(timer.cancel)
        timer.start()

    def pause_clock(self) -> None:
        self._running.close()
        self._left -= time.monotonic() - self._since
        _pending.value = 0

    def stop_clock(self) -> list[str]:
        """The statement's key if it was interrupted."""
        self.pause_clock()
        return [self._key] if self._overran else []

    def wait_for(self, path: str, line: str, reason: str = "the code may depend on what it changes") -> None:
        """Until `stop_clock`."""
        self._running.enter_context(self._watchdog.waiting_for(f"{self._shown(path)}:{line}", reason))

    def _interrupt(self) -> None:
        self._overran = True
        _pending.value = 1
