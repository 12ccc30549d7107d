"""Starting, talking to and ending worker processes."""

import atexit
import contextlib
import importlib
import io
import linecache
import marshal
import os
import signal
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from bayesparity.core.side import Answer, Call, Description, Language, Setup, T
from bayesparity.errors import BayesParityError, SideError, SuiteError
from bayesparity.workers.host import TOO_LATE
from bayesparity.workers.r_launcher import r_environment
from bayesparity.workers.watchdog import Deadline

# Sides run side by side, and a thread count that depended on the machine would change the rounding.
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def _code_from(marshalled: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    if lines:
        linecache.cache[code.co_filename] = (0, None, lines, code.co_filename)
    return code


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: object) -> Any:
        # cloudpickle sends plain modules by name, but not those with a class of their own, such as mpmath.
        if isinstance(obj, ModuleType) and type(obj) is not ModuleType:
            return importlib.import_module, (obj.__name__,)
        # It also blanks the file name of code. A notebook's cell has no file, so its lines go along.
        if isinstance(obj, CodeType):
            in_memory = obj.co_filename in linecache.cache and not Path(obj.co_filename).exists()
            return _code_from, (marshal.dumps(obj), linecache.getlines(obj.co_filename) if in_memory else [])
        return super().reducer_override(obj)

    @classmethod
    def dumps(cls, message: object) -> bytes:
        cls(buffer := io.BytesIO()).dump(message)
        return buffer.getvalue()


class Host:
    """The owner's end of a host process (see `host`)."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.environment = r_environment() if language == "r" else {}
        self.preload: set[str] = set()
        self._lock = threading.Lock()
        self._ready = False
        self._socket, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "bayesparity.workers.host", language, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=_ONE_THREAD | os.environ | self.environment,
                start_new_session=True,
            )
        self._control = Connection(os.dup(self._socket.fileno()))

    def fork(self) -> tuple[int, Connection]:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            # With room for a run's draws, the worker starts its next call without waiting for us to read them.
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**20)
            return self._ask(("fork", sorted(self.preload)), theirs), Connection(ours.detach())

    def end(self, pid: int) -> None:
        self._ask(("end", pid))

    def examine(self, pid: int) -> tuple[int, str]:
        code, last_words = self._ask(("examine", pid))
        return code, last_words

    def wait(self) -> None:
        """Until it has started, or raise SideError."""
        self._ask(None)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()
        self.process.wait()

    def _ask(self, request: tuple[str, Any] | None, attachment: socket.socket | None = None) -> Any:
        with self._lock:
            try:
                if not self._ready and (problem := self._control.recv()):
                    raise SideError(problem)
                self._ready = True
                if request is None:
                    return None
                self._control.send(request)
                if attachment:
                    socket.send_fds(self._socket, [b"."], [attachment.fileno()])
                return self._control.recv()
            except BaseException as error:
                # After a half-finished exchange the replies would be out of step.
                self.close()
                if isinstance(error, EOFError | OSError):
                    name = "R" if self.language == "r" else "Python"
                    raise SideError(f"The process that runs {name} stopped. Run `bayesparity doctor`.") from error
                raise


_hosts: dict[tuple[Language, bool], Host] = {}
_hosts_lock = threading.Lock()


def host_for(language: Language, bare: bool = False) -> Host:
    """The running host, started without waiting for it if there is none. A bare one is never told to preload."""
    with _hosts_lock:
        if (key := (language, bare)) not in _hosts or _hosts[key].process.poll() is not None:
            _hosts[key] = Host(language)
        return _hosts[key]


def warm_up(languages: Iterable[Language]) -> None:
    """Start hosts ahead of need. One that cannot start says so when it is needed."""
    for language in languages:
        with contextlib.suppress(SideError):
            host_for(language)


@atexit.register
def close_hosts() -> None:
    while _hosts:
        _hosts.popitem()[1].close()


os.register_at_fork(after_in_child=_hosts.clear)


class Worker:
    """One process with one side loaded. Its first message is the side's description."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.host = self._usual_host = host_for(setup.target.language)
        environment = [os.path.abspath(entry) for entry in sys.path], dict(os.environ) | self.host.environment  # noqa: PTH100
        self._opening = self._pickled(environment), self._pickled(setup)
        self._killed: frozenset[str] = frozenset()
        self._unanswered: deque[tuple[Call, int]] = deque()
        self._described = False
        self._ending = threading.Lock()
        self._start()

    def _start(self) -> None:
        self._pid, self._connection = self.host.fork()
        self.alive = True
        for data in (*self._opening, self._pickled(self._killed)):
            self._send_bytes(data)

    def _start_again(self) -> None:
        """Up to where the last process was."""
        was_described, self._described = self._described, False
        self._start()
        if was_described:
            self.description()
            self._send_bytes(self._pickled(list(self._unanswered)))

    def send(self, batch: list[tuple[Call, int]] | None) -> None:
        """Calls with their seeds, or None for the description."""
        data = self._pickled(batch)
        self._unanswered.extend(batch or ())
        self._send_bytes(data)

    def _pickled(self, message: object) -> bytes:
        try:
            return _Pickler.dumps(message)
        except Exception as error:
            raise SuiteError(
                f"{self._setup.label}'s function or arguments cannot be sent to a worker process ({error}). "
                'Put the function in a file and give it as "file.py:function".'
            ) from error

    def _send_bytes(self, data: bytes) -> None:
        # A worker that has died explains itself at the next `receive`.
        with contextlib.suppress(OSError):
            self._connection.send_bytes(data)

    def receive(self) -> Any:
        message = Deadline()
        while isinstance(message, Deadline):
            message = self._next(message)
        if isinstance(message, BayesParityError):
            self.close()
            raise message
        if isinstance(message, Answer):
            self._unanswered.popleft()
        else:
            self._described = True
        return message

    def _next(self, deadline: Deadline) -> Any:
        label, timeout = self._setup.label, self._setup.timeout
        try:
            if self._connection.poll(deadline.seconds or timeout):
                return self._connection.recv()
            self.close()
            if deadline.statement is None:
                advice = deadline.advice or "If it needs longer, raise `timeout`."
                raise SideError(f"{label} timed out after {timeout:g} s. {advice}")
            self._killed |= {deadline.statement}
        except (EOFError, OSError):
            code, last_words = self._finish(self.host.examine) or (0, "")
            if code != TOO_LATE or self.host is not self._usual_host:
                how = f"crashed ({signal.strsignal(-code)})" if code < 0 else f"ended its process with status {code}"
                raise SideError(f"{label} {how}." + (f" Its last output: {last_words}" if last_words else "")) from None
            self.host = host_for(self._setup.target.language, bare=True)
        self._start_again()
        return Deadline()

    def description(self) -> Description:
        """Receive it, and have the host import for later workers what this one had to."""
        message: tuple[Description, list[str]] = self.receive()
        description, imported = message
        self._usual_host.preload.update(imported)
        return description

    def close(self) -> None:
        self._finish(self.host.end)

    def _finish(self, ending: Callable[[int], T]) -> T | None:
        with self._ending:
            if self.alive:
                self.alive = False
                with contextlib.suppress(SideError):
                    return ending(self._pid)
            return None
