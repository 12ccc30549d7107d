"""Saying where a port departs from R, and finding the change that would bring it back."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bayesparity.align.compare import differs
from bayesparity.checks.lockstep import facts, obstacles
from bayesparity.checks.lockstep.gaps import CHAIN, Output
from bayesparity.checks.lockstep.requests import requests
from bayesparity.checks.lockstep.trials import Trial
from bayesparity.core.judgement import Difference
from bayesparity.core.values import Array
from bayesparity.diagnose.elements import ElementComparison
from bayesparity.diagnose.rules import Case, diagnose
from bayesparity.diagnose.variates import Remedy, Request, remedies
from bayesparity.instruments.tape.plan import Link, Repair, SiteKey
from bayesparity.instruments.tape.tape import Floats, Queue, Site, Tape
from bayesparity.results import Diagnosis

_MOST_REPAIRS = 16
_MOST_OUTPUTS = 50
_ALL_BUT_ROUNDING = 1e-6
_FEW_DRAWS = 0.5
"""A site that differs in under this share of its draws, and only at first, has only inherited a starting value."""


@dataclass(frozen=True)
class Explanation:
    findings: tuple[Difference, ...]
    diagnoses: tuple[Diagnosis, ...]
    sites: tuple[Site, ...]
    """R's and the port's, for the excerpts."""
    inspected: Trial
    cured: bool
    """Whether a change to the port's requests removed the difference."""

    @property
    def settled(self) -> bool:
        """Whether a diagnosis shows that the variates are in the right order. Misplaced outputs do not."""
        return self.cured or any(one.code not in ("swapped", "transposed", "permuted") for one in self.diagnoses)


def sites_of(trial: Trial, link: Link) -> tuple[Site, Site]:
    return trial.tape.sites[link.r_site], trial.log.sites[link.port_site].site


def _first_call(trial: Trial, link: Link) -> tuple[Queue, int]:
    """R's call that drew the first variate that differs."""
    assert link.first is not None
    queue = trial.tape.queues[trial.tape.sites[link.r_site].family]
    return queue, int(queue.call_sizes.cumsum().searchsorted(link.first.position, side="right"))


def draw_number(trial: Trial, link: Link) -> int:
    """Of the first variate that differs, among all that R drew."""
    assert link.first is not None
    queue, call = _first_call(trial, link)
    return int(queue.call_draws[call] + link.first.position - queue.call_sizes[:call].sum())


def only_at_first(link: Link) -> bool:
    return link.last < _FEW_DRAWS * link.draws


def differing_links(inspected: Trial) -> list[Link]:
    """The earliest first."""
    return sorted((link for link in inspected.log.links if link.first), key=lambda link: draw_number(inspected, link))


def request_differs(inspected: Trial, link: Link, advice: tuple[str, ...] = ()) -> facts.RequestDiffers:
    assert link.first is not None
    sites = sites_of(inspected, link)
    early = (link.differing, link.draws, link.last) if only_at_first(link) else None
    return facts.RequestDiffers(draw_number(inspected, link), sites, requests(link.first, *sites), early, advice)


def explain(trial: Trial) -> Explanation:
    inspected = trial.again(detailed=True, forced=True)
    labels, links = trial.source.labels, differing_links(inspected)
    cures = _cures(trial, inspected)
    findings, diagnoses = [], []
    for link in links:
        advice = tuple(remedy.advice for cured, remedy in cures if cured is link)
        findings.append(Difference(_quantity(trial, link), request_differs(inspected, link, advice)))
    for link, remedy in cures:
        port, quantity = sites_of(inspected, link)[1], _quantity(trial, link)
        together = ", with the other changes," * (len(cures) > 1)
        text = f"{remedy.action} {port}{together} removes the difference{f' in {quantity}' * bool(trial.differing)}."
        diagnoses.append(Diagnosis(remedy.code, quantity, text))
    findings += [
        Difference(one.name, facts.OutputDiffers(one, labels) if place < _MOST_OUTPUTS else facts.AlsoDiffers(one.name))
        for place, one in enumerate(trial.differing)
    ]
    if not cures and not trial.log.mismatches:
        diagnoses = output_diagnoses(trial)
    elif cures:
        diagnoses += output_diagnoses(_repaired(trial, cures))
    shown = next(itertools.chain((link for link, _ in cures), (x for x in links if not only_at_first(x)), links), None)
    if shown is None and trial.differing and inspected.log.links:
        output = trial.differing[0]
        behind = _link_behind(inspected, output)
        shown = behind or inspected.log.links[0]
        kept = _other_iteration(inspected.tape, behind.r_site, output) if behind and not diagnoses else None
        located = facts.OutputDiffers(output, labels, sites_of(inspected, shown), bool(behind), kept)
        findings[0] = Difference(output.name, located)
    elif links and not cures and (early := _differing_before(inspected, links[0])):
        shown = _link_before(inspected, links[0]) or links[0]
        before = facts.DiffersBeforeRequests(early, labels, sites_of(inspected, shown))
        findings.insert(0, Difference(early.name, before))
    findings = findings or [Difference("result", facts.OtherDistributions(labels))]
    sites: tuple[Site, ...] = sites_of(inspected, shown) if shown else ()
    if not diagnoses and (shared := obstacles.shared_variate(trial)):
        findings.insert(0, Difference(findings[0].quantity, shared))
        sites = shared.sites
    return Explanation(tuple(findings), tuple(diagnoses), sites, inspected, bool(cures))


