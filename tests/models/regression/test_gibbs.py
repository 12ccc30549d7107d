import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from bayesparity.errors import InputError
from bayesparity.models.regression import ConjugatePrior, IndependentPrior, exact_posterior, gibbs, regress
from bayesparity.stats.diagnostics import mcse_quantile

CONJUGATE = ConjugatePrior([1, 2.5], [[2, 3], [3, 40]], 3, 2)
UPDATES = ["block", "single"]


class Replay(np.random.Generator):
    """Serves given variates, a queue for each family."""

    def __init__(self, normals, gammas, shape):
        super().__init__(np.random.PCG64(0))
        self.normals, self.gammas, self.shape = iter(normals), iter(gammas), shape

    def standard_normal(self):
        return next(self.normals)

    def standard_gamma(self, shape):
        assert shape == self.shape
        return next(self.gammas)


@pytest.mark.parametrize("update", UPDATES)
def test_the_compiled_sampler_follows_r_draw_for_draw(update, design, rscript):
    printed = rscript(
        f"""source("r_reference/regression_jeffreys.R")
        d <- read.csv("bayesparity/builtin/table1.csv")
        set.seed(1); chain <- gibbs_{update}(d$x, d$y)
        set.seed(1); variates <- replicate(10000, c(rnorm(2), rgamma(1, 15)))
        cat(sprintf("%.17g", c(variates, unlist(chain))))"""
    )
    numbers = np.array(printed.split(), dtype=float)
    variates, chain = numbers[:30_000].reshape(-1, 3), numbers[30_000:].reshape(3, 1, -1)
    fit = gibbs(*design, update=update, rng=Replay(variates[:, :2].ravel(), variates[:, 2], shape=15))
    np.testing.assert_allclose(fit.values, chain, rtol=1e-9)


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize("prior", ["jeffreys", "flat-sigma", CONJUGATE], ids=["jeffreys", "flat-sigma", "conjugate"])
def test_draws_have_the_exact_posterior(prior, update, design):
    X, y = design
    fit = gibbs(X[:10], y[:10], prior=prior, update=update, draws=20_000, chains=2, rng=1)
    draws = np.stack(list(fit.draws.values()))
    for column, probability in [("2.5%", 0.025), ("50%", 0.5), ("97.5%", 0.975)]:
        gaps = (fit.summary()[column] - fit.exact()[column]) / mcse_quantile(draws, probability)
        assert gaps.abs().max() < 4.5


def moments_by_quadrature(X, y, prior):
    """The means of β, ββ' and log σ² under independent priors, integrating over σ² numerically."""
    precision, mean = np.array(prior.precision, dtype=float), np.array(prior.mean, dtype=float)
    log_variances = np.linspace(-8, 14, 1500)
    log_weights, values = [], []
    for log_variance in log_variances:
        tau = np.exp(-log_variance)
        information = tau * X.T @ X + precision
        centre = np.linalg.solve(information, tau * X.T @ y + precision @ mean)
        squares = tau * np.sum((y - X @ centre) ** 2) + (centre - mean) @ precision @ (centre - mean)
        log_weights.append(
            -(prior.sigma2_shape + len(y) / 2) * log_variance
            - prior.sigma2_scale * tau
            - (squares + np.linalg.slogdet(information)[1]) / 2
        )
        values.append([*centre, *(np.linalg.inv(information) + np.outer(centre, centre)).ravel(), log_variance])
    weights = np.exp(log_weights - np.max(log_weights))
    return weights @ np.array(values) / weights.sum()


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize(
    ("rows", "prior"),
    [
        pytest.param(12, IndependentPrior([0, 1, -1], [[4, 1, 0], [1, 2, 0.5], [0, 0.5, 9]], 2, 1), id="correlated"),
        pytest.param(12, IndependentPrior([0, 0, 0], [[0, 0, 0], [0, 2, -2], [0, -2, 2]], 2, 1), id="partly-flat"),
        pytest.param(2, IndependentPrior([0, 0, 0], np.eye(3), 3, 2), id="fewer-rows-than-columns"),
        pytest.param(40, IndependentPrior([60, 0, 0], np.eye(3), 1, 1), id="lesser-mode-at-least-squares"),
    ],
)
def test_independent_priors_match_quadrature(rows, prior, update):
    rng = np.random.default_rng(2)
    X = np.column_stack([np.ones(rows), rng.normal(size=(rows, 2))])
    y = X @ [1, 2, 0.5] + 0.3 * rng.normal(size=rows)
    fit = gibbs(X, y, prior=prior, update=update, chains=40, draws=1000, burn_in=200, rng=rng)
    beta = fit.coefficients
    products = (beta[..., None] * beta[..., None, :]).reshape(40, 1000, 9)
    by_chain = np.concatenate([beta, products, np.log(fit.sigma2)[..., None]], axis=2).mean(axis=1)
    assert np.abs(stats.ttest_1samp(by_chain, moments_by_quadrature(X, y, prior)).statistic).max() < 4.5


