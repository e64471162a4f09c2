"""From a table's columns to gene names, annotations and values."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from genetide.errors import InputError, name_some
from genetide.io import names
from genetide.io.annotations import annotate
from genetide.io.limits import check_limit
from genetide.io.names import first_named, key, tidy
from genetide.io.notes import Notes
from genetide.io.numbers import is_text, to_floats
from genetide.io.text import cell_texts, refuse_repeats

DESCRIPTIVE = names.GENE_ID | names.SYMBOL | names.ANNOTATION | names.SAMPLE | {"name"}
_DESIGN = {"time", "timepoint", "condition", "series", "replicate"}


@dataclass
class Matrix:
    """What a reader found, before it is matched with a sheet and checked.

    Attributes:
        values: Genes x samples.
        genes: Annotations for each row.
        sheet: What the same input says about each column, if anything.
    """

    values: pd.DataFrame
    genes: pd.DataFrame
    sheet: pd.DataFrame | None = None

    def transposed(self, source: str) -> "Matrix":
        """Swap rows and columns. What described the rows now describes samples."""
        design = [name for name in self.values.columns if key(name) in _DESIGN]
        # Numbers that were taken for an annotation by their name are a gene, such as GC.
        misread = [
            name
            for name in self.genes.columns
            if key(name) in names.ANNOTATION and not _wordy(self.genes[name])
        ]
        sheet = pd.concat([self.genes.drop(columns=misread), self.values[design]], axis=1)
        values = self.values.drop(columns=design).T
        if misread:
            cells = to_floats(self.genes[misread].T, source)
            values = pd.concat([values, pd.DataFrame(cells, misread, values.columns)])
        return Matrix(values, pd.DataFrame(index=values.index), sheet if sheet.size else None)


def is_long(columns: list[str]) -> bool:
    """Whether these are the columns of a table with one row for each gene and sample."""
    kinds = (names.GENE_ID | names.SYMBOL, names.SAMPLE, names.VALUE)
    return len(columns) < 100 and all(first_named(columns, kind) for kind in kinds)


def from_frame(
    frame: pd.DataFrame, source: str, notes: Notes, annotations: Collection[str] = ()
) -> Matrix:
    """Interpret a table whose gene names are in its index or in one of its columns."""
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis(["_".join(map(str, levels)) for levels in frame.columns], axis=1)
    if isinstance(frame.index, pd.MultiIndex):
        frame = frame.reset_index()
    columns = [tidy(name) for name in frame.columns]
    refuse_repeats(columns, source, "samples or columns")
    frame = relabel(frame, columns)
    if frame.empty:
        raise InputError(f"{source} has no genes or no samples")
    if is_long(columns):
        return _from_long(frame, source, notes)
    if len(columns) < 20 and first_named(columns, {"numreads", "estcounts", "expectedcount"}):
        raise InputError(
            f"{source} is one sample's estimates from salmon, kallisto or RSEM: give a table of "
            "all samples, as from tximport or nf-core"
        )

    described = [
        name
        for name, dtype in zip(columns, frame.dtypes, strict=True)
        if key(name) in DESCRIPTIVE
        or name in ("", "Unnamed: 0")
        or name in annotations
        or (dtype.kind not in "iuf" and _wordy(frame[name]))
    ]
    # Numbers in the index of a table with a column of names are left over from a filter.
    numbered = frame.index.dtype.kind in "iu" and key(frame.index.name) not in names.GENE_ID
    identifier = _identifier(frame, described) if numbered else None
    labels = frame.index if identifier is None else frame[identifier]
    genes = pd.Index(cell_texts(labels), name="gene")
    values = relabel(frame, columns)
    values.index = genes
    for name in described:
        del values[name]
    if values.columns.empty:
        raise InputError(f"{source} has no columns of numbers, only {name_some(columns)}")
    if all(name.lower().endswith((".bam", ".sam", ".cram")) for name in values.columns):
        values = relabel(values, names.file_stems(list(values.columns)))
    values = pd.DataFrame(to_floats(values, source), genes, values.columns, copy=False)

    others = [name for name in described if name != identifier and name]
    matrix = Matrix(values, annotate(frame[others].set_axis(genes)))
    if key(labels.name) in names.SAMPLE | {"time", "timepoint"}:
        matrix = matrix.transposed(source)
        if len(matrix.values) < 2:
            raise InputError(f"{source} looks like a sample sheet: give the matrix first")
        notes.add(f"The rows of {source} are samples, so it was transposed.")
        return matrix
    if others:
        notes.add(f"Columns that describe genes and are not samples: {name_some(others, 8)}.")
    return matrix


def relabel(frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """As `set_axis`, which in pandas 2 copies every value."""
    frame = frame.copy(deep=False)
    frame.columns = pd.Index(columns)
    return frame


def _wordy(column: pd.Series) -> bool:
    return is_text(cell_texts(column.dropna().iloc[:1000]))


def _identifier(frame: pd.DataFrame, described: list[str]) -> str | None:
    """The column that names the rows: the first that is not known to be something else."""
    candidates = [name for name in described if key(name) not in names.ANNOTATION]
    if len(candidates) > 1 and key(candidates[0]) in names.ROW_NUMBER:
        first = cell_texts(frame[candidates[0]].iloc[:1000])
        # The row numbers of R or pandas. An identifier such as Entrez has only symbols beside it.
        if all(map(str.isdigit, first)) and (
            first[0] in ("0", "1") or first_named(candidates, names.GENE_ID)
        ):
            candidates = candidates[1:]
    candidates.sort(key=lambda name: key(name) in names.SYMBOL)
    entrez = [name for name in described if key(name).startswith("entrez")]
    return next(iter(entrez if entrez[:1] == [frame.columns[0]] else candidates + entrez), None)


def _from_long(frame: pd.DataFrame, source: str, notes: Notes) -> Matrix:
    gene = first_named(frame.columns, names.GENE_ID) or first_named(frame.columns, names.SYMBOL)
    sample = first_named(frame.columns, names.SAMPLE)
    value = first_named(frame.columns, {"count", "counts"}) or first_named(
        frame.columns, names.VALUE
    )
    assert gene and sample and value
    (rows, genes), (columns, samples) = _coded(frame[gene]), _coded(frame[sample])
    check_limit(source, "values", len(genes) * len(samples))
    if (repeats := pd.Index(rows * len(samples) + columns).duplicated()).any():
        at = repeats.argmax()
        raise InputError(
            f"{source} has duplicate rows for gene {genes[rows[at]]!r} "
            f"in sample {samples[columns[at]]!r}"
        )
    numeric = frame[value].dtype.kind in "iuf"
    cells = np.full((len(genes), len(samples)), np.nan, dtype=float if numeric else object)
    cells[rows, columns] = frame[value].to_numpy(dtype=cells.dtype, na_value=np.nan)
    values = pd.DataFrame(to_floats(pd.DataFrame(cells, genes, samples), source), genes, samples)
    notes.add(f"{source} is a long table, with values in {value!r}.")
    rest = frame.drop(columns=[gene, sample, value, ""], errors="ignore")
    sheet = _constant_within(rest, columns, samples)
    annotations = _constant_within(rest.drop(columns=sheet.columns), rows, genes)
    return Matrix(values, annotate(annotations), sheet if sheet.size else None)


def _coded(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    merged, labels = pd.factorize(pd.Index(cell_texts(distinct)))
    return merged[codes], labels


def _constant_within(table: pd.DataFrame, codes: np.ndarray, labels: pd.Index) -> pd.DataFrame:
    """The columns that have one value for each label, with one row for each."""
    groups = table.groupby(codes)
    constant = [name for name in table.columns if groups[name].nunique(dropna=False).max() == 1]
    return table[constant].iloc[np.unique(codes, return_index=True)[1]].set_axis(labels)
