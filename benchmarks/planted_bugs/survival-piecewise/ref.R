# Time to the failure of pumps of two designs: piecewise constant hazards with gamma priors.

pumps <- read.csv("data.csv")
cuts <- c(0, 6, 12, 18, 30)
J <- length(cuts) - 1
width <- diff(cuts)
designs <- c("old", "new")
a0 <- 0.5
b0 <- 10

D <- E <- matrix(0, 2, J)
for (g in 1:2) {
  d <- pumps[pumps$design == designs[g], ]
  for (j in 1:J) {
    E[g, j] <- sum(pmax(0, pmin(d$months, cuts[j + 1]) - cuts[j]))
    D[g, j] <- sum(d$failed == 1 & d$months > cuts[j] & d$months <= cuts[j + 1])
  }
}
a <- a0 + D
b <- b0 + E
hazard <- a / b

# Survival to the end of each interval, and restricted mean life, at the posterior mean hazard
surv <- matrix(0, 2, J)
rmst <- numeric(2)
for (g in 1:2) {
  surv[g, ] <- exp(-cumsum(hazard[g, ] * width))
  S <- c(1, surv[g, ])
  rmst[g] <- sum(-diff(S) / hazard[g, ])
}

# The chance that the new design has the lower hazard
p_lower <- pbeta(b[2, ] / (b[1, ] + b[2, ]), a[2, ], a[1, ])

# Kaplan-Meier at one year, both designs together
km_year <- 1
for (u in sort(unique(pumps$months[pumps$failed == 1 & pumps$months <= 12]))) {
  km_year <- km_year * (1 - sum(pumps$months == u & pumps$failed == 1) / sum(pumps$months >= u))
}
