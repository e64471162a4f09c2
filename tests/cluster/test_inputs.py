"""Odd tables, and changes that must not matter."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import adjusted_rand_score

import genetide as gt
from genetide.cli import main

BRIEF = {"sweeps": 200, "chains": 2, "rng": 1}
both_models = pytest.mark.parametrize("model", ["robust", "spherical"])


@pytest.fixture(scope="module")
def simulation():
    return gt.simulate_clusters(genes=200, clusters=4, spread=0.3, missing=0.05, rng=1)


@pytest.fixture
def table(simulation):
    return simulation.data.values.copy()


def assert_coherent(result):
    labels = result.labels.dropna()
    assert set(result.labels.index) == set(labels.index) | set(result.set_aside.index)
    assert list(result.sizes.index) == list(range(1, len(result.sizes) + 1))
    assert result.sizes.is_monotonic_decreasing
    np.testing.assert_allclose(result.membership.sum(axis=1), 1, atol=1e-4)
    chosen = result.membership.to_numpy()[np.arange(len(labels)), labels.to_numpy(int) - 1]
    np.testing.assert_allclose(chosen, result.probability.dropna(), atol=1e-5)
    assert np.isfinite(result.profiles[["mean", "lower", "upper"]]).all(axis=None)
    assert np.isfinite(result.traces["log_likelihood"]).all()
    gaps = result.imputed_intervals
    assert ((gaps["lower"] <= gaps["value"]) & (gaps["value"] <= gaps["upper"])).all()
    json.dumps(result.summary(), allow_nan=False)


@both_models
@pytest.mark.parametrize(("chains", "genes"), [(3, 300), (1, 11_000)])
def test_threads_do_not_change_a_bit(model, chains, genes):
    data = gt.simulate_clusters(genes=genes, clusters=5, missing=0.05, rng=1).data
    one, two = (
        gt.cluster(data, model=model, chains=chains, sweeps=80, rng=7, threads=threads)
        for threads in (1, 2)
    )
    np.testing.assert_array_equal(one.draws, two.draws)
    for name in ("traces", "membership", "profiles", "imputed_intervals"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(two, name), check_exact=True)


def test_the_recorded_seed_repeats_a_run(table):
    first = gt.cluster(table, sweeps=50)
    again = gt.cluster(table, sweeps=50, rng=first.settings["seed"])
    assert first.traces.equals(again.traces)
    assert not first.traces.equals(gt.cluster(table, sweeps=50).traces)


@both_models
def test_the_order_of_rows_and_columns_does_not_matter(model):
    table = gt.simulate_clusters(genes=300, clusters=5, missing=0.05, rng=2).data.values
    shuffled = table.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    first, second = (
        gt.cluster(values, model=model, sweeps=1000, rng=1) for values in (table, shuffled)
    )
    assert (first.similarity() - second.similarity()).abs().mean(axis=None) < 0.01
    assert (first.imputed - second.imputed).abs().max(axis=None) < 0.25


@pytest.mark.parametrize("change", [lambda x: x * 1e-6, lambda x: 3 * x + 8, lambda x: x * -5])
def test_units_do_not_matter_to_the_default(simulation, table, change):
    result = gt.cluster(change(table), **BRIEF)
    assert adjusted_rand_score(simulation.truth["cluster"], result.labels) == 1


@pytest.mark.parametrize("scaled", [False, True])
def test_centred_rows_are_clustered_by_shape(simulation, table, scaled):
    table = table.sub(table.mean(axis=1), axis=0)
    result = gt.cluster(table.div(table.std(axis=1) ** scaled, axis=0).round(3), **BRIEF)
    assert result.settings["shape"]
    assert adjusted_rand_score(simulation.truth["cluster"], result.labels) > 0.97


def test_linear_values_are_clustered_by_shape_and_filled_in_their_own_units(simulation, table):
    levels = np.random.default_rng(0).uniform(4, 12, (len(table), 1))
    table = np.exp2(table + levels)
    result = gt.cluster(table, **BRIEF)
    assert adjusted_rand_score(simulation.truth["cluster"], result.labels) > 0.97
    np.testing.assert_allclose(result.imputed.where(table.notna()), table)
    gaps = result.imputed_intervals
    typical = table.median(axis=1)[gaps["gene"]].to_numpy()
    assert np.abs(np.log2(gaps["value"] / typical)).max() < 5
    assert_coherent(result)


@both_models
def test_empty_and_constant_rows_are_set_aside(table, model):
    table.loc["G1"] = np.nan
    table.loc["G2"] = [np.nan, *[1.5] * 9]
    table.loc["G3"] = [0.3, *[np.nan] * 9]
    result = gt.cluster(table, model=model, **BRIEF)
    assert set(result.set_aside.index) == {"G1", "G2"}
    assert result.imputed.loc["G1"].isna().all()
    assert (result.imputed.loc["G2"] == 1.5).all()
    assert_coherent(result)
    with pytest.raises(gt.InputError, match="'G1' was set aside"):
        result.neighbours("G1")


ODD_TABLES = {
    "one gene": lambda t: t.iloc[:1].fillna(0),
    "two genes": lambda t: t.iloc[:2].fillna(0),
    "two columns": lambda t: t.iloc[:, :2],
    "signed integers": lambda t: (3 * t).fillna(0).round().astype(int),
    "counts": lambda t: np.exp2(t + 2).fillna(0).round().astype(int),
    "copies of a gene": lambda t: t.iloc[[0] * 60 + list(range(40))].set_axis(t.index[:100]),
    "only copies": lambda t: t.iloc[[0] * 50].fillna(0).set_axis(t.index[:50]),
    "a reference column": lambda t: t.assign(**{t.columns[0]: 0.0}),
    "a repeated column": lambda t: t.assign(**{t.columns[0]: t.iloc[:, 1]}),
    "a wild value": lambda t: t.mask(t == t.max(axis=None), -1e6),
    "mostly gaps": lambda t: t.mask(np.random.default_rng(0).random(t.shape) < 0.7),
    "more columns than genes": lambda t: t.iloc[:40].T.fillna(0),
}


@both_models
@pytest.mark.parametrize("name", ODD_TABLES)
def test_odd_tables_get_a_coherent_result(table, name, model):
    assert_coherent(gt.cluster(ODD_TABLES[name](table), model=model, **BRIEF))


@pytest.mark.parametrize("name", ["a reference column", "a repeated column", "a wild value"])
def test_odd_tables_keep_their_clusters(simulation, table, name):
    result = gt.cluster(ODD_TABLES[name](table), **BRIEF)
    assert adjusted_rand_score(simulation.truth["cluster"], result.labels) > 0.9


def test_infinite_values_are_named(table):
    table.iloc[4, 2] = np.inf
    with pytest.raises(gt.InputError, match="G5"):
        gt.cluster(table)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "round"}, "'robust', 'spherical', not 'round'"),
        ({"chains": 0}, "chains must be"),
        ({"sweeps": 2.5}, "sweeps must be"),
        ({"start_clusters": [1, 2]}, "2 numbers for 4 chains"),
        ({"prior": {"lambda": 3}}, "no 'lambda'"),
        ({"prior": {"concentration": 0}}, "concentration must be"),
    ],
)
def test_bad_options_are_named(table, options, message):
    with pytest.raises(gt.InputError, match=message):
        gt.cluster(table, **options)


@given(
    arrays(
        float,
        st.tuples(st.integers(1, 20), st.integers(1, 6)),
        elements=st.floats(-20, 20) | st.sampled_from([np.nan, 0, 1]),
    ),
    st.sampled_from(["robust", "spherical"]),
    st.booleans(),
)
def test_any_table_gets_a_coherent_result_or_a_clear_error(values, model, shape):
    try:
        result = gt.cluster(pd.DataFrame(values), model=model, shape=shape, sweeps=60, rng=1)
    except gt.InputError:
        return
    assert_coherent(result)


def test_similarity_and_neighbours_follow_from_the_draws():
    result = gt.cluster(gt.simulate_clusters(genes=300, clusters=30, rng=1).data, **BRIEF)
    exact = (result.draws[:, :, None] == result.draws[:, None, :]).mean(axis=0)
    np.testing.assert_allclose(result.similarity(), exact, atol=1e-6)
    threshold = np.percentile(exact[np.triu_indices(300, 1)], 80)
    assert result.similarity_percentile(80) == pytest.approx(threshold)
    expected = set(result.values.index[exact[0] > threshold + 1e-6]) - {"G1"}
    assert expected
    assert set(result.neighbours("G1", percentile=80).index) == expected


def test_the_command_writes_what_the_function_returns(table, tmp_path):
    table.loc["G1"] = np.nan
    matrix, out = tmp_path / "values.tsv", tmp_path / "out"
    table.to_csv(matrix, sep="\t")
    options = ["--model", "spherical", "--chains", "2", "--sweeps", "200", "--seed", "1"]
    assert main(["cluster", str(matrix), "--out", str(out), *options]) == 0
    result = gt.cluster(matrix, model="spherical", **BRIEF)
    written = pd.read_csv(out / "clusters.tsv", sep="\t", dtype={"cluster": "Int64"})
    assert list(written.columns[:3]) == ["gene", "cluster", "probability"]
    assert written["cluster"].tolist() == result.labels.tolist()
    imputed = pd.read_csv(out / "imputed.tsv", sep="\t", index_col=0)
    np.testing.assert_allclose(imputed, result.imputed)
    assert json.loads((out / "summary.json").read_text())["converged"] == result.converged


def test_the_command_clusters_only_the_listed_genes(table, tmp_path):
    matrix, genes, out = tmp_path / "values.tsv", tmp_path / "genes.txt", tmp_path / "out"
    table.to_csv(matrix, sep="\t")
    genes.write_text("\n".join(table.index[:20]))
    options = ["--genes", str(genes), "--sweeps", "50", "--out", str(out)]
    assert main(["cluster", str(matrix), *options]) == 0
    assert gt.load(out / "clusters.h5").values.index.equals(table.index[:20])
