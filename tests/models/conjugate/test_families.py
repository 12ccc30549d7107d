import dataclasses
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bayesparity.errors import InputError
from bayesparity.models import conjugate as cj

RNG = np.random.default_rng(0)
Y = RNG.normal(3, 2, 12)
X = np.column_stack([np.ones(12), RNG.normal(size=12)])
PAIRS = RNG.normal(size=(12, 2)) @ [[1, 0.8], [0, 0.6]]
CASES = {
    "beta-binomial": (cj.BetaBinomial(2, 3), (5, 20)),
    "beta-negative-binomial": (cj.BetaNegativeBinomial(2, 3), (5, 15)),
    "gamma-poisson": (cj.GammaPoisson(2, 3), (RNG.poisson(4, 12), RNG.uniform(0.5, 2, 12))),
    "gamma-exponential": (cj.GammaExponential(2, 3), (RNG.exponential(2, 12), RNG.random(12) < 0.7)),
    "normal-known-variance": (cj.NormalKnownVariance(1, 4, 2), (Y,)),
    "normal-known-mean": (cj.NormalKnownMean(2, 3, 1), (Y,)),
    "normal-inverse-gamma": (cj.NormalInverseGamma(1, 0.5, 2, 3), (Y,)),
    "normal-sample": (cj.NormalSample().update([1, 2, 4]), (Y,)),
    "dirichlet-multinomial": (cj.DirichletMultinomial([1, 2, 0.5]), (RNG.poisson(4, (12, 3)),)),
    "normal-inverse-wishart": (cj.NormalInverseWishart([0, 1], 0.5, 4, [[2, 1], [1, 3]]), (PAIRS,)),
    "linear-regression": (cj.LinearRegression([0, 1], [[2, 1], [1, 3]], 2, 3), (X, Y)),
}
every_family = pytest.mark.parametrize(("prior", "data"), CASES.values(), ids=CASES)
BY_ROWS = {name: case for name, case in CASES.items() if np.ndim(case[1][0])}


def assert_same(first, second, rtol):
    for name, value in first.parameters().items():
        if name not in ("remainder", "root"):
            np.testing.assert_allclose(second.parameters()[name], value, rtol=rtol, err_msg=name)


def test_the_tutorial():
    week_1 = cj.BetaBinomial(1, 1).update(5, 20)
    week_2 = week_1.update(7, 20)
    assert week_2 == cj.BetaBinomial(1, 1).update(12, 40) == cj.BetaBinomial(13, 29) != week_1
    assert (week_1.mean(), *week_1.interval(0.95)) == pytest.approx((0.273, 0.113, 0.472), abs=5e-4)
    assert (*week_2.interval(0.95), week_2.prob_above(0.35)) == pytest.approx((0.181, 0.455, 0.276), abs=5e-4)
    assert (week_2.mean(), week_2.mode()) == pytest.approx((0.3095, 0.3), abs=5e-5)
    assert type(week_2.mean()) is float


def test_the_interval_that_scipy_gets_wrong():
    interval = cj.BetaBinomial(1, 1).update(999, 200_000_998).interval(0.95)
    assert interval == pytest.approx((4.69484234584485e-06, 5.314578360519515e-06), rel=2e-15, abs=0)


def test_arrays_are_separate_posteriors():
    many = cj.BetaBinomial(1, [1, 2]).update([[5], [7]], 20)
    one = cj.BetaBinomial(1, 2).update(7, 20)
    assert many.interval()[0].shape == (2, 2)
    assert (many.mean()[1, 1], many.hdi()[1][1, 1]) == pytest.approx((one.mean(), one.hdi()[1]))
    assert many.sample(5, rng=0).shape == (5, 2, 2)
    assert list(many.summary().index) == ["rate[1,1]", "rate[1,2]", "rate[2,1]", "rate[2,2]"]
    rows = cj.NormalInverseGamma([0, 1], 1, 2, 3).update(Y.reshape(2, 6))
    assert rows.mean("sigma2")[1] == pytest.approx(cj.NormalInverseGamma(1, 1, 2, 3).update(Y[6:]).mean("sigma2"))


