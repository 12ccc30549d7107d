"""The conjugate families as ports of the functions of the same names in r_reference/."""

from typing import Any

import numpy as np

from bayesparity.models import conjugate as cj
from bayesparity.stats.law import Law

Outputs = dict[str, Any]
Rng = np.random.Generator


def _state(model: cj.Conjugate) -> Outputs:
    hidden = ("remainder", "root", "known_mean", "known_variance")
    return {name: getattr(model, name) for name in model.parameters() if name not in hidden}


def _step(prior: cj.Conjugate, *data: Any) -> Outputs:
    return _state(prior.update(*data)) | {"log_marginal": prior.log_marginal_likelihood(*data)}


def _summary(model: cj.Conjugate) -> Outputs:
    lower, upper = model.interval(0.95)
    return {"mean": model.mean(), "sd": model.sd(), "lower": lower, "upper": upper}


def _interval(law: Law) -> Any:
    return np.array(law.interval(0.95))


def _normal_summary(model: cj.Conjugate) -> Outputs:
    outputs = {f"{name}_interval": _interval(law) for name, law in model.marginals().items()}
    if "sigma2_interval" in outputs:
        outputs["sigma2_mean"] = model.mean("sigma2")
    return outputs | {"predictive_interval": _interval(model.predictive())}


def _draws(model: cj.Conjugate, predictive: Law, draws: int, rng: Rng) -> Outputs:
    (name,) = model.marginals()
    return {name: model.sample(draws, rng), "predicted": predictive.sample(draws, rng)}


def beta_binomial_update(alpha: float, beta: float, successes: int, trials: int) -> Outputs:
    return _step(cj.BetaBinomial(alpha, beta), successes, trials)


def beta_binomial_interval(alpha: float, beta: float, successes: int, trials: int) -> Outputs:
    return _summary(cj.BetaBinomial(alpha, beta).update(successes, trials))


def beta_binomial_posterior(alpha: float, beta: float, successes: int, trials: int, threshold: float) -> Outputs:
    post = cj.BetaBinomial(alpha, beta).update(successes, trials)
    answers = {"prob_above": post.prob_above(threshold), "predictive": post.predictive(5).pmf(np.arange(6))}
    return beta_binomial_update(alpha, beta, successes, trials) | _summary(post) | answers


def beta_binomial_draws(
    alpha: float, beta: float, successes: int, trials: int, future: int, draws: int, rng: Rng
) -> Outputs:
    post = cj.BetaBinomial(alpha, beta).update(successes, trials)
    return _draws(post, post.predictive(future), draws, rng)


def beta_upper_tail(x: float, a: float, b: float) -> Any:
    return cj.BetaBinomial(a, b).prob_above(x)


def beta_hdi(alpha: float, beta: float) -> Outputs:
    model = cj.BetaBinomial(alpha, beta)
    lower, upper = model.hdi(0.95)
    return {"mode": model.mode(), "lower": lower, "upper": upper}


def beta_prob_greater(alpha_a: float, beta_a: float, alpha_b: float, beta_b: float) -> Any:
    return cj.BetaBinomial(alpha_a, beta_a).prob_greater(cj.BetaBinomial(alpha_b, beta_b))


def beta_negative_binomial_update(alpha: float, beta: float, successes: int, failures: int) -> Outputs:
    return _state(cj.BetaNegativeBinomial(alpha, beta).update(successes, failures))


def beta_negative_binomial_posterior(alpha: float, beta: float, successes: int, failures: int) -> Outputs:
    prior = cj.BetaNegativeBinomial(alpha, beta)
    post = prior.update(successes, failures)
    return _step(prior, successes, failures) | _summary(post) | {"predictive": post.predictive(2).pmf(np.arange(6))}


def beta_negative_binomial_draws(
    alpha: float, beta: float, successes: int, failures: int, future: int, draws: int, rng: Rng
) -> Outputs:
    post = cj.BetaNegativeBinomial(alpha, beta).update(successes, failures)
    return _draws(post, post.predictive(future), draws, rng)