def test_predictions_under_independent_priors_approach_the_flat_prior(design):
    vague = gibbs(*design, prior=IndependentPrior(0, 0, 1e-9, 1e-9), draws=50_000, rng=3)
    new = [[1, 0], [1, 60], [1, np.nan]]
    for noise in (True, False):
        exact = gibbs(*design, draws=1).predict(new, 0.9, noise)
        np.testing.assert_allclose(vague.predict(new, 0.9, noise), exact, atol=0.04)
    with pytest.raises(InputError, match="no closed form"):
        vague.exact()


def test_table_1_has_its_known_posterior(table1):
    exact = regress("y ~ x", table1, draws=1).exact()
    assert list(exact.index) == ["(Intercept)", "x", "sigma2", "sigma", "tau"]
    expected = [
        [1.698772, 0.465849, 0.779235, 1.392013, 1.698772, 2.005532, 2.618310],
        [2.999591, 0.026241, 2.947795, 2.982312, 2.999591, 3.016870, 3.051387],
        [1.547571, 0.446745, 0.904996, 1.233483, 1.471923, 1.775900, 2.628508],
        [0.695880, 0.185982, 0.380444, 0.563095, 0.679383, 0.810712, 1.104977],
    ]
    np.testing.assert_allclose(exact.drop("sigma"), expected, atol=5.1e-7, rtol=0)
    mean = integrate.quad(lambda v: v**0.5 * stats.invgamma.pdf(v, 14, scale=40.236834 / 2), 0, np.inf)[0]
    assert list(exact.loc["sigma", ["mean", "sd"]]) == pytest.approx([mean, (1.547571 - mean**2) ** 0.5], rel=1e-5)


def test_exact_draws_have_the_joint_posterior(design):
    X, y = design
    posterior = exact_posterior(X[:6], y[:6])
    beta, sigma2 = posterior.sample(20_000, rng=4)
    distance = np.square((beta - posterior.location) @ X[:6].T).sum(axis=1) / sigma2
    assert stats.kstest(distance, stats.chi2(2).cdf).pvalue > 1e-4
    assert stats.kstest(sigma2, stats.invgamma(2, scale=posterior.scale).cdf).pvalue > 1e-4


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize(("burn_in", "thin"), [(0, 7), (4095, 1), (4096, 3), (9000, 5000)])
def test_burn_in_and_thinning_select_from_one_chain(burn_in, thin, update, design):
    draws = (24_000 - burn_in) // thin
    whole = gibbs(*design, draws=burn_in + draws * thin, burn_in=0, update=update, rng=5)
    part = gibbs(*design, draws=draws, burn_in=burn_in, thin=thin, update=update, chains=2, rng=5)
    np.testing.assert_allclose(part.values[:, 0], whole.values[:, 0, burn_in + thin - 1 :: thin], atol=1e-12)
    assert not np.isin(part.sigma2[1], part.sigma2[0]).any()


@pytest.mark.parametrize("rows", [3, 4, 5, 6, 7])
def test_moments_that_do_not_exist_are_not_estimated(rows, design):
    X, y = design
    fit = gibbs(X[:rows], y[:rows], draws=500, rng=6)
    drawn, exact = (
        table[["mean", "sd"]].map(lambda v: 0 if np.isfinite(v) else v) for table in (fit.summary(), fit.exact())
    )
    pd.testing.assert_frame_equal(drawn, exact, check_dtype=False)
    assert np.isinf(exact.loc["sigma2", "mean"]) == (rows < 5)
    assert any("no sd for" in warning for warning in fit.warnings()) == (rows < 7)


def test_only_coefficients_with_a_flat_prior_get_heavy_tails(design):
    X, y = design
    summary = gibbs(X[:2], y[:2], prior=IndependentPrior(0, [0, 1], 0.25, 1), draws=200, rng=7).summary()
    assert list(np.isinf(summary.sd[:2])) == [True, False]


