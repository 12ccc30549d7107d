# Four textbook samplers. ports.py has a direct port of each, and rewrites.py faithful ports in other styles.

# y[i] ~ N(theta[group[i]], sigma2) and theta[j] ~ N(mu, tau2).
hierarchical <- function(y, group, n_iter) {
  J <- max(group)
  sizes <- tabulate(group, J)
  sums <- as.vector(rowsum(y, group))
  theta <- sums / sizes
  mu <- mean(theta)
  sigma2 <- tau2 <- 1.5
  out <- list(theta = matrix(0, n_iter, J), mu = numeric(n_iter), sigma2 = numeric(n_iter), tau2 = numeric(n_iter))
  for (t in seq_len(n_iter)) {
    for (j in seq_len(J)) {
      v <- 1 / (sizes[j] / sigma2 + 1 / tau2)
      theta[j] <- rnorm(1, v * (sums[j] / sigma2 + mu / tau2), sqrt(v))
    }
    v <- 1 / (J / tau2 + 1 / 25)
    mu <- rnorm(1, v * (sum(theta) / tau2 + 3 / 25), sqrt(v))
    sigma2 <- 1 / rgamma(1, 2 + length(y) / 2, 3 + sum((y - theta[group])^2) / 2)
    tau2 <- 1 / rgamma(1, 1.5 + J / 2, 4 + sum((theta - mu)^2) / 2)
    out$theta[t, ] <- theta
    out$mu[t] <- mu
    out$sigma2[t] <- sigma2
    out$tau2[t] <- tau2
  }
  out
}

# Albert and Chib's probit sampler, with the latent normals drawn by inversion.
probit <- function(x, success, n_iter) {
  X <- cbind(1, x)
  V <- solve(crossprod(X) + diag(2) / 10)
  beta <- c(0.1, -0.2)
  draws <- matrix(0, n_iter, 2)
  for (t in seq_len(n_iter)) {
    eta <- drop(X %*% beta)
    cut <- pnorm(-eta)
    z <- eta + qnorm(runif(length(x), ifelse(success == 1, cut, 0), ifelse(success == 1, 1, cut)))
    beta <- MASS::mvrnorm(1, V %*% crossprod(X, z), V)
    draws[t, ] <- beta
  }
  draws
}

# Three normal components with a common variance, and a label for each observation.
mixture <- function(y, n_iter) {
  K <- 3
  mu <- c(-1, 2, 5)
  weights <- c(0.2, 0.5, 0.3)
  sigma2 <- 2
  label <- integer(length(y))
  out <- list(mu = matrix(0, n_iter, K), weights = matrix(0, n_iter, K), sigma2 = numeric(n_iter))
  for (t in seq_len(n_iter)) {
    for (i in seq_along(y)) {
      label[i] <- sample(K, 1, prob = weights * dnorm(y[i], mu, sqrt(sigma2)))
    }
    counts <- tabulate(label, K)
    sums <- vapply(seq_len(K), function(k) sum(y[label == k]), 0)
    g <- rgamma(K, 2 + counts)
    weights <- g / sum(g)
    v <- 1 / (counts / sigma2 + 1 / 9)
    mu <- rnorm(K, v * (sums / sigma2 + 2 / 9), sqrt(v))
    sigma2 <- 1 / rgamma(1, 3 + length(y) / 2, rate = 2 + sum((y - mu[label])^2) / 2)
    out$mu[t, ] <- mu
    out$weights[t, ] <- weights
    out$sigma2[t] <- sigma2
  }
  out
}

# Random-walk Metropolis for a logistic regression with normal priors.
metropolis <- function(x, success, n_iter) {
  log_posterior <- function(a, b) {
    eta <- a + b * x
    sum(success * eta - log1p(exp(eta))) + dnorm(a, 0.5, 2, log = TRUE) + dnorm(b, 1, 3, log = TRUE)
  }
  current <- c(0.2, 0.4)
  draws <- matrix(0, n_iter, 2)
  for (t in seq_len(n_iter)) {
    proposal <- rnorm(2, current, c(0.6, 0.8))
    ratio <- log_posterior(proposal[1], proposal[2]) - log_posterior(current[1], current[2])
    if (log(runif(1)) < ratio) current <- proposal
    draws[t, ] <- current
  }
  draws
}
