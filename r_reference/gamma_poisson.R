# Gamma-Poisson model for an event rate.
#
#   lambda    ~ Gamma(shape, rate)
#   counts[i] ~ Poisson(lambda * exposure[i])
#
# The posterior is Gamma(shape + sum(counts), rate + sum(exposure)).

gamma_poisson_update <- function(shape, rate, counts, exposure) {
  stopifnot(shape > 0, rate > 0, counts >= 0, exposure > 0, length(counts) == length(exposure))
  shape_n <- shape + sum(counts)
  rate_n <- rate + sum(exposure)
  list(
    shape = shape_n,
    rate = rate_n,
    log_marginal = sum(counts * log(exposure) - lfactorial(counts)) +
      shape * log(rate) - lgamma(shape) + lgamma(shape_n) - shape_n * log(rate_n)
  )
}

# The posterior, and the negative binomial chances of 0 to 5 events in one more unit of exposure.
gamma_poisson_posterior <- function(shape, rate, counts, exposure) {
  posterior <- gamma_poisson_update(shape, rate, counts, exposure)
  a <- posterior$shape
  b <- posterior$rate
  c(posterior, list(
    mean = a / b,
    sd = sqrt(a) / b,
    lower = qgamma(0.025, a, rate = b),
    upper = qgamma(0.975, a, rate = b),
    log_predictive = dnbinom(0:5, size = a, prob = b / (b + 1), log = TRUE)
  ))
}

# Draws of the rate and, independently, of the events in `future` more exposure.
gamma_poisson_draws <- function(shape, rate, counts, exposure, future, draws) {
  posterior <- gamma_poisson_update(shape, rate, counts, exposure)
  list(
    rate = rgamma(draws, posterior$shape, rate = posterior$rate),
    predicted = rnbinom(draws, size = posterior$shape, prob = posterior$rate / (posterior$rate + future))
  )
}

if (sys.nframe() == 0L) {
  str(gamma_poisson_posterior(shape = 2, rate = 1, counts = c(3, 0, 7), exposure = c(1, 0.5, 2)))
}