def _differing_before(inspected: Trial, link: Link) -> Output | None:
    """An output that is wrong, on R's own values, in an iteration that ends before the link first differs."""
    queue, call = _first_call(inspected, link)
    own = queue.call_sites == link.r_site
    for output in inspected.differing:
        # Counted from the end, since the code may have dropped a burn-in.
        rows_after = len(output.along) - 1 - output.wrong_rows[0]
        if output.aligned and own.sum() >= len(output.along) - 1 >= CHAIN - 1 and own[call:].sum() <= rows_after:
            return output
    return None


def _link_before(inspected: Trial, link: Link) -> Link | None:
    """That of R's call just before the one at which a link first differs."""
    queue, call = _first_call(inspected, link)
    earlier = [
        (other.call_draws[index], other.call_sites[index])
        for other in inspected.tape.queues.values()
        if (index := other.call_draws.searchsorted(queue.call_draws[call]) - 1) >= 0
    ]
    return next((each for each in inspected.log.links if earlier and each.r_site == max(earlier)[1]), None)


def _cures(trial: Trial, inspected: Trial) -> list[tuple[Link, Remedy]]:
    """Changes to the port's requests that remove the difference: all those that are seen to fit, or else any one."""
    if trial.dies_out and not trial.log.mismatches:
        return []
    options = []
    for link in inspected.log.links:
        reference, port = sites_of(inspected, link)
        samples = [(each.reference, each.port) for each in (link.first, link.latest) if each]
        if samples or link.scaled:
            detail = link.latest.detail if link.latest else ""
            request = Request(port.function, port.form, samples, detail, link.scaled, reference.form)
            options += [(link, remedy) for remedy in remedies(request)]
    options.sort(key=lambda option: (not option[1].fits, -option[0].differing))
    fitting = {(link.port_site, remedy.parameter): (link, remedy) for link, remedy in reversed(options) if remedy.fits}
    attempts = [list(fitting.values())] * (len(fitting) > 1) + [[option] for option in options]
    return next(
        (cures for cures in attempts[:_MOST_REPAIRS] if _is_cured(trial, _repaired(inspected, cures), cures)), []
    )


def _repaired(trial: Trial, cures: Sequence[tuple[Link, Remedy]]) -> Trial:
    repairs: dict[SiteKey, tuple[Repair, ...]] = {}
    for link, remedy in cures:
        key = trial.log.sites[link.port_site].key
        repairs[key] = (*repairs.get(key, ()), (remedy.parameter, remedy.change))
    return trial.again(repairs=repairs, detailed=False, forced=False, hasty=True)


def _is_cured(trial: Trial, repaired: Trial, cures: Sequence[tuple[Link, Remedy]]) -> bool:
    if repaired.value is None or repaired.log.mismatches:
        return False
    if not repaired.differing or repaired.dies_out or repaired.largest_gap < _ALL_BUT_ROUNDING * trial.largest_gap:
        return True
    # What is left may be a second fault, in an output. A fitted constant could stand for anything.
    explained = {d.quantity for d in output_diagnoses(repaired) if not d.code.startswith("constant-")}
    return all(remedy.fits for _, remedy in cures) and explained >= {output.name for output in repaired.differing}


