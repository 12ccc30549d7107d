"""`density` against `distribution` on one JAGS and NumPyro pair of the eight schools, both passing, in wall time."""

import tempfile
import time
from pathlib import Path

import bayesparity as bp

DATA = {"y": [28, 8, -3, 7, -1, 1, 18, 12], "s": [15, 10, 16, 11, 9, 11, 10, 18]}
R_CODE = """
model_text <- "model {
  for (j in 1:length(y)) {
    y[j] ~ dnorm(theta[j], 1 / s[j]^2)
    theta[j] ~ dnorm(mu, prec)
  }
  mu ~ dnorm(0, 0.01)
  prec ~ dgamma(2, 50)
}"
fit <- function(y, s) {
  model <- rjags::jags.model(textConnection(model_text), list(y = y, s = s), quiet = TRUE)
  update(model, 1000, progress.bar = "none")
  rjags::coda.samples(model, c("mu", "prec", "theta"), 1000, progress.bar = "none")
}
"""
PYTHON_CODE = """
import jax
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS


def schools(y, s):
    mu = numpyro.sample("mu", dist.Normal(0, 10))
    prec = numpyro.sample("prec", dist.Gamma(2, 50))
    with numpyro.plate("schools", len(y)):
        theta = numpyro.sample("theta", dist.Normal(mu, prec**-0.5))
        numpyro.sample("y", dist.Normal(theta, s), obs=y)


def fit(y, s):
    mcmc = MCMC(NUTS(schools), num_warmup=1000, num_samples=1000, progress_bar=False)
    mcmc.run(jax.random.key(1), y, s)
    return mcmc.get_samples()
"""


def measure() -> list[dict]:
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "original.R").write_text(R_CODE)
        Path(folder, "port.py").write_text(PYTHON_CODE)
        bp.check(r_code="1", python_code="1")  # Starts both hosts.
        for kind in ("density", "distribution"):
            start = time.perf_counter()
            result = bp.check(f"{folder}/original.R:fit", f"{folder}/port.py:fit", args=DATA, kind=kind)
            seconds[kind] = time.perf_counter() - start
            assert result.verdict == "pass", result.summary
            counts = result.counts
    row = {
        "work": "`density` on a JAGS and NumPyro pair",
        "peer": f"`distribution`, {counts['runs']} runs",
        "target": 20,
    }
    return [row | {"ours_seconds": seconds["density"], "peer_seconds": seconds["distribution"]}]


if __name__ == "__main__":
    print(measure())
