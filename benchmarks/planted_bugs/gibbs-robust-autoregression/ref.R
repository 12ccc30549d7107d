# An AR(2) model of percentage price changes with Student t errors, as a scale mixture of normals.

robust_ar <- function(price, nu = 5, n_iter = 120) {
  r <- 100 * diff(log(price))
  lagged <- embed(r, 3)
  y <- lagged[, 1]
  X <- cbind(1, lagged[, 2:3])
  n <- length(y)

  w <- rep(1, n)
  sigma2 <- mad(y)^2
  phi_draws <- matrix(0, n_iter, 3)
  sigma_draws <- forecast <- numeric(n_iter)
  w_sum <- numeric(n)

  for (s in 1:n_iter) {
    Q <- crossprod(X, w * X) / sigma2 + diag(c(0.1, 4, 4))
    m <- solve(Q, crossprod(X, w * y) / sigma2)
    phi <- drop(m + backsolve(chol(Q), rnorm(3)))

    e <- y - drop(X %*% phi)
    sigma2 <- (2 + sum(w * e^2)) / rchisq(1, n + 3)
    w <- rgamma(n, (nu + 1) / 2, rate = (nu + e^2 / sigma2) / 2)

    phi_draws[s, ] <- phi
    sigma_draws[s] <- sqrt(sigma2)
    w_sum <- w_sum + w
    centre <- phi[1] + phi[2] * y[n] + phi[3] * y[n - 1]
    forecast[s] <- centre + sqrt(sigma2) * rt(1, nu)
  }

  list(phi = phi_draws, sigma = sigma_draws, forecast = forecast, mean_weight = w_sum / n_iter)
}
