"""How often `calibration` is wrong, on samplers whose truth is known.

    python benchmarks/calibration_rates.py [CHECKS] [TEXT]

The model has two parameters with a posterior correlation of 0.6. Each check has a new seed, the default budget and
resolution, and the false-alarm rate of a suite with one check, which is the most lenient.
"""

import inspect
import statistics
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal, special

from bayesparity.checks import calibration
from bayesparity.core.check import Context, Sides
from bayesparity.core.side import Answer, Description, Setup, Side, Target
from bayesparity.languages.python.convert import to_value
from bayesparity.results import Source

ROOT = np.linalg.cholesky([[1, 0.6], [0.6, 1]])
AT_RESOLUTION = 2 * special.ndtri(0.5 + calibration.Options().resolution / 2)


class InProcess(Side):
    """Calls a function directly, which saves starting workers for thousands of checks."""

    def __init__(self, label, function, seed):
        self.setup = Setup(label, Target("python", Path(), callable=function), seed=seed)

    def run(self, calls):
        for call in calls:
            rng = np.random.default_rng(self.setup.seed_of(call.run))
            yield Answer(to_value(self.setup.target.callable(**call.args, rng=rng)))

    def describe(self):
        return Description(Source(self.label, ""), frozenset(inspect.signature(self.setup.target.callable).parameters))

    def variant(self, **changes):
        return self

    def close(self):
        pass


def simulate(replicates, rng, shape=np.asarray):
    """The posterior of theta is Normal(y, ROOT ROOT'), and its prior Normal(0, I + ROOT ROOT')."""
    y = rng.standard_normal((replicates, 2))
    return {"theta": shape(y + rng.standard_normal(y.shape) @ ROOT.T), "y": y}


def chain(rng, count, draws, rho):
    steps = rng.standard_normal((count, 2, draws))
    if rho:
        steps[..., 1:] *= np.sqrt(1 - rho**2)
        steps = signal.lfilter([1], [1, -rho], steps)
    return steps


def fit(y, rng, draws=100, rho=0.0, slow=0.0, sticky=0.0, root=ROOT, weight=1, shift=0.0, shape=np.asarray):
    """A share `slow` of each chain's variance moves slowly, and so do whole chains in a share `sticky` of fits."""
    noise = chain(rng, len(y), draws, rho)
    if slow:
        noise = np.sqrt(1 - slow) * noise + np.sqrt(slow) * chain(rng, len(y), draws, 0.995)
    stuck = rng.random(len(y)) < sticky
    noise[stuck] = chain(rng, stuck.sum(), draws, 0.99)
    return {"theta": shape((weight * y + [shift, 0])[..., None] + root @ noise)}


def step(theta, y, rng, scale=1.0):
    """One sweep, a coordinate at a time."""
    for mine, other in ((0, 1), (1, 0)):
        theta = theta.copy()
        theta[:, mine] = y[:, mine] + 0.6 * (theta - y)[:, other] + scale * 0.8 * rng.standard_normal(len(y))
    return {"theta": theta}


PRIOR_ROOT = np.linalg.cholesky(np.eye(2) + ROOT @ ROOT.T)
CASES = {
    "right: 100 independent draws": {},
    "right: 20 independent draws": {"draws": 20},
    "right: discrete parameters": {"shape": np.floor},
    "right: 500 draws, autocorrelation 0.8": {"draws": 500, "rho": 0.8},
    "right: 500 draws, a tenth of the variance at 0.995": {"draws": 500, "slow": 0.1},
    "right: 500 draws, 1 fit in 20 at 0.99": {"draws": 500, "sticky": 0.05},
    "right: Geweke": {"step": 1.0},
    "wrong: biased by the resolution": {"shift": AT_RESOLUTION},
    "wrong: 10% too narrow": {"root": 0.9 * ROOT},
    "wrong: 10% too narrow, autocorrelation 0.8": {"root": 0.9 * ROOT, "draws": 500, "rho": 0.8},
    "wrong: ignores its data": {"root": PRIOR_ROOT, "weight": 0},
    "wrong: loses its correlation": {"root": np.eye(2)},
    "wrong: Geweke, 10% too narrow": {"step": 0.9},
}


def outcome(case, seed):
    code = partial(step, scale=case["step"]) if "step" in case else partial(fit, **case)
    simulator = InProcess("Simulate", partial(simulate, shape=case.get("shape", np.asarray)), seed)
    options = calibration.Options(vectorised=True, method="geweke" if "step" in case else "prior")
    sides = Sides(None, InProcess("Python", code, seed), {"simulate": simulator})
    return calibration.check(sides, options, Context(seed))


def main(checks=200, text=""):
    print("| sampler | pass | fail | inconclusive | median replicates |\n|---|---|---|---|---|")
    for name, case in CASES.items():
        if text in name:
            results = [outcome(case, seed) for seed in range(int(checks))]
            verdicts = Counter(result.verdict for result in results)
            replicates = statistics.median(result.counts["replicates"] for result in results)
            cells = [name, *(verdicts[verdict] for verdict in ("pass", "fail", "inconclusive")), f"{replicates:,.0f}"]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
