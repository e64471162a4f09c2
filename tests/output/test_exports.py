"""Each export is read by the library that it is meant for."""

import sys
from dataclasses import replace

import anndata
import networkx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

import genetide as gt
from genetide.io.write import restore_text


@pytest.fixture
def called(network):
    edges = network.edges.query("probability >= 0.5")
    assert len(edges) > 5 and "=1+1" in edges["regulator"].tolist()
    return edges


def test_graphml_keeps_names_and_numbers(network, called, tmp_path):
    network.export(tmp_path / "network.graphml")
    graph = networkx.read_graphml(tmp_path / "network.graphml")
    assert graph.is_directed() and len(graph.edges) == len(called)
    for edge in called.itertuples():
        found = graph.edges[edge.regulator, edge.target]
        assert (found["probability"], found["effect"]) == (edge.probability, edge.effect)
        assert found["interaction"] == ("activates" if edge.effect > 0 else "represses")
    symbols = network.genes["symbol"].fillna(network.genes.index.to_series())
    assert dict(graph.nodes(data="label")) == symbols[list(graph)].to_dict()


def test_sif_has_three_cells_a_line(network, called, tmp_path):
    network.export(tmp_path / "network.sif")
    lines = (tmp_path / "network.sif").read_text("utf-8").splitlines()
    rows = [list(map(restore_text, line.split("\t"))) for line in lines]
    signs = np.where(called["effect"] > 0, "activates", "represses")
    assert rows == np.column_stack([called["regulator"], signs, called["target"]]).tolist()


@pytest.mark.parametrize(
    ("name", "format", "columns"),
    [
        ("adjacencies.tsv", "pyscenic", ["TF", "target", "importance"]),
        ("rankedEdges.csv", None, ["Gene1", "Gene2", "EdgeWeight"]),
    ],
)
def test_rankings_list_every_edge(network, tmp_path, name, format, columns):
    network.export(tmp_path / name, format)
    table = pd.read_csv(tmp_path / name, sep="\t")
    assert table.columns.tolist() == columns
    assert table.iloc[:, 0].map(restore_text).tolist() == network.edges["regulator"].tolist()
    np.testing.assert_allclose(table.iloc[:, 2], network.edges["probability"], rtol=1e-5)


def test_decoupler_takes_the_regulons(network, called):
    decoupler = pytest.importorskip("decoupler")
    net = gt.export.to_decoupler(network)
    sources, targets, weights = decoupler.pp.adjmat(network.levels.index.to_numpy(), net)
    found = pd.DataFrame(weights, targets, sources)
    for edge in called.itertuples():
        wanted = edge.probability * np.sign(edge.effect)
        assert found.loc[edge.target, edge.regulator] == pytest.approx(wanted)
    assert np.count_nonzero(weights) == len(called)


def test_gseapy_reads_clusters_and_regulons(clusters, network, called, tmp_path):
    gseapy = pytest.importorskip("gseapy")

    def read(result, **options):
        result.export(tmp_path / "sets.gmt", **options)
        sets = gseapy.read_gmt(str(tmp_path / "sets.gmt"))
        return {restore_text(name): set(map(restore_text, sets[name])) for name in sets}

    members = clusters.labels.dropna().reset_index().groupby("cluster")["gene"]
    assert read(clusters) == {f"cluster_{number}": set(genes) for number, genes in members}
    assert read(network) == called.groupby("regulator")["target"].agg(set).to_dict()
    assert {"sym4", "G7"} <= set.union(*read(clusters, symbols=True).values())
    doubtful = replace(
        clusters, probability=clusters.probability.mask(lambda p: p.index == "G7", 0.6)
    )
    assert "G7" not in set.union(*read(doubtful, threshold=0.9).values())


def test_biopython_reads_the_cdt(clusters, tmp_path):
    reader = pytest.importorskip("Bio.Cluster")
    clusters.export(tmp_path / "clusters.cdt")
    with (tmp_path / "clusters.cdt").open(encoding="utf-8") as file:
        record = reader.read(file)
    genes = list(map(restore_text, record.geneid))
    assert sorted(genes) == sorted(clusters.values.index)
    assert clusters.labels[genes].is_monotonic_increasing
    assert record.expid == clusters.points.index.tolist()
    values = np.where(record.mask, record.data, np.nan)
    np.testing.assert_allclose(values, clusters.values.loc[genes], rtol=1e-5)


