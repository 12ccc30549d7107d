# A port of wings.R, with one planted bug. docs/untidy-scripts.md finds it.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

np.random.seed(42)

y = pd.read_csv("wings.csv")["wing"].to_numpy()
n = len(y)

mu0, t20 = 1.9, 0.95**2
s20, nu0 = 0.01, 1
S = 1000

theta, sigma2 = [], []
s2 = y.var(ddof=1)
for _ in range(S):
    t2n = 1 / (1 / t20 + n / s2)
    m = np.random.normal(t2n * (mu0 / t20 + y.sum() / s2), np.sqrt(t2n))
    s2 = 1 / np.random.gamma((nu0 + n) / 2, (nu0 * s20 + ((y - m) ** 2).sum()) / 2)
    theta.append(m)
    sigma2.append(s2)

plt.hist(theta)
plt.show()
print(np.quantile(theta, [0.025, 0.5, 0.975]))
np.savetxt("draws.csv", np.column_stack([theta, sigma2]))
