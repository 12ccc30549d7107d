"""Simulation-based calibration: where the truth ranks among a fit's draws."""

import dataclasses
import functools

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bayesparity.checks.calibration import evidence, facts, patterns, recorded
from bayesparity.checks.calibration.binomial import binomial_figure
from bayesparity.checks.calibration.cases import Cases, log_likelihoods, split_elements
from bayesparity.checks.calibration.facts import Quantity, Remark
from bayesparity.checks.calibration.fit import FitTrial
from bayesparity.checks.calibration.options import Options
from bayesparity.checks.calibration.pilot import FEWEST_DRAWS, INDEPENDENT, Plan, disagreement, plan_from, thinned
from bayesparity.checks.calibration.summaries import Predictor, Summaries, joined, summarise
from bayesparity.checks.calibration.trial import BATCH, LEVELS, LIKELIHOOD, pair_quantities
from bayesparity.core.check import Context, Sides
from bayesparity.core.judgement import Judgement
from bayesparity.core.side import Side
from bayesparity.errors import SideError, SuiteError
from bayesparity.inputs.feedback import listed
from bayesparity.results import Note
from bayesparity.stats.ranks import Events, Floats, Gaps, binomial_band, count_below, to_ranks, uniform_gaps

_EVENTS = Events(tuple(np.arange(1, 40) / 40), LEVELS)
# Each draw costs a call of the log-likelihood.
_LIKELIHOOD_DRAWS = 9
_VECTORISED_LIKELIHOOD_DRAWS = 39
_LEARN_AT = (BATCH // 2, 2 * BATCH, 4 * BATCH, 10 * BATCH)
# These first replicates are also ranked under transforms and, where draws are autocorrelated, fitted twice.
_EARLY = 2 * BATCH
_STANDARD_ERRORS = 3
_SHARED_ERRORS = 5


class RankTrial(FitTrial):
    events = _EVENTS

    def __init__(self, side: Side, sides: Sides, options: Options, context: Context, pilot: Cases) -> None:
        super().__init__(side, sides, options, context, pilot)
        self.plan = plan = recorded.plan(self.code, pilot, lambda: self._plan(pilot))
        self._tested = np.flatnonzero(~plan.fixed)
        self.require_variation(pilot, self._tested.tolist())
        if not self._tested.size:
            raise SuiteError(f"{self.label}'s draws all equal the simulator's constants, so there is nothing to check.")
        names = [self.elements[at] for at in self._tested]
        # At fixed parameters, only each parameter's own intervals are meant to cover.
        self._from_prior = options.method == "prior"
        is_joint = self._from_prior and not (self.has_laws and len(names) > 1)
        self._pairs = plan.pairs if is_joint else plan.pairs[:0]
        self._likelihood = self.helper("log_likelihood", pilot, self.shapes) if is_joint else None
        self.quantities = [Quantity(name, "parameter", name) for name in names] + pair_quantities(names, self._pairs)
        self._kept = [plan.kept] * len(self.quantities)
        if self._likelihood:
            self.quantities.append(LIKELIHOOD)
            most = _VECTORISED_LIKELIHOOD_DRAWS if self._likelihood.vectorised else _LIKELIHOOD_DRAWS
            self._kept.append(min(plan.kept, most))
        if self._from_prior:
            self.quantities += [Quantity(f"{name} given the data", "data", name) for name in names]
        self._hits = np.zeros((len(self.quantities), len(self.events.probabilities)), np.int64)
        self._trials = np.zeros((len(self.quantities), 1), np.int64)
        self._ranks: list[Floats] = []
        self._transformed: list[Floats] = []
        self._disagreements: list[Floats] = []
        self._summaries: list[Summaries] = []
        self._predictor: Predictor | None = None
        self._prepared: dict[int, tuple[Floats, np.random.Generator]] = {}
        self._learn_at = list(_LEARN_AT)
        self._explain_plan(names, is_joint, "log_likelihood" in sides.helpers)

    def add(self, cases: Cases) -> None:
        below, transformed, apart = recorded.ranks(self.code, cases, lambda: self._count_below(cases))
        rng = self.rng(cases, 1)
        ranks = to_ranks(below, self._kept, rng)
        if transformed is not None:
            self._transformed.append(to_ranks(transformed, self.plan.kept, rng))
        if apart is not None:
            self._disagreements.append(apart)
        self._ranks.append(ranks[:, : self._tested.size])
        self.count += cases.count
        if self._from_prior:
            ranks = np.hstack([ranks, self._given_data(cases, self._ranks[-1])])
        self._hits[: ranks.shape[1]] += self.events.occur(ranks).sum(axis=0)
        self._trials[: ranks.shape[1]] += cases.count

    def can_prepare(self, start: int) -> bool:
        # Early cases and the binomial figure call the side again.
        return start >= _EARLY and not self.options.binomial

    def prepare(self, cases: Cases) -> None:
        self._prepared[cases.start] = self._fitted(cases)

    def gaps(self, tail: float) -> Gaps:
        return uniform_gaps(self._hits, self._trials, self.events.probabilities, self._slack(), tail)

    def describe(self, result: Judgement, gaps: Gaps, threshold: float, reach: float) -> Judgement:
        expected, slack = self.events.probabilities, self._slack()

        def band(row: int) -> tuple[Floats, Floats]:
            low, high = binomial_band(max(int(self._trials[row, 0]), 1), expected - slack, expected + slack, threshold)
            return low - expected, high - expected

        size = self._tested.size
        coverage = self._hits[:size, -len(LEVELS) :]
        result = evidence.with_coverage(result, self, coverage, gaps.p_value[:size, -len(LEVELS) :] <= threshold)
        figures = [*evidence.rank_figures(self, gaps, band), *binomial_figure(self)]
        result = dataclasses.replace(
            result, figures=tuple(figures), resolution=evidence.rank_resolution(self, result, reach, self.plan.kept)
        )
        if result.verdict == "fail":
            transformed = np.concatenate(self._transformed)
            return patterns.explain(
                result, self, gaps, threshold, np.concatenate(self._ranks), transformed, self.plan.kept
            )
        if result.verdict == "pass":
            families = tuple(quantity.family for quantity in self.quantities)
            return dataclasses.replace(result, reasons=(facts.RanksUniform(self.tested, families, self._from_prior),))
        if self.plan.repeats or (slack / self.events.scale).max() > self.options.resolution / 2:
            fix = Remark.RESEED if self.plan.repeats else Remark.RUN_LONGER
            return dataclasses.replace(result, next_step=(fix, *result.next_step))
        return result

    def _plan(self, pilot: Cases) -> Plan:
        once, again = ([*self.blocks(pilot.part(0, 2), turn)] for turn in (1, 2))
        repeats = all(map(np.array_equal, once, again)) and any(np.ptp(block, axis=3).any() for block in once)
        return plan_from(self.blocks(pilot), pilot.matrix(self.shapes), repeats, self.rng(pilot, 0))

    def _fitted(self, cases: Cases) -> tuple[Floats, np.random.Generator]:
        """The truth and then the kept draws, with the generator that thinned them and will break their ties."""
        rng = self.rng(cases, 0)
        truth = cases.matrix(self.shapes)[:, :, None]
        return np.concatenate([truth, self._kept_draws(cases, 0, rng)], axis=2), rng

    def _kept_draws(self, cases: Cases, turn: int, rng: np.random.Generator) -> Floats:
        kept = []
        for block in self.blocks(cases, turn):
            if block[0, 0].size < self.plan.kept:
                raise SideError(
                    f"{self.label} returned {block[0, 0].size:,} draws in one replicate, after at least "
                    f"{self.plan.returned:,} in the first ones. Make it return the same number every time."
                )
            kept.append(thinned(block, self.plan.kept, rng))
        return np.concatenate(kept)

    def _count_below(self, cases: Cases) -> tuple[NDArray[np.uint8], NDArray[np.uint8] | None, Floats | None]:
        """For each quantity, the draws below the truth. Then what only early replicates have, or None."""
        kept = self.plan.kept
        # The truth comes first among the draws, and nothing below treats it differently from them.
        pooled, rng = self._prepared.pop(cases.start) if cases.start in self._prepared else self._fitted(cases)
        tested = pooled[:, self._tested]
        samples = [tested]
        with np.errstate(all="ignore"):
            if len(self._pairs):
                centred = tested - np.sort(tested, axis=2)[:, :, kept // 2, None]
                samples.append(centred[:, self._pairs[:, 0]] * centred[:, self._pairs[:, 1]])
            if self._likelihood:
                samples.append(self._log_likelihoods(cases, pooled)[:, None])
            below = np.hstack([count_below(sample[:, :, 0], sample[:, :, 1:], rng) for sample in samples])
            if cases.start >= _EARLY:
                return below.astype(np.uint8), None, None
            truths = np.stack([change(tested[:, :, 0]) for change, _ in patterns.TRANSFORMS.values()], axis=2)
        if len(self._tested) <= patterns.MOST_SWAPPED:
            others = np.repeat(tested[:, None, :, 0], len(self._tested), axis=1)
            truths = np.concatenate([truths, others], axis=2)
        transformed = count_below(truths, tested[:, :, None, 1:], rng).astype(np.uint8)
        apart = disagreement(pooled[:, :, 1:], self._kept_draws(cases, 100, rng)) if self.plan.autocorrelated else None
        return below.astype(np.uint8), transformed, apart

    def _log_likelihoods(self, cases: Cases, pooled: Floats) -> Floats:
        code = self._likelihood
        assert code is not None
        places = [0, *(1 + np.arange(self._kept[-1]) * self.plan.kept // self._kept[-1])]
        rounds = [cases.with_columns(split_elements(pooled[:, :, place], self.shapes)) for place in places]
        values = recorded.log_likelihoods(code, rounds[-1], lambda: log_likelihoods(code, rounds))
        if np.isnan(values[:, 0]).any():
            raise SideError("`log_likelihood` is NA or NaN at parameters that `simulate` drew.")
        # A draw outside the model's range has no likelihood.
        return np.where(np.isnan(values), -np.inf, values)

    def _given_data(self, cases: Cases, ranks: Floats) -> Floats:
        """Ranks turned over wherever the data predict a low one, by a rule learnt on earlier replicates alone."""
        summaries = summarise(cases, self.code.takes)
        turned = ranks[:, :0]
        if self._predictor:
            turned = np.where(self._predictor(summaries, cases.count) < 0, 1 - ranks, ranks)
        if self._learn_at:
            self._summaries.append(summaries)
            if self.count >= self._learn_at[0]:
                del self._learn_at[0]
                seen = joined(self._summaries, list(map(len, self._ranks)))
                self._predictor = Predictor(seen, np.concatenate(self._ranks) - 0.5)
        return turned

    def _slack(self) -> Floats:
        """How far a right sampler's probabilities can be off because its kept draws are not quite independent.

        Where L draws have the error of E independent ones, an interval at level c covers c (1/E - 1/L) too seldom.
        """
        excess = (INDEPENDENT - 1) / self.plan.kept
        if self._disagreements:
            apart = np.concatenate(self._disagreements)
            limits = apart.mean(axis=0) + _STANDARD_ERRORS * apart.std(axis=0) / np.sqrt(len(apart))
            excess = max(float(limits.max()) - 1 / self.plan.kept, 0)
        tails = np.maximum(np.abs(np.array(self.events.grid) - 0.5), 0.125)
        slack = excess * np.concatenate([tails, self.events.levels])
        if self.plan.repeats:
            slack = slack + _SHARED_ERRORS * self.events.scale / (2 * np.sqrt(self.plan.effective))
        return np.asarray(slack)

    def _explain_plan(self, names: list[str], is_joint: bool, has_likelihood: bool) -> None:
        plan = self.plan
        unrankable = functools.partial(facts.Unrankable, self.label, effective=plan.effective, returned=plan.returned)
        if plan.returned == 2 and plan.is_sorted:
            self.obstacle = unrankable("interval"), Remark.GIVE_LEVEL
        elif plan.kept < FEWEST_DRAWS and plan.is_sorted:
            self.obstacle = unrankable("sorted"), Remark.KEEP_ORDER
        elif plan.kept < FEWEST_DRAWS:
            self.obstacle = unrankable("few"), facts.LongerRuns(max(2, round(100 / plan.effective)))
        self.note(
            f"Each fit returns {plan.returned:,} draws, of which about {plan.effective:,.0f} are effective. "
            f"The truth is ranked among {plan.kept} of them."
        )
        if plan.fixed.any():
            self.note(f"Constant, so not ranked: {listed([name for name in self.elements if name not in names])}.")
        if is_joint and len(self._pairs) < special.comb(len(names), 2):
            self.note(f"Of the pairs of parameters, the {len(self._pairs)} that looked most suspect were tested.")
        if not is_joint and (has_likelihood or self._from_prior):
            why = "separate distributions hold no joint law" if self._from_prior else "the parameters are fixed"
            self.note(f"Neither pairs nor the log-likelihood were ranked, because {why}.")
        if plan.repeats:
            text = "Every fit uses the same random numbers, so their error is allowed for. Pass a new seed to each."
            self.notes.append(Note("seed", text, self.label))
