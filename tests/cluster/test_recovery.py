"""What `cluster` finds where the answer is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import genetide as gt
from genetide.clustering.diagnostics import adjusted_rand, diagnose

SMALL = {"genes": 600, "clusters": 6, "times": 8}


def accuracy(result, simulation):
    labels = result.labels.dropna()
    return adjusted_rand_score(simulation.truth["cluster"][labels.index], labels)


@pytest.mark.parametrize(
    ("model", "case"),
    [
        ("spherical", {}),
        ("spherical", {"missing": 0.1}),
        ("robust", {}),
        ("robust", {"missing": 0.1}),
        ("robust", {"correlation": 0.8}),
        ("robust", {"heavy_tails": True}),
    ],
    ids=str,
)
def test_labels_are_nearly_as_good_as_the_oracles(model, case):
    simulation = gt.simulate_clusters(**SMALL, **case, rng=1)
    result = gt.cluster(simulation.data, model=model, rng=1)
    oracle = adjusted_rand_score(simulation.truth["cluster"], simulation.truth["oracle"])
    assert result.converged
    assert accuracy(result, simulation) > oracle - 0.05
    right = pd.crosstab(result.labels, simulation.truth["cluster"]).max(axis=1).sum()
    assert result.probability.mean() == pytest.approx(right / SMALL["genes"], abs=0.04)


def test_counts_are_clustered_by_shape_and_flat_genes_stay_together():
    simulation = gt.simulate_clusters(
        **SMALL, conditions=2, replicates=2, counts=True, flat=0.3, spread=0.35, rng=2
    )
    result = gt.cluster(simulation.data, rng=1)
    assert accuracy(result, simulation) > 0.9
    assert len(result.points) == 16
    flat = result.labels[simulation.truth["cluster"] == 0]
    assert flat.value_counts(normalize=True).iloc[0] > 0.95


@pytest.mark.parametrize("correlation", [0, 0.8])
def test_a_short_list_of_long_profiles_keeps_its_clusters(correlation):
    simulation = gt.simulate_clusters(
        genes=100, clusters=4, times=20, correlation=correlation, rng=7
    )
    assert accuracy(gt.cluster(simulation.data, sweeps=600, rng=1), simulation) > 0.9


def test_genes_of_one_shape_and_many_amplitudes_are_one_cluster():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [300, 150, 150])
    shapes = np.vstack([np.zeros(10), rng.normal(size=(2, 10))])
    values = shapes[truth] * rng.normal(1, 0.25, (600, 1)) + rng.normal(0, 0.1, (600, 10))
    assert adjusted_rand_score(truth, gt.cluster(pd.DataFrame(values), rng=1).labels) > 0.97


@pytest.mark.parametrize("correlation", [0, 0.8])
def test_noise_is_one_cluster(correlation):
    simulation = gt.simulate_clusters(genes=800, clusters=1, correlation=correlation, rng=3)
    assert len(gt.cluster(simulation.data, rng=1).sizes) == 1


@pytest.mark.parametrize(
    "case",
    [{"correlation": 0.8}, {"replicates": 3}, {"replicates": 3, "counts": True, "spread": 0.35}],
    ids=str,
)
def test_intervals_hold_the_values_that_were_masked(case):
    data = gt.simulate_clusters(**SMALL, **case, rng=4).data
    table = data.values.mask(np.random.default_rng(0).random(data.values.shape) < 0.1)
    result = gt.cluster(gt.read_expression(table, samples=data.samples), sweeps=400, rng=1)
    gaps = result.imputed_intervals
    truth = data.values.stack()[list(zip(gaps["gene"], gaps["sample"], strict=True))].to_numpy()
    assert 0.92 < ((gaps["lower"] <= truth) & (truth <= gaps["upper"])).mean() < 0.985
    pd.testing.assert_frame_equal(result.imputed.where(table.notna()), table, check_names=False)


def test_bands_hold_the_true_profiles():
    rng = np.random.default_rng(5)
    means = 2 * rng.normal(size=(12, 10))
    truth = rng.integers(12, size=600)
    result = gt.cluster(pd.DataFrame(means[truth] + rng.normal(0, 0.5, (600, 10))), rng=1)
    expected = means[pd.crosstab(result.labels.to_numpy(int), truth).idxmax(axis=1)].ravel()
    inside = (result.profiles["lower"] < expected) & (expected < result.profiles["upper"])
    assert 0.88 < inside.mean() < 1


def test_hopeless_chains_are_given_up_unless_a_cap_is_named(monkeypatch):
    for name, value in [("_HOPELESS_RHAT", 0), ("_LEAST_PATIENCE", 600), ("_PATIENT_WORK", 0)]:
        monkeypatch.setattr(f"genetide.clustering.sampling.{name}", value)
    monkeypatch.setattr("genetide.clustering.diagnostics.LEAST_AGREEMENT", 2)
    data = gt.simulate_clusters(genes=200, clusters=3, rng=1).data
    given_up, capped = (gt.cluster(data, max_sweeps=cap, rng=1) for cap in (None, 1000))
    assert "after 600 sweeps, and were too far apart" in given_up.diagnostics["verdict"]
    assert "at the limit of 1,000 sweeps" in capped.diagnostics["verdict"]


def test_a_run_that_is_cut_short_says_so(caplog):
    data = gt.simulate_clusters(genes=2000, rng=1).data
    result = gt.cluster(data, max_sweeps=50, rng=1)
    assert not result.converged
    assert "had not converged at the limit of 52 sweeps" in caplog.text


def test_chains_stuck_apart_do_not_pass_however_steady_they_are():
    rng = np.random.default_rng(0)
    traces = {"log_likelihood": rng.normal(size=(4, 200)), "clusters": np.full((4, 200), 3)}
    apart = rng.integers(3, size=(4, 1, 90)).repeat(8, axis=1)
    assert diagnose(traces, apart[[0, 0, 0, 0]])["converged"]
    assert "agreement" in diagnose(traces, apart)["failures"][0]
    traces["clusters"][0] = 4
    assert "number of clusters" in diagnose(traces, apart[[0, 0, 0, 0]])["failures"][0]


def test_the_rand_index_is_scikit_learns():
    first, second = np.random.default_rng(0).integers(3, size=(2, 40))
    assert adjusted_rand(first, first | second) == pytest.approx(
        adjusted_rand_score(first, first | second)
    )


def test_galactose_falls_into_its_functional_classes(real_data):
    folder = real_data / "galactose"
    data = gt.read_expression(folder / "expression.tsv", samples=folder / "samples.tsv")
    classes = pd.read_csv(folder / "labels.tsv", sep="\t", index_col=0)["class"]
    result = gt.cluster(data, max_sweeps=1000, rng=1)
    assert adjusted_rand_score(classes, result.labels[classes.index]) > 0.85
