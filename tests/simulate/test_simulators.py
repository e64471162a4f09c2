import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

from genetide import InputError, simulate_clusters, simulate_network
from genetide.simulate.clusters import _distances

ONE_EDGE = pd.DataFrame({"regulator": ["a"], "target": ["b"], "effect": [-0.6]})


@pytest.mark.parametrize("simulate", [simulate_network, simulate_clusters])
@given(
    genes=st.integers(2, 12),
    times=st.sampled_from([2, 5, [0, 15, 30, 120]]),
    replicates=st.integers(1, 3),
    conditions=st.integers(1, 2),
    counts=st.booleans(),
    rng=st.integers(0, 1000),
)
def test_any_design_gives_a_complete_and_repeatable_table(simulate, **options):
    data = simulate(**options).data
    times = options["times"] if isinstance(options["times"], list) else range(options["times"])
    cells = data.samples.groupby(["condition", "time"]).size()
    assert list(cells) == [options["replicates"]] * options["conditions"] * len(times)
    assert sorted(set(data.samples["time"])) == list(times)
    assert data.values.columns.equals(data.samples.index)
    assert data.values.index.equals(data.genes.index)
    assert np.isfinite(data.values.to_numpy()).all()
    assert (data.values % 1 == 0).all(axis=None) == data.is_counts == options["counts"]
    assert data.values.equals(simulate(**options).data.values)


@pytest.mark.parametrize("paired", [True, False])
def test_regression_recovers_effect_and_persistence(paired):
    data = simulate_network(
        wiring=ONE_EDGE,
        times=3000,
        replicates=1,
        paired=paired,
        persistence=0.5,
        counts=False,
        dispersions=0.1 if paired else 1e-6,
        rng=1,
    ).data
    levels = data.values.T.to_numpy() - data.values.mean(axis=1).to_numpy()
    slopes = np.linalg.lstsq(levels[:-1], levels[1:])[0]
    np.testing.assert_allclose(slopes, [[0.5, -0.6], [0, 0.5]], atol=0.05)
    assert ("series" in data.samples) == paired


def test_counts_have_the_given_mean_and_dispersion():
    values = simulate_network(
        genes=2000, parents=0, means=100, depth=5, dispersions=0.2, missing=0.1, rng=1
    ).data.values
    assert values.mean().median() == pytest.approx(500, rel=0.15)
    assert (values.var() / values.mean() ** 2).mean() == pytest.approx(0.202, rel=0.03)
    assert values.isna().mean(axis=None) == pytest.approx(0.1, abs=0.01)


def test_random_wiring_has_hubs_among_the_candidates_and_no_loops():
    simulation = simulate_network(genes=1000, regulators=100, rng=1)
    edges, even = simulation.truth, simulate_network(genes=1000, regulators=100, hubs=False, rng=1)
    assert len(edges) == 1600
    assert set(edges["regulator"]) <= set(simulation.regulators)
    assert not edges.duplicated(["regulator", "target"]).any()
    assert (edges["regulator"] != edges["target"]).all()
    assert edges.value_counts("regulator").max() > 5 * even.truth.value_counts("regulator").max()


@pytest.mark.parametrize("confounding", ["drift", "smooth", "factors"])
def test_confounding_moves_replicates_alike_without_edges(confounding):
    simulation = simulate_network(parents=0, confounding=confounding, counts=False, rng=1)
    series = simulation.data.values.to_numpy().reshape(50, 3, 20)
    assert simulation.truth.empty
    assert np.mean([np.corrcoef(gene)[0, 1] for gene in series]) > 0.5


def test_oracle_distances_match_the_density_of_the_seen_values():
    rng = np.random.default_rng(1)
    times = np.array([0, 1, 1.5, 4])
    correlation = np.kron(np.eye(2), 0.8 ** np.abs(times[:, None] - times))
    levels, profiles = rng.normal(size=(20, 8)), rng.normal(size=(3, 8))
    seen = rng.random((20, 8)) > 0.3
    distances = _distances(levels, seen, profiles, correlation)
    for level, keep, distance in zip(levels, seen, distances, strict=True):
        normal = multivariate_normal(level[keep], correlation[np.ix_(keep, keep)])
        expected = 2 * (normal.logpdf(level[keep]) - normal.logpdf(profiles[:, keep]))
        np.testing.assert_allclose(distance, expected)


def test_harder_data_lowers_the_oracle():
    def oracle(**options):
        truth = simulate_clusters(rng=1, **options).truth
        return adjusted_rand_score(truth["cluster"], truth["oracle"])

    assert oracle(spread=0.2) > 0.99 > oracle() > oracle(missing=0.3) > 0.4
    assert oracle(correlation=0.8) > oracle() > oracle(heavy_tails=True)


def test_flat_genes_are_cluster_zero():
    simulation = simulate_clusters(flat=0.3, rng=1)
    flat = simulation.truth["cluster"] == 0
    assert flat.mean() == pytest.approx(0.3, abs=0.03)
    assert simulation.data.values[flat].abs().max(axis=None) < 0.3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"times": 1}, "times"),
        ({"times": [0, 5, 5]}, "times"),
        ({"genes": 1}, "2 or more genes"),
        ({"regulators": 51}, "regulators"),
        ({"replicates": 1.5}, "replicates must be a whole number"),
        ({"missing": 10}, "missing"),
        ({"means": [1, 2]}, "means"),
        ({"confounding": "batch"}, "confounding"),
        ({"wiring": ONE_EDGE[["target"]]}, "columns"),
        ({"wiring": ONE_EDGE.assign(effect="up")}, "effect"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        simulate_network(**options)
