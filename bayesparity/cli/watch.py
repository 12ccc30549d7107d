"""`check --watch`: checking again after each edit, with R's answers kept in hand."""

import contextlib
import functools
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from bayesparity.cli.running import INTERRUPTED, replacing_reports
from bayesparity.errors import BayesParityError
from bayesparity.report import terminal
from bayesparity.results import EXIT_CODES
from bayesparity.suite.edits import Checked
from bayesparity.suite.file import Entry, Suite
from bayesparity.workers.sharing import end_idle_workers, sharing

_POLL_SECONDS = 0.05
_SHARE_OF_THE_TIME = 0.1


def watched(
    read: Callable[[], Suite],
    run: Callable[[Suite, Checked], int],
    files: Sequence[Path],
    select: str | None,
    out: Path,
) -> int:
    """Until it is interrupted. Returns the exit code of the last run.

    Args:
        read: Makes the suite.
        run: Runs those of its checks that are not standing, and returns the exit code.
        files: Those that the command names.
        select: The text of `-k`.
        out: The report's folder.
    """
    checked, code = Checked(), EXIT_CODES["error"]
    home = files[0].absolute().parent
    with sharing(), contextlib.suppress(KeyboardInterrupt):
        while code != INTERRUPTED:
            named = [str(path.absolute()) for path in files]
            project, given = checked.hashes.of_project(home), checked.hashes.of(home, named)
            try:
                with replacing_reports(out):
                    suite = read()
                    entries = suite.select(select)
                included = checked.hashes.of(home, suite.files if suite.path else ())
                given |= {name: project.get(name, digest) for name, digest in included.items()}
                code = run(suite, checked)
                stands = functools.partial(_stands, checked, suite, entries, home, given)
            except BayesParityError as error:
                terminal.write((f"Error: {error}", "bold magenta"))
                code, stands = EXIT_CODES["error"], functools.partial(_is_as_it_was, checked, home, project, given)
            end_idle_workers()
            if code != INTERRUPTED:
                terminal.write(("Watching for changes. Press Ctrl-C to stop.", "dim"))
                _wait_while(stands)
                terminal.write()
    return code


def _stands(checked: Checked, suite: Suite, entries: Sequence[Entry], home: Path, given: dict[str, str]) -> bool:
    return checked.hashes.of(home, given) == given and all(checked.standing(suite, entry) for entry in entries)


def _is_as_it_was(checked: Checked, home: Path, project: dict[str, str], given: dict[str, str]) -> bool:
    return checked.hashes.of_project(home) == project and checked.hashes.of(home, given) == given


def _wait_while(stands: Callable[[], bool]) -> None:
    while True:
        started = time.perf_counter()
        is_standing = stands()
        # After a change, the pause lets an editor finish saving.
        time.sleep(max(_POLL_SECONDS, is_standing * (time.perf_counter() - started) / _SHARE_OF_THE_TIME))
        if not is_standing:
            return
