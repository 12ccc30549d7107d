"""A cause is named only where undoing it is seen to make the densities agree."""

import pytest

MODEL = """
    mu ~ dnorm(1, 0.25)
    tau ~ dgamma(2, 4)
    for (i in 1:length(y)) { y[i] ~ dnorm(mu, tau) }
"""
RIGHT = """
    mu = pm.Normal("mu", 1, 2)
    tau = pm.Gamma("tau", 2, 4)
    pm.Normal("y", mu, tau=tau, observed=y)
"""


@pytest.mark.parametrize(
    ("old", "new", "code", "name", "line"),
    [
        ("1, 2)", "1, 0.25)", "precision-for-sd", "mu", 4),
        ("2, 4)", "2, 0.25)", "rate-for-scale", "tau", 5),
        ("observed=y", "observed=np.round(y)", "different-data", "y", 6),
    ],
)
def test_a_slip_in_one_statement(jags, codes, old, new, code, name, line):
    result = jags(MODEL, RIGHT.replace(old, new), locate=30)
    assert codes(result) == [(code, name)]
    assert (result.location.lines, result.location.reference_lines) == ((line,), (line - 2,))
    assert bool(result.location.edits) == (code != "different-data")


def test_a_prior_on_the_wrong_scale(jags, codes):
    body = RIGHT.replace('tau = pm.Gamma("tau", 2, 4)', 'tau = pm.Deterministic("tau", 1 / pm.Gamma("v", 2, 4))')
    assert codes(jags(MODEL, body)) == [("prior-scale", "tau")]


def test_one_name_for_a_precision_and_a_variance(jags, codes):
    body = "return -((mu - 1) ** 2) / 8 - (3 + len(y) / 2) * np.log(tau) - (4 + np.sum((y - mu) ** 2) / 2) / tau"
    assert [code for code, _ in codes(jags(MODEL, body, at={"mu": 1, "tau": 1}))] == ["reciprocal"]


def test_a_missing_jacobian(jags, codes):
    by_log = (
        'tau = pm.Deterministic("tau", pt.exp(pm.Flat("t")))\n    pm.Potential("p", pm.logp(pm.Gamma.dist(2, 4), tau))'
    )
    assert [code for code, _ in codes(jags(MODEL, RIGHT.replace('tau = pm.Gamma("tau", 2, 4)', by_log)))] == [
        "missing-jacobian"
    ]


def test_a_missing_truncation_constant(jags, codes):
    assert codes(jags(MODEL.replace("tau) }", "tau) T(0, ) }"), RIGHT, locate=30)) == [("truncation", "y")]


def test_an_index_from_one_which_jax_does_not_refuse(jags, codes):
    model = "for (k in 1:3) { a[k] ~ dnorm(0, 1) }\nfor (i in 1:length(y)) { y[i] ~ dnorm(a[g[i]], 1) }"
    body = """
        a = numpyro.sample("a", dist.Normal(0, 1).expand([3]))
        mean = a[g]
        numpyro.sample("y", dist.Normal(mean, 1), obs=y)
    """
    result = jags(model, body, {"y": [0.1, 0.5, 2.0, 1.0], "g": [1, 1, 2, 3]}, locate=30)
    assert codes(result) == [("shifted-index", "y")]
    assert (result.location.lines, result.location.edits[0].new) == ((5,), "g - 1")


def test_no_cause_where_none_is_confirmed_but_the_effect_is_right(jags):
    """The exact shift is 0.9 / 6 in a posterior whose sd is 6 ** -0.5, which is 0.37 sd."""
    model = "mu ~ dnorm(0, 1)\nfor (i in 1:length(y)) { y[i] ~ dnorm(mu, 1) }"
    result = jags(model, "return -((mu - 0.9) ** 2 + np.sum((y - mu) ** 2)) / 2", at={"mu": 0}, locate=30)
    assert result.verdict == "fail" and not result.diagnoses
    assert any(f"moves the mean of mu by about +{shift} sd" in result.summary for shift in (0.3, 0.4)), result.summary