def test_posteriors_are_immutable():
    alpha = np.ones(2)
    prior = cj.DirichletMultinomial(alpha)
    alpha[0] = 9
    assert prior.alpha.tolist() == [1, 1]
    with pytest.raises(ValueError, match="read-only"):
        prior.alpha[0] = 9
    with pytest.raises(dataclasses.FrozenInstanceError):
        prior.alpha = alpha


def test_normal_sample_has_the_scaled_inverse_chi_square_marginal():
    post = cj.NormalSample().update(pd.Series(Y))
    assert (post.df, post.s2) == pytest.approx((11, Y.var(ddof=1)))
    assert post.interval(0.95, "sigma2") == pytest.approx(11 * post.s2 / stats.chi2(11).ppf([0.975, 0.025]))
    assert post.interval(0.95)["mu"] == pytest.approx(stats.t(11, Y.mean(), stats.sem(Y)).interval(0.95))
    np.testing.assert_equal(cj.NormalSample().update([1, 2]).mean(), {"mu": np.nan, "sigma2": np.inf})


@pytest.mark.parametrize(("prior", "data"), BY_ROWS.values(), ids=BY_ROWS)
def test_pieces_in_any_order_equal_one_batch(prior, data):
    post, evidence = prior, 0.0
    for piece in np.split(np.random.default_rng(1).permutation(12), [0, 1, 5, 5]):
        part = [column[piece] for column in data]
        evidence += post.log_marginal_likelihood(*part)
        post = post.update(*part)
    assert_same(prior.update(*data), post, rtol=1e-12)
    assert evidence == pytest.approx(prior.log_marginal_likelihood(*data), rel=1e-12)


FAR = 1e9 + RNG.normal(size=(300, 2))


@pytest.mark.parametrize(
    ("prior", "data", "rtol"),
    [
        (cj.NormalSample(), (FAR[:, 0],), 1e-13),
        (cj.NormalKnownVariance(0, 1e20, 1), (FAR[:, 0],), 1e-13),
        (cj.NormalKnownMean(1, 1, 1e9), (FAR[:, 0],), 1e-13),
        (cj.NormalInverseGamma(1e9, 1, 1, 1), (FAR[:, 0],), 1e-13),
        (cj.NormalInverseGamma(0, 1e-20, 1, 1), (FAR[:, 0],), 1e-13),
        (cj.NormalInverseWishart([1e9, 1e9], 1, 3, 1), (FAR,), 1e-12),
        (cj.NormalInverseWishart([0, 0], 1, 3, 1), (FAR,), 1e-12),
        # A fitted value near 1e9 is held to 1e-7, as the data are.
        (
            cj.LinearRegression([0, 0], 1e-20, 1, 1),
            (np.column_stack([np.ones(300), range(300)]), FAR[:, 0] + range(300)),
            1e-7,
        ),
        (cj.LinearRegression([0, 0], 1e-20, 1, 1), (np.column_stack([np.ones(300), FAR[:, 0]]), FAR.sum(axis=1)), 1e-5),
    ],
)
def test_one_at_a_time_equals_one_batch_at_a_mean_of_1e9(prior, data, rtol):
    post = prior
    for row in zip(*data, strict=True):
        post = cj.posterior_from_json(post.update(*row).to_json())
    assert_same(prior.update(*data), post, rtol)


def test_the_sum_of_squares_at_a_mean_of_1e9_is_exact():
    values = [Fraction(value) for value in FAR[:, 0]]
    expected = sum(value**2 for value in values) - sum(values) ** 2 / len(values)
    assert cj.NormalSample().update(FAR[:, 0]).sum_squares == pytest.approx(float(expected), rel=1e-14)


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("normal") and "wishart" not in name])
def test_the_predictive_density_is_the_marginal_likelihood_of_one_value(name):
    prior = CASES[name][0]
    assert prior.predictive().log_density(2.5) == pytest.approx(prior.log_marginal_likelihood(2.5))


