"""Meeting a port that makes a decision from another family than R does: a uniform on one side, and on the other
a Bernoulli, a category or an exponential. Such a tape can prove agreement, but never a difference.
"""

import dataclasses
from collections.abc import Iterator

import numpy as np

from bayesparity.instruments.tape.plan import Log, Plan
from bayesparity.instruments.tape.tape import Floats, Ints, Queue, Tape

_FROM_UNIFORM = ("binomial", "categorical", "exponential-rate", "exponential-scale")


def bridged(tape: Tape, log: Log) -> Iterator[tuple[str, Tape, Plan]]:
    asked = {site.site.form for site in log.sites}
    offered = {site.form for site in tape.sites}
    families = {site.family for site in tape.sites}
    lacking = frozenset(
        form
        for form in asked.intersection(_FROM_UNIFORM)
        if ("exponential-rate" not in offered if form.startswith("exponential") else "discrete" not in families)
    )
    if lacking and "uniform" in offered:
        yield (
            f"R's uniforms stand for the port's {' and '.join(sorted(lacking))} variates",
            tape,
            Plan(from_uniform=lacking),
        )
    if "uniform" in asked:
        discrete = "discrete" in families and not asked & {"binomial", "categorical"}
        exponential = "exponential-rate" in offered and not any(form.startswith("exponential") for form in asked)
        if (discrete or exponential) and (changed := as_uniforms(tape, discrete, exponential)):
            yield "R's decisions are handed to the port as the uniforms that would make them", changed, Plan()


def as_uniforms(tape: Tape, discrete: bool = True, exponential: bool = True) -> Tape | None:
    """The tape with those variates moved to the uniform queue, or None where that cannot be done."""
    queues = dict(tape.queues)
    parts = [
        (queue, np.ones(len(queue.call_sites), bool), queue.standard) for queue in [queues.get("uniform")] if queue
    ]
    if discrete and (queue := queues.pop("discrete", None)):
        if (queue.shapes[0] != 1).any():
            return None
        parts.append((queue, np.ones(len(queue.call_sites), bool), _deciding_uniforms(queue)))
    if exponential and (queue := queues.pop("gamma", None)):
        moved = np.array([site.form == "exponential-rate" for site in tape.sites])[queue.call_sites]
        parts.append((queue, moved, np.exp(-queue.standard[np.repeat(moved, queue.call_sizes)])))
        if not moved.all():
            queues["gamma"] = _only(queue, ~moved)
    if not any(calls.any() for _, calls, _ in parts):
        return None
    sites, sizes, draws = (
        np.concatenate([getattr(queue, column)[calls] for queue, calls, _ in parts])
        for column in ("call_sites", "call_sizes", "call_draws")
    )
    values = np.concatenate([values for _, _, values in parts])[np.repeat(draws, sizes).argsort(kind="stable")]
    order = draws.argsort()
    queues["uniform"] = Queue(sites[order], sizes[order], draws[order], values)
    renamed = [dataclasses.replace(site, form="uniform") if i in sites else site for i, site in enumerate(tape.sites)]
    return dataclasses.replace(tape, sites=tuple(renamed), queues=queues)


def _only(queue: Queue, calls: Ints) -> Queue:
    kept = np.repeat(calls, queue.call_sizes)
    return Queue(
        queue.call_sites[calls],
        queue.call_sizes[calls],
        queue.call_draws[calls],
        queue.standard[kept],
        (queue.full(queue.shapes[0])[kept],),
        scale=queue.full(queue.scale)[kept],
    )


def _deciding_uniforms(queue: Queue) -> Floats:
    """Uniforms that give R's outcomes: `u < p` for a Bernoulli, and a search of cumulative chances for a category."""
    outcome, width, start = queue.standard, queue.full(queue.width), queue.full(queue.start)
    low, high = outcome / width, (outcome + 1) / width
    listed = (start >= 0) & (width != 2)
    for count in np.unique(width[listed]).tolist():
        own = listed & (width == count)
        chances = queue.pool[start[own, None] + np.arange(count)]
        chosen = np.arange(len(chances)), outcome[own].astype(int)
        high[own] = chances.cumsum(axis=1)[chosen]
        low[own] = high[own] - chances[chosen]
    chance, two = queue.full(queue.shapes[1]), width == 2
    low = np.where(two, np.where(outcome == 1, 0.0, chance), low)
    high = np.where(two, np.where(outcome == 1, chance, 1.0), high)
    # Seeded by the outcomes, so that each tape has its own uniforms and a rerun the same ones.
    rng = np.random.default_rng([len(outcome), int(outcome @ np.arange(len(outcome))) % 2**32])
    return np.asarray(low + (high - low) * rng.random(len(outcome)))
