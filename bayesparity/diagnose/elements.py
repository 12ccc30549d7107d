"""The comparison of outputs that are judged element by element."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bayesparity.diagnose.rules import Case, Floats, Repair


@dataclass(frozen=True)
class ElementComparison:
    """Numeric outputs on one or more sets of inputs. A repair must hold on every one."""

    labels: tuple[str, str]
    references: Sequence[Mapping[str, Floats]]
    cases: Sequence[Case]
    close: Callable[[str, Floats, Floats], bool]
    """The check's judgement of an output: its name, the reference's elements and the port's."""
    exact: bool = field(default=True, init=False)

    @property
    def names(self) -> Sequence[str]:
        return list(dict.fromkeys(name for reference in self.references for name in reference))

    @property
    def sizes(self) -> Sequence[str]:
        return list(self.cases[0].sizes) if self.cases else []

    def agrees(self, name: str, repair: Repair) -> bool:
        compared = False
        for reference, case in zip(self.references, self.cases, strict=True):
            if name not in reference:
                continue
            try:
                repaired = repair(replace(case, references=reference))
            except KeyError:
                return False
            kept = ~np.ma.getmaskarray(repaired)
            if kept.shape != reference[name].shape:
                return False
            if not self.close(name, reference[name][kept], np.asarray(repaired)[kept]):
                return False
            # Whatever makes a number small would match a reference that is 0 but for rounding.
            wanted = reference[name][kept]
            compared = compared or not self.close(name, wanted, np.where(np.isfinite(wanted), 0.0, wanted))
        return compared

    def aligned(self, name: str) -> tuple[Floats, Floats]:
        rows = [
            np.stack([reference[name].ravel(), case.outputs[name].ravel()])
            for reference, case in zip(self.references, self.cases, strict=True)
            if name in reference and reference[name].size == case.outputs[name].size
        ]
        both = np.concatenate(rows, axis=1) if rows else np.empty((2, 0))
        return both[0], both[1]

    def supports_fit(self, name: str) -> bool:
        return True