def test_marginal_likelihoods_against_scipy():
    dirichlet, wishart, linear = (CASES[name][0] for name in list(CASES)[-3:])
    counts = [3, 0, 4]
    assert dirichlet.log_marginal_likelihood(counts) == pytest.approx(
        stats.dirichlet_multinomial.logpmf(counts, dirichlet.alpha, 7)
    )
    peer = stats.multivariate_t([0, 1], wishart.scale_matrix, df=3)
    assert wishart.log_marginal_likelihood(PAIRS[0]) == pytest.approx(peer.logpdf(PAIRS[0]))
    peer = stats.multivariate_t(X[:, 1], 1.5 * (np.eye(12) + X @ np.linalg.solve([[2, 1], [1, 3]], X.T)), df=4)
    assert linear.log_marginal_likelihood(X, Y) == pytest.approx(peer.logpdf(Y))
    assert cj.GammaExponential(2, 3).log_marginal_likelihood(4, False) == pytest.approx(
        stats.lomax(2, scale=3).logsf(4)
    )


@every_family
def test_draws_follow_the_marginals(prior, data):
    post = prior.update(*data)
    drawn = post.sample(20_000, rng=1)
    drawn = drawn if isinstance(drawn, dict) else dict.fromkeys(post.marginals(), drawn)
    if "covariance" in drawn:
        drawn["sigma2"] = np.diagonal(drawn["covariance"], axis1=1, axis2=2)
        np.testing.assert_allclose(drawn["covariance"].mean(axis=0), post.covariance_mean(), rtol=0.03)
    for name in post.marginals():
        for p in (0.1, 0.5, 0.9):
            np.testing.assert_allclose((drawn[name] < post.quantile(p, name)).mean(axis=0), p, atol=0.018)
    assert list(post.summary().columns) == ["mean", "sd", "2.5%", "25%", "50%", "75%", "97.5%"]
    np.testing.assert_equal(post.sample(rng=5), post.sample(rng=5))


def test_vectors_are_predicted_jointly():
    assert (CASES["dirichlet-multinomial"][0].predictive(10).sample(50, rng=0).sum(axis=1) == 10).all()
    wishart = CASES["normal-inverse-wishart"][0].update(PAIRS)
    expected = wishart.covariance_mean() * (1 + 1 / wishart.mu_count)
    np.testing.assert_allclose(np.cov(wishart.predictive().sample(100_000, rng=0).T), expected, rtol=0.04)
    linear = cj.LinearRegression([0, 0], 1, 10, 9)
    np.testing.assert_allclose(
        np.cov(linear.predictive([[1, 1], [1, 2]]).sample(100_000, rng=0).T), [[3, 3], [3, 6]], rtol=0.04
    )


def test_prob_greater():
    prior = cj.BetaBinomial(1, 1)
    assert prior.update(30_300, 10**6).prob_greater(prior.update(30_000, 10**6)) == pytest.approx(0.893, abs=5e-4)
    assert cj.prob_greater(cj.GammaPoisson(1, 1), cj.GammaExponential(1, 3)) == pytest.approx(0.75)
    normals = cj.NormalKnownVariance(5, 9, 1), cj.NormalKnownVariance(0, 16, 1)
    assert cj.prob_greater(*normals) == pytest.approx(stats.norm.cdf(1))


@every_family
def test_json_round_trip(prior, data, tmp_path):
    post = prior.update(*data)
    post.save(tmp_path / "post.json")
    loaded = cj.load_posterior(tmp_path / "post.json")
    assert loaded == post == type(post).from_json(post.to_json())
    assert hash(loaded) == hash(post)
    assert loaded.update(*data) == post.update(*data)


STORED = {
    "format": "bayesparity-posterior",
    "version": 1,
    "family": "beta-binomial",
    "parameters": {"alpha": 6, "beta": 16},
}


