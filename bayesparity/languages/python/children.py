"""Processes that the user's code starts. Only a forked one keeps the stand-ins that mix its seeds."""

from collections.abc import Callable
from multiprocessing import context
from typing import Any

from bayesparity.languages.python.seeds import Randomness


def fork_by_default(randomness: Randomness, on_start: Callable[[], None]) -> None:
    """Python's own default is a new interpreter from 3.14 on, and on macOS. A method that the code names is kept."""
    # `set_start_method` may be called only once, and that call is the user's.
    chooser: Any = vars(context)["_default_context"]
    if chooser._default_context.get_start_method() == "fork":
        return

    class Process(context.ForkProcess):
        @staticmethod
        def _Popen(process: Any) -> Any:
            on_start()
            with randomness.forking_afresh():
                return context.ForkProcess._Popen(process)

    forking: Any = context.ForkContext()
    forking.Process = Process
    chooser._default_context, chooser._actual_context = forking, None
