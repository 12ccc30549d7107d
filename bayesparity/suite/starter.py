"""A starting suite for two files, from what their text shows. Neither file is run."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bayesparity.core.files import write_atomically
from bayesparity.core.hashing import relative_name
from bayesparity.core.names import listing, match_names
from bayesparity.errors import InputError, SuiteError
from bayesparity.languages.outline import Function, Outline
from bayesparity.languages.python.arguments import SUPPLIED, python_name
from bayesparity.languages.python.outline import outline as python_outline
from bayesparity.languages.r.outline import outline as r_outline
from bayesparity.suite.file import FORMAT
from bayesparity.tables import read_data

_MARK = "FILL IN"
_RUN_LENGTH = re.compile(r"(?i)(n|num)[._]?(iter(ation)?|draw|sim|step|rep|sample)s?|iter(ation)?s?|n?mcmc")
_PERHAPS_RUN_LENGTH = ("S", "M", "B", "R")
_LONGEST_RUN, _USUAL_RUN = 100_000, 5_000
_LARGEST_DATA_FILE = 20_000_000


@dataclass
class Starter:
    names: list[str] = field(default_factory=list)
    """Of the checks."""
    gaps: list[str] = field(default_factory=list)
    """What the user must fill in."""
    lines: list[str] = field(default_factory=list)


def write_starter(reference: Path, port: Path, out: Path) -> Starter:
    if out.exists() or out.is_symlink():
        raise InputError(f"{out} exists, and is left as it is. Name another file with --out.")
    for path, suffixes, place in (
        (reference, (".R", ".Rmd", ".qmd", ".ipynb"), "first file must hold R"),
        (port, (".py", ".ipynb", ".qmd"), "second file must hold Python"),
    ):
        if not path.is_file():
            raise SuiteError(f"There is no file {path}.")
        if path.suffix.lower() not in map(str.lower, suffixes):
            raise SuiteError(f"The {place} code ({', '.join(suffixes)}), but is {path}.")
    starter = _Writer(reference, port, out.parent).write(r_outline(reference), python_outline(port))
    write_atomically(out, "\n".join(starter.lines) + "\n")
    return starter


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_]+", name) else _toml(name)


def _pairs(first: Sequence[str], second: Sequence[str]) -> dict[str, str]:
    return {first[i]: second[j] for i, j in match_names(first, second, {}).items()}


def _pair_functions(r: Outline, python: Outline) -> Iterator[tuple[Function, Function]]:
    """By name, and then where two of the rest are alone in sharing most of their parameters."""
    by_name = match_names([f.name for f in r.functions], [f.name for f in python.functions], {})
    yield from ((r.functions[i], python.functions[j]) for i, j in by_name.items())
    alike = [
        (one, other)
        for i, one in enumerate(r.functions)
        for j, other in enumerate(python.functions)
        if i not in by_name and j not in by_name.values() and _share_parameters(one, other)
    ]
    for one, other in alike:
        if sum(one is a or other is b for a, b in alike) == 1:
            yield one, other


def _share_parameters(one: Function, other: Function) -> bool:
    theirs = [name for name in other.parameters if name not in SUPPLIED]
    shared = len(_pairs(one.parameters, theirs))
    # One shared `x` says nothing, unless the results have a name in common too.
    enough = shared > 1 or (shared == 1 and bool(_pairs(one.outputs, other.outputs)))
    return enough and 2 * shared > max(len(one.parameters), len(theirs))


class _Writer:
    def __init__(self, reference: Path, port: Path, folder: Path) -> None:
        self._folder, self._files = folder, (reference, port)
        self._r, self._python = (relative_name(path, folder) for path in self._files)
        self._starter = Starter()
        self._columns: dict[Path, list[str]] | None = None

    def write(self, r: Outline, python: Outline) -> Starter:
        self._add(f"format = {FORMAT}", f"title = {_toml(f'{self._files[1].name} against {self._files[0].name}')}")
        functions = list(_pair_functions(r, python))
        variables = _pairs(r.variables, python.variables)
        complete = [pair for pair in functions if not self._lacks_values(*pair)]
        # Scripts that share their results are checked through them, so helpers that lack values need not hold that up.
        as_scripts = not complete and bool(variables or not functions)
        for pair in complete if as_scripts else functions:
            self._function_check(*pair)
        # A right log density says nothing about the sampler that a top-level loop builds around it.
        if as_scripts or (python.collects and not set(python.results).isdisjoint(variables.values())):
            self._script_check(r, python, variables)
        for side, outline, position in (("R", r, 0), ("Python", python, 1)):
            checked = [] if as_scripts else [pair[position] for pair in functions]
            if spare := [f.name for f in outline.functions if f not in checked and not f.name.startswith(("_", "."))]:
                self._add("", f"# {side} functions without a check of their own: {listing(spare, 20)}.")
        return self._starter

    def _add(self, *lines: str) -> None:
        self._starter.lines += lines

    def _begin(self, name: str, r: str, python: str) -> None:
        name = f"{name} script" if name in self._starter.names else name
        self._starter.names.append(name)
        self._add("", "[[check]]", f"name = {_toml(name)}", f"r = {_toml(r)}", f"python = {_toml(python)}")

    def _gap(self, what: str, *lines: str) -> None:
        self._starter.gaps.append(f"{self._starter.names[-1]}: {what}")
        self._add(f"# {_MARK}: {what}", *(f"# {line}" for line in lines))

    def _arguments(self, r: Function, python: Function) -> Iterator[tuple[str | None, str | None]]:
        """The arguments that a side needs, by each side's name."""
        paired = _pairs(r.parameters, python.parameters)
        for name in r.parameters:
            if name in r.required or (paired.get(name) in python.required and paired[name] not in SUPPLIED):
                yield name, paired.get(name)
        yield from ((None, name) for name in python.required if name not in (*paired.values(), *SUPPLIED))

    def _value(self, names: tuple[str | None, str | None], python: Function) -> Any:
        if names[1] and names[1] in python.examples:
            return python.examples[names[1]]
        if self._columns is None:
            self._columns = dict(self._read_columns())
        found = [(path, name) for path, columns in self._columns.items() for name in columns if name in names]
        if len(found) == 1:
            return {"file": relative_name(found[0][0], self._folder), "column": found[0][1]}
        name = names[0] or names[1] or ""
        return 1 if name == "seed" else _USUAL_RUN if _RUN_LENGTH.fullmatch(name) else None

    def _read_columns(self) -> Iterator[tuple[Path, list[str]]]:
        for path in sorted({path.resolve() for file in self._files for path in file.parent.glob("*.csv")}):
            try:
                if path.stat().st_size <= _LARGEST_DATA_FILE:
                    yield path, list(read_data(path).columns)
            except (InputError, OSError):
                continue

    def _lacks_values(self, r: Function, python: Function) -> bool:
        return any(self._value(names, python) is None for names in self._arguments(r, python))

    def _function_check(self, r: Function, python: Function) -> None:
        self._begin(r.name, f"{self._r}:{r.name}", f"{self._python}:{python.name}")
        missing = []
        for names in self._arguments(r, python):
            if (value := self._value(names, python)) is None:
                missing += _argument_keys(*names)
            else:
                self._argument(names, value)
        if missing:
            hint = 'A value is a number, a list or { file = "data.csv", column = "x" }.'
            self._gap(f"a value for {listing(missing, 20)}", hint, *(f"{key} =" for key in missing))
        paired = _pairs(r.outputs, python.outputs)
        only_r = [name for name in r.outputs if name not in paired]
        only_python = [name for name in python.outputs if name not in paired.values()]
        if r.outputs and python.outputs and (only_r or only_python):
            guesses = dict(zip(only_r, only_python, strict=False))
            rest = [*only_r[len(guesses) :], *only_python[len(guesses) :]]
            lines = [f"{key} = {_toml(value)}" for key, value in (("rename", guesses), ("ignore", rest)) if value]
            self._gap(f"what to do with {listing([*only_r, *only_python], 20)}, which only one side returns", *lines)

    def _argument(self, names: tuple[str | None, str | None], value: Any) -> None:
        if _is_long_run(names[0] or names[1] or "", value):
            self._add(f"# The code asks for {value:,.0f}. Each side is run many times, so fewer will do.")
            value = _USUAL_RUN
        self._add(*(f"{key} = {_toml(value)}" for key in _argument_keys(*names)))

    def _script_check(self, r: Outline, python: Outline, variables: dict[str, str]) -> None:
        self._begin(self._files[0].stem, self._r, self._python)
        results = {name: other for name, other in variables.items() if other in python.results}
        if not results and python.prints and not python.collects:
            self._add("# No result has the same name in both, so the printed numbers are compared.")
            self._add('outputs = ["stdout"]')
        elif not results and python.results:
            self._gap(
                "which variables hold the results. No name for them is shared, so choose from these",
                f"r_outputs = {_toml([name for name in r.variables if name not in variables])}",
                f"python_outputs = {_toml(python.results)}",
                'rename = { "name in R" = "name in Python" }',
            )
        elif not (results := results or variables):
            self._gap('the variables to compare, or "stdout" for what the scripts print', 'outputs = ["stdout"]')
        elif list(results) == list(results.values()):
            self._add(f"outputs = {_toml(list(results))}")
        else:
            self._add(f"r_outputs = {_toml(list(results))}", f"python_outputs = {_toml(list(results.values()))}")
        inputs = _pairs(r.inputs, python.inputs)
        long_runs = [names for names in inputs.items() if _is_long_run(names[0], python.constants.get(names[1]))]
        for names in long_runs:
            self._argument(names, python.constants[names[1]])
        if others := [name for name in inputs if name not in dict(long_runs)]:
            self._add(f"# Each script keeps its own {listing(others, 20)}. A value in `args` would replace both.")


def _argument_keys(r: str | None, python: str | None) -> list[str]:
    if r and python and python_name(r) == python:
        return [f"args.{_key(r)}"]
    return [f"{side}_args.{_key(name)}" for side, name in (("r", r), ("python", python)) if name]


def _is_long_run(name: str, value: Any) -> bool:
    counts = name in _PERHAPS_RUN_LENGTH or _RUN_LENGTH.fullmatch(name)
    return bool(counts) and isinstance(value, int | float) and value > _LONGEST_RUN
