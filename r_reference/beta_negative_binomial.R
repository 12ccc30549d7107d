# Beta-Negative-Binomial model: trials go on until there are `successes` successes.
#
#   rate     ~ Beta(alpha, beta)
#   failures ~ Negative-Binomial(successes, rate)
#
# The posterior is Beta(alpha + successes, beta + failures), as under binomial sampling. Only the
# marginal likelihood knows the stopping rule.

log_beta_negative_binomial <- function(failures, successes, alpha, beta) {
  lchoose(failures + successes - 1, failures) + lbeta(alpha + successes, beta + failures) - lbeta(alpha, beta)
}

beta_negative_binomial_update <- function(alpha, beta, successes, failures) {
  stopifnot(alpha > 0, beta > 0, successes >= 0, failures >= 0)
  list(alpha = alpha + successes, beta = beta + failures)
}

# The posterior, and the chances of 0 to 5 failures before `future` more successes.
beta_negative_binomial_posterior <- function(alpha, beta, successes, failures, future = 2) {
  posterior <- beta_negative_binomial_update(alpha, beta, successes, failures)
  a <- posterior$alpha
  b <- posterior$beta
  c(posterior, list(
    log_marginal = log_beta_negative_binomial(failures, successes, alpha, beta),
    mean = a / (a + b),
    sd = sqrt(a * b / (a + b + 1)) / (a + b),
    lower = qbeta(0.025, a, b),
    upper = qbeta(0.975, a, b),
    predictive = exp(log_beta_negative_binomial(0:5, future, a, b))
  ))
}

# Draws of the rate and, independently, of the failures before `future` more successes.
beta_negative_binomial_draws <- function(alpha, beta, successes, failures, future, draws) {
  rate <- function() rbeta(draws, alpha + successes, beta + failures)
  list(rate = rate(), predicted = rnbinom(draws, size = future, prob = rate()))
}

if (sys.nframe() == 0L) {
  str(beta_negative_binomial_posterior(alpha = 1, beta = 1, successes = 3, failures = 17))
}