def gamma_poisson_update(shape: float, rate: float, counts: Any, exposure: Any) -> Outputs:
    return _step(cj.GammaPoisson(shape, rate), counts, exposure)


def gamma_poisson_posterior(shape: float, rate: float, counts: Any, exposure: Any) -> Outputs:
    post = cj.GammaPoisson(shape, rate).update(counts, exposure)
    predictive = {"log_predictive": post.predictive().log_density(np.arange(6))}
    return gamma_poisson_update(shape, rate, counts, exposure) | _summary(post) | predictive


def gamma_poisson_draws(
    shape: float, rate: float, counts: Any, exposure: Any, future: float, draws: int, rng: Rng
) -> Outputs:
    post = cj.GammaPoisson(shape, rate).update(counts, exposure)
    return _draws(post, post.predictive(future), draws, rng)


def gamma_exponential_update(shape: float, rate: float, times: Any) -> Outputs:
    return _step(cj.GammaExponential(shape, rate), times)


def gamma_exponential_posterior(shape: float, rate: float, times: Any) -> Outputs:
    post = cj.GammaExponential(shape, rate).update(times)
    predictive = {"predictive_median": post.predictive().median()}
    return gamma_exponential_update(shape, rate, times) | _summary(post) | predictive


def gamma_exponential_draws(shape: float, rate: float, times: Any, draws: int, rng: Rng) -> Outputs:
    post = cj.GammaExponential(shape, rate).update(times)
    return _draws(post, post.predictive(), draws, rng)


def normal_sample_update(count: int, sample_mean: float, sum_squares: float, y: Any) -> Outputs:
    return _state(cj.NormalSample(count, sample_mean, sum_squares).update(y))


def normal_sample_far_update(
    count: int, sample_mean: float, sum_squares: float, remainder: float, noise: Any
) -> Outputs:
    """1e9 is added here: a check forgives any gap that the last digits of its own inputs could explain."""
    return cj.NormalSample(count, sample_mean, sum_squares, remainder=remainder).update(1e9 + noise).parameters()


def normal_sample_posterior(y: Any) -> Outputs:
    post = cj.NormalSample().update(y)
    return {"df": post.df, "s2": post.s2, "sigma2_sd": post.sd("sigma2")} | _normal_summary(post)


def normal_sample_draws(y: Any, draws: int, rng: Rng) -> Outputs:
    return cj.NormalSample().update(y).sample(draws, rng)


def normal_known_variance_update(mu_mean: float, mu_variance: float, known_variance: float, y: Any) -> Outputs:
    return _state(cj.NormalKnownVariance(mu_mean, mu_variance, known_variance).update(y))


def normal_known_variance_posterior(mu_mean: float, mu_variance: float, known_variance: float, y: Any) -> Outputs:
    prior = cj.NormalKnownVariance(mu_mean, mu_variance, known_variance)
    return _step(prior, y) | _normal_summary(prior.update(y))


def normal_known_variance_draws(
    mu_mean: float, mu_variance: float, known_variance: float, y: Any, draws: int, rng: Rng
) -> Outputs:
    post = cj.NormalKnownVariance(mu_mean, mu_variance, known_variance).update(y)
    return _draws(post, post.predictive(), draws, rng)


def normal_known_mean_update(sigma2_shape: float, sigma2_scale: float, known_mean: float, y: Any) -> Outputs:
    return _step(cj.NormalKnownMean(sigma2_shape, sigma2_scale, known_mean), y)


def normal_known_mean_posterior(sigma2_shape: float, sigma2_scale: float, known_mean: float, y: Any) -> Outputs:
    prior = cj.NormalKnownMean(sigma2_shape, sigma2_scale, known_mean)
    return _step(prior, y) | _normal_summary(prior.update(y))


def normal_known_mean_draws(
    sigma2_shape: float, sigma2_scale: float, known_mean: float, y: Any, draws: int, rng: Rng
) -> Outputs:
    post = cj.NormalKnownMean(sigma2_shape, sigma2_scale, known_mean).update(y)
    return _draws(post, post.predictive(), draws, rng)


