"""A fit function, bound to the simulator's variables."""

import contextlib
from collections.abc import Iterable, Iterator

import numpy as np

from bayesparity.align.trees import leaves
from bayesparity.checks.calibration import recorded
from bayesparity.checks.calibration.cases import Cases, Code, element_names, numeric_parts
from bayesparity.checks.calibration.draws import Reader, has_names, holds_laws, outputs_of, sampled
from bayesparity.checks.calibration.options import Options
from bayesparity.checks.calibration.pilot import is_constant
from bayesparity.checks.calibration.trial import Trial
from bayesparity.core.check import Context, Sides
from bayesparity.core.side import Side
from bayesparity.errors import SuiteError
from bayesparity.inputs.feedback import by_name, listed
from bayesparity.stats.ranks import Floats

# A vectorised fit gets a batch in several calls, which can be spread over processes.
_PER_CALL = 50


class FitTrial(Trial):
    """The data are the simulated variables that the fit takes, and the parameters those that it returns."""

    def __init__(self, side: Side, sides: Sides, options: Options, context: Context, pilot: Cases) -> None:
        super().__init__(side, sides, options, context)
        withheld = (*options.parameters, *side.setup.target.outputs)
        self.code = Code(side, [name for name in pilot.columns if name not in withheld], options.is_vectorised("fit"))
        first = pilot.part(0, 2)
        sizes, self.has_laws = recorded.outputs(self.code, first, lambda: self._probe(first))
        if options.interval_level and sizes.keys().isdisjoint(pilot.columns) and len(sizes) == 2:
            # The names are those of the two limits.
            sizes = {}
        candidates = [name for name in pilot.columns if name not in context.matching.ignore]
        if sizes:
            found = [name for name in candidates if name in sizes and not self._is_echo(name, sizes[name], first)]
        else:
            found = [name for name in candidates if name not in self.code.takes]
        parameters = options.parameters or found
        self.code.takes = [name for name in self.code.takes if name not in parameters]
        self.account_for(pilot, parameters, sizes)
        if not sizes and len(parameters) > 1:
            self.note("The draws have no names, so they are matched to the parameters by position.")
        self.shapes = pilot.shapes(parameters)
        self.elements = element_names(self.shapes)
        self.reader = Reader(self.label, self.shapes, context.matching, bool(sizes), self.code.vectorised)

    def blocks(self, cases: Cases, turn: int = 0) -> Iterator[Floats]:
        """The draws of one replicate or of all, shaped (replicates, elements, chains, draws)."""
        rng = self.rng(cases, 10 + turn)
        step = _PER_CALL if self.code.vectorised else cases.count
        parts = [cases.part(offset, step) for offset in range(0, cases.count, step)]
        for index, value in enumerate(self.code.each(parts, turn)):
            block = self.reader.read(value, rng)
            if self.code.vectorised and len(block) != parts[index].count:
                raise SuiteError(f"With `vectorised`, {self.label}'s results must have a first axis of replicates.")
            yield block

    def limits(self, cases: Cases) -> Floats:
        """Each element's interval, as returned or else the central 95% of its draws: (replicates, elements, 2)."""
        blocks = [block.reshape(*block.shape[:2], -1) for block in self.blocks(cases)]
        if not self.options.interval_level:
            return np.concatenate([np.moveaxis(np.quantile(block, [0.025, 0.975], axis=2), 0, 2) for block in blocks])
        if any(block.shape[2] != 2 or (block[:, :, 0] > block[:, :, 1]).any() for block in blocks):
            raise SuiteError(f"With `interval_level`, {self.label} must return each lower limit and then its upper.")
        return np.concatenate(blocks)

    def require_variation(self, pilot: Cases, tested: Iterable[int]) -> None:
        """`tested` indexes the elements."""
        constant = is_constant(pilot.matrix(self.shapes))
        if self.options.method == "prior" and (stuck := [self.elements[at] for at in tested if constant[at]]):
            raise SuiteError(
                f"`simulate` returns the same {listed(stuck)} every time. Draw it from the prior, "
                'or set method = "fixed" to check coverage at fixed parameters.'
            )
        data = Cases(0, pilot.count, {name: pilot.columns[name] for name in self.code.takes})
        if len({data.part(at, 1).digest() for at in range(data.count)}) == 1:
            raise SuiteError(
                f"{self.label} takes no data that change between replicates: it takes {listed(self.code.takes)}."
            )

    def _probe(self, cases: Cases) -> tuple[dict[str, int], bool]:
        value, *_ = self.code.values(cases)
        has_laws, value = holds_laws(value), sampled(value, self.rng(cases, 0))
        if not has_names(value):
            return {}, has_laws
        # `simulate` returns data as well, so each of its variables is looked for by itself.
        shapes: dict[str, tuple[int, ...]] = {}
        for name, column in cases.columns.items():
            shape = {name: column.shape[1:] if isinstance(column, np.ndarray) and column.size else ()}
            with contextlib.suppress(SuiteError):
                outputs_of(value, shape, self.context.matching, self.label, [])
                shapes |= shape
        spare: list[str] = []
        outputs = outputs_of(value, shapes, self.context.matching, self.label, spare) if shapes else by_name(value)
        sizes = {name: sum(leaf.data.size for _, _, leaf in leaves(item)) for name, item in outputs.items()}
        return dict.fromkeys((name for name in spare if name not in cases.columns), 0) | sizes, has_laws

    def _is_echo(self, name: str, size: int, cases: Cases) -> bool:
        """Whether the fit merely hands back some of its data."""
        given = cases.columns[name] if self.code.vectorised else cases.columns[name][0]
        return name in self.code.takes and size == sum(map(np.size, numeric_parts(name, given).values()))
