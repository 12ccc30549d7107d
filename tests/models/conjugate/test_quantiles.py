import mpmath
import numpy as np
import pytest
from scipy.special import ndtri

from bayesparity.builtin import exact_quantiles as exact
from bayesparity.errors import InputError
from bayesparity.stats import quantiles, tails
from bayesparity.stats.quantiles import beta_quantile, gamma_quantile, t_quantile

TAILS = [1e-300, 1e-100, 1e-10, 0.025, 0.3]


def close(value, rel=1e-12):
    return pytest.approx(value, rel=rel, abs=1e-307)


def test_the_high_precision_reference_agrees_with_mpmaths_own_functions():
    with mpmath.workdps(30):
        assert float(mpmath.betainc(3.5, 7, 0, exact.beta_quantile(1e-40, 3.5, 7), regularized=True)) == close(1e-40)
        x = exact.gamma_quantile(1e-9, 2.5, upper=True)
        assert float(mpmath.gammainc(2.5, x, regularized=True)) == close(1e-9)
        assert exact.t_quantile(1e-200, 1) == close(float(-mpmath.cot(mpmath.pi * 1e-200)))


@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize(
    ("a", "b"),
    [(1, 1), (13, 29), (0.5, 0.5), (1000, 2e8), (0.027519623392481332, 0.002397124404001468), (3e5, 7e5), (0.01, 1e12)],
)
def test_beta(a, b, upper):
    assert beta_quantile(TAILS, a, b, upper) == close([exact.beta_quantile(p, a, b, upper) for p in TAILS])


@pytest.mark.parametrize("upper", [False, True])
@pytest.mark.parametrize("shape", [0.01, 0.5, 1, 14, 1e4, 1e8])
def test_gamma(shape, upper):
    points = [1e-300, 1e-7, 0.025]
    assert gamma_quantile(points, shape, upper) == close([exact.gamma_quantile(p, shape, upper) for p in points])


@pytest.mark.parametrize("df", [0.1, 1, 2, 28, 1e6])
def test_t(df):
    points = [*TAILS, 0.5, 0.5 + 1e-12, 0.975]
    assert t_quantile(points, df) == close([exact.t_quantile(p, df) for p in points])


@pytest.mark.parametrize("shape", [1e9, 1e11, 1e13, 1e15, 1e17])
def test_the_centre_of_a_huge_symmetric_beta_is_normal(shape):
    p = np.array([0.002, 0.16, 0.499, 0.5, 0.9])
    assert beta_quantile(p, shape, shape) == close(0.5 + ndtri(p) / np.sqrt(8 * shape + 4), rel=1e-13)


def test_random_shapes():
    rng = np.random.default_rng(0)
    for a, b, p in zip(*10 ** rng.uniform(-2, 7, (2, 25)), 10 ** -(rng.random(25) ** 3 * 200), strict=True):
        assert beta_quantile(p, a, b) == close(exact.beta_quantile(p, a, b)), (p, a, b)


def test_every_quantile_is_found_and_ordered_over_the_whole_range_of_shapes():
    a, b = 10 ** np.random.default_rng(1).uniform(-8, 17, (2, 2000))
    p = np.array([0, 1e-300, 1e-20, 0.025, 0.5, 0.975, 1 - 1e-12, 1])[:, None]
    for found in (beta_quantile(p, a, b), gamma_quantile(p, a), t_quantile(p, a)):
        assert (found[1:] >= found[:-1] - 1e-15 * np.minimum(np.abs(found[:-1]), 1e300)).all()


def test_the_compiled_route_gives_the_same_quantiles(monkeypatch):
    rng = np.random.default_rng(2)
    a, b = 10 ** rng.uniform(-1, 9, (2, 9000))
    p = rng.choice([1e-200, 1e-6, 0.025, 0.1, 0.5, 0.975], 9000)
    plain = beta_quantile(p, a, b), gamma_quantile(p, a), t_quantile(p, a)
    monkeypatch.setattr(quantiles, "COMPILE_FROM", 1)
    for compiled, expected in zip((beta_quantile(p, a, b), gamma_quantile(p, a), t_quantile(p, a)), plain, strict=True):
        np.testing.assert_allclose(compiled, expected, rtol=1e-12, atol=1e-307)


def test_a_quantile_that_cannot_be_verified_is_refused(monkeypatch):
    monkeypatch.setattr(quantiles, "log_lower_tail", lambda a, *_: np.full_like(a, -1.0))
    with pytest.raises(InputError, match="could not be verified"):
        beta_quantile(0.025, 13, 29)


def test_gamma_tail_of_a_large_shape():
    x = exact.gamma_quantile(3e-7, 1e8)
    assert tails.gamma_tail(x, 1e8) == close(3e-7, rel=1e-10)
    assert tails.gamma_tail(x, 1e8, upper=True) == close(1 - 3e-7)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1.5, 1, 1), "between 0 and 1"),
        ((np.nan, 1, 1), "between"),
        ((0.5, 0, 1), "above 0"),
        ((0.5, 1, 1e18), "at most"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        beta_quantile(*arguments)
