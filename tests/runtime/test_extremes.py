"""Extreme but legal input gives a finite result or a clear error."""

import os
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import genetide as gt

pytestmark = pytest.mark.sanitize
EXAMPLES = 15 if "ASAN_OPTIONS" in os.environ else 60  # the sanitizers are slow


@st.composite
def experiments(draw, counts):
    """A matrix, its sheet, and the scale that it is said to have."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    genes = draw(st.sampled_from([12, 70, 3, 2, 1]))
    times = np.cumsum(
        draw(st.sampled_from([[1] * 6, [1] * 2, [1] * 3, [1] * 20, [0, 1e-6, 1, 1e6]]))
    )
    sheet = pd.MultiIndex.from_product(
        [range(draw(st.integers(1, 2))), range(draw(st.integers(1, 3))), times],
        names=["condition", draw(st.sampled_from(["replicate", "series"])), "time"],
    ).to_frame(index=False)
    sheet["time"] *= draw(st.sampled_from([1, 1e-12, 1e12]))
    sheet["sample"] = [f"s{number}" for number in sheet.index]

    values = random.normal(size=(genes, len(sheet)))
    if draw(st.booleans()):
        values = values.cumsum(axis=1)
    if counts:
        level, spread = draw(st.sampled_from([100, 1e9, 0.3])), draw(st.sampled_from([1, 0.01, 10]))
        values = (
            random.poisson(np.minimum(level * np.exp(spread * values.clip(-9, 9)), 1e9)).clip(
                0, 1e9
            )
            * 1.0
        )
    else:
        scale = draw(st.sampled_from([1, 1e-12, 1e12, 10 ** random.uniform(-12, 12, (genes, 1))]))
        values = values * scale + draw(st.sampled_from([0, 1e6]))

    for oddity in draw(
        st.sets(st.sampled_from(["twins", "clones", "flat", "spike", "dead"]), max_size=2).map(
            sorted
        )
    ):
        match oddity:
            case "twins":
                values[1::2] = values[:-1:2]
            case "clones":
                values[:] = values[0]
            case "flat":
                values[0], values[-1] = 0, 7
            case "spike":
                values[random.integers(genes), random.integers(len(sheet))] = 1e9
            case "dead":
                values[:, random.integers(len(sheet))] = 0
    values[random.random(values.shape) < draw(st.sampled_from([0, 0, 0.3, 0.9, 0.99]))] = np.nan
    matrix = pd.DataFrame(values, [f"g{number}" for number in range(genes)], sheet["sample"])
    return matrix, sheet, "counts" if counts else "log"


either = experiments(counts=True) | experiments(counts=False)


def attempt(analysis, experiment, **options):
    matrix, sheet, scale = experiment
    try:
        data = gt.read_expression(matrix, sheet, scale=scale)
        return analysis(data, **options, chains=2, rng=1, threads=2)
    except gt.InputError as error:
        assert len(str(error).split()) > 3 and "\n" not in str(error)
        return None


def assert_finite(*tables):
    for table in tables:
        numbers = pd.DataFrame(table).select_dtypes("number")
        assert np.isfinite(numbers.to_numpy(float)).all(), numbers.describe()


@settings(max_examples=EXAMPLES)
@given(either, st.sampled_from(["robust", "spherical"]), st.booleans())
def test_clusters(experiment, model, shape):
    if result := attempt(gt.cluster, experiment, model=model, shape=shape, sweeps=60):
        used = result.membership.index
        assert_finite(result.labels[used], result.membership, result.traces)
        assert_finite(result.profiles[["mean", "lower", "upper"]], result.imputed_intervals)
        assert result.probability[used].between(0, 1).all()
        assert len(used) + len(result.set_aside) == len(result.labels)
        if result.imputed is not None:
            assert_finite(result.imputed.loc[used])


@pytest.mark.parametrize("scale", [1e-12, 1e6, 1e12])
def test_the_spherical_model_on_any_scale(scale):
    """It alone takes values as they come."""
    sheet = pd.DataFrame({"sample": list("abcdef"), "time": range(6)})
    values = scale * np.random.default_rng(0).normal(size=(12, 6))
    matrix = pd.DataFrame(values, [f"g{number}" for number in range(12)], sheet["sample"])
    result = attempt(gt.cluster, (matrix, sheet, "log"), model="spherical", sweeps=60)
    assert result or scale > 1e6
    if result:
        assert_finite(result.traces, result.profiles["mean"])


def check_network(result):
    assert_finite(result.edges, result.targets, result.draws, result.traces, result.levels)
    assert result.edges["probability"].between(0, 1).all()


@settings(max_examples=EXAMPLES)
@given(either)
def test_spike_and_slab_networks(experiment):
    if result := attempt(gt.infer_network, experiment, max_sweeps=96):
        check_network(result)


@settings(max_examples=EXAMPLES)
@given(either)
def test_networks_with_shortlists(experiment):
    with patch("genetide.network.problem.choose_moves", return_value=(False, 2)):
        if result := attempt(gt.infer_network, experiment, max_sweeps=96):
            check_network(result)


@pytest.mark.parametrize("candidates", [62, 63, 64, 65, 513])
def test_shortlists_of_candidates_that_end_at_the_edge_of_a_block(candidates):
    data = gt.simulate_network(genes=candidates - 8, times=6, rng=1).data
    options = {"regulators": data.values.index, "targets": ["G1", "G2", "G3"], "chains": 1}
    with patch("genetide.network.problem.choose_moves", return_value=(False, 60)):
        check_network(gt.infer_network(data, **options, factors=8, max_sweeps=96, rng=1))


@settings(max_examples=EXAMPLES)
@given(experiments(counts=True))
def test_horseshoe_networks(experiment):
    if result := attempt(gt.infer_network, experiment, prior="horseshoe"):
        check_network(result)
