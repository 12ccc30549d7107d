"""Poisson regression of insurance claims, with a Laplace approximation."""

import numpy as np
from scipy import stats


class PoissonMode:
    def __init__(self, design, exposure, prior_sds):
        self.design = design
        self.exposure = exposure
        self.precision = 1 / prior_sds**2
        self.coef = np.zeros(design.shape[1])

    def mean(self):
        return self.exposure * np.exp(self.design @ self.coef)

    def information(self):
        weighted = self.design.T * self.mean()
        return weighted @ self.design + np.diag(self.precision)

    def fit(self, counts, steps=12):
        for _ in range(steps):
            score = self.design.T @ (counts - self.mean()) - self.precision * self.coef
            self.coef = self.coef + np.linalg.solve(self.information(), score)
        return self


def claims_model(policies, prior_sd=2):
    counts = policies["claims"].to_numpy()
    years = policies["months"].to_numpy() / 12
    z = stats.zscore(policies["age"].to_numpy(), ddof=1)
    urban = policies["zone"].eq("urban").to_numpy()
    design = np.column_stack([np.ones_like(z), z, z**2, urban])
    prior_sds = np.array([10.0, prior_sd, prior_sd, prior_sd])

    model = PoissonMode(design, years, prior_sds).fit(counts)
    fitted = model.mean()
    cov = np.linalg.inv(model.information())
    errors = np.sqrt(np.diag(cov))
    margin = stats.norm.ppf(0.975) * errors[3]
    resid_df = len(counts) - design.shape[1]

    penalty = 0.5 * np.sum(model.precision * model.coef**2)
    volume = 0.5 * np.linalg.slogdet(cov)[1] - np.log(prior_sds).sum()
    return {
        "coef": model.coef,
        "se": errors,
        "urban_ratio": np.exp([model.coef[3] - margin, model.coef[3] + margin]),
        "dispersion": np.sum((counts - fitted) ** 2 / fitted) / resid_df,
        "log_evidence": stats.poisson.logpmf(counts, fitted).sum() - penalty + volume,
    }
