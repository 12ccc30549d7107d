# Larvicide trial: the posterior of a logistic dose-response curve on a grid.

trial <- read.csv("data.csv")
trial <- trial[trial$dose > 0, ]   # controls have no log dose
x <- log(trial$dose)
x0 <- weighted.mean(x, trial$exposed)
x <- x - x0

alpha <- seq(-1.5, 1.5, length.out = 25)
beta <- seq(0.2, 2.6, length.out = 25)
lp <- matrix(0, length(alpha), length(beta))
for (i in seq_along(alpha)) {
  for (j in seq_along(beta)) {
    p <- plogis(alpha[i] + beta[j] * x)
    lp[i, j] <- sum(dbinom(trial$dead, trial$exposed, p, log = TRUE)) +
      dnorm(alpha[i], 0, 2, log = TRUE) + dgamma(beta[j], 3, rate = 2, log = TRUE)
  }
}
post <- exp(lp - max(lp))
post <- post / sum(post)

pa <- rowSums(post)
pb <- colSums(post)
post_mean <- c(sum(pa * alpha), sum(pb * beta))
da <- alpha - post_mean[1]
db <- beta - post_mean[2]
post_cor <- sum(post * outer(da, db)) / sqrt(sum(pa * da^2) * sum(pb * db^2))
slope_median <- beta[which(cumsum(pb) >= 0.5)[1]]

ld50 <- exp(x0 + sum(post * outer(-alpha, beta, "/")))
p_new <- sum(post * plogis(outer(alpha, beta * (log(12) - x0), "+")))
