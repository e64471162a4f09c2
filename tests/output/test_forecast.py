from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genetide as gt

WIRING = pd.DataFrame(
    {"regulator": ["A", "B", "A"], "target": ["B", "C", "D"], "effect": [0.6, 0.6, -0.6]}
)


def series(data, chosen):
    return replace(data, values=data.values.loc[:, chosen], samples=data.samples[chosen])


@pytest.fixture(scope="module")
def split():
    """A network fitted to four series of A -> B -> C and A -| D, and eight more series."""
    data = gt.simulate_network(
        genes=list("ABCDEF"), wiring=WIRING, persistence=0.5, replicates=12, counts=False, rng=1
    ).data
    first = data.samples["series"].isin([f"c1_r{number}" for number in range(1, 5)])
    return gt.infer_network(series(data, first), rng=1, threads=1), series(data, ~first)


def judge(network, held_out):
    """Root mean squared errors after each course's first point, and the 90% band's coverage."""
    table = network.predict(held_out, band=0.9)
    courses = table.groupby(["gene", "condition", "series"])["observed"]
    table["no change"] = courses.transform("first")
    table["usual level"] = table["gene"].map(network.levels.mean(axis=1))
    table = table[courses.cumcount() > 0]
    errors = table[["mean", "no change", "usual level"]].sub(table["observed"], axis=0)
    inside = table["observed"].between(table["lower"], table["upper"])
    return np.sqrt((errors**2).mean()).to_dict() | {"coverage": inside.mean()}


def test_held_out_series_beat_no_change_and_lie_in_their_bands(split):
    found = judge(*split)
    assert found["mean"] < 0.92 * found["no change"]
    assert 0.82 < found["coverage"] < 0.96


@pytest.mark.parametrize("name", ["size10_1", "size10_2", "size10_3"])
def test_held_out_dream4_series_beat_both_baselines(real_data, name):
    folder = real_data / "dream4" / name
    data = gt.read_expression(folder / "expression.tsv", folder / "samples.tsv")
    fitted = data.samples["condition"].isin(["p1", "p2", "p3"])
    network = gt.infer_network(series(data, fitted), inputs="treatment", rng=1, threads=1)
    found = judge(network, series(data, ~fitted & data.samples["treatment"].isna()))
    print(name, found)
    assert found["mean"] < 0.9 * found["usual level"] < 0.9 * found["no change"]
    assert 0.8 < found["coverage"] < 0.97


def test_a_knockout_moves_only_what_lies_downstream(split):
    network, _ = split
    late = [
        network.predict(knockouts=genes).query("time > 10").groupby("gene")["mean"].mean()
        for genes in ((), "B")
    ]
    change = late[1] - late[0]
    assert change["B"] == pytest.approx(-np.log(10), abs=0.15)
    assert change["C"] == pytest.approx(-np.log(10) * 0.6 / (1 - 0.5), rel=0.25)
    assert change[list("ADEF")].abs().max() < 0.3


def test_a_declared_knockout_holds_in_new_series_too():
    data = gt.simulate_network(genes=6, conditions=2, times=6, counts=False, rng=1).data
    network = gt.infer_network(data, knockouts={"c2": "G1"}, max_sweeps=96, rng=1, threads=1)
    np.testing.assert_allclose(network.predict(data)["mean"], network.predict()["mean"], atol=1e-4)


def test_a_network_of_clusters_takes_no_new_series(drivers, profiles):
    assert drivers.predict()["gene"].str.startswith("cluster ").all()
    with pytest.raises(gt.InputError, match="network of clusters"):
        drivers.predict(profiles)


def test_fitted_values_use_the_edges(split):
    network, _ = split
    without = replace(network, draws=network.draws.assign(effect=0.0))
    full, bare = (((n.fitted() - n.levels) ** 2).mean(axis=1) for n in (network, without))
    assert (full[list("BCD")] < 0.9 * bare[list("BCD")]).all()
    assert network.fitted().isna().any().tolist() == (network.points["time"] == 0).tolist()


def test_steps_of_any_length_follow_one_decay(split):
    network, held_out = split
    alone = replace(network, draws=network.draws.assign(effect=0.0))
    one = series(held_out, (held_out.samples["series"] == "c1_r5") & (held_out.samples["time"] < 4))
    far = replace(one, values=one.values + 4)
    ends = series(far, far.samples["time"].isin([0, 3]))
    stepwise, direct = (alone.predict(d).query("time == 3")["mean"] for d in (far, ends))
    np.testing.assert_allclose(stepwise, direct, atol=0.15)


def test_new_counts_may_be_sequenced_deeper(network, horseshoe, simulation):
    deeper = replace(simulation.data, values=simulation.data.values * 4)
    for result in (network, horseshoe):
        np.testing.assert_allclose(
            result.predict(deeper)["mean"], result.predict()["mean"], atol=0.1
        )


def test_new_doses_are_on_the_scale_of_the_fitted_ones():
    data = gt.simulate_network(genes=4, parents=0, counts=False, dispersions=0.01, rng=1).data
    dose = np.random.default_rng(1).choice([0, 10.0], len(data.samples))
    data.values.loc["G1"] += np.roll(dose, 1) / 10
    dosed = replace(data, samples=data.samples.assign(dose=dose))
    network = gt.infer_network(dosed, inputs="dose", rng=1, threads=1)
    levels = [
        network.predict(replace(data, samples=data.samples.assign(dose=amount)))
        .query("gene == 'G1' and time > 2")["mean"]
        .mean()
        for amount in (np.nan, 5.0, 10.0)
    ]
    np.testing.assert_allclose(np.diff(levels), 0.5, atol=0.1)


def test_one_seed_gives_one_forecast_and_bad_requests_are_named(split):
    network, held_out = split
    pd.testing.assert_frame_equal(network.predict(rng=3), network.predict(rng=3))
    for options, words in [
        ({"knockouts": "Z"}, "'Z'"),
        ({"band": 1.5}, "band"),
        ({"data": replace(held_out, values=held_out.values.drop("C"))}, "lacks the genes 'C'"),
    ]:
        with pytest.raises(gt.InputError, match=words):
            network.predict(**options)
