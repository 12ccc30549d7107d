# A multivariate normal sample in d dimensions, under the conjugate prior.
#
#   Sigma      ~ Inverse-Wishart(df, scale_matrix), with mean scale_matrix / (df - d - 1)
#   mu | Sigma ~ Normal(mu_mean, Sigma / mu_count)
#   y[i, ]     ~ Normal(mu, Sigma)

normal_inverse_wishart_update <- function(mu_mean, mu_count, df, scale_matrix, y) {
  d <- length(mu_mean)
  stopifnot(mu_count > 0, df > d - 1, ncol(y) == d)
  n <- nrow(y)
  ybar <- if (n > 0) colMeans(y) else numeric(d)
  kappa <- mu_count + n
  scatter <- crossprod(sweep(y, 2, ybar))
  scale_n <- scale_matrix + scatter + mu_count * n / kappa * tcrossprod(ybar - mu_mean)

  log_det <- function(m) c(determinant(m)$modulus)
  log_multivariate_gamma <- function(a) d * (d - 1) / 4 * log(pi) + sum(lgamma(a + (1 - seq_len(d)) / 2))
  list(
    mu_mean = (mu_count * mu_mean + n * ybar) / kappa,
    mu_count = kappa,
    df = df + n,
    scale_matrix = scale_n,
    log_marginal = log_multivariate_gamma((df + n) / 2) - log_multivariate_gamma(df / 2) +
      df / 2 * log_det(scale_matrix) - (df + n) / 2 * log_det(scale_n) +
      d / 2 * log(mu_count / kappa) - n * d / 2 * log(pi)
  )
}

# With nu = df - d + 1, each mu[j] is t(nu), and each Sigma[j, j] is scale_matrix[j, j] over a chi-square(nu).
normal_inverse_wishart_posterior <- function(mu_mean, mu_count, df, scale_matrix, y) {
  posterior <- normal_inverse_wishart_update(mu_mean, mu_count, df, scale_matrix, y)
  nu <- posterior$df - length(mu_mean) + 1
  kappa <- posterior$mu_count
  squares <- diag(posterior$scale_matrix)
  c(posterior, list(
    mu_upper = posterior$mu_mean + qt(0.975, nu) * sqrt(squares / (nu * kappa)),
    sigma2_upper = squares / qchisq(0.025, nu),
    predictive_upper = posterior$mu_mean + qt(0.975, nu) * sqrt(squares * (kappa + 1) / (nu * kappa))
  ))
}

# Draws in two dimensions, where a 2 x 2 Wishart precision can be inverted by hand for all draws at once.
normal_inverse_wishart_draws <- function(mu_mean, mu_count, df, scale_matrix, y, draws) {
  stopifnot(length(mu_mean) == 2)
  posterior <- normal_inverse_wishart_update(mu_mean, mu_count, df, scale_matrix, y)
  w <- rWishart(draws, posterior$df, solve(posterior$scale_matrix))
  det_w <- w[1, 1, ] * w[2, 2, ] - w[1, 2, ]^2
  variance_1 <- w[2, 2, ] / det_w
  covariance <- -w[1, 2, ] / det_w

  # mu[1] from its marginal, then mu[2] given mu[1], whose precision is kappa * w[2, 2].
  m <- posterior$mu_mean
  kappa <- posterior$mu_count
  mu_1 <- rnorm(draws, m[1], sqrt(variance_1 / kappa))
  mu_2 <- rnorm(draws, m[2] + covariance / variance_1 * (mu_1 - m[1]), sqrt(1 / (kappa * w[2, 2, ])))
  list(mu_1 = mu_1, mu_2 = mu_2, variance_1 = variance_1, variance_2 = w[1, 1, ] / det_w, covariance = covariance)
}

if (sys.nframe() == 0L) {
  y <- cbind(c(1.2, 0.4, 2.2, 1.9, 0.8), c(2.1, 1.1, 2.9, 3.3, 1.2))
  print(normal_inverse_wishart_posterior(c(0, 0), mu_count = 1, df = 4, scale_matrix = diag(2), y = y))
}
