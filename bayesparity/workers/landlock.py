"""Denying this process, its compiled code and its children all writes outside some folders, through Linux's Landlock.

The calls and flags are those of the kernel's Documentation/userspace-api/landlock.rst.
"""

import contextlib
import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_NO_NEW_PRIVILEGES = 38
_WRITE_FILE, _REFER, _TRUNCATE = 1 << 1, 1 << 13, 1 << 14
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))


def _call(number: int, *arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(one) if isinstance(one, int) else one for one in (number, *arguments))
    return int(ctypes.CDLL(None).syscall(*words))


def landlock_version() -> int:
    """0 where the system has none. Version 1 counts as none, since it forbids every move between folders."""
    version = _call(_CREATE_RULESET, None, 0, _ASK_VERSION) if sys.platform == "linux" else 0
    return version if version > 1 else 0


def deny_writes_outside(allowed: Iterable[Path]) -> bool:
    """Returns whether writes are now denied. That cannot be undone, and binds only threads started from this one."""
    if not (version := landlock_version()):
        return False
    on_files = _WRITE_FILE | (_TRUNCATE if version >= 3 else 0)
    on_folders = on_files | _REMOVE_AND_MAKE | _REFER
    if (ruleset := _call(_CREATE_RULESET, struct.pack("=Q", on_folders), 8, 0)) < 0:
        return False
    try:
        for path in allowed:
            with contextlib.suppress(OSError):
                handle = os.open(path, os.O_PATH)
                rule = struct.pack("=Qi", on_folders if path.is_dir() else on_files, handle)
                _call(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
                os.close(handle)
        ctypes.CDLL(None).prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        return _call(_RESTRICT_SELF, ruleset, 0) == 0
    finally:
        os.close(ruleset)
