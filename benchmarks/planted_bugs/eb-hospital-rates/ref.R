# Empirical Bayes infection ratios for hospital wards: Poisson counts, gamma prior by moments.

wards <- read.csv("data.csv")
wards <- wards[!is.na(wards$infections) & wards$bed_days >= 500, ]
O <- wards$infections

# Expected counts from the pooled rate of each type of ward
type_rate <- tapply(O, wards$type, sum) / tapply(wards$bed_days, wards$type, sum)
E <- as.numeric(type_rate[wards$type]) * wards$bed_days
sir <- O / E

# Moment estimates, with the Poisson noise taken out
m <- mean(sir)
v <- var(sir) - m * mean(1 / E)
a <- m^2 / v
b <- m / v

a_post <- a + O
b_post <- b + E
shrunk <- a_post / b_post
upper <- qgamma(0.975, a_post, rate = b_post)
p_high <- pgamma(1.2, a_post, rate = b_post, lower.tail = FALSE)

n_flagged <- sum(p_high > 0.8)
worst <- wards$ward[order(shrunk, decreasing = TRUE)][1:5]
cat(n_flagged, "wards flagged\n")
