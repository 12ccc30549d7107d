# Gaussian process regression of soil moisture along a transect, with a Matern 3/2 kernel.

soil <- read.csv("data.csv")
s <- soil$metres
level <- mean(soil$moisture)
y <- soil$moisture - level
n <- length(y)
amp <- 4
noise <- 1.5^2 / soil$probes   # each value is the mean of several probes

matern <- function(a, b, ell) {
  r <- sqrt(3) * abs(outer(a, b, "-")) / ell
  amp^2 * (1 + r) * exp(-r)
}

ranges <- seq(5, 40, by = 5)
log_ml <- sapply(ranges, function(ell) {
  U <- chol(matern(s, s, ell) + diag(noise))
  z <- backsolve(U, y, transpose = TRUE)
  -0.5 * sum(z^2) - sum(log(diag(U))) - n / 2 * log(2 * pi)
})
best_range <- ranges[which.max(log_ml)]

Kinv <- solve(matern(s, s, best_range) + diag(noise))
w <- drop(Kinv %*% y)
s_new <- seq(0, 100, by = 10)
Ks <- matern(s_new, s, best_range)
pred_mean <- level + drop(Ks %*% w)
pred_sd <- sqrt(amp^2 - rowSums((Ks %*% Kinv) * Ks))

loo_resid <- w / diag(Kinv)
loo_rmse <- sqrt(mean(loo_resid^2))
