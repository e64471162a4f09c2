"""Running the chains in rounds, until they agree or reach the cap."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from genetide._native import core
from genetide.clustering.diagnostics import diagnose
from genetide.clustering.problem import CYCLE
from genetide.clustering.sightings import pool
from genetide.runtime.job import Advance, Job

Tree = dict[str, Any]
TRACES = ("log_likelihood", "clusters", "components", "tail_dof", "amplitude")
_SHORTEST_ROUND = 25  # cycles
_FEWEST_SWEEPS = 600  # before convergence is first judged
MOST_SWEEPS = 20_000
# Chains whose log-likelihoods are still this far apart after so many sweeps have settled on
# different clusters, and gain next to nothing from more. Small tables can afford to wait longer.
_HOPELESS_RHAT, _LEAST_PATIENCE = 1.3, 4_000
_PATIENT_WORK = 3e8  # values x sweeps


@dataclass(frozen=True)
class Plan:
    """How long to run, in cycles for each chain."""

    starts: Sequence[int]
    fewest: int
    patience: int
    most: int
    draws: int
    """Label draws to keep from each chain."""


def plan_run(
    starts: Sequence[int], sweeps: int | None, max_sweeps: int | None, draws: int, values: int
) -> Plan:
    """`values` is the size of the table. Only a run with no length or cap of its own gives up."""
    most = -(-int(sweeps or max_sweeps or MOST_SWEEPS) // CYCLE)
    fewest = most if sweeps else min(_FEWEST_SWEEPS // CYCLE, most)
    patience = int(max(_PATIENT_WORK / values, _LEAST_PATIENCE)) // CYCLE
    return Plan(starts, fewest, most if sweeps or max_sweeps else patience, most, draws)


def sample(job: Job, problem: Tree, plan: Plan) -> Tree:
    """Run the chains. The first third or so of each is warm-up, however long they get.

    Returns:
        `traces` (name -> chains x cycles), `warmup` (cycles), `diagnostics`, and the `rounds`
        after the warm-up, for `kept_draws` and `gap_moments`.
    """

    def step(run: Tree) -> Tree:
        first = run["cycles"]
        cycles = min(max(_SHORTEST_ROUND, first // 5), plan.most - first, -(-plan.most // 4))
        total = first + cycles
        # A power of two, so that earlier rounds can be thinned to match.
        keep_every = 1 << max(0, (total * 2 // 3 // plan.draws).bit_length() - 1)
        tasks = [(state, cycles, keep_every, run["sightings"]) for state in run["chains"]]
        outcomes = job.map(
            advance_chains,
            problem,
            tasks,
            stage=f"sweeps {first * CYCLE + 1:,} to {total * CYCLE:,}",
            steps=cycles * CYCLE * len(tasks),
        )
        states, records = zip(*outcomes, strict=True)
        rounds = [*run["rounds"], _round(first, total, keep_every, records)]
        rounds = [_thinned(r, keep_every) for r in rounds if r["first"] >= min(total // 3, first)]
        snapshots = [snapshot for record in records for snapshot in record["sightings"]]
        run = {
            "chains": list(states),
            "cycles": total,
            "sightings": pool(run["sightings"], snapshots, states[0]["within_precision"]),
            "warmup": rounds[0]["first"],
            "rounds": rounds,
            "traces": {
                name: np.hstack([run["traces"][name], [record[name] for record in records]])
                for name in TRACES
            },
            "diagnostics": {},
        }
        if total >= plan.fewest:
            traces = {name: trace[:, run["warmup"] :] for name, trace in run["traces"].items()}
            run["diagnostics"] = diagnose(traces, kept_draws(run, 16)[0])
        return run

    def finished(run: Tree) -> bool:
        figures = run["diagnostics"]
        if not figures:
            return False
        hopeless = (
            run["cycles"] >= plan.patience and figures["rhat_log_likelihood"] > _HOPELESS_RHAT
        )
        return bool(figures["converged"] or hopeless or run["cycles"] >= plan.most)

    start = {
        "chains": [core.cluster.start(problem, *chain) for chain in enumerate(plan.starts)],
        "cycles": 0,
        "sightings": np.empty((len(problem["basis"]) + 3, 0), np.float32),
        "rounds": [],
        "traces": {name: np.empty((len(plan.starts), 0), np.int32) for name in TRACES},
        "diagnostics": {},
    }
    return job.iterate(start, step, finished, name="cluster", basis=(problem, plan))


def advance_chains(
    problem: Tree,
    tasks: Sequence[tuple[Tree, int, int, np.ndarray]],
    threads: int,
    advance: Advance,
) -> list[tuple[Tree, Tree]]:
    """Each task is a state, then what all share: the cycles, their thinning and the sightings."""
    _, cycles, keep_every, sightings = tasks[0]
    problem = problem | {"sightings": sightings}
    states = [task[0] for task in tasks]
    return core.cluster.run(problem, states, cycles, keep_every, threads, advance)


def kept_draws(run: Tree, most: int) -> tuple[np.ndarray, list[np.ndarray]]:
    """Evenly spaced draws: labels as chains x draws x genes, and the means of each in turn."""
    kept = [draw for round_ in run["rounds"] for draw in round_["draws"]]
    kept = [kept[i] for i in np.linspace(0, len(kept) - 1, min(most, len(kept))).astype(int)]
    labels = np.stack([draw["labels"] for draw in kept], axis=1)
    return labels, [draw["means"][chain] for chain in range(len(labels)) for draw in kept]


def gap_moments(run: Tree) -> tuple[np.ndarray, np.ndarray]:
    """The posterior mean and variance of each missing value."""
    records = (run["cycles"] - run["warmup"]) * len(run["chains"])
    mean, square = np.sum([round_["gap_moments"] for round_ in run["rounds"]], axis=0).T / records
    return mean, np.maximum(square - mean**2, 0)


def _round(first: int, end: int, keep_every: int, records: Sequence[Tree]) -> Tree:
    cycles = [cycle for cycle in range(first, end) if cycle % keep_every == 0]
    small = np.min_scalar_type(max(record["components"].max() for record in records))
    draws = [
        {
            "cycle": cycle,
            "labels": np.array([record["labels"][index] for record in records], small),
            "means": [record["means"][index] for record in records],
        }
        for index, cycle in enumerate(cycles)
    ]
    return {"first": first, "draws": draws, "gap_moments": sum(r["gap_moments"] for r in records)}


def _thinned(round_: Tree, keep_every: int) -> Tree:
    return round_ | {"draws": [d for d in round_["draws"] if d["cycle"] % keep_every == 0]}
