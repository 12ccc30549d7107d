# Empirical-Bayes shrinkage of several estimates that share a standard error:
# y[j] ~ N(theta[j], se^2) and theta[j] ~ N(mu, tau2), with mu and tau2 estimated by moments.
shrink <- function(y, se) {
  tau2 <- max(var(y) - se^2, 0)
  weight <- tau2 / (tau2 + se^2)
  list(tau2 = tau2, theta = weight * y + (1 - weight) * mean(y))
}
