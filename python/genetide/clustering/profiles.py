"""From samples to profiles: one value for each gene and point, and how noisy each gene is."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genetide.data import Expression
from genetide.errors import InputError, name_some
from genetide.prepare import (
    dispersions,
    match_genes,
    replicate_groups,
    size_factors,
    unusable_genes,
)
from genetide.prepare.groups import group_means, membership
from genetide.runtime.algebra import product

NOT_CHOSEN = "not chosen"
PSEUDOCOUNT = 0.5
"""Added to the reads of a whole set of replicates."""
# A gene's replicate variance is shrunk toward the typical one by this many degrees of freedom.
_PRIOR_FREEDOM = 4


@dataclass(frozen=True)
class Profiles:
    """The usable genes of a table. A point is a condition and time."""

    rows: np.ndarray
    """Their rows in the table."""
    values: np.ndarray
    """Genes x points, NaN where no replicate has a value; log2 for counts."""
    replicates: np.ndarray
    """Genes x points: the samples behind each value."""
    noise: np.ndarray | None
    """For each gene, the measurement variance of its values, on average."""
    scatter: np.ndarray
    """For each gene, the variance between replicates, or the dispersion of counts."""
    groups: np.ndarray
    """The point of each sample."""
    depths: np.ndarray | None
    points: pd.DataFrame
    set_aside: pd.Series


def profiles_of(data: Expression, genes: Iterable[str] | None = None) -> Profiles:
    table = data.values.to_numpy(dtype=float)
    if (infinite := np.isinf(table).any(axis=1)).any():
        raise InputError(
            f"{data.source} has infinite values for {name_some(data.values.index[infinite])}"
        )
    set_aside = _genes_to_set_aside(data)
    usable = ~data.values.index.isin(set_aside.index)
    if genes is not None:
        chosen = data.values.index.isin(match_genes(data, genes, what="genes to cluster")[0])
        others = pd.Series(NOT_CHOSEN, data.values.index[usable & ~chosen], name=set_aside.name)
        set_aside = pd.concat([set_aside, others])
    rows = np.flatnonzero(~data.values.index.isin(set_aside.index))
    if len(rows) == 0:
        raise InputError(f"no gene in {data.source} varies, so there is nothing to cluster")
    whole, table = table[usable], table[rows]
    groups = replicate_groups(data)
    member, seen = membership(groups), ~np.isnan(table)
    replicates = product(seen, member)
    has_value = replicates > 0

    depths, noise = None, None
    if data.is_counts:
        depths = size_factors(whole) if len(whole) > 1 else np.ones(len(groups))
        scatter = dispersions(table, depths, groups)
        reads = product(np.where(seen, table, 0), member) + PSEUDOCOUNT
        values = np.log2(reads / np.where(has_value, product(seen * depths, member), 1))
        # Without replicates, scatter cannot be told from change, and the clusters' spread has both.
        excess = scatter[:, None] / np.maximum(replicates, 1) if replicates.max() > 1 else 0
        noise = (1 / reads + excess).mean(axis=1, where=has_value) / np.log(2) ** 2
    else:
        values = group_means(np.where(seen, table, 0), seen, member)
        scatter = _replicate_variance(table - values[:, groups], replicates)
        if scatter.any():
            noise = scatter * (1 / np.maximum(replicates, 1)).mean(axis=1, where=has_value)
    values[~has_value] = np.nan
    points = _points(data.samples, groups)
    return Profiles(rows, values, replicates, noise, scatter, groups, depths, points, set_aside)


def _genes_to_set_aside(data: Expression) -> pd.Series:
    reasons = unusable_genes(data)
    if data.is_counts:
        return reasons
    # One or two equal values are too few to call a gene constant.
    seen = data.values.loc[reasons.index].count(axis=1)
    return reasons[(seen == 0) | (seen > 2)]


def _replicate_variance(residuals: np.ndarray, replicates: np.ndarray) -> np.ndarray:
    freedom = np.maximum(replicates - 1, 0).sum(axis=1)
    if not freedom.any():
        return np.zeros(len(residuals))
    squares = np.nansum(residuals**2, axis=1)
    typical = np.median(squares[freedom > 0] / freedom[freedom > 0])
    return (squares + _PRIOR_FREEDOM * typical) / (freedom + _PRIOR_FREEDOM)


def _points(samples: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    _, first, counts = np.unique(groups, return_index=True, return_counts=True)
    points = samples.iloc[first].filter(["condition", "time"]).assign(replicates=counts)
    names = points["condition"].astype(str).to_numpy()
    if "time" in points:
        times = np.array([f"{time:.15g}" for time in points["time"]], dtype=object)
        names = names + " " + times if points["condition"].nunique() > 1 else times
    return points.set_axis(pd.Index(names, name="point"))