def test_version_1_opens():
    assert cj.posterior_from_json(json.dumps(STORED)) == cj.BetaBinomial(6, 16)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": None}, "not a saved posterior"),
        ({"version": 3}, "Upgrade"),
        ({"family": ["x"]}, "is none of"),
        ({"family": "beta-negative-binomial"}, "not beta-binomial"),
        ({"parameters": {"alpha": 1}}, "damaged"),
        ({"parameters": {"alpha": 1, "beta": "x"}}, "must be a number"),
    ],
)
def test_damaged_json(change, message):
    with pytest.raises(InputError, match=message):
        cj.BetaBinomial.from_json(json.dumps(STORED | change))


def test_save_keeps_a_users_own_file(tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    with pytest.raises(InputError, match="Not overwriting"):
        cj.BetaBinomial(1, 1).save(tmp_path / "notes.json")
    assert (tmp_path / "notes.json").read_text() == "{}"


FLAT = cj.BetaBinomial(1, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FLAT.update(21, 20), "more successes than trials: 21 of 20"),
        (lambda: FLAT.update([1, 21], 20), "at index 1"),
        (lambda: FLAT.update(-1, 20), "negative"),
        (lambda: FLAT.update(0.25, 20), "whole number"),
        (lambda: FLAT.update(np.nan, 20), "finite"),
        (lambda: FLAT.update(None, 20), "must be a number"),
        (lambda: FLAT.update(1, 10**20), r"2\^53"),
        (lambda: FLAT.update(1, 2**53 + 1), r"2\^53"),
        (lambda: FLAT.update([1, 2], [3, 4, 5]), "sizes do not match"),
        (lambda: FLAT.interval(95), "such as 0.95"),
        (lambda: FLAT.prob_above(np.nan), "NaN"),
        (lambda: FLAT.prob_above("high"), "number"),
        (lambda: FLAT.update([1, 2], 5).quantile([0.1, 0.5, 0.9]), "shape"),
        (lambda: FLAT.sample(-1), "number of draws"),
        (lambda: FLAT.mean("mu"), "parameters of beta-binomial: rate"),
        (lambda: FLAT.prob_greater(cj.GammaPoisson(1, 1)), "two Beta"),
        (lambda: cj.BetaBinomial(0, 0), "above 0"),
        (lambda: cj.BetaNegativeBinomial(1, 1).update(0, 3), "no success"),
        (lambda: cj.GammaPoisson(1, 1).update(3, 0), "exposure of 0"),
        (lambda: cj.GammaExponential(1, 1).update([1, -2]), "negative"),
        (lambda: cj.GammaExponential(1, 1).update(1, 2), "0 or 1"),
        (lambda: cj.NormalSample().update([1]).mean(), "improper"),
        (lambda: cj.NormalSample().update([1.9] * 3).update(1.9).mean(), "all 4 observations are equal"),
        (lambda: cj.NormalSample().update([1, np.inf]), "finite"),
        (lambda: cj.NormalSample().update([1, 1e200]), "rescale"),
        (lambda: cj.NormalSample().update(PAIRS), "vector of observations"),
        (lambda: cj.NormalSample().update(np.ma.array([1, 2], mask=[0, 1])), "masked"),
        (lambda: cj.DirichletMultinomial([1, 1]).update([1, 2, 3]), "2 columns"),
        (lambda: cj.NormalInverseWishart([0, 0], 1, 1, 1), "above 1"),
        (lambda: cj.NormalInverseWishart([0, 0], 1, 3, [[1, 2], [2, 1]]), "positive definite"),
        (lambda: cj.NormalInverseWishart([0, 0], 1, 3, [[1, 0.5], [0, 1]]), "symmetric"),
        (lambda: cj.LinearRegression([0, 0], 1, 1, 1).update(X, Y[:5]), "12 rows"),
        (lambda: dataclasses.replace(cj.LinearRegression([0], 1, 1, 1), relative_precision=4), "root"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_questions_without_an_answer_say_why():
    with pytest.raises(InputError, match="use prob_above"):
        cj.BetaBinomial(1, 1).prob_greater(0.5)
    with pytest.raises(InputError, match="no marginal likelihood"):
        cj.NormalSample().log_marginal_likelihood(Y)
