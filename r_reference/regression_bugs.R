# Simple linear regression as it is written in BUGS, run by JAGS.
#
# BUGS has no improper priors, so very wide proper ones stand in for the Jeffreys prior. Its
# dnorm takes the precision tau. The variance is 1 / tau, and both are monitored.
bugs_model <- "
model {
  for (i in 1:n) {
    y[i] ~ dnorm(alpha + beta * x[i], tau)
  }
  alpha ~ dnorm(0, 1.0E-6)
  beta ~ dnorm(0, 1.0E-6)
  tau ~ dgamma(0.001, 0.001)
  sigma2 <- 1 / tau
}"

by_jags <- function(x, y, draws = 9000, burn_in = 1000) {
  # The glm module updates alpha and beta together.
  rjags::load.module("glm", quiet = TRUE)
  text <- textConnection(bugs_model)
  on.exit(close(text))
  model <- rjags::jags.model(
    text,
    data = list(x = x, y = y, n = length(y)),
    inits = list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = sample.int(.Machine$integer.max, 1)),
    n.adapt = 0, quiet = TRUE
  )
  monitored <- c("alpha", "beta", "sigma2", "tau")
  chain <- rjags::jags.samples(model, monitored, burn_in + draws, progress.bar = "none")
  lapply(chain, function(node) as.vector(node)[burn_in + seq_len(draws)])
}

if (sys.nframe() == 0L) {
  if (requireNamespace("rjags", quietly = TRUE)) {
    set.seed(1)
    print(t(sapply(by_jags(cars$speed, cars$dist), quantile, c(0.025, 0.5, 0.975))))
  } else {
    message("rjags is not installed")
  }
}
