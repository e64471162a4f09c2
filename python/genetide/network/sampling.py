"""Runs the chains until the edge probabilities are precise, or a cap is reached."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from genetide._native import core
from genetide.network.estimates import (
    TOLERANCE,
    States,
    join,
    mean_and_error,
    overall_error,
    summarise,
    take,
)
from genetide.network.problem import Problem
from genetide.runtime.job import Advance, Job

# A chain is a row of equal batches. When it has the most, they merge in pairs.
_FIRST_BATCH, _MOST_BATCHES, _LEAST_KEPT_BATCHES = 16, 12, 4
_LEAST_WARMUP = 64
_FIRST_GUIDE = 32  # the core opens with 30 sweeps in which few genes may be parents
# In units of `_sweep_work`: the default cap for all chains together (about half a minute of one
# core), and the longest stretch between two chances to save a checkpoint.
_MOST_WORK, _STRETCH_WORK = 2e11, 1e11


class Stretch(NamedTuple):
    seed: int
    chain: int
    first_sweep: int
    sweeps: int
    thin: int
    start: States | None
    guide: States | None = None


@dataclass(frozen=True)
class Sample:
    """The outcome of a run.

    Attributes:
        edges: The core's records of edges, for factors and inputs too.
        effects: Its records of the effects in the kept draws.
        draws: The states after warm-up, chain after chain.
        sweeps: The number of each draw within a chain.
        error: The Monte Carlo error that 99.9% of the probabilities above 0.05 stay within.
    """

    edges: np.ndarray
    effects: np.ndarray
    draws: States
    sweeps: np.ndarray
    error: float


def default_max_sweeps(problem: Problem, chains: int) -> int:
    """The cap falls with the cost of a sweep, to the least that a whole genome needs."""
    return int(np.clip(_MOST_WORK / (_sweep_work(problem) * chains), 128, 6144))


def sample_network(
    problem: Problem, job: Job, *, chains: int, max_sweeps: int, least_probability: float
) -> Sample:
    """Sample batch by batch, and judge the error in between.

    Where the chains move hubs, they sum the edges' probabilities as they go, and judging is cheap.
    Elsewhere it takes a pass over the draws, so the last error says when to judge next.
    """
    in_batch = 8 if len(problem.responses) * chains < 20_000 else 4  # draws

    def step(state: dict[str, Any]) -> dict[str, Any]:
        state = _extend(problem, job, state, in_batch)
        sweep, batch = state["sweep"], state["batch"]
        if sweep % batch:
            return state
        if sweep == batch * _MOST_BATCHES:
            state, batch = _merge_batches(state), 2 * batch
        at_cap, warmup = sweep + batch > max_sweeps, max(_LEAST_WARMUP, batch)
        if not at_cap and sweep < max(state["judge_at"], warmup + _LEAST_KEPT_BATCHES * batch):
            return state

        batches = np.concatenate(state["sums"][warmup // batch :]) / np.float32(batch)
        if batches.size:
            error = overall_error(*mean_and_error(batches[:, problem.first_gene :]))
            if error > TOLERANCE and not at_cap:
                return state
        sweeps = np.arange(warmup, sweep, batch // in_batch) + batch // in_batch
        draws = join(_by_chain(state, slice(-len(sweeps), None)))
        edges, effects = summarise(problem, job, draws, batches, least_probability)
        if not batches.size:
            of_genes = edges[edges["candidate"] >= problem.first_gene]
            error = overall_error(of_genes["probability"], of_genes["error"])
        if at_cap or error <= TOLERANCE:
            found = {"edges": edges, "effects": effects, "draws": draws, "sweeps": sweeps}
            return {"sample": found | {"error": error}}
        growth = float(np.clip((error / TOLERANCE) ** 2, 1.5, 8))
        return state | {"judge_at": warmup + int((sweep - warmup) * growth)}

    start: dict[str, Any] = {
        "sweep": 0,
        "batch": _FIRST_BATCH,
        "judge_at": 0,
        "last": [None] * chains,
        "guides": [None] * chains,
        "draws": [],  # by stretch and chain
        "sums": [],  # by batch: chains x candidates x targets
    }
    basis = problem, chains, max_sweeps, least_probability
    end = job.iterate(start, step, lambda state: "sample" in state, name="network", basis=basis)
    return Sample(**end["sample"])


def _sweep_work(problem: Problem) -> int:
    """About 0.15 ns of a core for each unit."""
    return len(problem.responses) * (len(problem.rows) + 10) * (problem.drives.shape[1] + 400)


def _extend(problem: Problem, job: Job, state: dict[str, Any], in_batch: int) -> dict[str, Any]:
    """Run the chains for a batch, or for an equal part of a long one."""
    sweep, batch, chains = state["sweep"], state["batch"], len(state["last"])
    sweeps, thin = batch, batch // in_batch
    while sweeps > 1 and sweeps * chains * _sweep_work(problem) > _STRETCH_WORK:
        sweeps //= 2
    # Shortlists adapt during warm-up, and after it only as often as the run doubles in length.
    adapts = problem.shortlist and sweep >= _FIRST_GUIDE
    adapts = adapts and (sweep <= _LEAST_WARMUP or sweep.bit_count() == 1)
    guides = state["last"] if adapts else state["guides"]
    stretches = [
        Stretch(job.seed, chain, sweep, sweeps, min(thin, sweeps), start, guide)
        for chain, (start, guide) in enumerate(zip(state["last"], guides, strict=True))
    ]
    goal = max(state["judge_at"], batch * _MOST_BATCHES)
    outcomes = job.map(
        _advance_chains,
        problem,
        stretches,
        stage="Sampling",
        steps=chains * goal,
        done=chains * sweep,
    )
    fresh, sums = [draws for draws, _ in outcomes], np.array([sums for _, sums in outcomes])
    earlier = state["sums"]
    return state | {
        "sweep": sweep + sweeps,
        "guides": guides,
        "last": [take(new, slice(-1, None)) for new in fresh],
        "draws": state["draws"] if (sweep + sweeps) % thin else [*state["draws"], fresh],
        "sums": [*earlier[:-1], earlier[-1] + sums] if sweep % batch else [*earlier, sums],
    }


def _by_chain(state: dict[str, Any], which: slice) -> list[States]:
    return [take(join(chain), which) for chain in zip(*state["draws"], strict=True)]


def _merge_batches(state: dict[str, Any]) -> dict[str, Any]:
    sums = state["sums"]
    return state | {
        "batch": 2 * state["batch"],
        "draws": [_by_chain(state, slice(1, None, 2))],
        "sums": [first + second for first, second in zip(sums[::2], sums[1::2], strict=True)],
    }


def _advance_chains(
    problem: Problem, stretches: Sequence[Stretch], threads: int, advance: Advance
) -> list[tuple[States, np.ndarray]]:
    return core.network.advance_chains(problem, stretches, threads, advance)
