import mpmath
import numpy as np
import pytest
from scipy import stats

from bayesparity.errors import InputError
from bayesparity.stats.beta_difference import beta_exceeds
from bayesparity.stats.count_laws import BetaBinomialCount, BetaNegativeBinomialCount, NegativeBinomialCount
from bayesparity.stats.laws import Beta, Gamma, InverseGamma, Lomax, Normal, StudentT

CONTINUOUS = [
    (Beta(13, 29), stats.beta(13, 29)),
    (Beta(0.5, 3), stats.beta(0.5, 3)),
    (Beta(4, 1), stats.beta(4, 1)),
    (Gamma(3.5, 2), stats.gamma(3.5, scale=0.5)),
    (Gamma(1, 2), stats.gamma(1, scale=0.5)),
    (InverseGamma(4.5, 2), stats.invgamma(4.5, scale=2)),
    (Lomax(4.5, 2), stats.lomax(4.5, scale=2)),
    (Normal(-1, 2), stats.norm(-1, 2)),
    (StudentT(5, -1, 2), stats.t(5, -1, 2)),
]
COUNTS = [
    (BetaBinomialCount(20, 13, 29), stats.betabinom(20, 13, 29)),
    (BetaBinomialCount(7, 0.2, 0.4), stats.betabinom(7, 0.2, 0.4)),
    (BetaNegativeBinomialCount(3, 6.5, 9), stats.betanbinom(3, 6.5, 9)),
    (NegativeBinomialCount(3.5, 2, 6), stats.nbinom(3.5, 0.25)),
]


@pytest.mark.parametrize(("law", "peer"), CONTINUOUS + COUNTS, ids=lambda law: type(law).__name__)
def test_summaries_equal_scipys_at_ordinary_values(law, peer):
    p, x = np.array([0.001, 0.025, 0.5, 0.9]), np.array([-1, 0, 0.2, 0.7, 1, 3, 7, 25])
    assert (law.mean(), law.sd()) == pytest.approx((peer.mean(), peer.std()), rel=1e-12)
    np.testing.assert_allclose(law.quantile(p), peer.ppf(p), rtol=1e-10)
    np.testing.assert_allclose(law.quantile(p, upper=True), peer.ppf(1 - p), rtol=1e-10)
    np.testing.assert_allclose(law.prob_below(x), peer.cdf(x), rtol=1e-10)
    np.testing.assert_allclose(law.prob_above(x), peer.sf(x), rtol=1e-9)
    np.testing.assert_allclose(law.density(x), (peer.pdf if hasattr(peer, "pdf") else peer.pmf)(x), rtol=1e-11)
    assert law.prob_above([-np.inf, np.inf]).tolist() == [1, 0]
    assert law.density([-np.inf, np.inf]).tolist() == [0, 0]
    assert law.density(law.mode()) >= law.density(law.quantile(np.linspace(0.01, 0.99, 25))).max() * (1 - 1e-12)
    cuts = peer.ppf([0.1, 0.5, 0.9])
    assert (law.sample(40_000, rng=0)[:, None] <= cuts).mean(axis=0) == pytest.approx(peer.cdf(cuts), abs=0.0125)


@pytest.mark.parametrize(("law", "peer"), CONTINUOUS, ids=lambda law: type(law).__name__)
def test_the_highest_density_interval_is_the_shortest(law, peer):
    low, high = law.hdi(0.9)
    below = np.linspace(0, 0.1, 201)
    assert peer.cdf(high) - peer.cdf(low) == pytest.approx(0.9, abs=1e-12)
    assert high - low <= np.nanmin(peer.ppf(below + 0.9) - peer.ppf(below)) + 1e-12


def test_highest_density_intervals_at_the_edges():
    low, high = Beta(np.array([1, 41, 1, 0.5]), np.array([41, 1, 1, 1])).hdi(0.95)
    assert low.tolist() == pytest.approx([0, 0.05 ** (1 / 41), 0.025, 0], abs=1e-15)
    assert high.tolist() == pytest.approx([1 - 0.05 ** (1 / 41), 1, 0.975, 0.95**2])
    with pytest.raises(InputError, match="U-shaped"):
        Beta(0.5, 0.5).hdi()


def test_moments_and_modes_that_do_not_exist():
    inf, nan, shapes = np.inf, np.nan, np.array([0.5, 1, 2, 3])
    np.testing.assert_equal(InverseGamma(shapes, 2).mean(), [inf, inf, 2, 1])
    np.testing.assert_equal(InverseGamma(shapes, 2).sd(), [inf, inf, inf, 1])
    np.testing.assert_equal(StudentT(shapes, 5, 1).mean(), [nan, nan, 5, 5])
    np.testing.assert_equal(StudentT(shapes, 5, 1).sd(), [nan, nan, inf, np.sqrt(3)])
    np.testing.assert_equal(Lomax(shapes, 2).mean(), [inf, inf, 2, 1])
    np.testing.assert_equal(BetaNegativeBinomialCount(1, shapes, 2).sd()[:3], [inf, inf, inf])
    np.testing.assert_equal(Beta(np.array([1, 0.5, 1, 3]), np.array([1, 0.5, 3, 0.5])).mode(), [nan, nan, 0, 1])


def test_far_tails():
    assert StudentT(1, 0, 1).prob_above(1e200) == pytest.approx(1 / (np.pi * 1e200), rel=1e-12, abs=0)
    assert Beta(1, 200).prob_above(0.9) == pytest.approx((1 - 0.9) ** 200, rel=1e-12, abs=0)
    assert Gamma(1, 1).prob_above(700) == pytest.approx(np.exp(-700), rel=1e-12, abs=0)


def test_counts_of_a_billion():
    uniform = BetaBinomialCount(1e9 - 1, 1, 1)
    assert uniform.pmf([0, 12345, 5e8]) == pytest.approx(1e-9, rel=1e-10, abs=0)
    assert uniform.prob_below(999) == pytest.approx(1e-6, rel=1e-10, abs=0)
    assert BetaBinomialCount(39, 1, 1).interval(0.95) == (0, 38)
    assert BetaBinomialCount(0, 2, 3).interval() == (0, 0)
    assert BetaNegativeBinomialCount(3, 0.001, 2).quantile(0.975) == np.inf


@pytest.mark.parametrize(
    "shapes", [(3, 4, 5, 2), (1, 0.001, 0.002, 0.003), (6, 1e9, 0.5, 1e8), (2, 0.3, 1e8, 2e8), (100, 9900, 900, 9100)]
)
def test_beta_exceeds_equals_the_finite_sum(shapes):
    with mpmath.workdps(50):
        b1, a2, b2 = map(mpmath.mpf, shapes[1:])
        terms = (mpmath.beta(a2 + i, b1 + b2) / ((b1 + i) * mpmath.beta(1 + i, b1)) for i in range(shapes[0]))
        expected = float(mpmath.fsum(terms) / mpmath.beta(a2, b2))
    assert beta_exceeds(*shapes) == pytest.approx(expected, rel=1e-10, abs=0)


def test_beta_exceeds_and_its_reverse_sum_to_one():
    shapes = 10 ** np.random.default_rng(0).uniform(-3, 9, (4, 60))
    np.testing.assert_allclose(beta_exceeds(*shapes) + beta_exceeds(*shapes[[2, 3, 0, 1]]), 1, rtol=1e-10)
