# Gibbs sampler for a Poisson change point. The rate is `before` up to and including year k, and `after` from then on.
# Both rates have Gamma(1, 1) priors, and k is uniform on 1, ..., n - 1.
change_point <- function(y, n.iter = 2000, burn.in = 100) {
  n <- length(y)
  years <- 1:(n - 1)
  so.far <- cumsum(y)[years]
  draws <- matrix(NA, n.iter, 3, dimnames = list(NULL, c("before", "after", "k")))
  k <- n %/% 2
  for (i in 1:n.iter) {
    before <- rgamma(1, 1 + so.far[k], rate = 1 + k)
    after <- rgamma(1, 1 + sum(y) - so.far[k], rate = 1 + n - k)
    log.p <- (after - before) * years + so.far * log(before / after)
    k <- sample(years, 1, prob = exp(log.p - max(log.p)))
    draws[i, ] <- c(before, after, k)
  }
  draws[-(1:burn.in), ]
}
