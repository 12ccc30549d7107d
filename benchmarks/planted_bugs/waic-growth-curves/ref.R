# Polynomial growth curves under a normal-inverse-gamma prior, compared by evidence and by WAIC.
# The WAIC terms are exact given the posterior mean of the error variance.

fit_curve <- function(x, y, degree, a0 = 2, b0 = 3) {
  n <- length(y)
  X <- outer(x, 0:degree, "^")
  V0 <- diag(c(400, rep(25, degree)))
  Vn <- solve(solve(V0) + t(X) %*% X)
  m <- drop(Vn %*% t(X) %*% y)
  an <- a0 + n / 2
  bn <- b0 + (sum(y^2) - drop(t(m) %*% solve(Vn) %*% m)) / 2
  evidence <- 0.5 * log(det(Vn) / det(V0)) + a0 * log(b0) - an * log(bn) +
    lgamma(an) - lgamma(a0) - n / 2 * log(2 * pi)

  s2 <- bn / (an - 1)
  h <- diag(X %*% Vn %*% t(X))
  r <- y - drop(X %*% m)
  lppd <- dnorm(r, 0, sqrt(s2 * (1 + h)), log = TRUE)
  p_waic <- h * r^2 / s2 + h^2 / 2
  list(evidence = evidence, pointwise = -2 * (lppd - p_waic), s2 = s2)
}

compare_curves <- function(week, height) {
  x <- (week - mean(week)) / (max(week) - min(week)) * 2
  fits <- lapply(1:3, function(d) fit_curve(x, height, d))
  ev <- sapply(fits, function(f) f$evidence)
  pw <- sapply(fits, function(f) f$pointwise)
  waic <- colSums(pw)
  best <- which.min(waic)
  rel <- exp(-0.5 * (waic - waic[best]))

  list(
    model_prob = exp(ev - max(ev)) / sum(exp(ev - max(ev))),
    waic = waic,
    waic_se = sqrt(length(x) * apply(pw, 2, var)),
    waic_weight = rel / sum(rel),
    sigma = sqrt(fits[[best]]$s2)
  )
}
