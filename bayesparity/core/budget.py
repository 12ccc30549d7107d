"""The time that a check may take."""

import math
import re
import time
from dataclasses import dataclass

from bayesparity.errors import SuiteError

_UNITS = {"h": 3600, "m": 60, "s": 1}
_PART = r"(\d+\.?\d*|\.\d+)\s*(h|hours?|m|mins?|minutes?|s|secs?|seconds?|$)\s*"


class OutOfTime(Exception):
    """The budget ended before a check had any verdict."""


@dataclass(frozen=True)
class Deadline:
    at: float = math.inf
    """On the monotonic clock."""

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(time.monotonic() + seconds)

    @property
    def is_set(self) -> bool:
        return self.at < math.inf

    def left(self) -> float:
        return max(0.0, self.at - time.monotonic())


def seconds_of(written: object) -> float:
    """A number of seconds, or a text such as "90s", "5m" or "1h 30m"."""
    text = str(written).strip().lower()
    parts = re.findall(_PART, text) if len(text) < 40 and re.fullmatch(f"(?:{_PART})+", text) else []
    seconds = sum(float(number) * _UNITS[unit[:1] or "s"] for number, unit in parts)
    # In "1h30" the 30 could be minutes or seconds.
    if not seconds or (len(parts) > 1 and not parts[-1][1]):
        raise SuiteError(f'The budget is {written!r}, but must be a time above zero, such as "90s", "5m" or "1h 30m".')
    return float(seconds)


def duration(seconds: float) -> str:
    """Rounded up, as in "40s" or "1h 5m"."""
    if seconds <= 90:
        return f"{math.ceil(seconds)}s"
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    return f"{hours}h {minutes}m" if hours else f"{minutes}m"


def roughly(seconds: float) -> float:
    """A limit that comes from a measured time, rounded up so that it is mostly the same when measured again."""
    return float(10 * 2 ** math.ceil(math.log2(seconds / 10)))
