import gzip
import subprocess

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import bayesparity as bp
from bayesparity.core.side import Call, Setup, Target
from bayesparity.errors import SideError, SuiteError
from bayesparity.tables.saved import SavedSide, is_saved_draws

DRAWS = np.array([[[0.5, 1.5], [0.1, 2.5], [0.7, 3.5]], [[0.2, 4.5], [0.9, 5.5], [0.4, 6.5]]])
FRAME = pd.DataFrame(DRAWS.reshape(6, 2), columns=["mu", "b[1]"])
CHAIN, ITERATION = [1, 1, 1, 2, 2, 2], [10, 20, 30] * 2


def side(path, outputs=()):
    return SavedSide(Setup("R", Target("r", path.parent, path, outputs=outputs)))


def value(path, outputs=()):
    return next(side(path, outputs).values([Call()]))


def notes(path):
    return " ".join(note.text for note in side(path).describe().notes)


SAME_DRAWS = {
    "chain and iteration": FRAME.assign(Chain=CHAIN, Iteration=ITERATION),
    "posterior": FRAME.assign(**{".chain": CHAIN, ".iteration": ITERATION, ".draw": range(1, 7)}),
    "shuffled": FRAME.assign(chain=CHAIN, draw=ITERATION).iloc[[4, 2, 0, 5, 1, 3]],
    "named chains": FRAME.assign(chain=list("aaabbb"), model="m1"),
    "iterations start again": FRAME.assign(iter=ITERATION),
    "an index read back": FRAME.assign(**{"Unnamed: 0": range(6), "chain": CHAIN}),
    "long, with a remark": FRAME.assign(Chain=CHAIN, Iter=ITERATION).melt(["Chain", "Iter"]).assign(model="m1"),
    "long": FRAME.assign(Chain=CHAIN, Iteration=ITERATION).melt(["Chain", "Iteration"], var_name="Parameter"),
}


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("frame", SAME_DRAWS.values(), ids=SAME_DRAWS)
def test_csv_layouts(write, frame, index):
    array = value(write(frame.to_csv(index=index)))
    assert (array.axes, array.labels) == (("chain", "draw", "variable"), (None, None, ("mu", "b[1]")))
    np.testing.assert_array_equal(array.data, DRAWS)


def test_every_call_gets_the_same_draws_and_the_source_says_so(write):
    saved = side(write(FRAME.to_csv()))
    first, second = saved.values([Call(0), Call(1)])
    assert first is second
    source = saved.describe().source
    assert (source.mode, source.target, list(source.hashes)) == ("saved", "data.csv", ["data.csv"])
    assert next(saved.variant(seed=3).values([Call()])) is first


def test_a_warm_up_row_without_its_density_is_still_left_out(write):
    text = "# save_warmup = 1\nlp__,mu\nNA,9.5\n# Adaptation terminated\n-7.5,0.5\n-7.25,1.5\n"
    assert value(write(text)).data.ravel().tolist() == [0.5, 1.5]


def test_chains_are_cut_to_the_shortest(write):
    path = write(FRAME.assign(chain=CHAIN)[:-1].to_csv(index=False))
    np.testing.assert_array_equal(value(path).data, DRAWS[:, :2])
    assert "from 2 to 3 draws. Kept the first 2 of each" in notes(path)


def test_variables_named_like_counters_are_kept(write):
    assert value(write("x,draw,state\n0.5,0,2\n1.5,1,1\n2.5,0,2\n")).labels[2] == ("x", "draw", "state")


def test_draws_without_names(tmp_path):
    np.savetxt(tmp_path / "draws.txt", DRAWS[0])
    array = value(tmp_path / "draws.txt")
    assert array.labels == ()
    np.testing.assert_array_equal(array.data, DRAWS[:1])


def test_what_posterior_writes(from_r):
    array = value(from_r / "posterior.csv")
    assert array.labels[2] == ("alpha", "beta[1,2]", "s2")
    np.testing.assert_array_equal(array.data, value(from_r / "draws.csv").data.reshape(2, 200, 3))


