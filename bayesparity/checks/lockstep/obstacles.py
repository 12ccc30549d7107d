"""Reasons why a replay can show neither agreement nor a difference."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable

import numpy as np

from bayesparity.align.trees import same
from bayesparity.checks.lockstep.facts import Cause, Labels, Obstacle, SharedVariate, WithoutReplacement
from bayesparity.checks.lockstep.gaps import CHAIN
from bayesparity.checks.lockstep.lanes import sources
from bayesparity.checks.lockstep.search import Search
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.instruments.tape.plan import Plan
from bayesparity.instruments.tape.tape import Site, Tape


def in_tape(tape: Tape, labels: Labels) -> Obstacle | None:
    if tape.overflowed:
        return Obstacle(Cause.TAPE_FULL, labels)
    if tape.bypasses:
        return Obstacle(Cause.REFERENCE_OFF_TAPE, labels, tape.bypasses, names=tuple(tape.unseen))
    return None if tape.queues else Obstacle(Cause.EMPTY_TAPE, labels, names=tuple(tape.unseen))


def in_log(trial: Trial) -> Obstacle | None:
    if trial.log.bypasses:
        return Obstacle(Cause.PORT_OFF_TAPE, trial.source.labels, port_sites=trial.log.bypasses)
    return None if trial.log.sites else Obstacle(Cause.NO_REQUESTS, trial.source.labels)


def _totals(trial: Trial) -> tuple[Counter[str], Counter[str]]:
    port: Counter[str] = Counter()
    for site in trial.log.sites:
        port[site.site.family] += site.variates
    return Counter({family: len(queue) for family, queue in trial.tape.queues.items()}), port


def _sites_of(trial: Trial, reference: Iterable[str], port: Iterable[str]) -> tuple[tuple[Site, ...], tuple[Site, ...]]:
    theirs, mine = set(reference), set(port)
    return (
        tuple(site for site in trial.tape.sites if site.family in theirs),
        tuple(each.site for each in trial.log.sites if each.site.family in mine),
    )


def unrepeatable(trial: Trial) -> Obstacle | None:
    if trial.value is None or ((repeated := trial.again(run=1).value) is not None and same(trial.value, repeated)):
        return None
    return Obstacle(Cause.UNREPEATABLE, trial.source.labels)


def before_judging(trial: Trial) -> Obstacle | None:
    """What would make the outputs differ even for a faithful port."""
    labels = trial.source.labels
    if trial.log.drew_loading:
        return Obstacle(Cause.DREW_ON_IMPORT, labels)
    if trial.value is None and not trial.log.stopped:
        return Obstacle(Cause.RAISED, labels, names=(trial.error,))
    reference, port = _totals(trial)
    unused, lacking = reference - port, port - reference
    if (unused and lacking) or set(reference) - set(port):
        theirs, mine = _sites_of(
            trial, [f for f in unused if f not in port] or unused, [f for f in lacking if f not in reference] or lacking
        )
        hints = tuple(
            WithoutReplacement(label)
            for without, with_, label in ((unused, lacking, labels[0]), (lacking, unused, labels[1]))
            if "permutation" in without and "discrete" in with_
        )
        return Obstacle(Cause.OTHER_FAMILIES, labels, theirs, mine, hints=hints)
    if trial.log.stopped and not trial.log.mismatches:
        return beyond_the_tape(trial, Cause.PORT_STOPPED)
    return None


def beyond_the_tape(trial: Trial, cause: Cause) -> Obstacle:
    return Obstacle(cause, trial.source.labels, port_sites=tuple(each.site for each in trial.log.sites if each.fillers))


def shared_variate(trial: Trial) -> SharedVariate | None:
    """A call that the port makes as often as R, but for one variate where R draws several."""
    labels, (reference, port) = trial.source.labels, _totals(trial)
    for family in reference - port:
        theirs = sources(trial.tape, family)
        for source, each in itertools.product(theirs, trial.log.sites):
            site, lacks = each.site, len(source.positions) - each.variates
            alike = site.form.split("-")[0] == source.form.split("-")[0]
            if alike and each.variates == each.requests == source.calls and lacks == reference[family] - port[family]:
                their_site = next(s for s in trial.tape.sites if (s.place, s.form) == (source.place, source.form))
                return SharedVariate(labels[1], (their_site, site), source.size)
    return None


def without_diagnosis(found: Search) -> Obstacle | None:
    """What leaves a difference in doubt, unless a repair has removed it."""
    trial = found.best
    if trial.log.fillers and not trial.log.mismatches and not _differs_whatever_the_filler(trial):
        return beyond_the_tape(trial, Cause.NEEDS_MORE_VARIATES)
    if any(not output.aligned for output in trial.outputs) or trial.dies_out:
        return None
    if family := _unmatched_family(trial) or _split_on_one_side(trial) or _portioned_by_chance(trial):
        reference, port = _totals(trial)
        theirs, mine = _sites_of(trial, [family], [family])
        hints = (shared,) if (shared := shared_variate(trial)) else ()
        counts = reference[family], port[family]
        return Obstacle(Cause.OTHER_PORTIONS, trial.source.labels, theirs, mine, (family,), counts, hints)
    if not found.complete and _draws_in_advance(trial):
        return Obstacle(Cause.MORE_ORDERS, trial.source.labels, numbers=(found.tried,))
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
