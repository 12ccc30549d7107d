# Mean and variance of wing length, by Gibbs sampling. The data are made up.
rm(list = ls())
install.packages("coda")
set.seed(1)

y <- read.csv("wings.csv")$wing
n <- length(y)

mu0 <- 1.9; t20 <- 0.95^2   # prior for the mean
s20 <- 0.01; nu0 <- 1       # prior for the variance
S <- 1000

theta <- sigma2 <- numeric(S)
s2 <- var(y)
for (s in 1:S) {
  t2n <- 1 / (1 / t20 + n / s2)
  m <- rnorm(1, t2n * (mu0 / t20 + sum(y) / s2), sqrt(t2n))
  s2 <- 1 / rgamma(1, (nu0 + n) / 2, (nu0 * s20 + sum((y - m)^2)) / 2)
  theta[s] <- m
  sigma2[s] <- s2
}

X11()
hist(theta)
print(quantile(theta, c(0.025, 0.5, 0.975)))
write.csv(cbind(theta, sigma2), "draws.csv")