def stan_csv(rows, settings="", marker="# Adaptation terminated\n# Step size = 0.8\n# 1.5, 0.5\n"):
    body = "".join(f"-7.5,0.9,{mu},{b}\n" for mu, b in rows)
    return (
        f"# method = sample (Default)\n#     num_warmup = 3\n#     thin = 2\n#     save_warmup = 1\n{settings}"
        f"lp__,accept_stat__,mu,b.1.2\n-90,0,99,99\n-80,0,99,99\n{marker}{body}#\n#  Elapsed Time: 0.1 seconds\n"
    )


@pytest.mark.parametrize("options", [{}, {"marker": ""}], ids=["adapted", "not adapted"])
def test_stan_chains_through_a_pattern(write, options):
    write(stan_csv(DRAWS[0], **options), "fit [2]/out_9.csv")
    pattern = write(stan_csv(DRAWS[1], **options), "fit [2]/out_10.csv").with_name("out_*.csv")
    array = value(pattern)
    assert array.labels[2] == ("mu", "b[1,2]")
    np.testing.assert_array_equal(array.data, DRAWS)
    assert "2 warm-up rows" in notes(pattern) and "lp__, accept_stat__" in notes(pattern)
    assert list(side(pattern).describe().source.hashes) == ["out_10.csv", "out_9.csv"]
    assert value(pattern, outputs=("b",)).labels[2] == ("b[1,2]",)


def test_an_edited_stan_file_loses_just_its_warm_up(write):
    array = value(write("My fit\n\n" + stan_csv(DRAWS[0]).replace("lp__", "LP__")))
    np.testing.assert_array_equal(array.data, DRAWS[:1])


def test_files_are_pooled_by_name(write):
    write("a,b\n1.5,2.5\n", "c1.csv")
    assert value(write("b,a\n4.5,3.5\n", "c2.csv").with_name("c?.csv")).data.tolist() == [[[1.5, 2.5]], [[3.5, 4.5]]]
    with pytest.raises(SideError, match='"z" is in only one'):
        value(write("a,b,z\n1,2,3\n", "c3.csv").with_name("c?.csv"))


def test_coda_as_jags_writes_it(write):
    folder = write("model { mu ~ dnorm(5, 100)\n for (i in 1:2) { b[i] ~ dnorm(i, 100) } }", "m.bug").parent
    script = 'model in "m.bug"\ncompile, nchains(2)\ninitialize\nmonitor mu\nmonitor b\nupdate 50\ncoda *\nexit\n'
    subprocess.run(["jags", write(script, "run.cmd").name], cwd=folder, check=True, capture_output=True)
    array = value(folder / "CODAindex.txt")
    assert (array.data.shape, array.labels[2]) == ((2, 50, 3), ("mu", "b[1]", "b[2]"))
    np.testing.assert_allclose(array.data.mean(axis=(0, 1)), [5, 1, 2], atol=0.1)
    np.testing.assert_array_equal(value(folder / "CODA*.txt").data, array.data)
    np.testing.assert_array_equal(value(folder / "CODAchain2.txt").data, array.data[1:])


def test_coda_faults(write):
    index = write("a\t1\t2\nb\t3\t5\n", "fit.ind")
    with pytest.raises(SideError, match="no chain file"):
        value(index)
    chain = write("1\t0.5\n2\t0.6\n1\t7\n2\t8\n3\t9\n", "fit.out")
    with pytest.raises(SideError, match="different iterations"):
        value(chain)
    assert value(chain, outputs=("b",)).data.tolist() == [[[7], [8], [9]]]
    write("1\t0.5\n2\t0.6\n", "fit.out")
    with pytest.raises(SideError, match=r"has 2 rows.*describes 5 rows"):
        value(index)


