"""Empirical Bayes infection ratios for hospital wards."""

import pandas as pd
from scipy import stats

MIN_BED_DAYS = 500
ALERT_RATIO = 1.2

raw = pd.read_csv("data.csv")
df = raw.dropna(subset=["infections"])
df = df[df["bed_days"] >= MIN_BED_DAYS].copy()

totals = df.groupby("type")[["infections", "bed_days"]].transform("sum")
df["expected"] = df["bed_days"] * totals["infections"] / totals["bed_days"]
observed = df["infections"].to_numpy()
expected = df["expected"].to_numpy()
ratio = observed / expected

prior_mean = ratio.mean()
noise = prior_mean * (1 / expected).mean()
prior_var = ratio.var(ddof=1) - noise
prior_rate = prior_mean / prior_var
prior_shape = prior_mean * prior_rate

posterior = stats.gamma(prior_shape + observed, scale=1 / (prior_rate + expected))
shrunk = posterior.mean()
upper = posterior.ppf(0.975)
p_high = posterior.sf(ALERT_RATIO)

n_flagged = int((p_high > 0.8).sum())
ranking = df.assign(shrunk=shrunk).sort_values("shrunk", ascending=False)
worst = ranking["ward"].head(5).to_numpy()
print(n_flagged, "wards flagged")
