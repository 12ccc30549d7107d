update <- function(a, b, y) list(a = a + sum(y), b = b + length(y) - sum(y))
spread <- function(x) sd(x)
draw <- function(shape, rate, draws) list(theta = rgamma(draws, shape, rate = rate))
fit <- function(y, n) list(p = rbeta(200, 1 + y, 1 + n - y))
