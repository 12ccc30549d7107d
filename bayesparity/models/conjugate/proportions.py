"""Families for the probability of a success or of a category."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayesparity.models.conjugate.base import Conjugate, by_label
from bayesparity.models.conjugate.inputs import matching, positive, require, rows, single, vector, whole
from bayesparity.models.conjugate.labelling import Labelling
from bayesparity.stats.count_laws import BetaBinomialCount, BetaNegativeBinomialCount, beta_binomial_log_mass
from bayesparity.stats.joint_laws import Dirichlet, DirichletMultinomialCount, sums_after
from bayesparity.stats.law import Law, Numbers, plain
from bayesparity.stats.laws import Beta
from bayesparity.stats.tails import Floats


@dataclass(frozen=True, eq=False)
class _BetaRate(Conjugate):
    alpha: Numbers
    beta: Numbers

    def __post_init__(self) -> None:
        self._check(alpha=positive, beta=positive)

    def marginals(self) -> dict[str, Law]:
        return {"rate": Beta(self.alpha, self.beta)}

    def _count(self, name: str, value: ArrayLike) -> Floats:
        count = whole(name, value)
        matching(prior=np.shape(self.alpha), **{name: count.shape})
        return count


@dataclass(frozen=True, eq=False)
class BetaBinomial(_BetaRate):
    """rate ~ Beta(alpha, beta), and successes ~ Binomial(trials, rate).

    Arrays are separate posteriors, element by element: to pool batches, update with each in turn or with their sums.

    Args:
        alpha: The Beta law's first shape, above 0, to which successes are added.
        beta: Its second shape, above 0, to which failures are added.
        labels: The name of each component, or of each of a vector of posteriors. By default, those of the first
            labelled parameter or data.
        row_labels: For a matrix of posteriors, the names of its rows, where `labels` are those of its columns.
    """

    family = "beta-binomial"

    @by_label(successes=Labelling.elements, trials=Labelling.elements)
    def update(self, successes: ArrayLike, trials: ArrayLike) -> Self:
        """The posterior after these data.

        Args:
            successes: The number of successes.
            trials: The number of trials.
        """
        successes, failures = self._outcomes(successes, trials)
        return type(self)(self.alpha + successes, self.beta + failures)

    @by_label(successes=Labelling.elements, trials=Labelling.elements)
    def log_marginal_likelihood(self, successes: ArrayLike, trials: ArrayLike) -> Numbers:
        """The log probability or density of the data, with this object as the prior.

        Args:
            successes: The number of successes.
            trials: The number of trials.
        """
        return plain(beta_binomial_log_mass(*self._outcomes(successes, trials), self.alpha, self.beta))

    @by_label(trials=Labelling.elements)
    def predictive(self, trials: ArrayLike = 1) -> BetaBinomialCount:
        """The number of successes in `trials` more trials.

        Args:
            trials: The number of future trials.
        """
        return BetaBinomialCount(plain(self._count("trials", trials)), self.alpha, self.beta)

    def _outcomes(self, successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
        successes, trials = self._count("successes", successes), self._count("trials", trials)
        matching(successes=successes.shape, trials=trials.shape)
        require(successes <= trials, "There cannot be more successes than trials: {} of {}", successes, trials)
        return successes, trials - successes


@dataclass(frozen=True, eq=False)
class BetaNegativeBinomial(_BetaRate):
    """rate ~ Beta(alpha, beta), and trials go on until there are `successes`, with `failures` on the way.

    Arrays are separate posteriors, element by element.

    Args:
        alpha: The Beta law's first shape, above 0, to which successes are added.
        beta: Its second shape, above 0, to which failures are added.
        labels: The name of each component, or of each of a vector of posteriors. By default, those of the first
            labelled parameter or data.
        row_labels: For a matrix of posteriors, the names of its rows, where `labels` are those of its columns.
    """

    family = "beta-negative-binomial"

    @by_label(successes=Labelling.elements, failures=Labelling.elements)
    def update(self, successes: ArrayLike, failures: ArrayLike) -> Self:
        """The posterior after these data.

        Args:
            successes: The number of successes.
            failures: The number of failures before the last success.
        """
        successes, failures = self._outcomes(successes, failures)
        return type(self)(self.alpha + successes, self.beta + failures)

    @by_label(successes=Labelling.elements, failures=Labelling.elements)
    def log_marginal_likelihood(self, successes: ArrayLike, failures: ArrayLike) -> Numbers:
        """The log probability or density of the data, with this object as the prior.

        Args:
            successes: The number of successes.
            failures: The number of failures before the last success.
        """
        successes, failures = self._outcomes(successes, failures)
        law = BetaNegativeBinomialCount(np.maximum(successes, 1), self.alpha, self.beta)
        return plain(np.where(successes > 0, law.log_density(failures), 0))

    @by_label(successes=Labelling.elements)
    def predictive(self, successes: ArrayLike = 1) -> BetaNegativeBinomialCount:
        """The number of failures before `successes` more successes.

        Args:
            successes: The number of future successes to wait for.
        """
        wanted = positive("successes", self._count("successes", successes))
        return BetaNegativeBinomialCount(plain(wanted), self.alpha, self.beta)

    def _outcomes(self, successes: ArrayLike, failures: ArrayLike) -> tuple[Floats, Floats]:
        successes, failures = self._count("successes", successes), self._count("failures", failures)
        matching(successes=successes.shape, failures=failures.shape)
        message = "Trials that stop at a success cannot give {} failures and no success; use Beta-Binomial for those"
        require((successes > 0) | (failures == 0), message, failures)
        return successes, failures


@dataclass(frozen=True, eq=False)
class DirichletMultinomial(Conjugate):
    """p ~ Dirichlet(alpha), and counts ~ Multinomial(p): a count for each category, or a row of them a batch.

    Args:
        alpha: The concentration of each of two or more categories, above 0.
        labels: The name of each category. By default, those of `alpha` or of the first labelled counts.
        row_labels: Only for the families that can hold a matrix of posteriors.
    """

    family = "dirichlet-multinomial"
    alpha: Numbers

    def __post_init__(self) -> None:
        self._settle(self._check_alpha, alpha=Labelling.elements)

    def _check_alpha(self) -> None:
        self._keep(alpha=vector("alpha", positive("alpha", self.alpha), least=2))

    def marginals(self) -> dict[str, Law]:
        return {"p": Dirichlet.of(self.alpha)}

    @by_label(counts=Labelling.tallies)
    def update(self, counts: ArrayLike) -> Self:
        """The posterior after these data.

        Args:
            counts: A count for each category, or a row of them for each batch. Labels are matched, and a category that
                a Series or dict of counts leaves out has 0.
        """
        return type(self)(self.alpha + self._batches(counts).sum(axis=0))

    @by_label(counts=Labelling.tallies)
    def log_marginal_likelihood(self, counts: ArrayLike) -> float:
        """By the chain rule over batches, and within each over every category against those after it.

        Args:
            counts: A count for each category, or a row of them for each batch. Labels are matched, and a category that
                a Series or dict of counts leaves out has 0.
        """
        batches = self._batches(counts)
        before = self.alpha + (np.cumsum(batches, axis=0) - batches)
        masses = beta_binomial_log_mass(
            batches[:, :-1], sums_after(batches)[:, :-1], before[:, :-1], sums_after(before)[:, :-1]
        )
        return float(masses.sum())

    def predictive(self, trials: ArrayLike = 1) -> DirichletMultinomialCount:
        """The count in each category after `trials` more trials.

        Args:
            trials: The number of future trials.
        """
        law = Dirichlet.of(self.alpha)
        return DirichletMultinomialCount(plain(single("trials", whole("trials", trials))), law.alpha, law.beta)

    def _batches(self, counts: ArrayLike) -> Floats:
        return rows("counts", whole("counts", counts), self.alpha.size)
