# Calibration: y ~ Poisson(rate), rate ~ Gamma(3, 2).
simulate_counts <- function(n) {
  rate <- rgamma(1, 3, 2)
  list(rate = rate, y = rpois(n, rate))
}

fit_counts <- function(y, slip = 0) data.frame(rate = rgamma(99, 3 + sum(y) + slip, 2 + length(y)))

counts_log_likelihood <- function(rate, y) dpois(y, rate, log = TRUE)

step_counts <- function(y, slip = 0) c(rate = rgamma(1, 3 + sum(y) + slip, 2 + length(y)))

# Calibration: the conjugate regression of samplers.py, with a matrix of named columns as BUGS gives.
fit_line <- function(y) {
  X <- cbind(1, seq(1, 3, length.out = 8))
  V <- solve(crossprod(X) + diag(2))
  m <- drop(V %*% crossprod(X, y))
  sigma2 <- 1 / rgamma(50, 7, 2 + sum(y * (y - X %*% m)) / 2)
  beta <- sweep(sqrt(sigma2) * matrix(rnorm(100), 50) %*% chol(V), 2, m, "+")
  cbind(sigma2 = sigma2, "beta[2]" = beta[, 2], "beta[1]" = beta[, 1])
}

# Sequential.
update_beta <- function(a, b, successes, trials) {
  list(a = a + successes, b = b + trials - successes, mean = (a + successes) / (a + b + trials))
}

update_vector <- function(prior, y) prior + c(sum(y), length(y))

update_moments <- function(y, n.seen = 0, centre = 0, squares = 0) {
  if (!length(y)) return(c(n.seen = n.seen, centre = centre, squares = squares))
  n <- n.seen + length(y)
  gap <- mean(y) - centre
  c(n.seen = n, centre = centre + gap * length(y) / n,
    squares = squares + sum((y - mean(y))^2) + gap^2 * n.seen * length(y) / n)
}

update_from_mean <- function(shape, rate, y) list(shape = shape + length(y) * mean(y), rate = rate + length(y))

update_frame <- function(xx, xy, rows) {
  X <- cbind(rep(1, nrow(rows)), rows$x)
  list(xx = xx + crossprod(X), xy = xy + crossprod(X, rows$y))
}
