import collections
import dataclasses
import enum
import fractions
import types

import mpmath
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import sparse, stats

from bayesparity.core.values import LAW_PROBABILITIES, Law, Opaque
from bayesparity.languages.python.convert import to_value


class ArrayLike:
    def __array__(self, dtype=None, copy=None):
        return np.array([1, 2], np.float32)


class Tensor:
    def detach(self):
        return types.SimpleNamespace(cpu=ArrayLike)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (1, 1.0),
        (True, 1.0),
        (np.float32(0.5), 0.5),
        (10**400, np.inf),
        (fractions.Fraction(1, 4), 0.25),
        (mpmath.mpf(1) / 4, 0.25),
        (mpmath.matrix([1, 2]), [1.0, 2.0]),
        ([mpmath.mpf(1), 2], [1.0, 2.0]),
        ("a", "a"),
        (enum.Enum("Side", "left")["left"], "left"),
        (["a", "bc"], ["a", "bc"]),
        ([], []),
        (range(2), [0.0, 1.0]),
        ((i for i in (1, 2)), [1.0, 2.0]),
        ([(1, 2), (3, 4)], [[1.0, 2.0], [3.0, 4.0]]),
        ([np.ones(2), np.zeros(2)], [[1.0, 1.0], [0.0, 0.0]]),
        ([[[1], [2]]], [[[1.0], [2.0]]]),
        ([(np.array(1.0), 2)], [[1.0, 2.0]]),
        (np.array([1 + 0j]), [1.0]),
        (sparse.eye_array(2), [[1.0, 0.0], [0.0, 1.0]]),
        (ArrayLike(), [1.0, 2.0]),
        (Tensor(), [1.0, 2.0]),
        (pd.Categorical(["b", "a"]), ["b", "a"]),
        (pd.Series([1, 2], dtype="category"), ["1", "2"]),
    ],
)
def test_arrays(result, expected):
    value = to_value(result)
    assert value.data.tolist() == expected
    assert value.data.dtype == np.float64 or value.data.dtype.kind == "U"
    assert value.missing is None


@pytest.mark.parametrize(
    "result",
    [
        [np.nan, None],
        np.ma.array([np.nan, 1], mask=[0, 1]),
        pd.Series([1, None], dtype="Int64"),
        pd.Series(["a", None]),
        pd.Categorical([1, None]),
        np.array(["a", None], dtype=object),
    ],
)
def test_missing_is_told_from_nan(result):
    assert to_value(result).missing.tolist() == [False, True]


def test_records_keep_their_names():
    @dataclasses.dataclass(slots=True)
    class Fit:
        a: int
        b: int

    pair = collections.namedtuple("pair", "a b")
    for result in ({"a": 1, "b": 2}, pair(1, 2), Fit(1, 2), types.SimpleNamespace(a=1, _c=3, b=2)):
        value = to_value(result)
        assert (value.names, [item.data for item in value.items], value.rows) == (("a", "b"), [1, 2], None)
    assert to_value((1, 2)).names == to_value([np.ones(1), np.ones(2)]).names == to_value([1, "a"]).names == ("", "")
    assert to_value(None).items == ()


def test_pandas_labels():
    frame = pd.DataFrame({"mean": [1.0, 2.0], "group": ["x", "y"]}, index=["alpha", "beta"])
    assert (to_value(frame).names, to_value(frame).rows) == (("mean", "group"), ("alpha", "beta"))
    assert to_value(frame).items[0].labels == ()
    assert to_value(frame["mean"]).labels == (("alpha", "beta"),)
    assert to_value(frame.reset_index()).rows == ()
    assert to_value(pd.Series([5, 7, 7]).value_counts()).labels == (("7", "5"),)


def test_the_posterior_group_is_read_with_its_axes():
    beta = xr.DataArray(np.zeros((2, 5, 3)), dims=("chain", "draw", "term"), coords={"term": list("abc")})
    tree = xr.DataTree.from_dict({"posterior": xr.Dataset({"beta": beta}), "prior": xr.Dataset({"other": beta})})
    for result in (tree, tree["posterior"], xr.Dataset({"beta": beta})):
        value = to_value(result)
        assert value.names == ("beta",)
        assert value.items[0].axes == ("chain", "draw", "variable")
        assert value.items[0].labels == (None, None, ("a", "b", "c"))


@pytest.mark.parametrize("law", [stats.norm(1, 2), stats.Normal(mu=1, sigma=2)])
def test_a_frozen_distribution_is_a_law(law):
    value = to_value(law)
    assert (value.mean, value.sd) == (1, 2)
    np.testing.assert_allclose(stats.norm.cdf(value.quantiles, 1, 2), LAW_PROBABILITIES)
    np.testing.assert_allclose(value.densities, stats.norm.pdf(value.quantiles, 1, 2))


def test_discrete_and_vector_laws():
    assert isinstance(to_value(stats.poisson(3)), Law)
    assert [law.mean for law in to_value(stats.norm([1, 2])).items] == [1, 2]


def test_what_cannot_be_compared_is_opaque():
    loop = {}
    loop["self"] = loop
    for result in (len, np, {1}, 1j, np.array([1j]), np.random.default_rng(1), object()):
        assert isinstance(to_value(result), Opaque)
    assert isinstance(to_value(loop).items[0], Opaque)


def test_results_are_copied():
    buffer = np.zeros(2)
    value = to_value({"a": buffer, "b": pd.Series(buffer, copy=False)})
    buffer[:] = 1
    assert [item.data.tolist() for item in value.items] == [[0, 0], [0, 0]]
