"""The result of one regression model on many data sets."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import SupportsIndex

from bayesparity.models.regression.fit import RegressionFit
from bayesparity.models.regression.priors import Prior
from bayesparity.models.regression.reduction import Floats, Reduced
from bayesparity.models.regression.schedule import Schedule


@dataclass(frozen=True, eq=False, repr=False)
class RegressionFits:
    """Posterior draws with a first axis of data sets. Indexing gives one data set's `RegressionFit`.

    Args:
        values: The draws, shaped (data sets, coefficients + 1, chains, draws), with σ² last.
        data: Each data set's triangular factor, with the row count and names that they share.
        prior: The prior that was used.
        schedule: How long the chains ran, and how they updated.
    """

    values: Floats
    data: Reduced
    prior: Prior
    schedule: Schedule

    @property
    def names(self) -> tuple[str, ...]:
        return self.data.names

    @property
    def coefficients(self) -> Floats:
        """Shaped (data sets, chains, draws, coefficients)."""
        return self.values[:, :-1].transpose(0, 2, 3, 1)

    @property
    def sigma2(self) -> Floats:
        """The error variance, shaped (data sets, chains, draws)."""
        return self.values[:, -1]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: SupportsIndex) -> RegressionFit:
        at = operator.index(index)
        return RegressionFit(
            self.values[at], replace(self.data, factor=self.data.factor[at]), self.prior, self.schedule
        )

    def __iter__(self) -> Iterator[RegressionFit]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"{len(self):,} data sets, each fitted alike. {self[0].describe()}"
