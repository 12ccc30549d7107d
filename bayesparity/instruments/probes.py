"""Instruments that show how much of an answer is owed to rounding, to a solver's tolerance or to printing."""

import ctypes
import sys
import traceback
from pathlib import Path
from types import FrameType
from typing import Any

_SOLVING = ("scipy.optimize.", "scipy.integrate.")
DISTRIBUTIONS = "scipy.stats"
_OF_A_DISTRIBUTION = frozenset(("pdf", "pmf", "cdf", "sf", "ppf", "isf", "logpdf", "logpmf", "logcdf", "logsf"))
_EXACT = ("trapezoid", "simpson")
_NEAREST = 0
_DIRECTED = (0x400, 0x800, 0x400000, 0x800000)
"""The two directed modes of x86, then those of ARM."""


class DirectedRounding:
    """Rounds every floating-point operation one way. The inputs stay as they are."""

    def __init__(self, upward: bool) -> None:
        self.upward, self.name = upward, "rounding up" if upward else "rounding down"

    def install(self, runtime: Any) -> None:
        # What an R file computes as it loads is rounded too. Python's libraries must be imported as usual.
        if runtime.setup.target.language == "r":
            self.start(runtime, None)

    def start(self, runtime: Any, payload: Any) -> None:
        set_mode, one, speck = ctypes.CDLL(None).fesetround, 1.0, 1e-30
        for mode in _DIRECTED:
            if set_mode(mode) == 0 and (one + speck > one if self.upward else one - speck < one):
                return
        set_mode(_NEAREST)

    def stop(self, runtime: Any) -> None:
        ctypes.CDLL(None).fesetround(_NEAREST)


class PythonSolvers:
    """Its evidence names the functions of SciPy's `optimize` and `integrate` that were called, by whatever code.

    It holds DISTRIBUTIONS if a density, CDF or quantile of SciPy's was.
    """

    name = "python solvers"

    def install(self, runtime: Any) -> None:
        self._seen: set[str] = set()

    def start(self, runtime: Any, payload: Any) -> None:
        self._seen = set()
        sys.setprofile(self._watch)

    def _watch(self, frame: FrameType, event: str, _: Any) -> None:
        module = str(frame.f_globals.get("__name__")) if event == "call" else ""
        if module.startswith("scipy.stats.") and frame.f_code.co_name in _OF_A_DISTRIBUTION:
            self._seen.add(DISTRIBUTIONS)
        elif module.startswith(_SOLVING):
            package, function = sys.modules.get(".".join(module.split(".")[:2])), frame.f_code.co_name
            # These rules of quadrature have no tolerance.
            is_solver = function in vars(package or sys).get("__all__", ()) and not function.endswith(_EXACT)
            if is_solver and not any("importlib" in one.f_code.co_filename for one, _ in traceback.walk_stack(frame)):
                self._seen.add(function)

    def stop(self, runtime: Any) -> tuple[str, ...]:
        sys.setprofile(None)
        return tuple(sorted(self._seen))


class _InR:
    def __init__(self, name: str) -> None:
        self.name = name

    def install(self, runtime: Any) -> None:
        code = Path(__file__).with_name(f"{self.name}.R").read_text(encoding="utf-8")
        self._seen = runtime.evaluate(code)

    def start(self, runtime: Any, payload: Any) -> None:
        pass

    def stop(self, runtime: Any) -> tuple[str, ...]:
        names = runtime.evaluate("seen(text)", seen=self._seen, text=runtime.setup.target.code or "")
        return tuple(runtime.from_r(names).data.tolist())


def tight_solvers() -> _InR:
    """Tightens the tolerances of R's solvers. Its evidence names those that have been called."""
    return _InR("solvers")


def full_digits() -> _InR:
    """Makes R's code print without rounding."""
    return _InR("digits")
