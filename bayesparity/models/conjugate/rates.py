"""Families for the rate at which events happen."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.models.conjugate.base import Conjugate, by_label
from bayesparity.models.conjugate.inputs import finite, matching, non_negative, observations, positive, require, whole
from bayesparity.models.conjugate.labelling import Labelling
from bayesparity.stats.count_laws import NegativeBinomialCount
from bayesparity.stats.labels import aligned
from bayesparity.stats.law import Law, Numbers, plain
from bayesparity.stats.laws import Gamma, Lomax
from bayesparity.stats.tails import Floats, log_gamma_ratio


def log_gamma_evidence(shape: Numbers, rate: Numbers, power: Numbers, total: Numbers) -> Numbers:
    """log E[θ^power exp(-total θ)] for θ ~ Gamma(shape, rate)."""
    return plain(log_gamma_ratio(shape, power) - shape * np.log1p(total / rate) - power * np.log(rate + total))


@dataclass(frozen=True, eq=False)
class _GammaRate(Conjugate):
    shape: Numbers
    rate: Numbers

    def __post_init__(self) -> None:
        self._check(shape=positive, rate=positive)

    def marginals(self) -> dict[str, Law]:
        return {"rate": Gamma(self.shape, self.rate)}

    def _paired(self, **columns: Floats) -> list[Floats]:
        shape = matching(**{name: column.shape for name, column in columns.items()})
        batch = np.shape(self.shape)
        return [observations(name, np.broadcast_to(column, shape), batch) for name, column in columns.items()]


@dataclass(frozen=True, eq=False)
class GammaPoisson(_GammaRate):
    """The event rate is Gamma(shape, rate), and each count is Poisson with a mean of its exposure times that rate.

    Args:
        shape: The Gamma law's shape, above 0, to which events are added.
        rate: Its rate, above 0, to which exposure or time is added.
        labels: The name of each component, or of each of a vector of posteriors. By default, those of the first
            labelled parameter or data.
        row_labels: For a matrix of posteriors, the names of its rows, where `labels` are those of its columns.
    """

    family = "gamma-poisson"

    @by_label(counts=Labelling.samples, exposure=Labelling.samples)
    def update(self, counts: ArrayLike, exposure: ArrayLike = 1.0) -> Self:
        """The posterior after these data.

        Args:
            counts: The number of events in each observation, along the last axis.
            exposure: That of each count, not their total.
        """
        counts, exposure = self._data(counts, exposure)
        return type(self)(self.shape + counts.sum(axis=-1), self.rate + exposure.sum(axis=-1))

    @by_label(counts=Labelling.samples, exposure=Labelling.samples)
    def log_marginal_likelihood(self, counts: ArrayLike, exposure: ArrayLike = 1.0) -> Numbers:
        """The log probability or density of the data, with this object as the prior.

        Args:
            counts: The number of events in each observation, along the last axis.
            exposure: That of each count, not their total.
        """
        counts, exposure = self._data(counts, exposure)
        each = NegativeBinomialCount(_before(self.shape, counts), _before(self.rate, exposure), exposure)
        return plain(each.log_density(counts).sum(axis=-1))

    @by_label(exposure=Labelling.elements)
    def predictive(self, exposure: ArrayLike = 1.0) -> NegativeBinomialCount:
        """The number of events in `exposure` more.

        Args:
            exposure: The future exposure, above 0.
        """
        exposure = positive("exposure", exposure)
        matching(prior=np.shape(self.shape), exposure=exposure.shape)
        return NegativeBinomialCount(self.shape, self.rate, plain(exposure))

    def _data(self, counts: ArrayLike, exposure: ArrayLike) -> tuple[Floats, Floats]:
        counts, exposure = aligned(-1, counts=counts, exposure=exposure)
        counts, exposure = self._paired(counts=whole("counts", counts), exposure=non_negative("exposure", exposure))
        require((exposure > 0) | (counts == 0), "There cannot be {} events in an exposure of 0", counts)
        return counts, exposure


def _before(start: Numbers, additions: Floats) -> Floats:
    """The running total as each addition arrives."""
    return np.cumsum(np.concatenate([np.expand_dims(start + 0 * additions.sum(-1), -1), additions], -1), -1)[..., :-1]


@dataclass(frozen=True, eq=False)
class GammaExponential(_GammaRate):
    """The event rate is Gamma(shape, rate), and each waiting time is exponential with that rate.

    Args:
        shape: The Gamma law's shape, above 0, to which events are added.
        rate: Its rate, above 0, to which exposure or time is added.
        labels: The name of each component, or of each of a vector of posteriors. By default, those of the first
            labelled parameter or data.
        row_labels: For a matrix of posteriors, the names of its rows, where `labels` are those of its columns.
    """

    family = "gamma-exponential"

    @by_label(times=Labelling.samples, observed=Labelling.samples)
    def update(self, times: ArrayLike, observed: ArrayLike = True) -> Self:
        """The posterior after these data.

        Args:
            times: The waiting times, along the last axis.
            observed: For each time, true if it ended in an event and false if it was censored.
        """
        events, total = self._totals(times, observed)
        return type(self)(self.shape + events, self.rate + total)

    @by_label(times=Labelling.samples, observed=Labelling.samples)
    def log_marginal_likelihood(self, times: ArrayLike, observed: ArrayLike = True) -> Numbers:
        """The log probability or density of the data, with this object as the prior.

        Args:
            times: The waiting times, along the last axis.
            observed: For each time, true if it ended in an event and false if it was censored.
        """
        return log_gamma_evidence(self.shape, self.rate, *self._totals(times, observed))

    def predictive(self) -> Lomax:
        """The next waiting time."""
        return Lomax(self.shape, self.rate)

    def _totals(self, times: ArrayLike, observed: ArrayLike) -> tuple[Numbers, Numbers]:
        times, observed = aligned(-1, times=times, observed=observed)
        times, observed = self._paired(times=non_negative("times", times), observed=finite("observed", observed))
        require((observed == 0) | (observed == 1), "`observed` must be 0 or 1, not {}", observed)
        return observed.sum(axis=-1), times.sum(axis=-1)
