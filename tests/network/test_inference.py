"""What `infer_network` finds, and does not find, where the truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genetide as gt

ENDS = ["regulator", "target"]


def infer(data, **options):
    return gt.infer_network(data, **{"rng": 1, "max_sweeps": 192} | options)


def edge(network, regulator, target):
    return network.edges.set_index(ENDS).loc[regulator, target]


def with_values(data, values):
    return replace(data, values=pd.DataFrame(values, data.values.index, data.values.columns))


def test_edges_are_found_with_their_signs_and_sizes(simulation, network):
    assert network.converged
    assert len(network.edges) == 30 * 29
    assert network.edges["probability"].is_monotonic_decreasing
    assert gt.score(network, simulation.truth).average_precision > 0.8
    chosen = network.select(fdr=0.1).merge(simulation.truth, "left", ENDS, suffixes=("", "_true"))
    assert chosen["effect_true"].isna().mean() < 0.2
    chosen = chosen.dropna()
    assert len(chosen) > 20
    assert (chosen["effect"] * chosen["effect_true"] > 0).all()
    assert chosen["effect_true"].between(chosen["lower"], chosen["upper"]).mean() > 0.8


def test_two_seeds_agree_as_their_errors_promise(simulation, network):
    both = network.edges.merge(gt.infer_network(simulation.data, rng=2).edges, on=ENDS)
    assert 0 < (both["probability_x"] - both["probability_y"]).abs().max() < 0.12


@pytest.mark.parametrize("hubs", [True, False])
def test_threads_do_not_change_a_bit(hubs, monkeypatch):
    monkeypatch.setattr("genetide.network.problem._MOST_HUB_PAIRS", 1e9 * hubs)
    simulation = gt.simulate_network(genes=140, regulators=10, times=6, rng=2)
    options = {"regulators": simulation.regulators, "max_sweeps": 96, "chains": 1}
    one, three = (infer(simulation.data, threads=threads, **options) for threads in (1, 3))
    pd.testing.assert_frame_equal(one.edges, three.edges, check_exact=True)
    pd.testing.assert_frame_equal(one.draws, three.draws, check_exact=True)


def test_the_estimate_for_large_problems_agrees_with_that_for_small(
    simulation, network, monkeypatch
):
    monkeypatch.setattr("genetide.network.problem._MOST_HUB_PAIRS", 0)
    both = network.edges.merge(gt.infer_network(simulation.data, rng=1).edges, on=ENDS)
    assert 0 < (both["probability_x"] - both["probability_y"]).abs().max() < 0.12


def test_the_order_of_samples_does_not_matter(simulation):
    data, order = simulation.data, np.random.default_rng(0).permutation(60)
    shuffled = replace(data, values=data.values.iloc[:, order], samples=data.samples.iloc[order])
    first, second = (infer(each, max_sweeps=96).edges for each in (data, shuffled))
    pd.testing.assert_frame_equal(first, second, atol=1e-3)


@pytest.mark.parametrize("times", [7, 20])
@pytest.mark.parametrize("confounding", [None, "drift", "smooth", "factors"])
def test_no_edges_where_there_are_none(confounding, times):
    options = {"parents": 0, "times": times, "confounding": confounding}
    networks = [infer(gt.simulate_network(rng=seed, **options).data) for seed in range(3)]
    probabilities = np.array([network.edges["probability"] for network in networks])
    # These runs are short and few. A model without trends and factors makes dozens of calls.
    assert (probabilities > 0.5).sum(axis=1).mean() <= 3
    assert (probabilities > 0.95).sum() <= 1
    network = networks[0]
    assert "leads" in network.advice[0]
    explained = network.targets[["trend", "hidden_factor"]].max(axis=1).mean()
    assert explained > 0.6 if confounding else explained < 0.4


@pytest.mark.parametrize("effect", [0.8, 1.5])
def test_a_noisy_regulator_of_a_large_module_is_not_mistaken_for_a_hidden_factor(effect):
    genes = [f"G{number}" for number in range(1, 81)]
    wiring = pd.DataFrame({"regulator": ["G1"] * 35 + ["G2"] * 25, "target": genes[20:]})
    simulation = gt.simulate_network(
        genes=genes,
        wiring=wiring.assign(effect=effect),
        times=12,
        conditions=3,
        paired=False,
        counts=False,
        persistence=0.4,
        dispersions=0.08,
        rng=1,
    )
    network = infer(simulation.data, regulators=genes[:20])
    assert len(network.select().merge(wiring)) > 48


def test_no_edge_rests_on_one_wild_value():
    data = gt.simulate_network(genes=20, parents=0, counts=False, rng=2).data
    values = data.values.to_numpy().copy()
    values[0, 7] -= 8
    values[1, 8] -= 5
    assert edge(infer(with_values(data, values)), "G1", "G2")["probability"] < 0.5


def test_look_alike_regulators_share_an_edge_and_are_named():
    wiring = pd.DataFrame({"regulator": ["G1"], "target": ["G2"], "effect": [1.0]})
    genes = [f"G{number}" for number in range(1, 16)]
    data = gt.simulate_network(genes=genes, wiring=wiring, counts=False, rng=3).data
    values = data.values.to_numpy().copy()
    values[2:4] = values[0] + np.random.default_rng(0).normal(0, 0.002, (2, 60))
    network = infer(with_values(data, values), targets=["G2"], max_sweeps=None)
    target, regulators, probability = network.alternatives.iloc[0]
    assert (target, set(regulators)) == ("G2", {"G1", "G3", "G4"})
    assert probability > 0.85
    assert all(0.25 < edge(network, gene, "G2")["probability"] < 0.8 for gene in regulators)


def test_half_lives_are_in_the_unit_of_uneven_times():
    times = np.cumsum([0, *[5, 10, 30] * 10])
    options = {"genes": 20, "parents": 0, "conditions": 4, "replicates": 1, "dispersions": 0.002}
    data = gt.simulate_network(times=times, counts=False, rng=4, **options).data
    rng, values = np.random.default_rng(0), np.zeros((20, 4, len(times)))
    half_lives = np.repeat([8.0, 30.0], 10)[:, None]
    for step, gap in enumerate(np.diff(times, prepend=-np.inf)):
        keep = 0.5 ** (gap / half_lives)
        values[..., step] = keep * values[..., step - 1]
        values[..., step] += np.sqrt(1 - keep**2) * rng.normal(size=(20, 4))
    found = infer(with_values(data, values.reshape(20, -1))).targets["half_life"]
    np.testing.assert_allclose([found[:10].median(), found[10:].median()], [8, 30], rtol=0.4)


def test_missing_values_lost_samples_and_short_series(simulation):
    data, rng = simulation.data, np.random.default_rng(0)
    short = (data.samples["series"] == "c1_r3") & (data.samples["time"] > 12)
    kept = ~short & (rng.random(60) > 0.06)
    values = data.values.mask(rng.random((30, 60)) < 0.04).loc[:, kept]
    network = infer(replace(data, values=values, samples=data.samples[kept]))
    assert gt.score(network, simulation.truth).average_precision > 0.6
    assert np.isfinite(network.edges[["probability", "effect", "lower"]]).all(axis=None)


def test_a_treatment_explains_its_targets_in_place_of_an_edge():
    data = gt.simulate_network(genes=12, parents=0, conditions=4, paired=False, rng=6).data
    treated = data.samples["time"].between(5, 9) & data.samples["condition"].isin(["c1", "c2"])
    moved = treated.groupby([data.samples["condition"], data.samples["replicate"]]).shift()
    values = data.values.to_numpy().copy()
    values[:2] *= np.where(moved.astype(float) == 1, [[8], [1 / 8]], 1)
    data = replace(with_values(data, values), samples=data.samples.assign(drug=treated * 1.0))
    network = infer(data, inputs="drug")
    effects = network.input_effects.set_index("target")
    assert set(effects.index[effects["probability"] > 0.9]) == {"G1", "G2"}
    np.testing.assert_allclose(effects["effect"][["G1", "G2"]], np.log([8, 1 / 8]), atol=0.6)
    assert network.select().empty


def test_a_declared_knockout_reveals_its_targets():
    quiet = {"means": 2000, "dispersions": [0.002] + [0.05] * 19}
    data = gt.simulate_network(genes=20, parents=0, conditions=3, times=8, rng=7, **quiet).data
    mutant = (data.samples["condition"] == "c2").to_numpy()
    values = data.values.to_numpy().copy()
    values[1] *= np.where(mutant & (data.samples["time"] > 0), 1 / 4, 1)
    data = with_values(data, values)  # reads of the broken transcript still map to G1
    assert edge(infer(data), "G1", "G2")["probability"] < 0.2
    found = edge(infer(data, knockouts={"c2": "G1"}), "G1", "G2")
    assert found["probability"] > 0.5
    assert found["effect"] > 0


def test_a_good_prior_helps_and_a_shuffled_one_does_no_harm():
    simulation = gt.simulate_network(times=8, hubs=False, rng=8)
    truth = simulation.truth[ENDS]
    shuffled = truth.assign(target=np.random.default_rng(0).permutation(truth["target"]))
    plain, good, useless = (
        infer(simulation.data, edge_prior=prior)
        for prior in (None, pd.concat([truth[::2], shuffled[::2]]), shuffled)
    )
    precision = [gt.score(each, truth).average_precision for each in (plain, good, useless)]
    assert precision[1] > precision[0] + 0.1
    assert precision[2] > precision[0] - 0.06
    assert min(good.diagnostics["prior_boost"]) > 5 * max(useless.diagnostics["prior_boost"])


def test_shortlists_find_what_weighing_every_regulator_finds(monkeypatch):
    simulation = gt.simulate_network(genes=150, rng=4)
    whole = infer(simulation.data, max_sweeps=192)
    monkeypatch.setattr("genetide.network.problem._MOST_HUB_PAIRS", 0)
    one, three = (infer(simulation.data, max_sweeps=192, threads=threads) for threads in (1, 3))
    pd.testing.assert_frame_equal(one.edges, three.edges, check_exact=True)
    both = whole.edges.merge(one.edges, on=ENDS).query("probability_x + probability_y > 0.2")
    assert len(both) > 100
    assert 0 < (both["probability_x"] - both["probability_y"]).abs().mean() < 0.04


def test_a_large_network_has_effects_of_the_right_size_after_the_least_warm_up():
    simulation = gt.simulate_network(genes=3000, regulators=200, rng=1)
    network = infer(simulation.data, regulators=simulation.regulators, chains=1, max_sweeps=96)
    assert network.traces["typical_effect"].mean() == pytest.approx(0.3, abs=0.05)
    assert network.traces["edges"].mean() == pytest.approx(len(simulation.truth), rel=0.25)


def test_the_gaussian_family_takes_counts_alike_from_a_table_and_an_expression(simulation):
    data = simulation.data
    options = {"family": "gaussian", "max_sweeps": 96}
    names = [f"t{time:g}_rep{i // 20}" for i, time in enumerate(data.samples["time"])]
    named = data.values.set_axis(names, axis=1)
    direct, read = (infer(given, **options) for given in (named, gt.read_expression(named)))
    pd.testing.assert_frame_equal(direct.edges, read.edges)


def test_a_word_among_doses_is_refused(simulation):
    doses = ["0", "5", "10"] * 19 + ["0", "5", "high"]
    data = replace(simulation.data, samples=simulation.data.samples.assign(dose=doses))
    with pytest.raises(gt.InputError, match="'high' among its doses"):
        infer(data, inputs="dose")
