# Gibbs sampling for linear regression under three more priors.
#
#   y = X b + e,   e ~ Normal(0, sigma2 I)
#
# `x` is a vector or a matrix of predictors. X is `x` after a column of ones, so b holds the
# intercept alpha and then the slopes beta. A prior mean is a vector and a precision a matrix.
# Inv-Gamma(shape, scale) is the law of 1 / Gamma(shape, rate = scale).

# Flat on b and on sigma, so that p(sigma2) is proportional to 1 / sigma:
#   b      | sigma2, y ~ Normal(b_hat, sigma2 (X'X)^-1)
#   sigma2 | b, y      ~ Inv-Gamma((n - 1) / 2, |y - X b|^2 / 2)
gibbs_flat_sigma <- function(x, y, draws = 9000, burn_in = 1000) {
  X <- cbind(1, x)
  b_hat <- qr.solve(X, y)
  XtX <- crossprod(X)
  alternate(
    function(sigma2) draw_normal(b_hat, XtX / sigma2),
    function(b) draw_inverse_gamma((length(y) - 1) / 2, sum((y - X %*% b)^2) / 2),
    sum((y - X %*% b_hat)^2) / (nrow(X) - ncol(X) - 1), ncol(X), draws, burn_in
  )
}

# Conjugate: b | sigma2 ~ Normal(m, sigma2 A^-1) and sigma2 ~ Inv-Gamma(shape, scale).
#   b      | sigma2, y ~ Normal((X'X + A)^-1 (X'y + A m), sigma2 (X'X + A)^-1)
#   sigma2 | b, y      ~ Inv-Gamma(shape + (n + k) / 2,
#                                  scale + (|y - X b|^2 + (b - m)'A(b - m)) / 2)
gibbs_conjugate <- function(x, y, mean, relative_precision, sigma2_shape, sigma2_scale,
                            draws = 9000, burn_in = 1000) {
  X <- cbind(1, x)
  A <- relative_precision
  information <- crossprod(X) + A
  centre <- drop(solve(information, crossprod(X, y) + A %*% mean))
  scale_at <- function(b) {
    sigma2_scale + (sum((y - X %*% b)^2) + sum((b - mean) * (A %*% (b - mean)))) / 2
  }
  alternate(
    function(sigma2) draw_normal(centre, information / sigma2),
    function(b) draw_inverse_gamma(sigma2_shape + (nrow(X) + ncol(X)) / 2, scale_at(b)),
    scale_at(centre) / (sigma2_shape + nrow(X) / 2), ncol(X), draws, burn_in
  )
}

# Independent, as in BUGS: b ~ Normal(m, P^-1) and sigma2 ~ Inv-Gamma(shape, scale).
#   b      | sigma2, y ~ Normal(Q^-1 (X'y / sigma2 + P m), Q^-1),  Q = X'X / sigma2 + P
#   sigma2 | b, y      ~ Inv-Gamma(shape + n / 2, scale + |y - X b|^2 / 2)
gibbs_independent <- function(x, y, mean, precision, sigma2_shape, sigma2_scale,
                              draws = 9000, burn_in = 1000) {
  X <- cbind(1, x)
  XtX <- crossprod(X)
  Xty <- crossprod(X, y)
  alternate(
    function(sigma2) {
      Q <- XtX / sigma2 + precision
      draw_normal(drop(solve(Q, Xty / sigma2 + precision %*% mean)), Q)
    },
    function(b) {
      draw_inverse_gamma(sigma2_shape + nrow(X) / 2, sigma2_scale + sum((y - X %*% b)^2) / 2)
    },
    var(y), ncol(X), draws, burn_in
  )
}

# Draw from the two conditionals in turn, from a starting sigma2, and keep what follows the burn-in.
alternate <- function(draw_b, draw_sigma2, sigma2, k, draws, burn_in) {
  kept <- matrix(NA_real_, draws, k + 1)
  for (i in seq_len(burn_in + draws)) {
    b <- draw_b(sigma2)
    sigma2 <- draw_sigma2(b)
    if (i > burn_in) kept[i - burn_in, ] <- c(b, sigma2)
  }
  list(alpha = kept[, 1], beta = kept[, 2:k], sigma2 = kept[, k + 1])
}

draw_normal <- function(mean, precision) mean + backsolve(chol(precision), rnorm(length(mean)))

draw_inverse_gamma <- function(shape, scale) 1 / rgamma(1, shape = shape, rate = scale)

if (sys.nframe() == 0L) {
  set.seed(1)
  show <- function(posterior) print(t(sapply(posterior, quantile, c(0.025, 0.5, 0.975))))
  show(gibbs_flat_sigma(cars$speed, cars$dist))
  show(gibbs_conjugate(cars$speed, cars$dist, c(0, 3), diag(c(2, 50)), 3, 400))
  show(gibbs_independent(cars$speed, cars$dist, c(0, 3), diag(c(0.01, 0.25)), 3, 400))
}
