"""Stan programs. Compiling is slow, so all but brms's test share one."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import bayesparity as bp

pytestmark = pytest.mark.slow

PROGRAM = """\
data { int n; real y[n]; int counts[3]; }
parameters {
  simplex[3] p;
  ordered[2] mu;
  cholesky_factor_corr[3] L;
  real log_sigma;
}
transformed parameters { real sigma = exp(log_sigma); jacobian += log_sigma; }
model {
  p ~ dirichlet([1, 2, 3]');
  mu ~ normal(0, 5);
  L ~ lkj_corr_cholesky(2);
  sigma ~ exponential(2);
  counts ~ multinomial(p);
  y ~ normal(mu[1] + L[3, 2], sigma);
}
generated quantities { real rep = normal_rng(mu[2], sigma); }
"""
PORT = """
    p = numpyro.sample("p", dist.Dirichlet(np.array([1.0, 2, 3])))
    mu = numpyro.sample("mu", dist.ImproperUniform(dist.constraints.ordered_vector, (), (2,)))
    numpyro.factor("prior", dist.Normal(0, 5).log_prob(mu).sum())
    L = numpyro.sample("L", dist.LKJCholesky(3, 2))
    sigma = numpyro.sample("sigma", dist.Exponential(2))
    numpyro.deterministic("rep", mu[1])
    numpyro.sample("counts", dist.Multinomial(10, p), obs=data["counts"])
    numpyro.sample("y", dist.Normal(mu[0] + L[2, 1], sigma), obs=data["y"])
"""
DATA = {"n": 4, "y": [1.2, 0.4, 2.2, 1.7], "counts": [2, 5, 3]}


@pytest.fixture(autouse=True)
def files(write, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{Path(__file__).parents[3] / '.stan-env' / 'bin'}")
    write("model.stan", PROGRAM), write("data.json", json.dumps(DATA))


def needs(package):
    code = f"quit(status = !nzchar(system.file(package = '{package}')))"
    if subprocess.run(["Rscript", "-e", code], check=False).returncode:
        pytest.skip(f"{package} is not installed")


def test_constrained_types_old_arrays_and_a_stated_jacobian(port, passes):
    assert "with the Jacobian" in passes(bp.check(r="model.stan", python=port(PORT, "data"), data="data.json"))


def test_a_lost_order_and_a_wrong_prior_are_both_found(port, blamed):
    wrong = PORT.replace("ordered_vector", "real_vector").replace("(3, 2)", "(3, 2.1)")
    result = bp.check(r="model.stan", python=port(wrong, "data"), data="data.json")
    assert blamed(result) == ["L", "mu"]
    assert "model.stan:12 and port.py:7" in result.findings[0].message


def test_a_script_that_calls_rstan(write, port, passes):
    needs("rstan")
    script = """\
        y <- c(1.2, 0.4, 2.2, 1.7)
        model <- rstan::stan_model("model.stan")
        fit <- rstan::sampling(model, data = list(n = 4, y = y, counts = c(2, 5, 3)), iter = 1e9)
    """
    assert "fit.R:3" in passes(bp.check(r=write("fit.R", script), python=port(PORT, "data"), data="data.json"))


def test_a_function_that_calls_brms(write, port, passes):
    needs("brms")
    script = """\
        fit <- function(y) {
          priors <- c(brms::prior(normal(0, 5), class = b), brms::prior(exponential(1), class = sigma))
          brms::brm(y ~ 0 + x, data.frame(y = y, x = seq_along(y)), prior = priors, iter = 1e9)
        }
    """
    body = 'pm.Normal("y", pm.Normal("b", 0, 5) * np.arange(1, 5), pm.Exponential("sigma", 1), observed=y)'
    passes(bp.check(r=write("fit.R", script) + ":fit", python=port(body), args={"y": DATA["y"]}))
