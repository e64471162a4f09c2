"""Time courses driven by a known network."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genetide.errors import InputError, require_between, require_whole
from genetide.runtime.job import Seed
from genetide.simulate.experiment import (
    Simulation,
    draw_counts,
    draw_moments,
    gene_names,
    in_steps,
    require_counts,
    sampling_times,
    tabulate,
)

Confounding = Literal["drift", "smooth", "factors"] | None

_ENDS = ["regulator", "target"]
_LARGEST_CHANGE = 6.0  # in natural logs; it keeps a feedback loop from running away


def simulate_network(
    *,
    genes: int | Sequence[str] = 50,
    times: int | Sequence[float] = 20,
    replicates: int = 3,
    conditions: int = 1,
    paired: bool = True,
    regulators: int | None = None,
    parents: float = 1.6,
    hubs: bool = True,
    wiring: pd.DataFrame | None = None,
    effect: float = 0.3,
    persistence: float = 0.0,
    confounding: Confounding = None,
    counts: bool = True,
    depth: float = 1.0,
    means: ArrayLike | None = None,
    dispersions: ArrayLike | None = None,
    missing: float = 0.0,
    rng: Seed = None,
) -> Simulation:
    """Simulate an experiment in which regulators at one time move their targets at the next.

    Args:
        genes: The number of genes, or their names.
        times: The number of evenly spaced times, or the times themselves.
        replicates: Samples for each condition and time.
        conditions: Time courses that share the network but not a trajectory.
        paired: If true, each replicate is a culture followed over time and driven by its own
            measured values, as in Thorne (2018). If false, sampling is destructive: the replicates
            of a time are noisy views of one hidden state.
        regulators: Only this many genes, the first ones, may have targets. All by default.
        parents: The mean number of regulators a gene has. With 0 there are no edges.
        hubs: Whether a few regulators have most of the targets, as in real networks.
        wiring: Your own edges in place of random ones, with columns `regulator`, `target` and
            optionally `effect`. Genes that it names and `genes` does not list are added, and a
            number of `genes` is then ignored.
        effect: The typical size of an edge: the target's log fold change for a unit change in its
            regulator's log. Signs are random.
        persistence: The share of a gene's own deviation that is left after a typical gap.
        confounding: Change that no edge explains, alike in all replicates. Each gene has its own
            random walk (`"drift"`) or curve (`"smooth"`), or five unmeasured `"factors"` move all.
        counts: Whether to give read counts, or values on a log scale with Gaussian noise.
        depth: Sequencing depth, as a multiple of `means`.
        means: Mean counts, one for all genes or one for each. About 200 by default.
        dispersions: Squared biological coefficients of variation between replicates, one for all
            genes or one for each. About 0.1 by default, as between people; cultures vary less.
        missing: The share of values to blank at random.
        rng: A seed or a NumPy generator.

    Returns:
        The data, the true edges and the candidate regulators.
    """
    require_counts(replicates=replicates, conditions=conditions)
    require_between(0, parents=parents, effect=effect)
    require_between(0, 1, persistence=persistence, missing=missing)
    require_between(1e-6, 1e6, depth=depth)
    random = np.random.default_rng(rng)
    points = sampling_times(times)
    names = _name_genes(genes, wiring)
    candidates = len(names) if regulators is None else regulators
    require_whole("regulators", candidates, 1, len(names))
    if wiring is None:
        source, target = _random_edges(random, len(names), candidates, parents, hubs)
    else:
        source, target = (names.get_indexer(pd.Index(wiring[end].astype(str))) for end in _ENDS)
        if (source >= candidates).any():
            raise InputError(f"the wiring has regulators beyond the first {candidates:,} genes")
    effects = effect * random.choice([-1, 1], len(source)) * random.normal(1, 1 / 3, len(source))
    if wiring is not None and "effect" in wiring:
        effects = pd.to_numeric(wiring["effect"], errors="coerce").to_numpy(float)
        if not np.isfinite(effects).all():
            raise InputError("every effect in the wiring must be a number")
    mean, dispersion = draw_moments(random, len(names), means, dispersions)
    mean = depth * mean

    def regulation(state: np.ndarray) -> np.ndarray:
        rows = state.reshape(-1, len(names))
        sums = [np.bincount(target, row[source] * effects, len(names)) for row in rows]
        return np.reshape(sums, state.shape)

    def measure(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The recorded values, and the log fold changes that they imply."""
        if not counts:
            levels = random.normal(levels, np.sqrt(dispersion))
            return levels + np.log(mean), levels
        reads, sizes = draw_counts(random, levels, mean, dispersion)
        return reads, np.log((reads / sizes + 0.5) / (mean + 0.5)) + dispersion / 2

    steps = in_steps(points)
    outside = [_confounder(random, confounding, steps, len(names)) for _ in range(conditions)]
    values = np.empty((conditions, replicates, len(points), len(names)))
    state = np.zeros((conditions, 1, len(names)))
    for time, gap in enumerate(np.diff(steps, prepend=-1)):
        state = regulation(state) + persistence**gap * state
        if not paired:
            state += random.normal(0, 0.35 if time else 0.5, state.shape)
        state = state + np.stack([curves[time] for curves in outside])[:, None]
        state = state.clip(-_LARGEST_CHANGE, _LARGEST_CHANGE)
        values[:, :, time], measured = measure(np.broadcast_to(state, values[:, :, time].shape))
        if paired:
            state = measured
    values[random.random(values.shape) < missing] = np.nan

    data = tabulate(values, names, points, paired=paired, is_counts=counts)
    truth = pd.DataFrame({"regulator": names[source], "target": names[target], "effect": effects})
    return Simulation(data, truth, tuple(names[:candidates]))


