"""Wrong ports that a careless tape would make look right, beside right ones that it must still serve."""

import pytest

import bayesparity as bp

TOP = "import copy, random\nimport numpy as np\nfrom scipy import stats\n"


def verdict(r, python):
    return bp.check(r_code=r, python_code=TOP + python, kind="lockstep", tapes=1).verdict


@pytest.mark.parametrize(
    ("r", "python", "expected"),
    [
        ("rt(20, Inf)", "rng.standard_t(5, 20)", "fail"),
        ("rt(20, Inf)", "rng.standard_t(np.inf, 20)", "inconclusive"),
        ("rbinom(20, 1e12, 1e-12)", "rng.binomial(10**12, 5e-10, 20)", "fail"),
        ("rnbinom(20, size = 1e12, mu = 3)", "[rng.negative_binomial(1e12, 1 - 3e-11) for _ in range(20)]", "fail"),
        (
            "t(rmultinom(5, 2e9, c(1e-10, 0.5, 0.5 - 1e-10)))",
            "rng.multinomial(2 * 10**9, [9e-10, 0.5, 0.5 - 9e-10], 5)",
            "fail",
        ),
        ("5 * (runif(40) < 0.3)", "rng.binomial(5, 0.3, 40)", "inconclusive"),
        ("4 * (runif(40) < 0.3)", "rng.multinomial(4, [0.3, 0.3, 0.4], 40)[:, 0]", "inconclusive"),
        ("rnorm(20, 0, 2)", "-rng.normal(0, -2, 20)", "error"),
        ("sample(20)", "1 + rng.choice(20, 20, replace=False, shuffle=False)", "inconclusive"),
        ("sample(20)", "x = np.arange(1, 21)[:, None]\nrandom.shuffle(x)\nx.ravel()", "inconclusive"),
        (
            "rnorm(20)",
            "a = rng.normal(size=5)\nsaved = rng.bit_generator.state\nb = rng.normal(size=5)\n"
            "rng.bit_generator.state = saved\nnp.r_[a, b, rng.normal(size=10)]",
            "fail",
        ),
        ("rnorm(20)", "twin = copy.deepcopy(rng)\nnp.r_[rng.normal(size=10), twin.normal(size=10)]", "inconclusive"),
    ],
)
def test_a_wrong_port_does_not_pass(r, python, expected):
    assert verdict(r, python) == expected


@pytest.mark.parametrize("kind", ["Generator", "RandomState"])
@pytest.mark.parametrize(("step", "expected"), [("bits.state = saved", "inconclusive"), ("pass", "pass")])
def test_a_state_restored_through_a_kept_bit_generator_is_seen(kind, step, expected):
    python = f"""
bits = np.random.PCG64(1)
g = np.random.{kind}(bits)
a, saved, b = g.random(5), bits.state, g.random(5)
{step}
np.r_[a, b, g.random(5)]
"""
    assert verdict("runif(15)", python) == expected


def test_ordinary_generators_keep_the_quick_path():
    python = """
own = [rng, np.random.default_rng(1), np.random.Generator(np.random.PCG64(2)), np.random.RandomState(3)]
[g.normal() + (hasattr(g, "source") and g.is_exposed()) for g in own]
"""
    assert verdict("rnorm(4)", python) == "pass"


def test_a_refused_request_an_unused_copy_and_a_saved_state_change_nothing():
    python = """
try:
    first = rng.normal(0, -1, 5)
except ValueError:
    first = copy.deepcopy({"rng": rng, "mean": 0})["mean"]
head = rng.normal(size=5)
checkpoint = rng.bit_generator.state
first + np.r_[head, rng.standard_normal(out=np.empty(15))]
"""
    assert verdict("rnorm(20)", python) == "pass"
