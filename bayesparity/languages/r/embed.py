"""Importing this module starts R in this process and loads our R code into `helpers`. Only a host imports it."""

import ctypes
import os
import platform
from pathlib import Path
from typing import Any

from bayesparity.errors import SideError
from bayesparity.languages.r import backports

try:
    import rpy2.situation

    # rpy2 would start Rscript twice to learn what `r_launcher` has already put in the environment.
    rpy2.situation.r_ld_library_path_from_subprocess = lambda _: ""
    from rpy2.rinterface_lib import openrlib

    library = ctypes.CDLL(rpy2.situation.get_rlib_path(os.environ["R_HOME"], platform.system()))
    backports.provide(openrlib, library)
    from rpy2 import rinterface
    from rpy2.rinterface_lib import embedded

    rinterface._setrenvvars = lambda _: None
    embedded.set_initoptions(("R", "--no-echo", "--no-save", "--no-restore", "--no-init-file"))
    # The host serves every suite, so each worker reads the user's start-up files for itself.
    os.putenv("R_ENVIRON_USER", os.devnull)
    # A stack limit of 0 keeps R's own, so that endless recursion is an error and not a crash.
    rinterface.initr(interactive=False, _want_setcallbacks=False, _c_stack_limit=0)
    os.unsetenv("R_ENVIRON_USER")
except Exception as error:
    raise SideError(
        f"rpy2 cannot start the R on PATH ({error}). Run `pip install --force-reinstall --no-cache-dir rpy2`."
    ) from error

__all__ = ["RError", "base", "helpers", "library", "rinterface"]

RError: type[Exception] = embedded.RRuntimeError
base: Any = rinterface.baseenv
# Its parent is base, so that nothing a user defines or attaches can change what our code calls.
helpers: Any = base["new.env"](parent=base)
# Compiling our code would cost every worker more than it saves. The compiler is on while the user's code runs.
rinterface.evalr("compiler::enableJIT(0)")
for _file in sorted(Path(__file__).parent.glob("*.R")):
    base["sys.source"](str(_file), helpers)
