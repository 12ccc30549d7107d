"""The facts of a lockstep check, in words."""

from collections.abc import Iterable

from bayesparity.align.compare import describe_gap, element_text
from bayesparity.align.trees import labels_of
from bayesparity.checks.lockstep import facts
from bayesparity.checks.lockstep.facts import Cause, Labels, Limit
from bayesparity.checks.lockstep.gaps import CHAIN, Output
from bayesparity.core.names import indexed, listing, plural
from bayesparity.instruments.tape.tape import MOST_NUMBERS, Site
from bayesparity.report.sentences import sentence, sentences

_DISTRIBUTION = 'kind = "distribution", which needs no shared variates.'
_LIMITS = {
    Limit.PRINTED: "Printed numbers are compared to their last digit.",
    Limit.COUNTS: "A count or proportion shows a difference only if that changes it.",
    Limit.EITHER_SIGN: "Draws that take either sign are measured against their median size at least.",
}
sentence.register(Limit, _LIMITS.__getitem__)


def _named(sites: Iterable[Site]) -> str:
    return listing([str(site) for site in sites])


def _places(sites: Iterable[Site]) -> str:
    return listing([site.place for site in sites])


@sentence.register
def _(fact: facts.Obstacle) -> str:
    return f"{_cause(fact)} {sentences(fact.hints)}".strip()


def _cause(fact: facts.Obstacle) -> str:
    (reference, port), theirs, mine = fact.labels, _named(fact.reference_sites), _named(fact.port_sites)
    compiled = f"compiled code ({listing(fact.names)})" if fact.names else "compiled code"
    match fact.cause:
        case Cause.TAPE_FULL:
            return f"{reference} draws more than the {MOST_NUMBERS:,} numbers that a tape holds."
        case Cause.REFERENCE_OFF_TAPE:
            names = [
                compiled + f" before {site.place}" * bool(site.place) if site.function == "compiled" else str(site)
                for site in fact.reference_sites
            ]
            return f"{reference} draws outside the tape, in {listing(names)}."
        case Cause.EMPTY_TAPE:
            return f"{reference} drew nothing that the tape can record: it is not random, or it draws in {compiled}."
        case Cause.REFERENCE_RESEEDS:
            where = _places(fact.reference_sites)
            return (
                f"{reference} reuses a seed within one run, at {where}, and {port} does not: the tape repeats itself."
            )
        case Cause.PORT_OFF_TAPE:
            return f"{port} draws outside the tape, with {mine}."
        case Cause.NO_REQUESTS:
            return f"{port} asks for no variate: it is not random, or it has a generator that the tape cannot reach."
        case Cause.UNREPEATABLE:
            return f"{port} gives two results on one tape, so it keeps state between calls or draws off the tape."
        case Cause.DREW_ON_IMPORT:
            return f"The outputs differ, but a module of {port}'s drew as it was imported, outside the tape."
        case Cause.RAISED:
            return f"{port} runs on its own variates, but on {reference}'s it raised {fact.names[0]}."
        case Cause.OTHER_FAMILIES:
            asks = f"where {port} uses {mine}" if fact.port_sites else f"which {port} never asks for"
            return f"The variates cannot be aligned: {reference} draws with {theirs}, {asks}."
        case Cause.OTHER_PORTIONS:
            count = plural(int(fact.numbers[0]), f"{fact.names[0]} variate")
            return (
                f"The variates cannot be aligned: {reference} draws {count} with {theirs}, "
                f"and {port} {fact.numbers[1]:,} in other portions with {mine}."
            )
        case Cause.PORT_STOPPED | Cause.NEEDS_MORE_VARIATES:
            outcome = "it was stopped" if fact.cause is Cause.PORT_STOPPED else "its outputs depend on them"
            return f"{port} asks for variates that {reference} did not draw, with {mine}, and {outcome}."
        case Cause.MORE_ORDERS:
            tried = fact.numbers[0] + 1
            return f"The outputs differ in the {tried} orders of the variates that were tried, but there are more."
        case Cause.ORDER_BY_CHANCE:
            return "The outputs agree on one tape in one order and on the next in another, which may be chance."
        case Cause.AMPLIFIED_ROUNDING:
            equal, gap = int(fact.numbers[0]), fact.numbers[1]
            start = f"The first {plural(equal, 'draw')} of {fact.names[0]} agree. Then the" if equal else "The"
            return f"{start} difference reaches {gap:.1g}, but it is rounding: {port}'s own rounding error is as large."
        case Cause.SOLVER:
            solvers = listing(fact.names)
            return f"The sides part by only {fact.numbers[0]:.1g}, for which the tolerance of {solvers} could account."
        case Cause.RESIDUE:
            return (
                f"Only values near 0 in {listing(fact.names)} differ, by up to {fact.numbers[0]:.1g}. That could be "
                f"{reference}'s rounding, but {port}'s own does not show it."
            )
        case Cause.FEW_DIGITS:
            return f"Too few digits of {listing(fact.names)} are printed to tell a difference from rounding."
        case Cause.CANNOT_RUN:
            return f"It could not be run. {fact.names[0]}"


