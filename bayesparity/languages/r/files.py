"""The answers to what files.R asks: where a path leads in the scratch folder, and what the code has learned by it."""

import contextlib
import os
import re
import shlex
import tempfile
from pathlib import Path
from typing import cast

from bayesparity.core.side import Target
from bayesparity.workers.scratch import Scratch, Use

_QUESTIONS = ("exists", "folder")
_WILD = re.compile(r"[*?[]")
_WORD = re.compile(r"""(>+\s*)?(?:'([^']*)'|"([^"]*)"|([^\s'"<>|;&=()]+))""")
_REDIRECTED = re.compile(r""">\s*(?:'([^']*)'|"([^"]*)"|([^\s'"<>|;&()]+))""")
_DIVERTS_ERRORS = re.compile(r"2>|&>")
_DISCARDED = re.compile(r">+\s*/dev/null\b")


class Files:
    def __init__(self, scratch: Scratch, target: Target) -> None:
        self._scratch, self._reads = scratch, scratch.reads
        self._suite, self._home = target.folder.resolve(), scratch.own(scratch.home)
        self._removed: set[Path] = set()
        """What this run has removed, so that the user's own files there cannot matter to it."""
        self._error_logs: list[str] = []
        """The files that may get the errors of the command under way, with "" for its output."""

    def reset(self) -> None:
        self._removed.clear()
        self._scratch.reset()

    def own(self, name: str) -> str:
        """The user's own file, which for a name that the script's folder lacks may be in the suite's."""
        own = self._scratch.own(name)
        return str(next((path for path in self._candidates(own) if path.exists()), own))

    def absolute(self, name: str) -> str:
        return str(Path(name).absolute())

    def route(self, name: str, use: str) -> str:
        found = self._scratch.route(name, "look" if use in _QUESTIONS else cast(Use, use))
        if use == "remove":
            self._removed.add(self._scratch.own(name))
        elif use in (*_QUESTIONS, "read", "update", "either") and self._scratch.is_users(name):
            with contextlib.suppress(OSError):
                self._note_answer(self._scratch.own(name), Path(found), use)
        return found

    def _candidates(self, own: Path) -> list[Path]:
        return [own, self._suite / own.relative_to(self._home)] if own.is_relative_to(self._home) else [own]

    def _is_removed(self, own: Path) -> bool:
        return not self._removed.isdisjoint((own, *own.parents))

    def _note_answer(self, own: Path, found: Path, use: str) -> None:
        candidates = self._candidates(own)
        theirs = next((path for path in candidates if path.exists()), None)
        if found.exists() != bool(theirs) or self._is_removed(own):
            return  # The code has made or removed it.
        for path in candidates[: candidates.index(theirs)] if theirs else candidates:
            # A connection with no mode may yet be written to, and a folder is often asked about only to make it.
            self._reads.missed(path, tentative=use in ("either", "folder"))
        if theirs and use in _QUESTIONS and self._reads.is_near(theirs):
            if theirs.is_dir():
                self._reads.found_folder(theirs)
            else:
                self._reads.read(theirs, tentative=True)

    def listing(self, name: str, tail: str, regex: str) -> list[str]:
        """The folder as named and as routed, the rest of a glob, and the names that it only borrows from the suite's.

        With no `tail`, the name is a glob itself.
        """
        wild = _WILD.search(name)
        cut = len(name) if tail else name.rfind("/", 0, wild.start() if wild else None) + 1
        folder, rest = name[:cut], name[cut:]
        found = self._scratch.route(folder or ".", "list")
        found = folder if found == (folder or ".") else found + "/" * (not tail)
        own = self._scratch.own(folder)
        borrowed = []
        with contextlib.suppress(OSError):
            if not self._is_removed(own):
                self._reads.listed(Path(self.own(folder)), tail or rest, regex)
            if own == self._home != self._suite:
                links = (path for path in self._scratch.home.iterdir() if path.is_symlink())
                borrowed = [path.name for path in links if not os.path.lexists(own / path.name)]
        return [folder, found, rest, *borrowed]

    def command(self, text: str) -> str:
        """Any word of a command may be a file, a folder or a glob that it reads."""
        for written, *spellings in _WORD.findall(text):
            own = Path(self.own(word := "".join(spellings)))
            with contextlib.suppress(OSError):
                if written or not word or not self._scratch.is_users(word):
                    continue
                if _WILD.search(word):
                    self.listing(word, "", "")
                elif own.is_dir():
                    self._reads.listed(own, "**/*", "")
                else:
                    self._reads.read(own, tentative=True)
        text = self._scratch.command(text)
        if _DIVERTS_ERRORS.search(text):
            text = _DISCARDED.sub(lambda _: f">>{shlex.quote(str(_discarded()))}", text)
            self._error_logs += ["", *map("".join, _REDIRECTED.findall(text))]
        return text

    def errors_go_to(self, name: str) -> None:
        self._error_logs.append(name)

    def command_ended(self, output: str) -> None:
        """Look for a denial among the errors that the code has kept from the worker's log."""
        for name in self._error_logs:
            with contextlib.suppress(OSError):
                text = Path(name).read_text(errors="replace") if Path(name).is_file() else "" if name else output
                self._scratch.heard(text)
        self._error_logs.clear()
        _discarded().unlink(missing_ok=True)

    def start_up_file(self, name: str, chosen: str | None) -> str | None:
        """The .Renviron or .Rprofile that R would read if started in the suite's folder, unless another is `chosen`."""
        paths = [self._suite / Path(chosen).expanduser()] if chosen else [self._suite / name, Path.home() / name]
        for path in paths:
            if path.is_file():
                self._reads.read(path)
                return str(path)
            if path.parent == self._suite:
                self._reads.missed(path)
        return None


def _discarded() -> Path:
    return Path(tempfile.gettempdir(), f"discarded-{os.getpid()}")
