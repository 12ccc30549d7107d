# Random-effects meta-analysis of odds ratios (DerSimonian and Laird), with leave-one-out estimates.

dl <- function(y, v) {
  w <- 1 / v
  fixed <- sum(w * y) / sum(w)
  Q <- sum(w * (y - fixed)^2)
  tau2 <- max(0, (Q - (length(y) - 1)) / (sum(w) - sum(w^2) / sum(w)))
  ws <- 1 / (v + tau2)
  list(mu = sum(ws * y) / sum(ws), se = sqrt(1 / sum(ws)), tau2 = tau2, Q = Q)
}

pool_trials <- function(trials, level = 0.95) {
  cells <- with(trials, cbind(events_t, n_t - events_t, events_c, n_c - events_c))
  has_zero <- apply(cells == 0, 1, any)
  cells[has_zero, ] <- cells[has_zero, ] + 0.5
  y <- unname(log(cells[, 1] * cells[, 4] / (cells[, 2] * cells[, 3])))
  v <- unname(rowSums(1 / cells))
  k <- length(y)

  fit <- dl(y, v)
  crit <- qt(1 - (1 - level) / 2, df = k - 2)
  half <- crit * sqrt(fit$tau2 + fit$se^2)
  B <- v / (v + fit$tau2)

  list(
    odds_ratio = exp(fit$mu),
    tau2 = fit$tau2,
    p_heterogeneity = pchisq(fit$Q, k - 1, lower.tail = FALSE),
    prediction = exp(fit$mu + c(-half, half)),
    study_effects = B * fit$mu + (1 - B) * y,
    without = sapply(1:k, function(i) dl(y[-i], v[-i])$mu)
  )
}
