"""An R file as its top-level statements, read by R's parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bayesparity.errors import SideError
from bayesparity.languages.documents import read_code
from bayesparity.languages.r.embed import helpers, rinterface
from bayesparity.languages.r.scratch import Scratch

# Packages name their functions for changing the session in these ways: registerDoParallel, rstan_options, theme_set.
_SETTER = re.compile(r"(set|register|load|use|init|enable|import)([._A-Z].*)?|from|.*[._](options|set|seed)")
_ALL_VARIABLES = re.compile(r"list\s*=\s*ls\(\s*(all[.\w]*\s*=\s*\w+)?\s*\)")
_PLOT_BUILDER = re.compile(r"\b(ggplot|qplot|ggpairs|ggs_\w+|mcmc_[a-z_]+|ppc_\w+|xyplot|plot_ly)\(")
_TABLE_PRINTER = re.compile(r"\b(kable|kbl|xtable|pander|stargazer|display)\(")
_INSTALLER = re.compile(r"(pkg_)?install([._].*)?")


@dataclass(frozen=True)
class Facts:
    """What some code does, as far as its text shows. See facts.R."""

    reads: frozenset[str] = frozenset()
    changes: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    """The variables and strings that name the files that it writes."""
    marks: frozenset[str] = frozenset()

    def __or__(self, other: "Facts") -> "Facts":
        return Facts(
            self.reads | other.reads, self.changes | other.changes, self.files | other.files, self.marks | other.marks
        )


@dataclass(eq=False)
class Statement:
    handle: Any
    """The statement as program.R holds it."""
    path: Path
    line: int
    text: str
    assigns: tuple[str, ...]
    """The names in `a <- b <- value`."""
    calls: str
    """The function that the whole statement is a call to, or ""."""
    is_definition: bool
    sources: str | None
    enters: str
    """The function that it calls with no arguments, as in `main()` or `if (!interactive()) main()`, or ""."""

    @cached_property
    def facts(self) -> tuple[Facts, Facts]:
        """What it does itself, and what the functions written in it do when called."""
        now, later = (Facts(*map(frozenset, part)) for part in helpers["facts_of"](self.handle))
        return now, later

    @property
    def looks_like_a_setting(self) -> bool:
        return self.calls != "set.seed" and bool(_SETTER.fullmatch(self.calls))

    @property
    def clears_all(self) -> bool:
        return self.calls in ("rm", "remove") and bool(_ALL_VARIABLES.search(self.text))

    @property
    def builds_a_plot(self) -> bool:
        return bool(_PLOT_BUILDER.search(self.text))

    @property
    def prints_a_table(self) -> bool:
        return bool(_TABLE_PRINTER.search(self.text))

    @property
    def installs(self) -> bool:
        return bool(_INSTALLER.fullmatch(self.calls)) and "::" in self.text.partition("(")[0]


def parse(code: str, path: Path, shown: str) -> list[Statement]:
    handles = helpers["parse_statements"](code.replace("\0", " "), str(path))
    if isinstance(handles, rinterface.StrSexpVector):
        raise SideError(f"R cannot parse {handles[0].splitlines()[0].replace(str(path), shown)}.")
    return _summarised(handles, path)


def _summarised(handles: Any, path: Path) -> list[Statement]:
    statements = []
    for handle, summary in zip(handles, helpers["summarise_statements"](handles), strict=True):
        (line,), text, assigns, (calls,), (value,), sources, (enters,) = map(tuple, summary)
        defines = bool(assigns) and value == "function"
        source = sources[0] if sources else None
        statements.append(Statement(handle, path, int(line), "\n".join(text), assigns, calls, defines, source, enters))
    return statements


def with_main_inlined(statements: list[Statement]) -> list[Statement]:
    """With a lone call such as `main()` replaced by the function's body, where that means the same."""
    for at, statement in reversed(list(enumerate(statements))):
        mains = [other for other in statements if statement.enters in other.assigns]
        if len(mains) != 1 or not mains[0].is_definition:
            continue
        body = _summarised(helpers["body_statements"](mains[0].handle), mains[0].path)
        own = {name for inner in body for name in inner.facts[0].changes}
        others = [other for other in statements if other not in (statement, *mains)]
        used = {name for other in others for facts in other.facts for name in facts.reads | facts.changes}
        if body and used.isdisjoint({*own, statement.enters}):
            return [*statements[:at], *body, *statements[at + 1 :]]
    return statements


def read_program(path: Path, scratch: Scratch) -> list[Statement]:
    """With the statements of each plainly sourced file in place of its `source()`: it may be as busy as this one."""
    moved = False

    def read(path: Path, within: tuple[Path, ...]) -> Iterator[Statement]:
        nonlocal moved
        statements = parse(read_code(path, "r"), path, path.name)
        scratch.reads.read(path)
        for statement in statements:
            moved = moved or ("setwd" in statement.text and not statement.is_definition)
            neighbour = scratch.find(statement.sources) if statement.sources and not moved else None
            # A file that asks for `ofile` wants to know that source() is reading it.
            if neighbour and neighbour.is_file() and neighbour not in within and b"ofile" not in neighbour.read_bytes():
                yield from read(neighbour, (*within, neighbour))
            else:
                yield statement

    return list(read(path, (path,)))
