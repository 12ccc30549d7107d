"""The last piece's outputs against one batch's."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesparity.align.compare import FAR, agree, nudged
from bayesparity.align.outputs import pair_outputs
from bayesparity.align.trees import Path, is_text, leaf_at, map_leaves
from bayesparity.checks.sequential import recorded
from bayesparity.checks.sequential.options import Options
from bayesparity.checks.sequential.splits import Split
from bayesparity.checks.sequential.updater import Chain, Updater
from bayesparity.checks.values.judge import RAISED, Judge, Outcome
from bayesparity.core.check import Matching
from bayesparity.core.side import Answer, Call
from bayesparity.core.values import Array, Record, Value
from bayesparity.errors import SuiteError
from bayesparity.inputs.feedback import by_name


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

    def __call__(self, splits: Sequence[Split]) -> list[Compared]:
        batches = list(self.updater.side.run([Call(args=split.whole) for split in splits]))
        self._refuse_random(splits, batches)
        rows = zip(splits, self.updater.chains(splits), batches, strict=True)
        return [Compared(split, chain, self._outcome(split, chain, batch), batch.error) for split, chain, batch in rows]

    def _outcome(self, split: Split, chain: Chain, batch: Answer) -> Outcome:
        if batch.value is None:
            text = f"One batch raises where the pieces do not: {batch.error}"
            return Outcome(problems={} if chain.error else {RAISED: text})
        if chain.error:
            return Outcome(
                problems={RAISED: f"Piece {len(chain.calls)} raises where one batch does not: {chain.error}"}
            )
        whole, last = self.updater.record(batch.value), by_name(chain.values[-1])
        last |= {name: Array(np.asarray(sum(self._terms(chain, name)))) for name in self._options.additive}
        noise = functools.partial(recorded.noise, self.updater.side, split, lambda: self._noise(split, chain, whole))
        return self._judge(Answer(whole), Answer(Record(tuple(last), tuple(last.values()))), noise)

    def _terms(self, chain: Chain, name: str) -> list[np.ndarray]:
        terms = [by_name(value).get(name) for value in chain.values]
        numbers = [term.data for term in terms if isinstance(term, Array) and not is_text(term)]
        if len(numbers) < len(terms) or len({term.shape for term in numbers}) > 1:
            raise SuiteError(f"`additive` names `{name}`, which is not numbers of one shape in every piece.")
        return numbers

    def _noise(self, split: Split, chain: Chain, whole: Record) -> Value:
        """How far rounding the inputs can move each output.

        The code is its own reference here, and a few ulps would move an unstable formula by its own large error. So
        the inputs are moved much further, and the change is scaled back, which leaves the problem's sensitivity.
        """
        side = self.updater.side
        probes = nudged({**side.setup.args, **split.whole})[1::2]
        answers = side.run([Call(args=probe) for probe in probes])
        moved = [self.updater.record(answer.value) for answer in list(answers) if answer.value is not None]
        # Rounding a running mean moves every row behind it at once, where the probes move rows independently.
        margin = min(max(4, math.sqrt(split.cuts[-1]) / 2), 32)

        def sensitivity(path: Path, leaf: Array) -> Array:
            noise = np.zeros(leaf.data.shape)
            for other in (leaf_at(value, path) for value in moved):
                if other and other.data.shape == noise.shape and not (is_text(leaf) or is_text(other)):
                    with np.errstate(all="ignore"):
                        change = np.abs(other.data - leaf.data) * margin / FAR
                    noise = np.maximum(noise, np.where(np.isfinite(change), change, 0))
            if (name := whole.names[path[0]]) in self._options.additive:
                noise = noise + self._options.tolerance(name).rtol * sum(map(np.abs, self._terms(chain, name)))
            return Array(noise, None, leaf.labels)

        return map_leaves(whole, sensitivity)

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
