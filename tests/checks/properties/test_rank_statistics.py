import numpy as np
import pytest
from scipy import special, stats

from bayesparity.stats import ranks


@pytest.mark.parametrize(("hits", "trials"), [(0, 10), (3, 10), (10, 10), (4750, 5000)])
def test_limits_are_clopper_and_pearsons(hits, trials):
    assert ranks.binomial_limits(hits, trials, 0.025) == pytest.approx(stats.binomtest(hits, trials).proportion_ci())


@pytest.mark.parametrize("trials", [1, 30, 400, 5000])
@pytest.mark.parametrize(("low", "high"), [(0.5, 0.5), (0.02, 0.03), (-0.01, 0.06), (0.94, 1.01)])
def test_the_band_is_the_test_and_keeps_its_rate(trials, low, high):
    hits = np.arange(trials + 1)
    accepted = ranks.binomial_p_value(hits, trials, low, high) > 1e-6
    band = ranks.binomial_band(trials, low, high, 1e-6)
    assert band == pytest.approx((hits[accepted].min() / trials, hits[accepted].max() / trials))
    assert stats.binom.pmf(hits[~accepted], trials, (low + high) / 2).sum() <= 1e-6


@pytest.mark.parametrize("draws", [1, 9, 199])
def test_ranks_among_tied_draws_are_uniform(draws):
    rng = np.random.default_rng(0)
    sample = rng.poisson(0.5, (10_000, draws + 1)).astype(float)
    spread = ranks.to_ranks(ranks.count_below(sample[:, 0], sample[:, 1:], rng), draws, rng)
    assert stats.kstest(spread, "uniform").pvalue > 1e-3


def test_the_paired_limit_covers_a_true_gap():
    gained, lost, _ = np.random.default_rng(0).multinomial(2000, [0.07, 0.05, 0.88], 50_000).T
    assert (ranks.paired_gaps(gained, lost, 2000, 1e-3).reach < 0.02).mean() < 1.5e-3


@pytest.mark.parametrize(("shift", "spread"), [(0, 1), (0.3, 1), (2.5, 1), (0, 1.2), (0, 3), (-0.5, 0.6)])
@pytest.mark.parametrize("draws", [15, 199])
def test_a_misfit_is_measured(shift, spread, draws):
    rng = np.random.default_rng(0)
    below = rng.binomial(draws, special.ndtr(rng.normal(shift, spread, 20_000)))
    misfit = ranks.describe_misfit(ranks.to_ranks(below, draws, rng), draws)
    assert misfit.fit > 1e-3
    assert (misfit.shift, misfit.spread) == pytest.approx((shift, spread), abs=0.08 * spread)
    assert (misfit.shift_z > 3.5, misfit.spread_z > 3.5) == (shift != 0, spread != 1)
