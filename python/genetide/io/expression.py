"""`read_expression`: from any matrix and sheet to one checked `Expression`."""

import os
import re
from typing import Any, Literal

import numpy as np
import pandas as pd

from genetide.data import Expression
from genetide.errors import InputError, name_some, require_choice
from genetide.io.annotations import read_annotations
from genetide.io.delimited import read_delimited
from genetide.io.design import design_from_sheet, design_without_sheet
from genetide.io.folder import STRANDS, read_folder
from genetide.io.h5ad import from_anndata, read_h5ad
from genetide.io.limits import LIMITS, check_limit, check_shape
from genetide.io.matrix import Matrix, from_frame
from genetide.io.notes import Notes
from genetide.io.numbers import refuse_thousands_points, to_floats
from genetide.io.sample_names import design_from_names
from genetide.io.scale import SCALES, decide_scale, log_transform
from genetide.io.screen import MERGES, failed_samples, screen_genes
from genetide.io.sheet import Sheet
from genetide.io.text import PathLike, refuse_repeats
from genetide.runtime.disk import user_path

_ACCESSION = re.compile(r"(GSM|[SED]R[RX])\d{3}")  # of a sample in GEO, SRA, ENA or DDBJ


def read_expression(
    matrix: Any,
    samples: PathLike | pd.DataFrame | None = None,
    *,
    time: str | None = None,
    condition: str | None = None,
    counts: bool | None = None,
    scale: Literal["counts", "log", "linear"] | None = None,
    annotations: PathLike | pd.DataFrame | None = None,
    duplicates: Literal["sum", "mean"] | None = None,
    layer: str | None = None,
    strand: Literal["unstranded", "forward", "reverse"] | None = None,
) -> Expression:
    """Read expression values and their design, and check both.

    Args:
        matrix: A path to a table, a workbook, an `.h5ad` file or a folder of per-sample counts.
            Or a genes x samples DataFrame or array, a long DataFrame of gene, sample and value,
            or an AnnData. An `Expression` is returned as it is.
        samples: The sample sheet, matched to the matrix by name. Only an array, which has no
            names, is matched by position. Without a sheet, the design comes from what the matrix
            says about its samples, or else from their names.
        time: The sheet's column of times, if it has an unusual name.
        condition: The sheet's column of conditions, or several with commas between them.
        counts: What the analysis needs. True refuses anything but counts, False gives log-scale
            values and takes logs if need be, and None takes whichever the input holds.
        scale: What the input holds, where the judgement from its values is wrong. `"linear"` is
            for abundances such as TPM, of which logs are taken.
        annotations: A table of gene identifiers with their symbols and other facts.
        duplicates: How to merge rows with the same name, which are otherwise an error.
        layer: The layer of an AnnData. The default is `"counts"` if there is one, and else `"X"`.
        strand: The column of STAR's counts. The default is the one that the totals point to.

    Returns:
        The values, the design, and notes on how both were understood. The notes are also logged.

    Raises:
        InputError: If the input cannot be used, or could be read in more than one way.
    """
    if isinstance(matrix, Expression):
        if any(option is not None for option in (samples, time, condition, scale, annotations)):
            raise InputError("an Expression is already read: give the options where it is made")
        return matrix
    for option, value, choices in [
        ("scale", scale, SCALES),
        ("duplicates", duplicates, MERGES),
        ("strand", strand, STRANDS),
    ]:
        if value is not None:
            require_choice(option, value, choices)
    notes = Notes()
    sheet = None if samples is None else Sheet(samples, notes)
    found, source = _read_matrix(matrix, sheet, layer, strand, notes)
    if _is_transposed(found, sheet):
        notes.warn(f"The samples of {source} are its rows, so it was transposed.")
        found = found.transposed(source)
    check_shape(source, *found.values.shape)
    refuse_repeats(found.values.columns.tolist(), source, "samples")
    found = screen_genes(found, source, duplicates, notes)
    if np.isnan(np.fmax.reduce(found.values.to_numpy(), axis=None)):
        raise InputError(f"{source} has no values: every cell is empty")
    design, unit = _read_design(found, sheet, source, time, condition, notes)

    values = found.values
    if sheet is None and not isinstance(matrix, np.ndarray):
        _refuse_unclear_sides(found, design, source)
    if scale is None and isinstance(matrix, str | os.PathLike):
        refuse_thousands_points(values, source)
    held = decide_scale(values, source, counts, scale, notes)
    dropped = failed_samples(values, design, held == "counts")
    for sample, reason in dropped.items():
        notes.warn(f"Left out sample {sample!r}: {reason}.")
    if dropped:
        values, design = values.drop(columns=list(dropped)), design.drop(index=list(dropped))
    cells, transform = values.to_numpy(), None
    if held == "linear" or (held == "counts" and counts is False):
        transform = log_transform(cells, held, notes)
        cells = transform.apply(cells)

    genes = found.genes
    if annotations is not None:
        extra = read_annotations(annotations, values.index, notes)
        genes = pd.concat([extra, genes.drop(columns=extra.columns, errors="ignore")], axis=1)
    rows, columns = values.index.rename("gene"), values.columns.rename("sample")
    return Expression(
        # Later changes to the caller's own table must not reach this one.
        values=pd.DataFrame(cells, rows, columns, copy=not isinstance(matrix, str | os.PathLike)),
        samples=design.set_axis(columns),
        genes=genes.set_axis(rows),
        is_counts=held == "counts" and transform is None,
        source=source,
        time_unit=unit,
        notes=notes.publish(),
        dropped_samples=dropped,
        transform=transform,
    )


