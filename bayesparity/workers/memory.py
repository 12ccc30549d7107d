"""Letting a process reuse the memory of its temporary arrays."""

import functools


@functools.cache
def keep_freed_memory() -> None:
    """glibc hands freed memory back to the system until it has seen a block this large freed.

    Until then, every batch of draws pays for fresh pages.
    """
    bytes(30 * 2**20)
