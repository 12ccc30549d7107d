"""How many tapes a pass needs."""

import math

import numpy as np

from bayesparity.align.trees import is_text, leaves
from bayesparity.checks.lockstep.gaps import CHAIN
from bayesparity.checks.lockstep.options import Options
from bayesparity.core.values import Value
from bayesparity.instruments.tape.tape import Tape

_DECISIONS_WANTED = 10_000
_MOST_TAPES = 10
_TAPES_FOR_SUMMARIES = 3


def count_decisions(tape: Tape) -> int:
    """How often the rarest of R's steps that may accept or reject was taken. Sites outside the loop are left out."""
    counts = []
    for index, site in enumerate(tape.sites):
        if site.form in ("uniform", "exponential-rate"):
            queue = tape.queues[site.family]
            counts.append(int(queue.call_sizes[queue.call_sites == index].sum()))
    return min([count for count in counts if count >= CHAIN] or [max(counts, default=0)])


def is_summary(value: Value) -> bool:
    """Whether there are so few continuous outputs that they could agree by chance, as a count or a proportion can."""
    numbers = [
        leaf.data.ravel()[:: max(1, leaf.data.size // 1000)] for _, _, leaf in leaves(value) if not is_text(leaf)
    ]
    return len({x for part in numbers for x in part[np.isfinite(part)].tolist() if x % 1}) < CHAIN


def tapes_wanted(tape: Tape, reference: Value, options: Options) -> int:
    if options.tapes:
        return options.tapes
    for_decisions = (
        np.clip(math.ceil(_DECISIONS_WANTED / count), 2, _MOST_TAPES) if (count := count_decisions(tape)) else 1
    )
    return max(int(for_decisions), _TAPES_FOR_SUMMARIES if is_summary(reference) else 1)
