import numpy as np
import pytest

import bayesparity as bp


def test_a_coefficient_far_below_its_prior_mean_keeps_its_digits():
    x = np.array([1e6, 2e6, 3e6])
    posterior = bp.exact_posterior(x, 1e-9 * x, prior=bp.ConjugatePrior(1e3, 1e-6, 1, 1))
    assert posterior.location[0] == pytest.approx((1e-9 * 14e12 + 1e-3) / (14e12 + 1e-6), rel=1e-13, abs=0)
