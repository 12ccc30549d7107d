"""Keeping windows, prompts and installers out of a check, and numba's seeds in it."""

import builtins
import importlib.abc
import os
import re
import subprocess
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_INSTALL = re.compile(
    r"(?:^|[\s/;&])(?:pip[\d.]*|uv|conda|mamba|micromamba|apt|apt-get)\s+(?:-\S+\s+)*(?:un)?install\b"
)


class _AfterImport(importlib.abc.MetaPathFinder):
    def __init__(self) -> None:
        self.actions: dict[str, list[Callable[[Any], None]]] = {}

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        if name not in self.actions:
            return None
        others = (finder.find_spec(name, *_) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_then_act(module: ModuleType) -> None:
                execute(module)
                for action in self.actions[name]:
                    action(module)

            spec.loader.exec_module = execute_then_act  # type: ignore[method-assign]
        return spec


_after_import = _AfterImport()


def when_imported(name: str, action: Callable[[Any], None]) -> None:
    """Act on a module now if the host has imported it, or else once the user's code does."""
    if name in sys.modules:
        action(sys.modules[name])
        return
    _after_import.actions.setdefault(name, []).append(action)
    if _after_import not in sys.meta_path:
        sys.meta_path.insert(0, _after_import)


def choose_windowless_backend() -> None:
    os.environ["MPLBACKEND"] = "agg"


def suppress_side_effects(on_suppressed: Callable[[], None]) -> None:
    def nothing(*_: Any, **__: Any) -> None:
        on_suppressed()

    def no_answer(*_: Any) -> str:
        on_suppressed()
        return ""

    def installs(command: Any) -> bool:
        words = command if isinstance(command, list | tuple) else [command]
        found = _INSTALL.search(" ".join(map(str, words)))
        if found:
            on_suppressed()
        return bool(found)

    system, start_process = os.system, subprocess.Popen.__init__

    def start_unless_installing(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        start_process(self, "true" if installs(args) else args, *rest, **options)

    def without_windows(pyplot: Any) -> None:
        pyplot.show = pyplot.pause = pyplot.waitforbuttonpress = nothing
        switch = pyplot.switch_backend
        pyplot.switch_backend = lambda _: switch("agg")

    builtins.input, sys.breakpointhook = no_answer, nothing
    os.system = lambda command: 0 if installs(command) else system(command)
    subprocess.Popen.__init__ = start_unless_installing  # type: ignore[method-assign]
    choose_windowless_backend()
    when_imported("matplotlib", lambda matplotlib: setattr(matplotlib, "use", lambda *_, **__: None))
    when_imported("matplotlib.pyplot", without_windows)
    when_imported("webbrowser", lambda browser: setattr(browser, "open", nothing))
    when_imported("pip", lambda pip: setattr(pip, "main", nothing))


def print_in_full() -> None:
    """NumPy and pandas print `...` for the middle of a long result, where R prints it all."""

    def whole_tables(pandas: Any) -> None:
        for name, value in (("max_rows", None), ("max_columns", None), ("expand_frame_repr", False)):
            pandas.set_option(f"display.{name}", value)

    when_imported("numpy", lambda numpy: numpy.set_printoptions(threshold=sys.maxsize))
    when_imported("pandas", whole_tables)


def close_figures() -> None:
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and hasattr(pyplot, "close"):
        pyplot.close("all")
