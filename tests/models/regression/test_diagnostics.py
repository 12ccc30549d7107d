import numpy as np
import pytest
from scipy import signal

from bayesparity.errors import InputError
from bayesparity.stats import diagnostics
from bayesparity.stats.summary import summarise

STATISTICS = {
    "ess_bulk(x)": diagnostics.ess_bulk,
    "ess_tail(x)": diagnostics.ess_tail,
    "ess_mean(x)": diagnostics.ess_mean,
    "rhat(x)": diagnostics.rhat,
    "mcse_mean(x)": diagnostics.mcse_mean,
    "mcse_quantile(x, 0.025)": lambda x: diagnostics.mcse_quantile(x, 0.025),
    "mcse_quantile(x, 0.5)": lambda x: diagnostics.mcse_quantile(x, 0.5),
    "mcse_sd(x)": diagnostics.mcse_sd,
}


def autoregressive(rng, correlation, shape):
    return signal.lfilter([1], [1, -correlation], rng.standard_normal(shape))


def chains_of_many_kinds():
    rng = np.random.default_rng(1)
    for shape in [(4, 500), (1, 1001), (3, 77), *((chains, n) for chains in (1, 2) for n in range(4, 17))]:
        for correlation in (0, 0.9, -0.7):
            yield autoregressive(rng, correlation, shape)
        yield np.round(autoregressive(rng, 0.5, shape))
        yield rng.standard_cauchy(shape) + np.arange(shape[0])[:, None]
    yield np.ones((2, 50))
    yield np.array([[0.0] * 50, [1.0] * 50])
    for odd in (np.nan, np.inf):
        yield np.where(np.arange(100) == 7, odd, rng.standard_normal((2, 100)))


def test_every_diagnostic_equals_posterior(rscript, tmp_path):
    cases = list(chains_of_many_kinds())
    np.concatenate([[*case.shape, *case.ravel()] for case in cases]).tofile(tmp_path / "cases")
    printed = rscript(
        f"""suppressMessages(library(posterior))
        cat(as.integer(packageVersion("posterior") >= "1.6.0"), "\\n")
        input <- file("cases", "rb")
        while (length(shape <- readBin(input, "double", 2))) {{
          x <- matrix(readBin(input, "double", prod(shape)), shape[2])
          cat(sprintf("%.17g", suppressWarnings(c({", ".join(STATISTICS)}))), "\\n")
        }}""",
        tmp_path,
    ).splitlines()
    expected = np.genfromtxt(printed[1:])
    # Earlier releases of `posterior` have another estimator for the error of the sd.
    compared = len(STATISTICS) if int(printed[0]) else -1
    assert len(expected) == len(cases)
    for case, row in zip(cases, expected, strict=True):
        ours = [statistic(case) for statistic in STATISTICS.values()]
        np.testing.assert_allclose(ours[:compared], row[:compared], rtol=1e-9, err_msg=str(case))


def test_errors_match_the_spread_between_runs():
    runs = autoregressive(np.random.default_rng(2), 0.8, (400, 2, 1500))
    pooled = runs.reshape(400, -1)
    for estimates, errors in [
        (pooled.mean(axis=1), diagnostics.mcse_mean(runs)),
        (pooled.std(axis=1), diagnostics.mcse_sd(runs)),
        (np.quantile(pooled, 0.25, axis=1), diagnostics.mcse_quantile(runs, 0.25)),
    ]:
        assert errors.mean() == pytest.approx(estimates.std(), rel=0.12)


@pytest.mark.parametrize("statistic", STATISTICS.values(), ids=STATISTICS)
def test_leading_axes_are_independent_quantities(statistic):
    draws = autoregressive(np.random.default_rng(3), 0.5, (2, 3, 2, 40))
    draws[0, 1] = 5
    draws[1, 0, 0, 3] = np.nan
    np.testing.assert_allclose(statistic(draws), [[statistic(one) for one in row] for row in draws], rtol=1e-12)
    for length in (0, 1, 2):
        assert np.isnan(statistic(draws[1, 1, :1, :length]))


def test_effective_size_does_not_depend_on_units():
    draws = autoregressive(np.random.default_rng(4), 0.5, (2, 200))
    assert diagnostics.ess_mean(draws * 1e-200) == pytest.approx(diagnostics.ess_mean(draws))


def test_summary_has_estimates_then_diagnostics():
    draws = np.arange(200.0).reshape(2, 1, 100)
    row = summarise(draws, ["a", "b"]).loc["b"]
    assert list(row.index[:8]) == ["mean", "sd", "2.5%", "25%", "50%", "75%", "97.5%", "mcse_mean"]
    assert list(row[["mean", "2.5%", "rhat"]]) == pytest.approx([149.5, 102.475, diagnostics.rhat(draws[1])])


def test_draws_need_a_chain_axis():
    with pytest.raises(InputError, match="chains, draws"):
        diagnostics.rhat(np.arange(10.0))
