"""Sequencing depth of each sample, which both the reader and the analyses need."""

from typing import Literal, get_args

import numpy as np

from genetide.errors import require_choice
from genetide.runtime.algebra import product

# The genes without a zero are used alone, as in DESeq2, unless they are a smaller share than this
# of the genes with reads: a median over a handful would be noise.
_LEAST_SHARE = 0.2
_LEAST_STEADY = 100

Normalisation = Literal["steady", "ratios", "totals"]


def size_factors(counts: np.ndarray, *, method: Normalisation = "ratios") -> np.ndarray:
    """Estimate the relative depth of each sample.

    Args:
        counts: Genes x samples, NaN where missing.
        method: `"ratios"` is the median of ratios of Anders and Huber (2010), which a minority of
            changing genes does not move. Where few genes are free of zeros, it uses those with
            the fewest. `"steady"` takes that median among the half of the genes (at least 100)
            that vary least, as large modules do move it. `"totals"` is in proportion to
            the sums of the columns.

    Returns:
        One positive factor for each sample, near 1 on average. Divide counts by it.
    """
    require_choice("method", method, get_args(Normalisation))
    counts = np.asarray(counts, dtype=float)
    log_totals = _log_totals(counts)
    if method == "totals":
        return np.exp(log_totals)
    logs = _log_ratios(counts, log_totals)
    if method == "steady":
        clean = counts[(counts > 0).all(axis=1)]
        for _ in range(2 if len(clean) > _LEAST_STEADY else 0):
            steadiest = np.argsort((np.log(clean) - logs).var(axis=1), kind="stable")
            logs = _log_ratios(clean[steadiest[: max(len(clean) // 2, _LEAST_STEADY)]], logs)
    return np.exp(logs)


def _log_totals(counts: np.ndarray) -> np.ndarray:
    seen = ~np.isnan(counts)
    totals = counts.sum(axis=0, where=seen)
    if not seen.all():
        # Compare each total with what the same genes give elsewhere, lest a gap look like depth.
        gene_totals, totals_seen = counts.sum(axis=1, where=seen), totals
        totals = np.ones_like(totals)
        for _ in range(5):
            levels = gene_totals / np.maximum(product(seen, totals), 1e-300)
            totals = totals_seen / np.maximum(product(levels, seen), 1e-300)
    if not totals.any():
        return np.zeros_like(totals)
    # A sample without reads is as shallow as can be, but its factor must stay positive.
    logs = np.log(np.where(totals > 0, totals, totals[totals > 0].min() / 10))
    return logs - logs.mean()


def _log_ratios(counts: np.ndarray, start: np.ndarray) -> np.ndarray:
    positive = counts > 0
    has_reads = positive.any(axis=1)
    if not has_reads.any():
        return start
    zeros = (counts == 0).sum(axis=1)
    allowed = np.sort(zeros[has_reads])[int(_LEAST_SHARE * has_reads.sum())]
    chosen = has_reads & (zeros <= allowed)
    positive = positive[chosen]
    logs = np.log(np.where(positive, counts[chosen], np.nan))
    used, columns = positive.sum(axis=0), np.arange(counts.shape[1])
    # With gaps, a gene's reference level depends on the depths of the samples that have it.
    for _ in range(1 if positive.all() else 2):
        level = (logs - (start - start.mean())).mean(axis=1, where=positive)
        ratios = np.sort(logs - level[:, None], axis=0)  # NaN sorts last
        medians = (ratios[(used - 1) // 2, columns] + ratios[used // 2, columns]) / 2
        start = np.where(used > 0, medians, start)
    return start