@sentence.register
def _(fact: facts.WayRound) -> str:
    obstacle = fact.obstacle
    if obstacle.cause is Cause.MORE_ORDERS:
        return f"Try more with `orders = {max(10 * obstacle.numbers[0], 100)}`, or draw in the same order as R."
    return {
        Cause.TAPE_FULL: "Run fewer iterations: a few hundred are enough for lockstep.",
        Cause.EMPTY_TAPE: 'Use kind = "values" if it is not random, and kind = "distribution" if it is.',
        Cause.REFERENCE_RESEEDS: f"Seed {obstacle.labels[0]} once, or give each `set.seed` its own number.",
        Cause.DREW_ON_IMPORT: "Pass the simulated data to both sides as `args`.",
        Cause.OTHER_FAMILIES: f"Draw from the same families on both sides. Or use {_DISTRIBUTION}",
        Cause.RESIDUE: "If those values should be 0, set an `atol` for that output.",
        Cause.FEW_DIGITS: "Print more digits, or name the variables in `outputs`.",
        Cause.ORDER_BY_CHANCE: "Return the draws themselves from both sides.",
        Cause.SOLVER: f"Give both sides the solver's answer in `args`, or raise `rtol`. Use {_DISTRIBUTION}",
        Cause.AMPLIFIED_ROUNDING: (
            f"Use double precision, run fewer iterations and keep them all, or raise `rtol`. Use {_DISTRIBUTION}"
        ),
    }.get(obstacle.cause, f"Use {_DISTRIBUTION}")


@sentence.register
def _(fact: facts.WithoutReplacement) -> str:
    return f"Only {fact.label} samples without replacement there: that is R's default, but not NumPy's."


@sentence.register
def _(fact: facts.SharedVariate) -> str:
    return (
        f"{fact.sites[1].place} draws one variate where {fact.sites[0].place} draws {fact.size or 'several'}. "
        f"If {fact.label} uses it for every element, pass `size`."
    )


@sentence.register
def _(fact: facts.RequestDiffers) -> str:
    (reference, port), asked = fact.sites, fact.requests
    text = f"draw {fact.draw:,}: {reference.place or reference} asks for {asked[0]}; {port.place} asks for {asked[1]}."
    if fact.only_at_first:
        text += " Only {:,} of its {:,} draws differ, none after number {:,}.".format(*fact.only_at_first)
    return " ".join([text, *fact.advice])


@sentence.register
def _(fact: facts.OtherDistributions) -> str:
    return f"{fact.labels[1]} asks for other distributions than {fact.labels[0]}."


def _first_difference(output: Output, labels: Labels) -> str:
    index = output.first_wrong
    where = [
        keys[i] if keys and axis != output.axis else i + 1 + output.first_row * (axis == output.axis)
        for axis, (keys, i) in enumerate(zip(labels_of(output.pair.reference), index, strict=True))
    ]
    first, second = (element_text(side, index) for side in (output.pair.reference, output.pair.port))
    return f"{indexed(output.name, where)} is {first} in {labels[0]} and {second} in {labels[1]}."


def _difference(output: Output, labels: Labels) -> str:
    """Where an output first differs, and how the difference goes on."""
    if not output.aligned or len(output.along) < CHAIN:
        return describe_gap(output.pair, output.wrong, labels)
    text, rows = _first_difference(output, labels), output.wrong_rows
    text += f" {len(rows):,} of {len(output.along):,} draws {'differs' if len(rows) == 1 else 'differ'}."
    before = output.along[: rows[0]].max(initial=0.0)
    if output.dies_out and len(rows) > 1:
        last = rows[-1] + 1 + output.first_row
        text += f" The difference dies out after draw {last:,}, as that of a starting value does."
    elif rows[0] and output.along[rows[0]] > 1000 * before:
        text += f" It jumps there from {before:.1g} to {output.along[rows[0]]:.1g} (relative)."
    elif rows[0]:
        text += " It grows gradually, but faster than rounding would make it."
    return text


@sentence.register
def _(fact: facts.OutputDiffers) -> str:
    text = _difference(fact.output, fact.labels)
    if fact.holds_variates:
        text += " It comes from {}, which {} stands for.".format(*fact.sites)
    elif fact.sites:
        text += " No request is seen to differ, so compare the arithmetic from {} and {} on.".format(*fact.sites)
    if fact.kept:
        text += " R keeps that call's variate {:,} there and the port its variate {:,}:".format(*fact.kept)
        text += " compare burn-in, thinning and indices."
    return text