def test_a_chain_that_has_not_mixed_says_so(design):
    X, y = design
    assert "use block updates" in repr(gibbs(X + np.array([0, 2000]), y, update="single", chains=2, rng=8))
    assert not gibbs(X + np.array([0, 2000]), y, chains=2, rng=8).warnings()


@pytest.mark.parametrize(("x_shift", "y_shift", "scale"), [(1e9, 0, 1), (0, 1e9, 1), (0, 0, 1e-100), (0, 0, 1e100)])
def test_extreme_units_keep_the_digits_that_the_data_have(x_shift, y_shift, scale, design):
    X, y = design
    plain, moved = gibbs(X, y, rng=9), gibbs((X + np.array([0, x_shift])) * scale, (y + y_shift) * scale, rng=9)
    np.testing.assert_allclose(moved.values[1], plain.values[1], rtol=1e-6)
    np.testing.assert_allclose(moved.exact().iloc[2], plain.exact().iloc[2] * scale**2, rtol=1e-6)
    np.testing.assert_allclose(moved.summary().iloc[2, :9], plain.summary().iloc[2, :9] * scale**2, rtol=1e-6)


def test_exports_keep_chains_and_names(table1):
    fit = regress("y ~ x", table1, draws=20, chains=3, rng=10)
    assert fit.to_pandas().loc[(2, 5), "x"] == fit.coefficients[2, 5, 1]
    import arviz

    assert "sigma2" in arviz.summary(fit.to_arviz()).index
    posterior = fit.to_arviz()["posterior"]
    assert posterior["beta"].sel(chain=2, draw=5, coefficient="x") == fit.coefficients[2, 5, 1]
    assert posterior["tau"].sel(chain=1, draw=0) == 1 / fit.sigma2[1, 0]


def test_a_data_frame_names_the_columns(table1):
    X = table1[["x"]].assign(one=1)
    fit = gibbs(X, table1.y, draws=1)
    assert fit.names == ("x", "one")
    pd.testing.assert_frame_equal(fit.predict(X[["one", "x"]]), fit.predict(X.to_numpy()))


LINE = np.column_stack([np.ones(6), np.arange(6.0)])
NOISY = np.array([0.1, 1.3, 1.8, 3.4, 3.9, 5.2])


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        (LINE, [0, 1, np.nan, 3, 4, 6], {}, r"y\[2\] is nan"),
        (np.where(LINE == 4, np.inf, LINE), NOISY, {}, r"X\[4, 1\] is inf"),
        (LINE, np.ma.masked_greater(NOISY, 5), {}, "masked"),
        (LINE, NOISY[:5], {}, "6 rows but y has 5"),
        (LINE, list("abcdef"), {}, "real numbers"),
        (LINE[:0], NOISY[:0], {}, "no rows"),
        (LINE[:2], NOISY[:2], {}, "improper.*at least 3 rows"),
        (LINE[:3], NOISY[:3], {"prior": "flat-sigma"}, "improper.*at least 4 rows"),
        (LINE, 0.1 + LINE[:, 1] / 3, {}, "improper.*fits the data exactly"),
        (LINE, np.zeros(6), {}, "improper.*fits the data exactly"),
        (LINE, NOISY * 1e200, {}, "rescale y"),
        (LINE[:, [0, 1, 1]], NOISY, {}, r"beta\[3\] is a linear combination of beta\[2\], to"),
        (LINE[:, [0, 1, 1]], NOISY, {"prior": IndependentPrior(0, 0, 1, 1)}, "collinear"),
        (np.column_stack([LINE[:, 1] + 1e9, 1e9 * LINE[:, 0], LINE[:, 1]]), NOISY, {}, "collinear"),
        (LINE * [1, 0], NOISY, {}, r"beta\[2\] is 0 in every row"),
        (np.ones((3, 2001)), NOISY[:3], {}, "2,000 columns"),
        (LINE, NOISY, {"prior": "Jefreys"}, "The prior must be"),
        (LINE, NOISY, {"prior": ConjugatePrior(0, [0, 1], 1, 1)}, "positive definite"),
        (LINE, NOISY, {"prior": IndependentPrior([0, 0, 0], 1, 1, 1)}, "2 coefficients"),
        (LINE, NOISY, {"prior": IndependentPrior(0, [[1, 2], [2, 1]], 1, 1)}, "semi-definite"),
        (LINE, NOISY, {"prior": IndependentPrior(0, [[1, 0], [0.5, 1]], 1, 1)}, "symmetric"),
        (LINE, NOISY * 1e200, {"prior": ConjugatePrior(0, 1, 1, 1)}, "beyond floating point"),
        (LINE, NOISY * 1e200, {"prior": IndependentPrior(0, 1, 1, 1)}, "beyond floating point"),
        (LINE, NOISY, {"draws": float("nan")}, "draws must be a whole number"),
        (LINE, NOISY, {"draws": 0}, "draws must be a whole number"),
        (LINE, NOISY, {"thin": 1.5}, "thin must be a whole number"),
        (LINE, NOISY, {"draws": 10**9}, "keep fewer draws"),
        (LINE, NOISY, {"burn_in": 10**12}, "lower the burn-in"),
        (LINE, NOISY, {"update": "all"}, "update must be"),
        (LINE, NOISY, {"rng": -1}, "seed must be"),
        (LINE, NOISY, {"names": ["a"]}, "1 names"),
    ],
)
def test_bad_input_is_named(X, y, options, message):
    with pytest.raises(InputError, match=message):
        gibbs(X, y, **options)