def _read_matrix(
    matrix: Any, sheet: Sheet | None, layer: str | None, strand: str | None, notes: Notes
) -> tuple[Matrix, str]:
    if hasattr(matrix, "obs") and hasattr(matrix, "layers"):
        return from_anndata(matrix, layer, "the AnnData", notes), "the AnnData"
    path = user_path(matrix) if isinstance(matrix, str | os.PathLike) else None
    if path and path.suffix.lower() == ".h5ad":
        return read_h5ad(path, layer, notes), str(matrix)
    if layer is not None:
        raise InputError("only AnnData and .h5ad files have layers")
    if path:
        found = read_folder(path, strand, notes) if path.is_dir() else read_delimited(matrix, notes)
        return found, os.fspath(matrix)
    if isinstance(matrix, pd.DataFrame):
        check_limit("the table", "values", matrix.size)
        return from_frame(matrix, "the table", notes), "the table"
    if isinstance(matrix, np.ndarray):
        return _from_array(matrix, sheet), "the array"
    raise InputError(
        f"the matrix must be a path, DataFrame, array or AnnData, not {type(matrix).__name__}"
    )


def _from_array(array: np.ndarray, sheet: Sheet | None) -> Matrix:
    """Genes and samples are named by their positions from 0, unless a sheet names the samples."""
    if array.ndim != 2 or not array.size:
        raise InputError(f"the array must be genes x samples, but its shape is {array.shape}")
    check_shape("the array", *array.shape)
    genes, samples = (pd.Index([str(at) for at in range(size)]) for size in array.shape)
    if sheet is not None:
        if len(sheet.table) != len(samples):
            raise InputError(
                f"the array has {len(samples):,} columns but {sheet.source} has "
                f"{len(sheet.table):,} rows: genes must be rows and samples columns"
            )
        samples = pd.Index(sheet.name_rows())
    values = to_floats(pd.DataFrame(array, genes, samples, copy=False), "the array")
    return Matrix(pd.DataFrame(values, genes, samples, copy=False), pd.DataFrame(index=genes))


def _is_transposed(matrix: Matrix, sheet: Sheet | None) -> bool:
    rows, columns = matrix.values.index, matrix.values.columns
    if matrix.sheet is not None or len(rows) > 10 * len(columns) + 100:
        return False
    if sheet is not None:
        if 2 * len(sheet.best_column(columns.tolist())[1]) >= len(columns):
            return False
        found = sheet.best_column(rows.tolist())[1]
        return 2 * len(found) > len(rows) and not all(map(str.isdigit, found))
    # Row numbers, or Entrez identifiers, would pass for times.
    if len(columns) <= len(rows) or all(map(str.isdigit, rows)):
        return False
    if design_from_names(rows.tolist()) is None and not all(map(_ACCESSION.match, rows)):
        return False
    return len(columns) > LIMITS["samples"] or design_from_names(columns.tolist()) is None


def _refuse_unclear_sides(matrix: Matrix, design: pd.DataFrame, source: str) -> None:
    genes, samples = matrix.values.shape
    stand_alone = "time" not in design and design["condition"].is_unique
    if matrix.sheet is None and stand_alone and samples > max(100, 3 * genes):
        raise InputError(
            f"{source} may be transposed, with {genes:,} rows for {samples:,} columns: make the "
            "genes its rows, or give a sample sheet to show which side the samples are"
        )


def _read_design(
    matrix: Matrix,
    sheet: Sheet | None,
    source: str,
    time: str | None,
    condition: str | None,
    notes: Notes,
) -> tuple[pd.DataFrame, str]:
    samples = matrix.values.columns.tolist()
    titles = samples
    if matrix.sheet is not None and "title" in matrix.sheet:  # GEO's columns are accessions
        given = matrix.sheet["title"].reindex(samples)
        titles = given.astype(str).tolist() if given.is_unique and not given.hasnans else samples
    if sheet is None and matrix.sheet is not None:
        sheet = Sheet(matrix.sheet.rename_axis(None), notes, source)
    if sheet is None:
        if time or condition:
            raise InputError(f"the column {time or condition!r} needs a sample sheet (--samples)")
        return design_without_sheet(samples, notes)
    by_title = titles != samples and not sheet.best_column(samples)[1]
    table, spare = sheet.rows_for(titles if by_title else samples, source, notes)
    if wordy := [name for name in spare if name in matrix.genes]:
        raise InputError(
            f"{source}: sample {wordy[0]!r} does not hold numbers, or is named like an "
            "annotation of genes: correct or rename it"
        )
    if spare:
        notes.warn(f"{sheet.source} lists samples that are not in {source}: {name_some(spare)}.")
    design, unit = design_from_sheet(table.set_axis(titles), sheet.source, time, condition, notes)
    return design.set_axis(samples), unit
