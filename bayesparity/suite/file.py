"""Reading a suite file. Each check's own keys are validated when it runs, so that one mistake spoils one check."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from bayesparity.core.hashing import relative_name
from bayesparity.errors import SuiteError
from bayesparity.results import Section
from bayesparity.suite.validation import validated

FORMAT = 1
BUILT_IN = Path(__file__).parent.parent / "builtin" / "suite.toml"
_DETERMINISTIC_KINDS = ("values", "sequential", "lockstep")


@dataclass(frozen=True)
class Entry:
    """One check as it was written."""

    name: str
    keys: Mapping[str, Any]
    folder: Path
    offered: tuple[str, ...] = ()
    """Arguments that are there in case a side wants them, such as the columns of `--data`."""


@dataclass(frozen=True)
class Suite:
    title: str
    entries: tuple[Entry, ...]
    path: Path | None = None
    description: str = ""
    sections: tuple[Section, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    """The text that it was read from, by file."""
    exports: Mapping[str, str] = field(default_factory=dict)
    """In an audit, by the R package's functions: "checked", "not ported", or why one is not comparable."""
    to_fill_in: tuple[str, ...] = ()
    """For a suite that was learnt from two files: lines that the user must complete."""
    conclusion: str = ""

    @property
    def statistical_checks(self) -> int:
        """How many checks share the false-fail rate. `-k` does not change it, so it never changes a verdict."""
        return max(1, sum(entry.keys.get("kind") not in _DETERMINISTIC_KINDS for entry in self.entries))

    def select(self, text: str | None) -> tuple[Entry, ...]:
        """Those whose names contain the text, or with `=NAME` the one of that name."""
        chosen = tuple(entry for entry in self.entries if f"={entry.name}" == text)
        chosen = chosen or tuple(entry for entry in self.entries if (text or "").casefold() in entry.name.casefold())
        if not chosen:
            raise SuiteError(f"No check's name contains {text!r}, so nothing was run.")
        return chosen


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str
    text: str = ""
    compact: bool = False


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int = FORMAT
    title: str = ""
    description: str = ""
    conclusion: str = ""
    include: list[str] = Field(default_factory=list)
    defaults: dict[str, Any] = Field(default_factory=dict)
    section: list[_Section] = Field(default_factory=list)
    exports: dict[str, str] = Field(default_factory=dict)
    check: list[dict[str, Any]] = Field(default_factory=list)


def read_suite(path: Path, text: str | None = None) -> Suite:
    """With `text`, the suite that a file there would hold."""
    texts = {} if text is None else {path: text}
    file = _read(path, texts)
    entries = tuple(_entries(file, path, (path.resolve(),), texts))
    if not entries:
        raise SuiteError(f"{path} has no [[check]], so nothing was run.")
    for name, count in Counter(entry.name for entry in entries).items():
        if count > 1:
            raise SuiteError(f"{path} has {count} checks named {name!r}. Give each its own `name`.")
    sections = tuple(Section(**section.model_dump()) for section in file.section)
    files = {relative_name(one, path.parent): text for one, text in texts.items()}
    title = file.title or path.name
    return Suite(title, entries, path, file.description, sections, files, file.exports, conclusion=file.conclusion)


def _read(path: Path, texts: dict[Path, str]) -> _File:
    try:
        texts[path] = texts.get(path) or path.read_text(encoding="utf-8-sig")
        keys = tomllib.loads(texts[path])
    except OSError as error:
        raise SuiteError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SuiteError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise SuiteError(f"{path} is not valid TOML: {error}.") from error
    if isinstance(keys.get("format"), int) and keys["format"] > FORMAT:
        raise SuiteError(f"{path} has format {keys['format']}, which needs a newer bayesparity.")
    if isinstance(keys.get("check"), dict):
        raise SuiteError(f"{path} has [check]. Each check starts with [[check]], in double brackets.")
    return validated(_File, keys, f"{path}: ")


def _entries(file: _File, path: Path, reading: tuple[Path, ...], texts: dict[Path, str]) -> Iterator[Entry]:
    for number, written in enumerate(file.check, start=1):
        keys = file.defaults | written
        for key, default in file.defaults.items():
            if isinstance(default, dict) and isinstance(written.get(key), dict):
                keys[key] = default | written[key]
        name = keys.pop("name", None) or f"{path.stem} check {number}"
        yield Entry(str(name), keys, path.absolute().parent)
    for included in file.include:
        other = path.parent / included
        if other.resolve() in reading:
            raise SuiteError(f"{path} includes {included}, which includes it in turn.")
        yield from _entries(_read(other, texts), other, (*reading, other.resolve()), texts)
