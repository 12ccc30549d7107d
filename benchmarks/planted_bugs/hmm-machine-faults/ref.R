# The wear of a machine from its daily fault counts: forward-backward for a three-state Poisson HMM.

decode <- function(log_book) {
  log_book <- log_book[order(log_book$day), ]
  y <- log_book$faults
  n <- length(y)
  lambda <- c(0.1, 0.35, 0.9)   # faults an hour
  G <- matrix(c(0.90, 0.08, 0.02,
                0.05, 0.80, 0.15,
                0.25, 0.05, 0.70), 3, 3, byrow = TRUE)

  B <- sapply(lambda, function(l) dpois(y, l * log_book$hours))
  B[is.na(y), ] <- 1

  fwd <- matrix(0, n, 3)
  const <- numeric(n)
  pred <- c(0.7, 0.2, 0.1)
  for (t in 1:n) {
    u <- pred * B[t, ]
    const[t] <- sum(u)
    fwd[t, ] <- u / const[t]
    pred <- drop(fwd[t, ] %*% G)
  }

  bwd <- matrix(1, n, 3)
  moves <- matrix(0, 3, 3)
  for (t in (n - 1):1) {
    ahead <- B[t + 1, ] * bwd[t + 1, ] / const[t + 1]
    bwd[t, ] <- G %*% ahead
    moves <- moves + G * outer(fwd[t, ], ahead)
  }
  smooth <- fwd * bwd

  list(
    loglik = sum(log(const)),
    p_worn = smooth[, 3],
    new_transition = moves / rowSums(moves),
    next_faults = 8 * sum(pred * lambda)
  )
}