def test_numpy_files(tmp_path):
    np.save(tmp_path / "all.npy", DRAWS)
    np.save(tmp_path / "one.npy", DRAWS[0])
    np.savez(tmp_path / "all.npz", mu=DRAWS[..., 0], b=DRAWS[..., 1:])
    np.savez(tmp_path / "one.npz", mu=DRAWS[0, :, 0], b=DRAWS[0, :, 1:])
    for name, expected in {"all.npy": DRAWS, "one.npy": DRAWS[:1], "all.npz": DRAWS, "one.npz": DRAWS[:1]}.items():
        array = value(tmp_path / name)
        np.testing.assert_array_equal(array.data, expected)
        assert array.labels == ((None, None, ("mu", "b[1]")) if name.endswith("z") else ())


def test_an_unclear_shape_is_left_to_the_check(tmp_path):
    np.save(tmp_path / "wide.npy", DRAWS[0].T)
    array = value(tmp_path / "wide.npy")
    assert (array.data.shape, array.axes) == ((2, 3), ())


@pytest.mark.parametrize("save", [np.save, np.savez])
def test_pickles_are_never_loaded(tmp_path, save):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "loaded").touch, ()

    with (tmp_path / "draws.npz").open("wb") as file:
        save(file, np.array([Trap()]))
    with pytest.raises(SideError, match="never loaded"):
        value(tmp_path / "draws.npz")
    assert not (tmp_path / "loaded").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chain,mu\n1,0.5\n1,0.6\n2,0.7\n", "differ in length, from 1 to 2"),
        ("chain,mu\n1,0.5\n1,0.6\n1,Inf\n2,0.7\n2,0.8\n", "later draws are missing or infinite"),
        ("iteration,mu\n1,0.5\n2,0.6\n2,0.7\n", "repeats within a chain"),
        ("phase,mu\nwarm,0.5\nsample,0.6\n", '"phase" holds text'),
        ("parameter,mean,sd\nmu,0.5,0.1\n", "a summary, not draws"),
        ("mu,.log_weight\n0.5,-1\n", "weighted"),
        ("chain,iteration\n1,1\n1,2\n", "no column holds draws"),
        (stan_csv([]), "warm-up only"),
        (stan_csv(DRAWS[0])[:-45], "line 13 has 1 cell"),
    ],
)
def test_what_is_not_draws_is_refused(write, text, message):
    with pytest.raises(SideError, match=message):
        value(write(text))


def test_a_missing_file_or_variable_is_named(write, tmp_path):
    with pytest.raises(SideError, match=r"no file matches out_\*\.csv"):
        value(tmp_path / "out_*.csv")
    with pytest.raises(SuiteError, match="names tau, but R has only mu and b"):
        value(write(FRAME.to_csv()), outputs=("tau",))


def test_which_paths_are_saved_draws():
    assert all(map(is_saved_draws, ["a.CSV", "out_*.csv", "CODAindex.txt", "a.npz"]))
    assert not any(map(is_saved_draws, ["a.rds", "a.R", "a.py", "a.ipynb"]))


def test_stan_s_generated_quantities_have_indices_too(write):
    text = "a,b.1,b.2\n1,2,3\n4,5,6\n"
    generated = value(write(f"# method = generate_quantities\n{text}"))
    assert generated.labels == value(write(text.replace("b.1,b.2", "b[1],b[2]"))).labels


def test_a_misspelt_variable_in_a_long_table_is_named(write):
    with pytest.raises(SideError, match="'Mu' has 1 row and 'mu' has 2 rows"):
        value(write("iter,parameter,value\n1,mu,0.5\n2,Mu,1.5\n3,mu,2.5\n"))


def test_compressed_draws(tmp_path):
    path = tmp_path / "draws.CSV.gz"
    whole = gzip.compress(SAME_DRAWS["shuffled"].to_csv(index=False).encode())
    path.write_bytes(whole)
    assert is_saved_draws(path)
    np.testing.assert_array_equal(value(path).data, DRAWS)
    for broken in (whole[:-12], b"mu\n1\n2\n"):
        path.write_bytes(broken)
        with pytest.raises(SideError, match="cut short or damaged"):
            value(path)