def test_anndata_holds_clusters_and_edges(clusters, network, tmp_path):
    clusters.export(tmp_path / "clusters.h5ad")
    adata = anndata.read_h5ad(tmp_path / "clusters.h5ad")
    assert adata.var["genetide_cluster"].astype(int).tolist() == clusters.labels.dropna().tolist()
    np.testing.assert_array_equal(adata.varm["genetide_membership"], clusters.membership)
    np.testing.assert_array_equal(adata.X.T, clusters.values)

    network.export(tmp_path / "network.h5ad")
    adata = anndata.read_h5ad(tmp_path / "network.h5ad")
    effects = pd.DataFrame(adata.varp["genetide_effect"].toarray(), *[adata.var_names] * 2)
    assert all(effects.loc[e.regulator, e.target] == e.effect for e in network.edges.itertuples())


def test_anndata_takes_clusters_as_targets(drivers, tmp_path):
    drivers.export(tmp_path / "drivers.h5ad")
    adata = anndata.read_h5ad(tmp_path / "drivers.h5ad")
    column = adata.varp["genetide_probability"][:, adata.var_names.get_loc("cluster 1")]
    wanted = drivers.edges.query("target == 'cluster 1'")["probability"]
    assert column.sum() == pytest.approx(wanted.sum())


def test_the_users_anndata_is_matched_by_name(clusters, network):
    genes = pd.DataFrame(index=["G120", "G9", "unknown", "=1+1"])
    adata = anndata.AnnData(np.zeros((2, 4)), var=genes)
    gt.export.annotate_anndata(adata, clusters)
    gt.export.annotate_anndata(adata, network)
    assert adata.var["genetide_cluster"].isna().tolist() == [True, False, True, False]
    assert adata.var["genetide_cluster"]["G9"] == str(clusters.labels["G9"])
    edges = network.edges.set_index(["regulator", "target"])["probability"]
    assert adata.varp["genetide_probability"][3, 1] == edges["=1+1", "G9"]
    with pytest.raises(gt.InputError, match="not the result's"):
        gt.export.annotate_anndata(adata[:, ["unknown"]].copy(), network)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_takes_the_chains(clusters, network):
    arviz = pytest.importorskip("arviz")
    draws = gt.export.to_arviz(clusters)
    kept = clusters.traces.query("not warmup and chain == 2")["log_likelihood"]
    np.testing.assert_array_equal(draws["log_likelihood"].sel(chain=2), kept)
    summary = arviz.summary(gt.export.to_arviz(network), var_names=["edges"], round_to=4)
    assert summary["mean"]["edges"] == pytest.approx(network.traces["edges"].mean(), abs=0.01)


def test_a_missing_library_is_named_with_its_extra(clusters, monkeypatch):
    monkeypatch.setitem(sys.modules, "xarray", None)
    with pytest.raises(gt.InputError, match=r"needs xarray: .* \[arviz\]"):
        gt.export.to_arviz(clusters)


@pytest.mark.parametrize("format", ["sif", "gmt", "pyscenic", "decoupler", "beeline", "cdt"])
def test_no_cell_is_a_formula(network, clusters, tmp_path, format):
    (clusters if format == "cdt" else network).export(tmp_path / "file", format)
    cells = (tmp_path / "file").read_text("utf-8").replace("\n", "\t").split("\t")
    assert "'=1+1" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_symbols_that_coincide_keep_the_better_edge(network):
    alike = replace(network, genes=network.genes.assign(symbol="same"))
    assert gt.export.to_pyscenic(alike, symbols=True).values.tolist() == [
        ["same", "same", network.edges["probability"][0]]
    ]


def test_a_refused_export_leaves_no_file(network, clusters, tmp_path):
    tabbed = replace(network, edges=network.edges.assign(target="a\tb"))
    for result, name, options, words in [
        (clusters, "x.sif", {}, "clusters can be exported as"),
        (network, "x.csv", {"format": "pyscenic"}, "x.tsv"),
        (network, "x.sif", {"threshold": 2}, "between 0 and 1"),
        (tabbed, "x.sif", {}, "cannot hold the tab"),
    ]:
        with pytest.raises(gt.InputError, match=words):
            result.export(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_clusterer_passes_the_checks_of_scikit_learn():
    check_estimator(gt.GeneClusterer(chains=1, sweeps=200, threads=1))


def test_the_clusterer_takes_gaps():
    simulation = gt.simulate_clusters(
        genes=150, clusters=3, times=12, spread=0.3, missing=0.1, rng=1
    )
    values = simulation.data.values.to_numpy().copy()
    values[0] = np.nan
    fit = gt.GeneClusterer(chains=2, sweeps=300, threads=1, random_state=0).fit(values)
    assert fit.labels_[0] == -1
    assert adjusted_rand_score(simulation.truth["cluster"][1:], fit.labels_[1:]) > 0.95
    means = np.nanmean(values[fit.labels_ == 0], axis=0)
    np.testing.assert_allclose(fit.cluster_centers_[0], means, atol=0.15)
    np.testing.assert_array_equal(fit.membership_[1:].argmax(axis=1), fit.labels_[1:])
