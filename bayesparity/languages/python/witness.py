"""Watching one statement run: which of the user's lines it reached, and whether it overran its budget."""

import contextlib
import signal
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from bayesparity.languages.python.userfiles import UserFiles

_MOST_CALLS_KEPT = 20
_INSISTENCE_SECONDS = 0.05


class Overrun(BaseException):
    pass


class Witness:
    def __init__(self, files: UserFiles) -> None:
        self._files = files
        self.overran = False
        self.lines: Counter[tuple[str, int]] = Counter()
        """How often each was begun."""
        self.variables: dict[CodeType, list[dict[str, Any]]] = defaultdict(list)
        """Each function's, at its first calls and where it was stopped."""
        self.stack: list[tuple[CodeType, int]] = []
        """Where the statement was stopped, from the outside in."""

    @contextlib.contextmanager
    def watching(self, budget: float | None, may_stop: Callable[[], bool]) -> Iterator[None]:
        """Raises Overrun in the code, again and again if that is caught."""

        def on_alarm(_: int, frame: FrameType | None) -> None:
            if frame and watched and may_stop() and not self._files.importing_library():
                if not self.overran:
                    self.overran = True
                    self._note_stack(frame)
                raise Overrun

        earlier, tracer, threads = signal.signal(signal.SIGALRM, on_alarm), sys.gettrace(), set(threading.enumerate())
        watched = True
        signal.setitimer(signal.ITIMER_REAL, budget or 0, _INSISTENCE_SECONDS)
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            watched = False
            sys.settrace(tracer)
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, earlier)
            for thread in set(threading.enumerate()) - threads if self.overran else ():
                # It would go on changing things, so it ends or the watchdog ends this process.
                if not thread.daemon:
                    thread.join()

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        code = frame.f_code
        if not self._files.is_users(code.co_filename):
            return None
        if len(self.variables[code]) < _MOST_CALLS_KEPT and code.co_name != "<module>":
            self.variables[code].append(dict(frame.f_locals))
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            self.lines[frame.f_code.co_filename, frame.f_lineno] += 1
        return self._on_line

    def _note_stack(self, frame: FrameType | None) -> None:
        while frame:
            if self._files.is_users(frame.f_code.co_filename):
                self.stack.insert(0, (frame.f_code, frame.f_lineno or 0))
                if frame.f_code.co_name != "<module>":
                    self.variables[frame.f_code].append(dict(frame.f_locals))
            frame = frame.f_back
