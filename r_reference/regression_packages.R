# The same regressions through packages that other people wrote. Each wrapper only converts the
# prior to the package's terms and names the results alpha, beta and sigma2.
#
# `x` is a vector or a matrix of predictors, to which an intercept is added. The prior for sigma2
# is Inv-Gamma(sigma2_shape, sigma2_scale).

# Independent Normal and Inverse-Gamma priors. MCMCregress has its own generator, and would
# repeat itself without a seed from R's.
by_mcmcregress <- function(x, y, mean, precision, sigma2_shape, sigma2_scale,
                           draws = 9000, burn_in = 1000) {
  chain <- unclass(MCMCpack::MCMCregress(
    y ~ x,
    b0 = mean, B0 = precision, c0 = 2 * sigma2_shape, d0 = 2 * sigma2_scale,
    mcmc = draws, burnin = burn_in, seed = sample.int(.Machine$integer.max, 1)
  ))
  named_draws(chain[, -ncol(chain)], chain[, ncol(chain)])
}

# The same priors, with that of sigma2 written as nu ssq / chi-squared(nu).
by_runireg_gibbs <- function(x, y, mean, precision, sigma2_shape, sigma2_scale,
                             draws = 9000, burn_in = 1000) {
  capture.output(chain <- bayesm::runiregGibbs(
    Data = list(y = y, X = cbind(1, x)),
    Prior = list(betabar = mean, A = precision, nu = 2 * sigma2_shape, ssq = sigma2_scale / sigma2_shape),
    Mcmc = list(R = burn_in + draws, nprint = 0)
  ))
  kept <- burn_in + seq_len(draws)
  named_draws(unclass(chain$betadraw)[kept, ], unclass(chain$sigmasqdraw)[kept])
}

# The conjugate prior, with independent draws.
by_runireg <- function(x, y, mean, relative_precision, sigma2_shape, sigma2_scale, draws = 9000) {
  capture.output(sample <- bayesm::runireg(
    Data = list(y = y, X = cbind(1, x)),
    Prior = list(betabar = mean, A = relative_precision, nu = 2 * sigma2_shape, ssq = sigma2_scale / sigma2_shape),
    Mcmc = list(R = draws, nprint = 0)
  ))
  named_draws(unclass(sample$betadraw), as.vector(sample$sigmasqdraw))
}

# The Jeffreys prior, with independent draws. blinreg returns sigma, not sigma2.
by_blinreg <- function(x, y, draws = 9000) {
  sample <- LearnBayes::blinreg(y, cbind(1, x), draws)
  named_draws(sample$beta, sample$sigma^2)
}

# Under the Jeffreys prior the posterior intervals equal the classical ones, for the coefficients,
# for the mean response and for a new response. `new` holds the rows to predict.
by_lm <- function(formula, data, new = head(data), level = 0.95) {
  fit <- lm(as.formula(formula), data)
  limits <- confint(fit, level = level)
  list(
    names = names(coef(fit)),
    estimate = unname(coef(fit)),
    lower = unname(limits[, 1]),
    upper = unname(limits[, 2]),
    dropped = length(fit$na.action),
    mean_response = unname(predict(fit, new, interval = "confidence", level = level)),
    new_response = unname(predict(fit, new, interval = "prediction", level = level))
  )
}

named_draws <- function(b, sigma2) {
  list(alpha = unname(b[, 1]), beta = unname(b[, -1]), sigma2 = unname(sigma2))
}

if (sys.nframe() == 0L) {
  set.seed(1)
  show <- function(package, posterior) {
    if (requireNamespace(package, quietly = TRUE)) {
      print(t(sapply(posterior, quantile, c(0.025, 0.5, 0.975))))
    } else {
      message(package, " is not installed")
    }
  }
  show("MCMCpack", by_mcmcregress(cars$speed, cars$dist, c(0, 3), diag(c(0.01, 0.25)), 3, 400))
  show("bayesm", by_runireg_gibbs(cars$speed, cars$dist, c(0, 3), diag(c(0.01, 0.25)), 3, 400))
  show("LearnBayes", by_blinreg(cars$speed, cars$dist))
  str(by_lm("dist ~ speed", cars))
}
