# The prevalence of a disease in cattle from two imperfect tests and no gold standard.

set.seed(12)
herd <- read.csv("data.csv")
herd <- herd[complete.cases(herd), ]
N <- nrow(herd)

# The four patterns of results
t1 <- c(1, 1, 0, 0)
t2 <- c(1, 0, 1, 0)
n <- sapply(1:4, function(k) sum(herd$elisa == t1[k] & herd$culture == t2[k]))

S <- 160
prev <- 0.3
se <- c(0.8, 0.6)
sp <- c(0.85, 0.95)
draws <- matrix(0, S, 5)

for (s in 1:S) {
  sick <- prev * dbinom(t1, 1, se[1]) * dbinom(t2, 1, se[2])
  well <- (1 - prev) * dbinom(t1, 1, 1 - sp[1]) * dbinom(t2, 1, 1 - sp[2])
  z <- rbinom(4, n, sick / (sick + well))
  h <- n - z

  prev <- rbeta(1, 1 + sum(z), 1 + N - sum(z))
  se[1] <- rbeta(1, 16 + sum(z * t1), 4 + sum(z * (1 - t1)))
  se[2] <- rbeta(1, 6 + sum(z * t2), 4 + sum(z * (1 - t2)))
  sp[1] <- rbeta(1, 17 + sum(h * (1 - t1)), 3 + sum(h * t1))
  sp[2] <- rbeta(1, 38 + sum(h * (1 - t2)), 2 + sum(h * t2))
  draws[s, ] <- c(prev, se, sp)
}

draws <- draws[21:S, ]
prevalence <- draws[, 1]
sens_mean <- colMeans(draws[, 2:3])
spec_mean <- colMeans(draws[, 4:5])
true_pos <- prevalence * draws[, 2]
ppv <- true_pos / (true_pos + (1 - prevalence) * (1 - draws[, 4]))
ppv_interval <- quantile(ppv, c(0.05, 0.95), names = FALSE)
