"""What the values are: read counts, logs, or abundances on a linear scale."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from genetide.data import LogTransform
from genetide.depth import size_factors
from genetide.errors import InputError
from genetide.io.notes import Notes
from genetide.io.numbers import bad_cell

SCALES = ("counts", "log", "linear")
# 2^30 is more than any count or intensity.
_LARGEST_LOG = 30
_PER_MILLION = re.compile(r"(?<![a-z])(tpm|fpkm|rpkm|cpm)(?![a-z])", re.IGNORECASE)


def decide_scale(
    frame: pd.DataFrame, source: str, counts: bool | None, scale: str | None, notes: Notes
) -> str:
    """One of `SCALES`. `scale` is what the user says it is, and `counts` what the caller needs."""
    values = frame.to_numpy()
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    reason = "they were declared so"
    if scale is None:
        scale, reason = _judge(frame, low, high, source, counts)
        if reason:
            notes.add(f"Took the values for {_PHRASES[scale]}, as {reason} (see --scale).")
    if low < 0 and scale != "log":
        problem = (
            "is negative, which a count cannot be: correct it, or if these are logs use --scale log"
        )
        raise bad_cell(frame, values < 0, source, problem)
    if counts and scale != "counts":
        raise InputError(
            f"{source} holds {_PHRASES[scale]} and not counts, as {reason}: give the raw counts, "
            "or use the Gaussian family"
        )
    if scale != "log" and high > 1e15:
        raise bad_cell(frame, values > 1e15, source, "is too large for a count or an abundance")
    if high > 1e100 or low < -1e100:
        raise bad_cell(frame, np.abs(values) > 1e100, source, "is too large")
    return scale


_PHRASES = {
    "counts": "counts",
    "log": "log-scale values",
    "linear": "normalised abundances, such as TPM",
}


def _judge(
    frame: pd.DataFrame, low: float, high: float, source: str, counts: bool | None
) -> tuple[str, str]:
    values = frame.to_numpy()
    # Evenly spread genes tell as much as all of them would.
    some = values[:: max(1, values.size // 500_000)]
    seen = some[~np.isnan(some)]
    whole = bool((seen == np.rint(seen)).all())
    if low < 0:
        negatives = int((values < 0).sum())
        share = negatives / (~np.isnan(values)).sum()
        skewed = high > _LARGEST_LOG and high > 3 * np.median(np.abs(seen))
        stray = share < 0.02 or (negatives <= 2 and (share < 0.2 or skewed))
        if (skewed and share < 0.1) or (whole and stray and (counts is not False or skewed)):
            return "counts", ""  # with cells to correct
        return "log", "some are negative"
    if counts is False and (high <= _LARGEST_LOG or high < 3 * np.median(seen)):
        return "log", "they span a narrow range"
    totals = values.sum(axis=0, where=~np.isnan(values))
    per_million = np.allclose(totals, 1e6, rtol=0.005)
    # Rounding moves a total a little. Sequencing moves it more, and subsampling not at all.
    if per_million and (not whole or (len(totals) > 3 and 0 < np.ptp(totals) < 500)):
        return "linear", "each sample sums to a million"
    if whole:
        return "counts", ""
    if (seen[seen > 0] % 1 == 0).mean() >= 0.5:
        return "counts", "most are whole numbers"
    if high <= _LARGEST_LOG:
        return "log", f"they are fractions and none is above {_LARGEST_LOG}"
    if named := _PER_MILLION.search(f"{PurePath(source).name} {frame.columns[0]}"):
        return "linear", f"their name says {named[0]}"
    if _finer_than_reads(some):
        return "linear", "the faintest values are far below one read"
    if _steadier_than_counts(some):
        return "linear", "the faint genes vary less than counts can"
    return "counts", "they are not logs and vary as unrounded counts do"


def _finer_than_reads(values: np.ndarray) -> bool:
    """Next to a zero, a gene's least value is about one read. Estimated counts are often whole."""
    faint = values[(values == 0).any(axis=1) & (values > 0).any(axis=1)]
    least = faint.min(axis=1, where=faint > 0, initial=np.inf)
    return len(least) >= 10 and bool(np.median(least) < 0.3 and (least % 1 == 0).mean() < 0.1)


def _steadier_than_counts(values: np.ndarray) -> bool:
    """The variance of a count is at least its mean. That of an FPKM of 2 is far less."""
    values = values[(~np.isnan(values)).sum(axis=1) >= 4]
    if len(values) < 10:
        return False
    means, variances = np.nanmean(values, axis=1), np.nanvar(values, axis=1, ddof=1)
    expressed = np.flatnonzero((means >= 0.8) & (variances > 0))
    faint = expressed[np.argsort(means[expressed])[: max(10, len(expressed) // 5)]]
    return len(faint) >= 10 and bool(np.quantile(variances[faint] / means[faint], 0.25) < 0.25)


def log_transform(values: np.ndarray, scale: str, notes: Notes) -> LogTransform:
    """Counts are corrected for depth first. Abundances have been corrected already."""
    if scale == "counts":
        notes.add("The values are analysed as log2(count / size factor + 1).")
        return LogTransform(size_factors(values), 1.0)
    # An offset of 1 suits TPM, but would flatten shares or ratios.
    positive = values[values > 0]
    offset = min(1.0, float(f"{np.median(positive) / 4:.1g}")) if positive.size else 1.0
    notes.add(f"The values are analysed as log2(value + {offset:g}).")
    return LogTransform(np.ones(values.shape[1]), offset)