def _name_genes(genes: int | Sequence[str], wiring: pd.DataFrame | None) -> pd.Index:
    if isinstance(genes, int | np.integer):
        names = gene_names(genes if wiring is None else 0)
    else:
        names = pd.Index([str(name) for name in genes], name="gene")
    if wiring is not None:
        if not set(_ENDS) <= set(wiring.columns):
            raise InputError("the wiring needs the columns 'regulator' and 'target'")
        if wiring.duplicated(_ENDS).any():
            raise InputError("the wiring lists an edge twice")
        wired = pd.Index(wiring[_ENDS].to_numpy(str).ravel("F"), name="gene").unique()
        names = names.append(wired.difference(names, sort=False))
    if len(names) < 2 or names.has_duplicates:
        raise InputError("a network needs 2 or more genes, each with a name of its own")
    return names


def _random_edges(
    random: np.random.Generator, genes: int, regulators: int, parents: float, hubs: bool
) -> tuple[np.ndarray, np.ndarray]:
    # Out-degrees follow Zipf's law, flattened for long lists so that no hub takes over a genome.
    ranks = random.permutation(regulators) + 1 + regulators / 100
    appeal = ranks**-1.5 if hubs else np.ones(regulators)
    degrees = random.multinomial(round(parents * genes), appeal / appeal.sum()).clip(max=genes - 1)
    source = np.repeat(np.arange(regulators), degrees)
    others = np.concatenate([np.sort(random.choice(genes - 1, n, replace=False)) for n in degrees])
    return source, others + (others >= source)


def _confounder(
    random: np.random.Generator, kind: Confounding, steps: np.ndarray, genes: int
) -> np.ndarray:
    """Log fold changes (times, genes) that come from outside the network."""

    def walks(count: int) -> np.ndarray:
        spread = 0.4 * np.sqrt(np.diff(steps, prepend=-1))
        return random.normal(0, spread[:, None], (len(steps), count)).cumsum(axis=0)

    if kind is None:
        return np.zeros((len(steps), genes))
    if kind == "drift":
        return walks(genes)
    if kind == "factors":
        return walks(5)[:, random.integers(5, size=genes)] * random.normal(1, 0.3, genes)
    if kind == "smooth":
        lags = np.subtract.outer(steps, steps) / (0.2 * steps[-1])
        covariance = np.exp(-(lags**2) / 2) + 1e-8 * np.eye(len(steps))
        return np.linalg.cholesky(covariance) @ random.normal(size=(len(steps), genes))
    raise InputError(f"confounding must be 'drift', 'smooth', 'factors' or None, not {kind!r}")
