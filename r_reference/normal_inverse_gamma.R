# A normal sample with unknown mean and variance, under the conjugate prior.
#
#   sigma2      ~ Inverse-Gamma(sigma2_shape, sigma2_scale)
#   mu | sigma2 ~ Normal(mu_mean, sigma2 / mu_count)
#   y[i]        ~ Normal(mu, sigma2)

normal_inverse_gamma_update <- function(mu_mean, mu_count, sigma2_shape, sigma2_scale, y) {
  stopifnot(mu_count > 0, sigma2_shape > 0, sigma2_scale > 0)
  n <- length(y)
  ybar <- if (n > 0) mean(y) else 0
  kappa <- mu_count + n
  a <- sigma2_shape + n / 2
  b <- sigma2_scale + sum((y - ybar)^2) / 2 + mu_count * n * (ybar - mu_mean)^2 / (2 * kappa)
  list(
    mu_mean = (mu_count * mu_mean + n * ybar) / kappa,
    mu_count = kappa,
    sigma2_shape = a,
    sigma2_scale = b,
    log_marginal = lgamma(a) - lgamma(sigma2_shape) + sigma2_shape * log(sigma2_scale) - a * log(b) +
      log(mu_count / kappa) / 2 - n / 2 * log(2 * pi)
  )
}

# The marginal of mu and the predictive are both t with 2a degrees of freedom.
normal_inverse_gamma_posterior <- function(mu_mean, mu_count, sigma2_shape, sigma2_scale, y) {
  posterior <- normal_inverse_gamma_update(mu_mean, mu_count, sigma2_shape, sigma2_scale, y)
  kappa <- posterior$mu_count
  a <- posterior$sigma2_shape
  b <- posterior$sigma2_scale
  t <- qt(c(0.025, 0.975), 2 * a)
  c(posterior, list(
    mu_interval = posterior$mu_mean + t * sqrt(b / (a * kappa)),
    sigma2_mean = if (a > 1) b / (a - 1) else Inf,
    sigma2_interval = 1 / qgamma(c(0.975, 0.025), a, rate = b),
    predictive_interval = posterior$mu_mean + t * sqrt(b * (kappa + 1) / (a * kappa))
  ))
}

normal_inverse_gamma_draws <- function(mu_mean, mu_count, sigma2_shape, sigma2_scale, y, draws) {
  posterior <- normal_inverse_gamma_update(mu_mean, mu_count, sigma2_shape, sigma2_scale, y)
  sigma2 <- 1 / rgamma(draws, posterior$sigma2_shape, rate = posterior$sigma2_scale)
  list(mu = rnorm(draws, posterior$mu_mean, sqrt(sigma2 / posterior$mu_count)), sigma2 = sigma2)
}

if (sys.nframe() == 0L) {
  str(normal_inverse_gamma_posterior(5, 1, sigma2_shape = 2, sigma2_scale = 1, y = c(4.9, 5.6, 4.2, 5.1, 6.3)))
}
