"""What a kind of check uses, in its `recorded` module alone, to say what is recorded."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bayesparity.core.side import Side, T
from bayesparity.recording.player import Player
from bayesparity.recording.recorder import Recorder
from bayesparity.recording.schema import Schema
from bayesparity.recording.track import evidence_key


@dataclass(frozen=True)
class Evidence:
    """Something worked out from one side's answers, which a recording stores in place of those answers.

    Args:
        tag: Its name in files. When its meaning changes it needs a new one, so that older recordings do not serve.
        schema: The dataclasses and enums in it, beside the common ones. It may also hold None, numbers, text, arrays,
            DataFrames, tuples, lists, sets and dicts.
        options: Suite keys that it depends on. A recording made with other values of them is stale.
    """

    tag: str
    schema: Schema = ()
    options: tuple[str, ...] = ()

    def of(self, side: Side, compute: Callable[[], T], **about: Any) -> T:
        """The evidence. Where a recording predates it, the check ends as inconclusive.

        Args:
            side: The side that it is about.
            compute: Works it out by calling the side or its variants. A replay never calls it.
            about: Plain JSON data that tell it from others of its tag. Their names are stored too.
        """
        if isinstance(side, Player):
            stored: T = side.kept(evidence_key(self.tag, about), self.schema, self.options)
            return stored
        if isinstance(side, Recorder):
            return side.keep(evidence_key(self.tag, about), self.schema, compute)
        return compute()

    def for_a_pass(self, side: Side, compute: Callable[[], T], **about: Any) -> T | None:
        """Like `of`, for evidence that no fail rests on.

        Where a recording predates it the answer is None, and the check can still fail but cannot pass.
        """
        if isinstance(side, Player):
            with side.only_for_a_pass():
                return self.of(side, compute, **about)
            return None
        return self.of(side, compute, **about)

    def is_in(self, side: Side) -> bool:
        """Whether the side is replayed from a recording that holds evidence of this tag."""
        return isinstance(side, Player) and side.holds(self.tag)


def is_recording(side: Side) -> bool:
    """Whether the side is being recorded. It must then be asked all that any port could make the check need."""
    return isinstance(side, Recorder)


def is_replayed(side: Side) -> bool:
    """Whether the side's answers come from a recording."""
    return isinstance(side, Player)


def is_direct(side: Side) -> bool:
    """Whether the side is neither recorded nor replayed, so that it can be asked what depends on the port."""
    return not (is_recording(side) or is_replayed(side))