@sentence.register
def _(fact: facts.DiffersBeforeRequests) -> str:
    return (
        f"{_first_difference(fact.output, fact.labels)} That is before any request differs, so compare what is done "
        f"with the variates of {fact.sites[0]} and {fact.sites[1]}."
    )


@sentence.register
def _(fact: facts.AlsoDiffers) -> str:
    return f"{fact.name} differs too."


@sentence.register
def _(fact: facts.EmptyFirstRow) -> str:
    return f"{fact.name} has a first draw that was never filled in, and the others one place late."


@sentence.register
def _(fact: facts.ReusesSeed) -> str:
    return (
        f"{fact.labels[1]} reuses a seed {plural(fact.times[1], 'time')} within one run, at {_places(fact.sites)}, and "
        f"{fact.labels[0]} does not{' as often' * bool(fact.times[0])}, so its random numbers repeat."
    )


@sentence.register
def _(fact: facts.RepeatsValues) -> str:
    reference, port = fact.labels
    return f"On its own random numbers, {port}'s {fact.name} keeps repeating values, and on {reference}'s it does not."


@sentence.register
def _(fact: facts.OtherAlgorithm) -> str:
    tried = f" No other order of the variates fits ({fact.orders_tried:,} tried)." * bool(fact.orders_tried)
    return f"Not the same algorithm: {sentence(fact.first)}{tried}"


@sentence.register
def _(fact: facts.FollowsExcept) -> str:
    return f"{fact.labels[1]} follows {fact.labels[0]} draw for draw, except that {sentence(fact.first)}"


@sentence.register
def _(fact: facts.Equal) -> str:
    reference, port = fact.labels
    return (
        f"Equal draw for draw: given {reference}'s {plural(fact.variates, 'variate')}, {port} returns the same "
        f"{plural(fact.values, 'value')}, with a largest relative difference of {fact.largest_gap:.1g}."
    ) + f" That is rounding: {port}'s own rounding error is as large." * fact.by_rounding


@sentence.register
def _(fact: facts.EachValue) -> str:
    if fact.rounding is not None:
        return f"Each value to relative {fact.rounding:.1g}, the rounding that this computation amplifies."
    return f"Each value to {' or '.join(map(str, fact.tolerances))}, with no sampling error."


@sentence.register
def _(fact: facts.Decisions) -> str:
    return (
        "Where a variate accepts or rejects, a wrong density shows only if it flips a decision: "
        f"{plural(fact.count, 'decision')} agreed on {plural(fact.tapes, 'tape')}, so it flips fewer than "
        f"{min(1.0, 3 / fact.count):.2g} of them (3/N, at 95% confidence)."
    )


@sentence.register
def _(fact: facts.FailsBeyond) -> str:
    return (
        f"Equal draw for draw to {fact.tolerance}. " * bool(fact.tolerance)
        + 'A different valid sampler fails here too; kind = "distribution" judges the posterior alone.'
    )


@sentence.register
def _(fact: facts.OnTapes) -> str:
    return f"On the given arguments, and the variates of {plural(fact.count, 'run')} of {fact.label}."


@sentence.register
def _(fact: facts.RareOutcomes) -> str:
    return (
        f"{fact.site} made {plural(fact.count, 'draw')}, so an outcome with a chance below "
        f"{min(1.0, 3 / fact.count):.2g} may never have been tried (3/N, at 95% confidence)."
    )


@sentence.register
def _(fact: facts.UnusedSites) -> str:
    reference, port = fact.labels
    return (
        f"{port} uses nothing that {reference} draws with {listing([str(site) for site in fact.sites])}. That changed "
        f"no output on {plural(fact.tapes, 'tape')}, but could in up to {min(1.0, 3 / fact.tapes):.0%} of runs "
        "(3/N, at 95% confidence)."
    )


@sentence.register
def _(fact: facts.Excused) -> str:
    return f"Excused as rounding: relative gaps of up to {fact.largest_gap:.1g} in {listing(fact.names)}."


@sentence.register
def _(fact: facts.BurnIn) -> str:
    return f"Left out by `burn_in`: up to {plural(fact.draws, 'draw')} at the start of {listing(fact.names)}."


@sentence.register
def _(fact: facts.Relaid) -> str:
    return f"{fact.labels[1]}'s {listing(fact.names)} was put in {fact.labels[0]}'s layout."


@sentence.register
def _(fact: facts.Reordered) -> str:
    return f"{fact.label}'s variates were rearranged: {'; '.join(fact.order)}."


@sentence.register
def _(fact: facts.SpareVariates) -> str:
    return f"{fact.labels[1]} draws {fact.count:,} variates that {fact.labels[0]} does not. They change nothing."
