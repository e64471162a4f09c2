"""Profiles that fall into known clusters."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from genetide.errors import require_between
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


def simulate_clusters(
    *,
    genes: int = 6000,
    times: int | Sequence[float] = 10,
    clusters: int = 40,
    replicates: int = 1,
    conditions: int = 1,
    spread: float = 0.7,
    correlation: float = 0.0,
    heavy_tails: bool = False,
    flat: float = 0.0,
    noise: float | None = None,
    counts: bool = False,
    depth: float = 1.0,
    means: ArrayLike | None = None,
    dispersions: ArrayLike | None = None,
    missing: float = 0.0,
    rng: Seed = None,
) -> Simulation:
    """Simulate genes that scatter around the profiles of clusters of unequal size and spread.

    The defaults follow the simulation of Vogl et al. (2005).

    Args:
        genes: The number of genes.
        times: The number of evenly spaced times, or the times themselves.
        clusters: The number of clusters. The smallest may get no gene.
        replicates: Samples for each condition and time. A gene strays from its cluster alike in
            all of them.
        conditions: Time courses. A cluster has a profile of its own in each.
        spread: How far genes typically stray from their cluster. Profiles have a standard
            deviation of 1.
        correlation: The correlation of a gene's straying between times a typical gap apart.
            Profiles get three quarters of it, which makes them smooth.
        heavy_tails: Whether some genes stray much further than others (Student t with 4 degrees
            of freedom).
        flat: The share of genes that do not change. They make up cluster 0.
        noise: The typical standard deviation between replicates on the log scale; it varies from
            gene to gene. By default 0.7 with replicates and 0 without. Counts use `dispersions`.
        counts: Whether to give read counts, with each gene at a level of its own and profiles
            as log2 fold changes.
        depth: Sequencing depth, as a multiple of `means`.
        means: Mean counts, one for all genes or one for each. About 200 by default.
        dispersions: Squared biological coefficients of variation between replicates, one for all
            genes or one for each. About 0.1 by default.
        missing: The share of values to blank at random.
        rng: A seed or a NumPy generator.

    Returns:
        The data and each gene's cluster, numbered from 1. Without counts or `noise`, the truth
        also has the `oracle`'s labels, which show how well any method could do.
    """
    noise = (0.7 if replicates > 1 else 0.0) if noise is None else noise
    require_counts(genes=genes, clusters=clusters, replicates=replicates, conditions=conditions)
    require_between(0, 1, flat=flat, missing=missing)
    require_between(0, 0.999, correlation=correlation)
    require_between(1e-6, 1e6, spread=spread, depth=depth)
    require_between(0, noise=noise)
    random = np.random.default_rng(rng)
    points = sampling_times(times)
    lags = np.abs(np.subtract.outer(in_steps(points), in_steps(points)))
    smoothness, straying = (
        np.kron(np.eye(conditions), strength**lags)
        for strength in (0.75 * correlation, correlation)
    )

    def correlated(covariance: np.ndarray, rows: int) -> np.ndarray:
        return random.normal(size=(rows, len(covariance))) @ np.linalg.cholesky(covariance).T

    weights = np.append(flat, (1 - flat) * random.dirichlet(np.ones(clusters)))
    profiles = np.vstack([np.zeros(len(straying)), correlated(smoothness, clusters)])
    spreads = np.append(0.05, spread * random.uniform(4 / 7, 10 / 7, clusters))
    labels = random.choice(clusters + 1, genes, p=weights)
    scales = spreads[labels]
    if heavy_tails:
        scales = scales / np.sqrt(random.chisquare(4, genes) / 4)
    levels = profiles[labels] + scales[:, None] * correlated(straying, genes)

    values = levels.T.reshape(conditions, 1, len(points), genes).repeat(replicates, axis=1)
    if counts:
        mean, dispersion = draw_moments(random, genes, means, dispersions)
        changes = (np.log(2) * values).clip(-6, 6)
        values = draw_counts(random, changes, depth * mean, dispersion)[0].astype(float)
    elif noise:
        values = random.normal(values, noise * random.lognormal(0, 0.6, genes))
    values[random.random(values.shape) < missing] = np.nan

    names = gene_names(genes)
    truth = pd.DataFrame({"cluster": labels}, names)
    if not counts and not noise:
        seen = np.isfinite(values).any(axis=1).reshape(-1, genes).T
        distances = _distances(levels, seen, profiles, straying) / spreads**2
        size = seen.sum(axis=1, keepdims=True)
        misfit = (4 + size) * np.log1p(distances / 4) if heavy_tails else distances
        with np.errstate(divide="ignore"):
            truth["oracle"] = (np.log(weights) - size * np.log(spreads) - misfit / 2).argmax(axis=1)
    return Simulation(tabulate(values, names, points, paired=False, is_counts=counts), truth)


def _distances(
    levels: np.ndarray, seen: np.ndarray, profiles: np.ndarray, correlation: np.ndarray
) -> np.ndarray:
    """Squared Mahalanobis distances (genes, clusters) over each gene's seen values.

    The straying is a Markov chain, so each value is judged given the last one seen before it.
    """
    columns = np.arange(seen.shape[1])
    last_seen = np.maximum.accumulate(np.where(seen, columns, -1), axis=1)
    distances = np.zeros((len(levels), len(profiles)))
    for column in columns:
        residuals = levels[:, column, None] - profiles[:, column]
        weight = seen[:, column].astype(float)
        if correlation[column, :column].any():
            before = last_seen[:, column - 1]
            carried = np.where(before >= 0, correlation[column, before], 0)
            earlier = levels[np.arange(len(levels)), before, None] - profiles.T[before]
            residuals -= carried[:, None] * earlier
            weight /= 1 - carried**2
        distances += weight[:, None] * residuals**2
    return distances
