# Logistic dose-response with a flat prior: logit P(death) = alpha + beta log10(dose).
# Draws from a fine grid over the posterior. `Rscript original.R` prints the table in table.txt.
dose_response <- function(dose, exposed, died, n.draws = 4000) {
  grid <- expand.grid(alpha = seq(-6, 3, length.out = 181), beta = seq(0, 9, length.out = 181))
  eta <- grid$alpha + outer(grid$beta, log10(dose))
  log.p <- eta %*% died - log1p(exp(eta)) %*% exposed
  cell <- sample(nrow(grid), n.draws, replace = TRUE, prob = exp(log.p - max(log.p)))
  alpha <- grid$alpha[cell] + runif(n.draws, -0.025, 0.025)
  beta <- grid$beta[cell] + runif(n.draws, -0.025, 0.025)
  data.frame(alpha, beta, LD50 = 10^(-alpha / beta))
}

if (sys.nframe() == 0) {
  set.seed(1)
  options(OutDec = ",")
  larvae <- read.csv("larvae.csv")
  draws <- dose_response(larvae$dose, larvae$exposed, larvae$died)
  print(round(t(sapply(draws, function(x) c(Mean = mean(x), SD = sd(x), quantile(x, c(0.025, 0.5, 0.975))))), 2))
}
