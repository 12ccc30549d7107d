"""Reasons why a replay can show neither agreement nor a difference."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bayesparity.align.trees import same
from bayesparity.checks.lockstep.gaps import CHAIN
from bayesparity.checks.lockstep.lanes import sources
from bayesparity.checks.lockstep.search import Search
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.core.names import listing, plural
from bayesparity.instruments.tape.plan import Plan
from bayesparity.instruments.tape.tape import MOST_NUMBERS, Site, Tape

DISTRIBUTION = 'Use kind = "distribution", which needs no shared variates.'


@dataclass(frozen=True)
class Obstacle:
    reason: str
    next_step: str = DISTRIBUTION
    sites: tuple[Site, ...] = ()


def _named(sites: Iterable[Site]) -> str:
    return listing([str(site) for site in sites])


def in_tape(tape: Tape, label: str) -> Obstacle | None:
    if tape.overflowed:
        reason = f"{label} draws more than the {MOST_NUMBERS:,} numbers that a tape holds."
        return Obstacle(reason, "Run fewer iterations: a few hundred are enough for lockstep.")
    compiled = f"compiled code ({listing(tape.unseen)})" if tape.unseen else "compiled code"
    if tape.bypasses:
        names = [
            (f"{compiled} before {site.place}" if site.place else compiled)
            if site.function == "compiled"
            else str(site)
            for site in tape.bypasses
        ]
        return Obstacle(f"{label} draws outside the tape, in {listing(names)}.", sites=tape.bypasses)
    if not tape.queues:
        reason = f"{label} drew nothing that the tape can record: it is not random, or it draws in {compiled}."
        return Obstacle(reason, 'Use kind = "values" if it is not random, and kind = "distribution" if it is.')
    return None


def in_log(trial: Trial) -> Obstacle | None:
    label, log = trial.bench.labels[1], trial.log
    if log.bypasses:
        return Obstacle(f"{label} draws outside the tape, with {_named(log.bypasses)}.", sites=log.bypasses)
    if not log.sites:
        return Obstacle(
            f"{label} asks for no variate: it is not random, or it has a generator that the tape cannot reach."
        )
    return None


def _totals(trial: Trial) -> tuple[Counter[str], Counter[str]]:
    port: Counter[str] = Counter()
    for site in trial.log.sites:
        port[site.site.family] += site.variates
    return Counter({family: len(queue) for family, queue in trial.tape.queues.items()}), port


def _sites_of(trial: Trial, reference: Iterable[str], port: Iterable[str]) -> tuple[list[Site], list[Site]]:
    theirs, mine = set(reference), set(port)
    return [s for s in trial.tape.sites if s.family in theirs], [
        s.site for s in trial.log.sites if s.site.family in mine
    ]


def unrepeatable(trial: Trial) -> Obstacle | None:
    if trial.value is None or ((repeated := trial.again(run=1).value) is not None and same(trial.value, repeated)):
        return None
    label = trial.bench.labels[1]
    return Obstacle(f"{label} gives two results on one tape, so it has a generator that the tape cannot reach.")


def before_judging(trial: Trial) -> Obstacle | None:
    """What would make the outputs differ even for a faithful port."""
    labels = trial.bench.labels
    if trial.log.drew_loading:
        reason = f"The outputs differ, but a module of {labels[1]}'s drew as it was imported, outside the tape."
        return Obstacle(reason, "Pass the simulated data to both sides as `args`.")
    if trial.value is None and not trial.log.stopped:
        return Obstacle(f"{labels[1]} runs on its own variates, but on {labels[0]}'s it raised {trial.error}.")
    reference, port = _totals(trial)
    unused, lacking = reference - port, port - reference
    if (unused and lacking) or set(reference) - set(port):
        theirs, mine = _sites_of(
            trial, [f for f in unused if f not in port] or unused, [f for f in lacking if f not in reference] or lacking
        )
        asks = f"where {labels[1]} uses {_named(mine)}" if mine else f"which {labels[1]} never asks for"
        reason = f"The variates cannot be aligned: {labels[0]} draws with {_named(theirs)}, {asks}."
        for without, with_, label in ((unused, lacking, labels[0]), (lacking, unused, labels[1])):
            if "permutation" in without and "discrete" in with_:
                reason += f" Only {label} samples without replacement there: that is R's default, but not NumPy's."
        return Obstacle(
            reason,
            f"Draw from the same families on both sides. Or {DISTRIBUTION[0].lower()}{DISTRIBUTION[1:]}",
            (*theirs[:1], *mine[:1]),
        )
    if trial.log.stopped and not trial.log.mismatches:
        return _beyond_the_tape(trial, "and it was stopped")
    return None


def _beyond_the_tape(trial: Trial, outcome: str) -> Obstacle:
    sites = [site.site for site in trial.log.sites if site.fillers]
    reference, port = trial.bench.labels
    return Obstacle(
        f"{port} asks for variates that {reference} did not draw, with {_named(sites)}, {outcome}.",
        sites=tuple(sites[:1]),
    )


def shared_variate(trial: Trial) -> Obstacle | None:
    """A call that the port makes as often as R, but for one variate where R draws several."""
    labels, (reference, port) = trial.bench.labels, _totals(trial)
    for family in reference - port:
        theirs = sources(trial.tape, family)
        for source, each in itertools.product(theirs, trial.log.sites):
            site, lacks = each.site, len(source.positions) - each.variates
            alike = site.form.split("-")[0] == source.form.split("-")[0]
            if alike and each.variates == each.requests == source.calls and lacks == reference[family] - port[family]:
                their_site = next(s for s in trial.tape.sites if (s.place, s.form) == (source.place, source.form))
                reason = f"{site.place} draws one variate where {source.place} draws {source.size or 'several'}."
                advice = f"If {labels[1]} uses it for every element, pass `size`."
                return Obstacle(f"{reason} {advice}", sites=(their_site, site))
    return None


def without_diagnosis(found: Search) -> Obstacle | None:
    """What leaves a difference in doubt, unless a repair has removed it."""
    trial = found.best
    if trial.log.fillers and not trial.log.mismatches and not _differs_whatever_the_filler(trial):
        return _beyond_the_tape(trial, "and its outputs depend on them")
    if any(not output.aligned for output in trial.outputs) or trial.dies_out:
        return None
    if family := _unmatched_family(trial) or _split_on_one_side(trial) or _portioned_by_chance(trial):
        reference, port = _totals(trial)
        theirs, mine = _sites_of(trial, [family], [family])
        labels, count = trial.bench.labels, plural(reference[family], f"{family} variate")
        return Obstacle(
            f"The variates cannot be aligned: {labels[0]} draws {count} with {_named(theirs)}, "
            f"and {labels[1]} {port[family]:,} in other portions with {_named(mine)}."
            + (f" {shared.reason}" if (shared := shared_variate(trial)) else ""),
            sites=(theirs[0], mine[0]),
        )
    if not found.complete and _draws_in_advance(trial):
        reason = (
            f"The outputs differ in the {found.tried + 1} orders of the variates that were tried, but there are more."
        )
        return Obstacle(
            reason, f"Try more with `orders = {max(10 * found.tried, 100)}`, or draw in the same order as R."
        )
    return None


def _differs_whatever_the_filler(trial: Trial) -> bool:
    others = [trial.again(filler=seed) for seed in (1, 2)]
    if any(len(other.outputs) != len(trial.outputs) for other in others):
        return False
    for output, *twins in zip(trial.outputs, *(other.outputs for other in others), strict=True):
        port = output.pair.port
        if not output.agrees and all(twin.pair.port.data.shape == port.data.shape for twin in twins):
            if not output.aligned:
                return True
            moved = np.any([output.differing(port, twin.pair.port) for twin in twins], axis=0)
            # Whole numbers can come out alike by chance, so only the draws before the first that moves count.
            steady = np.flatnonzero(output.rows(moved).any(axis=1))
            if not len(steady) or output.wrong_rows[0] < steady[0]:
                return True
    return False


def _unmatched_family(trial: Trial) -> str | None:
    """One whose totals differ because a site draws in other portions than any of R's: both branches of a choice, a
    batch with rejections, or a uniform only when needed against an array of them.
    """
    reference, port = _totals(trial)
    for family in reference:
        theirs = sources(trial.tape, family)
        for site in trial.log.sites if reference[family] != port[family] else ():
            row = max(site.variates // max((1, *(site.shape or ()))), 1) if site.requests == 1 else 0
            alike = (
                abs(site.variates - len(source.positions)) <= row
                or (site.requests > 1 and site.shape is not None and math.prod(site.shape) == source.size)
                for source in theirs
            )
            if site.site.family == family and site.variates and not any(alike):
                return family
        if family == "uniform" and reference[family] != port[family]:
            proportional = any(reference[f] != port[f] for f in reference if f != family)
            if not proportional and abs(reference[family] - port[family]) > 1 and not trial.order:
                return family
    return None


def _split_on_one_side(trial: Trial) -> str | None:
    """A family that one side draws in one array and the other in two, by a split of the data that was not found."""
    for family in () if any("group by group" in words for words in trial.order) else trial.tape.queues:
        theirs = [source.size for source in sources(trial.tape, family)]
        mine = [math.prod(site.shape or ()) for site in trial.log.sites if site.site.family == family]
        for whole, parts in ((theirs, mine), (mine, theirs)):
            unpaired = [size for size in parts if size > 1 and size not in whole]
            if any(sum(two) in whole and sum(two) not in parts for two in itertools.combinations(unpaired, 2)):
                return family
    return None


def _portioned_by_chance(trial: Trial) -> str | None:
    """A family that one side draws in portions whose sizes are random, such as by label, and the other does not."""
    varying = {site.site.family for site in trial.log.sites if site.shape is None}
    for family, queue in trial.tape.queues.items():
        in_r = any(
            len(set(queue.call_sizes[queue.call_sites == s].tolist())) > 3 for s in set(queue.call_sites.tolist())
        )
        if in_r and family not in varying:
            return family
        if family in varying and not in_r:
            logs = trial.log, trial.again(plan=Plan(dict.fromkeys(trial.tape.queues, ()))).log
            sizes = [
                {
                    size
                    for site, size in zip(log.request_sites, log.request_sizes, strict=True)
                    if log.sites[site].site.family == family
                }
                for log in logs
            ]
            if len(sizes[0]) > 3 or sizes[0] != sizes[1]:
                return family
    return None


def _draws_in_advance(trial: Trial) -> bool:
    """Whether one side takes in one call what the other draws along the chain."""
    theirs = [source for family in trial.tape.queues for source in sources(trial.tape, family)]
    ours = trial.log.sites
    port_does = any(s.requests == 1 and s.variates >= CHAIN for s in ours) and any(s.calls > 1 for s in theirs)
    return port_does or (any(s.calls == 1 and s.size >= CHAIN for s in theirs) and any(s.requests > 1 for s in ours))
