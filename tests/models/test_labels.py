"""Labelled input gives the same answer in any order, and other labels are refused."""

import json

import numpy as np
import pandas as pd
import pytest

import bayesparity as bp

NAMES = ["a", "b", "c"]
RNG = np.random.default_rng(1)
FRAME = pd.DataFrame(RNG.integers(1, 9, (6, 3)).astype(float), columns=NAMES)
Y = pd.Series(RNG.normal(size=6))
ONE, OTHER = pd.Series([1.0, 2, 5], NAMES), pd.Series([9.0, 7, 6], NAMES)
MATRIX = FRAME.T @ FRAME
FAMILIES = [
    (bp.BetaBinomial, (ONE, OTHER), (ONE, OTHER)),
    (bp.BetaBinomial, (FRAME, 2), (FRAME, FRAME + 3)),
    (bp.BetaNegativeBinomial, (ONE, OTHER), (ONE, OTHER)),
    (bp.GammaPoisson, (ONE, OTHER), (FRAME.T, FRAME.T / 2)),
    (bp.GammaExponential, (ONE, OTHER), (FRAME.T, FRAME.T > 3)),
    (bp.NormalKnownVariance, (ONE, OTHER, ONE), (FRAME.T,)),
    (bp.NormalKnownMean, (ONE, OTHER, ONE), (FRAME.T,)),
    (bp.NormalInverseGamma, (ONE, OTHER, ONE, OTHER), (FRAME.T,)),
    (bp.NormalSample, (OTHER, ONE, ONE), (FRAME.T,)),
    (bp.DirichletMultinomial, (ONE,), (FRAME,)),
    (bp.NormalInverseWishart, (ONE, 2, 5, MATRIX), (FRAME,)),
    (bp.LinearRegression, (ONE, MATRIX, 2, 3), (FRAME, Y)),
]


def backwards(value):
    return value if np.isscalar(value) else value.iloc[(slice(None, None, -1),) * value.ndim]


def assert_same(first, second):
    for name, value in first.parameters().items():
        if name not in ("root", "remainder"):
            np.testing.assert_allclose(value, second.parameters()[name], rtol=1e-11, err_msg=name)


@pytest.mark.parametrize(("family", "prior", "data"), FAMILIES)
def test_every_family_matches_by_label(family, prior, data):
    arrays = [np.asarray(each) for each in data]
    plain = family(*map(np.asarray, prior)).update(*arrays)
    first = family(prior[0], *map(backwards, prior[1:])).update(backwards(data[0]), *data[1:])
    assert first.labels == tuple(NAMES)
    assert_same(first, plain)
    reopened = bp.posterior_from_json(first.to_json())
    assert reopened == first != plain
    assert_same(reopened.update(*map(backwards, data)), plain.update(*arrays))
    assert first.log_marginal_likelihood(*map(backwards, data)) == pytest.approx(plain.log_marginal_likelihood(*arrays))
    renamed = data[0].rename({"b": "z"}).T.rename({"b": "z"}).T
    with pytest.raises(bp.InputError, match="has 'z' and lacks 'b'"):
        reopened.update(renamed, *data[1:])


def test_the_first_labelled_data_name_an_unlabelled_prior():
    def tally(items):
        return pd.Series(list(items)).value_counts()

    for one, other in ("ab", (0, 1), (1, 0), (True, False), pd.to_datetime(["2020-01-01", "2021-01-01"])):
        post = bp.DirichletMultinomial([1, 1]).update(tally([one, one, other]))
        post = bp.posterior_from_json(post.to_json()).update(tally([other, other, other, one])).update(tally([other]))
        assert post.alpha.tolist() == [4, 6]
    post = bp.DirichletMultinomial([1, 1], labels=["b", "a"]).update({"a": 2}).update([1, 0])
    assert post.summary()["mean"].to_dict() == pytest.approx({"p[b]": 0.4, "p[a]": 0.6})


