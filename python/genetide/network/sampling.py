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
    batch: int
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
    """Sample in batches, and judge the error now and then. The last error says when to judge next.

    Where the chains move hubs, they sum the edges' probabilities as they go, and judging is cheap.
    Elsewhere it takes a pass over the draws.
    """
    in_batch = 8 if len(problem.responses) * chains < 20_000 else 4  # draws

    def step(state: dict[str, Any]) -> dict[str, Any]:
        state = _extend(problem, job, state, in_batch, max_sweeps)
        sweep, batch = state["sweep"], state["batch"]
        if sweep % batch:
            return state
        if sweep == batch * _MOST_BATCHES:
            state, batch = _merge_batches(state), 2 * batch
        at_cap, warmup = sweep + batch > max_sweeps, max(_LEAST_WARMUP, batch)
        if not at_cap and sweep < state["judge_at"]:
            return state

        def later(error: float, least_growth: float, power: float) -> dict[str, Any]:
            growth = float(np.clip((error / TOLERANCE) ** power, least_growth, 8))
            judge_at = warmup + int((sweep - warmup) * growth) + 1
            return _with_fresh_guides(problem, state) | {"judge_at": judge_at}

        batches = np.concatenate(state["sums"][warmup // batch :]) / np.float32(batch)
        if batches.size:
            error = overall_error(*mean_and_error(batches[:, problem.first_gene :]))
            if error > TOLERANCE and not at_cap:
                # The error is itself noisy, so go only part of the way that it calls for.
                return later(error, 1, power=1)
        sweeps = np.arange(warmup, sweep, batch // in_batch) + batch // in_batch
        draws = join(_by_chain(state, slice(-len(sweeps), None)))
        edges, effects = summarise(problem, job, draws, batches, least_probability)
        if not batches.size:
            of_genes = edges[edges["candidate"] >= problem.first_gene]
            error = overall_error(of_genes["probability"], of_genes["error"])
        if at_cap or error <= TOLERANCE:
            found = {"edges": edges, "effects": effects, "draws": draws, "sweeps": sweeps}
            return {"sample": found | {"error": error}}
        return later(error, 1.5, power=2)

    start: dict[str, Any] = {
        "sweep": 0,
        "batch": _FIRST_BATCH,
        "judge_at": _LEAST_WARMUP + _LEAST_KEPT_BATCHES * _FIRST_BATCH,
        "last": [None] * chains,
        "guides": [None] * chains,
        "draws": [],  # by stretch and chain
        "sums": [],  # by batch: chains x candidates x targets
    }
    basis = problem, chains, max_sweeps, least_probability
    end = job.iterate(start, step, lambda state: "sample" in state, name="network", basis=basis)
    return Sample(**end["sample"])


def _sweep_work(problem: Problem) -> int:
    """About 0.15 ns of a fast core for each unit."""
    regulators = problem.drives.shape[1]
    weighed = 64 + regulators // 16 if problem.shortlist else regulators
    return len(problem.responses) * (len(problem.rows) + 10) * (weighed + 400)


def _stretch_length(problem: Problem, state: dict[str, Any], max_sweeps: int) -> int:
    """Whole batches up to the next time that calls for a decision, or an equal part of one."""
    sweep, batch = state["sweep"], state["batch"]
    affordable = _STRETCH_WORK / (len(state["last"]) * _sweep_work(problem))
    if problem.shortlist:
        # Each stretch first weighs all candidates, which a very short one would not repay.
        affordable = _FIRST_BATCH if sweep < _LEAST_WARMUP else max(affordable, _FIRST_BATCH)
    if affordable < batch:
        part = batch
        while part > max(affordable, 1):
            part //= 2
        return part
    end = min(state["judge_at"] + batch - 1, batch * _MOST_BATCHES, max_sweeps, sweep + affordable)
    return max(int(end - sweep) // batch, 1) * batch


def _extend(
    problem: Problem, job: Job, state: dict[str, Any], in_batch: int, max_sweeps: int
) -> dict[str, Any]:
    """Run the chains for one stretch."""
    sweep, batch, chains = state["sweep"], state["batch"], len(state["last"])
    sweeps, thin = _stretch_length(problem, state, max_sweeps), batch // in_batch
    if _FIRST_GUIDE <= sweep <= _LEAST_WARMUP:
        state = _with_fresh_guides(problem, state)
    stretches = [
        Stretch(job.seed, chain, sweep, sweeps, min(thin, sweeps), min(batch, sweeps), *given)
        for chain, given in enumerate(zip(state["last"], state["guides"], strict=True))
    ]
    goal = max(min(state["judge_at"], max_sweeps), sweep + sweeps)
    outcomes = job.map(
        _advance_chains,
        problem,
        stretches,
        stage="Sampling",
        steps=chains * goal,
        done=chains * sweep,
    )
    fresh, sums = [draws for draws, _ in outcomes], np.stack([sums for _, sums in outcomes], 1)
    earlier = state["sums"]
    return state | {
        "sweep": sweep + sweeps,
        "last": [take(new, slice(-1, None)) for new in fresh],
        "draws": state["draws"] if (sweep + sweeps) % thin else [*state["draws"], fresh],
        "sums": [*earlier[:-1], earlier[-1] + sums[0]] if sweep % batch else [*earlier, *sums],
    }


def _with_fresh_guides(problem: Problem, state: dict[str, Any]) -> dict[str, Any]:
    """Shortlists adapt during the warm-up, and after it ever more rarely."""
    return state | {"guides": state["last"]} if problem.shortlist else state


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
) -> list[tuple[States, list[np.ndarray]]]:
    return core.network.advance_chains(problem, stretches, threads, advance)
