"""What stands in a variable that a cut statement may have changed, and stops the code that uses it."""

from collections.abc import Callable
from typing import Any, NoReturn

_OPERATORS = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or"
_SPECIAL = """getattribute setattr delattr getitem setitem delitem call len iter next reversed contains bool int float
complex index round trunc floor ceil abs neg pos invert lt le eq ne gt ge hash str repr format bytes dir fspath enter
exit array array_ufunc array_function reduce_ex copy deepcopy instancecheck subclasscheck mro_entries"""


class Tripped(BaseException):
    """No `except Exception` catches it, and whatever does is too late: the guard has already told of it."""


class Guard:
    def __init__(self, on_use: Callable[[], NoReturn]) -> None:
        object.__setattr__(self, "on_use", on_use)


def trip(guard: Guard, *_: Any, **__: Any) -> NoReturn:
    object.__getattribute__(guard, "on_use")()
    raise Tripped


for _name in (*_SPECIAL.split(), *(form + name for name in _OPERATORS.split() for form in ("", "r", "i"))):
    setattr(Guard, f"__{_name}__", trip)
