"""How many tapes a pass needs."""

import math

import numpy as np

from bayesparity.align.trees import is_text, leaves
from bayesparity.checks.lockstep.gaps import CHAIN
from bayesparity.checks.lockstep.options import Options
from bayesparity.core.values import Value
from bayesparity.instruments.tape.tape import Floats, Site, Tape

_DECISIONS_WANTED = 10_000
_MOST_TAPES = 10
_TAPES_FOR_SUMMARIES = 3
_OUTCOMES_WANTED = 300
_MOST_SHORT_TAPES = 60
_CALLS_TO_SPEND = 3_000
_VARIATES_PER_CALL = 30
_DISCRETE = ("discrete", "Poisson", "negative binomial")


def count_decisions(tape: Tape) -> int:
    """How often the rarest of R's steps that may accept or reject was taken. Sites outside the loop are left out."""
    counts = []
    for index, site in enumerate(tape.sites):
        if site.form in ("uniform", "exponential-rate"):
            queue = tape.queues[site.family]
            counts.append(int(queue.call_sizes[queue.call_sites == index].sum()))
    return min([count for count in counts if count >= CHAIN] or [max(counts, default=0)])


def discrete_outcomes(tape: Tape) -> dict[Site, Floats]:
    """What each of R's discrete sites drew. An outcome that did not occur leaves its branch of the port untried."""
    outcomes = {
        site: tape.queues[site.family].standard[tape.queues[site.family].sites() == index]
        for index, site in enumerate(tape.sites)
        if site.family in _DISCRETE
    }
    return {site: drawn for site, drawn in outcomes.items() if len(drawn)}


def seldom_sites(tape: Tape) -> dict[Site, int]:
    """The sites that drew only a few times, such as a prior's outside the loop. A cap on one shows in few runs."""
    counts = {}
    for index, site in enumerate(tape.sites):
        queue = tape.queues[site.family]
        counts[site] = int(queue.call_sizes[(queue.call_sites == index) & (queue.call_sizes < CHAIN)].sum())
    return {site: count for site, count in counts.items() if 0 < count < CHAIN}


def tapes_for_seldom_sites(tape: Tape) -> int:
    return max(1, _affordable(tape)) if seldom_sites(tape) else 1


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
    return max(int(for_decisions), _for_branches(tape), _TAPES_FOR_SUMMARIES if is_summary(reference) else 1)


def tapes_for_unused_sites(tape: Tape) -> int:
    """What the port never draws may matter in only a few of R's runs."""
    return max(_MOST_TAPES, _affordable(tape))


def _affordable(tape: Tape) -> int:
    return min(_MOST_SHORT_TAPES, _CALLS_TO_SPEND // (tape.calls + len(tape) // _VARIATES_PER_CALL + 1))


def _for_branches(tape: Tape) -> int:
    """Enough for a rare outcome to occur, as far as the tape's length allows."""
    shares = [
        (_OUTCOMES_WANTED if np.ptp(drawn) else _DECISIONS_WANTED) / len(drawn)
        for drawn in discrete_outcomes(tape).values()
    ]
    if 0 < (count := count_decisions(tape)) < CHAIN:
        shares.append(_OUTCOMES_WANTED / count)
    wanted = min(math.ceil(max(shares, default=1)), _affordable(tape))
    return max(wanted, _MOST_TAPES if _has_switch(tape) else 1)


def _has_switch(tape: Tape) -> bool:
    """Whether R chooses among a few categories outside the loop, which can settle the course of a whole run."""
    if (queue := tape.queues.get("discrete")) is None:
        return False
    sites = queue.sites()
    return bool(((np.bincount(sites)[sites] < CHAIN) & (queue.full(queue.width) < CHAIN)).any())
