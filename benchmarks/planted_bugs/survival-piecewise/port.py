"""Piecewise constant hazards for pumps of two designs."""

import numpy as np
import pandas as pd
from scipy.stats import beta

data = pd.read_csv("data.csv")
time = data["months"].to_numpy()
event = data["failed"].to_numpy() == 1
edges = np.array([0, 6, 12, 18, 30])
starts, ends = edges[:-1], edges[1:]
spans = ends - starts

# A row for each pump, a column for each interval
at_risk = np.clip(time[:, None] - starts, 0, spans)
ends_here = (time[:, None] > starts) & (time[:, None] <= ends)
fails_here = ends_here & event[:, None]
member = pd.get_dummies(data["design"])[["old", "new"]].to_numpy(dtype=float)

shape = 0.5 + member.T @ fails_here
rate = 10 + member.T @ at_risk
hazard = shape / rate

cumulative = np.cumsum(hazard * spans, axis=1)
surv = np.exp(-cumulative)
entering = np.hstack([np.ones((2, 1)), surv[:, :-1]])
rmst = ((entering - surv) / hazard).sum(axis=1)

share = rate[1] / rate.sum(axis=0)
p_lower = beta.cdf(share, shape[1], shape[0])

failure_times, failures = np.unique(time[event], return_counts=True)
running = (time >= failure_times[:, None]).sum(axis=1)
steps = 1 - failures / running
km_year = steps[failure_times <= 12].prod()
