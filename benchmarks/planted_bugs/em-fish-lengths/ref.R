# Age cohorts in a catch of fish: a normal mixture fitted by a fixed number of EM steps.

fit_cohorts <- function(catch, K = 3, steps = 25) {
  x <- catch[!is.na(catch)]
  n <- length(x)
  mu <- quantile(x, (1:K) / (K + 1), names = FALSE)
  sigma <- rep(sd(x) / K, K)
  w <- rep(1 / K, K)
  trace <- numeric(steps)

  for (it in 1:steps) {
    dens <- matrix(0, n, K)
    for (k in 1:K) {
      dens[, k] <- w[k] * dnorm(x, mu[k], sigma[k])
    }
    trace[it] <- sum(log(rowSums(dens)))
    z <- dens / rowSums(dens)

    for (k in 1:K) {
      nk <- sum(z[, k])
      w[k] <- (nk + 1) / (n + K)   # the mode under a Dirichlet(2) prior
      mu[k] <- sum(z[, k] * x) / nk
      sigma[k] <- sqrt(sum(z[, k] * (x - mu[k])^2) / nk)
    }
  }

  n_par <- 3 * K - 1
  list(
    weights = w,
    means = mu,
    sds = sigma,
    bic = -2 * trace[steps] + n_par * log(n),
    n_unsure = sum(apply(z, 1, max) < 0.9)
  )
}
