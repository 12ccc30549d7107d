# Linear regression under the conjugate prior, in a form that can be updated as rows arrive.
#
#   sigma2        ~ Inverse-Gamma(sigma2_shape, sigma2_scale)
#   beta | sigma2 ~ Normal(coefficient_mean, sigma2 * solve(relative_precision))
#   y             ~ Normal(X beta, sigma2 I)

conjugate_regression_update <- function(coefficient_mean, relative_precision, sigma2_shape, sigma2_scale, X, y) {
  n <- length(y)
  stopifnot(sigma2_shape > 0, sigma2_scale > 0, nrow(X) == n)
  precision_n <- relative_precision + crossprod(X)
  mean_n <- drop(solve(precision_n, relative_precision %*% coefficient_mean + t(X) %*% y))
  shift <- mean_n - coefficient_mean
  a <- sigma2_shape + n / 2
  b <- sigma2_scale + (sum((y - X %*% mean_n)^2) + sum(shift * (relative_precision %*% shift))) / 2
  list(
    coefficient_mean = mean_n,
    relative_precision = precision_n,
    sigma2_shape = a,
    sigma2_scale = b,
    log_marginal = log(det(relative_precision) / det(precision_n)) / 2 - n / 2 * log(2 * pi) +
      sigma2_shape * log(sigma2_scale) - a * log(b) + lgamma(a) - lgamma(sigma2_shape)
  )
}

# The coefficients, and a new response at the row `x_new`, are t with 2a degrees of freedom.
conjugate_regression_posterior <- function(coefficient_mean, relative_precision, sigma2_shape, sigma2_scale, X, y,
                                           x_new) {
  posterior <- conjugate_regression_update(coefficient_mean, relative_precision, sigma2_shape, sigma2_scale, X, y)
  m <- posterior$coefficient_mean
  V <- solve(posterior$relative_precision)
  a <- posterior$sigma2_shape
  b <- posterior$sigma2_scale
  t <- qt(0.975, 2 * a)
  c(posterior, list(
    coefficient_upper = m + t * sqrt(b / a * diag(V)),
    sigma2_upper = 1 / qgamma(0.025, a, rate = b),
    predictive_upper = sum(x_new * m) + t * sqrt(b / a * (1 + sum(x_new * (V %*% x_new))))
  ))
}

conjugate_regression_draws <- function(coefficient_mean, relative_precision, sigma2_shape, sigma2_scale, X, y, draws) {
  posterior <- conjugate_regression_update(coefficient_mean, relative_precision, sigma2_shape, sigma2_scale, X, y)
  sigma2 <- 1 / rgamma(draws, posterior$sigma2_shape, rate = posterior$sigma2_scale)
  z <- matrix(rnorm(draws * ncol(X)), nrow = draws)
  deviations <- sqrt(sigma2) * (z %*% chol(solve(posterior$relative_precision)))
  list(coefficients = sweep(deviations, 2, posterior$coefficient_mean, "+"), sigma2 = sigma2)
}

if (sys.nframe() == 0L) {
  X <- cbind(1, 1:6)
  y <- c(5.3, 7.6, 11.4, 13.8, 17.5, 19.7)
  print(conjugate_regression_posterior(c(0, 0), diag(0.01, 2), 1, 1, X, y, x_new = c(1, 7)))
}
