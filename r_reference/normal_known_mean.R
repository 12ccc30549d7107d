# A normal variance, with the mean of the observations known.
#
#   sigma2 ~ Inverse-Gamma(sigma2_shape, sigma2_scale), so 1 / sigma2 ~ Gamma(sigma2_shape, rate = sigma2_scale)
#   y[i]   ~ Normal(known_mean, sigma2)
#
# The shape gains n / 2, and the scale half the sum of squares about the known mean.

normal_known_mean_update <- function(sigma2_shape, sigma2_scale, known_mean, y) {
  stopifnot(sigma2_shape > 0, sigma2_scale > 0)
  n <- length(y)
  a <- sigma2_shape + n / 2
  b <- sigma2_scale + sum((y - known_mean)^2) / 2
  list(
    sigma2_shape = a,
    sigma2_scale = b,
    log_marginal = sigma2_shape * log(sigma2_scale) - lgamma(sigma2_shape) + lgamma(a) - a * log(b) - n / 2 * log(2 * pi)
  )
}

normal_known_mean_posterior <- function(sigma2_shape, sigma2_scale, known_mean, y) {
  posterior <- normal_known_mean_update(sigma2_shape, sigma2_scale, known_mean, y)
  a <- posterior$sigma2_shape
  b <- posterior$sigma2_scale
  c(posterior, list(
    sigma2_mean = if (a > 1) b / (a - 1) else Inf,
    sigma2_interval = 1 / qgamma(c(0.975, 0.025), a, rate = b),
    predictive_interval = known_mean + qt(c(0.025, 0.975), 2 * a) * sqrt(b / a)
  ))
}

normal_known_mean_draws <- function(sigma2_shape, sigma2_scale, known_mean, y, draws) {
  posterior <- normal_known_mean_update(sigma2_shape, sigma2_scale, known_mean, y)
  sigma2 <- function() 1 / rgamma(draws, posterior$sigma2_shape, rate = posterior$sigma2_scale)
  list(sigma2 = sigma2(), predicted = rnorm(draws, known_mean, sqrt(sigma2())))
}

if (sys.nframe() == 0L) {
  str(normal_known_mean_posterior(sigma2_shape = 2, sigma2_scale = 1, known_mean = 5, y = c(4.9, 5.6, 4.2)))
}
