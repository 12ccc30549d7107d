# Gamma-Exponential model for waiting times.
#
#   lambda   ~ Gamma(shape, rate)
#   times[i] ~ Exponential(lambda)
#
# The posterior is Gamma(shape + n, rate + sum(times)).

gamma_exponential_update <- function(shape, rate, times) {
  stopifnot(shape > 0, rate > 0, times >= 0)
  shape_n <- shape + length(times)
  rate_n <- rate + sum(times)
  list(
    shape = shape_n,
    rate = rate_n,
    log_marginal = shape * log(rate) - lgamma(shape) + lgamma(shape_n) - shape_n * log(rate_n)
  )
}

# The posterior, and the median of the next time, whose survival function is (b / (b + t))^a.
gamma_exponential_posterior <- function(shape, rate, times) {
  posterior <- gamma_exponential_update(shape, rate, times)
  a <- posterior$shape
  b <- posterior$rate
  c(posterior, list(
    mean = a / b,
    sd = sqrt(a) / b,
    lower = qgamma(0.025, a, rate = b),
    upper = qgamma(0.975, a, rate = b),
    predictive_median = b * (2^(1 / a) - 1)
  ))
}

# Draws of the rate and, independently, of the next time.
gamma_exponential_draws <- function(shape, rate, times, draws) {
  posterior <- gamma_exponential_update(shape, rate, times)
  lambda <- function() rgamma(draws, posterior$shape, rate = posterior$rate)
  list(rate = lambda(), predicted = rexp(draws, lambda()))
}

if (sys.nframe() == 0L) {
  str(gamma_exponential_posterior(shape = 2, rate = 1, times = c(0.8, 2.1, 0.3, 1.4)))
}
