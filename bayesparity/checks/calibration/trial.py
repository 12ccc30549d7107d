"""One side under test, and the stages in which it is judged."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from bayesparity.align.compare import for_output
from bayesparity.checks.calibration import facts
from bayesparity.checks.calibration.cases import Cases, Code, require_known
from bayesparity.checks.calibration.facts import Quantity
from bayesparity.checks.calibration.options import Options
from bayesparity.core.check import Context, Sides
from bayesparity.core.judgement import Fact, Judgement
from bayesparity.core.side import Side
from bayesparity.errors import SuiteError
from bayesparity.inputs.feedback import listed
from bayesparity.results import Note
from bayesparity.stats.ranks import Events, Floats, Gaps

LEVELS = (0.5, 0.8, 0.9, 0.95)
MISS_RATE = 1e-3
BATCH = 200
MOST_PAIRS = 45
_FIRST_STAGE = 400
_GROWTH = 1.3

LIKELIHOOD = Quantity("log-likelihood", "likelihood", "log-likelihood")


def stages(budget: int) -> list[int]:
    """The numbers of replicates at which a verdict is sought."""
    totals = [_FIRST_STAGE]
    while totals[-1] < budget:
        totals.append(BATCH * math.ceil(totals[-1] * _GROWTH / BATCH))
    return [*totals[:-1], budget]


def pair_quantities(names: list[str], pairs: NDArray[np.intp]) -> list[Quantity]:
    return [Quantity(f"{names[i]} × {names[j]}", "pair", f"{names[i]} × {names[j]}") for i, j in pairs]


def strongest_pairs(strength: Floats) -> NDArray[np.intp]:
    """Every pair of elements, or as many as are tested, given a square matrix of how suspect each is."""
    pairs = np.column_stack(np.triu_indices(len(strength), 1))
    return pairs[np.sort(np.argsort(-np.nan_to_num(np.abs(strength[tuple(pairs.T)])), kind="stable")[:MOST_PAIRS])]


class Trial(ABC):
    """Gathers one side's evidence a batch at a time."""

    code: Code
    events: Events
    quantities: list[Quantity]
    obstacle: tuple[Fact, Fact] | None = None
    """Why no number of replicates can give a verdict, and what would."""

    def __init__(self, side: Side, sides: Sides, options: Options, context: Context) -> None:
        self.label, self.options, self.context = side.label, options, context
        self.count = 0
        self.notes: list[Note] = []
        self.scope: list[Fact] = []
        self._sides = sides

    @property
    def tested(self) -> facts.Tested:
        return facts.Tested(self.label, self.count)

    @abstractmethod
    def add(self, cases: Cases) -> None: ...

    def can_prepare(self, start: int) -> bool:
        """Whether, from this replicate on, only `prepare` calls the side, so that it can run beside the rest."""
        return False

    def prepare(self, cases: Cases) -> None:  # noqa: B027
        """Call the side ahead of `add`."""

    @abstractmethod
    def gaps(self, tail: float) -> Gaps: ...

    @abstractmethod
    def describe(self, result: Judgement, gaps: Gaps, threshold: float, reach: float) -> Judgement:
        """Fill in a verdict's reasons and evidence. A p-value up to `threshold` is a difference."""

    def judge(self) -> Judgement | None:
        """The verdict so far, or None where more replicates are due.

        The false-alarm rate is divided among sides, stages, quantities and events. A pass needs every limit within
        the resolution, so the miss rate is divided among the stages alone.
        """
        looks = len(stages(self.options.budget))
        gaps = self.gaps(MISS_RATE / looks)
        threshold = self.context.false_fail_rate / (len(self._sides.given()) * looks * gaps.p_value.size)
        reaches, failing = (gaps.reach / self.events.scale).max(axis=1), gaps.p_value.min(axis=1) <= threshold
        watched, all_known_fail = self._beside_known(failing)
        reach = float(reaches[watched].max(initial=0))
        is_last = self.count >= self.options.budget
        if failing[watched].any() or (
            failing.any() and reach <= self.options.resolution and (all_known_fail or is_last)
        ):
            result = Judgement("calibration", "fail", ())
        elif not failing.any() and reaches.max() <= self.options.resolution:
            result = Judgement("calibration", "pass", ())
        elif not is_last:
            return None
        else:
            result = self._out_of_budget(gaps, reach if failing.any() else float(reaches.max()), bool(failing.any()))
        return self.describe(result, gaps, threshold, float(reaches.max()))

    def _beside_known(self, failing: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], bool]:
        """The quantities that must still be settled when others are declared to fail, and whether those all have."""
        declared = np.zeros((len(self.context.known), len(self.quantities)), bool)
        for row, name in zip(declared, self.context.known, strict=True):
            row[:] = [for_output({name: True}, quantity.subject, False) for quantity in self.quantities]
        alone = np.array([quantity.family == "parameter" for quantity in self.quantities])
        # A wrong parameter spoils the joint quantities too.
        watched = ~declared.any(axis=0) & (alone | ~(declared & alone).any())
        return watched, bool((declared & failing).any(axis=1).all())

    def _out_of_budget(self, gaps: Gaps, reach: float, known_fails: bool) -> Judgement:
        resolution = self.options.resolution
        needed = 1000 * math.ceil(self.count * max(2, 1.3 * (reach / resolution) ** 2) / 1000)
        suspect = self.quantities[int(gaps.p_value.min(axis=1).argmin())]
        is_suspect = gaps.p_value.min() * gaps.p_value.size < 0.01 and not known_fails
        reason = facts.Unresolved(self.tested, reach, resolution, known_fails, suspect.name if is_suspect else "")
        return Judgement("calibration", "inconclusive", (reason,), next_step=(facts.MoreReplicates(needed),))

    def rng(self, cases: Cases, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.code.side.setup.seed_of(cases.start), purpose])

    def note(self, text: str) -> None:
        self.notes.append(Note("layout", text, self.label))

    def helper(self, key: str, pilot: Cases, parameters: Collection[str]) -> Code | None:
        if key not in self._sides.helpers:
            return None
        helper = Code(self._sides.helpers[key], pilot.columns, self.options.is_vectorised(key))
        require_known(helper, key, {*parameters, *self.code.takes}, self.label)
        if not set(helper.takes) & set(parameters):
            raise SuiteError(f"`{key}` must take the parameters by name, but takes none of {listed(parameters)}.")
        return helper

    def account_for(self, pilot: Cases, parameters: Collection[str], returned: Collection[str]) -> None:
        """Nothing that the simulator or the side returns is passed over in silence."""
        ignore = self.context.matching.ignore
        if absent := [name for name in parameters if name not in pilot.columns]:
            raise SuiteError(f"`parameters` names {listed(absent)}, but `simulate` returns {listed(pilot.columns)}.")
        spare = [name for name in pilot.columns if name not in (*parameters, *self.code.takes, *ignore)]
        if not parameters or (spare and not self.options.parameters):
            raise SuiteError(
                f"`simulate` returns {listed(spare or pilot.columns)}, which {self.label} "
                f"{'neither takes as data nor returns' if spare else 'does not return'} as parameters. "
                f"{self.label} takes {listed(self.code.takes)} and returns {listed(returned)} by name. "
                "Use the same names, map them with `rename`, or leave some out with `ignore`."
            )
        data = [name for name in self.code.takes if name not in parameters]
        self.note(f"Parameters: {listed(parameters)}. Data: {listed(data)}.")
        if extra := [name for name in returned if name not in (*parameters, *self.code.takes, *ignore)]:
            self.scope.append(facts.NotChecked(self.label, tuple(extra)))
