# A Weibull model of wind speeds by random-walk Metropolis. The gauge cannot read above 14 m/s.

set.seed(5)
wind <- read.csv("data.csv")$knots * 0.5144
wind <- wind[wind > 0]
capped <- wind >= 14

log_post <- function(par) {
  k <- exp(par[1])
  lambda <- exp(par[2])
  ll <- sum(dweibull(wind[!capped], k, lambda, log = TRUE)) +
    sum(capped) * pweibull(14, k, lambda, lower.tail = FALSE, log.p = TRUE)
  ll + dnorm(par[1], 0.5, 0.4, log = TRUE) + dnorm(par[2], 2, 1, log = TRUE)
}

n_iter <- 200
step <- c(0.18, 0.1)
cur <- c(log(2), log(median(wind)))
lp_cur <- log_post(cur)
chain <- matrix(0, n_iter, 2)
accepted <- 0

for (i in 1:n_iter) {
  prop <- cur + step * rnorm(2)
  lp_prop <- log_post(prop)
  if (log(runif(1)) < lp_prop - lp_cur) {
    cur <- prop
    lp_cur <- lp_prop
    accepted <- accepted + 1
  }
  chain[i, ] <- cur
}

kept <- seq(42, n_iter, by = 2)
shape_draws <- exp(chain[kept, 1])
scale_draws <- exp(chain[kept, 2])
accept_rate <- accepted / n_iter
mean_speed <- mean(scale_draws * gamma(1 + 1 / shape_draws))
p_gale <- mean(exp(-(17 / scale_draws)^shape_draws))
