"""The robust sampler by Geweke's (2004) test.

A state from the prior is an exact posterior draw for data simulated from it, and so is the state
that any number of sweeps makes of it. Independent repeats of that have an honest standard error.
"""

import numpy as np
import pytest
from scipy.linalg import helmert

from genetide._native import core
from reference.robust_mixture import draw_profiles, draw_state, log_likelihood_of_one_cluster

GENES, REPEATS, CYCLES = 6, 4000, 8
PRIOR = {
    "robust": True,
    "expected_clusters": 1.6,
    "concentration": 1.5,
    "mean_strength": 1.5,
    "strength_dof": 8.0,
    "variance_dof": 6.0,
    "variance_scale": 1.0,
    "floor": 0.05,
    "within_guess": np.array([[1, 0.4, 0], [0.4, 1.5, -0.3], [0, -0.3, 0.8]]),
    "within_dof": 7.0,
}
STILL = {"labels": True, "births": 0, "splits": 0, "revisits": 0, "absorb": False, "cycle": 2}
MOVES = {
    "all": {"births": 1, "splits": 2, "revisits": 8, "absorb": True},
    "splits": {"labels": False, "births": 1, "splits": 8},
    "revisits": {"revisits": 24},
    "absorb": {"absorb": True},
}


def features(state):
    labels, precision = state["labels"], state["within_precision"]
    mean, variance = state["means"][:, labels[0]], state["variances"][labels[0]]
    scalars = ("mean_strength", "variance_scale", "tail_dof", "noise_weight", "amplitude")
    return [
        len(state["variances"]),
        len(set(labels)),
        labels[0] == labels[1],
        labels[2] == labels[5],
        mean[0],
        np.log(mean @ mean),
        np.log(variance / state["variance_scale"]),
        np.linalg.slogdet(precision)[1],
        precision[0, 1],
        precision[2, 2],
        *(np.log(state[name]) for name in scalars),
    ]


def errors(moves, noisy, *, repeats=REPEATS, seed=1, **changed_prior):
    """In standard errors. Profiles are contrasts of four points, and half the genes have gaps."""
    rng = np.random.default_rng(seed)
    basis = helmert(4)
    noise = np.linspace(0.1, 1, GENES) * noisy
    gaps = np.zeros((GENES, 4), bool)
    gaps[[0, 1, 1, 4], [0, 1, 3, 2]] = True
    problem = {"basis": basis, "prior": PRIOR | changed_prior}
    problem["moves"] = STILL | MOVES[moves]
    genes, variance = rng.uniform(1, 4, 64), rng.lognormal(-0.3, 1, 64)
    problem["sightings"] = np.vstack([rng.normal(size=(3, 64)), genes, variance, variance + 0.3])
    if noisy:
        problem["noise"] = noise
    found = []
    for _ in range(repeats):
        start = draw_state(PRIOR, GENES, rng)
        values = draw_profiles(start, PRIOR, noise, rng) @ basis + rng.normal(size=(GENES, 1))
        problem |= {"values": np.where(gaps, np.nan, values).T, "seed": rng.integers(2**53)}
        start["filled"] = values[gaps]
        end = core.cluster.run(problem, [start], CYCLES, CYCLES, 1, None)[0][0]
        found.append([features(start), features(end)])
    before, after = np.moveaxis(found, 1, 0)
    # Without measurement noise, its weight is never drawn.
    moved = (after - before).std(axis=0) > 0.3 * before.std(axis=0)
    assert (~moved).sum() == (not noisy), "too little mixing to tell"
    change = (after - before)[:, moved]
    return change.mean(axis=0) / change.std(axis=0) * np.sqrt(repeats)


@pytest.mark.parametrize(
    ("moves", "noisy"),
    [("all", True), ("all", False), ("splits", True), ("revisits", True), ("absorb", False)],
)
def test_each_move_keeps_the_joint_distribution(moves, noisy):
    assert np.abs(errors(moves, noisy)).max() < 4.2


def test_a_slightly_wrong_target_is_noticed():
    assert np.abs(errors("all", True, expected_clusters=2.0)).max() > 6


@pytest.mark.parametrize("noisy", [False, True])
def test_the_log_likelihood_sums_out_gaps(noisy):
    rng = np.random.default_rng(4)
    prior = PRIOR | {"expected_clusters": 0.01}
    state = draw_state(prior, 100, rng) | {"amplitude": 0.7, "tail_dof": 5.0}
    noise = rng.uniform(0, 1, 100) * noisy
    values = draw_profiles(state, prior, noise, rng)
    gaps = rng.random(values.shape) < [0, 0.4, 0.4]
    gaps[:40] = False
    values[gaps] = np.nan
    problem = {"values": values.T, "basis": np.eye(3), "prior": prior, "moves": STILL}
    if noisy:
        problem["noise"] = noise
    state["filled"] = rng.normal(size=gaps.sum())
    draws = core.cluster.run(problem, [state], 1, 1, 1, None)[0][1]
    exact = log_likelihood_of_one_cluster(state, prior, noise, values)
    assert draws["log_likelihood"][0] == pytest.approx(exact, abs=2e-3)
