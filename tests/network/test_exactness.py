"""The sampler against the model's definition: an enumeration and a joint-distribution test."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from genetide._native import core
from genetide.network.estimates import SummaryTask
from genetide.network.sampling import Stretch
from reference import network_model as model
from reference.network_enumeration import enumerate_posterior

PAST_OPENING = 100


def advance(problem, start, *, seed, sweeps, guide=None):
    stretch = Stretch(seed, 0, PAST_OPENING + seed % 12, sweeps, sweeps, sweeps, start, guide)
    return core.network.advance_chains(problem, [stretch], 1, None)[0][0]


@pytest.mark.parametrize(
    ("regulators", "live", "slab_mean", "odds", "shortlist"),
    [
        (4, [0, 1, 2, 3, 4, 5], 0.4, 0.4, 0),
        (150, [0, 1, 70, 100, 150, 151], 0.4, 0.4, 0),
        (9, [0, 1, 3, 4, 5, 6, 7, 8, 9, 10], 0, 8, 0),
        (600, [0, 1, 70, 300, 600, 601], 0.4, 0.4, 1),
    ],
    ids=["one block", "three blocks", "full slots", "shortlists"],
)
def test_edges_match_an_enumeration_of_parent_sets(regulators, live, slab_mean, odds, shortlist):
    rng = np.random.default_rng(regulators)
    problem = model.small_problem(rng, targets=1, regulators=regulators, factors=1, inputs=1)
    problem = replace(problem, moves_hubs=False, shortlist=shortlist)
    problem.responses[0] += 0.6 * problem.drives[:, -2]
    state = advance(problem, None, seed=0, sweeps=1)
    state["targets"]["slots"], state["targets"]["represses"] = -1, 0
    state["factors"][:] = rng.normal(size=state["factors"].shape)
    state["factors"][0, problem.factors :] *= 0.1
    state["log_odds"][:] = -80
    state["log_odds"][..., live] = np.log(odds) + rng.normal(0, 0.5, len(live))
    hyper = state["hyper"]
    hyper["slab_mean"], hyper["slab_variance"] = slab_mean, 0.08
    hyper["smoothing"], hyper["boost"] = 0.3, [1, 3, 1, 1, 1]
    levels = [(1, 6), (2,), (0, 4), (1, 6)]
    hyper["log_shares"] = [0 if level in axis else -1e4 for axis in levels for level in range(8)]
    points = [model.grid_point(chosen) for chosen in product(*levels)]
    state["targets"]["dynamics"] = points[0]

    task = SummaryTask(
        seed=1,
        draws={name: np.concatenate([values] * 2) for name, values in state.items()},
        first_target=0,
        batches=2,
        visits=90_000 if shortlist else 30_000,
        least_probability=0,
        keep_every=1,
    )
    edges = core.network.summarise_targets(problem, [task], 1, None)[0][0]
    exact = np.array(enumerate_posterior(problem, state, 0, live, points))
    exact = exact[:, np.array(live) != problem.own[0]]
    edges = edges[np.isin(edges["candidate"], live)]
    assert np.ptp(exact[0]) > 0.2
    np.testing.assert_allclose(edges["probability"], exact[0], atol=0.008)
    np.testing.assert_allclose([edges["effect"], edges["deviation"]], exact[1:], atol=0.008)


def features(problem, state):
    hyper, targets = state["hyper"][0], state["targets"][0]
    factors, errors = np.split(state["factors"][0], [problem.factors])
    slots = targets["slots"]
    children = np.bincount(slots[slots >= 0], minlength=state["log_odds"].shape[2])
    kinds = np.split(np.arange(len(children)), [problem.factors, problem.first_gene])
    odds = np.exp(state["log_odds"][0, 0].astype(float))
    chance = odds / (1 + odds)
    levels = targets["dynamics"][:, None] >> np.array(model.SHIFTS) & np.array(model.LEVELS) - 1
    shares = np.exp(hyper["log_shares"].reshape(4, 8)) * (np.arange(8) < np.vstack(model.LEVELS))
    shares /= shares.sum(axis=1, keepdims=True)
    named = {
        "edges": [children[kind].sum() for kind in kinds],
        "hubs": [(children[kind] ** 2).sum() for kind in kinds],
        "odds": [chance[kind].sum() for kind in kinds],
        "odds of edges": [chance @ children],
        "listed edges": [sum(e["candidate"] in slots[e["target"]] for e in problem.listed)],
        "repressors": [np.bitwise_count(targets["represses"]).sum()],
        "dynamics": levels.mean(axis=0),
        "shares of dynamics": shares[np.arange(4), levels].mean(axis=0),
        "noise": [np.log(targets["noise"]).mean()],
        "factors": [np.square(factors).mean(), np.square(np.diff(factors)).mean()],
        "errors": [np.log(np.square(errors).mean(axis=1)).mean()],
        "slab_mean": hyper["slab_mean"][1:5],
        "slab_variance": np.log(hyper["slab_variance"][1:5]),
        "mean_odds": hyper["mean_odds"],
        "evenness": np.log(hyper["evenness"]),
        "boost": hyper["boost"][1:3] ** 0.3,
        "list_power": [hyper["list_power"]],
        "noise_share": [hyper["noise_share"]],
        "smoothing": [hyper["smoothing"], (hyper["smoothing"] - 0.5) ** 2],
        "misfit": model.misfit(problem, state),
    }
    return {f"{name} {i}": x for name, values in named.items() for i, x in enumerate(values)}


def test_sweeps_keep_the_joint_distribution_of_state_and_data():
    """Geweke (2004), with independent repeats: a state from the prior is an exact posterior draw
    for data simulated from it, and so is the state that any number of sweeps makes of it."""
    rng = np.random.default_rng(1)
    design = model.small_problem(rng, targets=4, regulators=4, factors=2, inputs=1)
    template = advance(design, None, seed=0, sweeps=1)
    changes = []
    for seed in range(2000):
        start = model.draw_prior(design, template, rng)
        problem = model.draw_responses(design, start, rng)
        problem = replace(problem, moves_hubs=seed % 2 == 0, shortlist=int(seed % 8 in (1, 3, 5)))
        guide = model.draw_prior(design, template, rng) if problem.shortlist else None
        before = features(problem, start)
        after = features(problem, advance(problem, start, seed=seed, sweeps=24, guide=guide))
        changes.append([float(after[name]) - float(before[name]) for name in before])
    z = np.mean(changes, axis=0) / np.std(changes, axis=0) * np.sqrt(len(changes))
    scores = dict(zip(before, z, strict=True))
    assert {name: score for name, score in scores.items() if not abs(score) < 4.5} == {}