def test_an_element_is_picked_counting_from_one(write):
    found = value(write("b[0],b[1],b[2]\n0.5,1.5,2.5\n0.25,1.25,2.25\n"), outputs=("b[2]",))
    assert (found.labels[2], found.data.ravel().tolist()) == (("b[2]",), [1.5, 1.25])


@pytest.mark.parametrize("warm_up", ["", "9.5,9.5\n"])
def test_generated_quantities_lose_their_warm_up_and_join_their_fit(tmp_path, warm_up):
    (tmp_path / "fit.csv").write_text("# save_warmup = 1\nlp__,mu\n-9,9.5\n# Adaptation terminated\n-7,0.5\n-8,1.5\n")
    head = "# method = generate_quantities\n#     fitted_params = /elsewhere/fit.csv\ny.1,y.2\n"
    (tmp_path / "gq.csv").write_text(f"{head}{warm_up}2.5,3.5\n4.5,5.5\n")
    assert value(tmp_path / "gq.csv").data.tolist() == [[[2.5, 3.5], [4.5, 5.5]]]
    joined = value(tmp_path / "*.csv")
    assert (joined.labels[2], joined.data.tolist()) == (("mu", "y[1]", "y[2]"), [[[0.5, 2.5, 3.5], [1.5, 4.5, 5.5]]])
    (tmp_path / "gq.csv").write_text(f"{head}2.5,3.5\n")
    with pytest.raises(SideError, match="which it was made from, has 2 draws"):
        value(tmp_path / "gq.csv")


def save_netcdf(path, **groups):
    xr.DataTree.from_dict(groups).to_netcdf(path, engine="h5netcdf")
    return path


def test_netcdf_keeps_its_chains_and_labels(tmp_path):
    posterior = xr.Dataset({"b": (("g", "draw", "chain"), DRAWS.T)}, {"g": ["u", "v"]})
    predictive = xr.Dataset({"y": (("chain", "draw"), DRAWS[..., 0])})
    for name in ("fit1.nc", "fit2.nc"):
        path = save_netcdf(tmp_path / name, posterior=posterior, posterior_predictive=predictive)
    (b,) = value(path).items
    assert (b.axes, b.labels) == (("chain", "draw", "variable"), (None, None, ("u", "v")))
    np.testing.assert_array_equal(b.data, DRAWS)
    both = value(tmp_path / "fit*.nc", outputs=("y", "b[2]"))
    assert dict(zip(both.names, (item.data.tolist() for item in both.items), strict=True)) == {
        "y": DRAWS[..., 0].tolist() * 2,
        "b[2]": DRAWS[..., 1].tolist() * 2,
    }
    with pytest.raises(SideError, match="no posterior group: it holds prior"):
        value(save_netcdf(tmp_path / "prior.nc", prior=posterior))
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(SideError, match="damaged"):
        value(path)


@pytest.mark.parametrize(("power", "verdict"), [(-0.5, "pass"), (-1, "fail")])
def test_rename_outputs_and_derive_on_saved_fits(tmp_path, power, verdict):
    code = """set.seed(1)
    one <- function() coda::mcmc(cbind(`b[1]` = rnorm(2e3), `b[2]` = rnorm(2e3, 5), tau = rexp(2e3), deviance = 1))
    saveRDS(coda::mcmc.list(one(), one()), "r.rds")"""
    subprocess.run(["Rscript", "-e", code], cwd=tmp_path, check=True)
    rng = np.random.default_rng(0)
    draws = {"beta": rng.normal([0, 5], size=(2, 2000, 2)), "sigma": rng.exponential(size=(2, 2000)) ** power}
    np.savez(tmp_path / "py.npz", extra=np.zeros((2, 2000)), **draws)
    keys = {"rename": {"b": "beta"}, "outputs": ["b", "sigma"], "derive": {"sigma": "tau ^ -0.5"}, "resolution": 0.1}
    result = bp.check(r=tmp_path / "r.rds", python=tmp_path / "py.npz", **keys)
    assert (result.verdict, result.counts["quantities"]) == (verdict, 3)