def normal_inverse_gamma_update(
    mu_mean: float, mu_count: float, sigma2_shape: float, sigma2_scale: float, y: Any
) -> Outputs:
    return _step(cj.NormalInverseGamma(mu_mean, mu_count, sigma2_shape, sigma2_scale), y)


def normal_inverse_gamma_posterior(
    mu_mean: float, mu_count: float, sigma2_shape: float, sigma2_scale: float, y: Any
) -> Outputs:
    prior = cj.NormalInverseGamma(mu_mean, mu_count, sigma2_shape, sigma2_scale)
    return _step(prior, y) | _normal_summary(prior.update(y))


def normal_inverse_gamma_draws(
    mu_mean: float, mu_count: float, sigma2_shape: float, sigma2_scale: float, y: Any, draws: int, rng: Rng
) -> Outputs:
    return cj.NormalInverseGamma(mu_mean, mu_count, sigma2_shape, sigma2_scale).update(y).sample(draws, rng)


def dirichlet_multinomial_update(alpha: Any, counts: Any) -> Outputs:
    return _state(cj.DirichletMultinomial(alpha).update(counts))


def dirichlet_multinomial_posterior(alpha: Any, counts: Any) -> Outputs:
    prior = cj.DirichletMultinomial(alpha)
    return _step(prior, counts) | _summary(prior.update(counts))


def dirichlet_multinomial_draws(alpha: Any, counts: Any, draws: int, rng: Rng) -> Outputs:
    return {"p": cj.DirichletMultinomial(alpha).update(counts).sample(draws, rng)}


def normal_inverse_wishart_update(mu_mean: Any, mu_count: float, df: float, scale_matrix: Any, y: Any) -> Outputs:
    return _step(cj.NormalInverseWishart(mu_mean, mu_count, df, scale_matrix), y)


def normal_inverse_wishart_posterior(mu_mean: Any, mu_count: float, df: float, scale_matrix: Any, y: Any) -> Outputs:
    prior = cj.NormalInverseWishart(mu_mean, mu_count, df, scale_matrix)
    post = prior.update(y)
    laws = post.marginals() | {"predictive": post.predictive()}
    return _step(prior, y) | {f"{name}_upper": law.quantile(0.975) for name, law in laws.items()}


def normal_inverse_wishart_draws(
    mu_mean: Any, mu_count: float, df: float, scale_matrix: Any, y: Any, draws: int, rng: Rng
) -> Outputs:
    drawn = cj.NormalInverseWishart(mu_mean, mu_count, df, scale_matrix).update(y).sample(draws, rng)
    (mu_1, mu_2), ((variance_1, covariance), (_, variance_2)) = drawn["mu"].T, drawn["covariance"].T
    return {"mu_1": mu_1, "mu_2": mu_2, "variance_1": variance_1, "variance_2": variance_2, "covariance": covariance}


def conjugate_regression_update(
    coefficient_mean: Any, relative_precision: Any, sigma2_shape: float, sigma2_scale: float, X: Any, y: Any
) -> Outputs:
    return _step(cj.LinearRegression(coefficient_mean, relative_precision, sigma2_shape, sigma2_scale), X, y)


def conjugate_regression_posterior(
    coefficient_mean: Any, relative_precision: Any, sigma2_shape: float, sigma2_scale: float, X: Any, y: Any, x_new: Any
) -> Outputs:
    prior = cj.LinearRegression(coefficient_mean, relative_precision, sigma2_shape, sigma2_scale)
    post = prior.update(X, y)
    return _step(prior, X, y) | {
        "coefficient_upper": post.quantile(0.975, "coefficients"),
        "sigma2_upper": post.quantile(0.975, "sigma2"),
        "predictive_upper": post.predictive(x_new).quantile(0.975),
    }


def conjugate_regression_draws(
    coefficient_mean: Any,
    relative_precision: Any,
    sigma2_shape: float,
    sigma2_scale: float,
    X: Any,
    y: Any,
    draws: int,
    rng: Rng,
) -> Outputs:
    prior = cj.LinearRegression(coefficient_mean, relative_precision, sigma2_shape, sigma2_scale)
    return prior.update(X, y).sample(draws, rng)
