# A normal sample under the noninformative prior.
#
#   p(mu, sigma2) is proportional to 1 / sigma2
#   y[i] ~ Normal(mu, sigma2)
#
# Then sigma2 | y ~ scaled Inv-chi-square(n - 1, s^2), which is (n - 1) s^2 over a chi-square variable,
# mu | sigma2, y ~ Normal(ybar, sigma2 / n), and mu | y ~ ybar + t(n - 1) s / sqrt(n).

# The sufficient statistics, with the new observations y added. Start from 0, 0, 0.
normal_sample_update <- function(count, sample_mean, sum_squares, y) {
  n <- length(y)
  if (n == 0) {
    return(list(count = count, sample_mean = sample_mean, sum_squares = sum_squares))
  }
  list(
    count = count + n,
    sample_mean = (count * sample_mean + sum(y)) / (count + n),
    sum_squares = sum_squares + sum((y - mean(y))^2) + count * n / (count + n) * (mean(y) - sample_mean)^2
  )
}

normal_sample_posterior <- function(y) {
  n <- length(y)
  s2 <- var(y)
  stopifnot(n >= 2, s2 > 0)
  df <- n - 1
  p <- c(0.025, 0.975)
  list(
    df = df,
    s2 = s2,
    mu_interval = mean(y) + qt(p, df) * sqrt(s2 / n),
    sigma2_mean = if (df > 2) df * s2 / (df - 2) else Inf,
    sigma2_sd = if (df > 4) df * s2 / (df - 2) * sqrt(2 / (df - 4)) else Inf,
    sigma2_interval = df * s2 / qchisq(p, df, lower.tail = FALSE),
    predictive_interval = mean(y) + qt(p, df) * sqrt(s2 * (1 + 1 / n))
  )
}

normal_sample_draws <- function(y, draws) {
  n <- length(y)
  sigma2 <- (n - 1) * var(y) / rchisq(draws, n - 1)
  list(mu = rnorm(draws, mean(y), sqrt(sigma2 / n)), sigma2 = sigma2)
}

if (sys.nframe() == 0L) {
  str(normal_sample_posterior(c(4.9, 5.6, 4.2, 5.1, 6.3, 5.4, 4.7, 5.8)))
}
