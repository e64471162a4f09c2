"""Rows that are not genes, genes that are repeated, and samples that failed."""

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some
from genetide.io.matrix import Matrix
from genetide.io.names import SUMMARY_ROWS
from genetide.io.notes import Notes
from genetide.io.text import refuse_repeats

MERGES = ("sum", "mean")
_TOTALS = [
    form
    for word in ("total", "totals", "sum", "grand total")
    for form in (word, word.title(), word.upper())
]
# A library with less than this share of the median library's reads has failed.
_FAILED_DEPTH = 0.02


def screen_genes(matrix: Matrix, source: str, duplicates: str | None, notes: Notes) -> Matrix:
    values, genes = matrix.values, matrix.genes
    extra = values.index.isin(SUMMARY_ROWS)
    suspects, cells = np.flatnonzero(values.index.isin([*_TOTALS, ""])).tolist(), values.to_numpy()
    totals = np.nansum(cells, axis=0) if suspects else 0
    for row in suspects:
        # A row called Total is a gene unless it is the sum of the others, where it has a value.
        sums = totals - cells[row]
        adds_up = np.isclose(cells[row], sums, rtol=1e-3, atol=0.01) | np.isnan(cells[row])
        extra[row] = adds_up.all()
        if not extra[row] and not values.index[row]:
            place = f"after {values.index[row - 1]!r}" if row else "at the top"
            raise InputError(f"{source} has a row of values without a gene name, {place}")
    if extra.any():
        notes.add(f"Dropped rows that are not genes: {name_some(values.index[extra])}.")
        values, genes = values[~extra], genes[~extra]
    if values.empty:
        raise InputError(f"{source} has no genes")
    if values.index.has_duplicates:
        if duplicates is None:
            fix = "use unique identifiers, or merge the rows with --duplicates sum or mean"
            refuse_repeats(values.index.tolist(), source, "genes", fix)
        first = ~values.index.duplicated()
        notes.add(f"Merged {(~first).sum():,} rows into others of their name, by the {duplicates}.")
        groups = values.groupby(level=0, sort=False)
        # A sum with a gap in it is unknown.
        complete = groups.count().eq(groups.size(), axis=0)
        values = groups.sum().where(complete) if duplicates == "sum" else groups.mean()
        genes = genes[first]
    return Matrix(values, genes, matrix.sheet)


def failed_samples(values: pd.DataFrame, design: pd.DataFrame, is_counts: bool) -> dict[str, str]:
    """The reason for each sample that would only bend the result."""
    cells = values.to_numpy()
    totals, seen = cells.sum(axis=0), np.full(cells.shape[1], len(cells))
    if np.isnan(totals).any():
        totals, seen = np.nansum(cells, axis=0), (~np.isnan(cells)).sum(axis=0)
    reasons = dict.fromkeys(values.columns[seen == 0], "no values")
    if not is_counts or len(cells) < 10:
        return reasons
    depths = totals / np.maximum(seen, 1) * len(cells)
    usual = np.median(depths[seen > 0])
    shallow = (seen > 0) & (depths < _FAILED_DEPTH * usual)
    if shallow.any():
        # A few huge genes can make the other libraries look deep, so most genes must agree.
        levels = values.median(axis=1)
        shares = values[levels > 0].div(levels[levels > 0], axis=0).median()
        shallow &= ~(shares > 3 * _FAILED_DEPTH).to_numpy()
    if shallow.any() and len(cells) < 1000:
        # A panel of genes can be off together. Then it is off in every replicate.
        keys = [design[name].to_numpy() for name in ("condition", "time") if name in design]
        groups = pd.Series(shallow).groupby(keys)
        shallow &= ~(groups.transform("all") & (groups.transform("size") > 1)).to_numpy()
    for at in np.flatnonzero(shallow).tolist():
        reasons[values.columns[at]] = (
            f"a failed library, with {totals[at]:,.0f} reads where the median is {usual:,.0f}"
        )
    return reasons
