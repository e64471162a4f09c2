"""A page of text on how a table was understood, and on what can be done with it."""

from typing import Any

import numpy as np
import pandas as pd

from genetide.data import Expression
from genetide.depth import size_factors
from genetide.errors import name_some
from genetide.io import read_expression
from genetide.prepare.change import changing_genes, count_changing
from genetide.prepare.dispersion import dispersions
from genetide.prepare.genes import unusable_genes
from genetide.prepare.groups import replicate_groups

# With fewer steps from one time to the next, hardly any edge stands out from its rivals.
_FEW_STEPS = 15
_MOST_ROWS = 40
_ENOUGH_GENES = 10_000  # for a median


class _Page(str):
    """Text that a notebook or prompt shows as it would be printed."""

    def __repr__(self) -> str:
        return str(self)


def describe(data: Any) -> str:
    """Describe the genes, design, depths and gaps, and which analyses the design can bear.

    Args:
        data: An `Expression`, or anything that `read_expression` takes.
    """
    data = read_expression(data)
    sections = {
        "Genes": _genes(data),
        "Samples": _samples(data),
        "Depth": _depth(data) if data.is_counts else [],
        "Missing values": _gaps(data),
        "How the input was read": list(data.notes),
        "Analyses": [_network(data), _clusters(data)],
    }
    genes, samples = data.values.shape
    kind = "counts" if data.is_counts else "log-scale values"
    blocks = [f"{data.source}: {kind} of {genes:,} genes x {samples:,} samples"]
    blocks += ["\n  ".join([title, *lines]) for title, lines in sections.items() if lines]
    return _Page("\n\n".join(blocks))


def _genes(data: Expression) -> list[str]:
    lines = [name_some(data.values.index, 3)]
    if "symbol" in data.genes:
        symbols = data.genes["symbol"].dropna()
        lines.append(f"{len(symbols):,} have a symbol: {name_some(symbols, 3)}")
    unusable = unusable_genes(data)
    for reason, genes in unusable.groupby(unusable):
        lines.append(f"{len(genes):,} will be set aside as {reason}: {name_some(genes.index, 3)}")
    ranking = changing_genes(data)
    if (ranking["q_value"] < 1).any():
        how = "over time" if _times(data).max() > 1 else "between conditions"
        lines.append(f"{count_changing(ranking):,} change {how}, at a false discovery rate of 5%")
    return lines


def _samples(data: Expression) -> list[str]:
    samples = data.samples
    grid = samples.groupby("condition", sort=False).size().to_frame("samples")
    if "time" in samples:
        unit = f"time ({data.time_unit})" if data.time_unit else "time"
        by_time = pd.crosstab(samples["time"], samples["condition"])[grid.index]
        grid = by_time.rename(index="{:g}".format).rename_axis(index=None, columns=unit)
    else:
        grid = grid.rename_axis(index=None, columns="condition")
    lines = grid.to_string(max_rows=_MOST_ROWS, max_cols=12).splitlines()
    if "series" in samples:
        count = len(samples.groupby(["condition", "series"]))
        lines.append(f"Paired: {count} series followed over time")
    elif "time" in samples:
        lines.append("Unpaired: there is no series column, so each sample is a culture of its own")
    return lines


def _depth(data: Expression) -> list[str]:
    counts = data.values.to_numpy()
    reads, factors = data.values.sum(), size_factors(counts)
    lines = [
        f"Reads: median {reads.median():,.0f}, from {reads.min():,.0f} in {reads.idxmin()!r} "
        f"to {reads.max():,.0f} in {reads.idxmax()!r}",
        f"Size factors: {factors.min():.2f} to {factors.max():.2f}",
    ]
    expressed = (data.values.mean(axis=1) >= 10).to_numpy()
    groups = replicate_groups(data)
    if expressed.any() and groups.max() + 1 < len(groups):
        some = np.flatnonzero(expressed)[:: expressed.sum() // _ENOUGH_GENES + 1]
        typical = np.median(dispersions(counts[some], factors, groups))
        lines.append(f"Dispersion: median {typical:.3f} in genes with a mean of 10 or more")
    return lines


def _gaps(data: Expression) -> list[str]:
    gaps = data.values.isna().to_numpy()
    if not gaps.any():
        return ["None"]
    return [f"{gaps.sum():,} cells ({gaps.mean():.1%}), in {gaps.any(axis=1).sum():,} genes"]


def _times(data: Expression) -> np.ndarray:
    """The number of times in each series, or in each condition if samples are unpaired."""
    if "time" not in data.samples:
        return np.ones(1, dtype=int)
    courses = [name for name in ("condition", "series") if name in data.samples]
    return data.samples.groupby(courses)["time"].nunique().to_numpy()


def _network(data: Expression) -> str:
    if "time" not in data.samples:
        return "network: no, it needs times; give a sample sheet with a time column"
    steps = int((_times(data) - 1).sum())
    if not steps:
        return "network: no, it needs more than one time point in a condition or series"
    verdict = "yes" if steps >= _FEW_STEPS else "weakly (expect few confident edges)"
    return f"network: {verdict}; steps from one time to the next: {steps:,}"


def _clusters(data: Expression) -> str:
    points = replicate_groups(data).max() + 1
    if points < 2:
        return "cluster: no, it needs more than one time point or condition"
    replicated = "with" if points < len(data.samples) else "without"
    return f"cluster: yes, on profiles of {points:,} points, {replicated} replicates"
