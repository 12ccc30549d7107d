update <- function(a, y) list(a = a + sum(y) + 1)
capped <- function(x, cap) if (x == 0) stop("zero") else min(x / 3, cap)
draw <- function() list(theta = rnorm(500, 1.5), third = 1 / 3)
simulate <- function() {
  mu <- rnorm(1)
  list(mu = mu, y = rnorm(1, mu))
}
simulate_data <- function(mu) list(y = rnorm(1, mu))
log_likelihood <- function(mu, y) dnorm(y, mu, log = TRUE)
step <- function(mu, y) list(mu = rnorm(1, y / 2, sqrt(0.5)))
interval <- function(y) list(mu = qnorm(c(0.1, 0.9), y / 2, sqrt(0.5)))
