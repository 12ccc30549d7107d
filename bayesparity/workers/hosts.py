"""Starting and ending hosts. It imports little, so that they can start up while this process does."""

import atexit
import contextlib
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bayesparity.errors import SideError
from bayesparity.workers.preloading import imported_by
from bayesparity.workers.r_launcher import r_environment

if TYPE_CHECKING:
    from bayesparity.core.side import Language

# Sides run side by side, and a thread count that depended on the machine would change the rounding.
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Host:
    """The owner's end of a host process (see `host`)."""

    def __init__(self, language: "Language") -> None:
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

    def import_ahead(self, modules: set[str]) -> None:
        with self._lock:
            self._control.send(("import", sorted(modules)))

    def end(self, pid: int) -> None:
        self._ask(("end", pid))

    def examine(self, pid: int) -> tuple[int, str]:
        code, last_words = self._ask(("examine", pid))
        return code, last_words

    def wait(self) -> None:
        """Until it has started, or raise SideError."""
        self._ask(None)

    def hang_up(self) -> None:
        """It then tidies up and ends."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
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


_hosts: dict[tuple["Language", bool], Host] = {}
_hosts_lock = threading.Lock()


def host_for(language: "Language", bare: bool = False) -> Host:
    """The running host, started without waiting for it if there is none. A bare one is never told to preload."""
    with _hosts_lock:
        if (key := (language, bare)) not in _hosts or _hosts[key].process.poll() is not None:
            _hosts[key] = Host(language)
        return _hosts[key]


def warm_up(languages: Iterable["Language"], files: Iterable[Path] = ()) -> None:
    """Start hosts ahead of need, with the libraries of `files`. One that cannot start says so when it is needed."""
    for language in languages:
        with contextlib.suppress(SideError, OSError):
            host = host_for(language)
            if language == "python":
                host.import_ahead({name for path in files for name in imported_by(path)})


@atexit.register
def close_hosts() -> None:
    for host in _hosts.values():
        host.hang_up()
    while _hosts:
        _hosts.popitem()[1].close()


os.register_at_fork(after_in_child=_hosts.clear)
