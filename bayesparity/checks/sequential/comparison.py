"""The last piece's outputs against one batch's."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesparity.align.compare import agree
from bayesparity.align.outputs import pair_outputs
from bayesparity.align.precision import Precision, Probe, flat
from bayesparity.align.trees import Path, is_text, map_leaves
from bayesparity.checks.sequential import recorded
from bayesparity.checks.sequential.options import Options
from bayesparity.checks.sequential.splits import Split
from bayesparity.checks.sequential.updater import Chain, Updater
from bayesparity.checks.values.facts import Raised
from bayesparity.checks.values.judge import RAISED, Evidence, Judge, Outcome
from bayesparity.core.check import Matching
from bayesparity.core.side import Answer, Call
from bayesparity.core.values import Array, Record
from bayesparity.errors import SuiteError
from bayesparity.inputs.feedback import by_name

_EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Compared:
    split: Split
    chain: Chain
    outcome: Outcome
    error: str | None
    """What the one batch raised."""


class Comparison:
    def __init__(self, updater: Updater, options: Options, matching: Matching) -> None:
        self.updater, self._options = updater, options
        self._judge = Judge(("one batch", "pieces"), options, Matching(ignore=matching.ignore))
        self._probe = Probe(updater.side, updater.record)

    def __call__(self, splits: Sequence[Split]) -> list[Compared]:
        batches = list(self.updater.side.run([Call(args=split.whole) for split in splits]))
        self._refuse_random(splits, batches)
        rows = zip(splits, self.updater.chains(splits), batches, strict=True)
        return [Compared(split, chain, self._outcome(split, chain, batch), batch.error) for split, chain, batch in rows]

    def _outcome(self, split: Split, chain: Chain, batch: Answer) -> Outcome:
        if batch.value is None:
            return Outcome(
                problems={} if chain.error else {RAISED: Raised("One batch", "a run in pieces", batch.error or "")}
            )
        if chain.error:
            return Outcome(problems={RAISED: Raised(f"Piece {len(chain.calls)}", "one batch", chain.error)})
        whole, last = self.updater.record(batch.value), by_name(chain.values[-1])
        last |= {name: Array(np.asarray(sum(self._terms(chain, name)))) for name in self._options.additive}
        compute = functools.partial(self._precision, split, chain, whole)
        precision = functools.cache(lambda: recorded.precision(self.updater.side, split, compute))
        outcome = self._judge(
            Answer(whole), Answer(Record(tuple(last), tuple(last.values()))), Evidence(lambda _: precision())
        )
        # The code is its own reference here, so an unstable answer is the very fault that is looked for.
        unstable = {doubt.gap.pair.name: doubt.gap for doubt in outcome.doubts}
        return dataclasses.replace(outcome, problems={**unstable, **outcome.problems}, doubts=[])

    def _terms(self, chain: Chain, name: str) -> list[np.ndarray]:
        terms = [by_name(value).get(name) for value in chain.values]
        numbers = [term.data for term in terms if isinstance(term, Array) and not is_text(term)]
        if len(numbers) < len(terms) or len({term.shape for term in numbers}) > 1:
            raise SuiteError(f"`additive` names `{name}`, which is not numbers of one shape in every piece.")
        return numbers

    def _precision(self, split: Split, chain: Chain, whole: Record) -> Precision:
        precision = self._probe.precision(split.whole, whole)

        def of_terms(path: Path, leaf: Array) -> Array:
            """A sum is no more precise than its terms."""
            noise = np.zeros(leaf.data.shape)
            if (name := whole.names[path[0]]) in self._options.additive:
                noise = noise + _EPSILON * sum(map(np.abs, self._terms(chain, name)))
            return Array(noise)

        # Rounding a running mean moves every row behind it at once, where the probes move rows independently.
        margin = min(max(1, math.sqrt(split.cuts[-1]) / 8), 8)
        sensitivity = margin * precision.sensitivity + np.nan_to_num(flat(map_leaves(whole, of_terms), whole))
        return dataclasses.replace(precision, sensitivity=sensitivity)

    def _refuse_random(self, splits: Sequence[Split], batches: Sequence[Answer]) -> None:
        drawn = [(s, batch.value) for s, batch in zip(splits, batches, strict=True) if batch.drew and batch.value][-3:]
        again = list(self.updater.side.run([Call(1, split.whole) for split, _ in drawn])) if drawn else []
        for (_, first), second in zip(drawn, again, strict=True):
            one, other = (self.updater.record(value) for value in (first, second.value or first))
            pairs = pair_outputs(one, other, self._judge.matching)
            if varying := [pair.name for pair in pairs if not agree(pair, self._options.tolerance(pair.name))]:
                raise SuiteError(
                    f"{self.updater.side.label}'s {varying[0]} changes with the seed, so pieces cannot equal "
                    "one batch. Leave random outputs out with `ignore`."
                )
