"""Compiling a Stan program with CmdStan's own compiler and flags, once for each content."""

import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bayesparity.errors import SideError

HOW_TO_INSTALL = (
    "Install it, as with `micromamba install -c conda-forge cmdstan` or `cmdstanr::install_cmdstan()`, and set "
    "CMDSTAN to its folder unless that is under ~/.cmdstan."
)
_HERE = Path(__file__).parent
_VARIABLES = ("CXX", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS", "SUNDIALS_TARGETS", "TBB_TARGETS")
_TYPES = (
    "int|real|vector|row_vector|matrix|simplex|unit_vector|ordered|positive_ordered|"
    "(?:cov|corr)_matrix|cholesky_factor_(?:cov|corr)"
)
_BRACKETS = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_OLD_ARRAY = re.compile(rf"\b((?:{_TYPES})\b *(?:<[^;\n]*?>)? *(?:{_BRACKETS})? *\b\w+) *({_BRACKETS})")
_OLD_ARRAY_TYPE = re.compile(r"\b(int|real|vector|row_vector|matrix) *(\[[ ,]*\])")


def find_cmdstan() -> Path | None:
    """In CMDSTAN, where conda puts it, or else the newest that cmdstanr or CmdStanPy has installed."""
    installed = sorted(
        Path.home().glob(".cmdstan/cmdstan-*"), key=lambda one: list(map(int, re.findall(r"\d+", one.name)))
    )
    by_conda = [Path(found).resolve().with_name("cmdstan") for found in [shutil.which("cmdstan_model")] if found]
    named = [Path(os.environ["CMDSTAN"])] if os.environ.get("CMDSTAN") else []
    return next((one for one in (*named, *by_conda, *reversed(installed)) if (one / "bin" / "stanc").is_file()), None)


def version_of(cmdstan: Path) -> str:
    found = re.search(r"^CMDSTAN_VERSION *:?= *(\S+)", (cmdstan / "makefile").read_text(encoding="utf-8"), re.MULTILINE)
    return found[1] if found else "unknown"


def translated(cmdstan: Path, code: str, folder: Path) -> tuple[str, dict[str, Any]]:
    """The program's C++, and what stanc says of its variables. `folder` holds the files that it includes."""
    # rstan and brms before 2.26 write arrays as Stan no longer does.
    modern = _OLD_ARRAY_TYPE.sub(r"array\2 \1", _OLD_ARRAY.sub(r"array\2 \1", code))
    problems = []
    with tempfile.TemporaryDirectory() as work:
        stanc = [str(cmdstan / "bin" / "stanc"), "model.stan", f"--include-paths={folder}"]
        for text in dict.fromkeys((code, modern)):
            Path(work, "model.stan").write_text(text, encoding="utf-8")
            try:
                about = json.loads(_run([*stanc, "--info"], Path(work)))
                _run([*stanc, "--o=model.hpp"], Path(work))
                return Path(work, "model.hpp").read_text(encoding="utf-8"), about
            except SideError as error:
                problems.append(error)
    raise SideError(f"Stan cannot read the model. {problems[-1]}")


def program(cmdstan: Path, generated: str) -> Path:
    """The model with stan.cpp, compiled."""
    # Of a density on the constrained scale, `jacobian +=` is a part, and the Jacobians of declared bounds are not.
    generated = re.sub(r"(read_constrain\w*<[^;(]*?)jacobian__", r"\1(jacobian__ && propto__)", generated)
    generated = re.sub(r'"stancflags = .*"', '""', generated.replace(" const final", " const"))
    generated = re.sub(r"in '[^']*/", "in '", generated)
    source = f"{generated}\n{(_HERE / 'stan.cpp').read_text(encoding='utf-8')}"
    header = (_HERE / "stan.hpp").read_text(encoding="utf-8")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "bayesparity", "stan")
    folder = cache / _digest(str(cmdstan.resolve()), version_of(cmdstan), header)
    built = folder / _digest(source)
    if built.is_file():
        return built
    folder.mkdir(parents=True, exist_ok=True)
    printed = _run(["make", "--no-print-directory", *(f"print-{name}" for name in _VARIABLES)], cmdstan)
    made = {name: shlex.split(text) for name, text in re.findall(r"^(\w+) =(.*)$", printed, re.MULTILINE)}
    # A few thousand evaluations take less time than optimising would.
    compiler = [*made["CXX"], *made["CXXFLAGS"], *made["CPPFLAGS"], "-O0", "-w", "-fPIC", "-fvisibility-inlines-hidden"]
    precompiled = folder / f"{_digest(_run([*made['CXX'], '--version'], cmdstan), *compiler)}.hpp"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (compiled := precompiled.with_suffix(".hpp.gch")).is_file():
            precompiled.write_text(header, encoding="utf-8")
            _run([*compiler, "-x", "c++-header", str(precompiled), "-o", str(folder / "header.part")], cmdstan)
            (folder / "header.part").replace(compiled)
        if not built.is_file():
            (folder / "model.cpp").write_text(source, encoding="utf-8")
            libraries = [*made["LDFLAGS"], *made["SUNDIALS_TARGETS"], *made["TBB_TARGETS"], *made["LDLIBS"]]
            libraries = [str(cmdstan / one) if one in made["TBB_TARGETS"] else one for one in libraries]
            files = [str(folder / "model.cpp"), "-o", str(folder / "model.part")]
            _run([*compiler, "-include", str(precompiled), "-s", *files, *libraries], cmdstan)
            (folder / "model.part").replace(built)
    return built


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]


def _run(command: Sequence[str], folder: Path) -> str:
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except OSError as error:
        raise SideError(f"Compiling a Stan model needs {command[0]}, which cannot be run: {error.strerror}.") from error
    if done.returncode:
        raise SideError(f"{Path(command[0]).name} says: {' '.join(done.stderr.split())[:600]}")
    return done.stdout