def test_only_a_labelled_posterior_needs_version_2():
    assert json.loads(bp.BetaBinomial([1, 2], 1).to_json())["version"] == 1
    assert json.loads(bp.BetaBinomial({"a": 1, "b": 2}, 1).to_json())["version"] == 2


def test_samples_for_labelled_posteriors_in_any_layout():
    prior = bp.GammaPoisson(ONE, 1)
    expected = prior.update(FRAME.T.to_numpy())
    assert prior.update(backwards(FRAME)) == prior.update(backwards(FRAME).to_dict("list")) == expected
    assert prior.update(backwards(OTHER), dict(ONE)) == prior.update([[9], [7], [6]], [[1], [2], [5]])
    assert prior.update(FRAME["a"]) == prior.update(FRAME["a"].to_numpy())


def test_questions_and_predictions_are_matched():
    post = bp.BetaBinomial(ONE, OTHER)
    assert post.prob_greater(bp.BetaBinomial(backwards(ONE), OTHER)) == pytest.approx([0.5] * 3)
    assert post.prob_above(backwards(ONE / 9)) == pytest.approx(post.prob_above(ONE.to_numpy() / 9))
    assert post.predictive(backwards(OTHER)).mean() == pytest.approx(post.mean() * OTHER.to_numpy())
    line = bp.LinearRegression(np.zeros(3), 1, 1, 1).update(FRAME, Y)
    for new in (backwards(ONE), dict(backwards(ONE))):
        assert line.predictive(new).mean() == pytest.approx([line.coefficient_mean @ ONE.to_numpy()])


@pytest.mark.parametrize("names", [None, ["u", "v", "w"]])
def test_a_regression_predicts_by_name(names):
    X = FRAME.rename(columns={"b": "sigma"})
    fit = bp.gibbs(X.to_dict("list"), backwards(Y), names=names, draws=1)
    expected = X.to_numpy() @ bp.least_squares(X.to_numpy(), Y.to_numpy())
    for new in (X.iloc[:, ::-1].assign(extra=1), X.iloc[:, ::-1].to_dict("list"), pd.DataFrame(X.to_numpy())):
        assert fit.predict(new)["fit"].to_numpy() == pytest.approx(expected)
        assert fit.exact_posterior.predictive(new).loc == pytest.approx(expected)
    for new in (FRAME, FRAME.add_prefix("other")):
        with pytest.raises(bp.InputError, match="must have each of the columns a, sigma, c"):
            fit.predict(new)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bp.DirichletMultinomial(ONE).update(FRAME[["a", "b"]]), "lacks 'c'"),
        (lambda: bp.DirichletMultinomial(ONE).update(ONE.set_axis(list("aab"))), "repeated"),
        (lambda: bp.DirichletMultinomial([1, 1], labels=NAMES), "one label for each"),
        (lambda: bp.DirichletMultinomial([1, 1], labels=3), "list of labels"),
        (lambda: bp.GammaPoisson(1, 1).update({"a": 1, "b": 2}, {"a": 1, "z": 2}), "has 'z' and lacks 'b'"),
        (lambda: bp.GammaPoisson(ONE, 1).update({"a": [1], "b": [1, 2]}), "columns of one length"),
        (lambda: bp.exact_posterior(FRAME, Y, prior=bp.ConjugatePrior(ONE.add_prefix("z"), 1, 1, 1)), "names za, zb"),
    ],
)
def test_labels_that_do_not_match_are_named(call, message):
    with pytest.raises(bp.InputError, match=message):
        call()


def test_the_command_matches_a_later_table_by_its_header(write, cli):
    first, later = write("first.csv", "a,b\n2,1\n"), write("later.csv", "b,a\n3,1\n")
    cli("update", "dirichlet-multinomial", "--prior", 1, 1, "--data", first, "--save", "post.json")
    cli("update", "dirichlet-multinomial", "--resume", "post.json", "--data", later, "--save", "post.json")
    assert bp.load_posterior("post.json") == bp.DirichletMultinomial({"a": 4, "b": 5})
