import numpy as np
import pandas as pd
import pytest

import bayesparity as bp
from bayesparity.models.regression.kernels import likeliest_variances
from bayesparity.models.regression.variates import standard_variates

PRIORS = {
    "jeffreys": "jeffreys",
    "flat-sigma": "flat-sigma",
    "conjugate": bp.ConjugatePrior([1, 2, 0], [[2, 1, 0], [1, 3, 0], [0, 0, 1]], 3, 2),
    "independent": bp.IndependentPrior(0, [1, 0, 2], 3, 2),
    "in conflict with some": bp.IndependentPrior(0, 10, 2, 1),
}


@pytest.fixture
def sets():
    """Their scales differ by a factor of a million, so nothing that suits one suits all."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(19, 12, 3))
    return X, (X @ [3, -2, 1] + rng.normal(size=(19, 12))) * np.logspace(-3, 3, 19)[:, None]


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize(
    "schedule",
    [{}, {"update": "single"}, {"chains": 3}, {"burn_in": 9_000, "thin": 7}, {"burn_in": 40_000, "update": "single"}],
)
def test_the_draws_are_those_of_a_loop_over_gibbs(sets, prior, shared, schedule):
    X, y = sets
    keys = {"prior": PRIORS[prior], "draws": 30, "burn_in": 5} | schedule
    fits = bp.gibbs_many(X[0] if shared else X, y, rng=2, **keys)
    rng = np.random.default_rng(2)
    loop = [bp.gibbs(X[0 if shared else index], row, rng=rng, **keys) for index, row in enumerate(y)]
    np.testing.assert_allclose(fits.coefficients, [fit.coefficients for fit in loop], rtol=1e-10)
    np.testing.assert_allclose(fits.sigma2, [fit.sigma2 for fit in loop], rtol=1e-10)


def test_more_data_sets_than_are_set_up_at_once():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=20_000), rng.normal(size=(15, 20_000))
    fits = bp.gibbs_many(x, y, draws=5, rng=2)
    rng = np.random.default_rng(2)
    np.testing.assert_allclose(fits.values, [bp.gibbs(x, row, draws=5, rng=rng).values for row in y], rtol=1e-10)


def test_each_data_set_has_a_whole_fit(sets):
    X, y = sets
    fits = bp.gibbs_many(X, y, names=["a", "b", "c"], draws=50, rng=1)
    assert len(fits) == len(list(fits)) == 19
    assert fits.names == ("a", "b", "c")
    assert fits[-1].exact().equals(bp.exact_posterior(X[-1], y[-1], names=fits.names).summary())
    assert fits[4].summary().loc["sigma2", "mean"] == pytest.approx(fits.sigma2[4].mean())
    assert repr(fits).startswith("19 data sets")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: y.__setitem__((7, 2), np.nan), r"Data set 7: .* y\[2\] is nan"),
        (lambda X, y: X.__setitem__((11, ..., 2), X[11, :, 0]), r"Data set 11: .*beta\[3\] is a linear combination"),
        (lambda X, y: X.__setitem__((18, ..., 1), 0), r"Data set 18: The column beta\[2\] is 0"),
        (lambda X, y: y.__setitem__(3, X[3, :, 0]), "Data set 3: The posterior is improper"),
    ],
)
def test_an_error_names_its_data_set(sets, spoil, message):
    spoil(*sets)
    with pytest.raises(bp.InputError, match=message):
        bp.gibbs_many(*sets, draws=5)


def test_shapes_priors_and_sizes_are_refused_by_cause(sets):
    X, y = sets
    for given, keys, message in [
        ((X[0], y.T), {}, r"y must be \(data sets, rows of X\)"),
        ((X[0], y[0]), {}, "a row for each data set"),
        ((X[0], y[:0]), {}, "at least one"),
        ((X[:5], y), {}, "X has 5 data sets but y has 19"),
        ((X, y), {"prior": "flat"}, "^The prior must be"),
        ((X, y), {"draws": 5_000_000}, "more than the limit"),
    ]:
        with pytest.raises(bp.InputError, match=message):
            bp.gibbs_many(*given, **keys)


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937, np.random.Philox])
@pytest.mark.parametrize("shape", [0.501, 1.0, 18.5])
def test_the_compiled_variates_are_those_of_numpy(bits, shape):
    ours, theirs = np.random.Generator(bits(1)), np.random.Generator(bits(1))
    normals, gammas = standard_variates(ours, shape, (2, 5000, 3), block=5000)
    for index in range(2):
        np.testing.assert_allclose(normals[index], theirs.standard_normal((5000, 3)), rtol=1e-12)
        np.testing.assert_allclose(gammas[index], theirs.standard_gamma(shape, 5000), rtol=1e-12)
    assert ours.random() == theirs.random()


def test_the_search_for_a_mode_stops_only_past_the_highest():
    rng = np.random.default_rng(1)
    weight, gap = rng.uniform(0.01, 1, (300, 3)), rng.normal(size=(300, 3)) * 10 ** rng.uniform(-1, 3, (300, 1))
    prior, log_variance = 1 - weight**2, np.arange(400)[:, None, None] / 8
    tau = np.exp(-log_variance)
    precision = weight**2 * tau + prior
    terms = np.log(precision) + gap**2 * tau - (weight * gap * (tau - 1)) ** 2 / precision
    everywhere = np.exp((terms.sum(axis=2) + 12 * (log_variance + tau)[..., 0]).argmin(axis=0) / 8)
    assert everywhere.min() < 2 < 1000 < everywhere.max()
    np.testing.assert_allclose(likeliest_variances(6.0, np.full(300, 12.0), weight, prior, gap), everywhere)


def test_data_sets_are_matched_by_label():
    rng = np.random.default_rng(1)
    X = pd.DataFrame({"one": 1.0, "x": np.arange(12.0)}, index=[f"s{row}" for row in range(12)])
    y = pd.DataFrame(rng.normal(size=(3, 12)), columns=X.index)
    assert bp.gibbs_many([X] * 3, y, draws=5).names == bp.gibbs_many(X, y, draws=5).names == ("one", "x")
    rows = [y.iloc[0], y.iloc[1], y.iloc[2].sort_index()]
    expected = bp.gibbs_many(X, y, draws=5, rng=1).values
    for given in [
        (X, y.sort_index(axis=1)),
        (X, rows),
        (X.to_numpy(), rows),
        ([X, X.sort_index(), X], y),
        ([X, X[["x", "one"]], X], y),
    ]:
        np.testing.assert_allclose(bp.gibbs_many(*given, draws=5, rng=1).values, expected)
    for given, message in [
        ((X, y.rename(columns={"s3": "t3"})), "has 't3' and lacks 's3'"),
        (([X, X.rename(columns={"x": "z"}), X], y), r"`X\[1\]` has 'z' and lacks 'x'"),
        ((X, [np.ma.masked_less(row, 0) for row in y.to_numpy()]), "masked"),
    ]:
        with pytest.raises(bp.InputError, match=message):
            bp.gibbs_many(*given, draws=5)


def test_the_factors_of_wide_data_count_towards_the_limit():
    with pytest.raises(bp.InputError, match="fit fewer at a time"):
        bp.gibbs_many(np.ones((3, 2000)), np.ones((100, 3)), draws=1, burn_in=0)
