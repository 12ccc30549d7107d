"""What a side and its variants have been asked, so that it can be asked again under another instrument."""

from collections.abc import Iterator, Sequence
from typing import Any

from bayesparity.core.side import Asked, Call, Side

_MOST_KEPT = 1000


class Remembering(Side):
    def __init__(self) -> None:
        self._variants: list[Any] = []
        self._kept: list[Call] = []
        self._count = 0

    def _remember(self, calls: Sequence[Call]) -> None:
        real = [call for call in calls if not call.probe]
        self._count += len(real)
        self._kept += real[: _MOST_KEPT - len(self._kept)]

    def asked(self) -> Iterator[Asked]:
        if self._count:
            yield Asked(self, tuple(self._kept), self._count)
        for variant in self._variants:
            yield from variant.asked()