def test_a_proper_prior_needs_positive_parameters_but_not_full_rank():
    with pytest.raises(InputError, match="sigma2_scale must be a positive number"):
        ConjugatePrior(0, 1, 1, 0)
    location = exact_posterior(LINE[:, [0, 1, 1]], NOISY, prior=ConjugatePrior(0, 1, 1, 1)).location
    assert location[1] == pytest.approx(location[2])


def test_a_very_strong_prior_fixes_a_coefficient():
    pinned = exact_posterior(LINE, NOISY, prior=ConjugatePrior([0, 3.3], [1, 1e28], 1, 1))
    without = exact_posterior(LINE[:, 0], NOISY - 3.3 * LINE[:, 1], prior=ConjugatePrior(0, 1, 1, 1))
    assert [*pinned.location, pinned.scale] == pytest.approx([*without.location, 3.3, without.scale], rel=1e-12)


def test_collinearity_is_found_among_many_rows():
    group = np.arange(2_000_000) % 3 == 0
    X = np.column_stack([np.full(len(group), 0.1), group * 0.7, ~group * 0.3])
    with pytest.raises(InputError, match="collinear"):
        gibbs(X, np.arange(len(group)))


def test_rows_labelled_in_different_orders_are_matched(table1):
    X, y = table1[["x"]], table1.y
    assert exact_posterior(X, y.sort_values()).location == exact_posterior(X, y).location
    relabelled = exact_posterior(X.set_axis(X.index % 2), y)
    assert relabelled.location == exact_posterior(X, y).location


@pytest.mark.parametrize("kind", [ConjugatePrior, IndependentPrior])
def test_a_prior_with_names_is_matched_by_them(kind, table1):
    def draws(mean, precision):
        return regress("y ~ x", table1, prior=kind(mean, precision, 3, 2), draws=5, rng=1).values

    names = ["x", "(Intercept)"]
    matrix = pd.DataFrame([[40, 3], [3, 2]], names, names)
    assert draws(pd.Series([3, 1], names), matrix) == pytest.approx(draws([1, 3], [[2, 3], [3, 40]]))
    assert draws([1, 3], {"x": 40, "(Intercept)": 2}) == pytest.approx(draws(pd.Series([1, 3]), [2, 40]))
    with pytest.raises(InputError, match="names x, a, but the coefficients are"):
        draws(pd.Series({"x": 3, "a": 1}), 1)


def test_changing_a_prior_array_later_leaves_the_fit_alone(design):
    mean = np.array([1.0, 2.5])
    fit = gibbs(*design, prior=ConjugatePrior(mean, 1, 3, 2), draws=1)
    expected = exact_posterior(*design, prior=ConjugatePrior([1.0, 2.5], 1, 3, 2)).location
    mean += 100
    assert fit.exact_posterior.location == pytest.approx(expected)


def test_one_row_is_predicted_by_name(table1):
    fit = regress("y ~ x + error", table1.assign(y=table1.y**2), draws=1)
    expected = fit.predict(table1.head(1)).to_numpy()
    for row in (table1.iloc[0], table1.iloc[0].to_dict()):
        assert fit.predict(row).to_numpy() == pytest.approx(expected)
    arrays = gibbs(table1[["x", "error"]], table1.y, draws=1)
    assert arrays.predict(table1.iloc[0][["error", "x"]]).equals(arrays.predict(table1.head(1)))
