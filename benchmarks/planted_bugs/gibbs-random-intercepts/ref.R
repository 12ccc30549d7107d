# Crop yields on several farms: a one-way random-effects model by Gibbs sampling.

sample_yields <- function(plots, n_iter = 150, burn = 30) {
  plots <- plots[!is.na(plots$yield), ]
  y <- plots$yield
  farm <- as.integer(factor(plots$farm))
  J <- max(farm)
  N <- length(y)

  theta <- as.numeric(tapply(y, farm, mean))
  mu <- mean(theta)
  tau2 <- var(theta)
  sigma2 <- var(y)
  keep <- matrix(0, n_iter, 3)
  theta_keep <- matrix(0, n_iter, J)

  for (s in 1:n_iter) {
    for (j in 1:J) {
      yj <- y[farm == j]
      v <- 1 / (length(yj) / sigma2 + 1 / tau2)
      theta[j] <- rnorm(1, v * (sum(yj) / sigma2 + mu / tau2), sqrt(v))
    }
    v_mu <- 1 / (J / tau2 + 1 / 25)   # mu is N(6, 5^2)
    mu <- rnorm(1, v_mu * (sum(theta) / tau2 + 6 / 25), sqrt(v_mu))
    tau2 <- 1 / rgamma(1, 1 + J / 2, rate = 0.5 + sum((theta - mu)^2) / 2)
    sigma2 <- 1 / rgamma(1, 2 + N / 2, rate = 1 + sum((y - theta[farm])^2) / 2)
    keep[s, ] <- c(mu, tau2, sigma2)
    theta_keep[s, ] <- theta
  }

  keep <- keep[-(1:burn), ]
  list(
    mu = keep[, 1],
    icc = keep[, 2] / (keep[, 2] + keep[, 3]),
    farm_means = colMeans(theta_keep[-(1:burn), ])
  )
}
