"""Log levels of genes at each point of the design, and how well counts pin them down."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from genetide.data import Expression
from genetide.errors import InputError
from genetide.network.design import Design
from genetide.prepare import dispersions, replicate_groups

# Dispersions are shrunk toward a trend, which this many further genes settle well enough.
_TREND_GENES = 2000


@dataclass(frozen=True)
class Levels:
    """Genes x points, with gaps filled from the neighbouring times.

    Attributes:
        logs: What a gene shows as a regulator.
        sites: What it shows as a target: where the Gaussian stand-in for its likelihood peaks.
        counting: The variance that counting adds to each site; infinite in a gap.
        dispersion: By gene, the variance between replicates beyond that; 0 if not known.
    """

    logs: np.ndarray
    sites: np.ndarray
    counting: np.ndarray
    dispersion: np.ndarray

    def take(self, genes: np.ndarray) -> "Levels":
        return Levels(*(getattr(self, field.name)[genes] for field in fields(self)))


def measure_levels(
    data: Expression,
    genes: pd.Index,
    design: Design,
    depths: np.ndarray | None,
    knocked_out: dict[str, np.ndarray],
    *,
    as_counts: bool,
    logs_only: bool = False,
) -> Levels:
    """The levels of `genes`. Counts come with `depths`, and are merely logged unless `as_counts`.

    At the points where a gene is knocked out it is no target, and as a regulator it is low,
    whatever reads its remains still attract. `logs_only` spares the dispersions, which sites need.
    """
    everyone, rows = data.values.to_numpy(), data.values.index.get_indexer(genes)
    values = everyone[rows]
    absent = {genes.get_loc(gene): at for gene, at in knocked_out.items() if gene in genes}
    measured = {row: values[row].copy() for row in absent}
    for row, at in absent.items():
        values[row, at[design.point_of]] = np.nan
        if np.isnan(values[row]).all():
            raise InputError(f"{genes[row]!r} is knocked out wherever it was measured")

    if depths is None:
        levels = gaussian_levels(values, design)
    elif as_counts and logs_only:
        levels = count_levels(values, depths, np.zeros(len(rows)), design)
    elif as_counts:
        others = np.delete(np.arange(len(everyone)), rows)
        others = others[:: len(others) // _TREND_GENES + 1]
        spread = dispersions(np.vstack([values, everyone[others]]), depths, replicate_groups(data))
        levels = count_levels(values, depths, spread[: len(rows)], design)
    else:
        levels = gaussian_levels(np.log((values + 0.5) / depths), design)

    for row, at in absent.items():
        seen = measured[row] if depths is None else np.log((measured[row] + 0.5) / depths)
        seen = seen[at[design.point_of] & ~np.isnan(seen)]
        low = knockout_level(levels.logs[row].mean())
        levels.logs[row, at] = min(low, seen.mean()) if len(seen) else low
    return levels


def knockout_level(usual: float) -> float:
    """A tenth of the usual level: a linear model on the log scale cannot go all the way to zero."""
    return usual - np.log(10)


def gaussian_levels(values: np.ndarray, design: Design) -> Levels:
    """Average the replicates of values that are on a log scale already."""
    seen = ~np.isnan(values)
    replicates = design.total(seen.astype(float))
    means = design.total(np.where(seen, values, 0)) / np.maximum(replicates, 1)
    means = _fill_gaps(means, replicates > 0, design)
    return Levels(means, means.copy(), np.where(replicates > 0, 0, np.inf), np.zeros(len(values)))


def count_levels(
    counts: np.ndarray, depths: np.ndarray, dispersion: np.ndarray, design: Design
) -> Levels:
    """Pool the replicates' reads, and stand a Gaussian in for each negative binomial likelihood."""
    seen = ~np.isnan(counts)
    reads, depth = design.total(np.where(seen, counts, 0)), design.total(seen * depths)
    seen = depth > 0
    depth = np.where(seen, depth, 1)
    logs = _fill_gaps(np.log((reads + 0.5) / depth), seen, design)
    reads = np.where(seen, reads, np.exp(logs))
    sites, means = _sites(reads, depth, dispersion[:, None] / np.bincount(design.point_of), logs)
    return Levels(logs, sites, np.where(seen, 1 / means, np.inf), dispersion)


def _sites(
    reads: np.ndarray, depth: np.ndarray, dispersion: np.ndarray, logs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Expand each likelihood to second order where the gene's level probably was.

    That place is the mode under a normal prior as wide as the gene's changes beyond its noise. A
    quiet gene's site is then linear in its count, which is efficient and finite at zero, and that
    of a gene with large changes is the log of its count. Returns the sites and the expected counts.
    """
    mean_reads = reads.mean(axis=1, keepdims=True) + 0.1
    noise = dispersion.mean(axis=1, keepdims=True) + 1 / mean_reads
    spread = np.maximum(logs.var(axis=1, keepdims=True) - noise, noise / 2)
    typical = np.log(mean_reads / depth.mean(axis=1, keepdims=True))
    centre = np.maximum(typical - spread / 2, logs.mean(axis=1, keepdims=True) - 1)
    mode = centre + (logs - centre) * (spread / (spread + dispersion + 1 / (reads + 0.5)))
    for _ in range(3):
        means = depth * np.exp(mode)
        inflation = 1 + dispersion * means
        slope = (reads - means) / inflation - (mode - centre) / spread
        curvature = means * (1 + dispersion * reads) / inflation**2 + 1 / spread
        mode += (slope / curvature).clip(-1, 1)
    means = depth * np.exp(mode)
    return mode + reads / means - 1, means


def _fill_gaps(values: np.ndarray, seen: np.ndarray, design: Design) -> np.ndarray:
    """Interpolate within each course. A course that a gene lacks altogether gets its mean."""
    if seen.all():
        return values
    filled = np.where(seen, values, values.mean(axis=1, where=seen, keepdims=True))
    for course in design.courses:
        places, known, times = np.arange(len(course)), seen[:, course], design.times[course]
        earlier = np.maximum.accumulate(np.where(known, places, -1), axis=1)
        later = np.maximum.accumulate(np.where(known[:, ::-1], places, -1), axis=1)[:, ::-1]
        later = np.where(later < 0, earlier, places[-1] - later)
        earlier = np.where(earlier < 0, later, earlier)
        span = times[later] - times[earlier]
        share = np.divide(times - times[earlier], span, out=np.zeros_like(span), where=span > 0)
        start, end = (np.take_along_axis(filled[:, course], at, axis=1) for at in (earlier, later))
        filled[:, course] = start + share * (end - start)
    return filled
