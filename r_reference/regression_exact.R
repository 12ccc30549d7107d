# The posterior of a linear regression in closed form.
#
#   y = X b + e,   e ~ Normal(0, sigma2 I)
#
# `x` is a vector or a matrix of predictors, and X is `x` after a column of ones. Under each
# prior here the posterior is Normal-Inverse-Gamma:
#
#   sigma2 | y ~ Inv-Gamma(shape, scale),   b | sigma2, y ~ Normal(centre, sigma2 V)

# p(b, sigma2) proportional to 1 / sigma2 leaves n - k degrees of freedom. A prior that is flat
# on sigma leaves one fewer.
exact_flat <- function(x, y, prior = c("jeffreys", "flat-sigma")) {
  X <- cbind(1, x)
  df <- nrow(X) - ncol(X) - (match.arg(prior) == "flat-sigma")
  decomposition <- qr(X, tol = 1e-12)
  if (df < 1 || decomposition$rank < ncol(X)) stop("the posterior is improper")
  posterior_table(
    centre = qr.coef(decomposition, y),
    V = chol2inv(qr.R(decomposition)),
    shape = df / 2,
    scale = sum(qr.resid(decomposition, y)^2) / 2
  )
}

# b | sigma2 ~ Normal(mean, sigma2 A^-1) and sigma2 ~ Inv-Gamma(sigma2_shape, sigma2_scale).
exact_conjugate <- function(x, y, mean, relative_precision, sigma2_shape, sigma2_scale) {
  X <- cbind(1, x)
  A <- relative_precision
  V <- chol2inv(chol(crossprod(X) + A))
  centre <- drop(V %*% (crossprod(X, y) + A %*% mean))
  squares <- sum((y - X %*% centre)^2) + sum((centre - mean) * (A %*% (centre - mean)))
  posterior_table(centre, V, sigma2_shape + nrow(X) / 2, sigma2_scale + squares / 2)
}

# The mean, sd and quantiles of each marginal: Student's t for a coefficient, Inv-Gamma for
# sigma2 and Gamma for the precision tau = 1 / sigma2. A moment that diverges is Inf, and one
# that is undefined is NaN.
posterior_table <- function(centre, V, shape, scale) {
  p <- c(0.025, 0.25, 0.5, 0.75, 0.975)
  df <- 2 * shape
  spread <- sqrt(diag(V) * scale / shape)
  t_mean <- if (df > 1) centre else NaN
  t_sd <- if (df > 2) spread * sqrt(df / (df - 2)) else if (df > 1) Inf else NaN

  sigma2_quantiles <- 1 / qgamma(p, shape, rate = scale, lower.tail = FALSE)
  sigma2_mean <- if (shape > 1) scale / (shape - 1) else Inf
  sigma2_sd <- if (shape > 2) sigma2_mean / sqrt(shape - 2) else Inf
  # Gamma(shape - 1/2) / Gamma(shape), written as a Beta function so that it cannot overflow.
  sigma_mean <- if (shape > 0.5) sqrt(scale / pi) * beta(shape - 0.5, 0.5) else Inf
  sigma_sd <- if (shape > 1) sqrt(sigma2_mean - sigma_mean^2) else Inf

  table <- rbind(
    cbind(t_mean, t_sd, centre + outer(spread, qt(p, df))),
    c(sigma2_mean, sigma2_sd, sigma2_quantiles),
    c(sigma_mean, sigma_sd, sqrt(sigma2_quantiles)),
    c(shape / scale, sqrt(shape) / scale, qgamma(p, shape, rate = scale))
  )
  dimnames(table) <- list(
    c("alpha", sprintf("beta[%d]", seq_along(centre[-1])), "sigma2", "sigma", "tau"),
    c("mean", "sd", paste0(100 * p, "%"))
  )
  table
}

if (sys.nframe() == 0L) {
  print(exact_flat(cars$speed, cars$dist))
  print(exact_conjugate(cars$speed, cars$dist, c(0, 3), diag(c(2, 50)), 3, 400))
}
