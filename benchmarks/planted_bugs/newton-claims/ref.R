# Poisson regression of insurance claims: the posterior mode by Newton's method, and a Laplace fit.

claims_model <- function(policies, prior_sd = 2) {
  y <- policies$claims
  off <- log(policies$months / 12)
  age <- (policies$age - mean(policies$age)) / sd(policies$age)
  X <- cbind(1, age, age^2, policies$zone == "urban", deparse.level = 0)
  n <- nrow(X)
  p <- ncol(X)
  P0 <- diag(c(1 / 100, rep(1 / prior_sd^2, p - 1)))

  beta <- rep(0, p)
  for (iter in 1:12) {
    mu <- exp(drop(X %*% beta) + off)
    grad <- crossprod(X, y - mu) - P0 %*% beta
    H <- crossprod(X, X * mu) + P0
    beta <- beta + drop(solve(H, grad))
  }

  mu <- exp(drop(X %*% beta) + off)
  V <- solve(crossprod(X, X * mu) + P0)
  se <- sqrt(diag(V))
  pearson <- (y - mu) / sqrt(mu)
  log_evidence <- sum(dpois(y, mu, log = TRUE)) - 0.5 * sum(beta * (P0 %*% beta)) +
    0.5 * log(det(P0)) + 0.5 * log(det(V))

  list(
    coef = beta,
    se = se,
    urban_ratio = exp(beta[4] + c(-1, 1) * qnorm(0.975) * se[4]),
    dispersion = sum(pearson^2) / (n - p),
    log_evidence = log_evidence
  )
}
