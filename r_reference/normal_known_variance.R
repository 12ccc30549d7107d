# A normal mean, with the variance of the observations known.
#
#   mu   ~ Normal(mu_mean, mu_variance)
#   y[i] ~ Normal(mu, known_variance)
#
# Precisions add, and the posterior mean weights the prior mean and the data by them.

normal_known_variance_update <- function(mu_mean, mu_variance, known_variance, y) {
  stopifnot(mu_variance > 0, known_variance > 0)
  precision <- 1 / mu_variance + length(y) / known_variance
  list(mu_mean = (mu_mean / mu_variance + sum(y) / known_variance) / precision, mu_variance = 1 / precision)
}

normal_known_variance_posterior <- function(mu_mean, mu_variance, known_variance, y) {
  posterior <- normal_known_variance_update(mu_mean, mu_variance, known_variance, y)
  m <- posterior$mu_mean
  v <- posterior$mu_variance
  c(posterior, list(
    # Bayes' rule holds at any mu: p(y) = p(y | mu) p(mu) / p(mu | y).
    log_marginal = sum(dnorm(y, m, sqrt(known_variance), log = TRUE)) +
      dnorm(m, mu_mean, sqrt(mu_variance), log = TRUE) - dnorm(m, m, sqrt(v), log = TRUE),
    mu_interval = qnorm(c(0.025, 0.975), m, sqrt(v)),
    predictive_interval = qnorm(c(0.025, 0.975), m, sqrt(v + known_variance))
  ))
}

normal_known_variance_draws <- function(mu_mean, mu_variance, known_variance, y, draws) {
  posterior <- normal_known_variance_update(mu_mean, mu_variance, known_variance, y)
  mu <- function() rnorm(draws, posterior$mu_mean, sqrt(posterior$mu_variance))
  list(mu = mu(), predicted = rnorm(draws, mu(), sqrt(known_variance)))
}

if (sys.nframe() == 0L) {
  str(normal_known_variance_posterior(mu_mean = 0, mu_variance = 100, known_variance = 0.5, y = c(4.9, 5.6, 4.2)))
}