def output_diagnoses(trial: Trial) -> list[Diagnosis]:
    numeric = {output.name: output for output in trial.outputs if output.numeric}
    differing = [output for output in trial.differing if output.numeric]

    def close(name: str, reference: Floats, port: Floats) -> bool:
        output = numeric[name]
        noise = output.tolerance.rtol * np.min(output.floor) + np.min(output.printing)
        return not differs(Array(reference), Array(port), output.tolerance, noise).any()

    references = {name: output.pair.reference.data for name, output in numeric.items()}
    case = Case({name: output.pair.port.data for name, output in numeric.items()}, _sizes(trial))
    shifts = {
        output.name: found for output in differing[:_MOST_OUTPUTS] if (found := _shift(output, trial.source.labels))
    }
    comparison = ElementComparison(trial.source.labels, [references], [case], close)
    return [*shifts.values(), *diagnose(comparison, [output.name for output in differing if output.name not in shifts])]


def _sizes(trial: Trial) -> dict[str, int]:
    args = trial.source.player.setup.args
    sizes = {
        name: value if isinstance(value, int) else len(value) if np.ndim(value) else 0
        for name, value in args.items()
        if not isinstance(value, list | dict)
    }
    return {name: size for name, size in sizes.items() if size > 2}


def _shift(output: Output, labels: tuple[str, str]) -> Diagnosis | None:
    """The port's chain is R's, from another draw on."""
    if output.pair.reference.data.ndim != output.pair.port.data.ndim:
        return None
    reference, port = output.rows(output.pair.reference.data), output.rows(output.pair.port.data)
    if reference.shape[1] != port.shape[1] or min(len(reference), len(port)) < CHAIN:
        return None
    noise = output.tolerance.rtol * np.min(output.floor)
    for later, earlier, sign in ((port, reference, 1), (reference, port, -1)):
        starts = np.flatnonzero(np.isclose(earlier, later[0], 1e-6, noise).all(axis=1))
        for step in starts[starts > 0][:10].tolist():
            count = min(len(later), len(earlier) - step)
            varied = len(np.unique(later[:count], axis=0)) >= CHAIN // 2
            if (
                varied
                and not differs(
                    Array(earlier[step : step + count]), Array(later[:count]), output.tolerance, noise
                ).any()
            ):
                first, second = (1, step + 1)[::sign]
                fix = f"{'keep' if sign > 0 else 'drop'} {step:,} more at the start"
                text = (
                    f"{labels[1]}'s draw {first:,} of {output.name} is {labels[0]}'s draw {second:,}, and so on: {fix}."
                )
                return Diagnosis("shifted-index", output.name, text)
    return None


def _values(tape: Tape, r_site: int) -> Floats:
    queue = tape.queues[tape.sites[r_site].family]
    if len(queue.pool) and tape.sites[r_site].family != "discrete":
        return queue.pool
    return np.asarray((queue.location + queue.scale * queue.standard)[queue.sites() == r_site])


def _place(held: np.float64, values: Floats) -> int | None:
    """Which variate a number is, as drawn or as a variance or sd of it. A whole number could be any."""
    with np.errstate(all="ignore"):
        forms = (held, 1 / held, held**2, held**-2) if held % 1 else ()
        return next((int(i) for x in forms for i in np.flatnonzero(np.isclose(values, x, 1e-12, 0))), None)


def _feeding(tape: Tape, r_site: int, outputs: Sequence[Output]) -> Iterator[Output]:
    """The outputs that hold one of a site's variates."""
    values = _values(tape, r_site)
    for output in (output for output in outputs[:_MOST_OUTPUTS] if output.numeric and output.aligned):
        if _place(output.pair.reference.data[output.first_wrong], values) is not None:
            yield output


def _other_iteration(tape: Tape, r_site: int, output: Output) -> tuple[int, int] | None:
    """Which of the site's variates R has kept and which the port has, from 1, where they differ."""
    values, index = _values(tape, r_site), output.first_wrong
    theirs, mine = (_place(side.data[index], values) for side in (output.pair.reference, output.pair.port))
    if theirs is None or mine is None or theirs == mine or len(tape.queues[tape.sites[r_site].family].pool):
        return None
    return theirs + 1, mine + 1


def _quantity(trial: Trial, link: Link) -> str:
    """The output that a site's variates become, or failing that the first to differ."""
    fed = itertools.chain(_feeding(trial.tape, link.r_site, trial.differing), trial.differing)
    return next((output.name for output in fed), trial.tape.sites[link.r_site].function)


def _link_behind(inspected: Trial, output: Output) -> Link | None:
    return next((link for link in inspected.log.links if any(_feeding(inspected.tape, link.r_site, [output]))), None)
