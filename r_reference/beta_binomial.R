# Beta-Binomial model for a rate.
#
#   rate      ~ Beta(alpha, beta)
#   successes ~ Binomial(trials, rate)
#
# The posterior is Beta(alpha + successes, beta + failures).

beta_binomial_update <- function(alpha, beta, successes, trials) {
  stopifnot(alpha > 0, beta > 0, successes >= 0, successes <= trials)
  failures <- trials - successes
  list(
    alpha = alpha + successes,
    beta = beta + failures,
    log_marginal = lchoose(trials, successes) + lbeta(alpha + successes, beta + failures) - lbeta(alpha, beta)
  )
}

# Mean, sd and equal-tailed interval of Beta(alpha, beta).
beta_summary <- function(alpha, beta, level = 0.95) {
  total <- alpha + beta
  tail <- (1 - level) / 2
  list(
    mean = alpha / total,
    sd = sqrt(alpha * beta / (total^2 * (total + 1))),
    lower = qbeta(tail, alpha, beta),
    upper = qbeta(tail, alpha, beta, lower.tail = FALSE)
  )
}

beta_binomial_interval <- function(alpha, beta, successes, trials, level = 0.95) {
  posterior <- beta_binomial_update(alpha, beta, successes, trials)
  beta_summary(posterior$alpha, posterior$beta, level)
}

# The posterior, P(rate > threshold), and the chances of 0, 1, ..., `future` successes in `future` more trials.
beta_binomial_posterior <- function(alpha, beta, successes, trials, threshold = 0.35, future = 5) {
  posterior <- beta_binomial_update(alpha, beta, successes, trials)
  a <- posterior$alpha
  b <- posterior$beta
  k <- 0:future
  c(posterior, beta_summary(a, b), list(
    prob_above = pbeta(threshold, a, b, lower.tail = FALSE),
    predictive = exp(lchoose(future, k) + lbeta(a + k, b + (future - k)) - lbeta(a, b))
  ))
}

# The shortest interval of a Beta law with an interior mode: the one whose ends have equal density.
beta_hdi <- function(alpha, beta, level = 0.95) {
  stopifnot(alpha > 1, beta > 1)
  ends <- function(below) qbeta(c(below, below + level), alpha, beta)
  density_gap <- function(below) diff(dbeta(ends(below), alpha, beta))
  limits <- ends(uniroot(density_gap, c(0, 1 - level), tol = 1e-18)$root)
  list(mode = (alpha - 1) / (alpha + beta - 2), lower = limits[1], upper = limits[2])
}

# P(A > B) for independent Beta laws. For a whole number alpha_a, the tail of A is a finite sum, and
# each of its terms integrates against B's density to a Beta function.
beta_prob_greater <- function(alpha_a, beta_a, alpha_b, beta_b) {
  stopifnot(alpha_a == round(alpha_a))
  i <- seq_len(alpha_a) - 1
  log_terms <- lbeta(alpha_b + i, beta_a + beta_b) - log(beta_a + i) - lbeta(1 + i, beta_a) - lbeta(alpha_b, beta_b)
  largest <- max(log_terms)
  exp(largest + log(sum(exp(log_terms - largest))))
}

# Draws of the rate and, independently, of the successes in `future` more trials.
beta_binomial_draws <- function(alpha, beta, successes, trials, future, draws) {
  posterior <- beta_binomial_update(alpha, beta, successes, trials)
  rate <- function() rbeta(draws, posterior$alpha, posterior$beta)
  list(rate = rate(), predicted = rbinom(draws, future, rate()))
}

# The chance that the 95% interval covers a fixed rate: the sum over the outcomes whose intervals do.
beta_coverage <- function(alpha, beta, trials, rate = (1:400 - 0.5) / 400) {
  successes <- 0:trials
  interval <- beta_binomial_interval(alpha, beta, successes, trials)
  covers <- function(p) sum(dbinom(successes, trials, p)[interval$lower <= p & p <= interval$upper])
  list(rate = rate, coverage = sapply(rate, covers))
}

# That chance averaged over the prior, one outcome at a time. It is exactly 0.95.
beta_coverage_over_prior <- function(alpha, beta, trials) {
  covered <- function(successes) {
    interval <- beta_binomial_interval(alpha, beta, successes, trials)
    joint <- function(p) dbinom(successes, trials, p) * dbeta(p, alpha, beta)
    integrate(joint, interval$lower, interval$upper, rel.tol = 1e-12, abs.tol = 0)$value
  }
  sum(sapply(0:trials, covered))
}

# The tutorial: 5 of 20 visitors press a coffee shop's order button in week 1, and 7 of 20 in week 2.
tutorial <- function(rate = seq(0, 1, by = 0.01)) {
  week_1 <- beta_binomial_update(1, 1, 5, 20)
  week_2 <- beta_binomial_update(week_1$alpha, week_1$beta, 7, 20)
  list(
    rate = rate,
    prior = dbeta(rate, 1, 1),
    week_1 = dbeta(rate, week_1$alpha, week_1$beta),
    week_2 = dbeta(rate, week_2$alpha, week_2$beta)
  )
}

if (sys.nframe() == 0L) {
  week_1 <- beta_binomial_posterior(1, 1, 5, 20)
  week_2 <- beta_binomial_posterior(week_1$alpha, week_1$beta, 7, 20)
  at_once <- beta_binomial_posterior(1, 1, 12, 40)
  shown <- c("alpha", "beta", "mean", "lower", "upper", "prob_above")
  steps <- list(week_1 = week_1, week_2 = week_2, at_once = at_once)
  print(t(sapply(steps, function(step) unlist(step[shown]))), digits = 3)
}
