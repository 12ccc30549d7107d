# Gibbs sampling for linear regression under the Jeffreys prior.
#
#   y = X b + e,   e ~ Normal(0, sigma2 I),   p(b, sigma2) proportional to 1 / sigma2
#
# `x` is a vector or a matrix of predictors. X is `x` after a column of ones, so b holds the
# intercept alpha and then the slopes beta. Both samplers start at the least-squares fit, run
# `burn_in` iterations and return the next `draws`.

# All coefficients at once:
#   b      | sigma2, y ~ Normal(b_hat, sigma2 (X'X)^-1)
#   sigma2 | b, y      ~ Inv-Gamma(n / 2, |y - X b|^2 / 2)
gibbs_block <- function(x, y, draws = 9000, burn_in = 1000) {
  X <- cbind(1, x)
  n <- nrow(X)
  k <- ncol(X)
  b_hat <- qr.solve(X, y)
  U <- chol(crossprod(X)) # U'U = X'X, so U^-1 z has covariance (X'X)^-1
  sigma2 <- sum((y - X %*% b_hat)^2) / (n - k)

  kept <- matrix(NA_real_, draws, k + 1)
  for (i in seq_len(burn_in + draws)) {
    b <- b_hat + sqrt(sigma2) * backsolve(U, rnorm(k))
    sigma2 <- 1 / rgamma(1, shape = n / 2, rate = sum((y - X %*% b)^2) / 2)
    if (i > burn_in) kept[i - burn_in, ] <- c(b, sigma2)
  }
  list(alpha = kept[, 1], beta = kept[, 2:k], sigma2 = kept[, k + 1])
}

# One coefficient at a time. With r the residuals from every column of X but the j-th:
#   b[j]   | the rest ~ Normal(X[, j]'r / |X[, j]|^2, sigma2 / |X[, j]|^2)
#   sigma2 | b, y     ~ Inv-Gamma(n / 2, |y - X b|^2 / 2)
gibbs_single <- function(x, y, draws = 9000, burn_in = 1000) {
  X <- cbind(1, x)
  n <- nrow(X)
  k <- ncol(X)
  b <- qr.solve(X, y)
  sigma2 <- sum((y - X %*% b)^2) / (n - k)

  kept <- matrix(NA_real_, draws, k + 1)
  for (i in seq_len(burn_in + draws)) {
    for (j in seq_len(k)) {
      r <- y - X[, -j, drop = FALSE] %*% b[-j]
      information <- sum(X[, j]^2)
      b[j] <- rnorm(1, mean = sum(X[, j] * r) / information, sd = sqrt(sigma2 / information))
    }
    sigma2 <- 1 / rgamma(1, shape = n / 2, rate = sum((y - X %*% b)^2) / 2)
    if (i > burn_in) kept[i - burn_in, ] <- c(b, sigma2)
  }
  list(alpha = kept[, 1], beta = kept[, 2:k], sigma2 = kept[, k + 1])
}

if (sys.nframe() == 0L) {
  set.seed(1)
  for (sampler in list(gibbs_block, gibbs_single)) {
    posterior <- sampler(cars$speed, cars$dist)
    print(t(sapply(posterior, quantile, c(0.025, 0.5, 0.975))))
  }
}
