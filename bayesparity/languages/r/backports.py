"""The entry points of R 4.5's C API that rpy2 calls from 3.6.6 on, for an R that lacks them.

pip cannot see R's version, so no bound on rpy2 suits both an older R and the newest.
"""

import ctypes
from typing import Any


class _Extended:
    """R's library, with more functions. Its variables are read and set afresh each time, since R changes them."""

    def __init__(self, library: Any, functions: dict[str, Any]) -> None:
        vars(self).update(functions, _library=library)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._library, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._library, name, value)


def provide(openrlib: Any, library: ctypes.CDLL) -> None:
    """Call this before the rest of rpy2 is imported. It does nothing where rpy2 and R already suit each other."""
    rlib = openrlib.rlib
    if "R_getVar" not in dir(rlib) or hasattr(library, "R_getVar"):
        return

    def function(name: str, signature: str) -> Any:
        return openrlib.ffi.cast(signature, ctypes.cast(library[name], ctypes.c_void_p).value)

    make_call = function("Rf_lcons", "SEXP(*)(SEXP, SEXP)")
    functions = {
        # rpy2 asks only for a variable that it has found in that very frame.
        "R_getVar": lambda symbol, frame, inherits: rlib.Rf_eval(symbol, frame),
        "R_ParentEnv": function("ENCLOS", "SEXP(*)(SEXP)"),
        "R_ClosureEnv": function("CLOENV", "SEXP(*)(SEXP)"),
        "Rf_allocLang": lambda length: make_call(rlib.R_NilValue, rlib.Rf_allocList(length - 1)),
    }
    openrlib.rlib = _Extended(rlib, functions)
