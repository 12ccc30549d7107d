"""Finding the R to embed, and saying what to do where there is none. Nothing here imports rpy2."""

import functools
import importlib.util
import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from bayesparity.errors import SideError
from bayesparity.sides.base import Arguments, Call, Instrument, Setup, Side, Target
from bayesparity.sides.values import Array, Record

INSTALL_R = (
    "Install it with `apt install r-base-core r-base-dev`, `brew install r` or `conda install -c conda-forge r-base`, "
    "then run `pip install 'bayesparity[r]'`."
)
# What R's start-up script sets before it runs R itself.
_LAUNCHER_VARIABLES = (
    *("R_HOME", "R_SHARE_DIR", "R_INCLUDE_DIR", "R_DOC_DIR", "R_ARCH"),
    *("LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"),
)


def r_environment() -> dict[str, str]:
    """The environment variables under which a process can embed the R on PATH."""
    launcher = shutil.which("R")
    if launcher is None:
        raise SideError(f"R was not found on PATH. {INSTALL_R}")
    if importlib.util.find_spec("rpy2") is None:
        raise SideError("rpy2, through which R is called, is not installed. Run `pip install 'bayesparity[r]'`.")
    return dict(_environment_of(launcher))


@functools.cache
def _environment_of(launcher: str) -> dict[str, str]:
    try:
        printed = subprocess.run(
            [launcher, "CMD", "env"], capture_output=True, check=True, timeout=60, stdin=subprocess.DEVNULL
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise SideError(f"{launcher} does not run ({error}). {INSTALL_R}") from error
    pairs = (line.partition("=") for line in os.fsdecode(printed).splitlines())
    found = {name: value for name, _, value in pairs if name in _LAUNCHER_VARIABLES}
    home = Path(found.get("R_HOME", ""))
    if not any(home.glob("lib/libR.*")):
        raise SideError(f"{launcher} has no shared library to embed (it needs --enable-R-shlib). {INSTALL_R}")
    if (home.parent.parent / "conda-meta").is_dir():
        # Otherwise NumPy loads the system's C++ library first, and that can be too old for conda's R.
        found["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, (found.get("LD_LIBRARY_PATH"), str(home.parent))))
    # rpy2's compiled mode is tied to the R that was there when it was installed.
    # Messages are in English so that advice can be matched to them, and results read the same everywhere.
    return found | {"RPY2_CFFI_MODE": "ABI", "LANGUAGE": "en"}


def side_for(code: str, args: Arguments | None = None, instrument: Instrument | None = None) -> Side:
    """A side that evaluates a question of our own in R."""
    from bayesparity.sides.live import LiveSide  # which imports this module

    return LiveSide(Setup("R", Target("r", Path.cwd(), code=code), args or {}, timeout=60, instrument=instrument))


def r_problem() -> str | None:
    """Why R cannot be used from here, with the fix, or None where it can. R is started, and stays ready."""
    from bayesparity.sides.process import host_for  # which imports this module

    try:
        host_for("r").wait()
    except SideError as error:
        return str(error)
    return None


def package_versions(names: Iterable[str]) -> dict[str, str]:
    """The version of each of these R packages that is installed. That of "base" is R's own."""
    code = """
        installed <- Filter(function(name) nzchar(system.file(package = name)), as.character(wanted))
        sapply(installed, utils::packageDescription, fields = "Version", simplify = FALSE)
    """
    with side_for(code, {"wanted": list(names)}) as side:
        (found,) = side.values([Call()])
    assert isinstance(found, Record)
    return {n: str(item.data[0]) for n, item in zip(found.names, found.items, strict=True) if isinstance(item, Array)}


def missing_packages(names: Iterable[str]) -> list[str]:
    """Those of these R packages that are not installed."""
    wanted = list(names)
    installed = package_versions(wanted)
    return [name for name in wanted if name not in installed]


def how_to_install(package: str) -> str:
    return (
        f'Run `install.packages("{package}")` in R, or install r-cran-{package.lower()} with apt or '
        f"r-{package.lower()} from conda-forge."
    )
