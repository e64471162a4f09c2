import json

import numpy as np
import pandas as pd
import pytest

import genetide as gt
from genetide.cli import main


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = gt.simulate_network(genes=12, times=8, effect=0.6, rng=1).data
    return data.values.astype(object), data.samples


def run(counts, samples, *options, command="network"):
    counts.to_csv("counts.tsv", sep="\t")
    samples.to_csv("samples.tsv", sep="\t")
    return main([command, "counts.tsv", "--samples", "samples.tsv", "--out", "out", *options])


@pytest.mark.parametrize("prior", ["spike_slab", "horseshoe"])
def test_the_command_writes_what_the_function_returns(files, tmp_path, prior):
    counts, samples = files
    counts.loc["G3"], counts.loc["G4"] = 0, 7
    assert run(counts, samples, "--prior", prior, "--seed", "5") == 0
    edges = pd.read_csv("out/edges.tsv", sep="\t")
    assert list(edges)[:6] == ["regulator", "target", "probability", "effect", "lower", "upper"]
    network = gt.infer_network(gt.read_expression("counts.tsv", "samples.tsv"), prior=prior, rng=5)
    pd.testing.assert_frame_equal(edges, network.edges, check_dtype=False, rtol=1e-5)
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["seed"], summary["converged"]) == (5, True)
    assert set(summary["set_aside"]) == {"G3", "G4"}
    assert len(edges) == 10 * 9


def spoiled(counts, value):
    counts.iloc[4, 2] = value
    return counts


@pytest.mark.parametrize(
    ("spoil", "options", "cause"),
    [
        (lambda c, s: (spoiled(c, -3), s), [], "G5"),
        (lambda c, s: (spoiled(c, "many"), s), [], "many"),
        (lambda c, s: (c, s.drop("c1_r2_t3")), [], "c1_r2_t3"),
        (lambda c, s: (c, s.assign(time=0).drop(columns="series")), [], "time point"),
        (lambda c, s: (c.rename({"G2": "G1"}), s), [], "G1"),
        (lambda c, s: (c, s), ["--regulators", "absent.txt"], "TP53"),
        (lambda c, s: (c, s), ["--inputs", "dose"], "dose"),
        (lambda c, s: (c, s), ["--knockout", "mutant=G1"], "mutant"),
        (lambda c, s: (c, s), ["--knockout", "c1=G99"], "G99"),
        (lambda c, s: (c, s), ["--edge-prior", "prior.tsv"], "prior"),
        (lambda c, s: (c, s), ["--max-sweeps", "3"], "max_sweeps"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(files, tmp_path, capsys, spoil, options, cause):
    (tmp_path / "absent.txt").write_text("TP53\nMYC\n")
    (tmp_path / "prior.tsv").write_text("regulator\ttarget\nTP53\tMYC\n")
    assert run(*spoil(*files), *options) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--regulators", "absent.txt"], "No such file"),
        (["--regulators", "samples.tsv"], "none of the regulators"),
        (["--inputs", "dose"], "dose"),
        (["--knockout", "c1=G99"], "G99"),
        (["--condition", "time"], "two time points"),
    ],
)
def test_run_refuses_the_networks_input_before_it_clusters(files, tmp_path, capsys, options, cause):
    assert run(*files, *options, command="run") == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()  # clustering would have left its checkpoint


def test_a_large_table_without_regulators_uses_the_genes_that_change():
    simulation = gt.simulate_clusters(
        genes=400, times=6, clusters=3, replicates=3, flat=0.8, counts=True, rng=1
    )
    network = gt.infer_network(simulation.data, top=50, max_sweeps=96, rng=1)
    assert (simulation.truth["cluster"][network.regulators] > 0).mean() > 0.9
    assert len(network.targets) == 50
    assert any("50 with the clearest change" in note for note in network.notes)


def test_the_demo_finds_its_modules_and_run_finds_their_drivers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["demo", "--seed", "1", "--out", "."]) == 0
    assert "report.html" in capsys.readouterr().out
    assert gt.score(gt.load("network.h5"), "truth.tsv").average_precision > 0.9

    inputs = ["counts.tsv", "--samples", "samples.tsv", "--regulators", "regulators.txt"]
    assert main(["run", *inputs, "--out", "both", "--seed", "1"]) == 0
    network, clusters = gt.load("both/network.h5"), gt.load("both/clusters.h5")
    truth = pd.read_csv("truth.tsv", sep="\t")
    truth["module"] = "cluster " + truth["target"].map(clusters.labels).astype(str)
    sizes = truth.value_counts(["regulator", "module"])
    modules = set(sizes.index[sizes >= 10])
    found = set(network.select()[["regulator", "target"]].itertuples(index=False, name=None))
    assert len(modules) == 4
    assert modules <= found


def test_a_cluster_is_one_piece_of_evidence_however_many_genes_it_has():
    data = gt.simulate_network(genes=400, parents=0, times=10, confounding="factors", rng=3).data
    clusters = gt.cluster(data, sweeps=400, rng=1)
    network = gt.infer_network(data, regulators=data.values.index[:50], targets=clusters, rng=1)
    assert network.targets.index.str.startswith("cluster ").all()
    assert np.max(network.edges["probability"]) < 0.9


def test_run_says_how_it_chose_the_genes(tmp_path):
    data = gt.simulate_clusters(genes=320, clusters=2, rng=1).data
    noise = np.random.default_rng(1).normal(size=(400, data.values.shape[1]))
    flat = pd.DataFrame(noise, [f"flat{row}" for row in range(400)], data.values.columns)
    pd.concat([data.values, flat]).to_csv(tmp_path / "values.tsv", sep="\t")
    data.samples.to_csv(tmp_path / "samples.tsv", sep="\t")
    files = [str(tmp_path / "values.tsv"), "--samples", str(tmp_path / "samples.tsv")]
    assert main(["run", *files, "--max-sweeps", "100", "--seed", "1", "--out", str(tmp_path)]) == 0
    assert set(gt.load(tmp_path / "clusters.h5").set_aside) == {"no clear change over time"}
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "of 720 genes change over time" in page
    assert "by a moderated F test" in page
