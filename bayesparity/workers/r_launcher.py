"""Finding the R to embed, and saying what to do where there is none. Nothing here imports rpy2."""

import functools
import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

from bayesparity.errors import SideError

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
