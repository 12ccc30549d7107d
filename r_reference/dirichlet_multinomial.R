# Dirichlet-Multinomial model for the probabilities of several categories.
#
#   p      ~ Dirichlet(alpha)
#   counts ~ Multinomial(sum(counts), p)
#
# The posterior is Dirichlet(alpha + counts), and each p[j] alone is Beta(alpha[j], the sum of the others).

# `counts` is one count for each category, or a matrix with a row of them for each batch.
dirichlet_multinomial_update <- function(alpha, counts) {
  stopifnot(alpha > 0, counts >= 0)
  list(alpha = alpha + colSums(matrix(counts, ncol = length(alpha))))
}

dirichlet_multinomial_posterior <- function(alpha, counts) {
  log_multivariate_beta <- function(a) sum(lgamma(a)) - lgamma(sum(a))
  a <- dirichlet_multinomial_update(alpha, counts)$alpha
  others <- vapply(seq_along(a), function(j) sum(a[-j]), numeric(1))
  list(
    alpha = a,
    log_marginal = lfactorial(sum(counts)) - sum(lfactorial(counts)) +
      log_multivariate_beta(a) - log_multivariate_beta(alpha),
    mean = a / sum(a),
    sd = sqrt(a * others / (sum(a) + 1)) / sum(a),
    lower = qbeta(0.025, a, others),
    upper = qbeta(0.975, a, others)
  )
}

# Independent Gamma variables, divided by their sum, are Dirichlet.
dirichlet_multinomial_draws <- function(alpha, counts, draws) {
  a <- dirichlet_multinomial_update(alpha, counts)$alpha
  gammas <- sapply(a, function(shape) rgamma(draws, shape))
  list(p = gammas / rowSums(gammas))
}

if (sys.nframe() == 0L) {
  str(dirichlet_multinomial_posterior(alpha = c(1, 1, 1), counts = c(12, 5, 3)))
}
