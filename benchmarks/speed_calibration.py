"""1,000 calibration replicates of the Gibbs regression, against the same loop in R over `bayesm::runiregGibbs`.

Both simulate from independent Normal and Inverse-Gamma priors, run the chain, keep 200 evenly spaced draws after a
burn-in of a tenth, and rank the truth. Ours also tests pairs and the use of the data, and judges each stage.
Start-up is left out on both sides: ours is the time that `bp.check` takes for 1,000 more replicates. The
whole check, which also loads the code in workers, runs a pilot and draws its figures, is timed as well.
"""

from functools import partial

import numpy as np
from regression_peers import show, time_python, time_r

import bayesparity as bp

REPLICATES = 1000
BASE = 400
KEPT = 200
ITERATIONS = (10_000, 1_000)
X = np.column_stack([np.ones(30), np.linspace(-1, 1, 30)])

R_LOOP = """replicate({replicates}, {{
  beta <- rnorm(2); sigma2 <- 3 / rgamma(1, 3)
  y <- drop(input %*% beta) + rnorm(30, sd = sqrt(sigma2))
  fit <- bayesm::runiregGibbs(list(y = y, X = input), list(betabar = c(0, 0), A = diag(2), nu = 6, ssq = 1),
                              list(R = {iterations}, keep = {thin}, nprint = 0))
  draws <- tail(cbind(fit$betadraw, fit$sigmasqdraw), {kept}, keepnums = FALSE)
  rowSums(t(draws) < c(beta, sigma2))
}})"""


def simulate(X, replicates, rng):
    beta, sigma2 = rng.normal(size=(replicates, 2)), 3 / rng.gamma(3, size=replicates)
    return {"beta": beta, "sigma2": sigma2, "y": rng.normal(beta @ X.T, np.sqrt(sigma2)[:, None])}


def fit(X, y, thin, burn_in, rng):
    prior = bp.IndependentPrior(0, 1, 3, 3)
    fits = bp.gibbs_many(X, y, prior=prior, draws=KEPT, thin=thin, burn_in=burn_in, rng=rng)
    return {"beta": fits.coefficients, "sigma2": fits.sigma2}


def calibrate(args: dict, replicates: int) -> None:
    result = bp.check(
        python=fit, simulate=simulate, kind="calibration", vectorised=True, args=args, replicates=replicates
    )
    if result.counts.get("replicates") != replicates:
        raise RuntimeError(result.summary)


def measure() -> list[dict]:
    rows = []
    for iterations in ITERATIONS:
        thin = iterations * 9 // 10 // KEPT
        args = {"X": X, "thin": thin, "burn_in": iterations - thin * KEPT}
        calibrate(args, BASE)
        short, whole, long = (
            time_python(partial(calibrate, args, count))[0] for count in (BASE, REPLICATES, BASE + 4 * REPLICATES)
        )
        loop = R_LOOP.format(replicates=REPLICATES, iterations=iterations, thin=thin, kept=KEPT)
        # R's banners go to a file: capturing thousands of lines in memory would slow it unfairly.
        quiet = f"{{ sink(nullfile()); ranks <- {loop}; sink(); ranks }}"
        peer = {"peer": "an R loop over runiregGibbs", "peer_seconds": time_r("bayesm", X, "", quiet, "result")[0]}
        work = f"{REPLICATES:,} calibration replicates of the regression, {iterations:,} iterations each"
        rows.append({"work": work, "ours_seconds": (long - short) / 4, "target": 10} | peer)
        rows.append({"work": "the same as a whole check, with start-up", "ours_seconds": whole, "target": None} | peer)
    return rows


if __name__ == "__main__":
    show(measure())
